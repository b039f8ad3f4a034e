"""Turning points along a sweep, and the transition between the two regimes."""

from collections.abc import Iterator, Mapping

import numpy as np
import sympy as sp

from numeric.fast.searches import Rows, crossing, lowest, significant, turns
from numeric.spectra.spectrum import Array
from proofs_checks.curves.course import Course
from proofs_checks.curves.result import Landmark
from symbolic.modelling.parameters import n

EXTREMUM_DIGITS, CROSSING_DIGITS = 6, 11
# An oscillating formula has too many turns for a list of them to be of use.
_MOST_TURNS = 20


def landmarks(course: Course, columns: Mapping[str, Array]) -> Iterator[Landmark]:
    """Those that the table's `columns` are fine enough to show, on each curve of the family."""
    formulas = {name: course.formulas[name] for name in columns}
    grid, rows = np.unique(course.grid.values, return_index=True)
    for member in range(len(course.family)):
        transitions = _transitions(course, member, grid)
        for place in transitions:
            yield _landmark("transition", course, member, place, formulas)
        added = np.setdiff1d(transitions.round() if course.sweeps_a_size else transitions, grid)
        slots = np.searchsorted(grid, added)
        sampled = np.insert(grid, slots, added)
        for name, formula in formulas.items():
            function = _along(course, member, formula)
            known = columns[name].reshape(len(course.family), -1)[member, rows]
            values = np.insert(known, slots, function(added))
            for kind, place in _turning_points(function, sampled, values, course.sweeps_a_size):
                yield _landmark(kind, course, member, place, {name: formula})


def _along(course: Course, member: int, formula: sp.Expr) -> Rows:
    def values(places: Array) -> Array:
        points = course.at(places.ravel(), np.full(places.size, member))
        return course.values([formula], points)[0].reshape(places.shape)

    return values


def _transitions(course: Course, member: int, grid: Array) -> Array:
    """Where the number of fitted directions passes n."""
    if course.capacity is None or not course.moves(course.capacity / n):
        return grid[:0]
    ratio = _along(course, member, course.capacity / n)
    sides = np.sign(ratio(grid) - 1)
    off = np.flatnonzero(abs(sides) == 1)
    passes = np.flatnonzero(np.diff(sides[off]))
    found = crossing(ratio, grid[off[passes]], grid[off[passes + 1]], 1)
    return significant(found, CROSSING_DIGITS)


def _turning_points(
    function: Rows, grid: Array, values: Array, whole: bool
) -> Iterator[tuple[str, float]]:
    for before, after, sign in turns(values)[:_MOST_TURNS]:
        poles = before + np.flatnonzero(np.isinf(values[before + 1 : after])) + 1
        if len(poles):
            place = grid[poles]
        else:
            low, high = grid[[before]], grid[[after]]
            place = lowest(
                _times(-sign, function), low, high, whole=whole and high[0] - low[0] >= 2
            )
            place = (
                place if whole and place[0].is_integer() else significant(place, EXTREMUM_DIGITS)
            )
        yield "maximum" if sign > 0 else "minimum", float(place[0])


def _times(factor: int, function: Rows) -> Rows:
    return lambda places: factor * function(places)


def _landmark(
    kind: str, course: Course, member: int, place: float, formulas: Mapping[str, sp.Expr]
) -> Landmark:
    point = course.at(np.array([place]), np.array([member]))
    values = course.values(list(formulas.values()), point)
    return Landmark(
        kind=kind,
        at={symbol.name: float(value[0]) for symbol, value in point.items()},
        values={name: float(value[0]) for name, value in zip(formulas, values, strict=True)},
    )
