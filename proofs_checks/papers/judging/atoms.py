"""A paper's tree in the claim language: each term that the engine cannot read becomes a name."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass

from proofs_checks.papers.canonical import key, summands
from proofs_checks.papers.context.hints import symbol_of
from proofs_checks.papers.context.quantifiers import INDEX_LETTER
from proofs_checks.papers.judging.shapes import MATRIX, NUMBER, SPECTRAL, VECTOR, shape_of
from proofs_checks.papers.tasks import Shape
from symbolic.documents.nodes import (
    CONSTANTS,
    DIRECTIONS,
    MEANS,
    bound_by,
    free,
    head,
    is_labelled,
    is_opaque,
    is_term,
    kind_of,
    label_of,
    labelled,
    shown,
    substituted,
)
from symbolic.language.notation import is_name
from symbolic.language.terms import plain_subscript
from symbolic.language.tree import (
    APPLY,
    BINDERS,
    FOR_ALL,
    FUNCTIONS,
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Node,
    Number,
    Power,
    call,
    children,
    transform,
    walk,
    with_children,
)

_OF_CHANCE = ("mean", "var", "prob", "std", "cov")
_KEEP_SIGN = ("mean", "sum", "product", "sup", "inf", "max", "min", "integrate")
_NEVER_NEGATIVE = ("norm", "frobenius", "opnorm", "abs", "sqrt", "exp", "prob", "var")
_PLACE = Name("#")
_LONGEST_NAME = 24
_COUNT = re.compile(rf"{INDEX_LETTER.pattern}|[dpKMNT]")


@dataclass(frozen=True)
class Atom:
    """`term` is what a name of the claim stands for. A sequence's has its index left open."""

    term: Node
    is_sequence: bool = False


@dataclass(frozen=True)
class Structure:
    """What the engine is to read: the `functions`, the means with one `label`, and `sequences`."""

    functions: Container[str]
    label: str | None
    sequences: bool


class Atoms:
    """All but what is `kept` becomes an atom. `hints` tell vectors and matrices from numbers."""

    def __init__(self, kept: Structure | None, hints: Mapping[str, Shape]) -> None:
        self.atoms: dict[str, Atom] = {}
        self._names: dict[str, str] = {}
        self._kept, self._hints = kept, hints

    def lowered(self, node: Node, bound: frozenset[str] = frozenset()) -> Node:
        kept = self._kept
        if isinstance(node, Name):
            if kept and (matrix := self._inverted(node)):
                return call("pinv", self.lowered(matrix, bound))
            return node if node.name in CONSTANTS | bound else self._name(node)
        if isinstance(node, Power) and self._may_be_indexed(node):
            return self._atom(
                labelled(
                    "marked", shown(node.exponent), node.base, (), sorted(free(node.exponent))
                ),
                bound,
            )
        if not isinstance(node, Call):
            return with_children(node, tuple(self.lowered(p, bound) for p in children(node)))
        kind, parts = kind_of(node), node.arguments
        if kind in (APPLY, "grad") and self._is_function(node, bound):
            return call(kind, self._name(parts[0]), self.lowered(parts[1], bound))
        if kept and kind in MEANS and label_of(node) == kept.label and not is_opaque(parts[0]):
            return call(kind, self.lowered(parts[0], bound))
        if kind == "grad" and is_labelled(node) and len(parts) == 3:
            derivative = call("diff", parts[0], parts[2])
            if isinstance(parts[2], Name) and self._is_readable(derivative):
                return self.lowered(derivative, bound)
        if kind == FOR_ALL:
            return call(kind, *(self.lowered(part, bound | bound_by(node)) for part in parts))
        if kept and (found := self._extremum(node, bound)):
            return found
        if node.function in BINDERS and self._is_readable(node):
            inner = bound | free(parts[1]) if kind != "diff" else bound
            return call(
                kind, *(self.lowered(p, inner if i < 2 else bound) for i, p in enumerate(parts))
            )
        if _is_atom(node) or node.function in BINDERS:
            return self._atom(node, bound)
        function = {"frobenius": "norm", "norm": SPECTRAL if len(parts) == 1 else kind}.get(
            kind, kind
        )
        return call(function, *(self.lowered(part, bound) for part in parts))

    def _inverted(self, name: Name) -> Name | None:
        stem, _, mark = name.name.rpartition("_")
        return Name(stem) if mark == "plus" and self._hints.get(stem) is MATRIX else None

    def _may_be_indexed(self, power: Power) -> bool:
        """Whether x^t may be the t-th of a sequence. A matrix's is a power in the structure."""
        shape = self._hints.get(symbol_of(power.base)) if is_term(power.base) else None
        is_wide = shape is VECTOR or (shape is MATRIX and not self._kept)
        return is_wide and bool(free(power.exponent)) and is_term(summands(power.exponent)[0][1])

    def _is_function(self, node: Call, bound: frozenset[str]) -> bool:
        function, *points = node.arguments
        is_named = self._kept is not None and head(function) in self._kept.functions
        return is_named and len(points) == 1 and not free(function) & bound

    def _extremum(self, node: Call, bound: frozenset[str]) -> Node | None:
        """As the engine's, if its range was read and nothing unread moves with its variable."""
        if kind_of(node) not in ("sup", "inf", "max", "min") or len(bound_by(node)) != 1:
            return None
        (body, *_, condition), (variable,) = node.arguments, bound_by(node)
        unread = (p for part in (body, condition) for p in walk(part) if _is_atom(p))
        is_hidden = any(variable in free(p) and kind_of(p) != "sum" for p in unread)
        if not isinstance(condition, Chain) or is_hidden or _COUNT.fullmatch(variable):
            return None
        parts = (self.lowered(part, bound) for part in (body, Name(variable), condition))
        return call("sup" if DIRECTIONS[kind_of(node)] > 0 else "inf", *parts)

    def _is_readable(self, binder: Call) -> bool:
        """Whether the engine would see all that moves with the variable."""
        body, variable = binder.arguments[0], free(binder.arguments[1])
        if binder.function in ("diff", "limit", "at") and not variable & free(body):
            return False
        moving = [part for part in walk(body) if _is_atom(part) and variable & free(part)]
        if binder.function in ("diff", "limit") and any(map(_is_atom, walk(body))):
            return False
        return not moving or (self.has_sequences and binder.function == "sum")

    @property
    def has_sequences(self) -> bool:
        return self._kept is not None and self._kept.sequences

    def _atom(self, node: Node, bound: frozenset[str]) -> Node:
        if not self.has_sequences:
            return self._name(node)
        places = {
            key(i): i for part in walk(node) if kind_of(part) == INDEX for i in children(part)[1:]
        }
        if len(places) == 1:
            (index,) = places.values()
            general = transform(
                node, lambda part: _with_place(part) if kind_of(part) == INDEX else part
            )
            is_count = all(name in bound or _COUNT.fullmatch(name) for name in free(index))
            is_count &= not any(map(_is_atom, walk(index)))
            is_count &= not any(bound_by(part) & free(index) for part in walk(node))
            if is_count and not free(general) & (bound | free(index)):
                return call(
                    INDEX, self._name(general, is_sequence=True), self.lowered(index, bound)
                )
        moving = sorted(free(node) & bound)
        general = substituted(node, {name: Name(f"#{i or ''}") for i, name in enumerate(moving)})
        name = self._name(general, is_sequence=bool(moving))
        return call(INDEX, name, *map(Name, moving)) if moving else name

    def _name(self, term: Node, *, is_sequence: bool = False) -> Name:
        if key(term) not in self._names:
            text = shown(term).replace(" + ", "p").replace(" - ", "m")
            name = "_".join(re.findall("[A-Za-z0-9]+", text))[:_LONGEST_NAME].rstrip("_")
            name = name if is_name(name) else f"u_{name}".rstrip("_")
            # The claim language would take a fact on a_j to hold for every j.
            below = plain_subscript(name)
            name += "_" * bool(below and any(map(free, below.indices)))
            while name in self.atoms or (len(name) == 1 and not isinstance(term, Name)):
                name += "_"
            self._names[key(term)], self.atoms[name] = name, Atom(term, is_sequence)
        return Name(self._names[key(term)])


