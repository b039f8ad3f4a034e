"""Expressions as quotients of FLINT polynomials in their symbols and other atoms.

An atom is a symbol, a root, an exponential or any other function. Relations that are polynomial,
such as sqrt(u)^2 = u and cos^2 = 1 - sin^2, are reduced away. Every conversion keeps the value
wherever the expression is defined, and a denominator vanishes only where it is not.
"""

from collections.abc import Iterator
from math import comb, lcm
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

Polynomial = Any
Quotient = tuple[Polynomial, Polynomial]

# Past these sizes one FLINT call, which cannot be interrupted, may take seconds.
_MOST_PRODUCTS = 4_000_000
_MOST_TERMS = 100_000
_HIGHEST_DEGREE = 2_000
_MOST_TERMS_FACTORED = 3_000
_HIGHEST_DEGREE_FACTORED = 150


class Intractable(Exception):
    """An expression is too large to expand, or is nowhere defined."""


class Ring:
    """The polynomials in the atoms of some expressions.

    >>> x = sp.Symbol("x", positive=True)
    >>> gap = 1 / (sp.sqrt(x + 1) + sp.sqrt(x)) - sp.sqrt(x + 1) + sp.sqrt(x)
    >>> Ring(gap).quotient(gap)[0].is_zero()
    True
    """

    def __init__(self, *expressions: sp.Expr) -> None:
        # Inner atoms come before the roots that hold them.
        self._orders: dict[sp.Expr, int] = {}
        self._units: dict[sp.Expr, sp.Rational] = {}
        self._seen: set[sp.Expr] = set()
        for expr in expressions:
            self._scan(expr)
        self.atoms: list[sp.Expr] = [
            *(sp.Pow(base, sp.Rational(1, order)) for base, order in self._orders.items()),
            *(sp.exp(unit * exponent) for exponent, unit in self._units.items()),
        ]
        self._context = fmpq_mpoly_ctx.get(("x", max(1, len(self.atoms))), "lex")
        generators = iter(self._context.gens())
        self._generators = {base: next(generators) for base in self._orders}
        self._exponentials = {exponent: next(generators) for exponent in self._units}
        self._one = self._context.constant(1)
        self._converted: dict[sp.Expr, Quotient] = {}

    def quotient(self, expr: sp.Expr) -> Quotient:
        """Numerator and denominator without a common factor, reduced by the atoms' relations."""
        top, bottom = self._convert(expr)
        for index, order, value in self._relations():
            top, under_top = self._reduce(top, index, order, value)
            bottom, under_bottom = self._reduce(bottom, index, order, value)
            top, bottom = lowest(_times(top, under_bottom), _times(bottom, under_top))
        return top, bottom

    def expression(self, polynomial: Polynomial) -> sp.Expr:
        return sp.Add(*(self._term(powers, c) for powers, c in polynomial.terms()))

    def factors(self, polynomial: Polynomial) -> tuple[sp.Rational, list[tuple[sp.Expr, int]]]:
        """A constant and factors with their powers: irreducible ones, unless that is too dear."""
        dear = (
            len(polynomial) > _MOST_TERMS_FACTORED
            or polynomial.total_degree() > _HIGHEST_DEGREE_FACTORED
        )
        constant, found = polynomial.factor_squarefree() if dear else polynomial.factor()
        return rational(constant), [(self.expression(f), int(power)) for f, power in found]

    def _term(self, powers: tuple[int, ...], coefficient: fmpq) -> sp.Expr:
        parts = (atom ** int(k) for atom, k in zip(self.atoms, powers, strict=False) if k)
        return sp.Mul(rational(coefficient), *parts)

    def _scan(self, node: sp.Expr) -> None:
        if node.is_Rational or node in self._seen:
            return
        if node in (sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I):
            raise Intractable
        self._seen.add(node)
        if node.is_Add or node.is_Mul:
            for part in node.args:
                self._scan(part)
        elif node.is_Pow and node.exp.is_Rational:
            self._scan(node.base)
            if not node.exp.is_Integer:
                self._orders[node.base] = lcm(self._orders.get(node.base, 1), node.exp.q)
        elif exponential := _as_exponential(node):
            multiple, exponent = exponential
            self._units[exponent] = self._units.get(exponent, sp.S.Zero).gcd(multiple)
        else:
            self._orders.setdefault(node, 1)

    def _convert(self, node: sp.Expr) -> Quotient:
        if node not in self._converted:
            self._converted[node] = self._build(node)
        return self._converted[node]

    def _build(self, node: sp.Expr) -> Quotient:
        if node.is_Rational:
            return self._context.constant(fmpq(node.p, node.q)), self._one
        if node.is_Add or node.is_Mul:
            result, *others = map(self._convert, node.args)
            for other in others:
                result = _sum(result, other) if node.is_Add else _product(result, other)
            return result
        if node.is_Pow and node.exp.is_Integer:
            return _power(self._convert(node.base), node.exp)
        if node.is_Pow and node.exp.is_Rational:
            root = self._generators[node.base]
            return _power((root, self._one), node.exp * self._orders[node.base])
        if exponential := _as_exponential(node):
            multiple, exponent = exponential
            generator = self._exponentials[exponent]
            return _power((generator, self._one), multiple / self._units[exponent])
        return self._generators[node] ** self._orders[node], self._one

    def _relations(self) -> Iterator[tuple[int, int, Quotient]]:
        """Each (generator, power, value of that power), outermost first."""
        for index, (base, order) in reversed(list(enumerate(self._orders.items()))):
            if isinstance(base, sp.cos) and (sine := sp.sin(base.args[0])) in self._orders:
                yield index, 2 * order, self._convert(1 - sine**2)
            elif order > 1:
                yield index, order, self._convert(base)

    def _reduce(self, polynomial: Polynomial, index: int, order: int, value: Quotient) -> Quotient:
        modulus = self._context.gen(index) ** order
        if polynomial.degrees()[index] < order or value == (modulus, self._one):
            return polynomial, self._one
        digits = []
        while not polynomial.is_zero():
            polynomial, digit = divmod(polynomial, modulus)
            digits.append(digit)
        top, bottom = digits.pop(), self._one
        for digit in reversed(digits):
            bottom = _times(bottom, value[1])
            top = _times(top, value[0]) + _times(digit, bottom)
        return top, bottom


