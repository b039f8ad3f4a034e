"""The work behind `curve`: the table of a sweep with all that was asked for beside it."""

import numpy as np

from numeric.progress import Progress
from numeric.spectra.spectrum import Array
from proofs_checks.curves.course import Course
from proofs_checks.curves.landmarks import landmarks
from proofs_checks.curves.measuring import Measurements
from proofs_checks.curves.result import Curve, Landmark
from proofs_checks.curves.tuning import at_ridges, best_ridges, ridges_for_norm
from symbolic.core.errors import InputError
from symbolic.modelling.parameters import lam

_RISK_AND_NORM = ("R", "N")


def trace(course: Course, *, best_lam: bool, norm: float | None, progress: Progress) -> Curve:
    """The theory along the course. The ridge is tuned once if it is swept, else at every row."""
    if (best_lam or norm is not None) and not course.is_regression:
        raise InputError("Only a regression model has a ridge to tune.", "Use --model ridge.")
    if norm is not None and course.regulariser != lam:
        raise InputError("Only a ridge is tuned to a norm.", "Sweep t, and read N off.", "norm")
    if norm is not None and not (isinstance(norm, int | float) and 0 < norm < np.inf):
        raise InputError(f"{norm} is not a squared norm.", "Give a positive number.", "norm")
    values = course.values(list(course.formulas.values()), course.points, progress)
    columns = {symbol.name: column for symbol, column in course.points.items()}
    columns |= {t: course.values([f], course.points)[0] for t, f in course.against.items()}
    columns |= zip(course.formulas, values, strict=True)
    main = [name for name in course.formulas if name in _RISK_AND_NORM]
    watched = main if course.is_regression and main else course.formulas
    found = list(landmarks(course, {name: columns[name] for name in watched}))
    warnings = [
        f"{text} has no value at {np.isnan(column).sum()} of the points."
        for text, column in zip(course.formulas, values, strict=True)
        if np.isnan(column).any()
    ]
    if course.study.setup.assume:
        warnings.append("Assumptions do not limit a sweep: every point is evaluated.")
    if best_lam or norm is not None:
        course.study.setting(map(course.quantity, _RISK_AND_NORM), moving=course.points)
    if course.is_regression and course.swept == course.regulariser:
        # Tuning keeps to ridges from 0 up, so below 0 the sweep's own minimum says more.
        is_telling = "R" in main and course.grid.values.min() >= 0
        found += _tuned_once(course, best_lam or is_telling, norm, warnings)
    else:
        columns |= _tuned_by_row(course, best_lam, norm)
    return Curve(
        sweep=course.swept.name,
        columns=columns,
        landmarks=tuple(found),
        warnings=tuple(warnings),
        notes=course.study.notes,
    )


def measured_columns(course: Course, measured: Measurements) -> dict[str, Array]:
    """Columns for the observables that were asked for by name, or else for all of them."""
    names = [name for name in course.formulas if name in measured.mean] or list(measured.mean)
    parts = {"sim": measured.mean, "stderr": measured.stderr}
    return {f"{name}_{suffix}": part[name] for name in names for suffix, part in parts.items()}


def _tuned_once(
    course: Course, best_lam: bool, norm: float | None, warnings: list[str]
) -> list[Landmark]:
    points, count = {course.each: course.family} if course.each else {}, len(course.family)
    tuned = course.swept
    choices = {f"best {tuned}": best_ridges(course, points, count)} if best_lam else {}
    if norm is not None:
        choices["wanted norm"] = ridges_for_norm(course, points, count, norm)
        largest = at_ridges(course, points, np.zeros(count), "N")
        warnings += (
            f"No ridge gives N = {norm:g}: N falls from {top:.6g} at lam = 0 towards 0."
            for top in largest[np.isnan(choices["wanted norm"])]
        )
    found = []
    for kind, ridges in choices.items():
        there = {name: at_ridges(course, points, ridges, name) for name in _RISK_AND_NORM}
        found += [
            Landmark(
                kind=kind,
                at={s.name: float(column[i]) for s, column in {tuned: ridges, **points}.items()},
                values={name: float(column[i]) for name, column in there.items()},
            )
            for i in np.flatnonzero(~np.isnan(ridges))
        ]
    return found


def _tuned_by_row(course: Course, best_lam: bool, norm: float | None) -> dict[str, Array]:
    points, columns = course.points, {}
    count = len(points[course.swept])
    if best_lam:
        columns[f"best_{course.regulariser}"] = ridges = best_ridges(course, points, count)
        columns[f"R_at_best_{course.regulariser}"] = at_ridges(course, points, ridges, "R")
    if norm is not None:
        columns["lam_for_norm"] = ridges = ridges_for_norm(course, points, count, norm)
        columns["R_at_norm"] = at_ridges(course, points, ridges, "R")
    return columns
