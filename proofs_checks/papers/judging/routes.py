"""The ways to make a claim of a step: which definitions are written out, and what stays opaque."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from proofs_checks.papers.canonical import key
from proofs_checks.papers.judging.atoms import Atoms, is_never_negative
from proofs_checks.papers.judging.declaring import CLASSES, Declaring
from proofs_checks.papers.judging.instances import (
    Unfolding,
    as_rule,
    dependences,
    instances,
    needed,
)
from proofs_checks.papers.judging.stating import Assumption, Stated, bearing
from proofs_checks.papers.judging.termwise import Core, core_of, is_constant
from proofs_checks.papers.tasks import Task
from symbolic.documents.nodes import bound_by, free, head, is_labelled, kind_of
from symbolic.documents.traits import TRAIT
from symbolic.language.tree import APPLY, Call, Chain, Name, Node, children, walk, whole


class Reach(Enum):
    ALONE = auto()  # only the ranges and traits of its names
    NEEDED = auto()  # all facts, and the definitions of terms that stand on one side only
    ALL = auto()


class Form(Enum):
    OPAQUE = auto()
    TERMWISE = auto()
    STRUCTURE = auto()  # sums, means and classes of functions, as the engine's sorts


@dataclass
class Route:
    """It keeps its names from one tree to the next, so that a witness can be tried on a variant."""

    task: Task
    reach: Reach
    form: Form

    def __post_init__(self) -> None:
        givens = self.task.givens
        self._traits = [
            (i, children(g.tree)[0], children(g.tree)[1])
            for i, g in enumerate(givens)
            if kind_of(g.tree) == TRAIT
        ]
        self._random = frozenset(
            head(s) for _, s, trait in self._traits if kind_of(trait) == "random"
        )
        self._hidden = dependences(givens)
        self._random |= {
            name for name, letters in self._hidden.items() if any(map(self._may_be_random, letters))
        }
        functions = {head(s) for _, s, trait in self._traits if kind_of(trait) in CLASSES}
        means = {
            part.function.partition("_")[2]
            for part in walk(self.task.tree)
            if isinstance(part, Call) and kind_of(part) in ("mean", "var") and is_labelled(part)
        }
        is_structured = self.form is Form.STRUCTURE
        mean = means.pop() if len(means) == 1 and is_structured else ""
        self._atoms = Atoms(structure=is_structured, functions=functions, mean=mean)
        self._enabled = list(range(len(givens))) if self.reach is Reach.ALL else []
        if self.reach is Reach.NEEDED:
            self._enabled = needed(givens, self.task.tree)

    def _may_be_random(self, name: str) -> bool:
        if name in (*self._random, "X", "Y", "Z"):
            return True
        means = (part for part in walk(self.task.tree) if kind_of(part) in ("mean", "var"))
        return not is_constant(Name(name), self._random) and any(name in free(m) for m in means)

    def _hides_a_variable(self, part: Node) -> bool:
        """As y does in a sum over i, after "let y = x_i"."""
        moving = free(children(part)[1]) if kind_of(part) == "diff" else bound_by(part)
        inside = free(children(part)[0]) - moving if moving else ()
        return any(moving & self._hidden.get(name, set()) for name in inside)

    def _reduced(self, tree: Chain) -> tuple[Core, Unfolding] | None:
        unfold = Unfolding(self.task.givens, tree, self._enabled)
        written = Chain(tuple(map(unfold, tree.operands)), tree.operators)
        if any(map(self._hides_a_variable, walk(written))):
            return None
        # Of matrices, these do not keep the order.
        is_unordered = any(kind_of(part) in ("exp", "max", "min") for part in walk(written))
        if self.form is Form.TERMWISE and self.task.orders_matrices and is_unordered:
            return None
        core = core_of(written, self._random) if self.form is Form.TERMWISE else Core(written)
        return (core, unfold) if core else None

    def lowered(self, tree: Chain) -> Node | None:
        """The step alone, before its shapes are known."""
        reduced = self._reduced(tree)
        return reduced and self._atoms.lowered(reduced[0].tree)

    def stated(self, tree: Chain) -> Stated | None:
        """None if this route has nothing to add. Raises `Misfit`."""
        if (reduced := self._reduced(tree)) is None:
            return None
        core, unfold = reduced
        written = core.tree
        step = self._atoms.lowered(written)
        kept = ("sum", "mean", "var", *(() if tree.operators == ("==",) else (APPLY, "grad")))
        if self.form is Form.STRUCTURE and not any(kind_of(part) in kept for part in walk(step)):
            return None
        used, assumed = set(unfold.used), [(None, self._atoms.lowered(r)) for r in core.ranges]
        freed = set().union(*(bound_by(part) for part in walk(tree)))
        facts = list(self._facts(tree, written, unfold, freed if core.opened else set()))
        chosen = bearing(
            step, [*assumed, *((i, fact) for i, fact, _ in facts), *self._evident(written)]
        )
        used.update(*(needs for i, fact, needs in facts if (i, fact) in chosen))
        declaring = Declaring(self.task, self._atoms, self._traits, self._random)
        how = "term by term" if core.opened else ""
        return declaring.stated(step, chosen, frozenset(used), core.fixed, how, written)

    def _facts(
        self, tree: Node, written: Node, unfold: Unfolding, freed: set[str]
    ) -> Iterator[tuple[int, Node, set[int]]]:
        """Each fact in the claim's terms, with the definitions that were written into it."""
        spent = set(unfold.used)
        both = Chain((tree, written), ("==",))
        for position, given in enumerate(self.task.givens):
            is_range = len(free(given.tree) - set(given.generic)) <= 1 and not as_rule(given)
            if kind_of(given.tree) == TRAIT or (self.reach is Reach.ALONE and not is_range):
                continue
            if position in spent or given.defines:
                continue
            if as_rule(given) and head(children(given.tree)[0]) in freed:
                continue
            for fact in instances(given, both):
                unfold.used = set()
                lowered = self._atoms.lowered(unfold(fact))
                if len(set(map(key, children(lowered)))) > 1:
                    yield position, lowered, unfold.used

    def _evident(self, written: Node) -> Iterator[Assumption]:
        """The values that an atom can take."""
        for name, atom in self._atoms.atoms.items():
            if not atom.is_sequence and is_never_negative(atom.term):
                yield None, Chain((Name(name), whole(0)), (">=",))
            if not atom.is_sequence and kind_of(atom.term) == "prob":
                yield None, Chain((Name(name), whole(1)), ("<=",))
        inner = set().union(*map(bound_by, walk(written)))
        for part in walk(written):
            if kind_of(part) == "sum" and not is_labelled(part):
                low, high = children(part)[2:]
                if len(free(high) - inner) == 1 == len(free(high)) and not free(low):
                    yield None, self._atoms.lowered(Chain((low, high), ("<=",)))
