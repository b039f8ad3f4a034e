"""The functions exp(rate x) x^power log(x)^logs, ordered by their growth."""

from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from flint import arb, ctx

from numeric.precision import balls
from numeric.precision.enclosure import Unsupported, enclose
from numeric.series.coefficients import Coefficient, canonical


@lru_cache(maxsize=4096)
def _enclosed(constant: sp.Expr, bits: int) -> arb:
    return enclose(constant, {}, bits=bits)


@dataclass(frozen=True)
class Monomial:
    """The exponents are exact constants in `canonical` form, so equal ones compare equal."""

    rate: sp.Expr = sp.S.Zero
    power: sp.Expr = sp.S.Zero
    logs: sp.Expr = sp.S.Zero

    def __mul__(self, other: "Monomial") -> "Monomial":
        return Monomial(self.rate + other.rate, self.power + other.power, self.logs + other.logs)

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return Monomial(self.rate - other.rate, self.power - other.power, self.logs - other.logs)

    def __pow__(self, exponent: sp.Expr) -> "Monomial":
        return Monomial(*(canonical(exponent * part) for part in self._exponents))

    def __lt__(self, other: "Monomial") -> bool:
        return (self / other).trend < 0

    @property
    def _exponents(self) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
        return self.rate, self.power, self.logs

    def _balls(self) -> tuple[arb, ...]:
        return tuple(_enclosed(part, ctx.prec) for part in self._exponents)

    def coefficients(self) -> tuple[Coefficient, ...]:
        """The three exponents, which are the coefficients of its logarithm."""
        return tuple(map(Coefficient, self._balls(), self._exponents))

    @property
    def trend(self) -> int:
        """1 if it tends to infinity, -1 if it tends to zero, 0 if it is constant."""
        for part in self._exponents:
            if part != 0:
                sign = balls.sign_of(_enclosed(part, ctx.prec))
                if not sign:
                    raise Unsupported("two rates of growth are too close to tell apart")
                return sign
        return 0

    def over(self, x: arb) -> arb:
        """Its values over a ball of x > 1."""
        rate, power, logs = self._balls()
        log_x = balls.log(x)
        return balls.exp(rate * x + power * log_x + logs * balls.log(log_x))

    def beyond(self, start: int) -> arb:
        """Its values for all x >= start > 1; not finite unless it certainly never rises there."""
        if self.trend == 0:
            return arb(1)
        rate, power, logs = self._balls()
        # x times the logarithmic derivative is rate x + power + logs / log(x).
        if not (rate <= 0 and rate * start + power + logs.max(0) / arb(start).log() <= 0):
            return balls.UNKNOWN
        return arb(0).union(self.over(arb(start))).nonnegative_part()

    def formula(self, x: sp.Symbol) -> sp.Expr:
        return sp.exp(self.rate) ** x * x**self.power * sp.log(x) ** self.logs


ONE = Monomial()
X = Monomial(power=sp.S.One)
LOG_X = Monomial(logs=sp.S.One)
