"""A normal form for sums over a spectrum.

Summands are put over one common denominator D(x), so that every sum is a combination of the
sums of x^a / D(x). These are independent for a general spectrum, and positive when D is.
For one fixed point they are the traces tr(Sigma^a (Sigma + kappa)^-j) that papers print.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache

import sympy as sp

from symbolic.algebra.polynomials import Ring, factorise
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.spectral import SpectralSum

# Pairs of a scalar and an element of the basis, whose products add up to a function.
Coordinates = list[tuple[sp.Expr, sp.Expr]]


def in_common_basis(sums: set[SpectralSum]) -> dict[SpectralSum, sp.Expr]:
    """Each sum as a combination of basis sums. Summands must hold no further sum or fixed point.

    >>> from symbolic.matrices.spectral import SpectralTrace
    >>> x, k, d = EIGENVALUE, *sp.symbols("k d", positive=True)
    >>> df1, df2 = SpectralTrace(x / (x + k), d), SpectralTrace(x**2 / (x + k) ** 2, d)
    >>> basis = in_common_basis({df1, df2})
    >>> basis[df1] - basis[df2]
    k*SpectralTrace(_x/(_x + k)**2, d)
    """
    combinations = {}
    for family in sp.sift(sums, lambda node: (type(node), node.dimension)).values():
        summands = {node: sp.expand_power_exp(node.summand) for node in family}
        parts = over_one_denominator(summands.values())
        for node, summand in summands.items():
            terms = (scalar * node.func(f, node.dimension) for scalar, f in parts[summand])
            combinations[node] = sp.Add(*terms)
    return combinations


def over_one_denominator(functions: Collection[sp.Expr]) -> dict[sp.Expr, Coordinates]:
    """Each function of the eigenvalue in monomials over the common denominator of them all."""
    denominator = _common_denominator(functions)
    return {function: _coordinates(function, denominator) for function in functions}


def split_constant(function: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The factors that are free of the eigenvalue, and the others."""
    factors = sp.Mul.make_args(function)
    varying, constant = sp.sift(factors, lambda f: EIGENVALUE in f.free_symbols, binary=True)
    return sp.Mul(*constant), sp.Mul(*varying)


def _common_denominator(functions: Iterable[sp.Expr]) -> sp.Expr:
    orders: dict[sp.Expr, int] = {}
    for function in functions:
        for factor, power in _factors(function):
            if power < 0 and EIGENVALUE in factor.free_symbols:
                orders[factor] = max(orders.get(factor, 0), -power)
    return sp.Mul(*(factor**order for factor, order in orders.items()))


@lru_cache(maxsize=4096)
def _factors(function: sp.Expr) -> list[tuple[sp.Expr, int]]:
    return factorise(function)[1]


@lru_cache(maxsize=4096)
def _coordinates(function: sp.Expr, denominator: sp.Expr) -> Coordinates:
    ring = Ring(function, denominator)
    top, bottom = map(ring.expression, ring.quotient(function * denominator))
    scale, below = split_constant(bottom)
    terms = sp.sift(map(split_constant, sp.Add.make_args(top)), lambda term: term[1])
    return [
        (sp.Add(*(c for c, _ in like)) / scale, monomial / (below * denominator))
        for monomial, like in terms.items()
    ]
