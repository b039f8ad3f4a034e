"""Estimators that fit a share of each singular direction of the design, such as gradient flow."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from numeric.simulation.designs import draw_entries
from numeric.simulation.experiment import Draw, Experiment, Request
from numeric.simulation.regression import (
    dense_cost,
    factorise,
    measure_shares,
    observables,
    spectrum_arrays,
)
from numeric.simulation.threshold import threshold_caution
from numeric.spectra.spectrum import Array

Variants = Mapping[str, Array]
# From a column of eigenvalues of X'X/n: the shares that are fitted and left out, for each variant.
Shares = Callable[[Array, Variants], tuple[Array, Array]]

# Past this growth of an error, the mean is that of the rare draws with the largest eigenvalue.
_MOST_GROWTH = 1.5


def filter_experiment(shares: Shares, duration: Callable[[Variants], Array]) -> Experiment:
    """`duration` is the time of the flow that regularises about as much."""
    return Experiment(
        prepare=partial(_prepare, shares),
        cost=dense_cost,
        caution=partial(_caution, shares, duration),
    )


def _prepare(shares: Shares, request: Request) -> Draw:
    eigenvalues, target = spectrum_arrays(request)
    seen = eigenvalues > 0
    return partial(_draw, shares, request, eigenvalues[seen], target[seen])


def _draw(
    shares: Shares, request: Request, eigenvalues: Array, target: Array, rng: np.random.Generator
) -> dict[str, Array]:
    samples = request.size("n")
    design = draw_entries(rng, (samples, len(target)), request.setting.design)
    squares, directions = factorise(design * np.sqrt(eigenvalues), 0)
    kept, lost = shares(squares[:, None] / samples, request.variants)
    parts = measure_shares(
        directions, eigenvalues, target, kept, lost, kept**2 / squares[:, None], request.averaged
    )
    return observables(parts, np.ones(1), request.variants["s2"])


def _caution(shares: Shares, duration: Callable[[Variants], Array], request: Request) -> str | None:
    samples, eigenvalues = request.size("n"), spectrum_arrays(request)[0]
    largest = (np.sqrt(eigenvalues.max()) + np.sqrt(eigenvalues.sum() / samples)) ** 2
    with np.errstate(over="ignore"):
        if abs(shares(np.array([[largest]]), request.variants)[1]).max() > _MOST_GROWTH:
            return (
                "The steps may diverge on some draws, and those few would make up the mean. "
                f"A step size below {2 / largest:.3g} avoids that."
            )
    longest = float(duration(request.variants).max())
    return threshold_caution(samples, eigenvalues, samples / longest) if longest else None
