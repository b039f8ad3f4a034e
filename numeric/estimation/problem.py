"""A model's spectrum and target, estimated from a table of data.

The table is taken as the whole population. What the features cannot express of its labels acts
as further noise, so the theory's s2 is the `residual` plus any noise that the user adds.
"""

from dataclasses import dataclass

import numpy as np

from numeric.data.datasets import Data, Dataset, load_dataset
from numeric.estimation.feature_maps import Activation, FeatureMap, activation_of
from numeric.estimation.projection import Projection, project
from numeric.estimation.resampling import Population, resampling_experiment
from numeric.progress import Progress
from numeric.simulation.experiment import Experiment
from numeric.spectra.spectrum import Spectrum
from symbolic.core.errors import InputError
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import WIDTH

_USUAL_POOL = 16_384
# A table with more rows than this gets a small pool: its Gram matrix has the pool's side.
_ROWS_FOR_USUAL_POOL = 3_000
_SMALL_POOL = 2_048
# Diagonalising holds four matrices of this side, which is 3.2 GB.
_LARGEST_GRAM = 10_000
_MOST_WEIGHTS = 200_000_000
# Squares of the entries, summed over a table, must neither overflow nor vanish.
_MAGNITUDES = (1e-100, 1e100)


@dataclass(frozen=True, kw_only=True, eq=False)
class DataProblem:
    """`residual` is the labels' mean square outside the features' span; R excludes it.

    `experiment` trains on resampled rows of the table. `notes` are sentences for the user.
    """

    spectrum: Spectrum
    residual: float
    experiment: Experiment
    notes: tuple[str, ...]


def estimate_problem(
    model: Model,
    data: Data,
    *,
    target_column: str | None = None,
    activation: str | Activation | None = None,
    pool: int | None = None,
    standardize: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> DataProblem:
    """Estimate the spectrum and target of the columns or, if the model has a width, of features.

    With features, the kernel is the average over `pool` features with the given `activation`
    (ReLU by default), whose weights are drawn from `seed`.
    """
    _require_options(model, activation, pool)
    dataset = load_dataset(data, target_column=target_column)
    _require_magnitudes(dataset)
    if standardize:
        dataset = dataset.standardized()
        _require_magnitudes(dataset)
    if WIDTH not in model.parameters:
        feature_map, projection = None, _project_columns(dataset, progress)
        eigenvalues = projection.eigenvalues
        target = projection.coefficients / np.sqrt(eigenvalues)
        origin = f"{dataset.inputs.shape[1]:,} columns"
    else:
        feature_map = FeatureMap.suited_to(dataset.inputs, activation_of(activation or "relu"))
        pool = pool or (_USUAL_POOL if len(dataset.labels) <= _ROWS_FOR_USUAL_POOL else _SMALL_POOL)
        projection = _project_features(dataset, feature_map, pool, seed, progress)
        eigenvalues, target = projection.eigenvalues / pool, projection.coefficients
        origin = f"a pool of {pool:,} features"
    if not len(eigenvalues):
        raise InputError("Every feature is zero on every row.", where=dataset.name)
    population = Population(
        inputs=dataset.inputs,
        labels=dataset.labels,
        signal=projection.signal,
        feature_map=feature_map,
    )
    return DataProblem(
        spectrum=Spectrum(eigenvalues=eigenvalues, target=target, label=dataset.name),
        residual=population.residual,
        experiment=resampling_experiment(population),
        notes=(*dataset.notes, *_summary(population, origin, len(eigenvalues))),
    )


def _require_options(model: Model, activation: object, pool: int | None) -> None:
    if not model.has_spectrum:
        fix = "Choose model ridge or features."
        raise InputError(f"Model {model.name} has no spectrum to estimate.", fix, "data")
    if WIDTH not in model.parameters and (activation is not None or pool is not None):
        fix = "Choose model features, or leave the activation and the pool out."
        raise InputError(f"Model {model.name} uses the table's columns as they are.", fix, "data")
    if pool is not None and pool < 1:
        raise InputError(f"A pool of {pool} features is empty.", "Give 1 or more.", "pool")


def _require_magnitudes(dataset: Dataset) -> None:
    smallest, largest = _MAGNITUDES
    inputs = max(dataset.inputs.max(), -dataset.inputs.min())
    if inputs == 0:
        raise InputError("The inputs are all zero, or constant once centred.", where=dataset.name)
    if not smallest < inputs < largest or np.abs(dataset.labels).max() >= largest:
        rule = f"The numbers' size is outside {smallest:g} to {largest:g}."
        raise InputError(rule, "Change their units.", dataset.name)


def _require_gram(rows: int, columns: int, fix: str, where: str) -> None:
    if min(rows, columns) > _LARGEST_GRAM:
        rule = f"{rows:,} rows and {columns:,} features: one must be at most {_LARGEST_GRAM:,}."
        raise InputError(rule, fix, where)


def _project_columns(dataset: Dataset, progress: Progress | None) -> Projection:
    inputs = dataset.inputs
    _require_gram(len(inputs), inputs.shape[1], "Keep fewer rows or columns.", dataset.name)
    return project(
        lambda rows, columns: inputs[rows, columns],
        inputs.shape[1],
        dataset.labels,
        progress=progress,
    )


def _project_features(
    dataset: Dataset, feature_map: FeatureMap, pool: int, seed: int, progress: Progress | None
) -> Projection:
    _require_gram(len(dataset.labels), pool, "Choose a smaller pool.", "pool")
    if pool * feature_map.dimension > _MOST_WEIGHTS:
        fix = f"Choose at most {_MOST_WEIGHTS // feature_map.dimension:,}."
        raise InputError(f"The weights of {pool:,} features do not fit in memory.", fix, "pool")
    weights = feature_map.draw_weights(np.random.default_rng(seed), pool)
    return project(
        lambda rows, columns: feature_map.features(dataset.inputs[rows], weights[:, columns]),
        pool,
        dataset.labels,
        progress=progress,
    )


def _summary(population: Population, origin: str, rank: int) -> tuple[str, str]:
    total = float(np.mean(population.labels**2))
    share = population.residual / total if total else 0.0
    return (
        f"{len(population.labels):,} rows and {origin} give d = {rank:,} positive eigenvalues.",
        f"Outside their span lies {population.residual:.4g} ({share:.1%} of the labels' mean "
        "square): it is part of s2, and R excludes it.",
    )
