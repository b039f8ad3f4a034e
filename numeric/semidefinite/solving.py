"""The point of an affine space that lies deepest inside some psd cones, by Clarabel."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# Coefficients by variable, with the constant term under the key 1. The sum is 0.
Equation = Mapping[Hashable, Any]
# A symmetric matrix of variables, which must be psd.
Cone = Sequence[Sequence[Hashable]]

_TOLERANCE = 1e-11
_USABLE = ("Solved", "AlmostSolved", "InsufficientProgress", "NumericalError", "MaxIterations")
_LARGEST_RESIDUAL = 1e-6


@dataclass(frozen=True)
class Solution:
    """Every cone's least eigenvalue is at least `depth`. `duals` show what holds each back."""

    depth: float
    values: Mapping[Hashable, float]
    duals: Sequence[NDArray[np.float64]]

    def matrix(self, cone: Cone) -> NDArray[np.float64]:
        return np.array([[self.values[x] for x in row] for row in cone])


def deepest(
    equations: Sequence[Equation], cones: Sequence[Cone], closed: Sequence[Cone] = ()
) -> Solution | None:
    """The depth is at most 1, and does not count in the `closed` cones.

    >>> found = deepest([{"a": 1, "c": 1, 1: -1}, {"b": 1, 1: -0.25}], [[["a", "b"], ["b", "c"]]])
    >>> round(found.depth, 6)
    0.25
    """
    depth = object()
    rows: list[Equation] = [*equations, {depth: -1, 1: 1}]
    kinds = [clarabel.ZeroConeT(len(equations)), clarabel.NonnegativeConeT(1)]
    for k, cone in enumerate([*cones, *closed]):
        size, margin = len(cone), {depth: -1} if k < len(cones) else {}
        for i, j in np.transpose(np.tril_indices(size)).tolist():
            rows.append({cone[i][i]: 1, **margin} if i == j else {cone[i][j]: 2**0.5})
        kinds.append(clarabel.PSDTriangleConeT(size) if size > 1 else clarabel.NonnegativeConeT(1))
    names = {x: k for k, x in enumerate(dict.fromkeys([1, *(x for row in rows for x in row)]))}
    table = np.zeros((len(rows), len(names)))
    for k, row in enumerate(rows):
        table[k, [names[x] for x in row]] = [float(c) for c in row.values()]
    if not np.isfinite(table).all():
        return None
    count = len(names) - 1
    cost = -np.eye(1, count, names[depth] - 1)[0]
    flat, slopes = sparse.csc_matrix((count, count)), sparse.csc_matrix(-table[:, 1:])
    found = clarabel.DefaultSolver(flat, cost, slopes, table[:, 0], kinds, _settings()).solve()
    if str(found.status) not in _USABLE or not found.r_prim < _LARGEST_RESIDUAL:
        return None
    values = dict(zip(names, [1.0, *found.x], strict=True))
    duals = iter(found.z[len(equations) + 1 :])
    return Solution(values.pop(depth), values, [_unpacked(duals, len(cone)) for cone in cones])


def _settings() -> Any:
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    return settings


def _unpacked(entries: Any, size: int) -> NDArray[np.float64]:
    matrix = np.zeros((size, size))
    for i, j in zip(*np.tril_indices(size), strict=True):
        matrix[i, j] = matrix[j, i] = next(entries) / (1 if i == j else 2**0.5)
    return matrix
