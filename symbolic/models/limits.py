"""Limits and rates in a parameter of a fixed point, as plain comparisons.

Two written arguments are used. A fixed point is continuous in lam, n and 1/p. And as lam or n
grows without bound, 1/kappa or kappa can be the variable: a sum over finitely many positive
eigenvalues is then analytic at 0, so its Taylor series gives the leading term.
"""

from dataclasses import dataclass, replace

import sympy as sp

from symbolic.language.definedness import obligations_of
from symbolic.matrices.nodes import EIGENVALUE, EigenvalueBinder
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum, SpectralTrace, rewrite_nodes
from symbolic.statements import Comparison, Problem, Rate

_MOST_TERMS = 6
_SMALL = sp.Dummy("small", positive=True)


class NoReduction(Exception):
    """Neither argument applies."""


@dataclass(frozen=True)
class Reduced:
    """A problem that says the same as the original wherever the `provisos` hold."""

    problem: Problem
    provisos: tuple[sp.Basic, ...] = ()
    steps: tuple[str, ...] = ()


def without_limits(problem: Problem, *, has_zeros: bool = False) -> Reduced:
    statement = problem.statement
    if not (isinstance(statement, Rate) or statement.has(sp.Limit)):
        return Reduced(problem)
    reducer = _Reducer(has_zeros)
    if isinstance(statement, Rate):
        statement = reducer.rate(statement)
    statement = statement.map(lambda side: rewrite_nodes(side, sp.Limit, reducer.limit))
    obligations = [o for o in problem.obligations if not o.near]
    # What must hold near the limit is required at every positive value, which is stronger.
    obligations += [
        replace(o, near=(), bound=(*o.bound, *dict(o.near)))
        for o in problem.obligations
        if o.near and not o.condition.has(EigenvalueBinder)
    ]
    for obligation in (
        o for o in problem.obligations if o.near and o.condition.has(EigenvalueBinder)
    ):
        reducer.eventually(obligation.condition, *obligation.near[0])
    reduced = replace(problem, statement=statement, obligations=tuple(obligations))
    return Reduced(reduced, tuple(reducer.provisos), tuple(dict.fromkeys(reducer.steps)))


