"""Matrix expressions as non-commuting sympy expressions.

Sums and products are sympy's own, so a scalar added to a matrix is that multiple of the
identity. Transposes sit on the atoms. Shapes are checked when the text is read.
"""

from enum import StrEnum

import sympy as sp
from sympy.core.symbol import Str

from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.errors import InputError
from symbolic.core.nodes import Abs


class Role(StrEnum):
    DESIGN = "design"  # random, with independent rows
    NOISE = "noise"  # a random vector of independent entries with variance s2
    COVARIANCE = "covariance"  # the diagonal matrix of the spectrum
    TARGET = "target"  # the deterministic vector of coefficients
    GIVEN = "given"  # a further deterministic, symmetric, positive matrix
    DECLARED = "declared"  # anything with the traits that a declaration gives it


class MatrixAtom(sp.Expr):
    """A named matrix or column vector, or its transpose. `rows` and `columns` are as named."""

    is_commutative = False

    def __new__(
        cls, name: object, role: object, rows: object, columns: object, transposed: object = 0
    ) -> "MatrixAtom":
        parts = (Str(str(name)), Str(str(role)), sp.S(rows), sp.S(columns), sp.S(transposed))
        atom: MatrixAtom = super().__new__(cls, *parts)
        return atom

    @property
    def name(self) -> str:
        return str(self.args[0])

    @property
    def role(self) -> Role:
        return Role(str(self.args[1]))

    @property
    def transposed(self) -> bool:
        return bool(self.args[4])

    @property
    def shape(self) -> tuple[sp.Expr, sp.Expr]:
        rows, columns = self.args[2:4]
        return (columns, rows) if self.transposed else (rows, columns)

    @property
    def is_random(self) -> bool:
        return self.role in (Role.DESIGN, Role.NOISE)

    @property
    def is_symmetric(self) -> bool:
        return self.role in (Role.COVARIANCE, Role.GIVEN)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return sp.S.Zero

    def _sympystr(self, printer: object) -> str:
        return self.name + (".T" if self.transposed else "")


class MatrixInverse(sp.Expr):
    """The inverse of a square matrix. sympy's own power would split (X'X)^-1 into factors."""

    is_commutative = False

    def __new__(cls, matrix: sp.Expr) -> sp.Expr:
        if matrix.is_commutative:
            return 1 / matrix
        return matrix.args[0] if isinstance(matrix, MatrixInverse) else super().__new__(cls, matrix)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return -self * matrix_derivative(self.args[0], symbol) * self


class MatrixFunction(EigenvalueBinder):
    """`MatrixFunction(f, A)`: f, an expression in `EIGENVALUE`, of a symmetric matrix A."""

    is_commutative = False

    def __new__(cls, function: sp.Expr, matrix: sp.Expr) -> sp.Expr:
        if matrix.is_commutative:
            return function.xreplace({EIGENVALUE: matrix})
        return super().__new__(cls, function, matrix)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        function, matrix = self.args
        slope = matrix_derivative(matrix, symbol)
        if not slope.is_commutative:
            if sp.expand(slope * matrix - matrix * slope) == 0 and not function.has(symbol):
                return slope * MatrixFunction(function.diff(EIGENVALUE), matrix)
            raise InputError(
                f"Cannot differentiate a function of a matrix that turns as {symbol.name} moves.",
                "Use whole powers and inverses, or compare two values with at(...).",
            )
        return MatrixFunction(function.diff(symbol) + slope * function.diff(EIGENVALUE), matrix)


class MatrixTrace(sp.Expr):
    """`MatrixTrace(A, size)` of a square matrix. dot(u, v) is `MatrixTrace(u'v, 1)`."""

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, matrix: sp.Expr, size: sp.Expr) -> sp.Expr:
        return matrix * size if matrix.is_commutative else super().__new__(cls, matrix, size)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return MatrixTrace(matrix_derivative(self.args[0], symbol), self.args[1])


class OperatorNorm(sp.Expr):
    """The largest singular value of a matrix."""

    is_commutative = True
    is_nonnegative = True
    is_number = False

    def __new__(cls, matrix: sp.Expr) -> sp.Expr:
        return Abs(matrix) if matrix.is_commutative else super().__new__(cls, matrix)


class Mean(sp.Expr):
    """The expectation of a random scalar at the given size."""

    is_commutative = True
    is_real = True
    is_number = False

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return Mean(self.args[0].diff(symbol))


def matrix_derivative(matrix: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """The product rule in order. sympy differentiates A^2 as if A commuted with its derivative."""
    if matrix.is_commutative or not (matrix.is_Add or matrix.is_Mul or matrix.is_Pow):
        return matrix.diff(symbol)
    if matrix.is_Add:
        return sp.Add(*(matrix_derivative(term, symbol) for term in matrix.args))
    factors = [matrix.base] * int(matrix.exp) if matrix.is_Pow else matrix.args
    return sp.Add(
        *(
            sp.Mul(*factors[:k], matrix_derivative(factor, symbol), *factors[k + 1 :])
            for k, factor in enumerate(factors)
        )
    )


def transpose(matrix: sp.Expr) -> sp.Expr:
    if matrix.is_commutative or isinstance(matrix, MatrixFunction):
        return matrix
    if isinstance(matrix, MatrixAtom):
        if matrix.is_symmetric:
            return matrix
        return matrix.func(*matrix.args[:4], int(not matrix.transposed), *matrix.args[5:])
    if hasattr(matrix, "transposed_node"):
        return matrix.transposed_node()
    if matrix.is_Mul:
        return sp.Mul(*(transpose(factor) for factor in reversed(matrix.args)))
    return matrix.func(*(transpose(part) for part in matrix.args))


def has_random_matrix(expression: sp.Basic) -> bool:
    return any(atom.is_random for atom in expression.atoms(MatrixAtom))
