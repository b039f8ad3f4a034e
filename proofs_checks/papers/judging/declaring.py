"""The declarations of a claim: shapes that fit, the paper's traits, and what is random."""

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
from proofs_checks.papers.judging.stating import Assumption, Stated, having_values
from proofs_checks.papers.judging.termwise import is_constant
from proofs_checks.papers.tasks import Task
from symbolic.documents.nodes import free, head, is_term, kind_of, shown
from symbolic.language.declarations import FUNCTION_CLASSES, KINDS_OF_MATRIX, LAWS
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Chain,
    Name,
    Negate,
    Node,
    Power,
    call,
    children,
    walk,
    whole,
)
from symbolic.printing.text import to_text

CLASSES = tuple(name for name in FUNCTION_CLASSES if name != "function")
_SHAPES = {"scalar": NUMBER, "integer": NUMBER, "vector": VECTOR, "matrix": MATRIX}
_SHAPES |= dict.fromkeys(KINDS_OF_MATRIX, MATRIX)
_IDENTITY = re.compile(r"(I|Id|id|I_bf)")
Trait = tuple[int, Node, Node]  # the position of the given, the term and its trait


class Declaring:
    def __init__(
        self, task: Task, atoms: Atoms, traits: Sequence[Trait], random: frozenset[str]
    ) -> None:
        self._task, self._atoms, self._traits, self._random = task, atoms, traits, random
        self._hints = dict(task.hints)
        for _, subject, trait in reversed(traits):
            if kind_of(trait) in _SHAPES:
                self._hints[symbol_of(subject)] = _SHAPES[kind_of(trait)]
        self._used: set[int] = set()

    def _own(self, name: str) -> Iterator[tuple[int, Node]]:
        """The traits of a name of the claim."""
        term = self._atoms.atoms[name].term
        for position, subject, trait in self._traits if is_term(term) else ():
            is_family = kind_of(subject) == INDEX and symbol_of(subject) == symbol_of(term)
            is_general = is_family and (
                free(subject) != {head(subject)} or kind_of(trait) in _SHAPES
            )
            if is_general or key(subject) == key(term):
                yield position, trait

    def stated(
        self,
        step: Node,
        facts: list[Assumption],
        used: frozenset[int],
        fixed: tuple[str, ...],
        how: str,
        written: Node,
    ) -> Stated:
        """A fact whose shapes do not fit with the step's is left out. Raises `Misfit`."""
        try:
            sizes, trees = self._fitted([step, *(fact for _, fact in facts)])
        except Misfit:
            sizes, trees = self._fitted([step])
            candidates, facts = facts, []
            for candidate in candidates:
                with suppress(Misfit):
                    sizes, trees = self._fitted([step, *(f for _, f in (*facts, candidate))])
                    facts.append(candidate)
        tree = trees[0]
        assert isinstance(tree, Chain)
        assumed = [(position, fact) for (position, _), fact in zip(facts, trees[1:], strict=True)]
        names = sorted(set().union(*map(free, trees)) & self._atoms.atoms.keys())
        integers = self._integers(names, written, sizes)
        declared = self._declared(names, trees, sizes)
        needs = self._needs(tree, sizes, integers)
        return Stated(
            tree=tree,
            assumed=(*assumed, *((None, need) for need in needs)),
            declared=declared,
            integers=integers,
            atoms=self._atoms.atoms,
            used=used | self._used,
            fixed=fixed,
            how=how,
            fit=lambda variant: sizes.fitted(variant)[0],
        )

    def _fitted(self, trees: list[Node]) -> tuple[Sizes, list[Node]]:
        """The first guess at the shapes that fits. A matrix is never guessed to be a number."""
        atoms = self._atoms.atoms
        names = set().union(*map(free, trees)) & atoms.keys()
        applied = (p for tree in trees for p in walk(tree) if kind_of(p) in (APPLY, "grad"))
        functions = {head(children(part)[0]) for part in applied}
        hinted = {
            n: shape for n in names - functions if (shape := suggested(atoms[n].term, self._hints))
        }
        is_order = self._task.orders_matrices
        numbers = dict.fromkeys(
            plainly_numbers(trees[:1] if is_order else trees, orders_matrices=is_order), NUMBER
        )
        matrices = {name: shape for name, shape in hinted.items() if shape is MATRIX}
        identities = {name for name in names if _IDENTITY.fullmatch(head(atoms[name].term))}
        stated = {
            name: tuple(map(shown, children(trait)))
            for name in names
            for _, trait in reversed(list(self._own(name)))
            if kind_of(trait) in ("vector", "matrix") and children(trait)
        }
        is_equation = isinstance(trees[0], Chain) and trees[0].operators == ("==",)
        guesses = [
            (hinted, MATRIX),
            (hinted, NUMBER),
            (matrices, MATRIX),
            (matrices, NUMBER),
            ({}, VECTOR),
        ]
        clash = Misfit("The shapes of its terms were not made out.")
        for number, (known, capital) in enumerate(guesses):
            guess = Guess({**known, **numbers}, self._is_capital, capital)
            if is_order:
                guess.expect(trees[0], MATRIX)
            shapes = guess.settle(trees)
            if is_equation and any(
                shapes.get(n, NUMBER) is NUMBER for n in matrices.keys() - numbers
            ):
                continue
            for own in (stated, {}) if stated else ({},):
                sizes = Sizes(shapes, own, identities)
                try:
                    fitted = [sizes.fitted(tree) for tree in trees]
                    self._require_square(names, sizes)
                except Misfit as misfit:
                    is_own = misfit.is_stated and not number and len(trees) == 1
                    if is_own and all(n in stated for n in names - identities if sizes.of_name(n)):
                        raise
                    continue
                if is_equation or is_order or not fitted[0][1]:
                    return sizes, [tree for tree, _ in fitted]
        raise clash

    def _is_capital(self, name: str) -> bool:
        atom = self._atoms.atoms.get(name)
        return atom is not None and head(atom.term)[:1].isupper()

    def _require_square(self, names: set[str], sizes: Sizes) -> None:
        for name in names:
            size = sizes.of_name(name)
            if (
                size
                and ONE not in size
                and any(kind_of(t) in KINDS_OF_MATRIX for _, t in self._own(name))
            ):
                sizes.equate(*size)

    def _integers(self, names: list[str], written: Node, sizes: Sizes) -> tuple[str, ...]:
        """Those said to be whole, those that count, and an exponent of -1."""
        counting: set[str] = set()
        for part in walk(Chain((written, self._task.tree), ("==",))):
            if kind_of(part) in ("sum", "product") and len(children(part)) == 4:
                counting.update(
                    head(end) for place in children(part)[1:] for _, end in summands(place)
                )
            elif isinstance(part, Power) and isinstance(part.base, Negate):
                counting |= free(part.exponent)
            elif kind_of(part) in ("factorial", "binomial"):
                counting.update(*map(free, children(part)))
        found = []
        for name in (name for name in names if not sizes.of_name(name)):
            stated = [
                position for position, trait in self._own(name) if kind_of(trait) == "integer"
            ]
            self._used.update(stated[:1])
            found += (
                [name]
                if (stated or name in counting) and not self._atoms.atoms[name].is_sequence
                else []
            )
        return tuple(found)

    def _declared(
        self, names: list[str], trees: list[Node], sizes: Sizes
    ) -> dict[str, tuple[str, ...]]:
        wide = {name: size for name in names if (size := sizes.of_name(name))}
        if all(ONE in size and size[0] not in names for size in wide.values()):
            wide = dict.fromkeys(wide, ("?", ONE))  # zeros make any vectors as long as each other
        lengths = sorted({length for size in wide.values() for length in size} - {ONE})
        is_named = len(lengths) > 1 or not set(lengths).isdisjoint(names)
        called = {
            s: s if s in names or s.isdigit() else f"size{i}" for i, s in enumerate(lengths, 1)
        }
        functions = {
            head(children(p)[0])
            for t in trees
            for p in walk(t)
            if kind_of(p) in (APPLY, "grad") and isinstance(children(p)[0], Name)
        }
        random = self._random_names(trees)
        symmetric = sizes.symmetric | self._ordered(trees, wide)
        declared = {}
        for name in names:
            traits = ["sequence"] * self._atoms.atoms[name].is_sequence
            allowed: tuple[str, ...] = CLASSES if name in functions else ()
            if name in wide:
                own = [called[length] for length in wide[name] if length != ONE]
                shape = "vector" if len(own) == 1 else "matrix"
                traits.append(
                    f"{shape}({', '.join(own)})" if is_named or own[0].isdigit() else shape
                )
                if shape == "matrix" and own[0] == own[1]:
                    allowed = KINDS_OF_MATRIX
                    traits += ["symmetric"] * (name in symmetric)
                    traits += ["invertible"] * (Name(name) in sizes.invertible)
            elif name in random and name not in functions and len(random) == 1:
                allowed = tuple(LAWS)
            stated = {
                kind_of(t): (i, t)
                for i, t in reversed(list(self._own(name)))
                if kind_of(t) in allowed
            }
            for position, trait in stated.values():
                self._used.add(position)
                parameters = [to_text(self._atoms.lowered(part)) for part in children(trait)]
                traits.append(kind_of(trait) + f"({', '.join(parameters)})" * bool(parameters))
            traits += ["random"] * (name in random and LAWS.keys().isdisjoint(stated))
            if traits:
                declared[name] = tuple(dict.fromkeys(traits))
        return declared

    def _ordered(self, trees: list[Node], wide: dict[str, tuple[str, str]]) -> set[str]:
        """A matrix that is a whole term of a side in the Loewner order is symmetric."""
        found = set()
        for tree in trees:
            for side in (
                tree.operands if isinstance(tree, Chain) and tree.operators[0] not in "==!=" else ()
            ):
                for _, term in summands(side):
                    parts = [part for _, part in factors(term) if free(part) & wide.keys()]
                    parts = [part.base if isinstance(part, Power) else part for part in parts]
                    found |= {head(parts[0])} if len(parts) == 1 else set()
        return found

    def _random_names(self, trees: list[Node]) -> set[str]:
        """All that stands under a mean, but for parameters."""
        means = [p for tree in trees for p in walk(tree) if kind_of(p) in ("mean", "var")]
        atoms, found = self._atoms.atoms, set[str]()
        for mean in means:
            inside = free(mean) & atoms.keys()
            inside -= {
                n
                for p in walk(mean)
                if kind_of(p) == INDEX
                for i in children(p)[1:]
                for n in free(i)
            }
            inside -= {head(children(p)[0]) for p in walk(mean) if kind_of(p) in (APPLY, "grad")}
            found |= {n for n in inside if not is_constant(atoms[n].term, self._random)} or inside
        return found

    def _needs(self, tree: Chain, sizes: Sizes, integers: tuple[str, ...]) -> list[Node]:
        """A step is judged wherever it is defined."""

        def is_number(part: Node) -> bool:
            if kind_of(part) in ("norm", "opnorm", "dot", "tr", "det"):
                return True
            with suppress(Misfit):
                return sizes.fitted(part)[1] is None
            return False

        regular = [call("det", m) for m in dict.fromkeys(sizes.invertible) if not is_leaf(m)]
        regular = [m for m in regular if children(m)[0] in walk(tree)]
        return [
            *having_values(tree, is_number, integers),
            *(Chain((m, whole(0)), ("!=",)) for m in regular),
        ]
