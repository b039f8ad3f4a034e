"""Differences written the way round that makes them positive."""

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.nodes import Cases


def with_positive_factors(formula: sp.Basic, domain: Domain) -> sp.Basic:
    """An equal formula, with each factor that is negative on the domain turned round.

    Failing that, a factor of unknown sign takes up a product's leading minus.

    >>> n, d = sp.symbols("n d", positive=True)
    >>> with_positive_factors(-d / (d - n), Domain.of([n > d]))
    d/(-d + n)
    """
    if isinstance(formula, sp.Piecewise):
        branches = (
            (with_positive_factors(value, domain.assuming(case)), case)
            for value, case in formula.args
        )
        return Cases(*branches)
    if formula.is_Add:
        return sp.Add(*(with_positive_factors(term, domain) for term in formula.args))
    return _turned(formula, domain) if formula.is_Mul else formula


def _turned(product: sp.Expr, domain: Domain) -> sp.Expr:
    constant, factors = product.as_coeff_mul()
    powers = [factor.as_base_exp() for factor in factors]
    signs = {
        index: domain.signs(base)
        for index, (base, exponent) in enumerate(powers)
        if base.is_Add and exponent.is_Integer and base.is_commutative
    }

    def turn(index: int) -> sp.Expr:
        base, exponent = powers[index]
        powers[index] = (-base, exponent)
        return sp.S.NegativeOne**exponent

    constant *= sp.Mul(*(turn(index) for index in signs if 1 not in signs[index]))
    unknown = [i for i in signs if signs[i] >= {-1, 1} and _may_take_a_minus(*powers[i])]
    if constant < 0 and unknown:
        constant *= turn(unknown[0])
    return sp.Mul(constant, *(base**exponent for base, exponent in powers))


def _may_take_a_minus(base: sp.Expr, exponent: sp.Integer) -> bool:
    """A difference such as n - df2 is left alone: it is positive, though no domain says so."""
    negative = sum(term.could_extract_minus_sign() for term in base.args)
    is_mostly_negative = 2 * negative > len(base.args)
    return bool(exponent.is_odd) and (is_mostly_negative or not base.has(EigenvalueBinder))
