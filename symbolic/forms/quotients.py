"""Short ways to write a quotient of polynomials, as a product or as a sum of simpler quotients."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import sympy as sp

from symbolic.algebra.polynomials import Polynomial, Quotient, Ring, lowest, rational
from symbolic.forms.length import length

_DEEPEST = 4
_MOST_TERMS = 120
# Work is counted and not timed, so that a busy machine prints the same formula.
_MOST_WORK = 6000

_Factors = list[tuple[Polynomial, int]]


class QuotientSearch:
    """Tries every split to some depth, then one level deeper, while work is left.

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
        self._work = 0

    def shortest(self) -> sp.Expr | None:
        if sum(map(len, self._whole)) > _MOST_TERMS:
            return None
        return min((self._best(self._whole, depth) for depth in range(_DEEPEST + 1)), key=length)

    def _best(self, quotient: Quotient, depth: int) -> sp.Expr:
        top, bottom = lowest(*quotient)
        if top.is_zero():
            return sp.S.Zero
        key = (str(top), str(bottom), depth)
        if key not in self._known:
            self._work += len(top)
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
        for pieces in _splits(top, bottom, [(f, int(k)) for f, k in lower]):
            if self._work < _MOST_WORK:
                yield sp.Add(*(self._best(piece, depth - 1) for piece in pieces))
        for factor, divisor in _shares(factors) if self._work < _MOST_WORK else ():
            rest = self._best((top * divisor, bottom * factor), depth - 1)
            yield rest * self._best((factor, divisor), depth - 1)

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


def _shares(factors: _Factors) -> Iterator[Quotient]:
    """A sum with a divisor that is better taken into it: 1 - exp(-t), for (exp(t) - 1)/exp(t)."""
    for factor, power in factors if len(factors) > 2 else ():
        for atom, order in factors:
            if power == 1 and order < 0 and len(atom) == 1 < len(factor):
                degree = factor.degrees()[list(atom.degrees()).index(1)]
                if degree:
                    yield factor, atom ** min(int(degree), -order)


def _splits(top: Polynomial, bottom: Polynomial, poles: _Factors) -> Iterator[list[Quotient]]:
    """Collecting in an atom, completing its square, and taking out a partial fraction."""
    for index, atom in enumerate(top.context().gens()):
        parts = _coefficients(top, atom)
        terms = [part * atom**k for k, part in enumerate(parts) if not part.is_zero()]
        if len(terms) > 1:
            yield [(term, bottom) for term in terms]
        if len(terms) > 2:
            yield [(terms[0], bottom), (top - terms[0], bottom)]
        if len(parts) == 3 and not parts[1].is_zero():
            square, left = divmod((2 * parts[2] * atom + parts[1]) ** 2, 4 * parts[2])
            if left.is_zero() and square != top:
                yield [(square, bottom), (top - square, bottom)]
        for pole, order in poles:
            if pole.degrees()[index] == 1:
                others = bottom / pole**order
                above, below = lowest(*_at_zero_of(pole, atom, top, others))
                cofactor, left = divmod(others, below)
                if left.is_zero() and above * cofactor != top:
                    yield [(above * cofactor, bottom), (top - above * cofactor, bottom)]


def _at_zero_of(pole: Polynomial, atom: Polynomial, top: Polynomial, bottom: Polynomial) -> Quotient:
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
