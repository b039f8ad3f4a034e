"""A claim about vectors as one about real numbers, some of which make up psd matrices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from symbolic.algebra.constraints import Constraint, conjuncts
from symbolic.algebra.domain import Domain
from symbolic.algebra.polynomials import Intractable
from symbolic.core.evident import BINDERS
from symbolic.core.relations import relation
from symbolic.matrices.declared import has_sorts
from symbolic.vectors.combinations import Combination, Word, combination, reversed_word, rows
from symbolic.vectors.equations import better_basis, vanishing_vector, without_vector_equations
from symbolic.vectors.forms import psd_forms
from symbolic.vectors.psd import Square
from symbolic.vectors.scalars import Scalars


@dataclass(frozen=True)
class GramProblem:
    """`goal` holds wherever the `assumptions` do and each of the `blocks` is psd.

    It is about real numbers alone. `unknowns` are the symbols in the blocks' entries, such as
    inner products or moments, and others that are best treated like them.
    """

    goal: Constraint
    assumptions: tuple[sp.Basic, ...]
    blocks: tuple[Square, ...]
    unknowns: tuple[sp.Symbol, ...]


def domain_of_numbers(assumptions: Sequence[sp.Basic]) -> Domain:
    return Domain.of(a for a in assumptions if not (has_sorts(a) or a.has(*BINDERS)))


class Vectors:
    """One claim about vectors in `scalars`, and the Gram matrices of the vectors in it.

    An assumption that has no such form is left out. `solved` has the eliminated vectors.
    `values` are numbers to be treated like inner products.
    """

    def __init__(
        self, goal: Constraint, assumptions: Sequence[sp.Basic], values: Sequence[sp.Symbol] = ()
    ) -> None:
        self._values = values
        assumed = list(conjuncts(assumptions))
        self.numbers = domain_of_numbers(assumed)
        self._gap, self._assumed, self.solved = without_vector_equations(
            goal.expr, assumed, self.numbers
        )
        self._signs = goal.signs
        self._write(Scalars())
        if basis := better_basis(self.scalars.written):
            self._write(Scalars(basis))

    def _write(self, scalars: Scalars) -> None:
        self.scalars, self.assumptions = scalars, []
        self.goal = Constraint(scalars.of(self._gap), self._signs)
        for assumption in conjuncts(self._assumed):
            try:
                self.assumptions.append(scalars.of(assumption))
            except Intractable:
                continue

    @cached_property
    def written(self) -> list[Combination]:
        vectors = map(self.scalars.vector, list(self.scalars.written))
        return list({frozenset(v.items()): v for v in vectors if v}.values())

    @cached_property
    def basis(self) -> list[Word]:
        """Each inner product is one of two of these."""
        found: dict[Word, None] = {}
        for word in self.scalars.entries:
            for side in (word, reversed_word(word)):
                found |= dict.fromkeys(side[-k:] for k in range(1, (len(word) + 3) // 2))
        return list(found)

    @cached_property
    def blocks(self) -> list[tuple[list[Word], Square]]:
        """Vectors with their Gram matrix: first in the plain inner product, then in the others."""
        basis, scalars = self.basis, self.scalars
        sizes = dict.fromkeys(rows(word[0]) for word in basis)
        found = [self._block([w for w in basis if rows(w[0]) == size]) for size in sizes]
        letters = dict.fromkeys(letter for word in basis for letter in word[:-1])
        measures, strict = list(scalars.certain), self.goal.strict
        for form in dict.fromkeys(
            psd_forms(letters, measures, self._assumed, self.numbers, strict=strict)
        ):
            fitting = [word for word in basis if rows(word[0]) == rows(form)]
            found.append(self._block([w for w in fitting if self._matters(w, form)], form))
        return [block for block in found if block[0]]

    def _matters(self, word: Word, form: sp.Expr) -> bool:
        longest = max(map(len, combination(form)), default=0)
        return len(word) == 1 or (longest == 1 and self.scalars.has_square({word: sp.S.One}, form))

    def _block(self, words: list[Word], form: sp.Expr = sp.S.One) -> tuple[list[Word], Square]:
        vectors = [{word: sp.S.One} for word in words]
        return words, [[self.scalars.dot(u, v, form) for v in vectors] for u in vectors]

    def _orthogonalities(self) -> Iterator[sp.Basic]:
        """An equation between vectors that was not solved holds against each vector."""
        for zero in map(vanishing_vector, self._assumed):
            for word in self.basis if zero is not None else ():
                if rows(word[0]) == rows(zero):
                    inner = self.scalars.dot({word: sp.S.One}, self.scalars.vector(zero))
                    yield relation(inner, "==", 0)

    @cached_property
    def problem(self) -> GramProblem:
        blocks = tuple(block for _, block in self.blocks)
        assumed = tuple(conjuncts([*self.assumptions, *self._orthogonalities()]))
        return GramProblem(
            self.goal, assumed, blocks, (*self.scalars.entries.values(), *self._values)
        )
