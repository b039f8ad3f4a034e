"""Asymptotic expansions whose error is bounded for every x from a stated start on.

They are the envelopes of `numeric.balls.envelopes` with exact constants, so that leading terms
cancel exactly. Where a step cannot be justified from the start on, it raises `Unsupported`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise, takewhile

import sympy as sp
from flint import arb, fmpq

from numeric.balls import balls
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from numeric.balls.envelopes import Enveloper
from numeric.balls.growth import (
    LOG_LOG,
    LOG_LOG_LOG,
    Envelope,
    Growth,
    Number,
    Ray,
    RayTerm,
    Scale,
    combine,
)
from numeric.series.coefficients import Exact, exact_value

# Four exact terms, and one that holds all that was cut off.
_LENGTH = 5


@dataclass(frozen=True)
class Expansion:
    """A sum of `terms` on a ray, each of which certainly outgrows the next."""

    ray: Ray
    terms: Envelope

    @property
    def lead(self) -> RayTerm:
        return self.terms[0] if self.terms else RayTerm(fmpq(0))

    @property
    def _relative(self) -> Envelope:
        return [RayTerm(t.coefficient, combine(t.growth, self.lead.growth, -1)) for t in self.terms]

    def sign(self) -> int | None:
        """The sign that it has for every x from the start on, if one is certain."""
        return balls.sign_of(self.ray.values(self._relative))

    def over(self, x: arb) -> arb:
        """Its values over a ball that is not before the start."""
        return self.relative_over(x) * Ray(x).at_start(self.lead.growth)

    def relative_over(self, x: arb) -> arb:
        """The same divided by the leading growth: it has the same sign, and varies far less."""
        there = Ray(x)
        return sum((t.coefficient * there.at_start(t.growth) for t in self._relative), arb(0))


def certain_trend(growth: Growth) -> int:
    """1 if it tends to infinity, -1 if it tends to zero, 0 if it is constant."""
    sign = balls.sign_of(arb(growth[max(growth)])) if growth else 0
    if sign is None:
        raise Unsupported("two rates of growth are too close to tell apart")
    return sign


def growth_formula(growth: Growth, x: sp.Symbol) -> sp.Expr:
    product, log_log = sp.S.One, sp.log(sp.log(x))
    for scale, rate in growth.items():
        sizes = zip((x, sp.log(x), log_log), map(exact_value, scale), strict=True)
        size = sp.log(log_log) if scale == LOG_LOG_LOG else sp.prod(a**b for a, b in sizes)
        product *= sp.exp(size) ** exact_value(rate)
    return product


class _ExactRay(Ray):
    def add(self, terms: Iterable[RayTerm]) -> Envelope:
        """What follows a merely enclosed term can cancel no more, so that term takes it in."""
        merged = super().add(terms)
        exact = list(takewhile(lambda term: isinstance(term.coefficient, fmpq | Exact), merged))
        return [*exact, self.collapse(rest)] if (rest := merged[len(exact) :]) else exact


class ExactEnveloper(Enveloper):
    """Expands for `variable >= start`, each shared part once. Call it under `ctx.workprec`.

    `slacks` gives a ball for each further symbol, which may move within it as the variable does.
    """

    _LARGEST_OFFSET = 1.0

    def __init__(
        self, variable: sp.Symbol, start: int, slacks: Mapping[sp.Symbol, arb], *, bits: int
    ) -> None:
        super().__init__(variable, _ExactRay(start, _LENGTH), Encloser({}, bits=bits))
        self._slacks = slacks

    def expansion(self, node: sp.Expr) -> Expansion:
        self._of = self._of.at(self._slacks)
        try:
            terms = self(node)
        except Undefined as error:
            raise Unsupported(str(error)) from None
        if any(certain_trend(combine(a.growth, b.growth, -1)) <= 0 for a, b in pairwise(terms)):
            raise Unsupported("the terms are not in their order of growth")
        return Expansion(self._ray, terms)

    def _compute(self, node: sp.Expr) -> Envelope:
        terms = super()._compute(node)
        if any(exact_value(rate) is None for term in terms for rate in term.growth.values()):
            raise Unsupported("a rate of growth is not known exactly")
        return terms

    def _number(self, node: sp.Expr, of: Encloser) -> Number:
        number = super()._number(node, of)
        values = {symbol: exact_value(of.point[symbol]) for symbol in node.free_symbols}
        if isinstance(number, fmpq) or not number.is_finite() or None in values.values():
            return number
        return Exact.of(number, node.xreplace(values))

    def _factored(self, envelope: Envelope) -> tuple[RayTerm, Envelope]:
        """A merely enclosed head would cancel against nothing, so a large offset is refused."""
        head, offset = super()._factored(envelope)
        if len(envelope) > 1 and not offset:
            raise Unsupported("a decaying term is not yet small")
        return head, offset

    def _scale_as_term(self, scale: Scale) -> RayTerm:
        if scale == LOG_LOG_LOG:
            raise Unsupported("log(log(log(x))) is not among the terms")
        if scale == LOG_LOG:
            return RayTerm(fmpq(1), {LOG_LOG_LOG: fmpq(1)})
        return super()._scale_as_term(scale)
