"""Limits, series and improper integrals, which may have no value although sympy cancels them."""

from collections.abc import Iterable, Iterator

import sympy as sp

from symbolic.core.definedness import obligations_of

TOTALS = (sp.Sum, sp.Product, sp.Integral)


def outermost(expression: sp.Basic) -> Iterator[sp.Expr]:
    """The limits and totals that are inside no other, and inside no `cases`."""
    if isinstance(expression, (sp.Limit, *TOTALS)):
        yield expression
    elif not isinstance(expression, sp.Piecewise):
        for part in expression.args:
            yield from outermost(part)


def may_diverge(binder: sp.Expr) -> bool:
    if binder.has(sp.Limit, sp.oo, -sp.oo):
        return True
    return any(obligations_of(integral.function) for integral in binder.atoms(sp.Integral))


def keeping_cancelled(result: sp.Expr, operands: Iterable[sp.Expr]) -> sp.Expr:
    """`result` plus S - S for each S of the operands that is gone from it and may diverge.

    The two copies have variables of their own, so they cancel only once S is shown to converge.

    >>> k = sp.Dummy("k", integer=True)
    >>> series = sp.Sum(k, (k, 1, sp.oo))
    >>> keeping_cancelled(series - series, [series]).count(sp.Sum)
    2
    """
    before = dict.fromkeys(binder for operand in operands for binder in outermost(operand))
    lost = [binder for binder in before if not result.has(binder) and may_diverge(binder)]
    return sp.Add(result, *(binder - _renamed(binder) for binder in lost)) if lost else result


def _renamed(binder: sp.Expr) -> sp.Expr:
    variable = binder.args[1] if isinstance(binder, sp.Limit) else binder.limits[-1][0]
    return binder.xreplace({variable: sp.Dummy(variable.name, **variable.assumptions0)})
