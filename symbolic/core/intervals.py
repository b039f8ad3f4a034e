"""Interval arithmetic with infinite endpoints, rounded outwards by Arb.

A ball cannot hold [1, oo), and is too wide for boxes that span many scales. An interval here holds
every value that an expression takes on a box, at the points where it is defined. What is not
understood gets the whole line. The working precision is the caller's.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add, mul

import sympy as sp
from flint import arb, fmpq

INFINITY, ZERO, ONE = arb("inf"), arb(0), arb(1)
MINUS_INFINITY = arb("-inf")
_LARGEST_EXPONENT = arb(2**50)
_HIGHEST_ROOT = 2**20
# The gamma function has its minimum between these points, and it is above the third number.
_GAMMA_FALLS_UNTIL, _GAMMA_RISES_FROM, _GAMMA_FLOOR = arb(1.4616), arb(1.4617), arb(0.8856)

ArbFunction = Callable[[arb], arb]


@dataclass(frozen=True, slots=True)
class Interval:
    """The reals from `low` to `high`, which are exact binary numbers or infinite."""

    low: arb
    high: arb

    @staticmethod
    def of(ball: arb) -> "Interval":
        return Interval(_down(ball), _up(ball))

    @property
    def bounded(self) -> bool:
        return bool(self.low.is_finite() and self.high.is_finite())

    @property
    def ball(self) -> arb:
        return self.low.union(self.high)

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def within(self, other: "Interval") -> "Interval":
        """The common part; when there is none, no value exists and any answer is valid."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Interval(low, high) if low <= high else other

    def __neg__(self) -> "Interval":
        return Interval(_negated(self.high), _negated(self.low))

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(_down(self.low + other.low), _up(self.high + other.high))

    def __mul__(self, other: "Interval") -> "Interval":
        if self.low >= 0 and other.low >= 0:
            high = ZERO if self.high == 0 or other.high == 0 else _up(self.high * other.high)
            return Interval(_down(self.low * other.low), high)
        if self.low < 0 and self.high <= 0:
            return -(-self * other)
        if other.low < 0 and other.high <= 0:
            return -(self * -other)
        if self.low >= 0:
            return other * self
        return (Interval(self.low, ZERO) * other).hull(Interval(ZERO, self.high) * other)

    def __abs__(self) -> "Interval":
        if self.low >= 0:
            return self
        return -self if self.high <= 0 else Interval(ZERO, max(_negated(self.low), self.high))

    def inverse(self) -> "Interval":
        if self.low >= 0:
            return self.falling(lambda x: 1 / x, NONNEGATIVE)
        return -(-self).inverse() if self.high <= 0 else LINE

    def rising(self, function: ArbFunction, values: "Interval") -> "Interval":
        """The image under an increasing function whose whole range is `values`."""
        low = _down(function(self.low)) if self.low.is_finite() else values.low
        high = _up(function(self.high)) if self.high.is_finite() else values.high
        return Interval(low, high).within(values)

    def falling(self, function: ArbFunction, values: "Interval") -> "Interval":
        return -self.rising(lambda x: -function(x), -values)


LINE = Interval(MINUS_INFINITY, INFINITY)
NONNEGATIVE = Interval(ZERO, INFINITY)
_UNIT = Interval(-ONE, ONE)
Box = Mapping[sp.Expr, Interval]


def interval_of(expr: sp.Expr, box: Box) -> Interval:
    """An interval that holds `expr` wherever it is defined on `box`.

    >>> x = sp.Symbol("x", real=True)
    >>> found = interval_of(1 / (1 + sp.exp(-x)), {x: NONNEGATIVE})
    >>> float(found.low), float(found.high)
    (0.5, 1.0)
    """
    known = dict(box)

    def visit(node: sp.Expr) -> Interval:
        found = known.get(node)
        if found is None:
            found = known[node] = _evaluate(node, visit)
        return found

    return visit(expr)


def _evaluate(node: sp.Expr, visit: Callable[[sp.Expr], Interval]) -> Interval:
    if node.is_Rational:
        return Interval.of(arb(fmpq(node.p, node.q)))
    if node.is_Add or node.is_Mul:
        return reduce(add if node.is_Add else mul, map(visit, node.args))
    if node.is_Pow:
        return _power(visit(node.base), node.exp, visit)
    if node in _CONSTANTS:
        return Interval.of(_CONSTANTS[node]())
    for kind in (node.func, *node.func.__bases__) if len(node.args) == 1 else ():
        if kind in _FUNCTIONS:
            return _FUNCTIONS[kind](visit(node.args[0]))
    if isinstance(node, sp.Min | sp.Max):
        choose = min if isinstance(node, sp.Min) else max
        parts = [visit(part) for part in node.args]
        return Interval(choose(p.low for p in parts), choose(p.high for p in parts))
    if isinstance(node, sp.Piecewise):
        return reduce(Interval.hull, (visit(value) for value, _ in node.args))
    return LINE


