"""Replaces the designs in a trace by their equivalents, one design after the other.

Convention: rows are independent with covariance C, and S = X'X is not divided by n. The one rule
is (S + M)^-1 ~ (e C + M)^-1 with n/e = 1 + tr(C (e C + M)^-1), applied to block matrices.
"""

from dataclasses import dataclass

import sympy as sp

from symbolic.equivalents.filtering import filtered, has_filter
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.equivalents.pairings import PairedBlock, Pairings, Port, Slot, lone_design
from symbolic.equivalents.resolvents import (
    Corner,
    Resolvent,
    as_resolvent,
    full_rank,
    loose_designs,
    pieces,
    positivity,
    resolvents_of,
    shortened,
)
from symbolic.equivalents.simplifying import Simplifier
from symbolic.equivalents.traces import closed, forms_of, plain_form, plain_trace
from symbolic.equivalents.words import Words, as_matrix, designs_in, is_vector, total
from symbolic.matrices.nodes import MatrixAtom, MatrixInverse, Role, transpose
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.matrices.words import Word, rotations, rows
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import s2
from symbolic.spectral.fixed_points import fixed_point

# The pairings of a longer word, and the formula that they add up to, are too many to be of use.
MOST_BLOCKS = 16

_OUTER, _INNER = 0, 1


@dataclass(frozen=True)
class _Solved:
    """A resolvent's equivalents on its own side and the other: `scale` outer, inner/`scale`."""

    outer: Words
    inner: Words
    scale: sp.Expr


