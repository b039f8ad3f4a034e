"""Products of powers of x^x, e^x, x, log(x) and log(log(x)), ordered by their growth."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from flint import arb, ctx

from numeric.balls import balls
from numeric.balls.enclosure import Unsupported, enclose
from numeric.series.coefficients import Coefficient, canonical


@lru_cache(maxsize=4096)
def _enclosed(constant: sp.Expr, bits: int) -> arb:
    return enclose(constant, {}, bits=bits)


def logarithms_at(x: arb) -> tuple[arb, ...]:
    """The logarithms of the five factors of a monomial, over a ball of x > e."""
    log_x = balls.log(x)
    log_log_x = balls.log(log_x)
    return x * log_x, x, log_x, log_log_x, balls.log(log_log_x)


@dataclass(frozen=True)
class Monomial:
    """x^(a x) exp(b x) x^c log(x)^e log(log(x))^f, for the `exponents` (a, b, c, e, f).

    The exponents are exact constants in `canonical` form, so equal ones compare equal.
    """

    exponents: tuple[sp.Expr, ...]

    @staticmethod
    def of(*exponents: int) -> "Monomial":
        return Monomial(tuple(map(sp.Integer, exponents)))

    def __mul__(self, other: "Monomial") -> "Monomial":
        return Monomial(tuple(map(operator.add, self.exponents, other.exponents)))

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return Monomial(tuple(map(operator.sub, self.exponents, other.exponents)))

    def __pow__(self, exponent: sp.Expr) -> "Monomial":
        return Monomial(tuple(canonical(exponent * part) for part in self.exponents))

    def __lt__(self, other: "Monomial") -> bool:
        return (self / other).trend < 0

    def _balls(self) -> list[arb]:
        return [_enclosed(part, ctx.prec) for part in self.exponents]

    def logarithm(self) -> list[tuple["Monomial", Coefficient]]:
        if self.exponents[-1] != 0:
            raise Unsupported("log(log(log(x))) is not among the monomials")
        return list(zip(SCALE, map(Coefficient, self._balls(), self.exponents), strict=False))

    @property
    def trend(self) -> int:
        """1 if it tends to infinity, -1 if it tends to zero, 0 if it is constant."""
        for part in self.exponents:
            if part != 0:
                sign = balls.sign_of(_enclosed(part, ctx.prec))
                if not sign:
                    raise Unsupported("two rates of growth are too close to tell apart")
                return sign
        return 0

    def at(self, logarithms: Sequence[arb]) -> arb:
        """Its values over a ball, given `logarithms_at` that ball."""
        return balls.exp(sum(map(operator.mul, self._balls(), logarithms)))

    def beyond(self, start: int) -> arb:
        """Its values for all x >= start > e; not finite unless it certainly never rises there."""
        if self.trend == 0:
            return arb(1)
        # The slope of its logarithm is a (log x + 1) + b + (c + (e + f / loglog x) / log x) / x.
        # Each partial sum, from the left, stays at most zero once it is, as its divisor grows.
        log_start = arb(start).log()
        a, b, c, e, f = self._balls()
        slope = a * (log_start + 1) + b
        falls = a <= 0 and slope <= 0
        for divisor, exponent in ((arb(start), c), (log_start, e), (log_start.log(), f)):
            slope = slope * divisor + exponent
            falls = falls and slope <= 0
        if not falls:
            return balls.UNKNOWN
        return arb(0).union(self.at(logarithms_at(arb(start)))).nonnegative_part()

    def formula(self, x: sp.Symbol) -> sp.Expr:
        a, b, c, e, f = self.exponents
        return x ** (a * x + c) * sp.exp(b) ** x * sp.log(x) ** e * sp.log(sp.log(x)) ** f


ONE = Monomial.of(0, 0, 0, 0, 0)
X = Monomial.of(0, 0, 1, 0, 0)
# x log(x), x, log(x) and log(log(x)): the logarithms of the first four factors of a monomial.
SCALE = (Monomial.of(0, 0, 1, 1, 0), X, Monomial.of(0, 0, 0, 1, 0), Monomial.of(0, 0, 0, 0, 1))
