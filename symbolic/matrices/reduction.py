"""Traces of words in the covariance and the target, as sums over the spectrum."""

from itertools import product

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Problem
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    MatrixTrace,
    Role,
    transpose,
)
from symbolic.matrices.spectral import SpectralSum, SpectralTrace, TargetForm, at_eigenvalue
from symbolic.matrices.words import Word


def as_spectral_function(matrix: sp.Expr) -> sp.Expr | None:
    """f(x) if the matrix is f(Sigma), else None."""
    if matrix.is_commutative:
        return None if matrix.has(MatrixTrace) else matrix
    if isinstance(matrix, MatrixAtom):
        return EIGENVALUE if matrix.role is Role.COVARIANCE else None
    if isinstance(matrix, MatrixFunction):
        inner = as_spectral_function(matrix.args[1])
        return None if inner is None else at_eigenvalue(matrix.args[0], inner)
    parts = [as_spectral_function(part) for part in matrix.args]
    if any(part is None for part in parts):
        return None
    return sp.Pow(parts[0], -1) if isinstance(matrix, MatrixInverse) else matrix.func(*parts)


def trace(matrix: sp.Expr, size: sp.Expr, target_norm: sp.Expr | None = None) -> sp.Expr:
    """The trace: spectral sums where the matrix allows, else a `MatrixTrace`.

    With `target_norm` the covariance is the identity, and that is the target's squared norm.
    """
    words = _words(matrix)
    if words is None:
        return MatrixTrace(matrix, size)
    return sp.Add(*(_trace_of_word(word, size, target_norm) for word in words))


def _words(matrix: sp.Expr) -> list[Word] | None:
    """The matrix as a sum of products of functions of the eigenvalue and target atoms."""
    function = as_spectral_function(matrix)
    if function is not None:
        return [(function,)]
    if isinstance(matrix, MatrixAtom):
        return [(matrix,)] if matrix.role is Role.TARGET else None
    if matrix.is_Pow and not matrix.is_commutative and matrix.exp.is_Integer:
        parts = [matrix.base] * int(matrix.exp)
    elif matrix.is_Add or matrix.is_Mul:
        parts = list(matrix.args)
    else:
        return None
    expanded = [words for part in parts if (words := _words(part)) is not None]
    if len(expanded) < len(parts):
        return None
    if matrix.is_Add:
        return [word for words in expanded for word in words]
    return [sum(choice, ()) for choice in product(*expanded)]


def _trace_of_word(word: Word, size: sp.Expr, target_norm: sp.Expr | None) -> sp.Expr:
    rows = [i for i, f in enumerate(word) if isinstance(f, MatrixAtom) and f.transposed]
    if not rows:
        function = sp.Mul(*word)
        if EIGENVALUE not in function.free_symbols:
            return function * size
        return SpectralTrace.linear(function, size)
    # Rotated to begin with beta', the word is a product of quadratic forms.
    result, inside = sp.S.One, sp.S.One
    for factor in (*word[rows[0] :], *word[: rows[0]]):
        if not isinstance(factor, MatrixAtom):
            inside *= factor
        elif not factor.transposed:
            form = TargetForm.linear(inside, factor.shape[0])
            result *= form if target_norm is None else inside * target_norm
            inside = sp.S.One
    return result * inside


def in_traces(problem: Problem) -> Problem:
    """The other way: each sum over a finite spectrum as a trace of the model's matrices."""
    names = {atom.role: atom.name for atom in problem.parts.atoms(MatrixAtom)}

    def of_sum(node: SpectralSum) -> sp.Expr:
        size = node.dimension
        if node.summand.has(EigenvalueBinder):
            return node
        covariance = MatrixAtom(names.get(Role.COVARIANCE, "Sigma"), Role.COVARIANCE, size, size)
        matrix = _as_matrix(node.summand, covariance)
        if isinstance(node, SpectralTrace):
            return MatrixTrace(matrix, size)
        target = MatrixAtom(names.get(Role.TARGET, "beta"), Role.TARGET, size, 1)
        return MatrixTrace(transpose(target) * matrix * target, sp.S.One)

    if not problem.parts.has(SpectralSum):
        return problem
    return problem.map(lambda part: rewrite_nodes(part, SpectralSum, of_sum))


def _as_matrix(function: sp.Expr, base: sp.Expr) -> sp.Expr:
    if function == EIGENVALUE or not function.has(EIGENVALUE):
        return function.xreplace({EIGENVALUE: base})
    if function.is_Add or function.is_Mul:
        return function.func(*(_as_matrix(part, base) for part in function.args))
    if function.is_Pow and function.exp.is_Integer:
        inner = _as_matrix(function.base, base)
        return (inner if function.exp > 0 else MatrixInverse(inner)) ** abs(function.exp)
    return MatrixFunction(function, base)
