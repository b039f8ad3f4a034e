"""A step and its facts as one ordinary claim."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from proofs_checks.papers.canonical import key
from proofs_checks.papers.judging.atoms import Atom
from proofs_checks.papers.judging.shapes import is_leaf
from symbolic.documents.nodes import CONSTANTS, bound_by, free, kind_of, shown
from symbolic.language.tree import (
    Chain,
    Infix,
    Name,
    Node,
    Number,
    Power,
    children,
    walk,
    whole,
)
from symbolic.printing.text import to_text

Assumption = tuple[int | None, Node]  # with the position of its given, if it has one


@dataclass(frozen=True, kw_only=True)
class Stated:
    """`used` are the positions of the givens that were written into it or its declarations.

    `provisos` were presumed without a word in the text, and `how` says how the step was reduced.
    """

    tree: Chain
    assumed: tuple[Assumption, ...] = ()
    declared: dict[str, tuple[str, ...]] = field(default_factory=dict)
    integers: tuple[str, ...] = ()
    atoms: dict[str, Atom] = field(default_factory=dict)
    used: frozenset[int] = frozenset()
    provisos: tuple[str, ...] = ()
    how: str = ""
    fit: Callable[[Node], Node] = lambda tree: tree  # gives a variant the same shapes

    def assuming(self, *conditions: Node) -> "Stated":
        return replace(self, assumed=(*self.assumed, *((None, c) for c in conditions)))

    @property
    def joint(self) -> list[int]:
        """The positions of the givens that relate several names."""
        found = (i for i, fact in self.assumed if i is not None and len(free(fact)) > 1)
        return list(dict.fromkeys(found))

    @property
    def givens(self) -> tuple[int, ...]:
        return tuple(sorted(self.used | {i for i, _ in self.assumed if i is not None}))

    @cached_property
    def names(self) -> set[str]:
        return set().union(free(self.tree), *(free(tree) for _, tree in self.assumed))

    @cached_property
    def table(self) -> dict[str, Any]:
        """As in a claims file."""
        declare = [f"{name}: {', '.join(traits)}" for name, traits in self.declared.items()]
        table = {
            "claim": to_text(self.tree),
            "assume": list(dict.fromkeys(to_text(tree) for _, tree in self.assumed)),
            "declare": declare,
            "integers": list(self.integers),
        }
        return {name: value for name, value in table.items() if value}

    def is_number(self, name: str) -> bool:
        return name not in self.declared

    def meaning(self, name: str) -> str:
        """What a name of the claim stands for in the paper."""
        return shown(self.atoms[name].term).replace("#", ".") if name in self.atoms else name

    def is_opaque(self, name: str) -> bool:
        return name in self.atoms and not is_leaf(self.atoms[name].term)


def occurrences(tree: Node) -> Counter[str]:
    bound = set().union(*map(bound_by, walk(tree))) | CONSTANTS
    return Counter(p.name for p in walk(tree) if isinstance(p, Name) and p.name not in bound)


def bearing(tree: Node, assumed: Sequence[Assumption]) -> list[Assumption]:
    """Those that reach the claim, without any whose own unknown could always make it true."""
    kept = list({key(fact): (position, fact) for position, fact in reversed(assumed)}.values())[
        ::-1
    ]
    while True:
        joint = [fact for _, fact in kept if len(free(fact)) > 1]
        counts = Counter(name for part in (tree, *joint) for name in free(part))
        ranged = {name for _, fact in kept if len(free(fact)) == 1 for name in free(fact)}
        reached = set(free(tree))
        for _ in joint:
            reached.update(*(free(fact) for fact in joint if free(fact) & reached))

        def bears(fact: Node, counts: Counter[str] = counts, ranged: set[str] = ranged) -> bool:
            lone = [name for name in free(fact) if counts[name] == 1 and name not in free(tree)]
            return len(free(fact)) == 1 or not lone or (len(lone) == 1 and lone[0] in ranged)

        fewer = [(i, fact) for i, fact in kept if free(fact) & reached and bears(fact)]
        if len(fewer) == len(kept):
            return kept
        kept = fewer


def having_values(
    node: Node, is_number: Callable[[Node], bool], whole_names: Sequence[str]
) -> Iterator[Node]:
    """The conditions under which the numbers in a tree have a value."""
    if bound := bound_by(node):
        counting = bound if kind_of(node) in ("sum", "product") else ()
        inner = having_values(children(node)[0], is_number, (*whole_names, *counting))
        yield from (condition for condition in inner if not free(condition) & bound)
        return
    if kind_of(node) == "cases":
        return
    needs: list[tuple[Node, str]] = []
    if isinstance(node, Infix):
        needs += (
            (p, "!=") for o, p in zip(node.operators, node.operands[1:], strict=True) if o == "/"
        )
    elif isinstance(node, Power):
        exponent = node.exponent
        literals = [part.value for part in walk(exponent) if isinstance(part, Number)]
        is_whole = "/" not in to_text(exponent) and all(v.denominator == 1 for v in literals)
        if not (
            is_whole
            and free(exponent) <= set(whole_names)
            and not any(map(kind_of, walk(exponent)))
        ):
            needs.append((node.base, ">" if free(exponent) or "-" in to_text(exponent) else ">="))
        elif not isinstance(exponent, Number):
            needs.append((node.base, "!="))
    elif kind_of(node) in ("log", "sqrt"):
        needs.append((children(node)[0], ">" if kind_of(node) == "log" else ">="))
    yield from (Chain((p, whole(0)), (sign,)) for p, sign in needs if free(p) and is_number(p))
    for part in children(node):
        yield from having_values(part, is_number, whole_names)
