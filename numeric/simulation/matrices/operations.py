"""Arithmetic on floats. A matrix is a 2-D array, a 1-D diagonal, or a multiple of the identity."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetri, dpotrf, dpotri

from numeric.simulation.experiment import UndefinedOnDraw, Unmeasurable
from numeric.spectra.spectrum import Array

# Beyond this condition number fewer than four digits of an inverse are right.
_WORST_CONDITION = 1e12
# Rounding error, relative to the largest entry or eigenvalue.
_ROUNDING = 1e-13

SINGULAR = "A matrix that the claim inverts is singular, at least to working precision."


def multiply(left: Any, right: Any) -> Any:
    if np.ndim(left) == 2 == np.ndim(right):
        return left @ right
    if np.ndim(left) == 1 and np.ndim(right) == 2:
        return left[:, None] * right
    return left * right


def add(*terms: Any) -> Any:
    full = [term for term in terms if np.ndim(term) == 2]
    diagonal = sum(term for term in terms if np.ndim(term) < 2)
    if not full:
        return diagonal
    total = full[0].copy()
    for term in full[1:]:
        total += term
    if len(full) < len(terms):
        np.einsum("ii->i", total)[:] += diagonal
    return total


def trace(matrix: Array) -> float:
    return float(matrix.trace() if matrix.ndim == 2 else matrix.sum())


def trace_of_product(left: Array, right: Array) -> float:
    if left.ndim == 2 == right.ndim:
        return float(np.einsum("ij,ji->", left, right))
    first, second = (part if part.ndim == 1 else part.diagonal() for part in (left, right))
    return float(first @ second)


def invert(matrix: Array, *, symmetric: bool) -> Array:
    if matrix.ndim == 1:
        if not matrix.all():
            raise UndefinedOnDraw(SINGULAR)
        return 1 / matrix
    inverse = _by_cholesky(matrix) if symmetric else None
    if inverse is None:
        factors, pivots, failed = dgetrf(matrix)
        inverse = None if failed else dgetri(factors, pivots, lwork=64 * len(matrix))[0]
    if inverse is None or not _condition(matrix, inverse) < _WORST_CONDITION:
        raise UndefinedOnDraw(SINGULAR)
    return np.asarray(inverse)


def pseudo_invert(matrix: Array) -> Array:
    return np.asarray(np.linalg.pinv(matrix, rcond=1 / _WORST_CONDITION), dtype=float)


def _by_cholesky(matrix: Array) -> Array | None:
    factor, failed = dpotrf(matrix.T)
    if failed:
        return None
    upper = dpotri(factor, overwrite_c=True)[0]
    inverse: Array = upper + upper.T
    np.fill_diagonal(inverse, upper.diagonal())
    return inverse


def _condition(matrix: Array, inverse: Array) -> float:
    """Skeel's condition number, which a mere scaling of the rows does not inflate."""
    return float((np.abs(inverse) @ np.abs(matrix).sum(axis=1)).max())


def operator_norm(matrix: Array, *, symmetric: bool) -> float:
    if matrix.ndim == 1:
        return float(np.abs(matrix).max())
    if not np.isfinite(matrix).all():
        return np.nan
    if symmetric:
        return float(np.abs(np.linalg.eigvalsh(matrix)).max())
    gram = matrix @ matrix.T if len(matrix) < len(matrix.T) else matrix.T @ matrix
    return float(np.sqrt(np.linalg.eigvalsh(gram)[-1]))


def eigensystem(matrix: Array) -> tuple[Array, Array]:
    """Of a symmetric matrix. Eigenvalues within rounding error of 0 are 0."""
    if not np.abs(matrix - matrix.T).max() <= 1e5 * _ROUNDING * np.abs(matrix).max():
        raise Unmeasurable("A function of a matrix needs a symmetric matrix.")
    eigenvalues, vectors = np.linalg.eigh(matrix)
    eigenvalues[np.abs(eigenvalues) < _ROUNDING * np.abs(eigenvalues).max()] = 0
    return eigenvalues, vectors


def apply_function(function: Callable[[Array], Array], matrix: Array) -> Array:
    eigenvalues, vectors = (matrix, None) if matrix.ndim == 1 else eigensystem(matrix)
    values = function(eigenvalues)
    if not np.isfinite(values).all():
        raise UndefinedOnDraw("A function of a matrix is undefined at one of its eigenvalues.")
    return values if vectors is None else (vectors * values) @ vectors.T
