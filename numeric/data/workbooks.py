"""The sheets of an Excel workbook, as lines of text with tabs between the cells."""

import csv
import io
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from numeric.data.layout import NumberedLine, is_comment
from numeric.data.numerals import is_number
from symbolic.core.errors import InputError

Rows = list[tuple[object, ...]]


def sheet_lines(path: Path) -> Iterator[NumberedLine]:
    """The rows of the one visible sheet that holds numbers."""
    written = _sheets(path, computed=False)
    has_formula = any(_is_formula(c) for rows in written.values() for row in rows for c in row)
    sheets = _sheets(path, computed=True) if has_formula else written
    for name, rows in written.items() if has_formula else ():
        _require_results(rows, sheets[name], f"{path}, sheet '{name}'")
    filled = [
        name
        for name, rows in sheets.items()
        if any(cell is not None and is_number(str(cell)) for row in rows for cell in row)
    ]
    if len(filled) > 1:
        rule = f"The file is ambiguous: the sheets {', '.join(map(repr, filled))} all hold numbers."
        raise InputError(rule, "Hide the others, or save the one you mean by itself.", str(path))
    rows = sheets[filled[0]] if filled else []
    used = {column for row in rows for column, cell in enumerate(row) if cell is not None}
    columns = range(min(used, default=0), max(used, default=0) + 1)
    for number, row in enumerate(rows, start=1):
        yield number, _line([row[column] if column < len(row) else None for column in columns])


def _sheets(path: Path, *, computed: bool) -> dict[str, Rows]:
    from openpyxl import load_workbook

    try:
        # openpyxl warns of styles and extensions that it skips, which hold no values.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = load_workbook(file, read_only=True, data_only=computed)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # some programs state too few rows
            return {sheet.title: list(sheet.values) for sheet in visible}
    except Exception as error:  # damage surfaces as any error of zipfile or of an XML parser
        rule = f"This is no readable .xlsx workbook: {error}."
        raise InputError(rule, "Save it again without a password, or as CSV.", str(path)) from error


def _is_formula(cell: object) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _require_results(written: Rows, computed: Rows, sheet: str) -> None:
    """A script saves formulas without their results, and those cells would read as empty."""
    for number, (formulas, values) in enumerate(zip(written, computed, strict=True), start=1):
        if any(_is_formula(f) and v is None for f, v in zip(formulas, values, strict=True)):
            fix = "Open the workbook in a spreadsheet and save it, or paste the values."
            raise InputError(
                "A formula has no stored result, or an empty one.", fix, f"{sheet}, row {number}"
            )


def _line(cells: Sequence[object]) -> str:
    texts = ["" if cell is None else " ".join(str(cell).split()) for cell in cells]
    if not any(texts):
        return "\n"
    is_label = is_comment(texts[0]) and any(texts[1:])
    line = io.StringIO()
    csv.writer(
        line,
        delimiter="\t",
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if is_label else csv.QUOTE_MINIMAL,
    ).writerow(texts)
    return line.getvalue()
