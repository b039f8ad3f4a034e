"""The values of the deterministic matrices that a claim declares."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from numeric.spectra.spectrum import Array, Setting
from symbolic.core.errors import InputError
from symbolic.core.statements import Point
from symbolic.modelling.parameters import d

# The indices, from 1, in a formula for a matrix's entries.
ROW, COLUMN = sp.symbols("i j", positive=True, integer=True)

MOST_ROWS = 4_000
# Relative to the largest entry, times the number of rows: what single precision leaves behind.
_ROUNDING = 1e-7


@dataclass(frozen=True, eq=False)
class GivenMatrices(Mapping[str, Array]):
    """Named matrices at one point. A source is an array, whose floats count as exact, or a formula.

    The formulas stay at hand, so that an enclosure need not start from rounded entries.
    """

    sources: Mapping[str, Array | sp.Expr]
    point: Point

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return {name: self._tabulated(name) for name in self.sources}

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)

    def _tabulated(self, name: str) -> Array:
        source, size = self.sources[name], d.xreplace(dict(self.point))
        try:
            if not (size.is_Integer and 0 < size <= MOST_ROWS):
                raise InputError(
                    f"A matrix needs a whole d of at most {MOST_ROWS:,}, not {size}.",
                    "Give one, as in --let d=100.",
                )
            if isinstance(source, np.ndarray):
                if len(source) != size:
                    raise InputError(f"It has {len(source)} rows, but d = {size}.", "Leave d out.")
                return source
            return _checked(_entries(source.xreplace(dict(self.point)), int(size)))
        except InputError as error:
            raise error.inside(f"matrix {name}") from None


def moved_to(setting: Setting, values: Point) -> Setting:
    """The setting at other values, with matrices of the new d."""
    matrices = setting.matrices
    if isinstance(matrices, GivenMatrices) and matrices.point.get(d) != values.get(d):
        matrices = GivenMatrices(matrices.sources, values)
    return replace(setting, values=values, matrices=matrices)


def _entries(formula: sp.Expr, size: int) -> Array:
    entry = sp.lambdify((ROW, COLUMN), formula, ["scipy", "numpy"], dummify=True)
    indices = np.arange(1.0, size + 1)
    with np.errstate(all="ignore"):
        return np.asarray(
            np.zeros((size, size)) + entry(*np.meshgrid(indices, indices, indexing="ij"))
        )


def matrix_from(given: ArrayLike | str | PathLike[str], folder: Path) -> Array:
    """The checked matrix in an array, or in a .npy, .npz or text file relative to `folder`."""
    from numeric.data.files import read_tables
    from numeric.data.table import table_of

    if isinstance(given, str | PathLike):
        tables = read_tables(folder / given)
    else:
        tables = [table_of(given, "the array")]
    if len(tables) != 1:
        raise InputError(f"The file holds {len(tables)} arrays.", "Save the matrix by itself.")
    (table,) = tables
    columns = list(table.columns)
    if table.width == len(table.values) + 1:
        columns = [column for column in columns if column != table.index_column()]
    table.require_numbers(columns)
    return _checked(table.values[:, columns])


def _checked(matrix: Array) -> Array:
    """The matrix, with rounding in its symmetry removed, if it is symmetric and semi-definite."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not 0 < len(matrix) <= MOST_ROWS:
        shape = " x ".join(map(str, matrix.shape))
        raise InputError(f"It is {shape}.", f"Give a square matrix of at most {MOST_ROWS:,} rows.")
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0] + 1
        raise InputError(f"Its entry ({row}, {column}) is not a finite number.", "Correct it.")
    tolerance = _ROUNDING * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > tolerance:
        raise InputError("It is not symmetric.", "Give a covariance, or a penalty such as B'B.")
    symmetric = (matrix + matrix.T) / 2
    if (least := np.linalg.eigvalsh(symmetric)[0]) < -tolerance * np.sqrt(len(matrix)):
        raise InputError(
            f"It has the negative eigenvalue {least:.3g}.", "Give a positive semi-definite matrix."
        )
    return symmetric
