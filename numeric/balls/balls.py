"""Real functions on Arb balls, which stay tight on wide ones.

Each raises `Undefined` if no point of the ball is in its domain, and returns a ball that is not
finite if only some may be.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sympy as sp
from flint import acb, arb, arb_series, ctx, fmpq

from numeric.balls.errors import Undefined

BallFunction = Callable[[arb], arb]

UNKNOWN = arb("nan")
# Below this many correct bits, the images of the two ends beat Arb's own error propagation.
_WIDE_BITS = 16
# Gamma increases from its minimum at 1.46163...
_GAMMA_RISES_FROM = fmpq(14617, 10000)


def ball_of(number: sp.Rational) -> arb:
    return arb(number.p) if number.q == 1 else arb(fmpq(number.p, number.q))


def rational_of(exact: arb) -> sp.Rational:
    """The value of a ball of radius zero."""
    mantissa, exponent = exact.man_exp()
    return sp.Integer(int(mantissa)) * sp.Integer(2) ** int(exponent)


def around_zero(bound: arb) -> arb:
    """A ball that holds every number no larger in size than `bound`."""
    return arb(0, bound.abs_upper()) if bound.is_finite() else UNKNOWN


def sign_of(x: arb) -> int | None:
    """The sign that all points of the ball share, if they do."""
    if x > 0:
        return 1
    if x < 0:
        return -1
    return 0 if x.is_zero() else None


def is_wide(x: arb) -> bool:
    return bool(x.rel_accuracy_bits() < _WIDE_BITS and x.is_finite())


def monotone(function: BallFunction) -> BallFunction:
    """`function`, which must be monotone, evaluated through the ends of a wide ball."""

    def image(x: arb) -> arb:
        if not is_wide(x):
            return function(x)
        low, high = function(x.lower()), function(x.upper())
        hull = low.union(high)
        return hull.nonnegative_part() if low >= 0 and high >= 0 else hull

    return image


def absolute(x: arb) -> arb:
    if x >= 0 or not x.is_finite():
        return x
    return -x if x <= 0 else arb(0).union(x.abs_upper()).nonnegative_part()


def whole_power(x: arb, exponent: int) -> arb:
    if not x.is_finite():
        return UNKNOWN
    if exponent == 0:
        return arb(1)
    if exponent < 0 and x.is_zero():
        raise Undefined("division by zero")
    if not is_wide(x):
        return x**exponent
    if exponent < 0 and x.contains(0):
        return UNKNOWN
    return monotone(lambda end: end**exponent)(x if exponent % 2 else absolute(x))


def real_power(x: arb, exponent: arb) -> arb:
    """x^exponent, for an exponent that is not known to be whole."""
    if not (x.is_finite() and exponent.is_finite()):
        return UNKNOWN
    if x > 0:
        if is_wide(exponent):
            return exp(exponent * log(x))
        return monotone(lambda end: end**exponent)(x)
    if x < 0 and not exponent.contains_integer():
        raise Undefined("a fractional power of a negative number")
    if x.is_zero() and exponent < 0:
        raise Undefined("division by zero")
    if x >= 0 and exponent > 0:
        return x if x.is_zero() else arb(0).union(x.upper() ** exponent).nonnegative_part()
    return UNKNOWN


def sqrt(x: arb) -> arb:
    if x < 0:
        raise Undefined("the square root of a negative number")
    return monotone(arb.sqrt)(x)


def log(x: arb) -> arb:
    if x <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    return monotone(arb.log)(x)


exp = monotone(arb.exp)


def cosh(x: arb) -> arb:
    return monotone(arb.cosh)(absolute(x))


def on_unit_interval(function: BallFunction) -> BallFunction:
    def image(x: arb) -> arb:
        if x > 1 or x < -1:
            raise Undefined(f"{function.__name__} of a number outside [-1, 1]")
        return monotone(function)(x)

    return image


def _refuse_pole(x: arb) -> None:
    if x.is_integer() and x <= 0:
        raise Undefined("a pole of the gamma function")


def gamma(x: arb) -> arb:
    _refuse_pole(x)
    return monotone(arb.gamma)(x) if x > _GAMMA_RISES_FROM else x.gamma()


def log_gamma(x: arb) -> arb:
    _refuse_pole(x)
    return monotone(arb.lgamma)(x) if x > _GAMMA_RISES_FROM else x.lgamma()


def polygamma(order: arb, x: arb) -> arb:
    _refuse_pole(x)
    if not (order.is_integer() and order >= 0):
        return UNKNOWN

    def value(at: arb) -> arb:
        return at.digamma() if order.is_zero() else acb(at).polygamma(acb(order)).real

    return monotone(value)(x) if x > 0 else value(x)


def binomial(top: arb, bottom: arb) -> arb:
    if bottom.is_integer() and top.is_finite():
        if bottom < 0 or (top.is_integer() and 0 <= top < bottom):
            return arb(0)
        if not top > bottom - 1:
            return (top - bottom + 1).rising(bottom) * (bottom + 1).rgamma()
    return gamma(top + 1) * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


def zeta(s: arb, shift: arb, order: int = 0) -> arb:
    """Hurwitz's zeta function, or its derivative of the given order in `s`."""
    if s == 1:
        raise Undefined("the pole of the zeta function")
    _refuse_pole(shift)
    if order == 0:
        return monotone(lambda at: at.zeta(shift))(s) if s > 1 and shift >= 1 else s.zeta(shift)
    if s.contains(1) or not shift > 0:
        return UNKNOWN
    with series_length(order + 1):
        return arb_series([s, 1]).zeta(shift)[order] * arb.fac_ui(order)


@contextmanager
def series_length(length: int) -> Iterator[None]:
    """Scope python-flint's global cap on the length of power series."""
    previous, ctx.cap = ctx.cap, length
    try:
        yield
    finally:
        ctx.cap = previous
