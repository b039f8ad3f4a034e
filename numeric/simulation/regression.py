"""Ridge regression on a dense random design, measured from the estimator's definition.

The estimator is (X'X + lam)^-1 X'y, and its limit from above at lam = 0. The noise is averaged
in closed form, and one factorisation of a draw serves every lam.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from numeric.simulation.designs import draw_entries
from numeric.simulation.experiment import Cost, Draw, Request
from numeric.simulation.threshold import threshold_caution
from numeric.spectra.spectrum import Array, Setting, Spectrum
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace, transpose
from symbolic.modelling import parameters
from symbolic.modelling.model import Model

# A Gram matrix squares the condition number. Up to this one it keeps eight digits.
_WORST_GRAM_CONDITION = 1e8
# A difference this much smaller than its terms is recomputed without the subtraction.
_WORST_CANCELLATION = 1e-5


def observables(parts: Mapping[str, Array], signal: Array, noise: Array) -> dict[str, Array]:
    """All six observables, from the four parts at unit signal and unit noise."""
    scaled = {name: part * (signal if name[0] == "B" else noise) for name, part in parts.items()}
    return {"R": scaled["B_R"] + scaled["V_R"], "N": scaled["B_N"] + scaled["V_N"], **scaled}


def measure_design(
    design: Array, eigenvalues: Array, target: Array, ridges: Array, *, averaged: bool
) -> dict[str, Array]:
    """Bias and variance of risk and norm at unit noise, for each ridge.

    If `averaged`, the biases are averaged over the signs of the design's columns, which leaves
    the law of the design unchanged and so keeps their expectation.

    >>> parts = measure_design(np.eye(2), np.ones(2), np.ones(2), np.ones(1), averaged=False)
    >>> parts["B_R"], parts["V_N"]
    (array([0.5]), array([0.5]))
    """
    squares, directions = factorise(design, ridges.min())
    shifted = squares[:, None] + ridges
    kept, lost = squares[:, None] / shifted, ridges / shifted
    return measure_shares(directions, eigenvalues, target, kept, lost, kept / shifted, averaged)


def measure_shares(
    directions: Array,
    eigenvalues: Array,
    target: Array,
    kept: Array,
    lost: Array,
    amplified: Array,
    averaged: bool,
) -> dict[str, Array]:
    """The four parts, from the share of each direction that is fitted, and the noise's gain."""
    powers = directions**2
    weights = target**2 @ powers if averaged else (target @ directions) ** 2
    if averaged:
        bias = _averaged_bias(directions, powers, eigenvalues, target, kept, lost)
    else:
        bias = _bias(directions, eigenvalues, target, lost)
    return {
        "B_R": bias,
        "V_R": eigenvalues @ powers @ amplified,
        "B_N": weights @ kept**2,
        "V_N": amplified.sum(axis=0),
    }


def factorise(design: Array, least_ridge: float) -> tuple[Array, Array]:
    """The positive eigenvalues of X'X and their eigenvectors, from the smaller Gram matrix."""
    wide = design.shape[1] > design.shape[0]
    squares, vectors = np.linalg.eigh(design @ design.T if wide else design.T @ design)
    if not len(squares) or squares[0] * _WORST_GRAM_CONDITION > squares[-1]:
        return squares, design.T @ (vectors / np.sqrt(squares)) if wide else vectors
    if not wide and least_ridge * _WORST_GRAM_CONDITION > squares[-1]:
        return np.maximum(squares, 0), vectors
    _, singular, rows = np.linalg.svd(design, full_matrices=False)
    positive = singular > singular[0] * max(design.shape) * np.finfo(float).eps
    return singular[positive] ** 2, rows[positive].T


def _bias(directions: Array, eigenvalues: Array, target: Array, lost: Array) -> Array:
    along = target @ directions
    error = directions @ (lost * along[:, None])
    if directions.shape[1] < len(target):
        error += (target - directions @ along)[:, None]
    bias: Array = eigenvalues @ error**2
    return bias


def _averaged_bias(
    directions: Array, powers: Array, eigenvalues: Array, target: Array, kept: Array, lost: Array
) -> Array:
    """The sum over k of target_k^2 times the risk of recovering the k-th basis vector."""
    scaled = directions * np.sqrt(eigenvalues)[:, None]
    coupling = scaled.T @ scaled
    np.multiply(directions, target[:, None], out=scaled)
    coupling *= scaled.T @ scaled
    if directions.shape[1] == len(target):
        return np.asarray((lost * (coupling @ lost)).sum(axis=0))
    energy = eigenvalues * target**2
    bias = energy.sum() - 2 * energy @ powers @ kept + (kept * (coupling @ kept)).sum(axis=0)
    cancelled = bias < _WORST_CANCELLATION * energy.sum()
    if cancelled.any():
        # The choice does not depend on the signs, so the estimate stays unbiased.
        bias[cancelled] = _bias(directions, eigenvalues, target, lost[:, cancelled])
    return np.asarray(bias)


def dense_draw(request: Request, eigenvalues: Array, target: Array, signal: Array) -> Draw:
    """Draws for a target of `target` times the square root of `signal`."""
    seen = eigenvalues > 0
    ridges, which = np.unique(request.variants["lam"], return_inverse=True)
    return partial(_draw, request, eigenvalues[seen], target[seen], signal, ridges, which)


