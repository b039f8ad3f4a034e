"""Entries as forms: A[i, j] is e_i' A e_j. Of a basis vector, only its length is used."""

import sympy as sp

from symbolic.core.relations import relation
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.declared import Entry
from symbolic.matrices.nodes import MatrixTrace, transpose
from symbolic.matrices.words import shape_of
from symbolic.vectors.scalars import unit_vector


def as_forms(expression: sp.Basic) -> tuple[sp.Basic, list[sp.Basic]]:
    """The expression without entries, and what holds of the vectors that this brought in."""
    lengths: dict[sp.Basic, None] = {}

    def basis(size: sp.Expr, index: sp.Expr) -> sp.Expr:
        vector = unit_vector(size, index)
        lengths[relation(MatrixTrace(transpose(vector) * vector, sp.S.One), "==", 1)] = None
        return vector

    def form(entry: sp.Expr) -> sp.Expr:
        matrix, *indices = entry.args
        if matrix.is_commutative:
            return entry
        left, right = map(basis, shape_of(matrix), indices)
        return MatrixTrace(transpose(left) * matrix * right, sp.S.One)

    return rewrite_nodes(expression, Entry, form), [
        length for length in lengths if length is not sp.true
    ]
