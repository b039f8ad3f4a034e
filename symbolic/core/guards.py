"""Keeps in the body of a total what it needs to be defined, where sympy has cancelled that."""

from collections.abc import Iterable, Iterator

import sympy as sp

from symbolic.core.definedness import obligations_of
from symbolic.core.nodes import JUMPS_AND_KINKS, Cases
from symbolic.core.statements import Obligation


def guarded(body: sp.Expr, needed: Iterable[Obligation], variable: sp.Symbol) -> sp.Expr:
    """The body, with no value where an obligation about `variable` fails that it no longer shows.

    >>> k = sp.Symbol("k", integer=True)
    >>> guarded(k / k, obligations_of(1 / k), k), guarded(1 / k**2, obligations_of(1 / k), k)
    (Piecewise((1, Ne(k, 0))), k**(-2))
    """
    needed = [o for o in needed if variable in o.condition.free_symbols]
    shown = [o.condition for o in obligations_of(body)] if needed else []
    lost = []
    for obligation in needed:
        if obligation.bound or obligation.near or _is_shown(obligation.condition, shown):
            continue
        if variable.is_integer or not _fails_rarely(obligation.condition):
            lost.append(sp.Or(*(~given for given in obligation.given), obligation.condition))
    return Cases((body, sp.And(*lost)))


def _fails_rarely(condition: sp.Basic) -> bool:
    """An integral does not see the isolated zeros of a smooth divisor."""
    return isinstance(condition, sp.Ne) and not condition.has(*JUMPS_AND_KINKS)


def _is_shown(condition: sp.Basic, shown: list[sp.Basic]) -> bool:
    if condition in shown:
        return True
    relations = [part for other in shown for part in other.atoms(sp.Rel)]
    if isinstance(condition, sp.Ne):
        relations = [part for part in relations if part.rel_op != ">="]
    watched = {factor for part in relations for factor in _factors(part.lhs - part.rhs)}
    return all(watched >= set(_factors(p.lhs - p.rhs)) for p in condition.atoms(sp.Rel))


def _factors(value: sp.Expr) -> Iterator[sp.Expr]:
    if value.is_Mul or value.is_Pow or isinstance(value, sp.Abs):
        for part in value.args if value.is_Mul else value.args[:1]:
            yield from _factors(part)
    elif not value.is_number:
        yield -value if value.could_extract_minus_sign() else value
