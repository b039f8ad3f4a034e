"""The best constant c for which `quantity <= c * shape + rest` can be certified."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context, Decimal

import sympy as sp

from numeric.balls.enclosure import enclose
from numeric.series.asymptotics import far_expansion, limit_of
from numeric.series.certificate import Certifier, Fails, Holds
from numeric.series.signs import evident_sign

DIGITS = 6
_ATTEMPTS = 4


@dataclass(frozen=True, kw_only=True)
class BestConstant:
    """The bound holds with `constant` (None: with none at all), and is tight at `reached`."""

    constant: Decimal | None
    shape: sp.Expr
    rest: sp.Expr
    reached: sp.Expr


def best_constant(
    certifier: Certifier, quantity: sp.Expr, bound: sp.Expr, *, upper: bool
) -> BestConstant | None:
    """Tune the one constant factor of `bound` to `DIGITS` digits. Samples propose; a certificate
    confirms."""
    variable = certifier.variable
    rest, moving = bound.as_independent(variable, as_Add=True)
    rest, shape = (rest, moving.as_independent(variable)[1]) if moving != 0 else (moving, sp.S.One)
    if moving.is_Add or evident_sign(shape, {variable: sp.Integer(certifier.first)}) != 1:
        return None
    side = 1 if upper else -1
    ratio = side * (quantity - rest) / shape

    def height(number: int) -> float:
        return float(certifier.value(ratio, number)) if certifier.allows(number) else -math.inf

    peak = _highest(height, certifier.samples())
    highest, reached = height(peak), sp.Integer(peak)
    if (limit := _limit(certifier, ratio)) >= highest:
        highest, reached = limit, sp.oo
    if limit == math.inf:
        return BestConstant(constant=None, shape=shape, rest=rest, reached=reached)
    rounding = Context(prec=DIGITS, rounding=ROUND_CEILING)
    for _ in range(_ATTEMPTS):
        if not math.isfinite(highest) or highest == 0:
            return None
        constant = rounding.create_decimal(repr(highest))
        gap = sp.Rational(*constant.as_integer_ratio()) * shape + side * (rest - quantity)
        outcome = certifier.certify(gap, strict=False)
        if isinstance(outcome, Holds):
            return BestConstant(constant=side * constant, shape=shape, rest=rest, reached=reached)
        if not isinstance(outcome, Fails):
            return None
        peak = _highest(height, [outcome.value * 2**bits for bits in range(8)])
        highest, reached = max(height(peak), float(rounding.next_plus(constant))), sp.Integer(peak)
    return None


def _highest(height: Callable[[int], float], samples: list[int]) -> int:
    """The top of the hill on which the highest sample stands, by ternary search."""
    best = max(range(len(samples)), key=lambda index: height(samples[index]))
    if best == len(samples) - 1:
        return samples[best]
    low, high = samples[max(best - 1, 0)], samples[best + 1]
    while high - low > 2:
        left, right = low + (high - low) // 3, high - (high - low) // 3
        low, high = (left + 1, high) if height(left) < height(right) else (low, right - 1)
    return max((samples[best], *range(low, high + 1)), key=height)


def _limit(certifier: Certifier, ratio: sp.Expr) -> float:
    """The limit of the ratio, or -inf if the range is finite and so has none."""
    if certifier.last is not None:
        return -math.inf
    expansion = certifier.expansion(ratio, next(certifier.starts()))
    limit = limit_of(expansion or far_expansion(ratio, certifier.variable))
    return float(limit if limit.is_infinite else enclose(limit, {}, bits=64))
