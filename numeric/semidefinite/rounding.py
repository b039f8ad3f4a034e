"""Rational points that meet linear equations exactly, and probably lie in some psd cones.

At a tight bound the cones have no interior on the affine space, so plain rounding leaves them.
The dual solution then shows which directions lie in the kernel. Those are rounded and added as
equations, until there is room in what is left of the cones.
"""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import sympy as sp
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray
from scipy.linalg import qr

from numeric.semidefinite.solving import Cone, Equation, Solution, deepest

RationalPoint = dict[Hashable, sp.Rational]

# A depth within this of 0 is taken to be 0.
TIGHT = 1e-7
_MOST_REDUCTIONS = 4
_KERNEL_TOLERANCES = (1e-5, 1e-7, 1e-3, 1e-9)
_TOLERANCES = (1e-2, 1e-4, 1e-7, 1e-12)
# How far the dual must outweigh the solution in a direction of the kernel.
_OUTWEIGHS = 300
_PLAIN_WITHIN, _PLAIN_ODDS = 3e-5, 0.02


def rational_points(
    equations: Sequence[Equation], cones: Sequence[Cone], reductions: int = _MOST_REDUCTIONS
) -> Iterator[RationalPoint]:
    """Candidates, the simplest first. The equations have rational coefficients.

    >>> cone = [["a", "b"], ["b", "c"]]
    >>> point = next(rational_points([{"a": 9, "c": 1, 1: -6}, {"b": 1, 1: -1}], [cone]))
    >>> point["a"], point["c"]
    (1/3, 3)
    """
    solution = deepest(equations, cones)
    if solution is None or solution.depth < -TIGHT:
        return
    if solution.depth < TIGHT and reductions:
        tried = []
        for tolerance in _KERNEL_TOLERANCES:
            if (face := _face(solution, cones, tolerance)) not in tried and face[0]:
                tried.append(face)
                yield from rational_points([*equations, *face[0]], face[1], reductions - 1)
        # Where the kernel is hard to see, the simple weights may be plain, and then fix it.
        if reductions == _MOST_REDUCTIONS and (plain := list(_plain_weights(solution, cones))):
            yield from rational_points([*equations, *plain], cones, reductions - 1)
    yield from _rounded(equations, solution)


def simplest(value: float, tolerance: float) -> sp.Rational:
    """The first convergent of its continued fraction that is within the tolerance."""
    close = sp.continued_fraction_convergents(sp.continued_fraction_iterator(sp.Rational(value)))
    return next(c for c in close if abs(c.p / c.q - value) <= tolerance)


def _plain_weights(solution: Solution, cones: Sequence[Cone]) -> Iterator[Equation]:
    """The numbers that are far closer to a simple fraction than chance would put them."""
    for (x,) in (cone[0] for cone in cones if len(cone) == 1):
        near = simplest(solution.values[x], _PLAIN_WITHIN)
        if abs(near - solution.values[x]) * near.q**2 < _PLAIN_ODDS:
            yield {x: 1, 1: -near}


def _face(
    solution: Solution, cones: Sequence[Cone], tolerance: float
) -> tuple[list[Equation], list[Cone]]:
    equations: list[Equation] = []
    smaller: list[Cone] = []
    for cone, dual in zip(cones, solution.duals, strict=True):
        sizes, directions = np.linalg.eigh(dual)
        own = np.abs(np.diag(directions.T @ solution.matrix(cone) @ directions))
        kernel = directions[:, sizes > np.maximum(_OUTWEIGHS * own, TIGHT)].T
        pivots, basis = _echelon(kernel)
        for direction in basis:
            exact = [simplest(entry, tolerance) for entry in direction]
            equations += [{x: c for x, c in zip(row, exact, strict=True) if c} for row in cone]
        if kept := [i for i in range(len(cone)) if i not in pivots]:
            smaller.append([[cone[i][j] for j in kept] for i in kept])
    return equations, smaller


def _echelon(rows: NDArray[np.float64]) -> tuple[list[int], NDArray[np.float64]]:
    """A rational subspace has rational entries in this basis."""
    if not len(rows):
        return [], rows
    pivots = list(qr(rows.round(6), mode="r", pivoting=True)[1][: len(rows)])
    return pivots, np.asarray(np.linalg.solve(rows[:, pivots], rows), dtype=float)


def _rounded(equations: Sequence[Equation], solution: Solution) -> Iterator[RationalPoint]:
    """The free variables are rounded, and the equations give the others."""
    names = [*reversed([x for x in solution.values if x != 1]), 1]
    columns = {x: k for k, x in enumerate(names)}
    table = fmpq_mat(len(equations), len(names))
    for k, equation in enumerate(equations):
        for x, c in equation.items():
            table[k, columns[x]] = fmpq(c.numerator, c.denominator)
    reduced, rank = table.rref()
    pivots = [next(k for k, c in enumerate(row) if c) for row in reduced.tolist()[:rank]]
    if columns[1] in pivots:
        return
    for tolerance in _TOLERANCES:
        free = [
            sp.S.Zero if k in pivots else simplest(solution.values[x], tolerance)
            for k, x in enumerate(names)
        ]
        rest = reduced * fmpq_mat([[fmpq(c.p, c.q)] for c in free])
        point = dict(zip(names, free, strict=True))
        for k, pivot in enumerate(pivots):
            point[names[pivot]] = -sp.Rational(int(rest[k, 0].p), int(rest[k, 0].q))
        yield point
