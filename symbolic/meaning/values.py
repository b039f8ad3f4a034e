"""Scalars and matrices as the language sees them, with the shape rules of their operations."""

from dataclasses import dataclass

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.matrices.declared import SHARED_SIZE, LeastEigenvalue
from symbolic.matrices.nodes import (
    MatrixFunction,
    MatrixInverse,
    OperatorNorm,
    transpose,
)
from symbolic.matrices.reduction import as_spectral_function
from symbolic.matrices.words import Shape as Shape
from symbolic.matrices.words import shape_of

# The side of an identity matrix, which fits whatever it meets.
ANY = sp.Symbol("any")
_MAX_MATRIX_POWER = 64


@dataclass(frozen=True)
class Value:
    """An expression with its shape, which is None for a scalar."""

    expression: sp.Expr
    shape: Shape | None = None

    @property
    def is_square(self) -> bool:
        return self.shape is None or self.shape[0] == self.shape[1]

    def __str__(self) -> str:
        if self.shape is None or self.shape[0] == ANY:
            return "a scalar" if self.shape is None else "the identity"
        rows, columns = ("any" if size == SHARED_SIZE else size for size in self.shape)
        if 1 in self.shape:
            size = rows if self.shape[1] == 1 else columns
            vector = "a vector" if self.shape[1] == 1 else "a transposed vector"
            return vector if size == "any" else f"{vector} of size {size}"
        return "a square matrix" if rows == columns == "any" else f"a {rows} x {columns} matrix"


def matrix_value(matrix: sp.Expr) -> Value:
    """One of a model's own matrices, whose shape needs no checking."""
    return Value(matrix, (ANY, ANY) if matrix.is_commutative else shape_of(matrix))


def add(left: Value, right: Value) -> Value:
    if Value(sp.S.Zero) in (left, right):
        return right if left == Value(sp.S.Zero) else left
    shapes = {v.shape for v in (left, right) if v.shape not in (None, (ANY, ANY))}
    flexible = any(v.shape in (None, (ANY, ANY)) for v in (left, right))
    if len(shapes) > 1 or (flexible and not (left.is_square and right.is_square)):
        raise InputError(f"Cannot add {left} and {right}.", "Check for a missing .T.")
    shape = shapes.pop() if shapes else left.shape or right.shape
    return Value(left.expression + right.expression, shape)


def multiply(left: Value, right: Value) -> Value:
    product = left.expression * right.expression
    if left.shape is None or right.shape is None:
        return Value(product, left.shape or right.shape)
    if ANY in (left.shape[1], right.shape[0]):
        return Value(product, right.shape if left.shape[1] == ANY else left.shape)
    if left.shape[1] != right.shape[0]:
        raise InputError(f"Cannot multiply {left} by {right}.", "Check for a missing .T.")
    return Value(product, (left.shape[0], right.shape[1]))


def transposed(value: Value) -> Value:
    if value.shape is None:
        return value
    return Value(transpose(value.expression), (value.shape[1], value.shape[0]))


def matrix_power(base: Value, exponent: sp.Expr) -> Value:
    if not exponent.is_Integer:
        return matrix_function(EIGENVALUE**exponent, base)
    require_square(base, "a power")
    if abs(exponent) > _MAX_MATRIX_POWER:
        raise InputError(f"A whole power of a matrix may be at most {_MAX_MATRIX_POWER}.")
    factor = base.expression if exponent >= 0 else MatrixInverse(base.expression)
    return Value(factor ** abs(exponent), base.shape)


def matrix_function(function: sp.Expr, matrix: Value) -> Value:
    require_square(matrix, "a function")
    if not is_plainly_symmetric(matrix):
        raise InputError(
            "A root or function of a matrix needs a symmetric matrix.",
            "Write it in a form that is plainly symmetric, such as A.T*A.",
        )
    return Value(MatrixFunction(function, matrix.expression), matrix.shape)


def require_square(value: Value, operation: str) -> None:
    if not value.is_square:
        raise InputError(
            f"Cannot take {operation} of {value}: it must be square.",
            "Use X.T*X or X*X.T; for a vector use dot(v, v).",
        )


def as_numbers(left: Value, operator: str, right: Value) -> tuple[sp.Expr, str, sp.Expr]:
    """A relation as one between numbers: the Loewner order, or equality of all entries."""
    if left.shape is None and right.shape is None:
        return left.expression, operator, right.expression
    difference = add(left, Value(-right.expression, right.shape))
    if operator in ("==", "!="):
        return OperatorNorm(difference.expression), operator, sp.S.Zero
    if not (difference.is_square and is_plainly_symmetric(left) and is_plainly_symmetric(right)):
        raise InputError(
            f"'{operator}' needs numbers, or matrices that are plainly symmetric.",
            "Declare them symmetric or psd, or compare norms or entries.",
        )
    margin = difference.expression if operator.startswith(">") else -difference.expression
    return LeastEigenvalue(margin), operator.replace("<", ">"), sp.S.Zero


def is_plainly_symmetric(matrix: Value) -> bool:
    asymmetry = sp.expand(transpose(matrix.expression) - matrix.expression)
    return asymmetry == 0 or as_spectral_function(matrix.expression) is not None
