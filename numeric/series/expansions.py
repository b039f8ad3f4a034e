"""Asymptotic expansions whose error is bounded for every x from a stated start on.

An expansion is a short sum of coefficients times monomials, largest first. The coefficients are
exact, so leading terms cancel exactly. Only the last may be a mere ball: it holds all that was
cut off. Where a step cannot be justified from the start on, it raises `Unsupported`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import sympy as sp
from flint import arb

from numeric.balls import balls
from numeric.balls.enclosure import Unsupported
from numeric.series.coefficients import Coefficient, canonical
from numeric.series.monomials import ONE, SCALE, Monomial, logarithms_at

EXACT_TERMS = 4
Part = tuple[Monomial, Coefficient]


@dataclass(frozen=True)
class Expansion:
    start: int
    parts: tuple[Part, ...]

    @staticmethod
    def of(start: int, parts: Iterable[Part]) -> "Expansion":
        """Collect like terms, and fold the smallest into one that is known only by a ball."""
        collected: dict[Monomial, Coefficient] = {}
        for monomial, coefficient in parts:
            known = collected.get(monomial)
            collected[monomial] = coefficient if known is None else known + coefficient
        ordered = sorted(collected.items(), key=lambda part: part[0], reverse=True)
        kept: list[Part] = []
        for position, (monomial, coefficient) in enumerate(ordered):
            if coefficient.exact is None or len(kept) == EXACT_TERMS:
                folded = _relative_values(ordered[position:], monomial, start)
                kept.append((monomial, Coefficient(folded)))
                break
            if not coefficient.is_zero:
                kept.append((monomial, coefficient))
        if not all(coefficient.ball.is_finite() for _, coefficient in kept):
            raise Unsupported(f"the remainder has no bound from {start} on")
        return Expansion(start, tuple(kept))

    @property
    def _lead(self) -> Monomial:
        return self.parts[0][0] if self.parts else ONE

    def _single(self, coefficient: Coefficient, monomial: Monomial = ONE) -> "Expansion":
        return Expansion.of(self.start, [(monomial, coefficient)])

    def __add__(self, other: "Expansion") -> "Expansion":
        return Expansion.of(self.start, self.parts + other.parts)

    def __mul__(self, other: "Expansion") -> "Expansion":
        products = ((m * n, a * b) for m, a in self.parts for n, b in other.parts)
        return Expansion.of(self.start, products)

    def sign(self) -> int | None:
        """The sign that it has for every x from the start on, if one is certain."""
        return balls.sign_of(_relative_values(self.parts, self._lead, self.start))

    def over(self, x: arb) -> arb:
        """Its values over a ball that is not before the start."""
        return self.relative_over(x) * self._lead.at(logarithms_at(x))

    def relative_over(self, x: arb) -> arb:
        """The same divided by the leading monomial: it has the same sign, and varies far less."""
        logarithms = logarithms_at(x)
        return sum((c.ball * (m / self._lead).at(logarithms) for m, c in self.parts), arb(0))

    def power(self, exponent: Coefficient) -> "Expansion":
        """A constant power of a positive expansion."""
        monomial, lead, small = self._factored()
        binomials = [Coefficient.of(1)]
        for n in range(EXACT_TERMS + 1):
            factor = (exponent + Coefficient.of(-n)) * Coefficient.of(sp.Rational(1, n + 1))
            binomials.append(binomials[-1] * factor)
        series = small._taylor(
            binomials.__getitem__, lambda u, n: balls.real_power(1 + u, exponent.ball - n)
        )
        scale = lead.apply(
            lambda ball: balls.real_power(ball, exponent.ball), lambda c: c**exponent.exact
        )
        return self._single(scale, monomial**exponent.exact) * series

    def log(self) -> "Expansion":
        monomial, lead, small = self._factored()
        series = small._taylor(
            lambda n: Coefficient.of(sp.Rational((-1) ** (n + 1), n) if n else 0),
            lambda u, n: balls.whole_power(1 + u, -n),
        )
        leading = [*monomial.logarithm(), (ONE, lead.apply(balls.log, sp.log))]
        return Expansion.of(self.start, [*leading, *series.parts])

    def exp(self) -> "Expansion":
        large = {m: c for m, c in self.parts if m.trend >= 0}
        constant = large.pop(ONE, Coefficient.of(0))
        exponents = [large.pop(m, Coefficient.of(0)).exact for m in SCALE]
        if large or None in exponents:
            raise Unsupported("an exponential grows or falls unlike any monomial")
        small = Expansion(self.start, tuple(part for part in self.parts if part[0].trend < 0))
        series = small._taylor(
            lambda n: Coefficient.of(1 / sp.factorial(n)), lambda u, _: balls.exp(u)
        )
        monomial = Monomial((*map(canonical, exponents), sp.S.Zero))
        return self._single(constant.apply(balls.exp, sp.exp), monomial) * series

    def _factored(self) -> tuple[Monomial, Coefficient, "Expansion"]:
        """m, c and u with self = c m (1 + u), where c > 0, u > -1, and u tends to 0."""
        if self.sign() != 1:
            raise Unsupported(f"an argument is not certainly positive from {self.start} on")
        (monomial, lead), *rest = self.parts
        inverse = lead.apply(lambda ball: 1 / ball, lambda c: 1 / c)
        small = tuple((m / monomial, c * inverse) for m, c in rest)
        return monomial, lead, Expansion(self.start, small)

    def _taylor(
        self, coefficient: Callable[[int], Coefficient], stretch: Callable[[arb, int], arb]
    ) -> "Expansion":
        """f(self) for a decaying expansion, by Taylor's theorem with Lagrange's remainder.

        f^(n)(u) / n! is `coefficient(n)` at u = 0, and `stretch(u, n)` times that elsewhere.
        """
        between = _relative_values(self.parts, ONE, self.start).union(0)
        if not abs(between) < 1:
            raise Unsupported(f"a decaying term is not yet small at {self.start}")
        order = EXACT_TERMS + 1
        total = self._single(coefficient(order) * Coefficient(stretch(between, order)))
        for n in reversed(range(order)):
            total = total * self + self._single(coefficient(n))
        return total


def _relative_values(parts: Iterable[Part], unit: Monomial, start: int) -> arb:
    """All values, for x >= start, of the sum of the parts divided by `unit`."""
    return sum((c.ball * (m / unit).beyond(start) for m, c in parts), arb(0))
