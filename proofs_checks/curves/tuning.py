"""Choosing the ridge or the stopping time: for the least risk, or for a wanted norm."""

import numpy as np
import sympy as sp

from numeric.fast.evaluation import Sweep
from numeric.fast.searches import FLAT, Rows, crossing, lowest, significant
from numeric.spectra.spectrum import Array
from proofs_checks.curves.course import Course
from proofs_checks.curves.landmarks import CROSSING_DIGITS, EXTREMUM_DIGITS
from symbolic.modelling.parameters import lam

# The searches start from these ridges, whatever the sweep covers.
_RIDGES = np.concatenate([[0], 10 ** np.arange(-20, 20.1, 0.5)])
_TIMES = np.concatenate([[0], 10 ** np.arange(-6, 12.1, 0.5)])


def _starts(course: Course) -> Array:
    if course.regulariser == lam:
        return _RIDGES
    return np.unique(_TIMES.round()) if _is_whole(course) else _TIMES


def _is_whole(course: Course) -> bool:
    return bool(course.regulariser and course.regulariser.is_integer)


def best_ridges(course: Course, points: Sweep, count: int) -> Array:
    """At each of `count` points the lam of least risk, which may be 0 or inf."""
    starts = _starts(course)
    risks = _in_ridge(course, points, np.arange(count), course.quantity("R"))(
        np.tile(starts, (count, 1))
    )
    risks = np.where(np.isnan(risks), np.inf, risks)
    least = risks.min(axis=1) * (1 + FLAT)
    best = np.select([risks[:, 0] <= least, risks[:, -1] <= least], [0, np.inf], np.nan)
    if len(rows := np.flatnonzero(np.isnan(best))):
        middle = risks[rows].argmin(axis=1)
        risk = _in_ridge(course, points, rows, course.quantity("R"))
        found = lowest(risk, starts[middle - 1], starts[middle + 1], whole=_is_whole(course))
        best[rows] = significant(found, EXTREMUM_DIGITS)
    return best


def ridges_for_norm(course: Course, points: Sweep, count: int, wanted: float) -> Array:
    """At each point the lam at which N, which falls with lam, is `wanted`; nan if there is none."""
    starts = _starts(course)
    norms = _in_ridge(course, points, np.arange(count), course.quantity("N"))(
        np.tile(starts, (count, 1))
    )
    found = np.where(norms[:, 0] == wanted, 0, np.nan)
    if len(rows := np.flatnonzero((norms[:, 0] > wanted) & (norms[:, -1] < wanted))):
        past = (norms[rows] < wanted).argmax(axis=1)
        norm = _in_ridge(course, points, rows, course.quantity("N"))
        ridges = crossing(norm, starts[past - 1], starts[past], wanted)
        found[rows] = significant(ridges, CROSSING_DIGITS)
    return found


def at_ridges(course: Course, points: Sweep, ridges: Array, name: str) -> Array:
    """A quantity at each point's own ridge. An infinite ridge stands as the largest one tried."""
    values, rows = np.full(len(ridges), np.nan), np.flatnonzero(~np.isnan(ridges))
    quantity = _in_ridge(course, points, rows, course.quantity(name))
    values[rows] = quantity(ridges[rows, None].clip(max=_starts(course)[-1]))[:, 0]
    return values


def _in_ridge(course: Course, points: Sweep, rows: np.ndarray, formula: sp.Expr) -> Rows:
    def values(ridges: Array) -> Array:
        others = {s: column[rows].repeat(ridges.shape[1]) for s, column in points.items()}
        return course.values([formula], others | {course.regulariser: ridges.ravel()})[0].reshape(
            ridges.shape
        )

    return values
