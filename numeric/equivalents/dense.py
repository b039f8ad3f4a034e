"""Dense matrices of balls and of floats behind one interface. Scalars are always balls."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from flint import acb_mat, arb, arb_mat

Scalar = Callable[[arb], arb]


class Dense(Protocol):
    """An operation that cannot tell its result raises `ArithmeticError`."""

    def matrix(self, rows: Sequence[Sequence[Any]]) -> Any: ...
    def diagonal(self, entries: Sequence[arb]) -> Any: ...
    def product(self, left: Any, right: Any) -> Any: ...
    def scaled(self, matrix: Any, scalar: arb) -> Any: ...
    def inverse(self, matrix: Any) -> Any: ...
    def function(self, function: Scalar, matrix: Any) -> Any: ...
    def trace(self, matrix: Any) -> arb: ...


class Balls:
    """Rigorous, at the working precision."""

    def matrix(self, rows: Sequence[Sequence[Any]]) -> arb_mat:
        return arb_mat([list(row) for row in rows])

    def diagonal(self, entries: Sequence[arb]) -> arb_mat:
        matrix = arb_mat(len(entries), len(entries))
        for index, entry in enumerate(entries):
            matrix[index, index] = entry
        return matrix

    def product(self, left: arb_mat, right: arb_mat) -> arb_mat:
        return left * right

    def scaled(self, matrix: arb_mat, scalar: arb) -> arb_mat:
        return matrix * scalar

    def inverse(self, matrix: arb_mat) -> arb_mat:
        return matrix.inv()

    def function(self, function: Scalar, matrix: arb_mat) -> arb_mat:
        """Through certified eigenvectors, which exist only if no eigenvalue repeats."""
        try:
            eigenvalues, left, right = acb_mat(matrix).eig(left=True, right=True)
        except ValueError as error:
            raise ArithmeticError from error
        values = self.diagonal([function(eigenvalue.real) for eigenvalue in eigenvalues])
        return (right * acb_mat(values) * left).real

    def trace(self, matrix: arb_mat) -> arb:
        return matrix.trace()


class Floats:
    """Fast, through LAPACK. The balls that it returns do not account for rounding."""

    def matrix(self, rows: Sequence[Sequence[Any]]) -> Any:
        return np.asarray(rows, dtype=float)

    def diagonal(self, entries: Sequence[arb]) -> Any:
        return np.diag([float(entry) for entry in entries])

    def product(self, left: Any, right: Any) -> Any:
        return left @ right

    def scaled(self, matrix: Any, scalar: arb) -> Any:
        return matrix * float(scalar)

    def inverse(self, matrix: Any) -> Any:
        try:
            return np.linalg.inv(matrix)
        except np.linalg.LinAlgError as error:
            raise ArithmeticError from error

    def function(self, function: Scalar, matrix: Any) -> Any:
        eigenvalues, vectors = np.linalg.eigh(matrix)
        return (vectors * [float(function(arb(max(x, 0.0)))) for x in eigenvalues]) @ vectors.T

    def trace(self, matrix: Any) -> arb:
        return arb(float(np.trace(matrix)))
