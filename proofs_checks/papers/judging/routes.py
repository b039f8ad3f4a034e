"""The ways to make a claim of a step: which definitions are written out, and what stays opaque."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from proofs_checks.papers.canonical import key
from proofs_checks.papers.judging.atoms import Atoms, Structure, is_never_negative
from proofs_checks.papers.judging.declaring import CLASSES, Declaring
from proofs_checks.papers.judging.fitting import hints_of
from proofs_checks.papers.judging.instances import (
    Unfolding,
    as_rule,
    dependences,
    for_all,
    instances,
    needed,
    recursive,
)
from proofs_checks.papers.judging.sets import enumerated
from proofs_checks.papers.judging.stating import Assumption, Stated, bearing
from proofs_checks.papers.judging.termwise import Core, core_of, is_constant, with_indicators
from proofs_checks.papers.tasks import Task
from symbolic.documents.nodes import (
    DIRECTIONS,
    MEANS,
    TRAIT,
    bound_by,
    free,
    head,
    is_labelled,
    is_opaque,
    kind_of,
    label_of,
    operands,
    shown,
)
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Chain,
    Name,
    Node,
    Transpose,
    call,
    children,
    walk,
    whole,
)

_NOISES = {"sigma", "epsilon"}  # parameters, unless a mean is taken over them
_OF_A_ROUND = re.compile(r"[A-Z](_\{?|\[)[ts]\b")
_GIVEN = re.compile(r"\||\\mid|^[tk](-1)?$")
_PLAYED = {"a", "s", "r", "tau", "S"}  # the same, but they may also say what a mean is given
# Letters that by custom move with the variable of an operator, without showing it.
_MOVING = {
    ("diff", "t"): {"w", "theta", "W", "L"},
    ("limit", "n"): {"d", "p"},
    ("integrate", "x"): {"f", "g"},
}


def _last_indices(*trees: Node) -> set[Node]:
    sums = (part for tree in trees for part in walk(tree) if kind_of(part) == "sum")
    return {children(part)[3] for part in sums if not is_labelled(part)}


def _is_observed(value: Node) -> bool:
    """As a conditional mean is, and a count of the rounds in which something happened."""
    labels = (label_of(part) for part in walk(value) if kind_of(part) in MEANS)
    events = (shown(part) for part in walk(value) if is_opaque(part) or kind_of(part) == "cases")
    return any(map(_GIVEN.search, labels)) or any(map(_OF_A_ROUND.search, events))


class Reach(Enum):
    ALONE = auto()  # only the ranges and traits of its names
    DEFINED = auto()  # and the definitions of terms that stand on one side only
    NEEDED = auto()  # and all facts
    ALL = auto()


class Form(Enum):
    OPAQUE = auto()
    TERMWISE = auto()
    STRUCTURE = auto()  # sums, means and classes of functions, as the engine's sorts
    TERMWISE_STRUCTURE = auto()

    @property
    def is_termwise(self) -> bool:
        return self in (Form.TERMWISE, Form.TERMWISE_STRUCTURE)

    @property
    def is_structured(self) -> bool:
        return self in (Form.STRUCTURE, Form.TERMWISE_STRUCTURE)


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
        means = [part for part in walk(self.task.tree) if kind_of(part) in MEANS]
        self._drawn = set[str]().union(
            *(bound_by(m) | {label_of(m).lstrip("\\")} & _NOISES for m in means)
        )
        labels = {name.lstrip("\\") for mean in means for name in label_of(mean).split(",")}
        self._random |= self._drawn | labels & _PLAYED
        definitions = (children(given.tree) for given in givens if given.defines)
        self._random |= {head(term) for term, value in definitions if _is_observed(value)}
        self._hidden = dependences(givens)
        self._random |= {
            name for name, letters in self._hidden.items() if any(map(self._may_be_random, letters))
        }
        self._enabled = list(range(len(givens))) if self.reach is Reach.ALL else []
        if self.reach in (Reach.DEFINED, Reach.NEEDED):
            self._enabled = needed(givens, self.task.tree)
        self._enabled = [i for i in self._enabled if not givens[i].proviso]
        self._sizes_of_sets: set[Node] = set()
        self._has_relations = self.reach in (Reach.NEEDED, Reach.ALL)
        self._atoms = Atoms(self._structure(), hints_of(self.task, self._traits))

    def _structure(self) -> Structure | None:
        if not self.form.is_structured or (reduced := self._reduced(self.task.tree)) is None:
            return None
        parts = list(walk(reduced[0].tree))
        labels = {label_of(part) for part in parts if kind_of(part) in MEANS}
        # Only terms that are no fixed distance apart, as a_0 and a_T, need a whole recursion.
        terms = {(head(p), *sorted(free(p))) for p in parts if kind_of(p) == INDEX}
        heads = {name for name, count in Counter(name for name, *_ in terms).items() if count > 1}
        has_recursion = not labels and any(
            heads & recursive(given) for given in self.task.givens if self._has_relations
        )
        return Structure(
            functions={head(s) for _, s, trait in self._traits if kind_of(trait) in CLASSES},
            label=labels.pop() if len(labels) == 1 else None,
            sequences=has_recursion or any(kind_of(part) == "sum" for part in parts),
        )

    @property
    def only_proves(self) -> bool:
        """A bound on a probability nearly always fails at single outcomes."""
        has_event = any(kind_of(part) == "prob" for part in walk(self.task.tree))
        return has_event and self.form is Form.TERMWISE_STRUCTURE

    def _may_be_random(self, name: str) -> bool:
        if name in (*self._random, "X", "Y", "Z"):
            return True
        means = (part for part in walk(self.task.tree) if kind_of(part) in ("mean", "var"))
        return not is_constant(Name(name), self._random) and any(name in free(m) for m in means)

    def _hides_a_variable(self, part: Node) -> bool:
        """As y does in a sum over i, after "let y = x_i"."""
        moving = free(children(part)[1]) if kind_of(part) == "diff" else bound_by(part)
        inside = free(children(part)[0]) - moving if moving else ()
        usual = (_MOVING.get((kind_of(part), name), ()) for name in moving)
        if any(Name(name) in operands(children(part)[0]) for names in usual for name in names):
            return True
        return any(moving & self._hidden.get(name, set()) for name in inside)

    def _has_a_random_end(self, part: Node) -> bool:
        """A mean does not pass through a sum up to a stopping time, or over a random set."""
        sums = (p for p in walk(part) if kind_of(p) == "sum") if kind_of(part) in MEANS else ()
        return any(
            free(end) & self._random
            or (kind_of(end) in (INDEX, APPLY) and head(end).isupper())  # as a count of pulls
            or _OF_A_ROUND.search(label_of(each))
            or _is_observed(end)
            for each in sums
            for end in children(each)[2:]
        )

    def _reduced(self, tree: Chain) -> tuple[Core, Unfolding] | None:
        unfold = Unfolding(self.task.givens, tree, self._enabled)
        written = Chain(tuple(map(unfold, tree.operands)), tree.operators)
        if any(map(self._hides_a_variable, walk(written))):
            return None
        if self.form is not Form.OPAQUE and any(map(self._has_a_random_end, walk(written))):
            return None
        # Of matrices, these do not keep the order.
        is_unordered = any(kind_of(part) in ("exp", "max", "min") for part in walk(written))
        if self.form.is_termwise and self.task.orders_matrices and is_unordered:
            return None
        if self.form is Form.TERMWISE_STRUCTURE:
            written = with_indicators(written)
        core = core_of(written, self._random) if self.form.is_termwise else Core(written)
        if core and self.form.is_structured:
            sides = tuple(map(enumerated, core.tree.operands))
            self._sizes_of_sets |= _last_indices(*sides) - _last_indices(core.tree)
            core = replace(core, tree=Chain(sides, core.tree.operators))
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
        kept = {"sum", *MEANS, "sup", "inf", "pinv", "cases", INDEX}
        kept |= set() if tree.operators == ("==",) else {APPLY, "grad"}
        if self.form.is_structured and not any(kind_of(part) in kept for part in walk(step)):
            return None
        used, assumed = set(unfold.used), [(None, self._atoms.lowered(r)) for r in core.ranges]
        freed = set().union(*(bound_by(part) for part in walk(tree)))
        facts = list(self._facts(tree, written, unfold, freed if core.opened else set()))
        if any(name.partition("_")[0] in DIRECTIONS for name in core.opened):
            # A point of one extremum's set need not lie in another's.
            facts = [fact for fact in facts if not self.task.givens[fact[0]].proviso]
        applied = {head(children(p)[0]) for p in walk(written) if kind_of(p) in (APPLY, "grad")}
        classes = (t for _, s, t in self._traits if head(s) in applied and kind_of(t) in CLASSES)
        constants = map(self._atoms.lowered, (c for trait in classes for c in children(trait)))
        chosen = bearing(
            call("", step, *(constants if self.form.is_structured else ())),
            [*assumed, *((i, fact) for i, fact, _ in facts), *self._evident(written)],
        )
        used.update(*(needs for i, fact, needs in facts if (i, fact) in chosen))
        declaring = Declaring(self.task, self._atoms, self._traits, self._random)
        how = "term by term" if core.opened else ""
        provisos = [f"{term} is not random" for term in core.fixed]
        for weight in core.weights:
            signs = self._signs_of(weight)
            if signs is None and self._has_its_own_sign(weight):
                return None
            used.update(signs or ())
            provisos += [f"{shown(weight)} >= 0"] * (signs is None)
        unique = tuple(dict.fromkeys(provisos))
        stated = declaring.stated(step, chosen, frozenset(used), unique, how, written)
        fixed = {p.partition(" ")[0].partition("[")[0] for p in stated.provisos if "random" in p}
        return None if fixed & self._drawn else stated

    def _signs_of(self, weight: Node) -> list[int] | None:
        """The givens that make it at least 0, or None. A letter that counts is positive."""
        if is_never_negative(weight) or shown(weight) in tuple("nmNT"):
            return []
        bounds = [Chain((weight, whole(0)), (sign,)) for sign in (">", ">=")]
        bounds += [Chain((whole(0), weight), (sign,)) for sign in ("<", "<=")]
        return [i for i, given in enumerate(self.task.givens) if given.tree in bounds][:1] or None

    def _has_its_own_sign(self, weight: Node) -> bool:
        """No sign may be asked of a number, of a row, of what is random, or of what is negative."""
        if isinstance(weight, Transpose):
            return True
        bounds = [Chain((weight, whole(0)), (sign,)) for sign in ("<", "<=")]
        is_random = head(weight) in self._random or any(
            subject == weight and kind_of(trait) == "rademacher"
            for _, subject, trait in self._traits
        )
        return not free(weight) or is_random or any(g.tree in bounds for g in self.task.givens)

    def _facts(
        self, tree: Node, written: Node, unfold: Unfolding, freed: set[str]
    ) -> Iterator[tuple[int, Node, set[int]]]:
        """Each fact in the claim's terms, with the definitions that were written into it."""
        spent = set(unfold.used)
        both = Chain((tree, written), ("==",))
        for position, given in enumerate(self.task.givens):
            is_range = len(free(given.tree) - set(given.generic)) <= 1 and not as_rule(given)
            if kind_of(given.tree) == TRAIT or not (self._has_relations or is_range):
                continue
            if position in spent or (as_rule(given) and head(children(given.tree)[0]) in freed):
                continue
            if self._atoms.has_sequences and (general := for_all(given, written)):
                yield position, self._atoms.lowered(general), set()
                continue
            for fact in () if given.defines else instances(given, both):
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
                low = whole(0) if high in self._sizes_of_sets else low  # a set may be empty
                if len(free(high) - inner) == 1 == len(free(high)) and not free(low):
                    yield None, self._atoms.lowered(Chain((low, high), ("<=",)))
