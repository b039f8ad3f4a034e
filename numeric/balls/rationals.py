"""Exact evaluation, for the questions that no ball can answer: is it 0, is it whole?"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp
from flint import arb, fmpq, fmpz

from symbolic.core.nodes import with_nodes

# Exact arithmetic gives up on larger numbers and longer sums; balls still work there.
MAX_BITS = 200_000
MAX_TERMS = 3_000

_RATIONAL_VALUES = {
    **dict.fromkeys((sp.sin, sp.tan, sp.asin, sp.atan, sp.sinh, sp.tanh, sp.erf), (0, 0)),
    **dict.fromkeys((sp.exp, sp.cos, sp.cosh, sp.erfc), (0, 1)),
    **dict.fromkeys((sp.log, sp.acos, sp.loggamma), (1, 0)),
}


class _NotRational(Exception):
    pass


def _root(x: fmpq, index: int) -> fmpq:
    if x < 0 or index > MAX_BITS:
        raise _NotRational
    root = fmpq(x.p.root(index), x.q.root(index))
    if root**index != x:
        raise _NotRational
    return root


def _power(base: fmpq, exponent: fmpq) -> fmpq:
    if base == 1 or (base == 0 and exponent > 0):
        return base
    if base == -1 and exponent.q == 1:
        return base ** int(exponent.p % 2)
    if abs(exponent.p) * base.height_bits() > MAX_BITS * exponent.q or (base == 0 > exponent):
        raise _NotRational
    return (base if exponent.q == 1 else _root(base, int(exponent.q))) ** int(exponent.p)


def _small_count(x: fmpq) -> int:
    if x.q != 1 or not 0 <= x <= MAX_TERMS:
        raise _NotRational
    return int(x.p)


def _binomial(top: fmpq, bottom: fmpq) -> fmpq:
    if top.q == bottom.q == 1 and top >= 0:
        if not 0 <= bottom <= top:
            return fmpq(0)
        return fmpq(math.comb(int(top.p), _small_count(min(bottom, top - bottom))))
    return math.prod(((top - i) / (i + 1) for i in range(_small_count(bottom))), start=fmpq(1))


_OPERATIONS: dict[type, Callable[..., Any]] = with_nodes(
    {
        sp.Add: lambda *terms: sum(terms),
        sp.Mul: lambda *factors: math.prod(factors),
        sp.Pow: _power,
        sp.Abs: abs,
        sp.Min: min,
        sp.Max: max,
        sp.sign: lambda x: (x > 0) - (x < 0),
        sp.floor: fmpq.floor,
        sp.ceiling: fmpq.ceil,
        sp.factorial: lambda x: fmpz.fac_ui(_small_count(x)),
        sp.gamma: lambda x: fmpz.fac_ui(_small_count(x - 1)),
        sp.binomial: _binomial,
    }
)


class Rationals:
    """The exact values of expressions at one point, where rational arithmetic reaches them.

    `given` is asked first, and answers None for a kind of node that it does not know.
    """

    def __init__(
        self,
        point: Mapping[sp.Symbol, Any],
        holds: Callable[[sp.Basic], bool | None] | None = None,
        given: Callable[[sp.Basic], fmpq | arb | None] = lambda _: None,
    ) -> None:
        self._point, self._holds, self._given = point, holds, given
        self._known: dict[sp.Basic, fmpq | None] = {}

    def __call__(self, node: sp.Basic) -> fmpq | None:
        if node not in self._known:
            try:
                self._known[node] = fmpq(self._compute(node))
            except _NotRational:
                self._known[node] = None
        return self._known[node]

    def _required(self, node: sp.Basic) -> fmpq:
        value = self(node)
        if value is None:
            raise _NotRational
        return value

    def _compute(self, node: sp.Basic) -> Any:
        if node.is_Rational:
            return fmpq(node.p, node.q)
        if node.is_Symbol:
            return self._symbol(node)
        if (given := self._given(node)) is not None:
            if isinstance(given, arb):
                raise _NotRational
            return given
        kind = type(node)
        if kind in _OPERATIONS:
            return _OPERATIONS[kind](*map(self._required, node.args))
        if kind in _RATIONAL_VALUES and self(node.args[0]) == _RATIONAL_VALUES[kind][0]:
            return _RATIONAL_VALUES[kind][1]
        if isinstance(node, sp.Sum | sp.Product):
            return self._repeated(node)
        if isinstance(node, sp.Piecewise) and self._holds:
            for value, condition in node.args:
                holds = self._holds(condition)
                if holds is None:
                    break
                if holds:
                    return self._required(value)
        raise _NotRational

    def _symbol(self, symbol: sp.Symbol) -> Any:
        value = self._point.get(symbol)
        if isinstance(value, sp.Basic):
            return self._required(value)
        if isinstance(value, arb) and value.is_exact() and value.is_finite():
            mantissa, exponent = value.man_exp()
            return mantissa * _power(fmpq(2), fmpq(exponent))
        if isinstance(value, int | fmpq):
            return value
        raise _NotRational

    def _repeated(self, node: sp.Expr) -> Any:
        *inner, (index, low, high) = node.limits
        term = node.func(node.function, *inner) if inner else node.function
        first = self._required(low).ceil()
        count = _small_count(max(fmpq(self._required(high).floor() - first + 1), fmpq(0)))
        total = fmpq(0 if isinstance(node, sp.Sum) else 1)
        for value in range(int(first), int(first) + count):
            part = Rationals({**self._point, index: value})._required(term)
            total = total + part if isinstance(node, sp.Sum) else total * part
            if total.height_bits() > MAX_BITS:
                raise _NotRational
        return total
