"""Exact identities between formulas, for every spectrum."""

import sympy as sp

from symbolic.algebra.polynomials import Intractable, is_zero
from symbolic.core.rewriting import rewrite_nodes
from symbolic.equivalents.simplifying import Simplifier
from symbolic.modelling.model import Model


def vanishes(formula: sp.Expr, model: Model) -> bool:
    """Whether the fixed-point equations and the relations between traces make a formula 0.

    >>> from symbolic.modelling.parameters import lam, n
    >>> from proofs_checks.models.ridge.theory import ridge
    >>> kappa, df1, df2 = (ridge().quantities[name] for name in ("kappa", "df1", "df2"))
    >>> vanishes(n - lam / kappa - df1, ridge()), vanishes(n - lam / kappa - df2, ridge())
    (True, False)
    """
    try:
        return is_zero(Simplifier(model).normal_form(rewrite_nodes(formula, sp.Pow, _split_power)))
    except Intractable:
        return False


def _split_power(power: sp.Pow) -> sp.Expr:
    """x^(1 - 2a) as x exp(-2 a log x), in which polynomial algebra sees the powers of x^a."""
    if power.exp.is_Rational or not power.base.is_positive:
        return power
    terms = sp.Add.make_args(sp.expand(power.exp))
    return sp.Mul(*(sp.exp(term * sp.log(power.base)) for term in terms))
