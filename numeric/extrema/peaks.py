"""The largest value of a function on a closed interval, and where it is, by branch and bound."""

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from symbolic.algebra.regularity import regularity
from symbolic.core.intervals import Interval, interval_of

_MOST_BOXES = 4000


@dataclass(frozen=True)
class Peak:
    """Balls that hold the largest value, and the only point that has it. Either may be unknown."""

    value: arb
    place: arb


def peak(body: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, bits: int) -> Peak:
    """The body must have a value on the whole interval.

    >>> x = sp.Symbol("x", real=True)
    >>> peak(x * sp.exp(-x), x, sp.S.Zero, sp.S(3), 64).value.str(9, radius=False)
    '0.367879441'
    """
    slope = body.diff(x) if regularity(body, {x}, smooth=True) is not None else None

    def over(expression: sp.Expr | None, ball: arb) -> arb:
        with suppress(Undefined, Unsupported):
            if expression is not None:
                return Encloser({x: ball}, bits=ctx.prec)(expression)
        return UNKNOWN

    with ctx.workprec(bits + 20):
        first, last = (Encloser({}, bits=ctx.prec)(end) for end in (low, high))
        # Each end competes as a point, so a box in which the body is monotone can go.
        ends = [(end, over(body, end)) for end in (first, last)]
        if not all(value.is_finite() for _, value in ends):
            return Peak(UNKNOWN, UNKNOWN)
        best, boxes = max(value.lower() for _, value in ends), [first.union(last)]
        kept: list[tuple[arb, arb]] = []
        for _ in range(bits + 10):
            kept = []
            for box in boxes:
                rise, centre = over(slope, box), over(body, box.mid())
                if first < box.mid() < last and centre.is_finite():
                    best = max(best, centre.lower())
                top = interval_of(body, {x: Interval.of(box)}).high
                if rise.is_finite() and over(body, box).is_finite():
                    if not rise.contains(0):
                        continue
                    top = min(top, (centre + rise * (box - box.mid())).upper())
                kept.append((box, top))
            kept = [(box, top) for box, top in kept if not top < best]
            if not kept or len(kept) > _MOST_BOXES // 2:
                break
            boxes = [box.mid().union(end) for box, _ in kept for end in (box.lower(), box.upper())]
        rivals = [(end, value.upper()) for end, value in ends if not value < best]
        hull = reduce(arb.union, (box for box, _ in (*kept, *rivals)))
        is_alone = not (kept or rivals[1:]) or (slope is not None and over(slope.diff(x), hull) < 0)
        top = max(top for _, top in (*kept, *rivals))
        return Peak(best.union(top), hull if is_alone else UNKNOWN)
