"""Signs by algebra: factor, move the domain to the positive orthant, and square roots away."""

from functools import cached_property

import sympy as sp

from symbolic.algebra.cells import chart, nested_axes
from symbolic.algebra.constraints import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
    flipped,
    substituted,
    times,
)
from symbolic.algebra.domain import Domain, signs_of_application
from symbolic.algebra.polynomials import Intractable, Polynomial, Ring, coefficients, factorise

# Each squaring doubles the degree.
_MOST_ROOTS = 3


class SignFinder:
    """Finds the signs that expressions may take on one domain, and remembers them.

    >>> x = sp.Symbol("x", real=True)
    >>> SignFinder(Domain.of([x > 1])).signs(x**3 - 3 * x + 2) == POSITIVE
    True
    """

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._found: dict[sp.Expr, Signs] = {}

    def signs(self, expr: sp.Expr) -> Signs:
        if expr not in self._found:
            self._found[expr] = found = self.domain.signs(expr)
            if len(found) > 1:
                try:
                    self._found[expr] = found & self._search(expr)
                except Intractable:
                    return found
        return self._found[expr]

    def _search(self, expr: sp.Expr) -> Signs:
        if expr.is_Mul:
            found = self._product([(part, 1) for part in expr.args], POSITIVE)
            if found != ANY:
                return found
        elif not expr.is_Add and not expr.is_Symbol:
            return signs_of_application(expr, self.signs)
        constant, factors = factorise(expr)
        found = self.domain.signs(constant)
        if len(factors) == 1 and factors[0][1] == 1:
            return times(found, self._irreducible(factors[0][0]))
        return self._product(factors, found)

    def _product(self, factors: list[tuple[sp.Expr, int]], found: Signs) -> Signs:
        for factor, power in factors:
            signs = self.signs(factor) - (ZERO if power < 0 else frozenset())
            found = times(found, signs if power % 2 else frozenset(map(abs, signs)))
        return found

    def _irreducible(self, polynomial: sp.Expr) -> Signs:
        found = self.domain.signs(polynomial) & self._constrained.get(polynomial, ANY)
        for method in (self._by_coefficients, self._by_squaring, self._by_discriminant):
            if len(found) > 1:
                found &= method(polynomial)
        return found

    @cached_property
    def _constrained(self) -> dict[sp.Expr, Signs]:
        """The signs of polynomials that are the one open factor of a constraint."""
        known = {}
        for constraint in self.domain.constraints:
            try:
                constant, factors = factorise(constraint.expr)
            except Intractable:
                continue
            rest = self.domain.signs(constant)
            unknown = []
            for factor, power in factors:
                signs = self.domain.signs(factor**power)
                if signs in (POSITIVE, NEGATIVE):
                    rest = times(rest, signs)
                else:
                    unknown.append((factor, power))
            if len(unknown) == 1 and unknown[0][1] % 2:
                known[unknown[0][0]] = times(constraint.signs, rest)
        return known

    @cached_property
    def _chart(self) -> dict[sp.Symbol, sp.Expr]:
        return chart(nested_axes(self.domain, ()))

    def _by_coefficients(self, polynomial: sp.Expr) -> Signs:
        if not polynomial.free_symbols:
            return ANY
        moved = substituted(polynomial, self._chart, sp.nan)
        ring = Ring(moved)
        top, bottom = ring.quotient(moved)
        atoms = [self.domain.signs(atom) for atom in ring.atoms]
        return times(_termwise(top, atoms), _termwise(bottom, atoms) & NONZERO)

    def _by_squaring(self, polynomial: sp.Expr) -> Signs:
        """The sign of a + b*sqrt(u), from those of a, b and a^2 - b^2*u."""
        parts = around_root(polynomial)
        if parts is None:
            return ANY
        plain, rooted = parts
        first, second = self.signs(plain), self.signs(rooted)
        if first >= NONZERO and second >= NONZERO:
            return ANY
        excess = self.signs(plain**2 - rooted**2) if -1 in times(first, second) else ANY
        return frozenset(
            sign
            for a in first
            for b in second
            for sign in (times(frozenset({a}), excess) if a * b < 0 else {a or b})
        )

    def _by_discriminant(self, polynomial: sp.Expr) -> Signs:
        """A quadratic without two real roots has the sign of its leading coefficient."""
        symbols = polynomial.free_symbols
        for x in sorted(symbols, key=sp.default_sort_key):
            quadratic = coefficients(polynomial, x, most=2)
            if quadratic is None or len(quadratic) < 3:
                continue
            c, b, a = quadratic
            if self.domain.signs(a) not in (POSITIVE, NEGATIVE):
                continue
            discriminant = self.signs(b**2 - 4 * a * c)
            if discriminant <= NONPOSITIVE:
                return times(self.domain.signs(a), flipped(discriminant) | POSITIVE)
            break
        return ANY


def around_root(polynomial: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """A polynomial as a + b*sqrt(u), for its outermost square root: a and b*sqrt(u)."""
    roots = [atom for atom in Ring(polynomial).atoms if atom.is_Pow and atom.exp == sp.S.Half]
    if not 0 < len(roots) <= _MOST_ROOTS:
        return None
    root, marker = roots[-1], sp.Dummy()
    odd = {
        power: root.base ** (power.exp - root.exp) * marker
        for power in polynomial.atoms(sp.Pow)
        if power.base == root.base and (power.exp - root.exp).is_Integer
    }
    linear = coefficients(polynomial.xreplace(odd), marker)
    return None if linear is None or len(linear) < 2 else (linear[0], linear[1] * root)


def _termwise(polynomial: Polynomial, atoms: list[Signs]) -> Signs:
    """The signs of a polynomial all of whose terms lean one way."""
    if polynomial.is_zero():
        return ZERO
    doubtful = [(i, signs) for i, signs in enumerate(atoms) if signs != POSITIVE]
    possible: set[int] = set()
    strict = False
    for powers, coefficient in polynomial.terms():
        term = POSITIVE if coefficient > 0 else NEGATIVE
        for index, signs in doubtful:
            if powers[index]:
                term = times(
                    term, signs if powers[index] % 2 else times(signs, signs) & NONNEGATIVE
                )
        possible |= term
        strict = strict or 0 not in term
        if possible >= NONZERO:
            return ANY
    return frozenset(possible) - ZERO if strict else frozenset(possible) | ZERO
