"""Numbers that are known by a ball, and where possible also exactly."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from flint import arb

from numeric.balls.balls import BallFunction, ball_of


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


@dataclass(frozen=True)
class Coefficient:
    """A value within `ball`. Without `exact` it may be another one for each value of x."""

    ball: arb
    exact: sp.Expr | None = None

    @staticmethod
    def of(number: sp.Rational | int) -> "Coefficient":
        return Coefficient(ball_of(sp.S(number)), sp.S(number))

    def __add__(self, other: "Coefficient") -> "Coefficient":
        if self.exact is None or other.exact is None:
            return Coefficient(self.ball + other.ball)
        return Coefficient(self.ball + other.ball, self.exact + other.exact)

    def __mul__(self, other: "Coefficient") -> "Coefficient":
        if self.exact is None or other.exact is None:
            return Coefficient(self.ball * other.ball)
        return Coefficient(self.ball * other.ball, self.exact * other.exact)

    def apply(self, on_ball: BallFunction, on_exact: Callable[[sp.Expr], sp.Expr]) -> "Coefficient":
        return Coefficient(on_ball(self.ball), None if self.exact is None else on_exact(self.exact))

    @property
    def is_zero(self) -> bool:
        return self.exact is not None and self.ball.contains(0) and canonical(self.exact) == 0
