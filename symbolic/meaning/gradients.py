"""The gradient of a formula in a declared vector or matrix, by the chain rule from outside in."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core import definedness
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.core.nodes import JUMPS_AND_KINKS
from symbolic.core.statements import Obligation
from symbolic.language.tree import Name, Node
from symbolic.matrices.declared import (
    GRADIENT,
    DeclaredMatrix,
    DeclaredNumber,
    Determinant,
    MatrixSum,
    traits_node,
)
from symbolic.matrices.needs import is_regular, needs_of
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, MatrixTrace, transpose
from symbolic.matrices.traits import has_trait, is_transparent
from symbolic.matrices.words import columns, factors_of, rows, shape_of
from symbolic.meaning.derivatives import derivative
from symbolic.meaning.values import Value
from symbolic.printing.from_sympy import expression_text

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader


def read_gradient(reader: "Reader", body: Node, point: Node) -> Value:
    at = reader.value(point)
    declared = reader.scope.declarations.get(point.name) if isinstance(point, Name) else None
    if not (isinstance(point, Name) and declared and at.shape):
        raise InputError(
            "grad needs a declared function, or a formula and a declared vector or matrix.",
            "Declare 'f: convex' or 'w: vector'. For a number, write diff(f, x).",
        )
    if declared.trait("orthogonal", "projection", "diagonal"):
        raise InputError(f"{point.name} cannot move freely.", "Declare it a matrix, or symmetric.")
    traits = traits_node([("symmetric", ())] if declared.trait("symmetric", "psd", "pd") else [])
    moving = DeclaredMatrix.of(point.name, at.shape, traits, sp.Dummy())
    inner = reader.binding({point.name: Value(moving, at.shape)})
    slope, needed = gradient_of(inner.scalar(body), moving)
    back = {transpose(moving): transpose(at.expression), moving: at.expression}
    for obligation in inner.obligations:
        opened = definedness.all_around(obligation, moving.args[-1][0])
        reader.require(opened.map(lambda part: part.xreplace(back)))
    for obligation in needed:
        reader.require(obligation.map(lambda part: part.xreplace(back)))
    return Value(slope.xreplace(back), at.shape)


def gradient_of(formula: sp.Expr, variable: sp.Expr) -> tuple[sp.Expr, list[Obligation]]:
    """The gradient, and what it needs beyond a formula that has values all around.

    That in a symmetric matrix is symmetric.
    """
    chain = _Chain(variable)
    slope = chain.of_number(formula)
    if transpose(variable) == variable and transpose(slope) != slope:
        slope = slope / 2 + transpose(slope) / 2
    return slope, chain.obligations


class _Chain:
    def __init__(self, variable: sp.Expr) -> None:
        self._variable, self.obligations = variable, list[Obligation]()

    def _moves(self, part: sp.Basic) -> bool:
        return bool(part.has(self._variable, transpose(self._variable)))

    def _inputs(self, formula: sp.Basic) -> Iterator[sp.Expr]:
        if self._moves(formula) and is_transparent(formula):
            yield from (node for part in formula.args for node in self._inputs(part))
        elif self._moves(formula):
            yield formula

    def of_number(self, formula: sp.Expr) -> sp.Expr:
        symbols = {node: sp.Dummy(real=True) for node in self._inputs(formula)}
        back, slope = {symbol: node for node, symbol in symbols.items()}, sp.S.Zero
        for node, symbol in symbols.items():
            outer, needed = derivative(formula.xreplace(symbols), symbol, 1)
            self.obligations += (o.map(lambda part: part.xreplace(back)) for o in needed)
            slope += outer.xreplace(back) * self._of_node(node)
        return slope

    def _of_node(self, node: sp.Expr) -> sp.Expr:
        if isinstance(node, MatrixTrace):
            return self._of_trace(node.args[0], sp.S.One)
        if isinstance(node, Determinant):
            self.obligations.append(is_regular(*node.args))
            return node * self._of_trace(node.args[0], MatrixInverse(node.args[0]))
        if isinstance(node, sp.Sum) and self._is_fixed(node.limits[0]):
            inner = _Chain(self._variable)
            term = inner.of_number(node.function)
            self.obligations += (definedness.over_range(o, node) for o in inner.obligations)
            return term if term == 0 else MatrixSum(term, node.limits[0])
        is_smooth = isinstance(node, DeclaredNumber) and has_trait(node, "smooth")
        if is_smooth and GRADIENT not in node.traits and not self._moves(node.args[1]):
            (point,), traits = node.arguments, node.args[1] + traits_node([(GRADIENT, ())])
            if point.is_commutative:
                return DeclaredNumber(node.args[0], traits, node.args[2]) * self.of_number(point)
            outer = DeclaredMatrix.of(node.name, shape_of(point), traits, point)
            return self._of_trace(point, transpose(outer))
        raise self._refusal(node)

    def _is_fixed(self, limits: sp.Tuple) -> bool:
        return not (self._moves(limits) or limits.has(sp.oo, -sp.oo))

    def _of_trace(self, matrix: sp.Expr, weight: sp.Expr) -> sp.Expr:
        """The gradient of tr(weight * matrix), with the weight held still."""
        if not self._moves(matrix):
            return sp.S.Zero
        if matrix in (self._variable, transpose(self._variable)):
            return transpose(weight) if matrix == self._variable else weight
        if matrix.is_Add:
            scalar = sp.Add(*(term for term in matrix.args if term.is_commutative))
            others = (self._of_trace(t, weight) for t in matrix.args if not t.is_commutative)
            if not self._moves(scalar):
                return sp.Add(*others)
            return sp.Add(*others, MatrixTrace(weight, rows(matrix)) * self.of_number(scalar))
        scalar, word = factors_of(matrix)
        if word != (matrix,):
            slope = MatrixTrace(weight * sp.Mul(*word), columns(matrix)) * self.of_number(scalar)
            for k, factor in enumerate(word):
                slope += self._of_trace(factor, sp.Mul(scalar, *word[k + 1 :], weight, *word[:k]))
            return slope
        if isinstance(matrix, MatrixInverse):
            return self._of_trace(matrix.args[0], -matrix * weight * matrix)
        if isinstance(matrix, MatrixFunction) and weight.is_commutative:
            function, inner = matrix.args
            if not (self._moves(function) or function.has(*JUMPS_AND_KINKS)):
                outer = MatrixFunction(function.diff(EIGENVALUE), inner)
                self.obligations += needs_of(outer)
                return self._of_trace(inner, weight * outer)
        raise self._refusal(matrix)

    @staticmethod
    def _refusal(node: sp.Basic) -> InputError:
        return InputError(
            f"Cannot take the gradient of {expression_text(node)}.",
            "Use dot, norm, tr, det, inverses, finite sums and functions of these.",
        )