def _down(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else MINUS_INFINITY


def _up(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else INFINITY


def _negated(endpoint: arb) -> arb:
    return endpoint.neg(exact=True)


def _power(base: Interval, exponent: sp.Expr, visit: Callable[[sp.Expr], Interval]) -> Interval:
    if exponent.is_Rational and exponent.p < 0:
        return _power(base, -exponent, visit).inverse()
    if exponent.is_Integer and exponent.p % 2:
        return base.rising(lambda x: x**exponent.p, LINE)
    if exponent.is_Integer:
        return abs(base).rising(lambda x: x**exponent.p, NONNEGATIVE)
    if exponent.is_Rational and exponent.q <= _HIGHEST_ROOT:
        return base.within(NONNEGATIVE).rising(
            lambda x: ZERO if x == 0 else x.root(exponent.q) ** exponent.p, NONNEGATIVE
        )
    if exponent.is_Rational:
        power = arb(fmpq(exponent.p, exponent.q))
        return base.within(NONNEGATIVE).rising(
            lambda x: x if x == 0 or x == 1 else x**power, NONNEGATIVE
        )
    size = _exp(visit(exponent) * _log(abs(base)))
    return size if base.low >= 0 else size.hull(-size)


def _exp(x: Interval) -> Interval:
    low = min(x.low, _LARGEST_EXPONENT)
    high = max(x.high, -_LARGEST_EXPONENT)
    return Interval(low, high).rising(arb.exp, NONNEGATIVE)


def _log(x: Interval) -> Interval:
    return x.within(NONNEGATIVE).rising(arb.log, LINE)


def _wave(function: ArbFunction, slope: ArbFunction) -> Callable[[Interval], Interval]:
    def image(x: Interval) -> Interval:
        if not x.bounded:
            return _UNIT
        if slope(x.ball).contains(0):
            return Interval.of(function(x.ball)).within(_UNIT)
        return Interval.of(function(x.low)).hull(Interval.of(function(x.high))).within(_UNIT)

    return image


def _tan(x: Interval) -> Interval:
    return x.rising(arb.tan, LINE) if x.bounded and not x.ball.cos().contains(0) else LINE


def _log_gamma(x: Interval) -> Interval:
    if x.low < 0:
        return LINE
    values = Interval(_down(_GAMMA_FLOOR.log()), INFINITY)
    if x.low >= _GAMMA_RISES_FROM:
        return x.rising(arb.lgamma, values)
    if x.high <= _GAMMA_FALLS_UNTIL:
        return x.falling(arb.lgamma, values)
    return Interval(values.low, max(_up(x.low.lgamma()), _up(x.high.lgamma())))


def _gamma(x: Interval) -> Interval:
    return _exp(_log_gamma(x)) if x.low >= 0 else LINE


def _zeta(x: Interval) -> Interval:
    return x.falling(arb.zeta, Interval(ONE, INFINITY)) if x.low >= 1 else LINE


def _right_angles() -> Interval:
    right_angle = _up(arb.pi() / 2)
    return Interval(_negated(right_angle), right_angle)


_CONSTANTS: dict[sp.Expr, Callable[[], arb]] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
}
_FUNCTIONS: dict[type, Callable[[Interval], Interval]] = {
    sp.exp: _exp,
    sp.log: _log,
    sp.Abs: abs,
    sp.sign: lambda x: x.rising(arb.sgn, _UNIT),
    sp.floor: lambda x: x.rising(arb.floor, LINE),
    sp.ceiling: lambda x: x.rising(arb.ceil, LINE),
    sp.sin: _wave(arb.sin, arb.cos),
    sp.cos: _wave(arb.cos, arb.sin),
    sp.tan: _tan,
    sp.atan: lambda x: x.rising(arb.atan, _right_angles()),
    sp.asin: lambda x: x.within(_UNIT).rising(arb.asin, LINE),
    sp.acos: lambda x: x.within(_UNIT).falling(arb.acos, NONNEGATIVE),
    sp.sinh: lambda x: x.rising(arb.sinh, LINE),
    sp.cosh: lambda x: abs(x).rising(arb.cosh, Interval(ONE, INFINITY)),
    sp.tanh: lambda x: x.rising(arb.tanh, _UNIT),
    sp.erf: lambda x: x.rising(arb.erf, _UNIT),
    sp.erfc: lambda x: x.falling(arb.erfc, Interval(ZERO, arb(2))),
    sp.gamma: _gamma,
    sp.factorial: lambda x: _gamma(x + Interval(ONE, ONE)),
    sp.loggamma: _log_gamma,
    sp.zeta: _zeta,
}
