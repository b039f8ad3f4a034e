"""From a sweep to the data of its figure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from numeric.figures.data import Axis, Line, Plot, Reference
from numeric.spectra.spectrum import Array
from proofs_checks.curves.course import Course
from proofs_checks.curves.measuring import Measurements
from proofs_checks.curves.tuning import at_ridges, best_ridges
from proofs_checks.models.registry import GENERAL_REGRESSION, model_kit
from symbolic.core.errors import InputError, suggest
from symbolic.modelling.parameters import d, lam, n, p

# The quantities that each kind of figure shows; `values` shows the expressions asked for.
_SHOWN = {
    "risk": ("R",),
    "norm": ("N",),
    "phi": ("R", "N"),
    "parts": ("R", "N", "B_R", "V_R", "B_N", "V_N"),
    "l-curve": ("R", "N"),
    "cubics": ("R", "N"),
    "values": (),
}
_LIMIT_RATIOS = np.geomspace(1e-4, 1e4, 400)
# A ridge this many times d stands for an infinite one: the gap is far below a line's width.
_HUGE_RIDGE = 1e9


def chosen_figures(course: Course, asked: Sequence[str], *, by_default: bool) -> tuple[str, ...]:
    """The kinds of figure to draw. `by_default`: the user named no expressions."""
    kinds = tuple(dict.fromkeys(k.strip() for text in asked for k in text.split(",")))
    if not kinds and not (by_default and course.is_regression):
        return ("values",)
    for kind in kinds:
        if kind not in _SHOWN:
            raise InputError(f"There is no figure '{kind}'.", suggest(kind, _SHOWN), "figure")
        known = course.model.quantities if course.model and course.is_regression else {}
        if not set(_SHOWN[kind]) <= set(known):
            raise InputError(
                f"Figure '{kind}' needs a regression model.", "Use 'values'.", "figure"
            )
    if "l-curve" in kinds and course.swept != lam:
        raise InputError(
            "The L-curve follows lam.", "Use --sweep 'lam=1e-6:1e3:200:log'.", "figure"
        )
    if "cubics" in kinds and not _traces_cubics(course):
        raise InputError(
            "The cubics are the isotropic model's in the total convention, as n moves at fixed"
            " d, b and s2.",
            "Use --model isotropic --sweep 'n=1:1e5:500:log' --each 'lam=1,10,100'.",
            "figure",
        )
    return kinds or ("risk", "norm", "l-curve" if course.swept == lam else "phi")


def require_one_panel(course: Course, kinds: Sequence[str]) -> None:
    if len(kinds) > 1 or "parts" in kinds or ("values" in kinds and len(course.formulas) > 1):
        fix = "Ask for one expression, or one figure, as in --figure risk."
        raise InputError(
            "The figure has several panels, which one label cannot name.", fix, "ylabel"
        )


def _traces_cubics(course: Course) -> bool:
    moving = {*course.points, *course.dependent}
    is_isotropic = course.study.require_model().target_norm is not None
    is_total = course.study.require_model().ridge_scale == 1
    return is_isotropic and is_total and course.swept == n and moving <= {n, lam}


def plot_of(
    course: Course,
    kinds: Sequence[str],
    columns: Mapping[str, Array],
    measured: Measurements | None,
) -> Plot:
    names = sorted({name for kind in kinds for name in _SHOWN[kind]})
    formulas = [course.quantity(name) for name in names]
    course.study.setting(formulas, moving=course.points)
    theory = dict(zip(names, course.values(formulas, course.points), strict=True))
    theory = {text: columns[text] for text in course.formulas} | theory
    axis, places = _axis(course)
    regimes = _regimes(course)
    ridges = course.values([lam if course.knows(lam) else 1], course.points)[0]
    lines, own = [], "" if course.regulariser in (lam, None) else course.study.require_model().name
    for member, rows in enumerate(np.arange(len(places)).reshape(len(course.family), -1)):
        lines.append(
            Line(
                label=f"{course.each} = {course.family[member]:g}" if course.each else own,
                places=places[rows],
                regimes=regimes[rows],
                has_pole=not ridges[rows].any(),
                theory={name: values[rows] for name, values in theory.items()},
                mean={k: v[rows] for k, v in (measured.mean if measured else {}).items()},
                stderr={k: v[rows] for k, v in (measured.stderr if measured else {}).items()},
            )
        )
    if course.regulariser not in (lam, None) and names:
        lines += _beside_early_stopping(course, lines[0], names, columns)
    return Plot(
        axis=axis,
        lines=tuple(lines),
        expressions=tuple(course.formulas),
        references=_limiting_curves(course) if "cubics" in kinds else (),
    )


def _beside_early_stopping(
    course: Course, first: Line, names: Sequence[str], columns: Mapping[str, Array]
) -> Iterator[Line]:
    """Ridge regression along a sweep of the time, or the best time along any other."""
    rows = slice(len(first.places))
    points = {symbol: column[rows] for symbol, column in course.points.items()}
    time = course.regulariser
    if course.swept == time and not course.each:
        ridge = model_kit(GENERAL_REGRESSION).theory
        ridges = course.values([n], points)[0] / np.maximum(points[time], 1 / _HUGE_RIDGE)
        values = course.values([ridge.quantities[q] for q in names], points | {lam: ridges})
        label = f"ridge at n/{time}"
    elif (best := columns.get(f"best_{time}")) is not None:
        values = [at_ridges(course, points, best[rows], name) for name in names]
        label = f"best {time}"
    else:
        return
    theory = dict(zip(names, values, strict=True))
    yield replace(first, label=label, theory=theory, mean={}, stderr={})


def _has_width(course: Course) -> bool:
    return bool(course.model and p in course.model.symbols)


def _axis(course: Course) -> tuple[Axis, Array]:
    """What the user chose; else p/n or d/n if the sweep changes it; else the swept name."""
    logarithmic = course.grid.is_logarithmic
    for text, formula in course.against.items():
        places = course.values([formula], course.points)[0]
        return Axis(name=text, is_logarithmic=logarithmic and not (places <= 0).any()), places
    if course.capacity is not None:
        size = p if _has_width(course) else d
        if course.setting.values.get(size, size).is_finite:
            ratio = course.values([size / n], course.points)[0]
            steps = np.diff(ratio[: len(course.grid.values)])
            if steps.any() and ((steps >= 0).all() or (steps <= 0).all()):
                logarithmic |= course.swept == n
                return Axis(name=f"{size}/n", is_logarithmic=logarithmic), ratio
    return Axis(name=course.swept.name, is_logarithmic=logarithmic), course.points[course.swept]


def _regimes(course: Course) -> Array:
    """-1 with fewer fitted directions than samples, 1 with more, and 0 between or unknown."""
    count = len(course.points[course.swept])
    if course.capacity is None:
        return np.zeros(count)
    ratio = course.values([course.capacity / n], course.points)[0]
    return np.sign(np.nan_to_num(ratio, nan=np.inf) - 1)


def _limiting_curves(course: Course) -> tuple[Reference, ...]:
    """The degenerate cubics, traced from the model's own formulas."""
    dimension = float(course.setting.values[d])
    best = best_ridges(course, {n: np.array([dimension])}, 1)[0]
    near = 1 + np.outer([-1, 1], np.geomspace(1e-4, 0.5, 100)).ravel()
    samples = dimension * np.sort([*_LIMIT_RATIOS, *near, 1])
    cases = {
        "lam = 0": (0.0, samples),
        "best lam": (best, samples),
        "lam -> oo": (_HUGE_RIDGE * dimension, _HUGE_RIDGE * samples),
    }
    quantities = [course.quantity("N"), course.quantity("R")]
    return tuple(
        Reference(label, *course.values(quantities, {n: sizes, lam: np.full(len(sizes), ridge)}))
        for label, (ridge, sizes) in cases.items()
        if np.isfinite(ridge)
    )
