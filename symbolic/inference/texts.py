"""A claim with its lets and assumptions as trees, and the premises that the claim itself holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from symbolic.core.errors import InputError
from symbolic.language.tree import (
    FOR_ALL,
    IMPLIES,
    INDEX,
    OF_SORT,
    Call,
    Chain,
    Logic,
    Name,
    Node,
    call,
    children,
    free_names,
    walk,
    whole,
)

_KINDRED = ("ijkl", "mn", "st", "uv", "xyz")


@dataclass(frozen=True)
class Trees:
    """`sorts` are statements of a name's sort. The claim is about every value of `general`."""

    subjects: tuple[Node, ...]
    definitions: Mapping[str, Node]
    assumed: tuple[Node, ...]
    guards: tuple[Node, ...] = ()
    general: frozenset[str] = frozenset()
    sorts: tuple[Node, ...] = ()

    @property
    def roots(self) -> tuple[Node, ...]:
        return (*self.subjects, *self.definitions.values(), *self.assumed, *self.guards)

    def parts(self) -> Iterator[Node]:
        return (part for root in self.roots for part in walk(root))

    def calls(self, *functions: str) -> Iterator[Call]:
        return (p for p in self.parts() if isinstance(p, Call) and p.function in functions)

    def in_claim(self) -> set[str]:
        """The free names of the claim and its lets, but for those that it says `for all` of."""
        stated = (*self.subjects, *self.definitions.values(), *self.guards)
        return set().union(*map(free_names, stated)) - self.general


def without_premises(trees: Trees) -> Trees:
    """The premise of an implication, and the range of a `for all`, become assumptions."""
    assumed, guards, subjects = list(trees.assumed), list[Node](), []
    general: set[str] = set()
    for claim in trees.subjects:
        shared: set[str] = set()
        while isinstance(claim, Call) and claim.function in (IMPLIES, FOR_ALL):
            first, second, *guard = claim.arguments
            if claim.function == IMPLIES:
                # Under a `for all` around both, the premise is about that one value.
                general -= shared
                (guards if shared else assumed).extend(conjuncts(first))
                claim = second
            else:
                shared |= free_names(second)
                general |= shared
                guards += guard
                claim = first
        subjects.append(claim)
    conditions = [part for tree in assumed for part in _sorts_apart(tree)]
    return replace(
        trees,
        subjects=tuple(subjects),
        assumed=tuple(_as_alternatives(c) for c in conditions if not _is_sort(c)),
        guards=tuple(c for tree in guards for c in conjuncts(tree) if not _is_sort(c)),
        general=frozenset(general),
        sorts=tuple(p for tree in (*assumed, *guards) for p in conjuncts(tree) if _is_sort(p)),
    )


def _is_sort(node: Node) -> bool:
    return isinstance(node, Call) and node.function == OF_SORT


def conjuncts(node: Node) -> list[Node]:
    if isinstance(node, Logic) and node.operator == "and":
        return [part for operand in node.operands for part in conjuncts(operand)]
    if isinstance(node, Call) and node.function == FOR_ALL and _is_sort(node.arguments[0]):
        return [node.arguments[0]]
    return [node]


def _sorts_apart(node: Node) -> list[Node]:
    parts = conjuncts(node)
    return parts if any(_is_sort(part) or indices_in(part) for part in parts) else [node]


def _as_alternatives(node: Node) -> Node:
    if not (isinstance(node, Call) and node.function in (IMPLIES, FOR_ALL)):
        return node
    first, *rest = node.arguments
    if node.function == FOR_ALL:
        return call(FOR_ALL, _as_alternatives(first), *rest)
    fails = Chain((call("cases", whole(1), first, whole(0)), whole(0)), ("==",))
    return Logic("or", (fails, _as_alternatives(rest[0])))


def indices_in(node: Node) -> set[str]:
    """The free names in the indices of its terms and entries."""
    return set().union(*_names_by_index(node)) & free_names(node)


def _names_by_index(node: Node) -> list[set[str]]:
    calls = (p for p in walk(node) if isinstance(p, Call) and p.function == INDEX)
    return [free_names(index) for part in calls for index in part.arguments[1:]]


def _running(trees: Trees, fixed: set[str]) -> set[str]:
    """Not one that a `for all` leaves out, nor one that only shifts another, as a delay does."""
    indices = set().union(*map(indices_in, trees.assumed)) - trees.in_claim() - fixed
    stated = (t for t in trees.assumed if is_for_all(t))
    indices -= set().union(*map(free_names, stated)) - trees.general
    groups = [found & indices for tree in trees.assumed for found in _names_by_index(tree)]
    alone = set().union(*(group for group in groups if len(group) == 1))
    return alone.union(*(group for group in groups if group.isdisjoint(alone)))


def _for_both(tree: Node, trees: Trees, fixed: set[str]) -> Node:
    """`for all i != j` is about every j too, unless something else speaks of j."""
    match tree:
        case Call(function, (body, Name(one), Chain((Name(), Name()), _) as guard)) if (
            function == FOR_ALL
        ):
            others = (t for t in trees.assumed if not (is_for_all(t) and guard in children(t)))
            known = fixed.union(trees.in_claim(), trees.definitions, *map(free_names, others))
            for other in free_names(guard) & free_names(body) - known - {one}:
                if any({one, other} <= set(letters) for letters in _KINDRED):
                    return call(FOR_ALL, tree, Name(other))
    return tree


def is_for_all(tree: Node) -> bool:
    return isinstance(tree, Call) and tree.function == FOR_ALL


def for_every_index(trees: Trees, fixed: set[str]) -> Trees:
    """An index that occurs only in assumptions means every index that they leave it."""
    trees = replace(trees, assumed=tuple(_for_both(tree, trees, fixed) for tree in trees.assumed))
    indices = _running(trees, fixed)
    for last in sorted(indices & set("KNT") - trees.general):
        raise InputError(
            f"{last} occurs only in assumptions, so it may be one index or every index.",
            f"Add 'for all {last}', or --integer {last} for one index.",
        )
    ranges = [
        tree
        for tree in trees.assumed
        if free_names(tree) & indices - trees.general and not indices_in(tree) & indices
    ]
    assumed = []
    for tree in (tree for tree in trees.assumed if tree not in ranges):
        own = sorted(indices_in(tree) & indices)
        pending = [stated for stated in ranges if free_names(stated).intersection(own)]
        for index in reversed(own):
            guard = tuple(stated for stated in pending if index in free_names(stated))
            pending = [stated for stated in pending if stated not in guard]
            within = (Logic("and", guard),) if len(guard) > 1 else guard
            tree = call(FOR_ALL, tree, Name(index), *within)
        assumed.append(tree)
    return replace(trees, assumed=tuple(assumed))
