"""Reading tables of numbers from text, NumPy, MATLAB and Excel files. Pickles are never loaded."""

import codecs
import math
import re
import zipfile
from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np

from numeric.data.layout import COMMENT_FIX, Layout, NumberedLine, find_layout, is_comment, split
from numeric.data.numerals import is_number, number
from numeric.data.table import Table, table_of
from numeric.data.workbooks import sheet_lines
from symbolic.core.errors import InputError

# The layout is read from this many lines, or from fewer if they are long.
_HEAD_LINES = 400
_HEAD_CHARACTERS = 200_000
_SUMMARY = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_R_PRINTOUT = re.compile(r"\s*\[\d+\]\s+[-+.\d]")
_AFTER_A_LIST = re.compile(r"[\s),;]*(\w+=[^\[]*|[#%].*)?")
# A workbook is a zip file, or with a password a compound one.
_WORKBOOK = (b"PK", b"\xd0\xcf\x11\xe0")
_FORMATS = "Save it as CSV, text, .xlsx, .mat, .npy or .npz."


def read_tables(path: Path) -> list[Table]:
    """The table in a file; for a .npz or .mat file, one for each of its vectors and matrices."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
        if path.suffix.lower() in (".xlsx", ".xlsm") and start.startswith(_WORKBOOK):
            return [_read_text(sheet_lines(path), str(path))]
        if path.suffix.lower() == ".mat":
            return _read_matlab(path)
        if start.startswith((b"\x93NUMPY", b"PK\x03\x04")):
            return _read_arrays(path)
        # Windows marks the UTF-16 that its shell and Excel's "Unicode text" write.
        wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as lines:
            return [_read_text(enumerate(lines, start=1), str(path))]
    except OSError as error:
        raise InputError(f"Cannot read the file: {error.strerror}.", where=str(path)) from error


def _read_arrays(path: Path) -> list[Table]:
    try:
        stored = np.load(path, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            arrays = {"": stored}
        else:
            with stored:
                arrays = {key: stored[key] for key in stored.files}
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        if "pickle" in str(error):
            rule = "The file holds pickled objects, which could run code and are never loaded."
            raise InputError(rule, "Save arrays of dtype float.", str(path)) from error
        raise InputError(f"The file is damaged: {error}.", _FORMATS, str(path)) from error
    if "" in arrays:
        return [table_of(arrays[""], str(path))]
    return _tables_in(arrays, path)


def _read_matlab(path: Path) -> list[Table]:
    from scipy.io import loadmat

    fix = "In MATLAB or Octave, write it with save(file, '-v7')."
    try:
        stored = loadmat(path, squeeze_me=True)
    except NotImplementedError as error:
        raise InputError("MAT files of version 7.3 cannot be read.", fix, str(path)) from error
    except Exception as error:  # SciPy's reader has no one error for a damaged file
        raise InputError(f"This is no readable MAT file: {error}.", fix, str(path)) from error
    return _tables_in({key: value for key, value in stored.items() if key[:2] != "__"}, path)


def _tables_in(arrays: Mapping[str, object], path: Path) -> list[Table]:
    tables = [
        table_of(values, f"{path}:{key}", key)
        for key, values in arrays.items()
        if isinstance(values, np.ndarray) and values.ndim in (1, 2) and values.size
        if values.dtype.kind in "biufc"
    ]
    if not tables:
        fix = f"{_FORMATS} Structs, cells and sparse matrices are not read."
        raise InputError("The archive holds no vector or matrix of numbers.", fix, str(path))
    return tables


def _read_text(lines: Iterator[NumberedLine], source: str) -> Table:
    head, characters = [], 0
    for row, line in lines:
        head.append((row, line))
        characters += len(line)
        if len(head) >= _HEAD_LINES or (characters > _HEAD_CHARACTERS and len(head) > 20):
            break
    if any("\0" in line for _, line in head):
        raise InputError("This is not a text file, or not in UTF-8.", _FORMATS, source)
    for row, line in head:
        if _R_PRINTOUT.match(line):
            rule = "This is a vector as R prints it, rounded and with positions such as [1]."
            fix = "Save it with write.csv, or delete the positions."
            raise InputError(rule, fix, f"{source}, row {row}")
    if head and re.match(r"\s*(array\(|tensor\()?\[\s*[-+.\d]", head[0][1]):
        return _read_list(chain(head, lines), source)
    return _read_rows(chain(head, lines), find_layout(head, source), source)


def _read_list(lines: Iterable[NumberedLine], source: str) -> Table:
    """A vector as Python, numpy, Julia or JSON prints one: in brackets, on one line or many."""
    layout = Layout(delimiter=" ", mark=".", names=(), width=1, first_row=1)
    return _read_rows(_entries(lines, source), layout, source)


def _entries(lines: Iterable[NumberedLine], source: str) -> Iterator[NumberedLine]:
    closed = False
    for row, line in lines:
        line = line.partition("[")[2] if row == 1 else line
        inside, bracket, after = ("", "]", line) if closed else line.partition("]")
        closed = bool(bracket)
        rows = [part.replace(",", " ").split() for part in inside.partition("#")[0].split(";")]
        is_matrix = len(rows) > 1 and max(map(len, rows)) > 1
        if is_matrix or not _AFTER_A_LIST.fullmatch(after.strip()):
            rule = "The file holds more than one list in brackets: a matrix, or text after it."
            raise InputError(rule, "Keep one list, or save a CSV file.", f"{source}, row {row}")
        yield from ((row, entry) for entries in rows for entry in entries)


def _read_rows(lines: Iterable[NumberedLine], layout: Layout, source: str) -> Table:
    values, rows = array("d"), array("q")
    first_text: dict[int, str] = {}
    commented: list[tuple[int, list[str]]] = []
    for row, line in lines:
        cells = split(line, layout.delimiter)
        numbers = _plain_numbers(cells) if layout.mark == "." else []
        if len(numbers) != layout.width and is_comment(line):
            commented.append((row, cells))
            continue
        if row < layout.first_row:
            continue
        if len(numbers) != layout.width:
            # pandas writes a missing value in a table of one column as "".
            if not "".join(cells).strip() and line.strip() != '""':
                continue
            cells = _fitted(cells, layout.width, f"{source}, row {row}")
            numbers = _spelled_numbers(cells, layout.mark, first_text)
        values.extend(numbers)
        rows.append(row)
    table = Table(
        source=source,
        values=np.frombuffer(values).reshape(len(rows), layout.width),
        rows=rows,
        names=layout.names,
        first_text=first_text,
    )
    _require_no_lost_row(table, commented)
    return table


def _require_no_lost_row(table: Table, commented: list[tuple[int, list[str]]]) -> None:
    """Refuse a comment that could as well be a row whose label starts with the comment's mark."""
    fitting = [(row, cells) for row, cells in commented if len(cells) == table.width > 1]
    for row, (label, *cells) in fitting:
        may_be_label = 0 in table.first_text or re.fullmatch(r"#\d+", label.strip())
        if may_be_label and any(map(is_number, cells)):
            rule = f"'{label.strip()[:40]}' is ambiguous: it could start a comment or label a row."
            fix = f"{COMMENT_FIX} Otherwise delete the line."
            raise InputError(rule, fix, f"{table.source}, row {row}")


def _plain_numbers(cells: list[str]) -> list[float]:
    """The quick route, which nearly every row of a large file takes."""
    try:
        return list(map(float, cells))
    except ValueError:
        return []


def _spelled_numbers(cells: list[str], mark: str, first_text: dict[int, str]) -> list[float]:
    numbers = []
    for column, cell in enumerate(cells):
        value = number(cell, mark)
        if value is None:
            first_text.setdefault(column, cell.strip())
        numbers.append(math.nan if value is None else value)
    return numbers


def _fitted(cells: list[str], width: int, place: str) -> list[str]:
    """The `width` cells of a row of data: a short row ends in empty ones."""
    if _SUMMARY.fullmatch(cells[0].strip()):
        raise InputError(f"The row '{cells[0]}' sums up the others.", "Delete it.", place)
    extra = "".join(cells[width:]).strip()
    if extra and not is_comment(extra):
        raise InputError(
            f"The row has {len(cells)} cells, where the others have {width}.",
            "Use one delimiter and one decimal mark throughout.",
            place,
        )
    return cells[:width] + [""] * (width - len(cells))
