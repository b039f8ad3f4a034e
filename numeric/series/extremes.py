"""Remove a variable from an expression that is monotone in it, by going to an end of its range."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy as sp

from numeric.balls.enclosure import Unsupported
from numeric.series.ranges import floors_of, range_of
from numeric.series.signs import direction, evident_sign
from symbolic.core.nodes import Sum
from symbolic.core.rewriting import rewrite_nodes

# Beyond this a value in an exponent would make sympy compute a huge exact power.
_LARGEST_IN_AN_EXPONENT = 1000


@dataclass(frozen=True)
class End:
    """An end of a variable's range. An infinite one is approached but never reached.

    If the variable `only_scales` the expression, any allowed value serves as its end.
    """

    variable: sp.Symbol
    value: sp.Expr
    only_scales: bool = False

    def put_into(self, expression: sp.Expr) -> sp.Expr:
        if self.value.is_finite:
            powers = (power.exp for power in expression.atoms(sp.Pow))
            if abs(self.value) > _LARGEST_IN_AN_EXPONENT and sp.Tuple(*powers).has(self.variable):
                raise Unsupported("an exponent is too large to put in")
            return expression.xreplace({self.variable: self.value})
        completed = rewrite_nodes(expression, sp.Sum, self._completed)
        if self.variable in completed.free_symbols:
            raise Unsupported(f"{self.variable} is more than the length of a sum")
        return completed

    def _completed(self, series: sp.Sum) -> sp.Sum:
        *inner, (index, low, high) = series.limits
        if self.value is sp.oo and (high - self.variable).is_Integer:
            return Sum(series.function, *inner, (index, low, sp.oo))
        return series


def scaling_variable(expression: sp.Expr, assumptions: Sequence[sp.Basic]) -> End | None:
    """A real variable that occurs only in a positive factor, and so leaves the sign alone."""
    floors = floors_of(expression.free_symbols, assumptions)
    factored = sp.factor_terms(expression)
    for variable in sorted(expression.free_symbols, key=sp.default_sort_key):
        factor = factored.as_independent(variable, as_Add=False)[1]
        if not variable.is_integer and evident_sign(factor, floors) == 1:
            span = range_of(variable, assumptions)
            inside = (span.low + span.high) / 2 if span.high.is_finite else span.low + 1
            if inside.is_finite:
                return End(variable, inside, only_scales=True)
    return None


def monotone_ends(
    expression: sp.Expr, assumptions: Sequence[sp.Basic], *, keeping: sp.Symbol | None = None
) -> tuple[End, End]:
    """For some variable in which it is strictly monotone: where it is least, and where greatest."""
    floors = floors_of(expression.free_symbols, assumptions)
    candidates = expression.free_symbols - {keeping}
    lengths = sp.Tuple(*(series.limits for series in expression.atoms(sp.Sum))).free_symbols
    for variable in sorted(candidates, key=lambda symbol: (symbol not in lengths, symbol.name)):
        if trend := direction(expression, variable, floors):
            span = range_of(variable, assumptions)
            low, high = End(variable, span.low), End(variable, span.high)
            return (low, high) if trend > 0 else (high, low)
    raise Unsupported("the claim is not plainly monotone in its further variables")
