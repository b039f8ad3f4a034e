"""Orders of growth as a variable tends to infinity, with exponents that may be symbolic."""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy as sp

from symbolic.asymptotics.cases import Case, tidy

# The level of a function that tends to infinity more slowly than any that is written down.
# Its reciprocal stands for o(1), and only ever inside an O-term.
_SLOWEST_LEVEL = 99


@dataclass(frozen=True)
class Monomial:
    """A product of powers of generators.

    The generator k is the k-fold logarithm of the variable; the generator m, itself a monomial
    that tends to infinity, is exp(m).
    """

    powers: frozenset[tuple["int | Monomial", sp.Expr]] = frozenset()

    @staticmethod
    def of(powers: Iterable[tuple["int | Monomial", sp.Expr]]) -> "Monomial":
        total: dict[int | Monomial, sp.Expr] = {}
        for generator, exponent in powers:
            total[generator] = total.get(generator, sp.S.Zero) + exponent
        tidied = ((generator, tidy(exponent)) for generator, exponent in total.items())
        return Monomial(frozenset(power for power in tidied if power[1] != 0))

    @staticmethod
    def level(logarithms: int) -> "Monomial":
        return Monomial(frozenset({(logarithms, sp.S.One)}))

    def __mul__(self, other: "Monomial") -> "Monomial":
        if not (self.powers and other.powers):
            return self if self.powers else other
        return Monomial.of((*self.powers, *other.powers))

    def __pow__(self, exponent: sp.Expr | int) -> "Monomial":
        return Monomial.of((generator, power * exponent) for generator, power in self.powers)

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return Monomial.of((*self.powers, *((g, -power) for g, power in other.powers)))

    def exp(self, coefficient: sp.Expr) -> "Monomial":
        """exp(coefficient * self), for a monomial that tends to infinity."""
        if len(self.powers) == 1:
            ((generator, exponent),) = self.powers
            if isinstance(generator, int) and generator > 0 and exponent == 1:
                return Monomial.of([(generator - 1, coefficient)])
        return Monomial.of([(self, coefficient)])

    def log(self) -> list[tuple[sp.Expr, "Monomial"]]:
        """The logarithm, as coefficients and monomials."""
        return [(exponent, _log_of(generator)) for generator, exponent in self.powers]

    @property
    def is_explicit(self) -> bool:
        return all(generator != _SLOWEST_LEVEL for generator, _ in self.powers)

    def at(self, value: sp.Expr) -> sp.Expr:
        """The monomial as an expression, with `value` for the variable."""
        product = sp.S.One
        for generator, exponent in self.powers:
            if isinstance(generator, Monomial):
                product *= sp.exp(exponent * generator.at(value))
            elif generator != _SLOWEST_LEVEL:
                base = value
                for _ in range(generator):
                    base = sp.log(base)
                product *= base**exponent
        return product


ONE = Monomial()
VARIABLE = Monomial.level(0)
VANISHING = ONE / Monomial.level(_SLOWEST_LEVEL)


def _log_of(generator: int | Monomial) -> Monomial:
    return generator if isinstance(generator, Monomial) else Monomial.level(generator + 1)


def trend(monomial: Monomial, case: Case) -> int:
    """1, 0 or -1 as the monomial tends to infinity, is 1, or tends to zero."""
    powers = sorted(monomial.powers, key=lambda power: _rank(power[0]))
    if powers and all(isinstance(generator, int) for generator, _ in powers):
        return next((sign for _, exponent in powers if (sign := case.sign(exponent))), 0)
    while powers:
        fastest = [powers[0]]
        for power in powers[1:]:
            order = trend(_log_of(power[0]) / _log_of(fastest[0][0]), case)
            fastest = [power] if order > 0 else [*fastest, power] if order == 0 else fastest
        if sign := case.sign(sp.Add(*(exponent for _, exponent in fastest))):
            return sign
        powers = [power for power in powers if power not in fastest]
    return 0


def _rank(generator: int | Monomial) -> int:
    return generator if isinstance(generator, int) else -1
