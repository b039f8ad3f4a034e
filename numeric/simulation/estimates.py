"""Measured quantities with their standard errors."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType

import numpy as np
import sympy as sp

from numeric.progress import Progress
from numeric.simulation.designs import require_design
from numeric.simulation.experiment import Experiment, Request, Unmeasurable, batch_size, tabulate
from numeric.simulation.observables import requests_at
from numeric.simulation.sampler import Sampler
from numeric.simulation.settings import Theory, drawable
from numeric.simulation.skeleton import needs_draws, unrolled
from numeric.simulation.streams import Stream
from numeric.simulation.tails import HEAVY_TAILS, has_heavy_tails
from numeric.simulation.trials import Trials, choose_jobs, run_trials
from numeric.spectra.spectrum import Array, Setting
from symbolic.core.errors import InputError
from symbolic.matrices.nodes import Mean
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import d

_DIMENSION_PER_SIZE = 40
# A measured value is copied a few times on its way to a mean.
_BYTES_A_RESULT = 48.0
_NO_SWEEP: Mapping[sp.Symbol, Array] = MappingProxyType({})


@dataclass(frozen=True, kw_only=True, eq=False)
class Estimates:
    """Means over `trials` draws, one entry for each point of a sweep.

    `stderr` is nan where an error bar would mean nothing, and `warnings` says why. `setting` is
    the one that was drawn, in which d = oo has been truncated.
    """

    mean: Mapping[str, Array]
    stderr: Mapping[str, Array]
    trials: int
    seed: int
    warnings: tuple[str, ...]
    setting: Setting


def estimate(
    model: Model,
    experiment: Experiment,
    setting: Setting,
    *,
    trials: int = 20,
    seed: int = 0,
    sweep: Mapping[sp.Symbol, Array] = _NO_SWEEP,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Estimates:
    """Measure every observable. Points of a sweep that have the same sizes share their draws."""
    _require_options(setting, trials, jobs)
    largest = {symbol: sp.Rational(float(np.max(values))) for symbol, values in sweep.items()}
    drawn = _drawable(model, replace(setting, values={**setting.values, **largest}))
    count = max(map(len, sweep.values()), default=1)
    columns = [
        sweep[s] if s in sweep else np.full(count, float(drawn.values[s])) for s in model.symbols
    ]
    names = model.observables
    mean, stderr = np.empty((2, len(names), count))
    warnings = _truncation(setting, drawn)
    with _as_bad_input():
        points = np.array(columns, float).T.reshape(count, len(columns))
        requests = requests_at(model, drawn, points, averaged=True)
        results = _BYTES_A_RESULT * trials * len(names)
        workers = [
            choose_jobs(jobs, experiment.cost(request), trials, results=results * request.count)
            for _, request in requests
        ]
        for number, (rows, request) in enumerate(requests):
            draw, seconds = experiment.prepare(request), experiment.cost(request).seconds
            tables = Trials(partial(tabulate, draw, names), batch_size(draw))
            stream = Stream.of(seed, model, request.setting)
            batches = run_trials(tables, stream, trials, seconds_each=seconds, jobs=workers[number])
            sample = _collect(batches, progress, number * trials, len(requests) * trials)
            cautions = _cautions(experiment, request)
            mean[:, rows], stderr[:, rows] = _summarise(sample, cautions, warnings)
    kept = {s: v for s, v in drawn.values.items() if s not in sweep}
    return Estimates(
        mean=dict(zip(names, mean, strict=True)),
        stderr=dict(zip(names, stderr, strict=True)),
        trials=trials,
        seed=seed,
        warnings=tuple(dict.fromkeys(warnings)),
        setting=replace(drawn, values={**setting.values, **kept}),
    )


def estimate_expressions(
    model: Model,
    experiment: Experiment | None,
    expressions: Mapping[str, sp.Expr],
    setting: Setting,
    *,
    trials: int = 20,
    seed: int = 0,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Estimates:
    """The means of random scalar expressions, all on the same draws."""
    _require_options(setting, trials, jobs)
    bodies = [unrolled(e.args[0] if isinstance(e, Mean) else e) for e in expressions.values()]
    for name, body in zip(expressions, bodies, strict=True):
        if body.has(Mean) or not needs_draws(body):
            raise InputError(
                f"{name} is not a value of one random draw.",
                "Simulate an observable or a trace; the result is its mean.",
            )
    drawn = _drawable(model, setting)
    warnings = _truncation(setting, drawn)
    with _as_bad_input():
        sampler = Sampler(experiment, Theory(model, drawn), bodies)
        results = _BYTES_A_RESULT * trials * (len(bodies) + len(sampler.skeleton.leaves))
        workers = choose_jobs(jobs, sampler.cost, trials, results=results)
        batches = sampler.batches(Stream.of(seed, model, drawn), trials, jobs=workers)
        sample = sampler.columns(_collect(batches, progress, 0, trials))
        mean, stderr = _summarise(sample[:, :, None], [sampler.caution], warnings)
    return Estimates(
        mean=dict(zip(expressions, mean, strict=True)),
        stderr=dict(zip(expressions, stderr, strict=True)),
        trials=trials,
        seed=seed,
        warnings=tuple(dict.fromkeys(warnings)),
        setting=drawn,
    )


def _require_options(setting: Setting, trials: int, jobs: int | None) -> None:
    require_design(setting.design)
    if not isinstance(trials, int) or trials < 1:
        raise InputError(f"{trials!r} is not a number of trials.", "Ask for 1 or more.", "trials")
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(
            f"{jobs} workers cannot run.", "Ask for at least 1, or -1 for every core.", "jobs"
        )


@contextmanager
def _as_bad_input() -> Iterator[None]:
    try:
        yield
    except Unmeasurable as error:
        raise InputError(str(error)) from error


def _drawable(model: Model, setting: Setting) -> Setting:
    return drawable(model, setting, dimension_per_size=_DIMENSION_PER_SIZE)


def _truncation(setting: Setting, drawn: Setting) -> list[str]:
    if setting.values.get(d) is not sp.oo:
        return []
    return [f"d = oo was truncated to d = {drawn.values[d]}; compare with the theory at that d."]


def _collect(batches: Iterable[Array], progress: Progress | None, done: int, total: int) -> Array:
    collected = []
    for batch in batches:
        collected.append(batch)
        done += len(batch)
        if progress:
            progress(done, total)
    return np.concatenate(collected)


def _cautions(experiment: Experiment, request: Request) -> list[str | None]:
    """The warning for each variant. One for the whole request means one for some variant."""
    overall = experiment.caution(request)
    if overall is None or request.count == 1:
        return [overall] * request.count
    variants = request.variants.items()
    return [
        experiment.caution(replace(request, variants={k: v[i : i + 1] for k, v in variants}))
        for i in range(request.count)
    ]


def _summarise(
    sample: Array, cautions: list[str | None], warnings: list[str]
) -> tuple[Array, Array]:
    """Means and standard errors of a (trial, name, point) sample. Adds to `warnings`."""
    trials, mean = len(sample), sample.mean(axis=0)
    if trials == 1:
        warnings += [*filter(None, cautions), "One trial gives no error bar."]
        return mean, np.full_like(mean, np.nan)
    stderr = sample.std(axis=0, ddof=1) / np.sqrt(trials)
    for name, point in np.ndindex(mean.shape):
        caution = cautions[point] or (has_heavy_tails(sample[:, name, point]) and HEAVY_TAILS)
        if caution:
            warnings.append(caution)
            stderr[name, point] = np.nan
    return mean, stderr
