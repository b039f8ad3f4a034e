"""Extrema and crossings of sampled curves, refined for many brackets in one call of the curve."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from numeric.spectra.spectrum import Array

# Takes one row of places for each bracket, and gives the values there.
Rows = Callable[[Array], Array]

# Values have 11 digits, so a smaller relative change says nothing about direction.
FLAT = 1e-10
_ZOOM_POINTS = 9
_MAX_ROUNDS = 60
# At this relative spacing a parabola finds an extremum to about seven digits.
_PARABOLA_SPACING = 3e-4
_CROSSING_WIDTH = 1e-13


def turns(values: Array) -> list[tuple[int, int, int]]:
    """The index before, the index after and the sign (1: a peak) of each turn of a sequence.

    >>> turns(np.array([3.0, 1.0, 1.0, 2.0, np.inf, 0.0]))
    [(0, 3, -1), (3, 5, 1)]
    """
    with np.errstate(invalid="ignore"):
        steps = np.diff(values)
    real = abs(steps) > FLAT * np.minimum(abs(values[1:]), abs(values[:-1]))
    moves = np.flatnonzero(real)
    return [
        (int(first), int(second) + 1, int(np.sign(steps[first])))
        for first, second in pairwise(moves)
        if np.sign(steps[first]) != np.sign(steps[second])
        and not np.isnan(values[first : second + 1]).any()
    ]


def lowest(function: Rows, low: Array, high: Array, *, whole: bool = False) -> Array:
    """The place of the minimum in each bracket; the best whole number if `whole`."""
    rows, smallest_scale = np.arange(len(low)), (high - low) * 1e-9
    for _ in range(_MAX_ROUNDS):
        spacing = (high - low) / (_ZOOM_POINTS - 1)
        places = np.linspace(low, high, _ZOOM_POINTS, axis=1)
        places = places.round() if whole else places
        values = function(places)
        best = np.where(np.isnan(values), np.inf, values).argmin(axis=1)
        found = places[rows, best]
        scale = np.maximum(abs(found), smallest_scale)
        if (spacing <= (1 if whole else _PARABOLA_SPACING * scale)).all():
            break
        reach = np.maximum(spacing, 4 if whole else _PARABOLA_SPACING * scale)
        low, high = np.maximum(found - reach, low), np.minimum(found + reach, high)
    if whole:
        return np.asarray(found)
    middle = best.clip(1, _ZOOM_POINTS - 2)
    before, at, after = (values[rows, middle + side] for side in (-1, 0, 1))
    with np.errstate(all="ignore"):
        shift = (before - after) / (2 * (before - 2 * at + after))
    return np.asarray(np.where(abs(shift) <= 1, places[rows, middle] + shift * spacing, found))


def crossing(function: Rows, low: Array, high: Array, level: float) -> Array:
    """The place in each bracket at which the function passes `level`."""
    rows = np.arange(len(low))
    for _ in range(_MAX_ROUNDS):
        if (high - low <= _CROSSING_WIDTH * abs(high)).all():
            break
        places = np.linspace(low, high, _ZOOM_POINTS, axis=1)
        sides = np.sign(function(places) - level)
        past = np.where(sides[:, 0] == 0, 1, (sides != sides[:, :1]).argmax(axis=1)).clip(1)
        low, high = places[rows, past - 1], places[rows, past]
    return (low + high) / 2


def significant(values: Array, digits: int) -> Array:
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])
