"""Matrix expressions in ball arithmetic. What their atoms stand for is left to a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import sympy as sp
from flint import acb_mat, arb, arb_mat

from numeric.balls.balls import UNKNOWN, around_zero, sqrt
from numeric.balls.enclosure import Encloser, Rules
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, MatrixTrace, OperatorNorm

Matrix = Any  # an arb_mat, unless a subclass has an arithmetic of its own
ScalarFunction = Callable[[arb], arb]

_LARGEST_MULTIPLIED_POWER = 64


class MatrixEncloser(ABC):
    """Encloses matrices, each shared part once. A vector is a matrix of one column.

    An operation that cannot tell its result, such as the inverse of a matrix that may be
    singular, raises `ArithmeticError`. The `rules` turn that into a ball that is not finite.
    """

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Encloser, dict[sp.Expr, Matrix]] = WeakKeyDictionary()

    @abstractmethod
    def atom(self, node: sp.Expr, of: Encloser) -> Matrix:
        """A matrix that is no sum, product, power, inverse or function of others."""

    @property
    def rules(self) -> Rules:
        """Rules with which `enclose` takes traces and operator norms."""

        def rule(node: sp.Expr, of: Encloser) -> arb:
            measure = self.trace if isinstance(node, MatrixTrace) else operator_norm
            try:
                return measure(self(node.args[0], of))
            except ArithmeticError:
                return UNKNOWN

        return {MatrixTrace: rule, OperatorNorm: rule}

    def __call__(self, node: sp.Expr, of: Encloser) -> Matrix:
        known = self._known.setdefault(of, {})
        if node not in known:
            known[node] = self._evaluate(node, of)
        return known[node]

    def _evaluate(self, node: sp.Expr, of: Encloser) -> Matrix:
        scalars, matrices = sp.sift(node.args, lambda part: bool(part.is_commutative), binary=True)
        if node.is_Add:
            total = reduce(self.sum, (self(term, of) for term in matrices))
            return self.shifted(total, self.number(sp.Add(*scalars), of)) if scalars else total
        if node.is_Mul and scalars:
            return self.scaled(self(sp.Mul(*matrices), of), self.number(sp.Mul(*scalars), of))
        if node.is_Mul:  # from the right, where a vector usually stands
            return self.product(self(matrices[0], of), self(sp.Mul(*matrices[1:]), of))
        if node.is_Pow:
            return self._power(node.base, node.exp, of)
        if isinstance(node, MatrixInverse):
            return self.inverse(self(node.args[0], of))
        if isinstance(node, MatrixFunction):
            return self.function(node.args[0], node.args[1], of)
        return self.atom(node, of)

    def _power(self, base: sp.Expr, exponent: sp.Expr, of: Encloser) -> Matrix:
        count = of.sharp(exponent)
        if not (count.is_integer() and 0 < abs(count) <= _LARGEST_MULTIPLIED_POWER):
            return self(MatrixFunction(EIGENVALUE**exponent, base), of)
        factor = self(base if count > 0 else MatrixInverse(base), of)
        return reduce(self.product, [factor] * abs(int(count.unique_fmpz())))

    def function(self, function: sp.Expr, argument: sp.Expr, of: Encloser) -> Matrix:
        """A function, written in `EIGENVALUE`, of a symmetric matrix."""
        matrix = self(argument, of)
        scalar = self.scalar_function(function, of)
        if (entries := self.entries_if_diagonal(matrix)) is not None:
            return self.diagonal([scalar(entry) for entry in entries])
        rational = _in_products(function, argument)
        if rational is not None and not rational.is_commutative:
            return self(rational, of)
        return self.by_eigenvectors(scalar, matrix)

    def scalar_function(self, function: sp.Expr, of: Encloser) -> ScalarFunction:
        return lambda value: of.at({EIGENVALUE: value})(function)

    def diagonal(self, entries: Sequence[arb]) -> Matrix:
        matrix = arb_mat(len(entries), len(entries))
        for index, entry in enumerate(entries):
            matrix[index, index] = entry
        return matrix

    def entries_if_diagonal(self, matrix: Matrix) -> list[arb] | None:
        size = matrix.nrows()
        others = (matrix[i, j] for i in range(size) for j in range(size) if i != j)
        return [matrix[i, i] for i in range(size)] if all(x.is_zero() for x in others) else None

    def number(self, node: sp.Expr, of: Encloser) -> Any:
        return of(node)

    def sum(self, left: Matrix, right: Matrix) -> Matrix:
        return left + right

    def shifted(self, matrix: Matrix, scalar: arb) -> Matrix:
        return matrix + self.diagonal([scalar] * matrix.nrows())

    def scaled(self, matrix: Matrix, scalar: arb) -> Matrix:
        return matrix * scalar

    def product(self, left: Matrix, right: Matrix) -> Matrix:
        return left * right

    def inverse(self, matrix: Matrix) -> Matrix:
        return matrix.inv()

    def trace(self, matrix: Matrix) -> arb:
        return matrix.trace()

    def by_eigenvectors(self, function: ScalarFunction, matrix: Matrix) -> Matrix:
        """Through certified eigenvectors, which exist only if no eigenvalue repeats."""
        try:
            eigenvalues, left, right = acb_mat(matrix).eig(left=True, right=True)
        except ValueError as error:
            raise ArithmeticError from error
        values = self.diagonal([function(eigenvalue.real) for eigenvalue in eigenvalues])
        return (right * acb_mat(values) * left).real


def midpoints(matrix: arb_mat) -> Any:
    """The matrix as a NumPy array."""
    middle = np.array([float(ball) for ball in matrix.entries()])
    if not np.isfinite(middle).all():
        raise ArithmeticError
    return middle.reshape(matrix.nrows(), matrix.ncols())


def operator_norm(matrix: arb_mat) -> arb:
    """The largest singular value, to about the accuracy of floats.

    With V near the eigenvectors of A'A, Gershgorin's discs bound the norms of AV and of V.

    >>> operator_norm(arb_mat([[1, 1], [0, 1]])).str(10, radius=False)
    '1.618033989'
    """
    matrix = matrix if matrix.nrows() >= matrix.ncols() else matrix.transpose()
    vectors = arb_mat(np.linalg.svd(midpoints(matrix), full_matrices=False)[2].T.tolist())
    (images, _), (_, lengths) = (_discs(m.transpose() * m) for m in (matrix * vectors, vectors))
    return sqrt((images / lengths).nonnegative_part()) if lengths > 0 else UNKNOWN


def _discs(symmetric: arb_mat) -> tuple[arb, arb]:
    """Balls that hold the largest eigenvalue, and all of them."""
    rows = enumerate(symmetric.tolist())
    discs = [
        row[i] + around_zero(sum((x.abs_upper() for x in row[:i] + row[i + 1 :]), arb(0)))
        for i, row in rows
    ]
    return reduce(arb.max, discs), reduce(arb.union, discs)


def _in_products(function: sp.Expr, matrix: sp.Expr) -> sp.Expr | None:
    """A rational function of a matrix in sums, products and inverses; None for another."""
    if EIGENVALUE not in function.free_symbols:
        return function
    if function == EIGENVALUE:
        return matrix
    if not (function.is_Add or function.is_Mul or (function.is_Pow and function.exp.is_Integer)):
        return None
    parts = [_in_products(part, matrix) for part in function.args]
    if any(part is None for part in parts):
        return None
    if function.is_Pow and function.exp < 0:
        return MatrixInverse(parts[0]) ** -function.exp
    return function.func(*parts)
