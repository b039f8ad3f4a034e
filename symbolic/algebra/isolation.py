"""Solve a constraint for one variable by undoing monotone steps.

sympy's `solve` drops and invents roots. Here every step is an implication: whatever point meets
the constraint also meets the bounds that come out.
"""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.constraints import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Constraint,
    Signs,
    flipped,
    times,
)
from symbolic.algebra.polynomials import Intractable, Ring, coefficients

SignsOf = Callable[[sp.Expr], Signs]


@dataclass(frozen=True)
class Bound:
    """The variable minus `value` has one of `signs`."""

    value: sp.Expr
    signs: Signs

    @property
    def strict(self) -> bool:
        return 0 not in self.signs


def isolate(constraint: Constraint, x: sp.Symbol, signs_of: SignsOf) -> list[Bound] | None:
    """Bounds on `x` that say what the constraint says, or None if it cannot be solved.

    >>> from symbolic.algebra.domain import Domain
    >>> x = sp.Symbol("x", real=True)
    >>> [b.value for b in isolate(Constraint(3 - sp.exp(2 * x), POSITIVE), x, Domain().signs)]
    [log(3)/2]
    """
    return _Solver(x, signs_of).solve(constraint.expr, sp.S.Zero, constraint.signs)


@dataclass(frozen=True)
class _Solver:
    x: sp.Symbol
    signs_of: SignsOf

    def solve(self, side: sp.Expr, value: sp.Expr, signs: Signs) -> list[Bound] | None:
        """Solve: `side - value` has one of `signs`, where only `side` holds the variable."""
        if side == self.x:
            return [Bound(value, signs)]
        if side.is_Add or side.is_Mul:
            moving = [part for part in side.args if part.has(self.x)]
            if len(moving) != 1:
                return self._collected(side - value, signs)
            fixed = side.func(*(part for part in side.args if not part.has(self.x)))
            if side.is_Add:
                return self.solve(moving[0], value - fixed, signs)
            return self._divided(moving[0], fixed, value, signs)
        if side.is_Pow:
            return self._power(side.base, side.exp, value, signs)
        if isinstance(side, sp.log):
            return self.solve(side.args[0], sp.exp(value), signs)
        if isinstance(side, sp.exp) and self._reached(value, signs, POSITIVE):
            return self.solve(side.args[0], sp.log(value), signs)
        if isinstance(side, sp.Abs):
            return self._magnitude(side.args[0], value, signs)
        return None

    def _divided(
        self, side: sp.Expr, factor: sp.Expr, value: sp.Expr, signs: Signs
    ) -> list[Bound] | None:
        sign = self.signs_of(factor)
        if sign not in (POSITIVE, NEGATIVE):
            return None
        return self.solve(side, value / factor, times(signs, sign))

    def _collected(self, expr: sp.Expr, signs: Signs) -> list[Bound] | None:
        """The variable occurs several times: clear denominators and hope for a linear equation."""
        linear = coefficients(expr, self.x)
        if linear is None and expr.is_rational_function(self.x):
            try:
                ring = Ring(expr)
                top, bottom = map(ring.expression, ring.quotient(expr))
            except Intractable:
                return None
            signs = times(signs, self.signs_of(bottom) - ZERO)
            linear = coefficients(top, self.x)
        if linear is None or len(linear) < 2:
            return None
        return self._divided(self.x, linear[1], -linear[0], signs)

    def _reached(self, value: sp.Expr, signs: Signs, values: Signs) -> bool:
        """Whether `value` is among the `values` of a function, or is forced to be."""
        return bool(value != 0 or 0 in values) and (
            signs <= NONPOSITIVE or self.signs_of(value) <= values
        )

    def _power(
        self, base: sp.Expr, exponent: sp.Expr, value: sp.Expr, signs: Signs
    ) -> list[Bound] | None:
        if exponent.has(self.x):
            if base.has(self.x) or self.signs_of(base) != POSITIVE:
                return None
            if not self._reached(value, signs, POSITIVE):
                return None
            return self._divided(exponent, sp.log(base), sp.log(value), signs)
        slope = self.signs_of(exponent)
        if slope == NEGATIVE and self.signs_of(base) <= NONNEGATIVE:
            if self._reached(value, signs, POSITIVE):
                return self.solve(base, value ** (1 / exponent), flipped(signs))
        elif slope == POSITIVE and self._reached(value, signs, NONNEGATIVE):
            if self.signs_of(base) <= NONNEGATIVE or exponent.is_integer is False:
                return self.solve(base, value ** (1 / exponent), signs)
            if exponent.is_even:
                return self._magnitude(base, value ** (1 / exponent), signs)
        return None

    def _magnitude(self, inner: sp.Expr, value: sp.Expr, signs: Signs) -> list[Bound] | None:
        if signs not in (NEGATIVE, NONPOSITIVE):
            return None
        upper, lower = self.solve(inner, value, signs), self.solve(inner, -value, flipped(signs))
        return None if upper is None or lower is None else upper + lower
