"""Equalities between series, by splitting both into the same closed forms and remainders."""

from collections.abc import Sequence

import sympy as sp

from numeric.balls.enclosure import Unsupported, enclose
from numeric.series.certificate import FIRST_START
from numeric.series.coefficients import canonical
from numeric.series.envelopes import SeriesBounds
from numeric.series.ranges import range_of
from symbolic.core.alarm import attempt
from symbolic.core.nodes import Floor

_REWRITE_SECONDS = 2


def closed_forms(expression: sp.Expr, assumptions: Sequence[sp.Basic]) -> sp.Expr:
    """The expression with its series split; raises `Unsupported` unless they all converge."""
    if len(expression.free_symbols) > 1:
        raise Unsupported("only a series with one parameter has an envelope")
    (variable,) = expression.free_symbols or {sp.Dummy(positive=True)}
    floor = min(range_of(variable, assumptions).low, FIRST_START)
    if floor == -sp.oo:
        raise Unsupported("the variable has no least value")
    expression = SeriesBounds(variable, int(Floor(floor)), depth=0)(expression)
    if not all(enclose(series, {}, bits=64).is_finite() for series in expression.atoms(sp.Sum)):
        raise Unsupported("a series does not certainly converge")
    return expression


def vanishes(gap: sp.Expr, assumptions: Sequence[sp.Basic]) -> bool:
    """Whether the expression is plainly zero on the whole domain.

    >>> n, j = sp.symbols("n j", integer=True, positive=True)
    >>> vanishes(sp.Sum(n / 2**j, (j, 1, sp.oo)) - n, [])
    True
    """
    closed = closed_forms(gap, assumptions)

    def cancels() -> bool:
        return bool(canonical(closed) == 0 or canonical(sp.numer(sp.together(closed))) == 0)

    return bool(attempt(cancels, _REWRITE_SECONDS))
