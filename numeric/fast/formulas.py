"""A sympy expression in floats that track their error."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul
from typing import Generic, TypeVar

import numpy as np
import sympy as sp

from numeric.fast.arithmetic import EPSILON, UNKNOWN, Floats, Paired, Rounded
from symbolic.core.nodes import with_nodes

Number = TypeVar("Number", Rounded, Paired)

_LARGEST_WHOLE_POWER = 64
_FUNCTIONS: dict[type, Callable[[Floats], Floats]] = with_nodes(
    {
        sp.exp: np.exp,
        sp.log: np.log,
        sp.Abs: np.abs,
        sp.sign: np.sign,
        sp.floor: np.floor,
        sp.ceiling: np.ceil,
        sp.sin: np.sin,
        sp.cos: np.cos,
        sp.tan: np.tan,
        sp.atan: np.arctan,
        sp.acos: np.arccos,
        sp.sinh: np.sinh,
        sp.cosh: np.cosh,
        sp.tanh: np.tanh,
        sp.erf: np.vectorize(math.erf, otypes=[float]),
    }
)


class Formulas(Generic[Number]):
    """Evaluates expressions in one kind of number, each shared part once.

    `leaf` gives the value of a symbol or of any other node it knows, else None. A node that
    nobody knows is `UNKNOWN`, which sends its points to the certified route.
    """

    def __init__(self, kind: type[Number], leaf: Callable[[sp.Expr], Number | None]) -> None:
        self._kind: type[Number] = kind
        self._leaf: Callable[[sp.Expr], Number | None] = leaf
        self._known: dict[sp.Expr, Number] = {}

    def __call__(self, node: sp.Expr) -> Number:
        if node not in self._known:
            value = self._leaf(node)
            self._known[node] = self._combine(node) if value is None else value
        return self._known[node]

    def _combine(self, node: sp.Expr) -> Number:
        if node.is_Rational:
            paired = _rational(node)
            return paired if isinstance(paired, self._kind) else self._kind.of(paired.rounded())
        if node.is_Add:
            return reduce(add, map(self, node.args))
        if node.is_Mul or (node.is_Pow and _is_whole(node.exp) and node.exp < 0):
            return self._quotient(sp.Mul.make_args(node))
        if node.is_Pow and _is_whole(node.exp):
            return self._whole_power(node.base, int(node.exp))
        return self._kind.of(self._function(node))

    def _quotient(self, factors: tuple[sp.Expr, ...]) -> Number:
        """One division for the whole product, so that df1/p is exactly 1 when df1 is exactly p."""
        above, below = [], []
        for factor in factors:
            if factor.is_Rational and factor.q > 1:
                above += [self(sp.Integer(factor.p))]
                below += [self(sp.Integer(factor.q))]
            elif factor.is_Pow and _is_whole(factor.exp) and factor.exp < 0:
                below += [self._whole_power(factor.base, -int(factor.exp))]
            else:
                above += [self(factor)]
        product: Number = reduce(mul, above or [self(sp.S.One)])
        return product / reduce(mul, below) if below else product

    def _whole_power(self, base: sp.Expr, exponent: int) -> Number:
        power: Number = reduce(mul, [self(base)] * exponent or [self(sp.S.One)])
        return power

    def _function(self, node: sp.Expr) -> Rounded:
        if isinstance(node, sp.NumberSymbol):
            return Rounded(np.float64(node), EPSILON * np.float64(node))
        if not (node.is_Pow or isinstance(node, (sp.Min, sp.Max, *_FUNCTIONS))):
            return UNKNOWN
        parts = [self(part).rounded() for part in node.args]
        if node.is_Pow:
            return parts[0].power(parts[1])
        if isinstance(node, sp.Max):
            return reduce(_larger, parts)
        if isinstance(node, sp.Min):
            return -reduce(_larger, (-part for part in parts))
        return parts[0].apply(_FUNCTIONS[type(node)])


def _is_whole(exponent: sp.Expr) -> bool:
    return bool(exponent.is_Integer and abs(exponent.p) <= _LARGEST_WHOLE_POWER)


@lru_cache(maxsize=256)
def _rational(number: sp.Rational) -> Paired:
    return Paired.nearest(Fraction(number.p, number.q))


def _larger(first: Rounded, second: Rounded) -> Rounded:
    value = np.maximum(first.value, second.value)
    # The smaller one's error counts only as far as it reaches past the larger.
    reaches = [part.error - (value - part.value) for part in (first, second)]
    return Rounded(value, np.maximum(*reaches))
