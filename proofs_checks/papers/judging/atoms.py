"""A paper's tree in the claim language: each term that the engine cannot read becomes a name."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass

from proofs_checks.papers.canonical import key
from proofs_checks.papers.context.hints import symbol_of
from proofs_checks.papers.judging.shapes import MATRIX, NUMBER, SPECTRAL, VECTOR, shape_of
from proofs_checks.papers.tasks import Shape
from symbolic.documents.nodes import (
    CONSTANTS,
    free,
    head,
    is_labelled,
    is_opaque,
    is_term,
    kind_of,
    shown,
    substituted,
)
from symbolic.language.notation import is_name
from symbolic.language.tree import (
    APPLY,
    BINDERS,
    FUNCTIONS,
    INDEX,
    Call,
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


@dataclass(frozen=True)
class Atom:
    """`term` is what a name of the claim stands for. A sequence's has its index left open."""

    term: Node
    is_sequence: bool = False


class Atoms:
    """With `structure`, sums, one kind of mean and the `functions` stay for the engine to read."""

    def __init__(self, *, structure: bool, functions: Container[str], mean: str = "") -> None:
        self.atoms: dict[str, Atom] = {}
        self._names: dict[str, str] = {}
        self._structure, self._mean = structure, mean
        self._functions = functions if structure else ()

    def lowered(self, node: Node, bound: frozenset[str] = frozenset()) -> Node:
        if isinstance(node, Name):
            return node if node.name in CONSTANTS | bound else self._name(node)
        if not isinstance(node, Call):
            return with_children(node, tuple(self.lowered(p, bound) for p in children(node)))
        kind, parts = kind_of(node), node.arguments
        if kind in (APPLY, "grad") and self._is_function(node):
            return call(kind, self._name(parts[0]), self.lowered(parts[1], bound))
        if self._mean and kind in ("mean", "var") and node.function.endswith(self._mean):
            return call(kind, self.lowered(parts[0], bound))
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

    def _is_function(self, node: Call) -> bool:
        function, *points = node.arguments
        return isinstance(function, Name) and function.name in self._functions and len(points) == 1

    def _is_readable(self, binder: Call) -> bool:
        """Whether the engine would see all that moves with the variable."""
        body, variable = binder.arguments[0], free(binder.arguments[1])
        if binder.function in ("diff", "limit", "at") and not variable & free(body):
            return False
        moving = [part for part in walk(body) if _is_atom(part) and variable & free(part)]
        if binder.function in ("diff", "limit") and any(map(_is_atom, walk(body))):
            return False
        return not moving or (self._structure and binder.function == "sum")

    def _atom(self, node: Node, bound: frozenset[str]) -> Node:
        if not self._structure:
            return self._name(node)
        places = {
            key(i): i for part in walk(node) if kind_of(part) == INDEX for i in children(part)[1:]
        }
        if len(places) == 1:
            (index,) = places.values()
            general = transform(
                node, lambda part: _with_place(part) if kind_of(part) == INDEX else part
            )
            if not free(general) & (bound | free(index)) and not any(map(_is_atom, walk(index))):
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
