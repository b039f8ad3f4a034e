"""What inverses and functions of matrices need in order to have values."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from symbolic.core.definedness import obligations_of
from symbolic.core.relations import relation
from symbolic.core.statements import Obligation
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse
from symbolic.matrices.spectral import at_eigenvalue
from symbolic.matrices.words import rows


def is_regular(matrix: sp.Expr, size: sp.Expr) -> Obligation:
    condition = relation(Determinant(matrix, size), "!=", sp.S.Zero)
    return Obligation(condition=condition, reason="the inverse of a singular matrix")


def of_each_eigenvalue(
    needed: Obligation, x: sp.Symbol, matrix: sp.Expr, size: sp.Expr
) -> Obligation:
    """What is `needed` of each eigenvalue x, as a condition on the matrix that ensures it."""
    least = LeastEigenvalue(matrix)
    if needed.condition == relation(x, "!=", sp.S.Zero):
        return is_regular(matrix, size)
    if needed.condition in (relation(x, sign, sp.S.Zero) for sign in (">", ">=")):
        return replace(needed, condition=needed.condition.xreplace({x: least}))
    between = relation(x, ">=", least) & relation(x, "<=", -LeastEigenvalue(-matrix))
    return replace(needed, given=(between,), bound=(x,))


def needs_of(node: MatrixInverse | MatrixFunction) -> Iterator[Obligation]:
    matrix, x = node.args[-1], sp.Dummy("x", real=True)
    if isinstance(node, MatrixInverse):
        yield is_regular(matrix, rows(matrix))
    else:
        for needed in obligations_of(at_eigenvalue(node.args[0], x)):
            yield of_each_eigenvalue(needed, x, matrix, rows(matrix))


def needs_in(expression: sp.Basic, *, unless: tuple[type, ...] = ()) -> list[Obligation]:
    """Of every inverse and function in it, `unless` that holds a node of these kinds."""
    nodes = sp.ordered(expression.atoms(MatrixInverse, MatrixFunction))
    return [need for node in nodes if not node.has(*unless) for need in needs_of(node)]
