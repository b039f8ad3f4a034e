"""A ball that certainly holds the value of an expression, at a point or over a box."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from types import MappingProxyType
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq, fmpz_poly

from numeric.balls import balls
from numeric.balls.balls import UNKNOWN, BallFunction, monotone
from numeric.balls.errors import Divergent, Undefined, Unsupported
from numeric.balls.rationals import Rationals
from symbolic.core.evident import may_be_infinite
from symbolic.core.infinities import InfiniteSign
from symbolic.core.nodes import with_nodes
from symbolic.core.relations import INFINITE, SIGNS_ALLOWED

__all__ = ["Divergent", "Encloser", "Rule", "Rules", "Undefined", "Unsupported", "enclose"]

Values = Mapping[sp.Symbol, Any]  # exact sympy constants, or balls
Rule = Callable[[Any, "Encloser"], Any]  # a ball; for a kind of condition, as `Encloser.holds`
Rules = Mapping[type, Rule]
NO_RULES: Rules = MappingProxyType({})


@dataclass(frozen=True)
class ExactRule:
    """A rule whose `value` is a rational wherever it can be, so that ties are decided."""

    value: Callable[[Any, "Encloser"], fmpq | arb]

    def __call__(self, node: Any, of: "Encloser") -> arb:
        return arb(self.value(node, of))


def enclose(expression: sp.Expr, point: Values, *, bits: int, rules: Rules = NO_RULES) -> arb:
    """A ball that holds the value at every point of `point`, computed with `bits` of precision.

    A ball that is not finite means "cannot tell", also about being defined. `rules` adds kinds
    of nodes. Raises `Undefined` if there certainly is no real value.

    >>> x = sp.Symbol("x")
    >>> enclose(sp.exp(x) - 1, {x: sp.Rational(1, 10)}, bits=64).str(10, radius=False)
    '0.1051709181'
    """
    with ctx.workprec(bits):
        return Encloser(point, bits=bits, rules=rules)(expression)


class Encloser:
    """Encloses expressions at one point, each shared part once. Call it under `ctx.workprec`."""

    def __init__(self, point: Values, *, bits: int, rules: Rules = NO_RULES) -> None:
        self.point, self.bits, self.rules = point, bits, rules
        self._known: dict[sp.Basic, arb] = {}
        self._infinite: dict[sp.Basic, int] = {}

    def __call__(self, node: sp.Expr) -> arb:
        value = self._known.get(node)
        if value is None:
            kind = type(node)
            rule = self.rules.get(kind) or _RULES.get(kind) or self._inherited_rule(kind)
            value = self._known[node] = rule(node, self)
        return value

    def _inherited_rule(self, kind: type) -> Rule:
        for parent in kind.__mro__:
            if rule := self.rules.get(parent) or _RULES.get(parent):
                return rule
        raise Unsupported(f"{kind.__name__} cannot be evaluated numerically")

    def at(self, values: Values) -> "Encloser":
        """An encloser for the same point with further symbols fixed."""
        return Encloser({**self.point, **values}, bits=self.bits, rules=self.rules)

    @cached_property
    def rational(self) -> Rationals:
        """Gives the exact value of an expression as an `fmpq`, or None."""
        return Rationals(self.point, self.holds, self._by_exact_rule)

    def _by_exact_rule(self, node: sp.Basic) -> fmpq | arb | None:
        rule = self.rules.get(type(node))
        return rule.value(node, self) if isinstance(rule, ExactRule) else None

    def sharp(self, node: sp.Expr) -> arb:
        """The enclosure, without rounding error if the value is known to be a whole number."""
        ball = self(node)
        if not ball.is_exact() and ball.contains_integer():
            exact = self.rational(node)
            if exact is not None:
                return arb(exact.p) if exact.q == 1 else arb(exact)
        return ball

    def _may_be_infinite(self, node: sp.Expr) -> bool:
        return may_be_infinite(node) or self.point.get(node) is sp.oo

    def infinite_sign(self, node: sp.Expr) -> int | None:
        """1 for oo, -1 for -oo, 0 if it is finite; None if that is not certain."""
        from numeric.balls.infinities import infinite_sign

        if node not in self._infinite and (sign := infinite_sign(node, self)) != 0:
            if sign is None:
                return None
            # From here on it is enclosed as oo itself is.
            self._infinite[node], self._known[node] = sign, UNKNOWN
        return self._infinite.get(node, 0)

    def signs(self, left: sp.Expr, right: sp.Expr = sp.S.Zero) -> set[int] | None:
        """The signs that `left - right` may have; None if a side may be undefined."""
        if self._may_be_infinite(left) or self._may_be_infinite(right):
            first_end, second_end = self.infinite_sign(left), self.infinite_sign(right)
            if first_end is None or second_end is None:
                return None
            if first_end or second_end:
                return {(first_end > second_end) - (first_end < second_end)}
        gap = self(left) - self(right)
        if not gap.is_finite():
            return None
        if (sign := balls.sign_of(gap)) is not None:
            return {sign}
        if (first := self.rational(left)) is not None:
            second = self.rational(right)
            if second is not None:
                return {(first > second) - (first < second)}
        return {0, 1} if gap >= 0 else {-1, 0} if gap <= 0 else {-1, 0, 1}

    def holds(self, condition: sp.Basic) -> bool | None:
        """Whether a condition is true at every point, false at every point, or neither (None)."""
        if condition is sp.true or condition is sp.false:
            return bool(condition)
        if condition.is_Relational:
            signs, allowed = self.signs(*condition.args), SIGNS_ALLOWED[condition.rel_op]
            if signs is None or (signs & allowed and signs - allowed):
                return None
            return signs <= allowed
        if isinstance(condition, sp.And | sp.Or):
            return self._connective(condition.args, decisive=isinstance(condition, sp.Or))
        if isinstance(condition, sp.Not):
            inner = self.holds(condition.args[0])
            return None if inner is None else not inner
        if isinstance(condition, sp.ITE):
            return self.holds(condition.to_nnf())
        if rule := self.rules.get(type(condition)):
            holds: bool | None = rule(condition, self)
            return holds
        raise Unsupported(f"{type(condition).__name__} is not a condition on numbers")

    def _connective(self, parts: tuple[sp.Basic, ...], *, decisive: bool) -> bool | None:
        """`or` if `decisive` is True, else `and`. A decisive part outweighs an undefined one."""
        outcome: bool | None = not decisive
        failure = None
        for part in parts:
            try:
                value = self.holds(part)
            except Undefined as error:
                failure = error
                continue
            if value is decisive:
                return decisive
            if value is None:
                outcome = None
        if failure and outcome is not None:
            raise failure
        return outcome


def _symbol(node: sp.Symbol, of: Encloser) -> arb:
    if node not in of.point:
        raise Unsupported(f"{node} has no value")
    value = of.point[node]
    return of(value) if isinstance(value, sp.Basic) else arb(value)


def _not_real(node: sp.Expr, _: Encloser) -> arb:
    raise Undefined(f"{node} is not a real number")


def _power(node: sp.Pow, of: Encloser) -> arb:
    base, exponent = node.args
    value = of(base)
    if value.contains(0):
        value = of.sharp(base)
    if exponent.is_Integer:
        return balls.whole_power(value, exponent.p)
    if value.contains(0) and value.is_finite() and base.is_nonnegative:
        value = value.nonnegative_part()
    if exponent is sp.S.Half:
        return balls.sqrt(value)
    if value > 0:
        return balls.real_power(value, of(exponent))
    power = of.sharp(exponent)
    if power.is_integer() and abs(power) < 2**4096:
        return balls.whole_power(value, int(power.unique_fmpz()))
    return balls.real_power(value, power)


def _smooth(function: BallFunction) -> Rule:
    return lambda node, of: function(of(node.args[0]))


def _sensitive(function: Callable[..., arb]) -> Rule:
    """The rule for a function that jumps, ends or has a pole at whole numbers."""

    def rule(node: sp.Expr, of: Encloser) -> arb:
        arguments = [of.sharp(argument) for argument in node.args]
        return function(*arguments) if all(a.is_finite() for a in arguments) else UNKNOWN

    return rule


def _defined(function: BallFunction) -> BallFunction:
    """Arb bounds sin(nan) by 1, which would hide that the argument may be undefined."""
    return lambda x: function(x) if x.is_finite() else UNKNOWN


def _extremum(choose: Callable[[arb, arb], arb], neutral: sp.Expr) -> Rule:
    def rule(node: sp.Expr, of: Encloser) -> arb:
        values = [of(part) for part in node.args if of.point.get(part, part) is not neutral]
        return reduce(choose, values) if values and all(v.is_finite() for v in values) else UNKNOWN

    return rule


def _piecewise(node: sp.Piecewise, of: Encloser) -> arb:
    possible: list[arb] = []
    for value, condition in node.args:
        holds = of.holds(condition)
        if holds is False:
            continue
        if holds and not possible:
            return of(value)
        try:
            possible.append(of(value))
        except Undefined:
            return UNKNOWN
        if holds:
            return reduce(arb.union, possible)
        if any(of.signs(*part.args) is None for part in condition.atoms(sp.Rel)):
            return UNKNOWN
    if possible:
        return UNKNOWN
    raise Undefined("no case applies")


def _impulse(x: arb, *_: arb) -> arb:
    if x.is_zero():
        raise Undefined("a derivative at a kink or a jump")
    return UNKNOWN if x.contains(0) else arb(0)


def _derivative(node: sp.Derivative, of: Encloser) -> arb:
    """The derivatives that sympy leaves unevaluated."""
    function, (variable, order), *others = node.args
    argument = function.args[0] if function.args else None
    if not others and argument == variable:
        if isinstance(function, sp.zeta) and not any(a.has(variable) for a in function.args[1:]):
            shift = of(function.args[1]) if function.args[1:] else arb(1)
            return balls.zeta(of.sharp(variable), shift, int(order))
        if isinstance(function, sp.floor | sp.ceiling):
            return UNKNOWN if of(variable).contains_integer() else arb(0)
    if isinstance(function, sp.sign):
        return _impulse(of.sharp(argument))
    evaluated = node.doit(deep=False)
    if evaluated == node:
        raise Unsupported(f"the derivative of {type(function).__name__} cannot be evaluated")
    return of(evaluated)


def _substitution(node: sp.Subs, of: Encloser) -> arb:
    body, variables, values = node.args
    return of.at(dict(zip(variables, map(of.sharp, values), strict=True)))(body)


def _harmonic(count: arb, order: arb | None = None) -> arb:
    if order is None or order == 1:
        return balls.polygamma(arb(0), count + 1) + arb.const_euler()
    return balls.zeta(order, arb(1)) - balls.zeta(order, count + 1)


def _binder(node: sp.Expr, of: Encloser) -> arb:
    # Sums and integrals evaluate their terms with an Encloser, so they are imported late.
    from numeric.balls.binders import enclose_binder

    return enclose_binder(node, of)


def _infinite_sign(node: InfiniteSign, of: Encloser) -> arb:
    sign = of.infinite_sign(node.args[0])
    return UNKNOWN if sign is None else arb(sign)


def _root(node: sp.CRootOf, _: Encloser) -> arb:
    """sympy numbers the real roots first, in increasing order."""
    roots = fmpz_poly([int(c) for c in reversed(node.poly.all_coeffs())]).complex_roots()
    real = sorted((root.real for root, _ in roots if root.imag.is_zero()), key=arb.mid)
    if node.index >= len(real):
        raise Undefined(f"{node} is not a real number")
    return real[node.index]


_SMOOTH: dict[type, BallFunction] = {
    sp.exp: balls.exp,
    sp.Abs: balls.absolute,
    sp.sin: arb.sin,
    sp.cos: arb.cos,
    sp.tan: arb.tan,
    sp.cot: arb.cot,
    sp.atan: monotone(arb.atan),
    sp.sinh: monotone(arb.sinh),
    sp.cosh: balls.cosh,
    sp.tanh: monotone(arb.tanh),
    sp.coth: arb.coth,
    sp.asinh: monotone(arb.asinh),
    sp.acosh: monotone(arb.acosh),
    sp.atanh: monotone(arb.atanh),
    sp.erf: monotone(arb.erf),
    sp.erfc: monotone(arb.erfc),
    sp.erfi: monotone(arb.erfi),
    sp.Ei: arb.ei,
    sp.Si: arb.si,
    sp.re: lambda x: x,
    sp.conjugate: lambda x: x,
    sp.im: lambda _: arb(0),
}

_SENSITIVE: dict[type, Callable[..., arb]] = {
    sp.asin: balls.on_unit_interval(arb.asin),
    sp.acos: balls.on_unit_interval(arb.acos),
    sp.floor: monotone(arb.floor),
    sp.ceiling: monotone(arb.ceil),
    sp.sign: arb.sgn,
    sp.Heaviside: lambda x, at_zero: at_zero if x.is_zero() else (x.sgn() + 1) / 2,
    sp.DiracDelta: _impulse,
    sp.gamma: balls.gamma,
    sp.factorial: lambda x: balls.gamma(x + 1),
    sp.loggamma: balls.log_gamma,
    sp.polygamma: balls.polygamma,
    sp.binomial: balls.binomial,
    sp.harmonic: _harmonic,
    sp.zeta: lambda s, shift=1: balls.zeta(s, arb(shift)),
    sp.uppergamma: lambda s, x: x.gamma_upper(s),
    sp.lowergamma: lambda s, x: x.gamma_lower(s),
    sp.atan2: arb.atan2,
    sp.log: balls.log,
}

_RULES: dict[type, Rule] = with_nodes(
    {
        sp.Symbol: _symbol,
        sp.Dummy: _symbol,
        **dict.fromkeys(
            (sp.Rational, sp.Integer, *map(type, (sp.S.Zero, sp.S.One, -sp.S.One, sp.S.Half))),
            lambda node, _: balls.ball_of(node),
        ),
        type(sp.pi): lambda *_: arb.pi(),
        type(sp.E): lambda *_: arb.const_e(),
        type(sp.EulerGamma): lambda *_: arb.const_euler(),
        type(sp.Catalan): lambda *_: arb.const_catalan(),
        **dict.fromkeys(map(type, INFINITE), lambda *_: UNKNOWN),
        **dict.fromkeys(map(type, (sp.I, sp.zoo, sp.nan)), _not_real),
        sp.Add: lambda node, of: sum(map(of, node.args)),
        sp.Mul: lambda node, of: math.prod(map(of, node.args)),
        sp.Pow: _power,
        sp.Min: _extremum(arb.min, sp.oo),
        sp.Max: _extremum(arb.max, -sp.oo),
        sp.Piecewise: _piecewise,
        sp.Derivative: _derivative,
        sp.Subs: _substitution,
        sp.CRootOf: _root,
        InfiniteSign: _infinite_sign,
        **dict.fromkeys((sp.Sum, sp.Product, sp.Integral), _binder),
        **{kind: _smooth(_defined(function)) for kind, function in _SMOOTH.items()},
        **{kind: _sensitive(function) for kind, function in _SENSITIVE.items()},
    }
)
