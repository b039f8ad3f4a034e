"""Columns of numbers read from a file, with enough of their origin to name a bad cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError, suggest

_INDEX_NAMES = ("", "unnamed0", "k", "i", "j", "idx", "index", "id", "rank", "row", "no")
_NAMES_LISTED = 8
# A sign or a decimal point tells names apart; a hyphen between letters does not.
_TELLING = re.compile(r"[^\W_]|[+%]|\.(?=\d)|(?<![^\W\d])-|-(?![^\W\d])")


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    """`values` has NaN wherever a cell holds no number; that is an error once the column is used.

    `names` is empty without a header. `rows` gives each row's number in the file, from 1, and
    `first_text` the first cell of each column that is not a number. `precision` is the relative
    rounding error of the format in which the numbers were stored.
    """

    source: str
    values: Array
    rows: Sequence[int]
    names: tuple[str, ...] = ()
    first_text: Mapping[int, str] = field(default_factory=dict)
    precision: float = float(np.finfo(np.float64).eps)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def columns(self) -> range:
        return range(self.width)

    def name(self, column: int) -> str:
        return (self.names and self.names[column]) or str(column + 1)

    def place(self, row: int, column: int) -> str:
        place = f"{self.source}, row {self.rows[row]}"
        return place if self.width == 1 else f"{place}, column '{self.name(column)}'"

    def listing(self, columns: Sequence[int]) -> str:
        shown = ", ".join(f"'{self.name(column)}'" for column in columns[:_NAMES_LISTED])
        return shown + (", ..." if len(columns) > _NAMES_LISTED else "")

    def named(self, names: Sequence[str]) -> list[int]:
        """The columns with one of these names, whatever their case and spacing."""
        wanted = {plain_name(name) for name in names}
        return [column for column, name in enumerate(self.names) if plain_name(name) in wanted]

    def find(self, choice: str) -> int:
        """The column with this name or, failing that, this number: 1 is the first, -1 the last."""
        found = [column for column, name in enumerate(self.names) if name == choice]
        found = found or self.named([choice])
        if len(found) == 1:
            return found[0]
        if found:
            rule = f"{len(found)} columns are named '{choice}'."
            raise InputError(rule, "Rename one, or give its number.", self.source)
        if choice.removeprefix("-").isdecimal() and 1 <= abs(int(choice)) <= self.width:
            return int(choice) - 1 if int(choice) > 0 else self.width + int(choice)
        fix = suggest(choice, self.names) if self.names else "The file has no header."
        if not self.names or len(fix) > 200:
            fix = (
                f"Give a name from its header, a number from 1 to {self.width}, or -1 for the last."
            )
        raise InputError(f"There is no column '{choice}'.", fix, self.source)

    def require_numbers(self, columns: Sequence[int]) -> None:
        """Refuse the first cell of these columns that is not a finite number."""
        flawed = ~np.isfinite(self.values)[:, columns]
        if not flawed.any():
            return
        row, position = divmod(int(flawed.argmax()), len(columns))
        column = columns[position]
        value = self.values[row, column]
        text = self.first_text.get(column, "NaN") if np.isnan(value) else str(value)
        rule = f"'{text[:40]}' is not a finite number." if text else "The cell is empty."
        fix = "Put a number there, with the same decimal mark as the others, or delete the row."
        raise InputError(rule, fix, self.place(row, column))

    def is_text(self, column: int) -> bool:
        """Whether the column holds no number at all."""
        return bool(np.isnan(self.values[:, column]).all())

    def index_column(self) -> int | None:
        """The column that only numbers the rows from 0 or 1, as pandas and R write one."""
        # Only a name can show that shuffled whole numbers are an index.
        candidates = {label: np.sort(self.values[:, label]) for label in self.row_labels()}
        if self.width > 1 and not self.names:
            candidates[0] = self.values[:, 0]
        for column, numbers in candidates.items():
            if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
                return column
        return None

    def row_labels(self) -> list[int]:
        """The columns whose name says that they label the rows, in whatever way."""
        return self.named(_INDEX_NAMES) if self.width > 1 else []


def plain_name(name: str) -> str:
    """A column's name without case, spacing or idle punctuation.

    >>> [plain_name(name) for name in (" Eigen_value ", "eigen-value", "-1", "x-1.5")]
    ['eigenvalue', 'eigenvalue', '-1', 'x-1.5']
    """
    return "".join(_TELLING.findall(name.casefold().replace("−", "-")))


def table_of(array: ArrayLike, source: str, name: str = "") -> Table:
    """A vector as one column, or a matrix as its columns. Records give the columns their names."""
    try:
        stored = np.asarray(array)
        names = stored.dtype.names or ()
        if names:
            stored = np.column_stack([stored[key] for key in names])
        values = np.asarray(stored.real if stored.dtype.kind == "c" else stored, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("This is not an array of real numbers.", where=source) from error
    if values.size == 0 or values.ndim not in (1, 2):
        rule = f"An array of shape {values.shape} is neither a vector nor a table."
        raise InputError(rule, "Give one row for each entry.", source)
    values = values.reshape(len(values), -1)
    table = Table(
        source=source,
        values=values,
        rows=range(1, len(values) + 1),
        names=names or ((name,) if name and values.shape[1] == 1 else ()),
        precision=float(np.finfo(stored.dtype if stored.dtype.kind in "fc" else np.float64).eps),
    )
    if stored.dtype.kind == "c":
        _require_real(table, np.abs(stored.imag).reshape(values.shape))
    return table


def _require_real(table: Table, imaginary: Array) -> None:
    """`numpy.linalg.eig` returns complex numbers whose imaginary parts are only rounding."""
    if imaginary.max() > len(imaginary) * table.precision * np.abs(table.values).max():
        row, column = np.unravel_index(imaginary.argmax(), imaginary.shape)
        fix = "For a symmetric matrix, use numpy.linalg.eigvalsh."
        raise InputError("The number is complex.", fix, table.place(int(row), int(column)))
