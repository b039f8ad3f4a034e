"""Constants that are known exactly as well as by a ball."""

import operator
from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import arb, fmpq

from numeric.balls.growth import Number


def canonical(expression: sp.Expr) -> sp.Expr:
    """A form in which sums of products of logarithms of rationals cancel.

    >>> canonical(sp.log(12) - sp.log(3) - 2 * sp.log(2))
    0
    """
    by_primes = {
        node: sum(n * sp.log(p) for p, n in sp.factorrat(node.args[0], limit=1000).items())
        for node in expression.atoms(sp.log)
        if node.args[0].is_Rational and node.args[0] > 0
    }
    return sp.expand(expression.xreplace(by_primes), power_exp=False)


def exact_value(number: Number) -> sp.Expr | None:
    """The number as an expression; None for a mere ball."""
    if isinstance(number, int | fmpq):
        return sp.Rational(int(number.numerator), int(number.denominator))
    return number.value if isinstance(number, Exact) else None


def _exactly(operation: Callable[[Any, Any], Any]) -> Callable[["Exact", Number], Number]:
    def method(self: "Exact", other: Number) -> Number:
        ball, value = operation(arb(self), arb(other)), exact_value(other)
        return ball if value is None else Exact.of(ball, operation(self.value, value))

    return method


class Exact(arb):  # type: ignore[misc]
    """A ball that holds the constant `value`. Arithmetic with a mere ball gives a mere ball."""

    value: sp.Expr

    @staticmethod
    def of(ball: arb, value: sp.Expr) -> Number:
        """The constant, as a fraction if it is seen to be one."""
        if ball.contains(0):
            value = canonical(value)
        if value.is_Rational:
            return fmpq(value.p, value.q)
        number = Exact(ball)
        number.value = value
        return number

    __add__ = __radd__ = _exactly(operator.add)
    __mul__ = __rmul__ = _exactly(operator.mul)
    __rtruediv__ = _exactly(lambda divisor, number: number / divisor)
