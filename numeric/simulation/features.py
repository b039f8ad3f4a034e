"""The Gaussian form of random features, measured from the estimator's definition.

Z = U F'/sqrt(p) and y = U theta + noise, where U has white rows and F rows of covariance Lambda.
The estimator is a = (Z'Z + lam)^-1 Z'y, and its error is theta - F'a/sqrt(p).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from numeric.simulation.designs import draw_entries
from numeric.simulation.experiment import Cost, Draw, Experiment, Request
from numeric.simulation.ridge import observables
from numeric.simulation.threshold import threshold_caution
from numeric.spectra.spectrum import Array

# A Gram matrix squares the condition number. Up to this one it keeps eight digits.
_WORST_GRAM_CONDITION = 1e8
# Below this share of |theta|^2, expanding the square of the error leaves too few digits.
_SMALLEST_EXPANDED_BIAS = 1e-5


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


def _spectrum(request: Request) -> tuple[Array, Array]:
    spectrum = request.setting.spectrum
    if spectrum is None:
        raise ValueError("The features experiment needs a setting with a spectrum.")
    return spectrum.arrays(request.size("d"))


def _prepare(request: Request) -> Draw:
    eigenvalues, theta = _spectrum(request)
    roots, design = np.sqrt(eigenvalues), request.setting.design
    width, ridges, noise = request.variants["p"][0], request.variants["lam"], request.variants["s2"]

    def draw(rng: np.random.Generator) -> Mapping[str, Array]:
        inputs = draw_entries(rng, (request.size("n"), len(roots)), design)
        if math.isinf(width):
            # F'F/p is then Lambda itself.
            path = RidgePath.of(inputs * roots, ridges)
            functions = roots[:, None] * path.right
        else:
            weights = draw_entries(rng, (int(width), len(roots)), design) * (roots / width**0.5)
            path = RidgePath.of(inputs @ weights.T, ridges)
            functions = weights.T @ path.right
        biases = _averaged_biases if request.averaged else _biases
        risk_bias, norm_bias = biases(path, functions, inputs, theta)
        # Without a ridge, features of full rank recover theta exactly; the rest is rounding.
        recovered = (ridges == 0) & (path.right.shape[1] == len(theta))
        parts = {
            "B_R": np.where(recovered, 0.0, risk_bias),
            "V_R": path.gains**2 @ (functions**2).sum(axis=0),
            "B_N": norm_bias,
            "V_N": (path.gains**2).sum(axis=1),
        }
        return observables(parts, np.ones(1), noise)

    return draw


def _biases(path: RidgePath, functions: Array, inputs: Array, theta: Array) -> tuple[Array, Array]:
    """Risk and norm without noise. `functions` holds F' `path.right`/sqrt(p)."""
    coordinates = path.coordinates(inputs @ theta)
    errors = theta - coordinates @ functions.T
    return (errors**2).sum(axis=1), (coordinates**2).sum(axis=1)


def _averaged_biases(
    path: RidgePath, functions: Array, inputs: Array, theta: Array
) -> tuple[Array, Array]:
    """The biases averaged over the signs of theta's entries, which leaves their means unchanged.

    Flipping one column of both U and F changes neither their law nor Z.
    """
    responses = (path.left.T @ inputs) * theta
    covariance = responses @ responses.T
    overlap = np.einsum("jk,kj,k->j", responses, functions, theta)
    fitted = (path.gains @ (covariance * (functions.T @ functions)) * path.gains).sum(axis=1)
    risk = theta @ theta - 2 * path.gains @ overlap + fitted
    imprecise = risk < _SMALLEST_EXPANDED_BIAS * (theta @ theta)
    if imprecise.any():
        risk = np.where(imprecise, _biases(path, functions, inputs, theta)[0], risk)
    return risk, path.gains**2 @ np.diag(covariance)


def _cost(request: Request) -> Cost:
    n, d, width = request.size("n"), request.size("d"), request.variants["p"][0]
    drawn, columns = (0, d) if math.isinf(width) else (int(width), int(width))
    rank = min(n, columns)
    return Cost.of(
        entries=(n + drawn) * d,
        flops=2 * d * (n + rank) * (drawn + rank)
        + 40 * rank * n * columns
        + 4 * request.count * rank * (rank + d),
        floats_held=2 * (n + drawn + rank + request.count) * d + 6 * n * columns,
    )


def features_caution(request: Request) -> str | None:
    """A warning near a threshold: p = n, or where n or p meets the number of eigenvalues."""
    eigenvalues = np.sort(_spectrum(request)[0])[::-1]
    samples, width = request.size("n"), request.variants["p"][0]
    ridge = float(request.variants["lam"].min())
    if math.isinf(width):
        return threshold_caution(samples, eigenvalues, ridge)
    # Given Z's longer factor, the shorter is a design whose covariance has about this spectrum.
    rows, columns = sorted((samples, int(width)))
    return threshold_caution(rows, eigenvalues[:columns] * (columns / width), ridge)


FEATURES_EXPERIMENT = Experiment(prepare=_prepare, cost=_cost, caution=features_caution)
