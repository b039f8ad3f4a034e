"""Declared names as nodes. Each carries its traits, so a problem says all that is known of it."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import BooleanFunction

from symbolic.core.errors import InputError
from symbolic.language.declarations import RANDOMNESS
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixInverse,
    MatrixTrace,
    Role,
    has_random_matrix,
    matrix_derivative,
    transpose,
)

# The size that all vectors and matrices share unless theirs is named.
SHARED_SIZE = sp.Symbol("size", integer=True, positive=True)
# A trait of `grad(f, x)`, beside those of f.
GRADIENT = "gradient"
_SYMMETRIC = ("symmetric", "psd", "pd", "projection", "diagonal")


def traits_node(traits: Iterable[tuple[str, Iterable[sp.Expr]]]) -> sp.Tuple:
    return sp.Tuple(*(sp.Tuple(Str(name), *parameters) for name, parameters in traits))


class Declared:
    """What declared numbers and matrices share. The last two `args` are traits and arguments.

    The `arguments` are the index of a sequence's term, or the point of a function.
    """

    args: tuple[Any, ...]

    @property
    def name(self) -> str:
        return str(self.args[0])

    @property
    def traits(self) -> dict[str, tuple[sp.Expr, ...]]:
        return {str(name): tuple(parameters) for name, *parameters in self.args[-2]}

    @property
    def arguments(self) -> tuple[sp.Expr, ...]:
        return tuple(self.args[-1])

    def is_any(self, *traits: str) -> bool:
        return not self.traits.keys().isdisjoint(traits)

    @property
    def is_chance(self) -> bool:
        """Whether it is a random variable. A model's draws are another kind of randomness."""
        return self.is_any(*RANDOMNESS)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        if self.args[-1].has(symbol) or self.args[-2].has(symbol):
            raise InputError(
                f"Cannot differentiate {self.name} in {symbol.name}.",
                "Write the derivative of a declared function as grad(f, x).",
            )
        return sp.S.Zero


class DeclaredNumber(Declared, sp.Expr):
    """`DeclaredNumber(name, traits, arguments)`: a[i], f(x), f'(x) or a random variable."""

    is_commutative = True
    is_real = True
    is_number = False


class DeclaredMatrix(Declared, MatrixAtom):
    """`DeclaredMatrix(name, role, rows, columns, transposed, traits, arguments)`.

    A vector has one column.
    """

    def __new__(cls, *parts: Any) -> Any:
        return sp.Expr.__new__(cls, *map(sp.S, parts))

    @staticmethod
    def of(
        name: str, shape: tuple[sp.Expr, sp.Expr], traits: sp.Tuple, *arguments: sp.Expr
    ) -> sp.Expr:
        return DeclaredMatrix(
            Str(name), Str(Role.DECLARED), *shape, 0, traits, sp.Tuple(*arguments)
        )

    @property
    def is_symmetric(self) -> bool:
        return self.is_any(*_SYMMETRIC)


class SortNode(sp.Expr):
    """A number that no method for real numbers can take apart. Theories subclass it."""

    is_commutative = True
    is_real = True
    is_number = False


class Determinant(SortNode):
    """`Determinant(A, size)`."""

    def __new__(cls, matrix: sp.Expr, size: sp.Expr) -> Any:
        return matrix**size if matrix.is_commutative else super().__new__(cls, matrix, size)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        """Where the matrix is invertible."""
        matrix, size = self.args
        return self * MatrixTrace(MatrixInverse(matrix) * matrix_derivative(matrix, symbol), size)


class LeastEigenvalue(SortNode):
    """Of a symmetric matrix. `A <= B` is `LeastEigenvalue(B - A) >= 0`."""

    def __new__(cls, matrix: sp.Expr) -> Any:
        return matrix if matrix.is_commutative else super().__new__(cls, matrix)


class Entry(SortNode):
    """`Entry(A, i, j)`, from 1. The column of a vector is 1."""


class PowerNorm(SortNode):
    """`PowerNorm(v, p)`, for 1 <= p <= oo other than 2."""

    is_nonnegative = True


class Expectation(SortNode):
    """The mean over the declared random variables. A probability is the mean of an indicator."""


class MatrixNode(sp.Expr):
    """A matrix made from that in its first argument, in a way that commutes with transposing."""

    is_commutative = False

    def transposed_node(self) -> sp.Expr:
        return self.func(transpose(self.args[0]), *self.args[1:])


class PseudoInverse(MatrixNode):
    pass


class MatrixExpectation(MatrixNode):
    pass


class MatrixSum(MatrixNode):
    """`MatrixSum(A, (index, low, high))`."""

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(sp.Tuple(*self.args).free_symbols) - {self.args[1][0]}


class ForAll(BooleanFunction):
    """`ForAll(variable, guard, condition)`. The variable is a symbol, or a declared vector."""

    def __new__(cls, variable: sp.Expr, guard: sp.Basic, condition: sp.Basic) -> Any:
        return (
            sp.true if condition is sp.true else sp.Basic.__new__(cls, variable, guard, condition)
        )

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(sp.Tuple(*self.args).free_symbols) - {self.args[0]}


class Independent(BooleanFunction):
    """`Independent(X, Y, ...)`: the random quantities are mutually independent."""

    def __new__(cls, *quantities: sp.Expr) -> Any:
        return sp.Basic.__new__(cls, *quantities)


def has_sorts(expression: sp.Basic) -> bool:
    """Whether it holds anything declared, and so is more than a formula in real numbers."""
    if expression.has(DeclaredNumber, DeclaredMatrix, SortNode, ForAll):
        return True
    # A model knows the pseudo-inverse of its own draws.
    others = expression.atoms(MatrixNode)
    return not all(isinstance(node, PseudoInverse) and has_random_matrix(node) for node in others)