class Calculus:
    """Equivalents in one model. `conditions` collects what the results need in order to hold."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._covariances = {name: Words.of(c) for name, c in model.covariances.items()}
        self._traces: dict[tuple[Word, sp.Expr], sp.Expr] = {}
        self._solved: dict[tuple[sp.Expr, str], _Solved] = {}
        self.conditions: list[sp.Basic] = []

    def of_trace(self, matrix: sp.Expr, size: sp.Expr) -> sp.Expr:
        """The equivalent of the trace of a matrix as the user wrote it."""
        for letter in resolvents_of(matrix):
            if (condition := full_rank(letter)) is sp.false:
                raise OutsideCalculus.because(letter, "without a ridge it needs more rows")
            self.conditions.append(condition)
            for design in sorted(designs_in(letter)):
                self.conditions += positivity(as_resolvent(letter, design))
        return self._trace(Words.of(matrix), size)

    def _trace(self, words: Words, size: sp.Expr) -> sp.Expr:
        return sp.Add(*(coefficient * self._word_trace(w, size) for w, coefficient in words))

    def _word_trace(self, word: Word, size: sp.Expr) -> sp.Expr:
        if (word, size) not in self._traces:
            self._traces[word, size] = self._new_trace(word, size)
        return self._traces[word, size]

    def _new_trace(self, word: Word, size: sp.Expr) -> sp.Expr:
        if any(map(is_vector, word)):
            return sp.Mul(*(self._form(*parts) for parts in forms_of(word)))
        if has_filter(word):
            return filtered(word, self._model, at_target=False)
        if word not in (ring := closed(word)).terms:
            return self._trace(ring, size)
        design = self._next_design(word)
        if design is None:
            return plain_trace(word, size)
        word = min(rotations(word), key=lambda turned: loose_designs(turned, design))
        return self._trace(self._without(word, design), rows(word[0]))

    def _form(self, row: MatrixAtom, word: Word, column: MatrixAtom) -> sp.Expr:
        if row != transpose(column):
            # One of the two is a noise, which is independent of everything else.
            return sp.S.Zero
        if column.role is Role.NOISE:
            return s2 * self._word_trace(word, column.shape[0])
        if has_filter(word):
            return filtered(word, self._model, at_target=True)
        design = self._next_design(word)
        if design is not None:
            return sp.Add(*(c * self._form(row, w, column) for w, c in self._without(word, design)))
        norm = self._model.target_norm
        return plain_form(row, word, column) if norm is None else norm

    def _next_design(self, word: Word) -> str | None:
        """A design of the word whose resolvents can all be solved with the others held fixed."""
        present = [name for name in self._covariances if any(name in designs_in(x) for x in word)]
        inverses = [letter for letter in word if isinstance(letter, MatrixInverse)]
        for design in present:
            resolvents = [as_resolvent(x, design) for x in inverses if design in designs_in(x)]
            stuck = [r for r in resolvents if not self._plain_lanes(r)]
            if not stuck:
                return design
        if present:
            reason = (
                "the design has matrices on both sides, so one fixed point does not describe it"
            )
            raise OutsideCalculus.because(stuck[0].letter, reason)
        return None

    def _without(self, word: Word, design: str) -> Words:
        """A matrix free of the design that is equivalent to the word."""
        return total(self._paired(w, design).times(c) for w, c in shortened(word, design))

    def _paired(self, word: Word, design: str) -> Words:
        blocks: list[PairedBlock] = []
        gaps: list[Word] = [()]
        scale = sp.S.One
        for piece in pieces(word, design):
            if isinstance(piece, Corner):
                block, factor = self._block(piece, design)
                blocks.append(block)
                scale *= factor
            elif design in designs_in(piece):
                blocks.append(lone_design(piece))
            else:
                gaps[-1] += (piece,)
                continue
            gaps.append(())
        if len(blocks) > MOST_BLOCKS:
            reason = f"it has more than {MOST_BLOCKS} random factors"
            raise OutsideCalculus.because(as_matrix(word), reason)
        if not blocks:
            return Words.word(word)
        self.conditions += [weight >= 0 for _, weight in self._covariances[design]]
        first, *between, last = (Words.word(gap) for gap in gaps)
        middle = Pairings(blocks, between, self._covariances[design], self._trace).equivalent()
        return (first * middle * last).times(scale)

    def _block(self, corner: Corner, design: str) -> tuple[PairedBlock, sp.Expr]:
        """The block of a resolvent, and the scalar that its ends leave over."""
        resolvent = corner.resolvent
        if (resolvent.letter, design) not in self._solved:
            self._solved[resolvent.letter, design] = self._solve(resolvent)
        solved = self._solved[resolvent.letter, design]
        outer, inner = Port(_OUTER, Words.word()), Port(_INNER, Words.word())
        block = PairedBlock(
            lanes=(solved.outer, solved.inner),
            entry=inner if corner.has_tail else outer,
            exit=inner if corner.has_head else outer,
            slots=(
                Slot(resolvent.first, Port(_OUTER, Words.word(resolvent.left, -sp.S.One)), inner),
                Slot(resolvent.second, inner, Port(_OUTER, Words.word(resolvent.right))),
            ),
        )
        factor = -1 if corner.has_head else 1 if corner.has_tail else solved.scale
        return block, factor / resolvent.weight

    def _sides(self, resolvent: Resolvent) -> tuple[Words, Words]:
        """The covariances on the outer and on the inner side of the design in a resolvent."""
        sides = self._covariances[resolvent.first.name], Words.word()
        return sides if resolvent.first.transposed else (sides[1], sides[0])

    def _plain_lanes(self, resolvent: Resolvent) -> list[int]:
        """The sides of a resolvent on which its equivalent is a scalar; the samples' side first."""
        outer, inner = (side.matrix == 1 for side in self._sides(resolvent))
        is_bare = resolvent.has_scalar_penalty and not (resolvent.left or resolvent.right)
        is_plain = {_OUTER: outer and is_bare, _INNER: inner and not resolvent.middle}
        order = (_INNER, _OUTER) if resolvent.first.transposed else (_OUTER, _INNER)
        return [lane for lane in order if is_plain[lane]]

    def _solve(self, resolvent: Resolvent) -> _Solved:
        outside, inside = self._sides(resolvent)
        outer_size, inner_size = resolvent.first.shape
        ridge, penalty = _split_ridge(resolvent.penalty)
        if self._plain_lanes(resolvent)[0] == _OUTER:
            middle = Words.word(resolvent.middle)
            root, inverse = self._root(ridge, outer_size, inside * middle, penalty, inner_size)
            return _Solved(Words.word((), 1 / outer_size), middle * inverse, 1 / root)
        mean = Words.word(resolvent.left) * outside * Words.word(resolvent.right)
        size, inner = rows(resolvent.letter), Words.word((), 1 / inner_size)
        if ridge == 0:
            return _Solved(mean.inverse(), inner, 1 / (inner_size - size))
        root, inverse = self._root(ridge, inner_size, mean, penalty, size)
        return _Solved(inverse, inner, root / ridge)

    def _root(
        self, ridge: sp.Expr, samples: sp.Expr, mean: Words, penalty: Words, size: sp.Expr
    ) -> tuple[sp.Expr, Words]:
        """The root k of ridge = k (samples - tr(A (A + k M)^-1)), and (A + k M)^-1 there."""
        if mean.is_diagonal and penalty.is_diagonal:
            shape = mean * penalty.inverse()
            root = EffectiveRidge(ridge, samples, sp.oo, size, shape.entry)
            return root, penalty.inverse() * (shape + Words.word((), root)).inverse()
        unknown = sp.Dummy("k", positive=True)
        freedom = self._trace(mean * (mean + penalty.times(unknown)).inverse(), size)
        root = fixed_point(ridge, samples, Simplifier(self._model)(freedom), unknown)
        return root, (mean + penalty.times(root)).inverse()


def _split_ridge(penalty: Words) -> tuple[sp.Expr, Words]:
    """A penalty as a scalar ridge times a matrix; a penalty of zero is 0 times the identity."""
    if not penalty:
        return sp.S.Zero, Words.word()
    ridge = next(iter(penalty.terms.values())) if len(penalty) == 1 else _common_factor(penalty)
    return ridge, penalty.times(1 / ridge)


def _common_factor(penalty: Words) -> sp.Expr:
    factors = [set(sp.Mul.make_args(coefficient)) for _, coefficient in penalty]
    return sp.Mul(*set.intersection(*factors))
