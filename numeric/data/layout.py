"""How a text file lays out its table: the delimiter, the decimal mark and the header.

`csv.Sniffer` takes a decimal comma for the delimiter and never says when it guessed.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from numeric.data.numerals import MISSING, evident_mark, is_number, number
from symbolic.core.errors import InputError

_DELIMITERS = ("\t", ";", "|", ",", " ")
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//)\s*")
COMMENT_FIX = "A line that starts with #, % or // is a comment; put such a label in double quotes."
# Enough cells of a row to tell one delimiter from another.
_CELLS_SAMPLED = 50

NumberedLine = tuple[int, str]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The data start at line `first_row`, counted from 1. `names` is empty without a header."""

    delimiter: str
    mark: str
    names: tuple[str, ...]
    width: int
    first_row: int


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line. A space as the delimiter stands for any run of white space."""
    if '"' not in line:
        return line.split() if delimiter == " " else line.rstrip("\n").split(delimiter)
    try:
        line = line.strip() if delimiter == " " else line
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]


def find_layout(head: Sequence[NumberedLine], source: str) -> Layout:
    """The layout that the first lines of a file show; InputError if they allow two."""
    head = [(row, line) for row, line in head if line.strip(" \t\n,;|\xa0")]
    body = [(row, line) for row, line in head if not is_comment(line)]
    delimiter = _delimiter(head, body, source)
    rows = [(row, _trimmed(line, delimiter)) for row, line in body]
    numeric = [(row, cells) for row, cells in rows if any(map(is_number, cells[:_CELLS_SAMPLED]))]
    if not numeric:
        if len(body) < len(head):
            raise InputError("The file holds no numbers outside comments.", COMMENT_FIX, source)
        raise InputError("The file holds no numbers.", "Give one row for each entry.", source)
    width = Counter(len(cells) for _, cells in reversed(numeric)).most_common(1)[0][0]
    typical = next(cells for _, cells in reversed(numeric) if len(cells) == width)
    first_row = _first_row(rows, typical, source)
    above = [line for row, line in head if row < first_row]
    names = _names(above, delimiter, width)
    data = [(row, cells[:_CELLS_SAMPLED]) for row, cells in rows if row >= first_row]
    return Layout(
        delimiter=delimiter,
        mark=_mark(data, delimiter, source),
        names=names,
        width=len(names) or width,
        first_row=first_row,
    )


def _trimmed(line: str, delimiter: str) -> list[str]:
    """The cells without padding, and without the empty ones that spreadsheets add on the right."""
    cells = [cell.strip() for cell in split(line, delimiter)]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _delimiter(head: Sequence[NumberedLine], body: Sequence[NumberedLine], source: str) -> str:
    """The delimiter under which the largest share of the cells are numbers."""
    sample = body[len(body) // 2 :] if len(body) > 8 else body

    def share_of_numbers(delimiter: str) -> float:
        rows = [_trimmed(line, delimiter)[:_CELLS_SAMPLED] for _, line in sample]
        return sum(sum(map(is_number, cells)) / len(cells) for cells in rows if cells)

    shares = {delimiter: share_of_numbers(delimiter) for delimiter in _DELIMITERS}
    present = [
        delimiter
        for delimiter in _DELIMITERS[:3]
        if shares[delimiter] and 2 * sum(delimiter in line for _, line in sample) > len(sample)
    ]
    if present:
        return present[0]
    best = max(shares, key=shares.__getitem__)
    if best not in ", " and shares[best] <= max(shares[","], shares[" "]):
        return _one_column_or_two(head, sample, "," if shares[","] >= shares[" "] else " ", source)
    return best


def _one_column_or_two(
    head: Sequence[NumberedLine], sample: Sequence[NumberedLine], delimiter: str, source: str
) -> str:
    """Settle whether a row such as 1,5 is one number or two; a tab stands for one column."""
    numbers = [(row, line.strip()) for row, line in head if is_number(line)]
    divided = [(row, line) for row, line in numbers if delimiter in line]
    if not divided:
        return delimiter if any(delimiter in line.strip() for _, line in sample) else "\t"
    titles = [line for row, line in head if row < numbers[0][0]]
    if titles and len(_trimmed(_COMMENT.sub("", titles[-1], count=1), delimiter)) > 1:
        return delimiter
    has_header = bool(titles) and not is_comment(titles[-1])
    only_decimal = any(re.search(r",0\d|^-?0,\d\d|,\d+[eE]", line) for _, line in divided)
    if has_header or only_decimal or len(divided) < len(numbers):
        return "\t"
    row, line = divided[0]
    raise InputError(
        f"'{line}' is ambiguous: it could be one number or two columns.",
        "Add a header that names the column or columns, or write decimal points.",
        f"{source}, row {row}",
    )


def _first_row(rows: Sequence[tuple[int, list[str]]], typical: list[str], source: str) -> int:
    """The first row of data. A flawed one must count too, or it would pass for a title."""
    numeric = [column for column, cell in enumerate(typical) if is_number(cell)]
    has_header = False
    for position, (row, cells) in enumerate(rows):
        below = [cells for _, cells in rows[position + 1 :]]
        may_be_header = not has_header and bool(below) and len(cells) == len(typical)
        if may_be_header and _is_numeric_header(cells, below, numeric, f"{source}, row {row}"):
            has_header = True
        elif _holds_data(cells, len(typical), numeric, has_header):
            return row
        else:
            has_header = has_header or len(cells) == len(typical) > 1
    return rows[-1][0]


def _holds_data(cells: list[str], width: int, numeric: Sequence[int], has_header: bool) -> bool:
    def is_value(cell: str) -> bool:
        return is_number(cell) or cell.lower() in MISSING or cell.startswith("#")

    if width == 1:
        return is_value(cells[0]) or re.fullmatch(r"([-+.]*\d\S*)?", cells[0]) is not None
    if len(cells) != width and not has_header:
        return all(map(is_value, cells))
    return any(is_value(cells[column]) for column in numeric if column < len(cells))


def _is_numeric_header(
    cells: list[str], below: Sequence[list[str]], numeric: Sequence[int], place: str
) -> bool:
    """Whether some names are numbers, as where pandas calls the columns 0, 1, 2, ..."""
    if cells == ["0"] and not any(row[0].lstrip("-").isdecimal() for row in below):
        raise InputError(
            "The 0 is ambiguous: it could be a value, or the header that pandas writes.",
            "Write a value as 0.0; replace a header by a name.",
            place,
        )
    named = cells[1:] if cells[0] == "" else cells
    if named == [str(column) for column in range(len(named))]:
        return cells[0] == "" or len(cells) > 2 or (len(cells) == 2 and below[0][0] != "1")
    words = [c for c in numeric if cells[c][:1].isalpha() and cells[c].lower() not in MISSING]
    return len(cells) > 2 and bool(words)


def _names(above: Sequence[str], delimiter: str, width: int) -> tuple[str, ...]:
    """The header: the last line above the data, if it fits them. numpy writes it as a comment."""
    plain = [line for line in above if not is_comment(line)]
    for line in (plain or above)[::-1]:
        names = _trimmed(_COMMENT.sub("", line, count=1) if not plain else line, delimiter)
        if len(names) == width or (len(names) > width and plain and delimiter != " "):
            return tuple(names)
        if len(names) == width - 1 and line.startswith('"'):
            return ("", *names)  # R gives no name to the column of row names
    return ()


def _mark(rows: Sequence[tuple[int, list[str]]], delimiter: str, source: str) -> str:
    evident = evident_mark(cell for _, cells in rows for cell in cells)
    if evident is not None:
        return evident
    for row, cells in rows:
        for cell in cells:
            if "," in cell and is_number(cell) and number(cell, ".") != number(cell, ","):
                if delimiter == ";":
                    return ","
                raise InputError(
                    f"'{cell}' is ambiguous: its comma could mark decimals or thousands.",
                    "Write decimal points and no thousands separators.",
                    f"{source}, row {row}",
                )
    return "."
