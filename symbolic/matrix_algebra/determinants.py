"""Determinants by products, transposes, scaling, and det(1 + UV) = det(1 + VU)."""

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.declared import Determinant
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, MatrixTrace
from symbolic.matrices.words import Word, WordSum, factors_of, rotations, rows, square_blocks
from symbolic.matrix_algebra.letters import ONE, Letters

_DEEPEST = 8


def determinant(algebra: Letters, matrix: sp.Expr, size: sp.Expr, depth: int = 0) -> sp.Expr:
    scalar, word = factors_of(matrix)
    blocks = (_of_block(algebra, sp.Mul(*block), size, depth) for block in square_blocks(word))
    return sp.Mul(algebra.scalar(scalar) ** size, *blocks)


def _of_block(algebra: Letters, matrix: sp.Expr, size: sp.Expr, depth: int) -> sp.Expr:
    if isinstance(matrix, MatrixInverse):
        return 1 / determinant(algebra, matrix.args[0], size, depth)
    if isinstance(matrix, MatrixFunction):
        function, inner = matrix.args
        if function == sp.exp(EIGENVALUE):
            return sp.exp(algebra.scalar(MatrixTrace(inner, size)))
        if function.as_base_exp()[0] == EIGENVALUE:
            return determinant(algebra, inner, size, depth) ** function.as_base_exp()[1]
    words, key = algebra.of(matrix), algebra.rules.key
    other = algebra.rules.reduced(algebra.transposed(words))
    words = min(words, other, key=lambda each: sorted(map(key, each.terms), reverse=True))
    if depth < _DEEPEST:
        if len(words) <= 1 and words.matrix != matrix:
            return determinant(algebra, words.matrix, size, depth + 1)
        if (value := _of_sum(algebra, words, size, depth + 1)) is not None:
            return value
    return Determinant(words.matrix, size)


def _of_sum(algebra: Letters, words: WordSum, size: sp.Expr, depth: int) -> sp.Expr | None:
    def of(part: WordSum, side: sp.Expr = size) -> sp.Expr:
        return determinant(algebra, algebra.rules.reduced(part).matrix, side, depth)

    def is_unit(part: WordSum) -> bool:
        return bool(part) and algebra.signs.is_invertible(part.matrix)

    rules = algebra.rules
    terms = [WordSum.word(word, words.terms[word]) for word in sorted(words.terms, key=rules.key)]
    for term in reversed(terms):
        ((word, _),) = term
        if any(rows(letter) == 1 for letter in word):
            if len(terms) == 1:
                return None
            if is_unit(rest := words - term):
                change = (algebra.inverse(rest) * term).matrix
                return of(rest) * (1 + algebra.scalar(MatrixTrace(change, size)))
    if len(terms) < 2:
        return None
    if (common := _common_factor(list(words.terms))) is not None:
        start, stop = common
        first = next(iter(words.terms))
        rest = WordSum((word[start : len(word) - stop], c) for word, c in words)
        return of(WordSum.word(first[:start] + first[len(first) - stop :])) * of(rest)
    if len(terms) == 2 and () in words.terms:
        # det(c + UV) = det(c + VU) for square U and V, even where c is 0.
        ((word, c),) = terms[1]
        for turn in (turn for turn in rotations(word) if rows(turn[0]) == size):
            other = rules.reduced(WordSum.word(turn, c))
            if rules.key(rules.leading(other)) < rules.key(word):
                return of(terms[0] + other)
    unit = next(filter(is_unit, terms), None)
    if unit is None or (len(terms) > 2 and (unit.matrix == 1 or () not in unit.terms)):
        return None
    if unit.matrix != 1:
        return of(unit) * of(algebra.inverse(unit) * words)
    ((word, coefficient),) = term = terms[1]
    equal = [(WordSum.word(turn, coefficient), rows(turn[0])) for turn in rotations(word)]
    equal += [(algebra.transposed(part), side) for part, side in equal]
    options = [(ONE, rules.reduced(part), side) for part, side in equal]
    if is_unit(term):
        inverse = algebra.inverse(term)
        turns = [(turn, c) for w, c in inverse for turn in rotations(w) if len(inverse) == 1]
        options += [(term, rules.reduced(WordSum([t])), rows(t[0][0])) for t in turns]
    outer, inner, side = min(options, key=lambda option: rules.key(rules.leading(option[1])))
    if rules.key(rules.leading(inner)) < rules.key(word):
        return of(outer) * of(ONE + inner, side)
    return None


def _common_factor(words: list[Word]) -> tuple[int, int] | None:
    """How many letters, at the start or at the end, make a square factor of every word."""
    if not all(words):
        return None
    blocks = [square_blocks(word) for word in words]
    if len({each[0] for each in blocks}) == 1:
        return len(blocks[0][0]), 0
    return (0, len(blocks[0][-1])) if len({each[-1] for each in blocks}) == 1 else None
