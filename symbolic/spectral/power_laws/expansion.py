"""The leading term of an expression in spectral sums, as one variable approaches its limit."""

from collections.abc import Iterator
from functools import cached_property, reduce
from operator import mul

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Sign
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum, TargetForm
from symbolic.spectral.power_laws.leading import (
    Leading,
    add,
    eventual_sign,
    growth,
    limit_of,
    logarithm,
    raised,
    require_positive,
)
from symbolic.spectral.power_laws.power_laws import PowerLawSums, Shift
from symbolic.spectral.power_laws.sequences import UNWEIGHTED, PowerSequence

_SUMMANDS = (
    "Only sums of powers of the eigenvalue over one power of (eigenvalue + kappa) are derived."
)
_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.tanh, sp.erf, sp.atan)


class LeadingTerms:
    """Leading terms in t -> oo: the variable is t, or `point` + 1/t if the point is finite."""

    def __init__(
        self, sums: PowerLawSums, target: PowerSequence | None, variable: sp.Symbol, point: sp.Expr
    ) -> None:
        self._sums, self._target, self._case = sums, target, sums.case
        self._variable, self._point = variable, point
        self._terms: dict[sp.Expr, Leading] = {}
        self._roots: dict[sp.Expr, Shift] = {}

    def leading(self, expression: sp.Expr) -> Leading:
        if expression not in self._terms:
            self._terms[expression] = self._derive(expression)
        return self._terms[expression]

    def eventually(self, condition: sp.Basic) -> bool:
        """Whether the condition is shown to hold near the limit."""
        if isinstance(condition, sp.And | sp.Or):
            combine = all if isinstance(condition, sp.And) else any
            return combine(self.eventually(part) for part in condition.args)
        if not isinstance(condition, sp.Rel):
            return condition is sp.true
        gap = condition.lhs - condition.rhs
        term = self.leading(gap)
        moves = gap.has(self._variable)
        sign = eventual_sign(term, self._case) if moves else self._case.sign(term.coefficient)
        return bool(condition.func(sign, 0))

    @cached_property
    def _leading_variable(self) -> Leading:
        if self._point.is_infinite:
            return Leading(Sign(self._point), sp.S.One)
        return Leading(sp.S.One, -sp.S.One) if self._point == 0 else Leading(self._point)

    def _derive(self, expression: sp.Expr) -> Leading:
        case = self._case
        if expression == self._variable:
            return self._leading_variable
        if isinstance(expression, EffectiveRidge):
            return self._shift(expression).value
        if isinstance(expression, SpectralSum):
            return self._sum(expression)
        if not expression.has(self._variable, EigenvalueBinder):
            if expression.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
                raise OutOfReach("The claim has an infinite or undefined term.")
            return Leading(expression)
        if expression.is_Add:
            return add([self.leading(term) for term in expression.args], case)
        if expression.is_Mul:
            return reduce(mul, (self.leading(factor) for factor in expression.args))
        if expression.is_Pow and not expression.exp.has(self._variable, EigenvalueBinder):
            return raised(self.leading(expression.base), expression.exp, case)
        return self._function(expression)

    def _function(self, call: sp.Expr) -> Leading:
        case = self._case
        if isinstance(call, sp.Min | sp.Max):
            return self._extreme(call)
        if isinstance(call, (sp.log, sp.Abs, sp.floor, sp.ceiling, *_ENTIRE)):
            inner = self.leading(call.args[0])
            if isinstance(call, sp.log):
                return logarithm(inner, case)
            if isinstance(call, sp.Abs):
                return Leading(sp.S(case.sign(inner.coefficient))) * inner
            if isinstance(call, _ENTIRE) and growth(inner, case) <= 0:
                return Leading(call.func(limit_of(inner, case)))
            if not isinstance(call, _ENTIRE) and growth(inner, case) > 0:
                return inner
        raise OutOfReach(f"{call.func.__name__} of this kind is beyond the power-law calculus.")

    def _extreme(self, call: sp.Expr) -> Leading:
        wanted = 1 if isinstance(call, sp.Max) else -1
        if call.args[:-1] == (0,):  # A term of order 1 for 0 would hide one that vanishes.
            term = self.leading(call.args[-1])
            is_cut = self._case.sign(term.coefficient) == -wanted
            return Leading(sp.S.Zero) * term if is_cut else term
        best = self.leading(call.args[0])
        for other in map(self.leading, call.args[1:]):
            gap = add([other, Leading(-sp.S.One) * best], self._case)
            if eventual_sign(gap, self._case) == wanted:
                best = other
        return best

    def _shift(self, kappa: sp.Expr) -> Shift:
        if not isinstance(kappa, EffectiveRidge):
            return Shift(value=require_positive(self.leading(kappa), self._case, "A shift"))
        if kappa not in self._roots:
            lam, n, p, d, shape = kappa.args
            if d is not sp.oo or shape != EIGENVALUE:
                raise OutOfReach("Power-law exponents need d = oo and the model's own spectrum.")
            self._roots[kappa] = self._sums.fixed_point(
                None if lam == 0 else self.leading(lam),
                self.leading(n),
                None if p is sp.oo else self.leading(p),
            )
        return self._roots[kappa]

    def _sum(self, node: SpectralSum) -> Leading:
        if node.dimension is not sp.oo:
            raise OutOfReach("Power-law exponents need d = oo.")
        terms = [
            self.leading(factor) * self._simple_sum(type(node), a, b, kappa)
            for factor, a, b, kappa in _simple_fractions(node.summand)
        ]
        return add(terms, self._case)

    def _simple_sum(self, kind: type, a: sp.Expr, b: sp.Expr, kappa: sp.Expr) -> Leading:
        if kind is TargetForm and self._target is None:
            raise OutOfReach("Exponents are derived only for a target like c*k^-a.")
        weights = (
            self._target.raised(sp.S(2)) if kind is TargetForm and self._target else UNWEIGHTED
        )
        if sp.Tuple(a, b).has(self._variable, EigenvalueBinder) or self._case.sign(b) < 0:
            raise OutOfReach(_SUMMANDS)
        if self._case.sign(b) == 0:
            return self._sums.moment(weights, a)
        shift = self._shift(kappa)
        direction = growth(shift.value, self._case)
        if direction < 0:
            return self._sums.vanishing(weights, a, b, shift)
        if direction > 0:
            return self._sums.moment(weights, a) * raised(shift.value, -b, self._case)
        self._sums.sigma(weights, a)
        at_limit = EIGENVALUE**a / (EIGENVALUE + shift.value.coefficient) ** b
        return self._sums.convergent(weights, at_limit)


