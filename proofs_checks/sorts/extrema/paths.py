"""Paths inside a domain, and those on which one quantity outgrows another."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from random import Random

import sympy as sp
from flint import arb

from numeric.balls.enclosure import Undefined, Unsupported, enclose
from numeric.sampling.region import Region
from proofs_checks.sorts.extrema.premises import Premises, holds_at
from symbolic.algebra.cells import Axis
from symbolic.algebra.domain import Domain
from symbolic.core.evident import BINDERS
from symbolic.core.nodes import Ceiling, Floor, Max, Min
from symbolic.core.statements import Point

T = sp.Dummy("t", integer=True, positive=True)
START = 4
_STOPS, _STOPS_FOR_TOTALS = (16, 2**8, 2**16, 2**32), (8, 32, 128, 512)
_BITS, _MOST_PATHS, _MOST_LISTED = 600, 1500, 50_000
_BITS_FOR_TOTALS = 64
_GROWTH = 1.03
# How far a variable stays from its end: each has a cost, and cheap paths go first.
_DISTANCES = ((0, sp.S.Zero), (0, sp.S.One), (2, T), (2, 1 / T), (3, T**2), (3, T**-2), (4, 2**T))


def _place(axis: Axis, distance: sp.Expr, way: int, earlier: Point) -> sp.Expr:
    if axis.value is not None:
        return axis.value.xreplace(earlier)
    whole = axis.symbol.is_integer
    lows = [b.value.xreplace(earlier) for b in axis.lower]
    highs = [b.value.xreplace(earlier) for b in axis.upper]
    if not (lows or highs):
        return way * distance
    low, high = (Max(*lows) if lows else None), (Min(*highs) if highs else None)
    if whole:
        low, high = (low if low is None else Ceiling(low)), (high if high is None else Floor(high))
    if low is None or high is None:
        return high - distance if low is None else low + distance
    start, end = (low, high) if way > 0 else (high, low)
    if distance.is_integer and distance.has(T):
        return start + way * distance
    return start + (end - start) * (sp.S.Half if distance == 1 else distance)


def _paths(axes: Sequence[Axis], seed: int) -> Iterator[Point]:
    def options(axis: Axis) -> list[tuple[int, sp.Expr, int]]:
        ways = (1, -1) if bool(axis.lower) == bool(axis.upper) else (1,)
        distances = (d for d in _DISTANCES if d[1].is_integer or not axis.symbol.is_integer)
        return [(cost + (way < 0), distance, way) for cost, distance in distances for way in ways]

    each, rng = [options(axis) for axis in axes], Random(seed)
    if sp.prod(map(len, each)) <= _MOST_LISTED:
        choices = list(product(*each))
    else:
        choices = [tuple(rng.choice(o + 3 * o[:4]) for o in each) for _ in range(_MOST_LISTED)]
    for choice in sorted(choices, key=lambda c: sum(cost for cost, *_ in c))[:_MOST_PATHS]:
        path: dict[sp.Symbol, sp.Expr] = {}
        with suppress(TypeError, ValueError):
            for axis, (_, distance, way) in zip(axes, choice, strict=True):
                path[axis.symbol] = _place(axis, distance, way, path)
            yield path


def at_stop(path: Point, stop: int) -> Point:
    return {x: value.xreplace({T: sp.S(stop)}) for x, value in path.items()}


def ratio_at(small: sp.Expr, large: sp.Expr, point: Point) -> arb | None:
    """|small/large|, which is infinite where only `large` vanishes."""
    bits = _BITS_FOR_TOTALS if sp.Tuple(small, large).has(*BINDERS) else _BITS
    with suppress(Undefined, Unsupported):
        top, bottom = (abs(enclose(side, point, bits=bits)) for side in (small, large))
        if top > 0 and (bottom > 0 or bottom.is_zero()):
            return top / bottom if bottom > 0 else arb("inf")
    return None


def ratios_along(
    small: sp.Expr, large: sp.Expr, premises: Premises
) -> Iterator[tuple[Point, list[arb]]]:
    """Paths that seem to stay in the domain, each with the ratio ever further along it."""
    symbols = sp.Tuple(small, large, *premises.plain).free_symbols
    axes = Region(Domain.of(premises.plain, symbols), symbols).axes
    has_totals = sp.Tuple(small, large).has(*BINDERS)
    inside, seen = sp.And(*premises.plain), set()
    for path in _paths(axes, premises.budget.seed):
        if premises.budget.spent:
            return
        values = sp.Tuple(*path.values())
        if values in seen or values.has(sp.nan, sp.zoo) or (has_totals and values.has(2**T)):
            continue
        seen.add(values)
        is_slow = has_totals or values.has(2**T) or _has_moving_power(small / large)
        ratios = []
        for stop in _STOPS_FOR_TOTALS if is_slow else _STOPS:
            point = at_stop(path, stop)
            if not holds_at(inside, point) or (ratio := ratio_at(small, large, point)) is None:
                break
            ratios.append(ratio)
        else:
            yield path, ratios


def _has_moving_power(expression: sp.Expr) -> bool:
    return any(power.exp.free_symbols for power in expression.atoms(sp.Pow))


def grows(ratios: Sequence[arb]) -> bool:
    *_, early, middle, late = ratios
    if not late.is_finite():
        return True
    return bool(late > _GROWTH * middle and late - middle > 0.7 * (middle - early))
