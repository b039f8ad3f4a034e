"""The shapes of a claim's names: the paper's word, or else the first guess that fits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofs_checks.papers.canonical import factors, key, summands
from proofs_checks.papers.context.hints import symbol_of
from proofs_checks.papers.judging.atoms import Atoms, suggested
from proofs_checks.papers.judging.shapes import (
    MATRIX,
    NUMBER,
    VECTOR,
    Guess,
    is_leaf,
    plainly_numbers,
)
from proofs_checks.papers.judging.sizes import ONE, Misfit, Sizes
from proofs_checks.papers.judging.stating import Assumption
from proofs_checks.papers.tasks import Shape, Task
from symbolic.documents.nodes import free, head, is_term, kind_of, shown
from symbolic.language.declarations import KINDS_OF_MATRIX
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Chain,
    Name,
    Node,
    children,
    walk,
)
from symbolic.language.tree import names as all_names

_SHAPES = {"scalar": NUMBER, "integer": NUMBER, "vector": VECTOR, "matrix": MATRIX}
_SHAPES |= dict.fromkeys(KINDS_OF_MATRIX, MATRIX)
IDENTITY = re.compile(r"(I|Id|id|I_bf)(_[a-z])?$")
Trait = tuple[int, Node, Node]  # the position of the given, the term and its trait


def hints_of(task: Task, traits: Sequence[Trait]) -> dict[str, Shape]:
    """The shapes that notation suggests, unless a trait or a definition tells."""
    hints = dict(task.hints)
    for _, subject, trait in reversed(traits):
        if kind_of(trait) in _SHAPES:
            hints[symbol_of(subject)] = _SHAPES[kind_of(trait)]
    for term, value in (children(g.tree) for g in reversed(task.givens) if g.defines):
        if suggested(value, hints) is MATRIX:
            hints.setdefault(symbol_of(term), MATRIX)
    return hints


class Fitting:
    def __init__(self, task: Task, atoms: Atoms, traits: Sequence[Trait]) -> None:
        self._task, self._atoms, self._traits = task, atoms, traits
        self._hints = hints_of(task, traits)

    def traits_of(self, name: str) -> Iterator[tuple[int, Node]]:
        """The traits of a name of the claim."""
        term = self._atoms.atoms[name].term
        for position, subject, trait in self._traits if is_term(term) else ():
            is_family = kind_of(subject) == INDEX and symbol_of(subject) == symbol_of(term)
            is_general = is_family and (
                free(subject) != {head(subject)} or kind_of(trait) in _SHAPES
            )
            # The constant of f_i may be L_i, which is not that of f_j.
            is_general &= kind_of(trait) in _SHAPES or free(trait).isdisjoint(free(subject))
            if is_general or key(subject) == key(term):
                yield position, trait

    def with_facts(
        self, step: Node, facts: list[Assumption]
    ) -> tuple[Sizes, list[Node], list[Assumption]]:
        """The sizes, the trees in the claim language, and the facts that fit. Raises `Misfit`."""
        try:
            sizes, trees = self._fitted([step, *(fact for _, fact in facts)])
        except Misfit:
            sizes, trees = self._fitted([step])
            candidates, facts = facts, []
            for candidate in candidates:
                with suppress(Misfit):
                    sizes, trees = self._fitted([step, *(f for _, f in (*facts, candidate))])
                    facts.append(candidate)
        return sizes, trees, facts

    def _fitted(self, trees: list[Node]) -> tuple[Sizes, list[Node]]:
        """The first guess at the shapes that fits. A matrix is never guessed to be a number."""
        atoms = self._atoms.atoms
        names = set().union(*map(all_names, trees)) & atoms.keys()
        applied = (p for tree in trees for p in walk(tree) if kind_of(p) in (APPLY, "grad"))
        functions = {head(children(part)[0]) for part in applied}
        hinted = {
            n: shape for n in names - functions if (shape := suggested(atoms[n].term, self._hints))
        }
        is_order = self._task.orders_matrices
        of_facts = plainly_numbers(() if is_order else trees[1:], orders_matrices=False)
        of_facts = {n for n in of_facts if n not in names or not self._is_said_to_be(n, MATRIX)}
        numbers = dict.fromkeys(
            plainly_numbers(trees[:1], orders_matrices=is_order) | of_facts, NUMBER
        )
        # The shape of a function's value, or of what was not read, is no more than a guess.
        vague = {n for n in names - functions if not is_leaf(atoms[n].term)}
        vague -= {n for n in vague if kind_of(atoms[n].term) in ("grad", "hessian")}
        matrices = {name: shape for name, shape in hinted.items() if shape is MATRIX}
        plain = {name: shape for name, shape in hinted.items() if name not in vague}
        identities = {name for name in names if IDENTITY.fullmatch(head(atoms[name].term))}
        stated = {
            name: tuple(map(shown, children(trait)))
            for name in names
            for _, trait in reversed(list(self.traits_of(name)))
            if kind_of(trait) in ("vector", "matrix") and children(trait)
        }
        is_equation = isinstance(trees[0], Chain) and trees[0].operators == ("==",)
        vectors = {n for n in names if self._is_said_to_be(n, VECTOR) and is_equation}
        bars = (children(part)[0] for part in walk(trees[0]) if kind_of(part) == "abs")
        barred = {t.name for inside in bars for _, t in summands(inside) if isinstance(t, Name)}
        if any(self._is_said_to_be(name, VECTOR, MATRIX) for name in barred & names):
            raise Misfit("The bars may be a norm or a determinant.")
        for part in walk(trees[0]):
            wide = [head(p) for _, p in factors(part) if is_leaf(p) and head(p) in hinted]
            wide = [head(atoms[name].term) for name in wide if hinted[name] is not NUMBER]
            if len(wide) > 1 and any(name.endswith("_prime") for name in wide):
                raise Misfit("A prime may be a transpose.")
        guesses = [
            (hinted, MATRIX),
            (hinted, NUMBER),
            (matrices, MATRIX),
            (matrices, NUMBER),
            (plain, MATRIX),
            (plain | {n: NUMBER for n in vague if n not in matrices}, MATRIX),
            (plain | dict.fromkeys(vague, NUMBER), MATRIX),
            ({}, VECTOR),
        ]
        clash = Misfit("The shapes of its terms were not made out.")
        for number, (known, capital) in enumerate(guesses):
            guess = Guess({**known, **numbers}, self._is_capital, capital)
            if is_order:
                guess.expect(trees[0], MATRIX)
            shapes = guess.settle(trees)
            doubted = vague if plain.items() <= known.items() else set()
            if is_equation and any(
                shapes.get(n, NUMBER) is NUMBER for n in matrices.keys() - numbers - doubted
            ):
                continue
            if sum(shapes.get(name, NUMBER) is NUMBER for name in vectors) > 1:
                continue
            for own in (stated, {}) if stated else ({},):
                sizes = Sizes(shapes, own, identities)
                try:
                    fitted = [sizes.fitted(tree) for tree in trees]
                    self._require_square(names, sizes)
                except Misfit as misfit:
                    is_own = misfit.is_stated and not number and len(trees) == 1
                    is_own &= all(n in stated or isinstance(atoms[n].term, Name) for n in names)
                    if is_own and all(n in stated for n in names - identities if sizes.of_name(n)):
                        raise
                    continue
                if is_equation or is_order or not fitted[0][1]:
                    return sizes, [tree for tree, _ in fitted]
        raise clash

    def _is_said_to_be(self, name: str, *shapes: Shape) -> bool:
        """By the paper's latest word on a plain letter."""
        said = (_SHAPES[kind_of(t)] for _, t in self.traits_of(name) if kind_of(t) in _SHAPES)
        return isinstance(self._atoms.atoms[name].term, Name) and next(said, None) in shapes

    def _is_capital(self, name: str) -> bool:
        atom = self._atoms.atoms.get(name)
        return atom is not None and head(atom.term)[:1].isupper()

    def _require_square(self, names: set[str], sizes: Sizes) -> None:
        for name in names:
            size = sizes.of_name(name)
            if (
                size
                and ONE not in size
                and any(kind_of(t) in KINDS_OF_MATRIX for _, t in self.traits_of(name))
            ):
                sizes.equate(*size)
