"""Limits and rates at infinity, read off the leading term of an expansion."""

from contextlib import suppress

import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import sign_of
from numeric.balls.enclosure import Unsupported
from numeric.series.certificate import FIRST_START, PEELED_TERMS
from numeric.series.coefficients import canonical, exact_value
from numeric.series.envelopes import SeriesBounds
from numeric.series.expansions import ExactEnveloper, Expansion, certain_trend
from symbolic.core.statements import TRENDS_OF, RateKind

_FAR_STARTS = (2**16, 2**256)
_BITS = 256


def far_expansion(expression: sp.Expr, variable: sp.Symbol) -> Expansion:
    """An expansion of an expression in one variable, valid for all large values."""
    envelopes = SeriesBounds(variable, FIRST_START, depth=PEELED_TERMS)
    relaxed = envelopes(expression)
    for start in _FAR_STARTS:
        with suppress(Unsupported), ctx.workprec(_BITS):
            return ExactEnveloper(variable, start, envelopes.slacks, bits=_BITS).expansion(relaxed)
    raise Unsupported("there is no expansion at infinity")


def limit_of(expansion: Expansion) -> sp.Expr:
    """The exact limit, which may be infinite."""
    lead = expansion.lead
    trend, exact = certain_trend(lead.growth), exact_value(lead.coefficient)
    if trend < 0:
        return sp.S.Zero
    if trend == 0 and exact is not None:
        return sp.factor_terms(canonical(exact))
    if trend > 0 and (sign := sign_of(arb(lead.coefficient))):
        return sign * sp.oo
    raise Unsupported("the leading term is not known exactly")


def has_rate(ratio: Expansion, kind: RateKind) -> bool | None:
    """Whether left = kind(right), given the expansion of left / right."""
    trend = certain_trend(ratio.lead.growth) if ratio.terms else -1
    coefficient = ratio.lead.coefficient
    if trend >= 0 and arb(coefficient).contains(0):
        return True if kind == "O" and trend == 0 else None
    if kind != "~" or trend != 0:
        return trend in TRENDS_OF[kind]
    with ctx.workprec(_BITS):
        sign = sign_of(arb(coefficient + -1))
    return None if sign is None else sign == 0
