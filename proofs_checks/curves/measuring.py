"""Simulation along a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

from numeric.fast.evaluation import decimal_of
from numeric.progress import Progress
from numeric.spectra.spectrum import Array
from proofs_checks.curves.course import Course
from symbolic.core.errors import InputError


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurements:
    """Each observable's mean and standard error by row; nan in rows that were not simulated."""

    mean: Mapping[str, Array]
    stderr: Mapping[str, Array]
    warnings: tuple[str, ...]


def measure_along(
    course: Course, *, trials: int, most: int, seed: int, jobs: int | None, progress: Progress
) -> Measurements:
    """Rows that differ only in lam or the noise share draws; of the others, `most` are run."""
    from numeric.simulation.estimates import estimate  # loads SciPy

    model, experiment = course.study.require_model(), course.study.experiment
    if experiment is None:
        raise InputError(f"Model {model.name} has no simulator.", "Leave out --simulate.")
    course.study.setting(model.symbols, moving=course.points)
    formulas = list(course.dependent.values())
    columns = dict(zip(course.dependent, course.values(formulas, course.points), strict=True))
    columns |= course.points
    sizes = [q.symbol for q in model.parameters if q.is_size and q.symbol in columns]
    warnings = [
        f"The simulation rounds {size} to whole numbers; the theory does not."
        for size in sizes
        if not np.array_equal(columns[size], columns[size].round())
    ]
    columns |= {size: columns[size].round().clip(1) for size in sizes}
    mean, stderr = (
        {name: np.full(len(columns[course.swept]), np.nan) for name in model.observables}
        for _ in range(2)
    )
    for rows, shaping in _groups(course, columns, sizes, most):
        found = estimate(
            model,
            experiment,
            replace(course.setting, values={**course.setting.values, **shaping}),
            trials=trials,
            seed=seed,
            sweep={symbol: column[rows] for symbol, column in columns.items()},
            jobs=jobs,
            progress=progress,
        )
        for name in model.observables:
            mean[name][rows], stderr[name][rows] = found.mean[name], found.stderr[name]
        warnings += found.warnings
    return Measurements(mean=mean, stderr=stderr, warnings=tuple(dict.fromkeys(warnings)))


def _groups(
    course: Course, columns: Mapping[sp.Symbol, Array], sizes: list[sp.Symbol], most: int
) -> list[tuple[list[int], dict[sp.Symbol, sp.Expr]]]:
    """The rows to simulate, grouped by the values of the moving symbols in the spectrum."""
    spectrum, length = course.setting.spectrum, len(course.grid.values)
    shaping = [symbol for symbol in (spectrum.symbols if spectrum else ()) if symbol in columns]
    redrawn = any(np.ptp(columns[symbol][:length]) for symbol in (*sizes, *shaping))
    kept = np.unique(np.linspace(0, length - 1, min(most, length) if redrawn else length).round())
    groups: dict[tuple[float, ...], list[int]] = {}
    for start in range(0, length * len(course.family), length):
        for row in (start + kept).astype(int).tolist():
            groups.setdefault(tuple(columns[symbol][row] for symbol in shaping), []).append(row)
    return [
        (rows, dict(zip(shaping, map(decimal_of, key), strict=True)))
        for key, rows in groups.items()
    ]