def is_zero(expr: sp.Expr) -> bool:
    """Whether polynomial algebra in the atoms shows that `expr` vanishes."""
    return bool(Ring(expr).quotient(expr)[0].is_zero())


def factorise(expr: sp.Expr) -> tuple[sp.Rational, list[tuple[sp.Expr, int]]]:
    """A constant and factors with their powers, negative for those of the denominator."""
    ring = Ring(expr)
    top, bottom = ring.quotient(expr)
    if top.is_zero():
        return sp.S.Zero, []
    (above, upper), (below, lower) = ring.factors(top), ring.factors(bottom)
    return above / below, upper + [(factor, -power) for factor, power in lower]


def factored(expr: sp.Expr) -> sp.Expr:
    constant, factors = factorise(expr)
    return sp.Mul(constant, *(factor**power for factor, power in factors))


def expanded(expr: sp.Expr) -> sp.Expr:
    """One polynomial over another, both multiplied out."""
    ring = Ring(expr)
    top, bottom = ring.quotient(expr)
    return ring.expression(top) / ring.expression(bottom)


def coefficients(expr: sp.Expr, atom: sp.Expr, *, most: int = 1) -> list[sp.Expr] | None:
    """The coefficients, lowest first, of `expr` as a polynomial in `atom` of degree <= `most`.

    >>> x, y = sp.symbols("x y")
    >>> coefficients(y * (x + 1) + sp.log(y), x)
    [y + log(y), y]
    """
    if not expr.has(atom):
        return [expr]
    if expr == atom:
        return [sp.S.Zero, sp.S.One]
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= most:
        parts = [expr.base] * int(expr.exp)
    elif expr.is_Add or expr.is_Mul:
        parts = list(expr.args)
    else:
        return None
    total = [sp.S.Zero if expr.is_Add else sp.S.One]
    for part in parts:
        found = coefficients(part, atom, most=most)
        if found is None:
            return None
        total = _add_lists(total, found) if expr.is_Add else _convolve(total, found)
        if len(total) > most + 1:
            return None
    return total


def _add_lists(first: list[sp.Expr], second: list[sp.Expr]) -> list[sp.Expr]:
    size = max(len(first), len(second))
    return [sp.Add(*first[k : k + 1], *second[k : k + 1]) for k in range(size)]


def _convolve(first: list[sp.Expr], second: list[sp.Expr]) -> list[sp.Expr]:
    result = [sp.S.Zero] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            result[i + j] += a * b
    return result


def _as_exponential(node: sp.Expr) -> tuple[sp.Rational, sp.Expr] | None:
    if node is sp.E:
        return sp.S.One, sp.S.One
    return node.args[0].as_coeff_Mul(rational=True) if isinstance(node, sp.exp) else None


def rational(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > _MOST_PRODUCTS:
        raise Intractable
    product = first * second
    if len(product) > _MOST_TERMS:
        raise Intractable
    return product


def lowest(top: Polynomial, bottom: Polynomial) -> Quotient:
    if bottom.is_zero():
        raise Intractable
    if bottom.is_one():
        return top, bottom
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top / common, bottom / common


def _sum(first: Quotient, second: Quotient) -> Quotient:
    (a, b), (c, d) = first, second
    if b == d:
        return lowest(a + c, b)
    common = b.gcd(d)
    return lowest(_times(a, d / common) + _times(c, b / common), _times(b, d / common))


def _product(first: Quotient, second: Quotient) -> Quotient:
    return lowest(_times(first[0], second[0]), _times(first[1], second[1]))


def _power(base: Quotient, exponent: sp.Integer) -> Quotient:
    power = abs(int(exponent))
    for part in base:
        degree = max(int(part.total_degree()), 1) * power
        if degree > _HIGHEST_DEGREE:
            raise Intractable
        variables = sum(k > 0 for k in part.degrees())
        if min(comb(len(part) + power - 1, power), comb(degree + variables, degree)) > _MOST_TERMS:
            raise Intractable
    top, bottom = base if exponent > 0 else base[::-1]
    return lowest(top**power, bottom**power)