def _with_place(term: Node) -> Node:
    base, *indices = children(term)
    return call(INDEX, base, *(_PLACE for _ in indices))


def _is_atom(node: Node) -> bool:
    if not isinstance(node, Call) or node.function == "frobenius":
        return False
    return node.function not in FUNCTIONS or node.function in (*_OF_CHANCE, "grad")


def is_never_negative(term: Node) -> bool:
    if isinstance(term, Power):
        is_even = isinstance(term.exponent, Number) and term.exponent.value % 2 == 0
        return is_even or is_never_negative(term.base)
    if isinstance(term, Infix):
        return "-" not in term.operators and all(map(is_never_negative, term.operands))
    if kind_of(term) in _KEEP_SIGN and (is_labelled(term) or kind_of(term) in ("sum", "product")):
        return is_never_negative(children(term)[0])
    return isinstance(term, Number) or kind_of(term) in _NEVER_NEGATIVE


def suggested(term: Node, hints: Mapping[str, Shape]) -> Shape | None:
    """The shape that an atom has by the paper's notation."""

    def of_leaf(leaf: Node) -> Shape | None:
        if "diag" in (kind_of(leaf), head(leaf)) and len(children(leaf)) > 2:
            return MATRIX
        if is_term(leaf):
            stem = head(leaf).partition("_")[0]
            kin = hints.get(stem + kind_of(leaf)) or hints.get(stem if stem.isupper() else "")
            if kind_of(leaf) != APPLY:
                kin = kin or hints.get(stem) or hints.get(stem + INDEX)
            return hints.get(symbol_of(leaf)) or (kin if kind_of(leaf) != APPLY else None)
        if is_opaque(leaf):
            is_wide = MATRIX in (hints.get(name) for name in free(leaf))
            return MATRIX if is_wide or re.search(r"\\(block|otimes)", shown(leaf)) else None
        if kind_of(leaf) == "marked":
            return shape_of(children(leaf)[0], of_leaf)
        return {"grad": VECTOR, "hessian": MATRIX, "prob": NUMBER}.get(kind_of(leaf))

    return of_leaf(term) if kind_of(term) == APPLY else shape_of(term, of_leaf)
