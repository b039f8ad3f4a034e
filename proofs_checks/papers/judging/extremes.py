"""A step without the suprema over one set: it follows if it holds at each point of that set."""

from collections.abc import Iterator
from dataclasses import dataclass

from proofs_checks.papers.canonical import factors, summands
from symbolic.documents.nodes import DIRECTIONS, bound_by, free, is_labelled, kind_of, label_of
from symbolic.language.tree import (
    Chain,
    Negate,
    Node,
    children,
    is_product,
    is_sum,
    transform,
    walk,
)

_INCREASING = ("mean", "sum", "integrate", "exp", "log", "sqrt")


@dataclass(frozen=True)
class _Place:
    """`effect` is 1 if the side grows with the extremum, given that no `weights` is negative."""

    extremum: Node
    effect: int
    weights: tuple[Node, ...]
    is_outermost: bool


def at_each_point(tree: Chain) -> tuple[Chain, list[Node]] | None:
    """With the factors that must not be negative. None if no such step implies this one."""
    (sign,) = tree.operators
    sides = tree.operands[:: -1 if sign == ">=" else 1]
    low, high = (list(_places(side, 1, (), frozenset())) for side in sides)

    def is_raised(place: _Place) -> bool:
        return place.effect * DIRECTIONS[kind_of(place.extremum)] > 0

    if sign == "==":
        hard = [*low, *high]
        if len(low) != 1 or len(high) != 1 or is_raised(low[0]) != is_raised(high[0]):
            return None
    else:
        # One extremum at most may stand in the way. The others are at least their value there.
        hard = [*filter(is_raised, low), *(place for place in high if not is_raised(place))]
        if len(hard) != 1 or sign not in ("<=", ">="):
            return None
    first = hard[0].extremum
    places = [p for p in (*low, *high) if _range(p.extremum) == _range(first)]
    opened = [place.extremum for place in places]
    is_each_placed = len(opened) == sum(part in opened for part in walk(tree))
    if not all(p.is_outermost and p in places for p in hard) or not is_each_placed:
        return None
    if bound_by(first) & free(tree) or not label_of(first):
        return None
    bare = transform(tree, lambda part: children(part)[0] if part in opened else part)
    assert isinstance(bare, Chain)
    return bare, [weight for place in places for weight in place.weights]


def _range(extremum: Node) -> tuple[object, ...]:
    return label_of(extremum), children(extremum)[1:]


def _places(
    node: Node, effect: int, weights: tuple[Node, ...], outer: frozenset[str]
) -> Iterator[_Place]:
    """`outer` is empty until a function is passed, and then also holds what that binds."""
    kind = kind_of(node)
    if kind in DIRECTIONS and is_labelled(node) and not kind.startswith("arg"):
        is_moved = any(free(part) & outer for part in children(node)[1:])
        yield from () if is_moved else [_Place(node, effect, weights, not outer)]
    elif is_sum(node) or isinstance(node, Negate):
        for sign, term in summands(node):
            yield from _places(term, sign * effect, weights, outer)
    elif is_product(node):
        parts = factors(node)
        holding = [i for i, (_, p) in enumerate(parts) if next(_places(p, 1, (), outer), None)]
        if len(holding) == 1 and parts[holding[0]][0] > 0:
            others = (part for i, (_, part) in enumerate(parts) if i != holding[0])
            yield from _places(parts[holding[0]][1], effect, (*weights, *others), outer)
    elif kind in _INCREASING:
        yield from _places(children(node)[0], effect, weights, outer | {"", *bound_by(node)})
