"""Ridge regression on isotropic data. A Gaussian design needs no matrix.

Reflections that fix e_1 turn a Gaussian X into an upper bidiagonal B: row i holds chi(n - i) on
the diagonal and chi(d - 1 - i) beside it. Every observable then comes from one tridiagonal
factorisation, in time and memory proportional to min(n, d). Arrays hold a row for each draw, and
LAPACK sees a batch of draws as one block-diagonal matrix.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.blas import dtbsv
from scipy.linalg.lapack import dpttrf, dpttrs

from numeric.simulation.experiment import (
    BatchDraw,
    Cost,
    Draw,
    Experiment,
    Request,
    UndefinedOnDraw,
)
from numeric.simulation.gamma import GammaSampler
from numeric.simulation.regression import define_observables, dense_cost, dense_draw, observables
from numeric.simulation.threshold import threshold_caution
from numeric.spectra.spectrum import Array

_PARTS = ("B_R", "V_R", "B_N", "V_N")
# A batch shares the cost of NumPy's calls, but its arrays should stay in the processor's cache.
_ROWS_A_BATCH = 16_000
_LARGEST_BATCH = 64


def measure_bidiagonal(
    diagonal: Array, beside: Array, dimension: int, ridge: float, *, averaged: bool
) -> tuple[Array, Array, Array, Array]:
    """B_R, V_R, B_N and V_N at unit signal and noise, from the squares of B's entries.

    The target is e_1 or, if `averaged`, uniform on the sphere.

    >>> measure_bidiagonal(np.ones((1, 2)), np.zeros((1, 2)), 2, 1.0, averaged=True)
    (array([0.25]), array([0.5]), array([0.25]), array([0.5]))
    """
    rank = diagonal.shape[1]
    centre, edge = _gram(diagonal, beside, wide=dimension > rank)
    pivots, multipliers = _factorise(centre + ridge, edge)
    lost, variance, kept = _traces(centre, pivots, multipliers, ridge)
    if averaged:
        return (dimension - rank + lost) / dimension, variance, kept / dimension, variance
    column = _first_column(pivots, multipliers)
    if dimension > rank:
        fit = np.zeros((len(column), rank + 1))
        fit[:, :-1] = np.sqrt(diagonal) * column
        fit[:, 1:] += np.sqrt(beside) * column
        fit *= np.sqrt(diagonal[:, :1])
        error = fit.copy()
        error[:, 0] -= 1
    else:
        error = ridge * column
        fit = -error
        coupled = multipliers[:, 0] * pivots[:, 0] * column[:, min(1, rank - 1)]
        fit[:, 0] = centre[:, 0] * column[:, 0] + coupled
    return np.vecdot(error, error), variance, np.vecdot(fit, fit), variance


def _gram(diagonal: Array, beside: Array, *, wide: bool) -> tuple[Array, Array]:
    """The smaller of BB' and B'B. Each edge ends in the 0 that parts it from the next block."""
    edge = np.zeros(diagonal.shape)
    np.multiply(beside[:, :-1], diagonal[:, 1:] if wide else diagonal[:, :-1], out=edge[:, :-1])
    np.sqrt(edge, out=edge)
    if wide:
        return diagonal + beside, edge
    centre = diagonal.copy()
    centre[:, 1:] += beside[:, :-1]
    return centre, edge


def _off_diagonal(edge: Array) -> Array:
    """LAPACK's wrapper wants one entry even where a 1 x 1 matrix has none."""
    return edge.ravel()[: max(1, edge.size - 1)]


def _factorise(centre: Array, edge: Array) -> tuple[Array, Array]:
    """D and the multipliers of L in LDL', which overwrite the arguments."""
    inner = _off_diagonal(edge)
    pivots, inner[:], failed = dpttrf(centre.ravel(), inner, overwrite_d=1, overwrite_e=1)
    if failed:
        raise UndefinedOnDraw("X'X + lam is singular to working precision.")
    return pivots.reshape(edge.shape), edge


def _first_column(pivots: Array, multipliers: Array) -> Array:
    """That of the inverse of each factorised block."""
    first = np.zeros(pivots.shape)
    first[:, 0] = 1
    column: Array = dpttrs(pivots.ravel(), _off_diagonal(multipliers), first.ravel())[0]
    return column.reshape(pivots.shape)


