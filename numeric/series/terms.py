"""The term of a series, rewritten exactly as a sum of terms whose series are known."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate, chain

import sympy as sp

from numeric.balls.enclosure import Unsupported
from numeric.series.coefficients import canonical
from numeric.series.signs import Floors, evident_sign

INDEX = sp.Dummy("j", integer=True)
_LARGEST_MULTIPLIED_POWER = 6


@dataclass(frozen=True)
class Summand:
    """scale j^power log(j)^logs exp(rate j) weight, of which only `weight` hides the index j.

    The weight lies in [0, 1]. It stands on the remainder of a Taylor series.
    """

    scale: sp.Expr
    power: sp.Expr = sp.S.Zero
    logs: int = 0
    rate: sp.Expr = sp.S.Zero
    weight: sp.Expr = sp.S.One

    def __mul__(self, other: "Summand") -> "Summand":
        return Summand(
            self.scale * other.scale,
            self.power + other.power,
            self.logs + other.logs,
            self.rate + other.rate,
            self.weight * other.weight,
        )

    def __pow__(self, exponent: sp.Expr) -> "Summand":
        """Of a positive term without logarithms or weight."""
        power, rate = canonical(self.power * exponent), canonical(self.rate * exponent)
        return Summand(self.scale**exponent, power, rate=rate)

    @property
    def shape(self) -> "Summand":
        return replace(self, scale=sp.S.One)

    @property
    def formula(self) -> sp.Expr:
        growth = INDEX**self.power * sp.log(INDEX) ** self.logs * sp.exp(self.rate * INDEX)
        return self.scale * growth * self.weight


_CONSTANT, _LINEAR = Summand(sp.S.One), Summand(sp.S.One, power=sp.S.One)
_LOGARITHM = Summand(sp.S.One, logs=1)


@dataclass(frozen=True)
class Splitter:
    """Splits summands wherever `INDEX` and the parameters are at or above their `floors`.

    Taylor series of log(1 + u) and (1 + u)^r stop at u^`order`, which carries the weight.

    >>> [term.formula for term in Splitter({INDEX: sp.S.One})(sp.log(4**INDEX))]
    [2*_j*log(2)]
    """

    floors: Floors
    order: int = 1

    def __call__(self, node: sp.Expr) -> list[Summand]:
        if INDEX not in node.free_symbols:
            return [Summand(node)]
        if node == INDEX:
            return [_LINEAR]
        match node:
            case sp.Add():
                return _collect(term for part in node.args for term in self(part))
            case sp.Mul():
                return reduce(_multiply, map(self, node.args))
            case sp.log():
                return self._logarithm(self(node.args[0]))
            case sp.exp():
                return [_exponential(self(node.args[0]))]
            case sp.Pow():
                return self._power(self(node.base), node.exp)
        raise Unsupported(f"a series with {type(node).__name__} in its terms has no envelope")

    def _factored(self, terms: list[Summand]) -> tuple[Summand, list[Summand]]:
        """A leading term a and positive terms u, such that the terms add up to a (1 + sum of u)."""
        if not terms or not all(map(self._is_plainly_positive, terms)):
            raise Unsupported("a series has a logarithm or a power of more than positive terms")

        def growth(term: Summand) -> list[float]:
            return [float(part.subs(self.floors)) for part in (term.rate, term.power)]

        lead = max(terms, key=growth)  # any choice is sound; this one makes u small
        return lead, [term * lead**sp.S.NegativeOne for term in terms if term is not lead]

    def _is_plainly_positive(self, term: Summand) -> bool:
        plain = term.weight == 1 and term.logs == 0 and (term.power == 0 or self.floors[INDEX] >= 1)
        return bool(plain) and evident_sign(term.scale, self.floors) == 1

    def _logarithm(self, terms: list[Summand]) -> list[Summand]:
        lead, small = self._factored(terms)
        return _collect(
            [
                Summand(sp.log(lead.scale)),
                replace(_LINEAR, scale=lead.rate),
                replace(_LOGARITHM, scale=lead.power),
                *self._taylor(small, lambda u: sp.log(1 + u), lambda n: -(sp.S.NegativeOne**n) / n),
            ]
        )

    def _power(self, base: list[Summand], exponent: sp.Expr) -> list[Summand]:
        if exponent.is_Integer and 0 < exponent <= _LARGEST_MULTIPLIED_POWER:
            return reduce(_multiply, [base] * int(exponent))
        if INDEX in exponent.free_symbols:
            return [_exponential(_multiply(self(exponent), self._logarithm(base)))]
        lead, small = self._factored(base)
        below_one = evident_sign(1 - exponent, self.floors) == 1
        if small and not (below_one and evident_sign(exponent, self.floors)):
            raise Unsupported("a series has a high power of a sum in its terms")
        rest = self._taylor(
            small, lambda u: (1 + u) ** exponent - 1, lambda n: sp.ff(exponent, n) / sp.factorial(n)
        )
        return _multiply([lead**exponent], [_CONSTANT, *rest])

    def _taylor(
        self,
        small: list[Summand],
        function: Callable[[sp.Expr], sp.Expr],
        coefficient: Callable[[int], sp.Expr],
    ) -> list[Summand]:
        """f(u) for u > 0, where f(0) = 0 and each derivative of f shrinks towards 0 as u grows.

        Lagrange's remainder is then the first omitted term times a weight in [0, 1].
        """
        if not small:
            return []
        if len(small) > 1 and self.order > _LARGEST_MULTIPLIED_POWER:
            raise Unsupported("the Taylor series would have too many terms")
        u = sp.Add(*(term.formula for term in small))
        powers = list(accumulate([small] * self.order, _multiply))
        *kept, last = (
            _multiply([Summand(coefficient(n))], p) for n, p in enumerate(powers, start=1)
        )
        polynomial = sp.Add(*(coefficient(n) * u**n for n in range(1, self.order)))
        weight = (function(u) - polynomial) / (coefficient(self.order) * u**self.order)
        return [*chain(*kept), *(replace(term, weight=weight) for term in last)]


def _collect(terms: Iterable[Summand]) -> list[Summand]:
    scales: dict[Summand, sp.Expr] = {}
    for term in terms:
        scales[term.shape] = scales.get(term.shape, sp.S.Zero) + term.scale
    return [replace(shape, scale=scale) for shape, scale in scales.items() if scale != 0]


def _multiply(first: list[Summand], second: list[Summand]) -> list[Summand]:
    return _collect(a * b for a in first for b in second)


def _exponential(terms: list[Summand]) -> Summand:
    scales = {term.shape: term.scale for term in terms}
    constant, power, rate = (scales.pop(s, sp.S.Zero) for s in (_CONSTANT, _LOGARITHM, _LINEAR))
    if scales:
        raise Unsupported("a series has an exponent that is not linear in its index")
    return Summand(sp.exp(constant), canonical(power), rate=canonical(rate))
