"""The leading term in the small variable.

A rational sum over finitely many positive eigenvalues is meromorphic at 0, so its series gives it.
"""

from typing import NamedTuple

import sympy as sp

from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.spectral import SpectralSum, SpectralTrace
from symbolic.spectral.limits.argument import SMALL, Argument

_MOST_TERMS = 6


class SmallTerm(NamedTuple):
    """(coefficient + o(1)) small^order. The coefficient may be 0."""

    coefficient: sp.Expr
    order: sp.Expr


def leading_term(body: sp.Expr, argument: Argument) -> SmallTerm:
    """The body's leading term, with provisos that no divisor's coefficient is 0.

    >>> from symbolic.algebra.domain import Domain
    >>> argument = Argument(domain=Domain.of(()), has_zeros=False)
    >>> leading_term(sp.sqrt(1 - 1 / (1 + 4 * SMALL)), argument)
    SmallTerm(coefficient=2, order=1/2)
    """
    if not body.has(SMALL):
        return SmallTerm(argument.defined(body), sp.S.Zero)
    if body.is_Mul:
        factors = [leading_term(factor, argument) for factor in body.args]
        return SmallTerm(
            sp.Mul(*(f.coefficient for f in factors)), sp.Add(*(f.order for f in factors))
        )
    if body.is_Pow and body.exp.is_Rational:
        return _raised(leading_term(body.base, argument), body.exp, argument)
    if isinstance(body, sp.Abs) or (isinstance(body, sp.Max | sp.Min) and body.args[:-1] == (0,)):
        # These commute with a positive factor.
        inner = leading_term(body.args[-1], argument)
        return SmallTerm(body.func(*body.args[:-1], inner.coefficient), inner.order)
    for count in range(1, _MOST_TERMS + 1):
        if found := _by_series(body, count, argument):
            return found
    if not body.is_Add:
        raise OutOfReach
    terms = [leading_term(term, argument) for term in body.args]
    lowest = min(term.order for term in terms)
    return SmallTerm(sp.Add(*(term.coefficient for term in terms if term.order == lowest)), lowest)


def _raised(base: SmallTerm, exponent: sp.Rational, argument: Argument) -> SmallTerm:
    if not exponent.is_Integer:
        argument.provisos.append(base.coefficient > 0)
    return SmallTerm(argument.defined(base.coefficient**exponent), base.order * exponent)


def _by_series(body: sp.Expr, count: int, argument: Argument) -> SmallTerm | None:
    """The leading term, if `count` terms of each sum's series determine it."""
    remainders: list[sp.Symbol] = []

    def expand(node: SpectralSum) -> sp.Expr:
        if not node.has(SMALL):
            return node
        remainders.append(sp.Dummy(real=True))
        return _series(node, count, remainders[-1])

    expanded = rewrite_nodes(body, SpectralSum, expand)
    letters = {node: sp.Dummy(real=True) for node in expanded.atoms(EigenvalueBinder)}
    if any(node.has(SMALL) for node in letters) or expanded.has(sp.nan, sp.zoo):
        raise OutOfReach
    fraction = expanded.xreplace(letters)
    if not fraction.is_rational_function(SMALL, *remainders):
        return None
    top, bottom = map(_lowest_term, sp.fraction(sp.together(fraction)))
    if sp.Tuple(top.coefficient, bottom.coefficient).has(*remainders):
        return None
    nodes = {letter: node for node, letter in letters.items()}
    argument.provisos.append(sp.Ne(bottom.coefficient.xreplace(nodes), 0))
    coefficient = sp.cancel(top.coefficient / bottom.coefficient).xreplace(nodes)
    return SmallTerm(argument.defined(coefficient), top.order - bottom.order)


def _lowest_term(polynomial: sp.Expr) -> SmallTerm:
    coefficient, order = sp.S.One, sp.S.Zero
    for factor in sp.Mul.make_args(polynomial):
        base, power = factor.as_base_exp() if factor.has(SMALL) else (factor, 1)
        (degree,), lowest = sp.Poly(base, SMALL).terms()[-1]
        coefficient, order = coefficient * lowest**power, order + degree * power
    return SmallTerm(coefficient, order)


def _series(node: SpectralSum, count: int, remainder: sp.Symbol) -> sp.Expr:
    """The first `count` terms of a sum's series, and a bounded remainder."""
    length = node.dimension
    if length is sp.oo or length.has(SMALL) or node.summand.has(EigenvalueBinder):
        raise OutOfReach
    summand = sp.cancel(node.summand)
    if not summand.is_rational_function(SMALL):
        raise OutOfReach
    top, bottom = map(_lowest_term, sp.fraction(summand))
    if not (bottom.coefficient.is_positive or bottom.coefficient.is_negative):
        raise OutOfReach
    scale = SMALL ** (top.order - bottom.order)
    derivative, series = sp.cancel(summand / scale), remainder * SMALL**count
    for order in range(count):
        coefficient = sp.expand(derivative.xreplace({SMALL: sp.S.Zero}))
        series += node.linear(coefficient, length) * SMALL**order
        derivative = sp.together(derivative.diff(SMALL) / (order + 1))
    return series.xreplace({SpectralTrace(1, length): length}) * scale