def _traces(
    centre: Array, pivots: Array, multipliers: Array, ridge: float
) -> tuple[Array, Array, Array]:
    """lam^2 tr G^2, tr T G^2 and tr T^2 G^2 for a tridiagonal T, with G = (T + lam)^-1.

    log det(T + lam) is the sum of the pivots' logarithms, and the traces follow from its first
    two derivatives in lam. Those of the pivots obey one linear recurrence, which BLAS solves.
    """
    recurrence = _Recurrence(multipliers)
    factors, inverses = recurrence.factors[:, :-1], 1 / pivots
    slopes = recurrence.forwards(np.ones(pivots.shape))
    growth = slopes * inverses
    share = -ridge * growth
    share += 1
    cancelled = ridge > centre[:, :1]
    if cancelled.any():
        source = centre.copy()
        source[:, 1:] -= 2 * factors * pivots[:, :-1]
        np.multiply(recurrence.forwards(source), inverses, out=share, where=cancelled)
    # The second derivatives enter only through one sum, so their recurrence can run backwards.
    slopes *= growth
    slopes *= recurrence.factors
    curvature = 2 * np.vecdot(slopes[:, :-1], recurrence.backwards(inverses)[:, 1:])
    return (
        ridge**2 * (np.vecdot(growth, growth) + curvature),
        np.vecdot(share, growth) - ridge * curvature,
        np.vecdot(share, share) + ridge**2 * curvature,
    )


class _Recurrence:
    """x[i] = source[i] + multipliers[i - 1]^2 x[i - 1] and its transpose, solved in place."""

    def __init__(self, multipliers: Array) -> None:
        self.factors = multipliers * multipliers
        # One buffer holds both triangles in band storage; their unit diagonals are never read.
        bands = np.empty(2 * multipliers.size + 1)
        np.negative(self.factors.ravel(), out=bands[2::2])
        self._upper, self._lower = bands[:-1].reshape(-1, 2).T, bands[1:].reshape(-1, 2).T

    def forwards(self, source: Array) -> Array:
        solution: Array = dtbsv(1, self._upper, source.ravel(), trans=1, diag=1, overwrite_x=1)
        return solution.reshape(source.shape)

    def backwards(self, source: Array) -> Array:
        flat = source.ravel()
        solution: Array = dtbsv(1, self._lower, flat, lower=1, trans=1, diag=1, overwrite_x=1)
        return solution.reshape(source.shape)


def _prepare(request: Request) -> Draw:
    n, d = request.size("n"), request.size("d")
    signal, noise = request.variants["b"], request.variants["s2"]
    if request.setting.design != "gaussian":
        return dense_draw(request, np.ones(d), np.full(d, d**-0.5), signal)
    rank = min(n, d)
    gammas = GammaSampler(np.concatenate([n - np.arange(rank), d - 1 - np.arange(rank)]) / 2)
    ridges, which = np.unique(request.variants["lam"], return_inverse=True)
    # Gamma variates are half the squares, so the ridge is halved too, and the variances with it.
    halved, noise = (ridges / 2).tolist(), noise / 2

    def rows(generators: Sequence[np.random.Generator]) -> dict[str, Array]:
        squares = gammas.draw(generators)
        diagonal, beside = squares[:, :rank], squares[:, rank:]
        parts = [
            measure_bidiagonal(diagonal, beside, d, ridge, averaged=request.averaged)
            for ridge in halved
        ]
        by_part = np.array(parts)[which].transpose(1, 2, 0)
        return observables(dict(zip(_PARTS, by_part, strict=True)), signal, noise)

    return BatchDraw(rows=rows, size=max(1, min(_ROWS_A_BATCH // rank, _LARGEST_BATCH)))


def _cost(request: Request) -> Cost:
    if request.setting.design != "gaussian":
        return dense_cost(request)
    rank = min(request.size("n"), request.size("d"))
    ridges = len(np.unique(request.variants["lam"]))
    return Cost.of(entries=2 * rank, flops=ridges * (1000 * rank + 5e5), floats_held=28 * rank)


def _caution(request: Request) -> str | None:
    ridge = float(request.variants["lam"].min())
    return threshold_caution(request.size("n"), np.ones(1), ridge, copies=request.size("d"))


ISOTROPIC_EXPERIMENT = Experiment(
    prepare=_prepare, cost=_cost, caution=_caution, resolution=0.001, define=define_observables
)
