"""The numbers that are made from a matrix, and the way that a fact about them is stated."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp

from symbolic.matrices.declared import LeastEigenvalue
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace, OperatorNorm, transpose
from symbolic.matrices.traits import reverse
from symbolic.matrices.words import (
    Word,
    factors_of,
    rotations,
    rows,
    shape_of,
    spread,
)
from symbolic.matrix_algebra.definiteness import PlainSigns

# The name of a rule, and what it gives.
Fact = tuple[str, sp.Basic]
PRODUCT, TRIANGLE, SCHWARZ = "submultiplicativity", "the triangle inequality", "Cauchy-Schwarz"
RAYLEIGH, WEYL, SPECTRUM = "Rayleigh's bounds", "Weyl's inequality", "sums of eigenvalues"
POSITIVE, VOLUME = "products of positive matrices", "products of eigenvalues"


def trace(matrix: sp.Expr, size: sp.Expr | None = None) -> sp.Expr:
    return MatrixTrace(matrix, size if matrix.is_commutative else rows(matrix))


def squared(matrix: sp.Expr, size: sp.Expr | None = None) -> sp.Expr:
    """The square of the Frobenius norm. The `size` is for a multiple of the identity."""
    return trace(transpose(matrix) * matrix, size)


def largest(matrix: sp.Expr) -> sp.Expr:
    return -LeastEigenvalue(spread(-matrix))


def norm(matrix: sp.Expr) -> sp.Expr:
    is_vector = not matrix.is_commutative and 1 in shape_of(matrix)
    return sp.sqrt(squared(matrix)) if is_vector else OperatorNorm(matrix)


def cuts(matrix: sp.Expr) -> Iterator[tuple[Word, Word]]:
    """Each (U, V) for which tr(UV) is the trace of the matrix's word. U may be empty."""
    turns = dict.fromkeys(rotations(factors_of(matrix)[1]))
    return ((turn[:k], turn[k:]) for turn in turns for k in range(len(turn)))


def stated(left: sp.Expr, operator: str, right: sp.Expr | int) -> sp.Basic:
    """It is left as it stands: most facts are never used, and signs take time to find."""
    return sp.Rel(left, right, operator, evaluate=False)


def at_most(name: str, *chain: sp.Expr) -> Iterator[Fact]:
    return ((name, stated(low, "<=", high)) for low, high in pairwise(chain))


def root_of(node: sp.Expr) -> sp.Expr | None:
    """The matrix of which the node is the operator norm or the squared Frobenius norm."""
    word = factors_of(node.args[0])[1]
    if isinstance(node, MatrixTrace) and len(word) % 2 == 0 and word == reverse(word):
        return sp.Mul(*word[len(word) // 2 :])
    return node.args[0] if isinstance(node, OperatorNorm) else None


def perturbations(signs: PlainSigns, matrix: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """The norms of P^-1 and E, for each way to write the matrix as an invertible P plus E."""
    for term in matrix.args if matrix.is_Add else ():
        if signs.is_invertible(term):
            yield norm(MatrixInverse(term)), norm(matrix - term)