def _simple_fractions(summand: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr, sp.Expr]]:
    """The summand as terms factor * x^a/(x + kappa)^b, each given as (factor, a, b, kappa)."""
    x = EIGENVALUE
    # A nested node binds an eigenvalue of its own, so it is hidden from the algebra.
    hidden = {node: sp.Dummy(positive=True) for node in summand.atoms(EigenvalueBinder)}
    shown = {dummy: node for node, dummy in hidden.items()}
    numerator, denominator = sp.fraction(sp.together(summand.xreplace(hidden)))
    for term in sp.Add.make_args(sp.expand_mul(sp.expand_multinomial(numerator))):
        factor, a, b, shifts = sp.S.One, sp.S.Zero, sp.S.Zero, set()
        for part in sp.Mul.make_args(term / denominator):
            base, exponent = part.as_base_exp()
            if not part.has(x):
                factor *= part
                continue
            slope = base.diff(x)
            if exponent.has(x) or slope.has(x) or not slope.is_positive:
                raise OutOfReach(_SUMMANDS)
            factor *= slope**exponent
            intercept = base.xreplace({x: sp.S.Zero})
            if intercept == 0:
                a += exponent
            else:
                b -= exponent
                shifts.add(intercept / slope)
        if len(shifts) > 1:
            raise OutOfReach(_SUMMANDS)
        kappa = shifts.pop() if shifts else sp.S.Zero
        yield factor.xreplace(shown), a.xreplace(shown), b.xreplace(shown), kappa.xreplace(shown)
