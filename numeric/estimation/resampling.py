"""Ridge regression trained on rows drawn from a table, and tested on the table.

The features are the table's own columns, or real nonlinear ones with new weights in each trial.
The bias is the error of a fit to the labels' signal alone; the variance is what the rest of the
labels, and any further noise, add to it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from numeric.estimation.feature_maps import FeatureMap
from numeric.simulation.experiment import Cost, Draw, Experiment, Request, Unmeasurable
from numeric.simulation.regression import RidgePath, columns_caution, features_caution, observables
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError

# A larger table is tested on this many of its rows, drawn anew in each trial.
_TEST_ROWS = 4096


@dataclass(frozen=True, kw_only=True, eq=False)
class Population:
    """`signal` is the part of the labels that the features can express; risk is measured to it."""

    inputs: Array
    labels: Array
    signal: Array
    feature_map: FeatureMap | None = None

    @cached_property
    def residual(self) -> float:
        return float(np.mean((self.labels - self.signal) ** 2))


def resampling_experiment(population: Population) -> Experiment:
    """The experiment in which s2, less the population's residual, is added to the labels."""
    return Experiment(
        prepare=partial(_prepare, population),
        cost=partial(_cost, population),
        caution=features_caution if population.feature_map else columns_caution,
    )


def _prepare(population: Population, request: Request) -> Draw:
    count, samples = len(population.labels), request.size("n")
    added_noise = np.maximum(request.variants["s2"] - population.residual, 0.0)
    # Independent rows are what the theory describes. But nonlinear features can fit every row, and
    # a repeated row would move their threshold from n to the number of distinct rows.
    repeats = population.feature_map is None or samples > count

    def draw(rng: np.random.Generator) -> Mapping[str, Array]:
        training = rng.choice(count, samples, replace=repeats)
        test = rng.choice(count, min(count, _TEST_ROWS), replace=False)
        features = _features(population, np.concatenate([training, test]), request, rng)
        path = RidgePath.of(features[:samples], request.variants["lam"])
        functions = features[samples:] @ path.right

        def risk_and_norm(labels: Array) -> tuple[Array, Array]:
            coordinates = path.coordinates(labels[training])
            errors = coordinates @ functions.T - population.signal[test]
            return (errors**2).mean(axis=1), (coordinates**2).sum(axis=1)

        risk_bias, norm_bias = risk_and_norm(population.signal)
        risk, norm = risk_and_norm(population.labels)
        risk = risk + added_noise * (path.gains**2 @ (functions**2).mean(axis=0))
        norm = norm + added_noise * (path.gains**2).sum(axis=1)
        parts = {
            "B_R": risk_bias,
            "V_R": risk - risk_bias,
            "B_N": norm_bias,
            "V_N": norm - norm_bias,
        }
        return observables(parts, np.ones(1), np.ones(1))

    return draw


def _features(
    population: Population, rows: NDArray[np.int64], request: Request, rng: np.random.Generator
) -> Array:
    if population.feature_map is None:
        return population.inputs[rows]
    width = request.size("p")
    weights = population.feature_map.draw_weights(rng, width)
    return population.feature_map.features(population.inputs[rows], weights) / math.sqrt(width)


def _cost(population: Population, request: Request) -> Cost:
    if request.setting.spectrum is not None and request.setting.spectrum.copies > 1:
        raise Unmeasurable("A table cannot be grown. Compare with it by `curve --simulate`.")
    count, dimension = population.inputs.shape
    samples, columns, weights = request.size("n"), dimension, 0
    if population.feature_map is not None:
        if np.isinf(request.variants["p"][0]):
            fix = "Give a finite width."
            raise InputError("Real features cannot be drawn infinitely often.", fix, "p")
        columns = request.size("p")
        weights = dimension * columns
    rows, rank = samples + min(count, _TEST_ROWS), min(samples, columns)
    return Cost.of(
        entries=weights + rows * columns / 4,
        flops=2 * rows * (weights + rank * (columns + 2 * request.count))
        + 40 * rank * samples * columns,
        floats_held=weights + rows * (dimension + 3 * columns + 2 * request.count),
    )
