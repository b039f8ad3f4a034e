"""Exact identities: between traces on every draw, and between formulas for every spectrum."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp

from symbolic.algebra.polynomials import Intractable, is_zero
from symbolic.core.rewriting import rewrite_nodes
from symbolic.equivalents.resolvents import Resolvent, as_resolvent, positivity, shortened
from symbolic.equivalents.simplifying import Simplifier
from symbolic.equivalents.traces import closed, forms_of, plain_form, plain_trace
from symbolic.equivalents.words import Words, designs_in, inverted, is_vector
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    MatrixTrace,
    Role,
)
from symbolic.matrices.reduction import as_spectral_function
from symbolic.matrices.words import Word, rotations, rows
from symbolic.modelling.model import Model


def vanishes(formula: sp.Expr, model: Model) -> bool:
    """Whether the fixed-point equations and the relations between traces make a formula 0.

    >>> from symbolic.modelling.parameters import lam, n
    >>> from proofs_checks.models.ridge.theory import ridge
    >>> kappa, df1, df2 = (ridge().quantities[name] for name in ("kappa", "df1", "df2"))
    >>> vanishes(n - lam / kappa - df1, ridge()), vanishes(n - lam / kappa - df2, ridge())
    (True, False)
    """
    try:
        return is_zero(Simplifier(model).normal_form(rewrite_nodes(formula, sp.Pow, _split_power)))
    except Intractable:
        return False


def _split_power(power: sp.Pow) -> sp.Expr:
    """x^(1 - 2a) as x exp(-2 a log x), in which polynomial algebra sees the powers of x^a."""
    if power.exp.is_Rational or not power.base.is_positive:
        return power
    terms = sp.Add.make_args(sp.expand(power.exp))
    return sp.Mul(*(sp.exp(term * sp.log(power.base)) for term in terms))


def invertibility(expression: sp.Basic) -> list[sp.Basic]:
    """Conditions on scalars under which every inverse exists on every draw.

    It must be a positive scalar plus positive semi-definite terms. Functions of the covariance
    alone are left to the claim's obligations.
    """
    conditions: list[sp.Basic] = []
    for node in expression.atoms(MatrixInverse, MatrixFunction):
        if as_spectral_function(node) is not None:
            continue
        letters = {letter for word, _ in Words.of(node) for letter in word}
        if not letters or not all(isinstance(x, MatrixInverse) and designs_in(x) for x in letters):
            return [sp.false]
        for letter in letters:
            resolvent = as_resolvent(letter, min(designs_in(letter)))
            ridge = resolvent.penalty.terms.get((), sp.S.Zero)
            conditions += [ridge > 0, sp.Ne(resolvent.weight, 0), *positivity(resolvent)]
    return conditions


def on_every_draw(expression: sp.Expr, model: Model) -> sp.Expr:
    """The expression with its traces in a normal form. Its `invertibility` must hold.

    The rules are cyclicity, transposition, (S + M)^-1 S = 1 - (S + M)^-1 M, the resolvent
    identity, and Woodbury's identity between XX' and X'X.
    """

    def trace(words: Words, size: sp.Expr) -> sp.Expr:
        return sp.Add(*(weight * of_word(word, size) for word, weight in words))

    def of_word(word: Word, size: sp.Expr) -> sp.Expr:
        if any(map(is_vector, word)):
            return sp.Mul(*(form(*parts) for parts in forms_of(word)))
        if word not in (ring := closed(word)).terms:
            return trace(ring, size)
        for turned in rotations(word):
            if (shorter := _rewritten(turned)) is not None:
                return trace(shorter, rows(turned[0]))
        return plain_trace(word, size)

    def form(row: MatrixAtom, word: Word, column: MatrixAtom) -> sp.Expr:
        if (shorter := _rewritten(word)) is not None:
            return sp.Add(*(weight * form(row, other, column) for other, weight in shorter))
        is_plain = not word and row.role is column.role is Role.TARGET
        if is_plain and model.target_norm is not None:
            return model.target_norm
        return plain_form(row, word, column)

    return rewrite_nodes(expression, MatrixTrace, lambda t: trace(Words.of(t.args[0]), t.args[1]))


def _rewritten(word: Word) -> Words | None:
    """The word after one rule, or None if none applies."""
    for design in sorted(set().union(*map(designs_in, word))):
        if word not in (shorter := shortened(word, design, always=True)).terms:
            return shorter
    for start, stop, middle in _rules(word):
        return Words.word(word[:start]) * middle * Words.word(word[stop:])
    return None


def _rules(word: Word) -> Iterator[tuple[int, int, Words]]:
    bare = [_bare_resolvent(letter) for letter in word]
    for place, resolvent in enumerate(bare):
        if resolvent and not resolvent.first.transposed:
            yield place, place + 1, _by_woodbury(resolvent)
    for place, (first, second) in enumerate(pairwise(bare)):
        if first and second and first.letter != second.letter and first.gram == second.gram:
            yield place, place + 2, _by_partial_fractions(first, second)


def _bare_resolvent(letter: sp.Expr) -> Resolvent | None:
    """The parts of (c X'X + ridge)^-1 or (c XX' + ridge)^-1."""
    if not (isinstance(letter, MatrixInverse) and len(designs_in(letter)) == 1):
        return None
    resolvent = as_resolvent(letter, *designs_in(letter))
    return resolvent if resolvent.has_scalar_penalty and len(resolvent.gram) == 2 else None


def _by_woodbury(resolvent: Resolvent) -> Words:
    other = MatrixInverse(Words((word[::-1], c) for word, c in inverted(resolvent.letter)).matrix)
    ridge, word = resolvent.penalty.terms[()], (resolvent.first, other, resolvent.second)
    return Words([((), 1 / (resolvent.weight * ridge)), (word, -1 / ridge)])


def _by_partial_fractions(first: Resolvent, second: Resolvent) -> Words:
    """It divides by the gap between the ridges; where that is 0, continuity gives the identity."""
    gap = second.penalty.terms[()] - first.penalty.terms[()]
    return Words(
        [
            ((first.letter,), 1 / (gap * second.weight)),
            ((second.letter,), -1 / (gap * first.weight)),
        ]
    )
