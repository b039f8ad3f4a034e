"""Products of vectors and matrices, multiplied out into combinations of words."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from typing import TypeVar

import sympy as sp

from symbolic.algebra.polynomials import Intractable
from symbolic.matrices.declared import DeclaredMatrix, MatrixExpectation, MatrixSum, PseudoInverse
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, transpose

K = TypeVar("K")
# Letters in the order of their product. The empty word is the identity.
Word = tuple[sp.Expr, ...]
Combination = Mapping[Word, sp.Expr]

_MOST_PRODUCTS = 20_000
_REMEMBERED = 5_000


@lru_cache(_REMEMBERED)
def shape(matrix: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """None for a number, and for a node of a kind that does not say."""
    if matrix.is_commutative:
        return None
    if isinstance(matrix, MatrixFunction):
        return shape(matrix.args[1])
    if matrix.is_Pow or isinstance(matrix, MatrixInverse | MatrixSum | MatrixExpectation):
        return shape(matrix.args[0])
    if isinstance(matrix, PseudoInverse):
        return (inner := shape(matrix.args[0])) and (inner[1], inner[0])
    if matrix.is_Add:
        return next(filter(None, map(shape, matrix.args)), None)
    if matrix.is_Mul:
        factors = matrix.args_cnc()[1]
        first, last = shape(factors[0]), shape(factors[-1])
        return first and last and (first[0], last[1])
    return getattr(matrix, "shape", None)


def rows(matrix: sp.Expr) -> sp.Expr | None:
    return (found := shape(matrix)) and found[0]


def is_column(matrix: sp.Expr) -> bool:
    return (found := shape(matrix)) is not None and found[1] == 1


def as_column(matrix: sp.Expr) -> sp.Expr | None:
    """A column itself, the transpose of a row, and None for anything else."""
    return matrix if is_column(matrix) else transpose(matrix) if rows(matrix) == 1 else None


def summed(terms: Iterable[tuple[K, sp.Expr]]) -> dict[K, sp.Expr]:
    gathered: dict[K, list[sp.Expr]] = {}
    for word, coefficient in terms:
        gathered.setdefault(word, []).append(coefficient)
    totals = ((word, sp.Add(*parts)) for word, parts in gathered.items())
    return {word: total for word, total in totals if total != 0}


def product(left: Combination, right: Combination) -> Combination:
    if len(left) * len(right) > _MOST_PRODUCTS:
        raise Intractable
    return summed((_joined(u, v), a * b) for u, a in left.items() for v, b in right.items())


def _joined(left: Word, right: Word) -> Word:
    while left and right:
        last, first = left[-1], right[0]
        is_kind = last.is_any if isinstance(last, DeclaredMatrix) else lambda _: False
        if MatrixInverse(last) == first or (is_kind("orthogonal") and transpose(last) == first):
            left, right = left[:-1], right[1:]
        elif is_kind("projection") and last == first:
            left = left[:-1]
        else:
            break
    return left + right


@lru_cache(_REMEMBERED)
def combination(matrix: sp.Expr) -> Combination:
    """A matrix expression multiplied out. A number in a sum is a multiple of the identity."""
    if matrix.is_commutative:
        return summed([((), matrix)])
    if matrix.is_Add:
        return summed(term for part in matrix.args for term in combination(part).items())
    if matrix.is_Mul:
        return reduce(product, map(combination, matrix.args))
    if matrix.is_Pow and matrix.exp.is_Integer and matrix.exp > 0:
        return reduce(product, [combination(matrix.base)] * int(matrix.exp))
    return {(matrix,): sp.S.One}


@lru_cache(_REMEMBERED)
def reversed_word(word: Word) -> Word:
    return tuple(transpose(letter) for letter in reversed(word))


def transposed(matrix: Combination) -> Combination:
    return {reversed_word(word): coefficient for word, coefficient in matrix.items()}


def cut(word: Word) -> list[Word]:
    """The word, cut after each column. A piece that starts with a row is a number."""
    ends = [k + 1 for k, letter in enumerate(word) if is_column(letter)]
    pieces = (word[low:high] for low, high in zip([0, *ends], [*ends, len(word)], strict=True))
    return [piece for piece in pieces if piece]


def as_expression(matrix: Combination) -> sp.Expr:
    return sp.Add(*(coefficient * sp.Mul(*word) for word, coefficient in matrix.items()))
