"""The asymptotic expansion of an expression as one variable tends to infinity."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import TypeVar

import sympy as sp

from symbolic.algebra.constraints import SIGNS_OF, brief
from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.jumps import may_be_infinite
from symbolic.asymptotics.monomials import ONE, VARIABLE
from symbolic.asymptotics.series import Series, SeriesAlgebra, Shallow, constant
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Abs, Floor

T = TypeVar("T")

DEPTHS = (2, 3, 5, 8, 12)
_Y = sp.Dummy("y", real=True)
_DEEPEST_POLE = 4
_LONGEST_FALLING_FACTORIAL = 8


def deepening(variable: sp.Symbol, case: Case, read: Callable[["Expander"], T]) -> T:
    """What `read` gets from the shallowest expansions in which not everything cancels."""
    for depth in DEPTHS[:-1]:
        try:
            return read(Expander(variable, case, depth))
        except Shallow:
            continue
    return read(Expander(variable, case, DEPTHS[-1]))


class Expander(SeriesAlgebra):
    """Expands in `variable`, which is positive and tends to infinity.

    >>> from symbolic.core.budget import Budget
    >>> n = sp.Symbol("n", positive=True)
    >>> case = Case(conditions=(), parameters=frozenset(), budget=Budget.of(5))
    >>> Expander(n, case, 2)((1 + 1 / n) ** n).at(n)
    E - E/(2*n)
    """

    def __init__(self, variable: sp.Symbol, case: Case, depth: int) -> None:
        super().__init__(case, depth)
        self.variable = variable
        self.phases: dict[sp.Symbol, sp.Expr] = {}
        self._known = {variable: Series(((sp.S.One, VARIABLE),))}

    def __call__(self, node: sp.Expr) -> Series:
        if node not in self._known:
            if self.case.budget.spent:
                raise OutOfReach("more than the time allowed")
            self._known[node] = self._expand(node)
        return self._known[node]

    def moves(self, node: sp.Basic) -> bool:
        return self.variable in node.free_symbols

    def eventually(self, condition: sp.Basic) -> bool:
        """Whether the condition ends up true, rather than false. It must end up one of them."""
        if not self.moves(condition):
            return self.case.holds(condition)
        if condition.is_Relational:
            if condition.lhs.is_infinite or condition.rhs.is_infinite:
                raise OutOfReach(brief(condition))
            return self.sign(self(condition.lhs - condition.rhs)) in SIGNS_OF[condition.rel_op]
        if isinstance(condition, sp.And | sp.Or):
            parts = sorted(
                condition.args, key=lambda part: (part.has(sp.floor), sp.count_ops(part))
            )
            return (all if isinstance(condition, sp.And) else any)(map(self.eventually, parts))
        return self.eventually(condition.to_nnf())

    def _expand(self, node: sp.Expr) -> Series:
        if not self.moves(node):
            if may_be_infinite(node) or node.has(sp.I, sp.nan, sp.zoo):
                raise OutOfReach(brief(node))
            return constant(node)
        if node.is_Add:
            return self.add(*map(self, node.args))
        if node.is_Mul:
            return reduce(self.multiply, map(self, node.args))
        match node:
            case sp.exp():
                return self.exp(self(node.args[0]))
            case sp.Pow():
                return self._power(*node.args)
            case sp.log():
                return self._logarithm(node.args[0])
            case sp.Abs():
                return self._absolute(self(node.args[0]))
            case sp.Sum() | sp.Integral() | sp.Product():
                # These expand their terms in turn, so they are imported late.
                from symbolic.asymptotics.accumulation import expand_binder

                return expand_binder(node, self)
        rewritten = self._rewritten(node)
        return self._function(node) if rewritten is None else self(rewritten)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Series:
        if not self.moves(exponent):
            return self.power(self(base), exponent)
        sign = self.sign(self(base))
        if sign == 0 and self.sign(self(exponent)) > 0:
            return Series()
        if sign < 0:
            if not exponent.is_integer:
                raise OutOfReach("a power of a negative quantity")
            parity = (-1) ** exponent
            wave = parity if parity.is_number else sp.cos(sp.pi * exponent, evaluate=False)
            return self.multiply(self(wave), self((-base) ** exponent))
        return self.exp(self.multiply(self(exponent), self.log(self(base))))

    def _logarithm(self, argument: sp.Expr) -> Series:
        if isinstance(argument, sp.exp):
            return self(argument.args[0])
        return self.log(self(argument))

    def _absolute(self, series: Series) -> Series:
        if series.terms and series.terms[0][0].has(*self.waves):
            (coefficient, monomial), *rest = series.terms
            if len(self.case.signs(coefficient)) > 1:
                return Series(
                    ((Abs(coefficient), monomial),), Series(tuple(rest), series.error).size
                )
        series = self.stripped(series)
        return series.times(sp.Integer(self.sign(series))) if series.terms else series

    def _rewritten(self, node: sp.Expr) -> sp.Expr | None:
        """An equal expression in more basic functions, if the node is not basic."""
        u = node.args[0]
        match node:
            case sp.sinh() | sp.cosh() | sp.tanh() | sp.coth():
                return node.rewrite(sp.exp, deep=False)
            case sp.asinh() | sp.acosh() | sp.atanh():
                return node.rewrite(sp.log, deep=False)
            case sp.tan():
                return sp.sin(u) / sp.cos(u)
            case sp.cot():
                return sp.cos(u) / sp.sin(u)
            case sp.factorial():
                return sp.gamma(u + 1)
            case sp.binomial():
                return self._binomial(u, node.args[1])
            case sp.floor() | sp.ceiling():
                return self._rounded(u) if isinstance(node, sp.floor) else -self._rounded(-u)
            case sp.sign():
                return sp.Integer(self.sign(self(u)))
            case sp.Max() | sp.Min():
                return self._extremum(node)
            case sp.Piecewise():
                chosen = (value for value, condition in node.args if self.eventually(condition))
                return next(chosen, sp.nan)
        return None

    def _extremum(self, node: sp.Expr) -> sp.Expr:
        first, rest = node.args[0], node.func(*node.args[1:])
        side = 1 if isinstance(node, sp.Max) else -1
        gap = self(first - rest)
        if gap.terms and not gap.terms[0][0].has(*self.waves) and self.stripped(gap).terms:
            return first if self.sign(gap) == side else rest
        return (first + rest + side * Abs(first - rest, evaluate=False)) / 2

    def _binomial(self, top: sp.Expr, bottom: sp.Expr) -> sp.Expr:
        if bottom.is_Integer and 0 <= bottom <= _LONGEST_FALLING_FACTORIAL:
            return sp.Mul(*((top - i) / (i + 1) for i in range(bottom)))
        arguments = [sp.expand(u + 1) for u in (top, bottom, top - bottom)]
        for u in arguments:
            if not (self.moves(u) or self.case.holds(u > 0) or self.case.is_defined(sp.gamma(u))):
                if u.is_integer and self.eventually(top > -1):
                    return sp.S.Zero
                raise OutOfReach("a binomial coefficient at a pole of gamma")
        whole, first, second = map(sp.gamma, arguments)
        return whole / (first * second)

    def _rounded(self, u: sp.Expr) -> sp.Expr:
        """The floor of u."""
        series = self(u)
        if series.terms and (centre := series.terms[0][0]).has(*self.waves):
            below = Floor(centre.xreplace(dict.fromkeys(self.waves, sp.S.Zero)))
            above = centre >= below if series == constant(centre) else centre > below
            if self.compare(series.terms[0][1]) >= 0:
                stays = series.size == ONE and self.case.knows(above & (centre < below + 1))
                return below if stays else u - self.wave(u, sp.S.One)
        limit = self.destination(series)
        if limit.is_infinite:
            return u - self.wave(u, sp.S.One)
        below = Floor(limit)
        return below - 1 if self.sign(self(u - below)) < 0 else below

    def _function(self, node: sp.Expr) -> Series:
        moving = [argument for argument in node.args if self.moves(argument)]
        if not isinstance(node, sp.Function) or len(moving) != 1:
            raise OutOfReach(f"{type(node).__name__} in a limit")
        (u,) = moving
        argument = self(u)
        if isinstance(node, sp.sin | sp.cos) and argument.size and self.compare(argument.size) > 0:
            fixed, phase = u.as_independent(self.variable, as_Add=True)
            angle = self.wave(phase, 2 * sp.pi)
            self.phases[angle] = phase
            return constant(node.func(fixed + angle))
        large, centre, small = self.parts(argument)
        if sign := self.sign(Series(tuple(large))):
            self.case.trust("classical expansions")
            value, error = _at_infinity(node, u, sign, self.depth)
            series = self.add(self(value), self(error).bound)
            return self.exp(series) if isinstance(node, sp.gamma) else series
        if (singular := self._near_singularity(node, u, centre)) is not None:
            return singular
        derivatives = [node.func(*(_Y if argument == u else argument for argument in node.args))]
        for order in range(1, self.depth + 1):
            derivatives.append(derivatives[-1].diff(_Y) / order)
        return self.taylor(lambda order: derivatives[order].subs(_Y, centre), small)

    def _near_singularity(self, node: sp.Expr, u: sp.Expr, centre: sp.Expr) -> Series | None:
        """None if the function is analytic at `centre`."""
        match node:
            case sp.sin() | sp.cos() | sp.erf() | sp.erfc() | sp.atan():
                return None
            case sp.asin() | sp.acos():
                if self.case.holds(centre**2 < 1):
                    return None
                side = self.case.sign(centre)
                arc = side * (sp.pi / 2 - 2 * sp.asin(sp.sqrt((1 - side * u) / 2)))
                return self(arc if isinstance(node, sp.asin) else sp.pi / 2 - arc)
            case sp.gamma() if not self.case.holds(centre > 0):
                if self.case.holds(centre > -_DEEPEST_POLE):
                    return self(sp.gamma(u + 1) / u)
            case sp.zeta() if node.args == (u,):
                if not self.case.is_zero(centre - 1):
                    return None
                return self.add(self(1 / (u - 1) + sp.EulerGamma), self(u - 1).bound)
            case sp.gamma() | sp.loggamma() | sp.polygamma() if u == node.args[-1]:
                if self.case.holds(centre > 0):
                    return None
        raise OutOfReach(f"{type(node).__name__} near {brief(centre)}")


def _stirling(depth: int) -> Iterator[sp.Expr]:
    yield (_Y - sp.S.Half) * sp.log(_Y) - _Y + sp.log(2) / 2 + sp.log(sp.pi) / 2
    for k in range(2, depth + 4, 2):
        yield sp.bernoulli(k) / (k * (k - 1) * _Y ** (k - 1))


def _at_infinity(node: sp.Expr, u: sp.Expr, sign: int, depth: int) -> tuple[sp.Expr, sp.Expr]:
    """A classical expansion as u tends to sign * oo, and its error. For gamma, of its logarithm."""
    match node:
        case sp.atan():
            return sign * sp.pi / 2 - sp.atan(1 / u), sp.S.Zero
        case sp.erf() | sp.erfc():
            bell = sp.exp(-(u**2)) / (u * sp.sqrt(sp.pi))
            terms = [sp.factorial2(2 * k - 1) / (-2 * u**2) ** k for k in range(depth + 1)]
            value = sign - bell * sp.Add(*terms[:-1])
            return (value if isinstance(node, sp.erf) else 1 - value), bell * terms[-1]
        case sp.gamma() | sp.loggamma() | sp.polygamma() if sign > 0 and u == node.args[-1]:
            order = node.args[0] + 1 if isinstance(node, sp.polygamma) else 0
            *terms, error = (term.diff(_Y, order).xreplace({_Y: u}) for term in _stirling(depth))
            return sp.Add(*terms), error
        case sp.zeta() if sign > 0 and node.args == (u,):
            *terms, error = (k**-u for k in range(1, depth + 2))
            return sp.Add(*terms), error
        case sp.zeta() if sign > 0 and u == node.args[-1]:
            s = node.args[0]
            weights = {k: sp.bernoulli(k) / sp.factorial(k) for k in range(2, depth + 2, 2)}
            terms = [weight * sp.rf(s, k - 1) * u ** (1 - s - k) for k, weight in weights.items()]
            return u ** (1 - s) / (s - 1) + u**-s / 2 + sp.Add(*terms), u ** (-s - depth - 1)
    raise OutOfReach(f"{type(node).__name__} at infinity")
