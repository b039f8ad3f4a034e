"""The Gaussian form of random features, measured from the estimator's definition.

Z = U F'/sqrt(p) and y = U theta + noise, where U has white rows and F rows of covariance Lambda.
The estimator is a = (Z'Z + lam)^-1 Z'y, and its error is theta - F'a/sqrt(p).
"""

import math
from collections.abc import Mapping

import numpy as np

from numeric.simulation.designs import draw_entries
from numeric.simulation.experiment import Cost, Draw, Experiment, Request
from numeric.simulation.regression import RidgePath, features_caution, observables, spectrum_arrays
from numeric.spectra.spectrum import Array

# Below this share of |theta|^2, expanding the square of the error leaves too few digits.
_SMALLEST_EXPANDED_BIAS = 1e-5


def _prepare(request: Request) -> Draw:
    eigenvalues, theta = spectrum_arrays(request)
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


FEATURES_EXPERIMENT = Experiment(prepare=_prepare, cost=_cost, caution=features_caution)
