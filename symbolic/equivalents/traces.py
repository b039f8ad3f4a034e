"""Traces and quadratic forms of deterministic words, each with one spelling."""

import sympy as sp

from symbolic.equivalents.words import Word, Words, as_matrix, is_diagonal, reverse, rotations
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, transpose
from symbolic.matrices.spectral import SpectralTrace, TargetForm


def closed(word: Word) -> Words:
    """A word with the same trace, in which the two ends do not commute."""
    if len(word) > 1 and is_diagonal(word[0]) and is_diagonal(word[-1]):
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


def plain_form(word: Word, target: MatrixAtom) -> sp.Expr:
    """<target, word target>."""
    if len(word) <= 1 and all(map(is_diagonal, word)):
        return TargetForm.linear(word[0].args[0] if word else sp.S.One, target.shape[0])
    return MatrixTrace(
        transpose(target) * as_matrix(least([word, reverse(word)])) * target, sp.S.One
    )