def _draw(
    request: Request,
    eigenvalues: Array,
    target: Array,
    signal: Array,
    ridges: Array,
    which: NDArray[np.intp],
    rng: np.random.Generator,
) -> dict[str, Array]:
    design = draw_entries(rng, (request.size("n"), len(target)), request.setting.design)
    design *= np.sqrt(eigenvalues)
    parts = measure_design(design, eigenvalues, target, ridges, averaged=request.averaged)
    spread = {name: part[which] for name, part in parts.items()}
    return observables(spread, signal, request.variants["s2"])


def dense_cost(request: Request) -> Cost:
    n, d = request.size("n"), request.size("d")
    rank = min(n, d)
    # An eigendecomposition runs far below the speed of a product, and more so when small.
    factorisation = 6 * rank**3 + 2000 * rank**2
    products = n * d * rank + (2 * request.averaged + 2 * (d > n)) * d * rank**2
    return Cost.of(
        entries=n * d + rank * d / 4,
        flops=factorisation + products + 2 * d * rank * request.count,
        floats_held=2 * n * d + 4 * d * rank + 4 * rank**2 + (2 * d + 5 * rank) * request.count,
    )


def define_observables(model: Model, setting: Setting) -> dict[str, sp.Expr]:
    """The observables as matrix expressions, with the Gram matrix that is invertible at lam = 0."""
    n, d, lam, s2 = parameters.n, parameters.d, parameters.lam, parameters.s2
    design, target, covariance = (model.matrices[name] for name in ("X", "beta", "Sigma"))
    adjoint = transpose(design)
    if setting.values[n] < setting.values[d]:
        estimator = adjoint * MatrixInverse(design * adjoint + lam)
        error = target - estimator * design * target
    else:
        resolvent = MatrixInverse(adjoint * design + lam)
        estimator, error = resolvent * adjoint, lam * resolvent * target
    fit = estimator * design * target
    parts = {
        "B_R": MatrixTrace(transpose(error) * covariance * error, sp.S.One),
        "V_R": s2 * MatrixTrace(transpose(estimator) * covariance * estimator, n),
        "B_N": MatrixTrace(transpose(fit) * fit, sp.S.One),
        "V_N": s2 * MatrixTrace(transpose(estimator) * estimator, n),
    }
    return {"R": parts["B_R"] + parts["V_R"], "N": parts["B_N"] + parts["V_N"], **parts}


def spectrum_arrays(request: Request) -> tuple[Array, Array]:
    if request.setting.spectrum is None:
        raise ValueError("This experiment needs a spectrum.")
    return _tabulated(request.setting.spectrum, request.size("d"))


@lru_cache(maxsize=1)
def _tabulated(spectrum: Spectrum, dimension: int) -> tuple[Array, Array]:
    """The draws and each caution need the same table, which costs as much as a small draw."""
    return spectrum.arrays(dimension)


@dataclass(frozen=True, kw_only=True, eq=False)
class RidgePath:
    """(Z'Z + lam)^-1 Z' = `right` diag(`gains`[i]) `left`' for the i-th ridge; lam may be 0."""

    left: Array
    gains: Array
    right: Array

    @staticmethod
    def of(features: Array, ridges: Array) -> "RidgePath":
        if features.shape[0] > features.shape[1]:
            right, singular, left = _decompose_wide(features.T)
        else:
            left, singular, right = _decompose_wide(features)
        return RidgePath(left=left, gains=singular / (singular**2 + ridges[:, None]), right=right)

    def coordinates(self, labels: Array) -> Array:
        """The estimator in the basis `right`: one row for each ridge."""
        return self.gains * (labels @ self.left)


def _decompose_wide(matrix: Array) -> tuple[Array, Array, Array]:
    """The positive singular values with their vectors, by the Gram matrix where that is safe."""
    squares, left = np.linalg.eigh(matrix @ matrix.T)
    if squares[0] * _WORST_GRAM_CONDITION > squares[-1]:
        return left, np.sqrt(squares), matrix.T @ (left / np.sqrt(squares))
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    kept = singular > matrix.shape[1] * np.finfo(float).eps * singular[0]
    return left[:, kept], singular[kept], right[kept].T


def columns_caution(request: Request) -> str | None:
    """A warning near the threshold at which n meets the number of eigenvalues."""
    ridge = float(request.variants["lam"].min())
    return threshold_caution(request.size("n"), spectrum_arrays(request)[0], ridge)


def features_caution(request: Request) -> str | None:
    """A warning near a threshold: p = n, or where n or p meets the number of eigenvalues."""
    eigenvalues = np.sort(spectrum_arrays(request)[0])[::-1]
    samples, width = request.size("n"), request.variants["p"][0]
    ridge = float(request.variants["lam"].min())
    if math.isinf(width):
        return threshold_caution(samples, eigenvalues, ridge)
    # Given Z's longer factor, the shorter is a design whose covariance has about this spectrum.
    rows, columns = sorted((samples, int(width)))
    return threshold_caution(rows, eigenvalues[:columns] * (columns / width), ridge)
