"""Sums of words in matrices that do not commute, with scalar coefficients."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Self

import sympy as sp

from symbolic.core.errors import OutOfReach
from symbolic.matrices.declared import PseudoInverse

Word = tuple[sp.Expr, ...]
Shape = tuple[sp.Expr, sp.Expr]


class WordSum:
    """A sum of words. It is false when it is zero. The empty word is the identity that fits."""

    def __init__(self, terms: Iterable[tuple[Word, sp.Expr]] = ()) -> None:
        collected: dict[Word, list[sp.Expr]] = {}
        for word, coefficient in terms:
            collected.setdefault(word, []).append(coefficient)
        sums = ((word, sp.Add(*parts)) for word, parts in collected.items())
        self.terms = {word: total for word, total in sums if total is not sp.S.Zero}

    @classmethod
    def word(cls, word: Word = (), coefficient: sp.Expr = sp.S.One) -> Self:
        return cls([(word, coefficient)])

    @property
    def matrix(self) -> sp.Expr:
        return sp.Add(*(sp.Mul(coefficient, *word) for word, coefficient in self))

    def __iter__(self) -> Iterator[tuple[Word, sp.Expr]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __add__(self, other: Self) -> Self:
        return type(self)([*self, *other])

    def __sub__(self, other: Self) -> Self:
        return self + other.times(sp.S.NegativeOne)

    def __mul__(self, other: Self) -> Self:
        return type(self)((u + v, a * b) for u, a in self for v, b in other)

    def times(self, scalar: sp.Expr) -> Self:
        return type(self)((word, scalar * coefficient) for word, coefficient in self)


@lru_cache(maxsize=4096)
def shape_of(matrix: sp.Expr) -> Shape:
    """The rows and columns of anything but a multiple of the identity."""
    if hasattr(matrix, "shape"):
        return matrix.shape[0], matrix.shape[1]
    parts = [part for part in matrix.args if part.is_commutative is False]
    if not parts:
        raise OutOfReach
    first, last = shape_of(parts[0]), shape_of(parts[-1] if matrix.is_Mul else parts[0])
    return (first[1], first[0]) if isinstance(matrix, PseudoInverse) else (first[0], last[1])


def rows(matrix: sp.Expr) -> sp.Expr:
    return shape_of(matrix)[0]


def columns(matrix: sp.Expr) -> sp.Expr:
    return shape_of(matrix)[1]


def factors_of(matrix: sp.Expr) -> tuple[sp.Expr, Word]:
    """The scalar factor, and the other factors in order with whole powers written out."""
    scalar, word = sp.S.One, list[sp.Expr]()
    for factor in sp.Mul.make_args(matrix):
        if factor.is_commutative:
            scalar *= factor
        elif factor.is_Pow and factor.exp.is_Integer and factor.exp > 0:
            inner, letters = factors_of(factor.base)
            scalar *= inner**factor.exp
            word += letters * int(factor.exp)
        else:
            word.append(factor)
    return scalar, tuple(word)


def spread(matrix: sp.Expr) -> sp.Expr:
    """The matrix with its scalar factors taken inside its sums, as in -(A - B)."""
    if matrix.is_Add:
        return sp.Add(*map(spread, matrix.args))
    scalar, word = factors_of(matrix)
    if len(word) == 1 and word[0].is_Add:
        return sp.Add(*(spread(scalar * term) for term in word[0].args))
    return matrix


def rotations(word: Word) -> list[Word]:
    return [word[k:] + word[:k] for k in range(len(word))]


def square_blocks(word: Word) -> list[Word]:
    """A square word, cut into as many square words as it can be."""
    ends = [k + 1 for k, letter in enumerate(word) if columns(letter) == rows(word[0])]
    return [word[start:end] for start, end in zip([0, *ends], ends, strict=False)]
