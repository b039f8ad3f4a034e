"""Limits of nested exponentials, whose terms cancel or grow beyond every order.

This is the algorithm of D. Gruntz, On Computing Limits in a Symbolic Manipulation System (1996):
expand in the fastest exponential alone, and keep all that is slower exact, in the coefficients.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce

import sympy as sp

from symbolic.algebra.constraints import Signs
from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.expansion import DEPTHS, Expander
from symbolic.asymptotics.monomials import ONE, VARIABLE, Monomial
from symbolic.asymptotics.series import Series, Shallow, constant
from symbolic.core.errors import OutOfReach

_DEEPEST = 40


def tower_limit(expression: sp.Expr, time: sp.Symbol, case: Case) -> sp.Expr:
    """The limit of an expression in powers, exponentials and logarithms, as `time` grows.

    >>> from symbolic.core.budget import Budget
    >>> x = sp.Symbol("x", positive=True)
    >>> case = Case(conditions=(), parameters=frozenset(), budget=Budget.of(9))
    >>> tower_limit(sp.exp(x) * (sp.exp(1 / x - sp.exp(-x)) - sp.exp(1 / x)), x, case)
    -1
    """
    x = sp.Dummy("x", positive=True)
    return _Towers(x, case).limit(expression.xreplace({time: x}))


@dataclass(frozen=True, kw_only=True)
class _Eventually(Case):
    """A case in which every sign is asked of `sign_of`."""

    sign_of: Callable[[sp.Expr], Signs]

    def signs(self, quantity: sp.Expr) -> Signs:
        return self.sign_of(quantity)


class _Towers:
    def __init__(self, x: sp.Symbol, case: Case) -> None:
        self.x, self.case, self.nesting = x, case, 0
        self.leading, self.fastest = cache(self._leading), cache(self._fastest)
        self.eventually = _Eventually(
            conditions=case.conditions,
            parameters=case.parameters,
            budget=case.budget,
            sign_of=lambda q: frozenset({self.sign(q)}) if q.has(x) else case.signs(q),
        )

    def limit(self, node: sp.Expr) -> sp.Expr:
        if not node.has(self.x):
            return node
        if node == self.x:
            return sp.oo
        coefficient, trend = self.leading(node)
        if trend > 0:
            return self.sign(coefficient) * sp.oo
        return sp.S.Zero if trend else self.limit(coefficient)

    def sign(self, node: sp.Expr) -> int:
        if node == self.x or isinstance(node, sp.exp):
            return 1
        if not node.has(self.x):
            return self.case.sign(node)
        if node.is_Mul:
            return reduce(lambda sign, factor: sign * self.sign(factor), node.args, 1)
        return self.sign(self.leading(node)[0])

    def _plain(self, node: sp.Expr) -> sp.Expr:
        """With exp for every power whose exponent moves, and no logarithm of an exponential."""
        if node == self.x or not node.has(self.x):
            return node
        if isinstance(node, sp.sinh | sp.cosh | sp.tanh):
            return self._plain(node.rewrite(sp.exp, deep=False))
        if not isinstance(node, sp.Add | sp.Mul | sp.Pow | sp.exp | sp.log):
            raise OutOfReach(f"{type(node).__name__} among nested exponentials")
        parts = [self._plain(part) for part in node.args]
        if node.is_Pow and parts[1].has(self.x):
            if self.sign(parts[0]) != 1:
                raise OutOfReach("a power of a quantity that is not positive")
            return sp.exp(parts[1] * self._plain(sp.log(parts[0])))
        if isinstance(node, sp.log) and isinstance(parts[0], sp.exp):
            return parts[0].args[0]
        return node.func(*parts)

    def _fastest(self, node: sp.Expr) -> frozenset[sp.Expr]:
        """Of x and the exponentials in the node, those whose logarithms grow fastest."""
        if node == self.x or not node.has(self.x):
            return frozenset(node.free_symbols & {self.x})
        groups = [group for part in node.args if (group := self.fastest(part))]
        if isinstance(node, sp.exp) and self.limit(node.args[0]).is_infinite:
            groups.append(frozenset({node}))
        return reduce(self._faster, groups)

    def _faster(self, first: frozenset[sp.Expr], second: frozenset[sp.Expr]) -> frozenset[sp.Expr]:
        if first & second:
            return first | second
        a, b = (_smallest(group) for group in (first, second))
        ratio = self.limit(_logarithm(a) / _logarithm(b))
        return first if ratio.is_infinite else first | second if self.case.sign(ratio) else second

    def _leading(self, node: sp.Expr) -> tuple[sp.Expr, int]:
        """The first coefficient in the fastest exponential, and the trend of its power."""
        self.nesting += 1
        try:
            if self.nesting > _DEEPEST or self.case.budget.spent:
                raise OutOfReach("exponentials nested this deeply")
            node = self._plain(node)
            if not node.has(self.x):
                return node, 0
            for depth in DEPTHS:
                of = _InFastest(self, self.fastest(node), depth)
                try:
                    series = of.stripped(of(node))
                except Shallow:
                    continue
                if series.terms:
                    return series.terms[0][0], of.compare(series.terms[0][1])
                if series.error is None:
                    return sp.S.Zero, 0
            raise Shallow
        finally:
            self.nesting -= 1


class _InFastest(Expander):
    """Expands in w = exp(`rate`), of which each of `fastest` is a power times something slower.

    If x itself is among them, it is w, and the coefficients are written with x for log(x). That
    changes neither their limits nor their signs.
    """

    def __init__(self, towers: _Towers, fastest: frozenset[sp.Expr], depth: int) -> None:
        super().__init__(sp.Dummy("w", positive=True), towers.eventually, depth)
        self.towers, self.fastest = towers, fastest
        exponent = _logarithm(_smallest(fastest))
        self.rate = exponent if towers.x in fastest else towers.sign(exponent) * exponent
        self.log_w = towers.x if towers.x in fastest else self.rate
        self._known[towers.x] = self(self.variable) if towers.x in fastest else constant(towers.x)

    def moves(self, node: sp.Basic) -> bool:
        return bool(node.has(*self.fastest))

    def _expand(self, node: sp.Expr) -> Series:
        if node not in self.fastest:
            return super()._expand(node)
        power = self.towers.limit(node.args[0] / self.rate)
        slower = self.add(self(node.args[0]), constant(-power * self.log_w))
        return self.exp(slower).times(sp.S.One, VARIABLE**power)

    def log(self, series: Series) -> Series:
        found = super().log(series)
        logarithm = Monomial.level(1)
        terms = ((c * self.log_w, ONE) if m == logarithm else (c, m) for c, m in found.terms)
        if found.error is not None and self.compare(found.error) >= 0:
            raise Shallow
        return self.collect(terms, [found.error])

    def exp(self, series: Series) -> Series:
        series = self.stripped(series)
        if self.parts(series)[0]:
            raise OutOfReach("an exponential that is faster than the fastest")
        return super().exp(series)


def _smallest(group: frozenset[sp.Expr]) -> sp.Expr:
    """One that holds none of the others."""
    return next(e for e in sp.ordered(group) if not e.has(*(group - {e})))


def _logarithm(node: sp.Expr) -> sp.Expr:
    return node.args[0] if isinstance(node, sp.exp) else sp.log(node)
