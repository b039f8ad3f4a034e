"""Ridge regression on isotropic data. A Gaussian design needs no matrix.

Reflections that fix e_1 turn a Gaussian X into an upper bidiagonal B: row i holds chi(n - i) on
the diagonal and chi(d - 1 - i) beside it. Every observable then comes from one tridiagonal
factorisation, in time and memory proportional to min(n, d).
"""

import numpy as np
from scipy.linalg.blas import dtbsv
from scipy.linalg.lapack import dpttrf, dpttrs

from numeric.simulation.experiment import Cost, Draw, Experiment, Request, UndefinedOnDraw
from numeric.simulation.ridge import define_observables, dense_cost, dense_draw, observables
from numeric.simulation.threshold import threshold_caution
from numeric.spectra.spectrum import Array

_PARTS = ("B_R", "V_R", "B_N", "V_N")


def measure_bidiagonal(
    diagonal: Array, beside: Array, dimension: int, ridge: float, *, averaged: bool
) -> tuple[float, float, float, float]:
    """B_R, V_R, B_N and V_N at unit signal and noise, from the squares of B's entries.

    The target is e_1 or, if `averaged`, uniform on the sphere.

    >>> measure_bidiagonal(np.ones(2), np.zeros(2), 2, 1.0, averaged=True)
    (0.25, 0.5, 0.25, 0.5)
    """
    wide = dimension > len(diagonal)
    if wide:  # the smaller Gram matrix is BB'
        centre, edge = diagonal + beside, np.sqrt(beside[:-1] * diagonal[1:])
    else:
        centre, edge = diagonal.copy(), np.sqrt(beside[:-1] * diagonal[:-1])
        centre[1:] += beside[:-1]
    # LAPACK's wrapper wants one entry even where a 1 x 1 matrix has none.
    pivots, multipliers, failed = dpttrf(
        centre + ridge, edge if len(edge) else np.zeros(1), overwrite_d=1
    )
    if failed:
        raise UndefinedOnDraw("X'X + lam is singular to working precision.")
    lost, variance, kept = _traces(centre, pivots, multipliers[: len(edge)], ridge)
    if averaged:
        return (dimension - len(diagonal) + lost) / dimension, variance, kept / dimension, variance
    first = np.zeros(len(diagonal))
    first[0] = 1
    column = dpttrs(pivots, multipliers, first)[0]
    if wide:
        fit = np.append(np.sqrt(diagonal) * column, 0)
        fit[1:] += np.sqrt(beside) * column
        fit *= np.sqrt(diagonal[0])
        error = np.append(1 - fit[0], fit[1:])
    else:
        error = ridge * column
        fit = np.append(centre[0] * column[0] + edge[:1] @ column[1:2], -error[1:])
    return float(error @ error), variance, float(fit @ fit), variance


def _traces(
    centre: Array, pivots: Array, multipliers: Array, ridge: float
) -> tuple[float, float, float]:
    """lam^2 tr G^2, tr T G^2 and tr T^2 G^2 for a tridiagonal T, with G = (T + lam)^-1.

    log det(T + lam) is the sum of the pivots' logarithms, and the traces follow from its first
    two derivatives in lam. Those of the pivots obey one linear recurrence, which BLAS solves.
    """
    recurrence = _Recurrence(multipliers)
    inverses = 1 / pivots
    slopes = recurrence.forwards(np.ones(len(pivots)))
    growth = slopes * inverses
    if ridge > centre[0]:  # 1 - ridge * growth would cancel
        source = centre.copy()
        source[1:] -= 2 * recurrence.factors * pivots[:-1]
        share = recurrence.forwards(source) * inverses
    else:
        share = 1 - ridge * growth
    # The second derivatives enter only through one sum, so their recurrence can run backwards.
    slopes *= growth
    influence = recurrence.backwards(inverses)
    curvature = 2 * float(slopes[:-1].dot(recurrence.factors * influence[1:]))
    return (
        ridge**2 * (float(growth.dot(growth)) + curvature),
        float(share.dot(growth)) - ridge * curvature,
        float(share.dot(share)) + ridge**2 * curvature,
    )


class _Recurrence:
    """x[i] = source[i] + multipliers[i - 1]^2 x[i - 1] and its transpose, solved in place."""

    def __init__(self, multipliers: Array) -> None:
        self.factors = multipliers * multipliers
        # One buffer holds both triangles in band storage; their unit diagonals are never read.
        bands = np.empty(2 * len(multipliers) + 3)
        np.negative(self.factors, out=bands[2:-1:2])
        self._upper, self._lower = bands[:-1].reshape(-1, 2).T, bands[1:].reshape(-1, 2).T

    def forwards(self, source: Array) -> Array:
        solution: Array = dtbsv(1, self._upper, source, trans=1, diag=1, overwrite_x=1)
        return solution

    def backwards(self, source: Array) -> Array:
        solution: Array = dtbsv(1, self._lower, source, lower=1, trans=1, diag=1, overwrite_x=1)
        return solution


def _prepare(request: Request) -> Draw:
    n, d = request.size("n"), request.size("d")
    signal, noise = request.variants["b"], request.variants["s2"]
    if request.setting.design != "gaussian":
        return dense_draw(request, np.ones(d), np.full(d, d**-0.5), signal)
    rows = np.arange(min(n, d))
    half_degrees = np.concatenate([n - rows, d - 1 - rows]) / 2
    ridges, which = np.unique(request.variants["lam"], return_inverse=True)

    # The observables are linear in the four parts: a matrix for each variant.
    basis = dict(zip(_PARTS, np.eye(4)[:, :, None], strict=True))
    mixtures = observables(basis, signal, noise)
    mixture = np.array(list(mixtures.values())).transpose(2, 0, 1).copy()
    # Gamma variates are half the squares, so the ridge is halved too, and the variances with it.
    mixture[:, :, 1::2] /= 2
    halved, order = (ridges / 2).tolist(), which.tolist()

    def draw(rng: np.random.Generator) -> dict[str, Array]:
        squares = rng.standard_gamma(half_degrees)
        diagonal, beside = squares[: len(rows)], squares[len(rows) :]
        parts = [
            measure_bidiagonal(diagonal, beside, d, ridge, averaged=request.averaged)
            for ridge in halved
        ]
        table = mixture @ np.array([parts[index] for index in order])[:, :, None]
        return dict(zip(mixtures, table.T[0], strict=True))

    return draw


def _cost(request: Request) -> Cost:
    if request.setting.design != "gaussian":
        return dense_cost(request)
    rank = min(request.size("n"), request.size("d"))
    ridges = len(np.unique(request.variants["lam"]))
    return Cost.of(entries=2 * rank, flops=ridges * (1000 * rank + 5e5), floats_held=24 * rank)


def _caution(request: Request) -> str | None:
    ridge = float(request.variants["lam"].min())
    return threshold_caution(request.size("n"), np.ones(1), ridge, copies=request.size("d"))


ISOTROPIC_EXPERIMENT = Experiment(
    prepare=_prepare, cost=_cost, caution=_caution, resolution=0.001, define=define_observables
)
