"""Answers that need no error bar: correctly rounded digits, and the truth of a condition."""

from collections.abc import Iterator
from decimal import Decimal

import sympy as sp
from flint import arb, ctx, fmpq, fmpz

from numeric.balls.enclosure import NO_RULES, Encloser, Rules, Values
from numeric.balls.zeros import rewrites_to_zero, separated_to_zero
from symbolic.core.errors import InputError
from symbolic.core.evident import may_be_infinite
from symbolic.core.statements import Comparison

MAX_DIGITS = 100_000
_FIRST_BITS = 64
_GUARD_BITS = 40
# Cancellation of up to this many bits is resolved before giving up.
_MAX_LOST_BITS = 20_000
# Quadrature costs about the cube of the precision, so sums and integrals stop earlier.
_MAX_LOST_BITS_IN_BINDERS = 600
# Ties are rare, so the costly rewriting waits until this precision has failed to separate.
_REWRITE_FROM_BITS = 256


class Uncertified(InputError):
    """The value exists, perhaps, but the asked digits could not be certified."""


class _TieBreaker(Encloser):
    """An encloser that also recognises irrational numbers that are exactly equal."""

    def signs(self, left: sp.Expr, right: sp.Expr = sp.S.Zero) -> set[int] | None:
        signs = super().signs(left, right)
        if signs and len(signs) > 1 and self._vanishes(left - right):
            return {0}
        return signs

    def sharp(self, node: sp.Expr) -> arb:
        ball = super().sharp(node)
        # FLINT aborts on a midpoint whose exponent is vast, as that of exp(-exp(100)) is.
        is_near = not ball.is_exact() and ball.contains_integer() and abs(ball) < 2**self.bits
        whole = (0 if ball.contains(0) else ball.unique_fmpz()) if is_near else None
        return arb(whole) if whole is not None and self._vanishes(node - int(whole)) else ball

    def _vanishes(self, node: sp.Expr) -> bool:
        if separated_to_zero(node, self):
            return True
        return self.bits >= _REWRITE_FROM_BITS and rewrites_to_zero(node, self)


def _precisions(first: int, last: int) -> Iterator[int]:
    while first < last:
        yield first
        first *= 4 if first < 1024 else 2
    yield last


def _has_binders(node: sp.Basic) -> bool:
    return bool(node.has(sp.Sum, sp.Product, sp.Integral))


def truth(
    condition: sp.Basic | Comparison,
    point: Values,
    *,
    rules: Rules = NO_RULES,
    max_bits: int = 4096,
) -> bool | None:
    """Whether a condition holds at a point; None if `max_bits` of precision cannot tell.

    Ties between rationals, and between expressions in radicals, are decided exactly.
    Raises `Undefined` if a side certainly has no value.

    >>> x = sp.Symbol("x")
    >>> truth(sp.Eq(sp.sqrt(3 + 2 * sp.sqrt(x)), 1 + sp.sqrt(x)), {x: sp.Integer(2)})
    True
    """
    if isinstance(condition, Comparison):
        condition = sp.Rel(condition.left, condition.right, condition.operator, evaluate=False)
    for bits in _precisions(_FIRST_BITS, max_bits):
        with ctx.workprec(bits):
            holds = _TieBreaker(point, bits=bits, rules=rules).holds(condition)
        if holds is not None or (bits >= _REWRITE_FROM_BITS and _has_binders(condition)):
            return holds
    return None


def digits(expression: sp.Expr, point: Values, count: int, *, rules: Rules = NO_RULES) -> str:
    """The value rounded to `count` significant digits, ties to even. Exact zero is "0".

    Raises `Undefined` if there is no value, and `Uncertified` rather than print a doubtful digit.

    >>> digits(sp.exp(sp.pi * sp.sqrt(163)) - 640320**3 - 744, {}, 5)
    '-7.4993e-13'
    >>> [digits(sp.S(tie), {}, 3) for tie in (2025, 2035, "9/8", "201/200")]
    ['2.02e+3', '2.04e+3', '1.12', '1.00']
    """
    if not 1 <= count <= MAX_DIGITS:
        raise InputError(f"{count} digits were asked for.", f"Ask for 1 to {MAX_DIGITS:,}.")
    needed = count * 10 // 3 + _GUARD_BITS
    spare = _MAX_LOST_BITS_IN_BINDERS if _has_binders(expression) else _MAX_LOST_BITS
    for bits in _precisions(needed, needed + spare):
        with ctx.workprec(bits):
            of = _TieBreaker(point, bits=bits, rules=rules)
            if may_be_infinite(expression) and (sign := of.infinite_sign(expression)):
                return str(sign * sp.oo)
            if (text := _rounded(expression, of, count)) is not None:
                return text
            ball = of(expression)
    if not ball.is_finite():
        raise Uncertified(
            "The value could not be bounded.", "Check that it is defined and finite at this point."
        )
    raise Uncertified(
        f"{count} digits could not be certified; the value lies in {ball.str(min(count, 20))}.",
        "It may be exactly zero." if ball.contains(0) else "Ask for another number of digits.",
    )


def _rounded(expression: sp.Expr, of: Encloser, count: int) -> str | None:
    ball = of(expression)
    if not ball.is_finite():
        return None
    if ball.contains(0):
        return "0" if of.signs(expression) == {0} else None
    sign = 1 if ball > 0 else -1
    # Rounding the size down keeps `count` digits before the point, or one too many.
    size = ball.abs_lower().log_base(10).lower().floor().unique_fmpz()
    if size is None or ball.rel_accuracy_bits() < count * 10 // 3:
        return None
    for last_place in (int(size) - count + 1, int(size) - count + 2):
        scaled = abs(ball) / arb(10) ** last_place
        nearest = (scaled + fmpq(1, 2)).floor().unique_fmpz()
        if nearest is None or (scaled + fmpq(1, 2)).contains(nearest):
            nearest = _break_tie(sign * expression, of, scaled.floor().unique_fmpz(), last_place)
        if nearest is None:
            return None
        if nearest < fmpz(10) ** count:
            return ("-" if sign < 0 else "") + _decimal(str(nearest), last_place)
    return None


def _break_tie(positive: sp.Expr, of: Encloser, below: fmpz | None, place: int) -> fmpz | None:
    if below is None or abs(place) > MAX_DIGITS:
        return None
    signs = of.signs(positive, (int(below) + sp.S.Half) * sp.Integer(10) ** place)
    if signs is None or len(signs) > 1:
        return None
    return below + (below % 2 if signs == {0} else int(signs == {1}))


def _decimal(figures: str, last_place: int) -> str:
    leading_place = last_place + len(figures) - 1
    if last_place <= 0 and leading_place >= -6:
        return format(Decimal(f"{figures}e{last_place}"), "f")
    fraction = f".{figures[1:]}" if figures[1:] else ""
    return f"{figures[0]}{fraction}e{leading_place:+d}"
