"""The expansion at infinity of an expression in one variable."""

import operator
from collections.abc import Mapping
from functools import reduce

import sympy as sp
from flint import arb

from numeric.balls.enclosure import Encloser, Unsupported
from numeric.series.coefficients import Coefficient
from numeric.series.expansions import Expansion
from numeric.series.monomials import ONE, X

_LARGEST_MULTIPLIED_POWER = 4


class Expander:
    """Expands for `variable >= start`, each shared part once. Call it under `ctx.workprec`.

    `slacks` gives a ball for each further symbol, which may move within it as the variable does.
    """

    def __init__(
        self, variable: sp.Symbol, start: int, slacks: Mapping[sp.Symbol, arb], *, bits: int
    ) -> None:
        self._variable, self._start, self._slacks = variable, start, slacks
        self._enclose = Encloser({}, bits=bits)
        self._known: dict[sp.Expr, Expansion] = {}

    def __call__(self, node: sp.Expr) -> Expansion:
        if node not in self._known:
            self._known[node] = self._expand(node)
        return self._known[node]

    def _constant(self, coefficient: Coefficient) -> Expansion:
        return Expansion.of(self._start, [(ONE, coefficient)])

    def _between(self, low: int, high: int) -> Expansion:
        return self._constant(Coefficient(arb(low).union(high)))

    def _expand(self, node: sp.Expr) -> Expansion:
        if not node.free_symbols:
            return self._constant(Coefficient(self._enclose(node), node))
        if node == self._variable:
            return Expansion.of(self._start, [(X, Coefficient.of(1))])
        if node in self._slacks:
            return self._constant(Coefficient(self._slacks[node]))
        match node:
            case sp.Add():
                return Expansion.of(self._start, (p for a in node.args for p in self(a).parts))
            case sp.Mul():
                return reduce(operator.mul, map(self, node.args))
            case sp.Pow():
                return self._power(*node.args)
            case sp.exp():
                return self(node.args[0]).exp()
            case sp.log():
                return self(node.args[0]).log()
            case sp.gamma():
                return self._gamma(node.args[0])
            case sp.factorial():
                return self._gamma(node.args[0] + 1)
            case sp.Abs():
                return self(node.args[0]) * self(sp.S(self._sign(node.args[0])))
            case sp.Max() | sp.Min():
                return self._extremum(node)
            case sp.floor():
                return self(node.args[0]) + self._between(-1, 0)
            case sp.ceiling():
                return self(node.args[0]) + self._between(0, 1)
            case sp.sin() | sp.cos() | sp.tanh() | sp.erf():
                self(node.args[0])  # the argument must be defined
                return self._between(-1, 1)
        raise Unsupported(f"{type(node).__name__} has no expansion at infinity")

    def _sign(self, node: sp.Expr) -> int:
        sign = self(node).sign()
        if sign is None:
            raise Unsupported(f"a sign is not settled from {self._start} on")
        return sign

    def _gamma(self, z: sp.Expr) -> Expansion:
        """Stirling's series for z > 0, whose remainder is a part of the first omitted term."""
        logarithm = (z - sp.S.Half) * sp.log(z) - z + sp.log(2 * sp.pi) / 2 + 1 / (12 * z)
        return (self(logarithm) + self._between(-1, 0) * self(1 / (360 * z**3))).exp()

    def _extremum(self, node: sp.Expr) -> Expansion:
        better = 1 if isinstance(node, sp.Max) else -1
        return self(reduce(lambda a, b: a if self._sign(a - b) == better else b, node.args))

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Expansion:
        if exponent.is_Integer and 0 < exponent <= _LARGEST_MULTIPLIED_POWER:
            return reduce(operator.mul, [self(base)] * int(exponent))
        if exponent.is_Integer and self._sign(base) < 0:
            return self(sp.S.NegativeOne**exponent) * self._power(-base, exponent)
        if not exponent.free_symbols:
            return self(base).power(Coefficient(self._enclose(exponent), exponent))
        if base == -1 and exponent.is_integer:
            return self._between(-1, 1)
        return (self(exponent) * self(base).log()).exp()
