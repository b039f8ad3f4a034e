"""The declarations of a claim: shapes that fit, the paper's traits, and what is random."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofs_checks.papers.canonical import factors, summands
from proofs_checks.papers.judging.atoms import Atoms
from proofs_checks.papers.judging.fitting import IDENTITY, Fitting, Trait
from proofs_checks.papers.judging.shapes import (
    is_leaf,
)
from proofs_checks.papers.judging.sizes import ONE, Misfit, Sizes
from proofs_checks.papers.judging.stating import Assumption, Stated, having_values
from proofs_checks.papers.judging.termwise import is_constant
from proofs_checks.papers.tasks import Task
from symbolic.documents.nodes import MEANS, free, head, kind_of, label_of, operands, replaced, shown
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
from symbolic.language.tree import names as all_names
from symbolic.printing.text import to_text

CLASSES = tuple(name for name in FUNCTION_CLASSES if name != "function")
_OTHER_MEASURE = re.compile(r"\||\\mid|^(\\math\w+)?[{ ]*(Q|\\nu)")


class Declaring:
    def __init__(
        self, task: Task, atoms: Atoms, traits: Sequence[Trait], random: frozenset[str]
    ) -> None:
        self._task, self._atoms, self._random = task, atoms, random
        self._fitting = Fitting(task, atoms, traits)
        self._traits = traits
        self._used: set[int] = set()

    def stated(
        self,
        step: Node,
        facts: list[Assumption],
        used: frozenset[int],
        provisos: tuple[str, ...],
        how: str,
        written: Node,
    ) -> Stated:
        """A fact whose shapes do not fit with the step's is left out. Raises `Misfit`."""
        sizes, trees, facts = self._fitting.with_facts(step, facts)
        tree = trees[0]
        assert isinstance(tree, Chain)
        assumed = [(position, fact) for (position, _), fact in zip(facts, trees[1:], strict=True)]
        names = sorted(set().union(*map(all_names, trees)) & self._atoms.atoms.keys())
        random, fixed = self._random_names(trees)
        integers = self._integers(names, written, sizes)
        declared = self._declared(names, trees, sizes, random)
        needs = self._needs(tree, sizes, integers)
        return Stated(
            tree=tree,
            assumed=(*assumed, *((None, need) for need in needs)),
            declared=declared,
            integers=integers,
            atoms=self._atoms.atoms,
            used=used | self._used,
            provisos=(*provisos, *(f"{term} is not random" for term in fixed)),
            how=how,
            fit=lambda variant: sizes.fitted(variant)[0],
        )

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
                position
                for position, trait in self._fitting.traits_of(name)
                if kind_of(trait) == "integer"
            ]
            self._used.update(stated[:1])
            found += (
                [name]
                if (stated or name in counting) and not self._atoms.atoms[name].is_sequence
                else []
            )
        return tuple(found)

    def _declared(
        self, names: list[str], trees: list[Node], sizes: Sizes, random: set[str]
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
                    traits += _for_roots(Name(name), trees[0])
                elif shape == "vector" and random == {name} and self._keeps_laws():
                    traits += self._isotropic(name)
            elif (
                name in random and name not in functions and len(random) == 1 and self._keeps_laws()
            ):
                allowed = tuple(LAWS)
            stated = {
                kind_of(t): (i, t)
                for i, t in reversed(list(self._fitting.traits_of(name)))
                if kind_of(t) in allowed
            }
            for position, trait in stated.values():
                self._used.add(position)
                parameters = [to_text(self._atoms.lowered(part)) for part in children(trait)]
                traits.append(kind_of(trait) + f"({', '.join(parameters)})" * bool(parameters))
            traits += ["function"] * (name in functions and not stated)
            has_law = any(trait.partition("(")[0] in LAWS for trait in traits)
            traits += ["random"] * (name in random and not has_law)
            if traits:
                declared[name] = tuple(dict.fromkeys(traits))
        return declared

    def _keeps_laws(self) -> bool:
        """A law that the text gives is not that under a condition, or under another measure."""
        labels = (label_of(part) for part in walk(self._task.tree) if kind_of(part) in MEANS)
        parameters = (p for _, _, t in self._traits if kind_of(t) in LAWS for p in children(t))
        is_mixed = any(free(parameter) & self._random for parameter in parameters)
        return not (is_mixed or any(map(_OTHER_MEASURE.search, labels)))

    def _isotropic(self, name: str) -> list[str]:
        """The law of each entry, if the vector's is N(0, v I)."""
        for position, trait in self._fitting.traits_of(name):
            if kind_of(trait) == "normal" and children(trait)[0] == whole(0):
                variance = children(trait)[1]
                if IDENTITY.fullmatch(head(identity := factors(variance)[-1][1])):
                    self._used.add(position)
                    scale = replaced(variance, identity, whole(1))
                    return [f"normal(0, {to_text(self._atoms.lowered(scale))})"]
        return []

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

    def _random_names(self, trees: list[Node]) -> tuple[set[str], list[str]]:
        """All under a mean but parameters, and the terms that also stand outside every mean."""
        means = [p for tree in trees for p in walk(tree) if kind_of(p) in MEANS]
        atoms, found, fixed = self._atoms.atoms, set[str](), set[str]()
        outside = set(_outside_means(trees[0]))
        for mean in means:
            places = (children(p)[1:] for p in walk(mean) if kind_of(p) == INDEX)
            applied = (children(p)[:1] for p in walk(mean) if kind_of(p) in (APPLY, "grad"))
            inside = free(mean).difference(*(free(n) for some in (*places, *applied) for n in some))
            inside &= atoms.keys()
            varying = {n for n in inside if not is_constant(atoms[n].term, self._random)} or inside
            terms = {term for term in operands(mean) if head(term) in varying}
            moving = {head(term) for term in terms - outside} or varying
            found |= moving
            fixed |= varying - moving
        found = self._spread(found, trees)
        return found, sorted(shown(atoms[name].term).replace("#", ".") for name in fixed - found)

    def _spread(self, random: set[str], trees: list[Node]) -> set[str]:
        """With what a fact ties to a random term. Were that fixed, the term would be fixed too."""
        atoms, (step, *facts) = self._atoms.atoms, trees
        letters = {head(atoms[name].term) for name in random}
        may_vary = {
            name
            for name, atom in atoms.items()
            if (name not in free(step) and not is_constant(atom.term, self._random))
            or (kind_of(atom.term) != INDEX and letters & free(atom.term))
        }
        for fact in facts * len(facts):
            bare = set(map(head, _outside_means(fact)))
            random = random | (bare & may_vary if bare & random else set())
        return random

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


def _for_roots(matrix: Name, step: Node) -> list[str]:
    """What a matrix must be for the step's roots and logarithms of it to be defined."""
    needs = {"sqrt(#)": "psd", "#^(1/2)": "psd", "#^(-1/2)": "pd", "log(#)": "pd"}
    uses = (part for part in walk(step) if children(part)[:1] == (matrix,))
    found = {needs.get(to_text(replaced(use, matrix, Name("#")))) for use in uses}
    return ["pd"] if "pd" in found else ["psd"] * ("psd" in found)


def _outside_means(node: Node) -> Iterator[Node]:
    if is_leaf(node):
        yield node
    elif kind_of(node) not in MEANS:
        yield from (term for part in children(node) for term in _outside_means(part))
