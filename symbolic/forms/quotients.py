"""Short ways to write a quotient of polynomials, as a product or as a sum of simpler quotients."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from math import prod

import sympy as sp
from flint.utils.flint_exceptions import DomainError

from symbolic.algebra.polynomials import Polynomial, Quotient, Ring, lowest, rational
from symbolic.forms.length import length

# How many of the most promising splits are followed, by the number of levels that are left.
_FOLLOWED = (0, 2, 3, 3, 3)
# Twice as many are followed in a polynomial of few terms.
_FEW_TERMS, _MOST_TERMS = 8, 120

_Factors = list[tuple[Polynomial, int]]


class QuotientSearch:
    """Follows the most promising splits a few levels down.

    No split brings a new divisor. `shown` gives the form in which an atom is written.

    >>> x, y, z = sp.symbols("x y z")
    >>> QuotientSearch(x**2 - 2 * x * y + y**2 + z, lambda atom: atom).shortest()
    z + (x - y)**2
    """

    def __init__(self, formula: sp.Expr, shown: Callable[[sp.Expr], sp.Expr]) -> None:
        ring = Ring(formula)
        self._whole = ring.quotient(formula)
        self._atoms = [shown(atom) for atom in ring.atoms]
        self._known: dict[tuple[str, str, int], sp.Expr] = {}
        self._sizes = [length(atom) for atom in self._atoms]
        self._estimates: dict[str, float] = {}

    def shortest(self) -> sp.Expr | None:
        if sum(map(len, self._whole)) > _MOST_TERMS:
            return None
        return self._best(self._whole, len(_FOLLOWED) - 1)

    def _best(self, quotient: Quotient, depth: int) -> sp.Expr:
        top, bottom = lowest(*quotient)
        if top.is_zero():
            return sp.S.Zero
        key = (str(top), str(bottom), depth)
        if key not in self._known:
            self._known[key] = min(self._forms(top, bottom, depth), key=length)
        return self._known[key]

    def _forms(self, top: Polynomial, bottom: Polynomial, depth: int) -> Iterator[sp.Expr]:
        (above, upper), (below, lower) = top.factor(), bottom.factor()
        factors = [*((f, int(k)) for f, k in upper), *((f, -int(k)) for f, k in lower)]
        if [power for _, power in factors] == [1] and above == below:
            yield self._expanded(top)
        else:
            for grouped in _groupings(factors):
                parts = (self._factor(f, depth) ** k for f, k in grouped)
                yield sp.Mul(rational(above / below), *parts)
        if depth == 0 or len(top) + len(bottom) <= 2:
            return
        splits = _splits(top, bottom, [(f, int(k)) for f, k in lower])
        distinct = {frozenset(str(above) for above, _ in split): split for split in splits}
        is_small = bottom.is_one() and len(top) <= _FEW_TERMS
        followed = _FOLLOWED[depth] * (2 if is_small else 1)
        for pieces in sorted(distinct.values(), key=self._promise)[:followed]:
            yield sp.Add(*(self._best(piece, depth - 1) for piece in pieces))
        common = prod((f ** int(k) for f, k in lower if len(f) > 1), start=bottom**0)
        if not common.is_one() and not (bottom / common).is_constant():
            yield self._best((top, bottom / common), depth - 1) / self._best((common, common**0), 1)
        for factor, divisor, power in _shares(factors):
            if power > 1 or len(factors) > 2:
                rest = self._best((top * divisor**power, bottom * factor**power), depth - 1)
                yield rest * self._best((factor, divisor), depth - 1) ** power

    def _promise(self, pieces: list[Quotient]) -> float:
        """Roughly the length of the pieces in factors, found without building them."""
        return sum(self._estimate(part) for piece in pieces for part in lowest(*piece))

    def _estimate(self, polynomial: Polynomial) -> float:
        if (key := str(polynomial)) not in self._estimates:
            number, factors = polynomial.factor()
            self._estimates[key] = (abs(number) != 1) + sum(
                (power > 1) + sum(self._term_size(*term) for term in factor.terms())
                for factor, power in factors
            )
        return self._estimates[key]

    def _term_size(self, powers: Sequence[int], number: int) -> float:
        sizes = (1 + size + (k > 1) for size, k in zip(self._sizes, powers, strict=False) if k)
        return sum(sizes) + (abs(number) != 1 or not any(powers))

    def _factor(self, factor: Polynomial, depth: int) -> sp.Expr:
        if len(factor) <= 2:
            return self._expanded(factor)
        return self._best((factor, factor**0), depth)

    def _expanded(self, polynomial: Polynomial) -> sp.Expr:
        def term(powers: Sequence[int]) -> Iterator[sp.Expr]:
            return (atom ** int(k) for atom, k in zip(self._atoms, powers, strict=False) if k)

        return sp.Add(*(sp.Mul(rational(c), *term(powers)) for powers, c in polynomial.terms()))


def _groupings(factors: _Factors) -> Iterator[_Factors]:
    """The factors, and the same with some joined to a binomial, such as 1 - q^2."""
    yield factors
    sums = [pair for pair in factors if len(pair[0]) > 1]
    for size in (2, 3):
        for chosen in combinations(sums, size):
            joined = chosen[0][0]
            for factor, _ in chosen[1:]:
                joined = joined * factor
            if len(joined) == 2 and len({power for _, power in chosen}) == 1:
                yield [(joined, chosen[0][1]), *(pair for pair in factors if pair not in chosen)]


def _shares(factors: _Factors) -> Iterator[tuple[Polynomial, Polynomial, int]]:
    """A sum with a divisor that is better taken into it: 1 - exp(-t), for (exp(t) - 1)/exp(t)."""
    for factor, power in factors:
        for atom, order in factors:
            if 0 < power <= -order and len(atom) == 1 < len(factor):
                degree = factor.degrees()[list(atom.degrees()).index(1)]
                if degree:
                    yield factor, atom ** min(int(degree), -order // power), power


def _splits(top: Polynomial, bottom: Polynomial, poles: _Factors) -> Iterator[list[Quotient]]:
    """Collecting in an atom, completing its square, and taking out a partial fraction."""
    for index, atom in enumerate(top.context().gens()):
        parts = _coefficients(top, atom)
        terms = [part * atom**k for k, part in enumerate(parts) if not part.is_zero()]
        if len(terms) > 1:
            yield [(term, bottom) for term in terms]
        if len(terms) > 2:
            yield [(terms[0], bottom), (top - terms[0], bottom)]
        for square in _squares(parts, atom):
            if square != top:
                yield [(square, bottom), (top - square, bottom)]
        for pole, order in poles:
            if pole.degrees()[index] == 1:
                others = bottom / pole**order
                above, below = lowest(*_at_zero_of(pole, atom, top, others))
                cofactor, left = divmod(others, below)
                if left.is_zero() and above * cofactor != top:
                    yield [(above * cofactor, bottom), (top - above * cofactor, bottom)]


def _squares(parts: list[Polynomial], atom: Polynomial) -> Iterator[Polynomial]:
    """Squares that agree with a quadratic in its two highest terms, or in its two outer ones."""
    if len(parts) != 3 or parts[1].is_zero():
        return
    square, left = divmod((2 * parts[2] * atom + parts[1]) ** 2, 4 * parts[2])
    if left.is_zero():
        yield square
    if not parts[0].is_zero():
        with suppress(DomainError):
            middle = 2 * (parts[0] * parts[2]).sqrt() * atom
            yield from (parts[2] * atom**2 + sign * middle + parts[0] for sign in (1, -1))


def _at_zero_of(
    pole: Polynomial, atom: Polynomial, top: Polynomial, bottom: Polynomial
) -> Quotient:
    """The quotient at the value of the atom for which `pole`, which is linear in it, is 0."""
    constant, slope = _coefficients(pole, atom)
    both = _coefficients(top, atom), _coefficients(bottom, atom)
    degree = max(map(len, both))
    above, below = (
        sum(c * (-constant) ** k * slope ** (degree - k) for k, c in enumerate(parts))
        for parts in both
    )
    return above, below


def _coefficients(polynomial: Polynomial, atom: Polynomial) -> list[Polynomial]:
    parts = []
    while not polynomial.is_zero():
        polynomial, part = divmod(polynomial, atom)
        parts.append(part)
    return parts
