"""Whether an equivalent is larger than the error that first-order equivalence leaves.

Each random trace is its equivalent plus o(m^k), where k is the order that its word has by
counting. Where equivalents cancel, as in a variance, what remains is that error, not a formula.
"""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from symbolic.equivalents.growth import Growth, NoLeadingTerm
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.equivalents.resolvents import shortened
from symbolic.equivalents.words import Words, designs_in, total
from symbolic.matrices.nodes import MatrixTrace, Mean, has_random_matrix
from symbolic.matrices.words import Word
from symbolic.modelling.model import Measured, is_random


@dataclass(frozen=True)
class _Orders:
    """A quantity is O(m^size), and within o(m^error) of its equivalent."""

    size: sp.Expr
    error: sp.Expr


class ErrorOrder:
    """`replace` gives the equivalent of any part of the expression."""

    def __init__(self, growth: Growth, replace: Callable[[sp.Expr], sp.Expr]) -> None:
        self._growth, self._replace = growth, replace

    def require(self, expression: sp.Expr) -> None:
        """Refuse an expression whose ratio to its equivalent need not tend to 1.

        Raises `NoLeadingTerm` if the orders cannot be told.
        """
        self._exact_orders(expression)

    def _exact_orders(self, expression: sp.Expr) -> _Orders:
        error = self._orders(expression).error
        size = self._growth.leading(self._replace(expression)).order
        if size < error:
            reason = "its leading order cancels, and what is left needs a second-order theory"
            raise OutsideCalculus.because(expression, reason)
        return _Orders(size, error)

    def _orders(self, node: sp.Expr) -> _Orders:
        if not is_random(node):
            return _Orders(self._growth.leading(self._replace(node)).order, -sp.oo)
        if isinstance(node, Measured):
            order = self._growth.leading(self._replace(node)).order
            return _Orders(order, order)
        if isinstance(node, MatrixTrace):
            return self._of_trace(node)
        if isinstance(node, sp.Add | sp.Abs | sp.Min | sp.Max | Mean):
            return _sum([self._orders(part) for part in node.args])
        if node.is_Mul:
            return _product([self._orders(factor) for factor in node.args])
        if node.is_Pow and node.exp.is_Rational:
            is_product = node.exp.is_Integer and node.exp > 0
            base = self._orders(node.base) if is_product else self._exact_orders(node.base)
            return _Orders(base.size * node.exp, base.size * (node.exp - 1) + base.error)
        return self._of_function(node)

    def _of_trace(self, node: MatrixTrace) -> _Orders:
        for inner in node.args[0].atoms(MatrixTrace):
            self.require(inner)
        # What exact algebra removes, as in the bias of least squares, leaves no error.
        words = Words.of(node.args[0])
        for design in sorted(designs_in(node)):
            words = total(shortened(word, design, always=True).times(c) for word, c in words)
        terms = [_product([self._of_word(word), self._orders(c)]) for word, c in words]
        return _sum(terms)

    def _of_word(self, word: Word) -> _Orders:
        order = self._growth.degree.of_trace(word)
        if order is None:
            raise NoLeadingTerm(sp.Mul(*word))
        return _Orders(order, order if any(map(has_random_matrix, word)) else -sp.oo)

    def _of_function(self, node: sp.Expr) -> _Orders:
        parts = [self._exact_orders(part) for part in node.args if is_random(part)]
        if max(part.error for part in parts) > 0 and not isinstance(node, sp.log):
            reason = "its argument is known only up to an error that grows with the problem"
            raise OutsideCalculus.because(node, reason)
        if self._growth.degree(self._replace(node)) != 0:
            raise NoLeadingTerm(node)
        return _Orders(sp.S.Zero, max(part.error for part in parts))


def _sum(terms: list[_Orders]) -> _Orders:
    return _Orders(
        max((t.size for t in terms), default=-sp.oo), max((t.error for t in terms), default=-sp.oo)
    )


def _product(factors: list[_Orders]) -> _Orders:
    size = sp.Add(*(factor.size for factor in factors))
    if size is -sp.oo:
        return _Orders(size, size)
    return _Orders(size, size + max(factor.error - factor.size for factor in factors))
