"""The interval that a problem's assumptions give each symbol."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy as sp

from numeric.balls.digits import truth
from numeric.series.signs import Floors
from symbolic.core.nodes import Ceiling, Floor
from symbolic.core.statements import Point


@dataclass(frozen=True)
class SymbolRange:
    """A closed interval that holds all allowed values, and perhaps some more."""

    low: sp.Expr = -sp.oo
    high: sp.Expr = sp.oo


def range_of(symbol: sp.Symbol, assumptions: Iterable[sp.Basic]) -> SymbolRange:
    """What the symbol's own sign and the assumptions that are linear in it alone allow.

    >>> n = sp.Symbol("n", integer=True)
    >>> range_of(n, [2 * n > 10, n < 9])
    SymbolRange(low=6, high=8)
    """
    ranges = [SymbolRange()]
    if symbol.is_nonnegative:
        ranges.append(
            SymbolRange(low=sp.S.One if symbol.is_integer and symbol.is_positive else sp.S.Zero)
        )
    for condition in (part for whole in assumptions for part in sp.And.make_args(whole)):
        if condition.is_Relational and condition.free_symbols == {symbol}:
            ranges.append(_solve(condition, symbol))
    return SymbolRange(max(each.low for each in ranges), min(each.high for each in ranges))


def floors_of(symbols: Iterable[sp.Symbol], assumptions: Sequence[sp.Basic]) -> Floors:
    lows = {symbol: range_of(symbol, assumptions).low for symbol in symbols}
    # A floor of 0 would say less than a symbol's own flag `positive`.
    return {s: low for s, low in lows.items() if low.is_finite and not (s.is_positive and low == 0)}


def is_lower_bound(condition: sp.Basic, symbol: sp.Symbol) -> bool:
    if not (condition.is_Relational and condition.free_symbols == {symbol}):
        return False
    span = _solve(condition, symbol)
    return bool(span.low.is_finite and span.high is sp.oo)


def meets(point: Point, assumptions: Iterable[sp.Basic]) -> bool:
    """Whether values certainly meet their symbols' signs and the assumptions that mention them."""
    signed = all(
        (value > 0 or not symbol.is_positive) and (value < 0 or not symbol.is_negative)
        for symbol, value in point.items()
    )
    relevant = (a for a in assumptions if not a.free_symbols or a.free_symbols & set(point))
    return signed and all(truth(assumption, point) for assumption in relevant)


def _solve(condition: sp.Rel, symbol: sp.Symbol) -> SymbolRange:
    offset, moving = (condition.lhs - condition.rhs).as_independent(symbol, as_Add=True)
    slope = moving / symbol
    if not (slope.is_Rational and slope and offset.is_Rational) or condition.rel_op == "!=":
        return SymbolRange()
    low = high = root = -offset / slope
    if symbol.is_integer:
        strict = condition.rel_op in ("<", ">")
        low = Floor(root) + 1 if strict else Ceiling(root)
        high = Ceiling(root) - 1 if strict else Floor(root)
    if condition.rel_op == "==":
        return SymbolRange(low, high)
    return (
        SymbolRange(low=low)
        if condition.rel_op.startswith(">") == (slope > 0)
        else SymbolRange(high=high)
    )
