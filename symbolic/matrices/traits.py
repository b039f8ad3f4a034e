"""What is plain from the way a matrix is written, and from the traits of its names."""

from collections.abc import Iterator
from enum import IntEnum

import sympy as sp

from symbolic.core.evident import BINDERS
from symbolic.matrices.declared import Declared, Determinant, LeastEigenvalue, PseudoInverse
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    MatrixTrace,
    OperatorNorm,
    Role,
    transpose,
)
from symbolic.matrices.words import Word, shape_of

# The numbers that are made from one matrix.
MEASURES = (MatrixTrace, OperatorNorm, LeastEigenvalue, Determinant)
_TRAITS_OF_ROLES = {Role.COVARIANCE: ("psd", "diagonal"), Role.GIVEN: ("psd",)}


class Definite(IntEnum):
    UNKNOWN = 0
    SEMI = 1
    STRICTLY = 2


def has_trait(letter: sp.Expr, *traits: str) -> bool:
    if isinstance(letter, Declared):
        return letter.is_any(*traits)
    own = _TRAITS_OF_ROLES.get(letter.role, ()) if isinstance(letter, MatrixAtom) else ()
    return any(trait in own for trait in traits)


def reverse(word: Word) -> Word:
    """The transposed word."""
    return tuple(transpose(letter) for letter in reversed(word))


def is_transparent(node: sp.Basic) -> bool:
    """Whether it is arithmetic, a function or a relation whose parts all have values if it has."""
    if isinstance(node, (sp.Piecewise, sp.Or, *BINDERS)):
        return False
    plain = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Min, sp.Max, sp.Rel, sp.And, sp.Tuple)
    return isinstance(node, plain)


def measures_in(expression: sp.Basic, kinds: tuple[type, ...] = MEASURES) -> Iterator[sp.Expr]:
    """The outermost traces, norms, eigenvalues and determinants that must have values."""
    if isinstance(expression, kinds):
        yield expression
    elif is_transparent(expression):
        for part in expression.args:
            yield from measures_in(part, kinds)


def parts_in(expression: sp.Basic, kinds: type | tuple[type, ...]) -> list[sp.Expr]:
    """The matrices of these kinds that must have values if the expression has one."""
    is_matrix = expression.is_commutative is False
    found = [expression] if is_matrix and isinstance(expression, kinds) else []
    inner = expression.args if is_transparent(expression) else ()
    if isinstance(expression, (*MEASURES, MatrixInverse, PseudoInverse, MatrixFunction)):
        inner = expression.args
    return list(
        dict.fromkeys([*found, *(part for each in inner for part in parts_in(each, kinds))])
    )


def has_matrices(expression: sp.Basic) -> bool:
    """Whether it holds more than inner products of vectors."""
    return any(1 not in name.shape for name in expression.atoms(MatrixAtom)) or any(
        1 not in shape_of(node.args[0]) for node in expression.atoms(*MEASURES)
    )
