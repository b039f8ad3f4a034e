"""The envelope of an expression on a ray: interval arithmetic that reaches infinity."""

from functools import lru_cache, reduce

import sympy as sp
from flint import arb, fmpq

from numeric.balls import balls
from numeric.balls.enclosure import Encloser, Unsupported, Values
from numeric.balls.growth import (
    LOG,
    LOG_LOG,
    LOG_LOG_LOG,
    Envelope,
    Number,
    Ray,
    RayTerm,
    Scale,
    combine,
    trend,
    up_to,
)

_Y, _P = sp.Dummy("y", real=True), sp.Dummy("p", real=True)
_ZERO = fmpq(0)
_ONE = RayTerm(fmpq(1))
_SMOOTH = (sp.sin, sp.cos, sp.tan, sp.atan, sp.erf, sp.erfc, sp.gamma, sp.loggamma, sp.zeta)
_LARGEST_EXPANDED_POWER = 16


class NoEnvelope(Unsupported):
    """No envelope was found on this ray. One may exist further out."""


@lru_cache(maxsize=256)
def _taylor_coefficient(function: sp.Expr, order: int) -> sp.Expr:
    return sp.powsimp(function.diff(_Y, order)) / sp.factorial(order)


class Enveloper:
    """Envelopes in `variable`, with the other symbols at their values in `of`."""

    # Up to this share of its first term, the rest of a sum goes into a Taylor series.
    _LARGEST_OFFSET = 0.25

    def __init__(self, variable: sp.Symbol, ray: Ray, of: Encloser) -> None:
        self._variable, self._ray, self._of = variable, ray, of
        self._known: dict[sp.Basic, Envelope] = {variable: [RayTerm(fmpq(1), {LOG: fmpq(1)})]}

    def __call__(self, node: sp.Expr) -> Envelope:
        if node not in self._known:
            envelope = self._compute(node)
            numbers = (n for term in envelope for n in (term.coefficient, *term.growth.values()))
            if not all(arb(number).is_finite() for number in numbers):
                raise NoEnvelope
            self._known[node] = envelope
        return self._known[node]

    def _compute(self, node: sp.Expr) -> Envelope:
        if self._variable not in node.free_symbols:
            return self._ray.add([RayTerm(self._number(node, self._of))])
        if node.is_Add:
            return self._ray.add(term for part in node.args for term in self(part))
        if node.is_Mul:
            return reduce(self._ray.multiply, map(self, node.args))
        if node.is_Pow:
            return self._general_power(*node.args)
        if isinstance(node, sp.exp):
            return self._exp(self(node.args[0]))
        if isinstance(node, sp.log):
            return self._log(self(node.args[0]))
        if isinstance(node, sp.Abs):
            return self._absolute(self(node.args[0]))
        if isinstance(node, _SMOOTH) and len(node.args) == 1:
            return self._smooth(node)
        return self(self._rewritten(node))

    def _number(self, node: sp.Expr, of: Encloser) -> Number:
        exact = of.rational(node)
        return of(node) if exact is None else exact

    def _fraction(self) -> sp.Dummy:
        """A new symbol for an unknown number between 0 and 1, which may vary along the ray."""
        symbol = sp.Dummy("fraction", real=True)
        self._known[symbol] = [RayTerm(up_to(arb(1)))]
        self._of = self._of.at({symbol: up_to(arb(1))})
        return symbol

    def _sign(self, node: sp.Expr) -> int:
        sign = balls.sign_of(arb(self._ray.collapse(self(node)).coefficient))
        if sign is None:
            raise NoEnvelope
        return sign

    def _rewritten(self, node: sp.Expr) -> sp.Expr:
        u = node.args[0]
        match node:
            case sp.sinh() | sp.cosh() | sp.tanh() | sp.coth():
                return node.rewrite(sp.exp, deep=False)
            case sp.factorial():
                return sp.gamma(u + 1)
            case sp.binomial():
                return sp.gamma(u + 1) / sp.gamma(node.args[1] + 1) / sp.gamma(u - node.args[1] + 1)
            case sp.asin():
                return 2 * sp.atan(u / (1 + sp.sqrt(1 - u**2)))
            case sp.acos():
                return sp.pi / 2 - sp.asin(u)
            case sp.floor():
                return u - self._fraction()
            case sp.ceiling():
                return u + self._fraction()
            case sp.sign():
                return sp.Integer(self._sign(u))
            case sp.Max() | sp.Min():
                wanted = 1 if isinstance(node, sp.Max) else -1
                return reduce(lambda a, b: a if self._sign(a - b) == wanted else b, node.args)
            case sp.Piecewise():
                for value, condition in node.args:
                    relations = condition.atoms(sp.Rel)
                    truths = {r: r.func(self._sign(r.lhs - r.rhs), 0) for r in relations}
                    if condition.xreplace(truths):
                        return value
        raise NoEnvelope

    def _smooth(self, node: sp.Expr) -> Envelope:
        u = node.args[0]
        argument = self(u)
        if self._ray.values(argument).is_finite():
            if isinstance(node, sp.gamma) and argument and trend(argument[0].growth) < 0:
                return self(sp.gamma(u + 1) / u)
            centre = sum((term.coefficient for term in argument if not term.growth), _ZERO)
            return self._taylor(node.func(_Y), centre, [term for term in argument if term.growth])
        if isinstance(node, sp.sin | sp.cos):
            return [RayTerm(arb(0, 1))]
        return self(self._far_out(node, u, self._sign(u)))

    def _far_out(self, node: sp.Expr, u: sp.Expr, sign: int) -> sp.Expr:
        """Asymptotic series whose remainder is a fraction of the first term left out."""
        tail = sp.exp(-(u**2)) / (u * sp.sqrt(sp.pi)) * (1 - self._fraction() / (2 * u**2))
        match node:
            case sp.atan():
                return sign * sp.pi / 2 - sp.atan(1 / u)
            case sp.erf():
                return sign - tail
            case sp.erfc():
                return 1 - sign + tail
            case sp.gamma() | sp.loggamma() if sign > 0:
                stirling = (u - sp.S.Half) * sp.log(u) - u + sp.log(2 * sp.pi) / 2
                stirling += 1 / (12 * u) - self._fraction() / (360 * u**3)
                return sp.exp(stirling, evaluate=False) if node.func is sp.gamma else stirling
        raise NoEnvelope

    def _taylor(
        self, function: sp.Expr, centre: Number, offset: Envelope, extra: Values | None = None
    ) -> Envelope:
        """function(centre + offset), with Lagrange's remainder."""
        reach = centre + self._ray.values(offset).union(0)
        terms: Envelope = []
        power = [_ONE]
        for order in range(self._ray.length + 1):
            of = self._of.at({**(extra or {}), _Y: reach if order == self._ray.length else centre})
            terms += [
                RayTerm(self._number(_taylor_coefficient(function, order), of)) * t for t in power
            ]
            if not (power := self._ray.multiply(power, offset)):
                break
        return self._ray.add(terms)

    def _factored(self, envelope: Envelope) -> tuple[RayTerm, Envelope]:
        """The envelope as head * (1 + offset), with a small offset."""
        if envelope and not arb(envelope[0].coefficient).contains(0):
            offset = [term * envelope[0].reciprocal() for term in envelope[1:]]
            if abs(self._ray.values(offset)) < self._LARGEST_OFFSET:
                return envelope[0], offset
        return self._ray.collapse(envelope), []

    def _general_power(self, base: sp.Expr, exponent: sp.Expr) -> Envelope:
        if self._variable not in exponent.free_symbols:
            return self._power(self(base), self._number(exponent, self._of))
        if exponent.is_integer and self._sign(base) < 0:
            return self._ray.multiply([RayTerm(arb(0, 1))], self._general_power(-base, exponent))
        if not self(base) and self._sign(exponent) > 0:
            return []
        return self._exp(self._ray.multiply(self(exponent), self._log(self(base))))

    def _power(self, base: Envelope, exponent: Number) -> Envelope:
        whole = isinstance(exponent, fmpq) and exponent.q == 1
        if whole and 0 <= exponent <= _LARGEST_EXPANDED_POWER:
            return reduce(self._ray.multiply, [base] * int(exponent.p), [_ONE])
        head, offset = self._factored(base)
        if head.coefficient == 0 and not exponent > 0:
            raise NoEnvelope
        size = self._number(_Y**_P, self._of.at({_Y: head.coefficient, _P: exponent}))
        rest = self._taylor(_Y**_P, fmpq(1), offset, {_P: exponent})
        return self._ray.multiply([RayTerm(size, combine({}, head.growth, exponent))], rest)

    def _absolute(self, envelope: Envelope) -> Envelope:
        whole = self._ray.collapse(envelope)
        if sign := balls.sign_of(arb(whole.coefficient)):
            return [term * RayTerm(fmpq(sign)) for term in envelope]
        return [RayTerm(balls.absolute(arb(whole.coefficient)), whole.growth)]

    def _log(self, envelope: Envelope) -> Envelope:
        head, offset = self._factored(envelope)
        if not head.coefficient > 0:
            raise NoEnvelope
        terms = [self._scale_as_term(scale) * RayTerm(rate) for scale, rate in head.growth.items()]
        constant = RayTerm(self._number(sp.log(_Y), self._of.at({_Y: head.coefficient})))
        return self._ray.add([*terms, constant, *self._taylor(sp.log(_Y), fmpq(1), offset)])

    def _scale_as_term(self, scale: Scale) -> RayTerm:
        power, logs, log_logs = scale
        # Terms cannot say log(log(x)). It is log(x)^t for some t between 0 and 1/e.
        logs = logs + log_logs * up_to(1 / arb.const_e()) if log_logs else fmpq(logs)
        return RayTerm(fmpq(1), combine({}, {LOG: fmpq(power), LOG_LOG: logs}))

    def _exp(self, exponent: Envelope) -> Envelope:
        bounded = [term for term in exponent if trend(term.growth) <= 0]
        centre = sum((term.coefficient for term in bounded if not term.growth), _ZERO)
        result = self._taylor(sp.exp(_Y), centre, [term for term in bounded if term.growth])
        for term in exponent:
            if trend(term.growth) > 0:
                result = self._ray.multiply(result, [self._exp_of_large(term)])
        return result

    def _exp_of_large(self, term: RayTerm) -> RayTerm:
        growth = term.growth
        if growth == {LOG_LOG_LOG: 1}:
            return RayTerm(fmpq(1), {LOG_LOG: term.coefficient})
        if set(growth) <= {LOG, LOG_LOG} and all(isinstance(r, fmpq) for r in growth.values()):
            rates = (growth.get(scale, _ZERO) for scale in (LOG, LOG_LOG))
            power, logs = (int(rate.p) if rate.q == 1 else rate for rate in rates)
            return RayTerm(fmpq(1), {(power, logs, 0): term.coefficient})
        # Not a scale. A decay is still bounded by that of a slower, plain power.
        power = fmpq(1) if max(growth) > LOG else _below(arb(growth.get(LOG, 0)) / 2)
        least = 1 / self._ray.peak(combine({LOG: power}, growth, -1))
        if not (term.coefficient < 0 and power > 0 and least > 0):
            raise NoEnvelope
        return RayTerm(up_to(arb(1)), {(power, 0, 0): (term.coefficient * least).upper()})


def _below(ball: arb) -> fmpq:
    exact = balls.rational_of(ball.lower())
    return fmpq(exact.p, exact.q)
