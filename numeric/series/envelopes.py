"""Series with a parameter, replaced by closed forms between a lower and an upper envelope.

A series becomes `closed form + slack * width`, where the slack is an unknown of [0, 1]. The same
remainder always gets the same slack, so two ways to write one series cancel exactly.
"""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from flint import arb

from numeric.balls.enclosure import Unsupported
from numeric.series.signs import evident_sign
from numeric.series.terms import INDEX, Splitter, Summand
from symbolic.core.nodes import Ceiling, Sum
from symbolic.core.rewriting import rewrite_nodes

_MOST_WRITTEN_TERMS = 12
# Past this index a geometric tail would make sympy compute a huge exact power.
_LATEST_GEOMETRIC_START = 10_000
_HIGHEST_DEGREE = 8
# One index for all constant series makes equal ones cancel.
_BOUND_INDEX = sp.Dummy("i", integer=True)


class SeriesBounds:
    """Rewrites for `variable >= floor`, keeping the first `depth` terms of a series as they are."""

    def __init__(self, variable: sp.Symbol, floor: int, *, depth: int) -> None:
        self._variable, self._depth = variable, depth
        self._floors = {variable: sp.Integer(floor)}
        self._by_remainder: dict[Hashable, sp.Dummy] = {}
        self._known: dict[sp.Sum, sp.Expr] = {}
        self.slacks: dict[sp.Symbol, arb] = {}

    def __call__(self, expression: sp.Expr) -> sp.Expr:
        return rewrite_nodes(expression, sp.Sum, self._rewrite)

    def _rewrite(self, series: sp.Sum) -> sp.Expr:
        if series not in self._known:
            self._known[series] = (self._sum if series.free_symbols else self._constant)(series)
        return self._known[series]

    def _constant(self, series: sp.Sum) -> sp.Expr:
        """A closed form if it needs no slack; a constant can also be enclosed as it is."""
        with suppress(Unsupported):
            if not (closed := self._sum(series)).free_symbols:
                return closed
        return series

    def _sum(self, series: sp.Sum) -> sp.Expr:
        (index, low, high), *inner = series.limits
        if inner or series.free_symbols - {self._variable}:
            raise Unsupported("only a single sum with one parameter has an envelope")
        summand = series.function.xreplace({index: INDEX})
        if high is sp.oo:
            return self._series(summand, low)
        if low.is_integer and (high - low).is_Integer and high - low < _MOST_WRITTEN_TERMS:
            return _written_out(summand, low, int(high - low) + 1)
        self._require_positive(high - low + 2)
        return self._series(summand, low) - self._series(summand, high + 1)

    def _series(self, summand: sp.Expr, first: sp.Expr) -> sp.Expr:
        if not first.is_integer:
            raise Unsupported("a limit of a sum is not plainly a whole number")
        count = self._depth if first.is_Integer else 0
        head, first = _written_out(summand, first, count), first + count
        lowest = first.xreplace(self._floors)
        if not lowest.is_Integer:
            raise Unsupported("a limit of a sum is not plainly a whole number")
        self._require_positive(first - lowest + 1)
        terms = Splitter({**self._floors, INDEX: lowest})(summand)
        return head + sp.Add(*(term.scale * self._total(term.shape, first) for term in terms))

    def _require_positive(self, expression: sp.Expr) -> None:
        if evident_sign(expression, self._floors) != 1:
            raise Unsupported("the series does not plainly converge for every parameter")

    def _slack(self, *remainder: Hashable) -> sp.Dummy:
        if remainder not in self._by_remainder:
            slack = self._by_remainder[remainder] = sp.Dummy(f"t{len(self.slacks) + 1}")
            self.slacks[slack] = arb(0).union(1).nonnegative_part()
        return self._by_remainder[remainder]

    def _total(self, shape: Summand, first: sp.Expr) -> sp.Expr:
        """The sum of a term of scale 1 from `first` on."""
        if shape.weight != 1:
            self._require_positive(first + 1)  # so that the unweighted terms are not negative
            bound = self._total(replace(shape, weight=sp.S.One), first)
            if self._variable in (shape.formula + first).free_symbols:
                return self._slack(shape, first) * bound
            return _constant_series(shape, first)
        if shape.rate != 0:
            return self._geometric(shape, first)
        self._require_positive(first)
        self._require_positive(-shape.power - 1)
        if shape.power.is_number and first.is_Integer and first < 2 * _MOST_WRITTEN_TERMS:
            return _zeta_series(shape) - _written_out(shape.formula, sp.S.One, int(first) - 1)
        return self._by_integral(shape, first)

    def _geometric(self, shape: Summand, first: sp.Expr) -> sp.Expr:
        self._require_positive(-shape.rate)
        if not shape.power.is_Rational or shape.power + shape.logs > _HIGHEST_DEGREE:
            raise Unsupported("a geometric series has too high a power of its index")
        if first.is_Integer and abs(first) > _LATEST_GEOMETRIC_START:
            raise Unsupported("a geometric series starts too late")
        degree = max(0, int(Ceiling(shape.power))) + shape.logs
        rate = sp.Dummy("rate")
        moment = (sp.exp(rate * first) / (1 - sp.exp(rate))).diff(rate, degree)
        moment = moment.xreplace({rate: shape.rate})
        if shape.logs == 0 and shape.power == degree:
            return moment
        self._require_positive(first)  # from j = 1 on, j^power log(j)^logs <= j^degree
        if self._variable in (shape.rate + first * INDEX).free_symbols:
            return self._slack(shape, first) * moment
        return _constant_series(shape, first)

    def _by_integral(self, shape: Summand, first: sp.Expr) -> sp.Expr:
        """A falling f sums to between its integral and that plus f(first).

        A plain power is also convex, so the trapezoid rule errs by at most -f'(first)/8.
        """
        power = sp.Dummy("power")
        integral = (-(first ** (power + 1)) / (power + 1)).diff(power, shape.logs)
        integral = integral.xreplace({power: shape.power})
        leading, slack = shape.formula.xreplace({INDEX: first}), self._slack(shape, first)
        if shape.logs == 0:
            return integral + leading / 2 - slack * shape.power * leading / (8 * first)
        self._require_positive(-shape.power * sp.log(first.xreplace(self._floors)) - shape.logs)
        return integral + slack * leading


def _written_out(summand: sp.Expr, first: sp.Expr, count: int) -> sp.Expr:
    return sp.Add(*(summand.xreplace({INDEX: first + step}) for step in range(count)))


def _constant_series(shape: Summand, first: sp.Expr) -> sp.Sum:
    return Sum(shape.formula.xreplace({INDEX: _BOUND_INDEX}), (_BOUND_INDEX, first, sp.oo))


def _zeta_series(shape: Summand) -> sp.Expr:
    """The sum of j^power log(j)^logs over j >= 1."""
    if shape.logs == 0:
        return sp.zeta(-shape.power)
    s = sp.Dummy("s", real=True)
    return (-1) ** shape.logs * sp.Subs(sp.Derivative(sp.zeta(s), (s, shape.logs)), s, -shape.power)
