"""Limits and rates at infinity, read off the leading term of an expansion."""

from contextlib import suppress

import sympy as sp
from flint import ctx

from numeric.balls.balls import sign_of
from numeric.balls.enclosure import Unsupported
from numeric.series.certificate import FIRST_START, PEELED_TERMS
from numeric.series.coefficients import Coefficient, canonical
from numeric.series.envelopes import Envelopes
from numeric.series.expander import Expander
from numeric.series.expansions import Expansion
from symbolic.core.statements import RateKind

_FAR_STARTS = (2**16, 2**256)
_BITS = 256


def far_expansion(expression: sp.Expr, variable: sp.Symbol) -> Expansion:
    """An expansion of an expression in one variable, valid for all large values."""
    envelopes = Envelopes(variable, FIRST_START, depth=PEELED_TERMS)
    relaxed = envelopes(expression)
    for start in _FAR_STARTS:
        with suppress(Unsupported), ctx.workprec(_BITS):
            return Expander(variable, start, envelopes.slacks, bits=_BITS)(relaxed)
    raise Unsupported("there is no expansion at infinity")


def limit_of(expansion: Expansion) -> sp.Expr:
    """The exact limit, which may be infinite."""
    if not expansion.parts or expansion.parts[0][0].trend < 0:
        return sp.S.Zero
    monomial, coefficient = expansion.parts[0]
    if monomial.trend == 0 and coefficient.exact is not None:
        return sp.factor_terms(canonical(coefficient.exact))
    if monomial.trend > 0 and (sign := sign_of(coefficient.ball)):
        return sign * sp.oo
    raise Unsupported("the leading term is not known exactly")


def has_rate(ratio: Expansion, kind: RateKind) -> bool | None:
    """Whether left = kind(right), given the expansion of left / right."""
    if not ratio.parts or ratio.parts[0][0].trend < 0:
        return kind in ("O", "o")
    monomial, coefficient = ratio.parts[0]
    if kind == "O" and monomial.trend == 0:
        return True
    if coefficient.ball.contains(0):
        return None
    if monomial.trend > 0:
        return kind == "Omega"
    if kind != "~":
        return kind != "o"
    with ctx.workprec(_BITS):
        excess = coefficient + Coefficient.of(-1)
    return True if excess.is_zero else None if excess.ball.contains(0) else False