class _Reducer:
    def __init__(self, has_zeros: bool) -> None:
        self.has_zeros = has_zeros
        self.provisos: list[sp.Basic] = []
        self.steps: list[str] = []

    def limit(self, node: sp.Limit) -> sp.Expr:
        body, variable, point = node.args[:3]
        if not self._degenerates(body, variable, point):
            return self._by_continuity(body, variable, point)
        coefficient, order = self._leading(self._in_small(body, variable))
        if order < 0:
            self.provisos.append(coefficient > 0)
        return sp.S.Zero if order > 0 else coefficient if order == 0 else sp.oo

    def rate(self, rate: Rate) -> Comparison:
        ratio = rate.left / rate.right
        if self._degenerates(ratio, rate.variable, rate.point):
            coefficient, order = self._leading(self._in_small(ratio, rate.variable))
        else:
            coefficient, order = self._by_continuity(ratio, rate.variable, rate.point), 0
        self.steps.append(f"The ratio of the two sides has order {order} in the small variable.")
        if rate.kind == "~" and order == 0:
            return Comparison(coefficient, sp.S.One, "==")
        holds = {
            "~": False,
            "O": order >= 0,
            "o": order > 0,
            "Omega": order <= 0,
            "Theta": order == 0,
        }
        if not (holds[rate.kind] and rate.kind in "Oo"):
            self.provisos.append(sp.Ne(coefficient, 0))
        return Comparison(sp.S(int(bool(holds[rate.kind]))), sp.S.One, "==")

    def eventually(self, condition: sp.Basic, variable: sp.Symbol, point: sp.Expr) -> None:
        """Require a condition near the limit, through the sign of its leading term."""
        if not isinstance(condition, sp.core.relational.Relational) or isinstance(condition, sp.Eq):
            raise NoReduction
        difference = condition.lhs - condition.rhs
        if EIGENVALUE in difference.free_symbols and difference.is_positive:
            return
        if self._degenerates(difference, variable, point):
            value = self._leading(self._in_small(difference, variable))[0]
        else:
            value = self._by_continuity(difference, variable, point)
        self.provisos.append(
            sp.Rel(value, 0, condition.rel_op.replace(">=", ">").replace("<=", "<"))
        )

    def _degenerates(self, body: sp.Expr, variable: sp.Symbol, point: sp.Expr) -> bool:
        moving = (root for root in body.atoms(EffectiveRidge) if root.has(variable))
        return point is sp.oo and any(sp.Tuple(*r.args[:2]).has(variable) for r in moving)

    def _by_continuity(self, body: sp.Expr, variable: sp.Symbol, point: sp.Expr) -> sp.Expr:
        outer = {node: sp.Dummy(real=True) for node in body.atoms(EigenvalueBinder)}
        skeleton = body.xreplace(outer)
        if skeleton.atoms(sp.Function) - skeleton.atoms(sp.exp, sp.log, sp.Abs) or skeleton.has(
            sp.Sum, sp.Integral
        ):
            raise NoReduction
        if point is -sp.oo or any(power.exp.free_symbols for power in skeleton.atoms(sp.Pow)):
            raise NoReduction
        moved = 1 / _SMALL if point is sp.oo else point + _SMALL
        skeleton = sp.together(skeleton.xreplace({variable: moved}))
        limits = {
            name: self._continued(node, variable, point)
            for node, name in outer.items()
            if skeleton.has(name)
        }
        limits[_SMALL] = sp.S.Zero
        free = sp.Dummy(real=True)
        try:
            conditions = (o.condition for o in obligations_of(skeleton.xreplace({_SMALL: free})))
            self.provisos += [c.xreplace({**limits, free: sp.S.Zero}) for c in conditions]
        except TypeError:  # sympy refuses to compare a value that is not a number
            raise NoReduction from None
        value = skeleton.xreplace(limits)
        if value.has(sp.nan, sp.zoo):
            raise NoReduction
        self.steps.append(
            f"The fixed point and the sums are continuous as {variable.name} -> {point}."
        )
        return value

    def _continued(self, node: sp.Expr, variable: sp.Symbol, point: sp.Expr) -> sp.Expr:
        for part in (part for part in node.atoms(EigenvalueBinder) if part.has(variable)):
            if isinstance(part, EffectiveRidge):
                lam, n, p = part.args[:3]
                allowed = (p,) if point is sp.oo else (lam, n, p)
                moving = [argument for argument in part.args if argument.has(variable)]
                if moving != [variable] or variable not in allowed:
                    raise NoReduction
                self.provisos.append(
                    sp.true if point is sp.oo else point >= 0 if variable == lam else point > 0
                )
            else:
                shielded = part.summand.xreplace(
                    {r: sp.Dummy(nonnegative=True) for r in part.atoms(EffectiveRidge)}
                )
                tame = shielded.is_rational_function() and not obligations_of(shielded)
                endless = part.dimension is sp.oo and not (point is sp.oo or point.is_positive)
                if (
                    part.dimension.has(variable)
                    or shielded.has(variable)
                    or not tame
                    or endless
                    or self.has_zeros
                ):
                    raise NoReduction
        return node.xreplace({variable: point})

    def _in_small(self, body: sp.Expr, variable: sp.Symbol) -> sp.Expr:
        """The body as lam or n grows, in a variable that tends to 0 from above."""
        moving = [root for root in body.atoms(EffectiveRidge) if root.has(variable)]
        if len(moving) != 1 or self.has_zeros:
            raise NoReduction
        (root,) = moving
        lam, _, p, d, shape = root.args
        if (
            d is sp.oo
            or not shape.is_positive
            or [a for a in root.args if a.has(variable)] != [variable]
        ):
            raise NoReduction
        if variable == lam:
            self.steps.append(
                "lam grows with the fixed point, whose inverse is the small variable."
            )
            return body.xreplace({root: 1 / _SMALL, variable: root.penalty(1 / _SMALL)})
        if p is sp.oo and lam.is_zero:
            self.steps.append(
                "At lam = 0 the fixed point is 0 once n >= d; the small variable is 1/n."
            )
            return body.xreplace({root: sp.S.Zero, variable: 1 / _SMALL})
        if p is not sp.oo or not lam.is_positive:
            raise NoReduction
        self.steps.append("n = lam/kappa + df1 grows as kappa, the small variable, tends to 0.")
        return body.xreplace(
            {root: _SMALL, variable: lam / _SMALL + root.degrees_of_freedom(_SMALL)}
        )

    def _leading(self, body: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """c and e with body = (c + o(1)) small^e. The c may be 0."""
        if not body.has(_SMALL):
            return body, sp.S.Zero
        if body.is_Mul:
            coefficients, orders = zip(*map(self._leading, body.args), strict=True)
            return sp.Mul(*coefficients), sp.Add(*orders)
        if body.is_Pow and body.exp.is_Rational:
            coefficient, order = self._leading(body.base)
            if not (body.exp.is_Integer and body.exp > 0):
                self.provisos.append(
                    sp.Ne(coefficient, 0) if body.exp.is_Integer else coefficient > 0
                )
            return coefficient**body.exp, order * body.exp
        for terms in range(1, _MOST_TERMS + 1):
            if found := self._by_series(body, terms):
                return found
        if not body.is_Add:
            raise NoReduction
        parts = [self._leading(term) for term in body.args]
        lowest = min(order for _, order in parts)
        return sp.Add(*(c for c, order in parts if order == lowest)), lowest

    def _by_series(self, body: sp.Expr, terms: int) -> tuple[sp.Expr, sp.Expr] | None:
        remainders: list[sp.Symbol] = []

        def expand(node: SpectralSum) -> sp.Expr:
            if not node.has(_SMALL):
                return node
            remainders.append(sp.Dummy(real=True))
            return _taylor(node, terms, remainders[-1])

        expanded = rewrite_nodes(body, SpectralSum, expand)
        letters = {node: sp.Dummy(real=True) for node in expanded.atoms(EigenvalueBinder)}
        fraction = expanded.xreplace(letters)
        if not fraction.is_rational_function(_SMALL, *remainders):
            return None
        (top, high), (bottom, low) = map(_lowest_term, sp.fraction(sp.together(fraction)))
        if sp.Tuple(top, bottom).has(*remainders):
            return None
        back = {letter: node for node, letter in letters.items()}
        self.provisos.append(sp.Ne(bottom.xreplace(back), 0))
        return sp.cancel(top / bottom).xreplace(back), high - low


def _lowest_term(polynomial: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    coefficient, order = sp.S.One, sp.S.Zero
    for factor in sp.Mul.make_args(polynomial):
        base, power = factor.as_base_exp() if factor.has(_SMALL) else (factor, 1)
        (degree,), lowest = sp.Poly(base, _SMALL).terms()[-1]
        coefficient, order = coefficient * lowest**power, order + degree * power
    return coefficient, order


def _taylor(node: SpectralSum, terms: int, remainder: sp.Symbol) -> sp.Expr:
    """The first `terms` terms of a sum's series in the small variable, and a bounded remainder."""
    summand = sp.cancel(node.summand)
    if node.summand.has(EigenvalueBinder) or not summand.is_rational_function(_SMALL):
        raise NoReduction
    (_, high), (bottom, low) = map(_lowest_term, sp.fraction(summand))
    if not (bottom.is_positive or bottom.is_negative):
        raise NoReduction
    regular, series = sp.cancel(summand / _SMALL ** (high - low)), remainder * _SMALL**terms
    for order in range(terms):
        coefficient = sp.expand(regular.xreplace({_SMALL: sp.S.Zero}))
        series += node.linear(coefficient, node.dimension) * _SMALL**order
        regular = sp.together(regular.diff(_SMALL) / (order + 1))
    counts = {
        c: c.dimension for c in series.atoms(SpectralSum) if c == SpectralTrace(1, c.dimension)
    }
    return series.xreplace(counts) * _SMALL ** (high - low)
