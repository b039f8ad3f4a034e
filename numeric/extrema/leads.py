"""Where a function of one variable is largest, in floating point. These are only leads."""

import math
from collections.abc import Sequence
from contextlib import suppress

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported, enclose
from symbolic.core.statements import Point

_BITS, _ZOOMS, _STEPS = 128, 12, 8
_SIZES = [
    *(sp.Rational(k, 4) for k in range(1, 41)),
    *(m * sp.Integer(10) ** e for e in (-6, -4, -3, -2, -1, 1, 2, 3, 4, 6) for m in (1, 2, 5)),
]


def height(expression: sp.Expr, point: Point) -> float | None:
    """None where it has no value, or none that is known."""
    if expression.is_infinite:
        return float(expression)
    with suppress(Undefined, Unsupported):
        ball = enclose(expression, point, bits=_BITS)
        if ball.is_finite() and ball.rad() < 1e-15 * (1 + abs(ball.mid())):
            return 0.0 if ball.contains(0) else float(ball.mid())
    return None


def profile(
    body: sp.Expr, x: sp.Symbol, guard: sp.Basic, ends: Sequence[sp.Expr]
) -> dict[sp.Rational, float]:
    """Heights at points of the range, from left to right, and ever closer around the highest."""
    marks = sorted({sp.Rational(repr(h)) for e in ends if (h := height(e, {})) is not None})
    grid = {m + way * size for m in marks or [sp.S.Zero] for way in (-1, 0, 1) for size in _SIZES}
    if marks[1:]:
        grid |= {marks[0] + (marks[-1] - marks[0]) * sp.Rational(k, 64) for k in range(65)}
    heights: dict[sp.Rational, float] = {}
    for _ in range(_ZOOMS):
        for at in {sp.floor(at) for at in grid} if x.is_integer else grid:
            with suppress(Undefined, Unsupported):
                inside = at not in heights and truth(guard, {x: at}, max_bits=_BITS)
                if inside and (h := height(body, {x: at})) is not None and math.isfinite(h):
                    heights[at] = h
        order = sorted(heights)
        if not order:
            break
        top = order.index(max(order, key=heights.__getitem__))
        low, high = order[max(top - 1, 0)], order[min(top + 1, len(order) - 1)]
        grid = {low + (high - low) * sp.Rational(k, _STEPS) for k in range(1, _STEPS)}
    return dict(sorted(heights.items()))
