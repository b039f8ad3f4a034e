"""The term of a series, rewritten exactly as a sum of terms whose series are known."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

import sympy as sp

from numeric.precision.enclosure import Unsupported
from numeric.series.coefficients import canonical
from numeric.series.signs import Floors, evident_sign

INDEX = sp.Dummy("j", integer=True)
_LARGEST_MULTIPLIED_POWER = 6


@dataclass(frozen=True)
class Term:
    """scale j^power log(j)^logs exp(rate j) weight, of which only `weight` hides the index j.

    The weight lies in [0, 1]. It is what remains of log(1 + u) or (1 + u)^r after the first order.
    """

    scale: sp.Expr
    power: sp.Expr = sp.S.Zero
    logs: int = 0
    rate: sp.Expr = sp.S.Zero
    weight: sp.Expr = sp.S.One

    def __mul__(self, other: "Term") -> "Term":
        return Term(
            self.scale * other.scale,
            self.power + other.power,
            self.logs + other.logs,
            self.rate + other.rate,
            self.weight * other.weight,
        )

    def __pow__(self, exponent: sp.Expr) -> "Term":
        """Of a positive term without logarithms or weight."""
        power, rate = canonical(self.power * exponent), canonical(self.rate * exponent)
        return Term(self.scale**exponent, power, rate=rate)

    @property
    def shape(self) -> "Term":
        return replace(self, scale=sp.S.One)

    @property
    def formula(self) -> sp.Expr:
        growth = INDEX**self.power * sp.log(INDEX) ** self.logs * sp.exp(self.rate * INDEX)
        return self.scale * growth * self.weight


_CONSTANT, _LINEAR = Term(sp.S.One), Term(sp.S.One, power=sp.S.One)
_LOGARITHM = Term(sp.S.One, logs=1)


def split(node: sp.Expr, floors: Floors) -> list[Term]:
    """Terms that add up to `node` wherever `INDEX` and the parameters are above their floors.

    >>> [term.formula for term in split(sp.log(4**INDEX), {INDEX: sp.S.One})]
    [2*_j*log(2)]
    """
    if INDEX not in node.free_symbols:
        return [Term(node)]
    if node == INDEX:
        return [_LINEAR]
    match node:
        case sp.Add():
            return _collect(term for part in node.args for term in split(part, floors))
        case sp.Mul():
            return reduce(_multiply, (split(part, floors) for part in node.args))
        case sp.log():
            return _logarithm(split(node.args[0], floors), floors)
        case sp.exp():
            return [_exponential(split(node.args[0], floors))]
        case sp.Pow():
            return _power(split(node.base, floors), node.exp, floors)
    raise Unsupported(f"a series with {type(node).__name__} in its terms has no envelope")


def _collect(terms: Iterable[Term]) -> list[Term]:
    scales: dict[Term, sp.Expr] = {}
    for term in terms:
        scales[term.shape] = scales.get(term.shape, sp.S.Zero) + term.scale
    return [replace(shape, scale=scale) for shape, scale in scales.items() if scale != 0]


def _multiply(first: list[Term], second: list[Term]) -> list[Term]:
    return _collect(a * b for a in first for b in second)


def _factored(terms: list[Term], floors: Floors) -> tuple[Term, list[Term]]:
    """A leading term a and positive terms u, such that the sum of the terms is a (1 + sum of u)."""
    if not terms or not all(_is_plainly_positive(term, floors) for term in terms):
        raise Unsupported("a series has a logarithm or a power of more than positive terms")
    # Any choice is sound; the term that grows fastest makes u small.
    lead = max(terms, key=lambda t: [float(part.xreplace(floors)) for part in (t.rate, t.power)])
    return lead, [term * lead**sp.S.NegativeOne for term in terms if term is not lead]


def _is_plainly_positive(term: Term, floors: Floors) -> bool:
    plain = term.weight == 1 and term.logs == 0 and (term.power == 0 or floors[INDEX] >= 1)
    return bool(plain) and evident_sign(term.scale, floors) == 1


def _logarithm(terms: list[Term], floors: Floors) -> list[Term]:
    """log(a (1 + u)) = log(a) + u weight, because 0 < log(1 + u) <= u."""
    lead, small = _factored(terms, floors)
    u = sp.Add(*(term.formula for term in small))
    return _collect(
        [
            Term(sp.log(lead.scale)),
            replace(_LINEAR, scale=lead.rate),
            replace(_LOGARITHM, scale=lead.power),
            *(replace(term, weight=sp.log(1 + u) / u) for term in small),
        ]
    )


def _exponential(terms: list[Term]) -> Term:
    scales = {term.shape: term.scale for term in terms}
    constant, power, rate = (scales.pop(s, sp.S.Zero) for s in (_CONSTANT, _LOGARITHM, _LINEAR))
    if scales:
        raise Unsupported("a series has an exponent that is not linear in its index")
    return Term(sp.exp(constant), canonical(power), rate=canonical(rate))


def _power(base: list[Term], exponent: sp.Expr, floors: Floors) -> list[Term]:
    """(a (1 + u))^r = a^r (1 + r u weight) for r < 1, by the mean value theorem."""
    if exponent.is_Integer and 0 < exponent <= _LARGEST_MULTIPLIED_POWER:
        return reduce(_multiply, [base] * int(exponent))
    if INDEX in exponent.free_symbols:
        return [_exponential(_multiply(split(exponent, floors), _logarithm(base, floors)))]
    lead, small = _factored(base, floors)
    if small and not (evident_sign(1 - exponent, floors) == 1 and evident_sign(exponent, floors)):
        raise Unsupported("a series has a high power of a sum in its terms")
    u = sp.Add(*(term.formula for term in small))
    rest = [
        replace(t, scale=exponent * t.scale, weight=((1 + u) ** exponent - 1) / (exponent * u))
        for t in small
    ]
    return _multiply([lead**exponent], [_CONSTANT, *rest])
