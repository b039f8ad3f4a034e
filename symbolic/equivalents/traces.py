"""Traces and quadratic forms of deterministic words, each with one spelling."""

from collections.abc import Iterator

import sympy as sp

from symbolic.equivalents.words import Words, as_matrix, commute, is_diagonal, is_vector
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, Role
from symbolic.matrices.spectral import SpectralTrace, TargetForm
from symbolic.matrices.traits import reverse
from symbolic.matrices.words import Word, rotations


def closed(word: Word) -> Words:
    """A word with the same trace, in which the two ends do not commute."""
    if len(word) > 1 and commute(word[0], word[-1]):
        return Words.word(word[-1:]) * Words.word(word[:-1])
    return Words.word(word)


def least(words: list[Word]) -> Word:
    return min(words, key=lambda word: [sp.default_sort_key(letter) for letter in word])


def plain_trace(word: Word, size: sp.Expr) -> sp.Expr:
    """The trace of a closed word of square matrices with `size` rows."""
    if not word:
        return size
    if len(word) == 1 and is_diagonal(word[0]):
        return SpectralTrace.linear(word[0].args[0], size)
    return MatrixTrace(as_matrix(least(rotations(word) + rotations(reverse(word)))), size)


def forms_of(word: Word) -> Iterator[tuple[MatrixAtom, Word, MatrixAtom]]:
    """Each v u' inside a trace cuts it, which leaves a product of forms u' A v."""
    start = next(k for k, letter in enumerate(word) if is_vector(letter) and letter.transposed)
    word = word[start:] + word[:start]
    ends = [k for k, letter in enumerate(word) if is_vector(letter)]
    for first, last in zip(ends[::2], ends[1::2], strict=True):
        yield word[first], word[first + 1 : last], word[last]


def plain_form(row: MatrixAtom, word: Word, column: MatrixAtom) -> sp.Expr:
    if row.role is column.role is Role.TARGET and all(map(is_diagonal, word)):
        return TargetForm.linear(Words.word(word).entry, column.shape[0])
    whole = (row, *word, column)
    return MatrixTrace(as_matrix(least([whole, reverse(whole)])), sp.S.One)
