"""One vector of numbers from a file that may hold several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numeric.data.files import read_tables
from numeric.data.table import Table, plain_name, table_of
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError, suggest

# A covariance computed in single precision is symmetric to this share of its largest entry.
_ASYMMETRY = 1e-6


@dataclass(frozen=True, eq=False)
class Vector:
    """A column of finite numbers, in the order of its table's index column if there is one."""

    table: Table
    column: int
    order: NDArray[np.intp]

    @property
    def values(self) -> Array:
        return self.table.values[:, self.column][self.order]

    def place(self, entry: int) -> str:
        return self.table.place(int(self.order[entry]), self.column)


def read_vector(path: Path, *, column: str | None = None, names: Sequence[str] = ()) -> Vector:
    """The vector in a file: the given `column`, or its only one, or the one with a name in `names`.

    In a .npz or .mat file, each array counts as a column.
    """
    return choose_vector(read_tables(path), column=column, names=names)


def vector_of(values: ArrayLike, source: str) -> Vector:
    """An array or a list, checked as a file would be."""
    table = table_of(values, source)
    if min(table.values.shape) > 1 and not table.names and table.index_column() is None:
        _refuse_covariance(table)
        rule = f"An array of shape {table.values.shape} is not a vector."
        raise InputError(rule, "Give one of its columns, as in array[:, 0].", source)
    return choose_vector([table])


def choose_vector(
    tables: Sequence[Table], *, column: str | None = None, names: Sequence[str] = ()
) -> Vector:
    table = _upright(tables[0] if len(tables) == 1 else _choose_array(tables, column, names))
    if len(tables) > 1:
        column = None
    chosen = _choose_column(table, names) if column is None else table.find(column)
    # A row of totals shows only in its label, so labels that are mostly numbers must all be.
    labels = [label for label in table.row_labels() if not table.is_text(label)]
    table.require_numbers([*labels, chosen])
    index = table.index_column()
    if index is None:
        return Vector(table, chosen, np.arange(len(table.values)))
    return Vector(table, chosen, np.argsort(table.values[:, index]))


def array_name(table: Table) -> str:
    """The key under which a .npz or .mat file holds this table."""
    return table.source.rpartition(":")[2]


def find_array(tables: Sequence[Table], key: str) -> Table:
    for table in tables:
        if array_name(table) == key:
            return table
    archive = tables[0].source.rpartition(":")[0]
    raise InputError(f"There is no array '{key}'.", suggest(key, map(array_name, tables)), archive)


def _choose_array(tables: Sequence[Table], key: str | None, names: Sequence[str]) -> Table:
    if key is not None:
        return find_array(tables, key)
    vectors = [table for table in tables if 1 in table.values.shape]
    named = [table for table in vectors if plain_name(array_name(table)) in names]
    for candidates in (named, vectors):
        if len(candidates) == 1:
            return candidates[0]
    keys = ", ".join(f"'{array_name(table)}'" for table in tables)
    raise InputError(
        f"The file is ambiguous: it holds the arrays {keys}.",
        f"Choose one, as in '{(vectors or tables)[0].source}'.",
        tables[0].source.rpartition(":")[0],
    )


def _upright(table: Table) -> Table:
    """A single row without a header is a vector that was saved lying down."""
    if len(table.values) > 1 or table.width == 1 or table.names:
        return table
    table.require_numbers(table.columns)
    return replace(table, values=table.values.T, rows=[table.rows[0]] * table.width)


def _refuse_covariance(table: Table) -> None:
    matrix = table.values
    if not table.width == len(matrix) > 1 or table.names or not np.isfinite(matrix).all():
        return
    if abs(matrix - matrix.T).max() <= _ASYMMETRY * abs(matrix).max():
        raise InputError(
            f"This is a symmetric {table.width} x {table.width} matrix, where a vector is needed.",
            "For a covariance matrix S, take w, U = numpy.linalg.eigh(S): the spectrum is w, "
            "and the target is U.T @ beta.",
            table.source,
        )


def _choose_column(table: Table, names: Sequence[str]) -> int:
    _refuse_covariance(table)
    skipped = {table.index_column(), *table.row_labels()}
    columns = [c for c in table.columns if c not in skipped and not table.is_text(c)]
    for candidates in (table.named(names), columns, table.columns):
        if len(candidates) == 1:
            return candidates[0]
    columns = columns or list(table.columns)
    fix = f"Choose one, as in '{table.source}:{table.name(columns[-1])}'."
    if len(columns) == len(table.values) > 2:
        fix += " If this is a covariance matrix, save its eigenvalues."
    raise InputError(
        f"The file is ambiguous: it has the columns {table.listing(columns)}.",
        fix,
        f"{table.source}, row {table.rows[0]}",
    )
