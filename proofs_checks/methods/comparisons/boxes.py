"""Interval branch and bound: cover a domain by boxes, on each of which the claim is evident."""

import math
from collections.abc import Iterator

import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import rational_of
from numeric.balls.digits import truth
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from proofs_checks.methods.comparisons.goals import Goal
from symbolic.algebra.constraints import by_name
from symbolic.algebra.domain import BITS, signs_within
from symbolic.algebra.regularity import regularity
from symbolic.core.budget import Budget
from symbolic.core.intervals import LINE, Interval, interval_of
from symbolic.core.proofs import Rule, Step

Box = dict[sp.Symbol, Interval]

_MOST_VARIABLES = 4
# A box that is still open after this many cuts a variable holds a touch of zero, or a failure.
_DEEPEST = 60


def by_boxes(goal: Goal, budget: Budget, most: int) -> Step | None:
    """Prove an inequality with at most `most` boxes.

    >>> from symbolic.algebra.constraints import Constraint
    >>> from symbolic.algebra.domain import Domain
    >>> x = sp.Symbol("x", real=True)
    >>> goal = Goal(Constraint.of(sp.exp(x) > 27 * x / 10), Domain.of([x >= -5, x <= 5]))
    >>> by_boxes(goal, Budget.of(5), 100).method
    'enclosures'
    """
    symbols = by_name({*goal.symbols, *goal.domain.symbols})
    if not 0 < len(symbols) <= _MOST_VARIABLES:
        return None
    with ctx.workprec(BITS):
        cover = _Cover(goal, symbols)
        waiting, count = [({x: goal.domain.box.get(x, LINE) for x in symbols}, 0)], 0
        while waiting:
            box, depth = waiting.pop()
            count += 1
            if count > most or depth > _DEEPEST * len(symbols) or budget.spent:
                return None
            parts = cover.refine(box)
            if parts is None:
                return None
            waiting += ((part, depth + 1) for part in parts)
    how = f"by interval arithmetic on {count} boxes"
    return Step(Rule.BOXES, goal.claim, how, method="enclosures")


class _Cover:
    def __init__(self, goal: Goal, symbols: list[sp.Symbol]) -> None:
        self._goal, self._symbols = goal, symbols
        self._coupled = any(len(c.expr.free_symbols) > 1 for c in goal.domain.constraints)
        smooth = regularity(goal.expr, set(symbols), smooth=True) is not None
        self._gradient = {x: goal.expr.diff(x) for x in symbols} if smooth else {}
        single = smooth and len(symbols) == 1
        self._bend = self._gradient[symbols[0]].diff(symbols[0]) if single else None

    def refine(self, box: Box) -> list[Box] | None:
        """Boxes that remain to be checked in place of this one; None if there is no hope."""
        box = {x: _whole(side) if x.is_integer else side for x, side in box.items()}
        if any(side.low > side.high for side in box.values()) or self._settled(box):
            return []
        open_sides = [x for x, side in box.items() if side.low != side.high]
        if not open_sides:
            return [] if self._holds_at({x: rational_of(s.low) for x, s in box.items()}) else None
        slopes = self._slopes(box)
        if slopes is not None:
            if self._taylor_bound(box, slopes) > 0:
                return []
            # A face may break a constraint that other points of the box meet.
            for x in open_sides if not self._coupled else ():
                if slopes[x] > 0 or slopes[x] < 0:
                    least = box[x].low if slopes[x] > 0 else box[x].high
                    if self._positive({**box, x: Interval(least, least)}):
                        return []
        widest = max(open_sides, key=lambda x: _weight(box[x], slopes and slopes[x]))
        return [{**box, widest: half} for half in _halves(box[widest], widest.is_integer)]

    def _settled(self, box: Box) -> bool:
        if signs_within(interval_of(self._goal.expr, box)) <= self._goal.claim.signs:
            return True
        return any(
            signs_within(interval_of(c.expr, box)).isdisjoint(c.signs)
            for c in self._goal.domain.constraints
        )

    def _positive(self, box: Box) -> bool:
        return bool(interval_of(self._goal.expr, box).low > 0)

    def _holds_at(self, point: dict[sp.Symbol, sp.Expr]) -> bool:
        try:
            return bool(truth(self._goal.claim.relation, point))
        except (Undefined, Unsupported):
            return False

    def _slopes(self, box: Box) -> dict[sp.Symbol, arb] | None:
        """Bounds on the gradient, if the expression is defined and smooth on the whole box."""
        if not self._gradient or not all(side.bounded for side in box.values()):
            return None
        over = Encloser({x: side.ball for x, side in box.items()}, bits=BITS)
        try:
            slopes = {x: over(slope) for x, slope in self._gradient.items()}
            finite = all(value.is_finite() for value in (over(self._goal.expr), *slopes.values()))
        except (Undefined, Unsupported):
            return None
        return slopes if finite else None

    def _taylor_bound(self, box: Box, slopes: dict[sp.Symbol, arb]) -> arb:
        """A lower bound from the value at the centre, and the first or second derivatives."""
        centre = {x: side.ball.mid() for x, side in box.items()}
        offsets = {x: side.ball - centre[x] for x, side in box.items()}
        at = Encloser(centre, bits=BITS)
        value = at(self._goal.expr)
        bound = value + sum(slopes[x] * offsets[x] for x in box)
        if bound > 0 or self._bend is None:
            return bound
        ((x, offset),) = offsets.items()
        try:
            bend = Encloser({x: box[x].ball}, bits=BITS)(self._bend)
        except (Undefined, Unsupported):
            return bound
        return value + at(self._gradient[x]) * offset + bend * offset * offset / 2


def _whole(side: Interval) -> Interval:
    low = side.low.ceil().lower() if side.low.is_finite() else side.low
    return Interval(low, side.high.floor().upper() if side.high.is_finite() else side.high)


def _weight(side: Interval, slope: arb | None) -> float:
    """How much a side is to blame for a loose enclosure."""
    if slope is not None:
        return float((slope.abs_upper() * (side.high - side.low)).mid())
    low, high = (float(end) for end in (side.low, side.high))
    return math.asinh(min(high, 4 * abs(low) + 4) - max(low, -4 * abs(high) - 4)) / (
        1 + math.asinh(min(abs(low), abs(high)))
    )


def _halves(side: Interval, whole: bool | None) -> Iterator[Interval]:
    """Two parts that cover the side. A range over many scales is cut geometrically."""
    low, high = side.low, side.high
    if low < 0 < high and not side.bounded:
        cut = arb(0)
    elif high <= 0:
        yield from (-half for half in _halves(-side, whole))
        return
    elif not high.is_finite():
        cut = (low + 1) * (low + 2)
    else:
        cut = (low * high).sqrt() if low > 0 and high > 4 * low else (low + high) / 2
    cut = min(max(cut.mid(), low), high)
    if whole:
        cut = cut.floor().mid()
        after = (cut + 1).lower()
    yield Interval(after if whole else cut, high)
    yield Interval(low, cut)
