"""Facts that no sentence states, but that an extremum or a starred point implies."""

from collections.abc import Iterator

from proofs_checks.papers.judging.declaring import CLASSES
from proofs_checks.papers.tasks import Given, Task
from symbolic.documents.nodes import (
    DIRECTIONS,
    TRAIT,
    bound_by,
    is_labelled,
    kind_of,
    label_of,
    substituted,
)
from symbolic.language.tree import APPLY, Chain, Name, Node, call, children, walk, whole


def implied(task: Task) -> Iterator[tuple[Given, int | None]]:
    """Each with the position of the given that it comes from, if there is one."""
    for part in dict.fromkeys(walk(task.tree)):
        if _is_extremum(part) and not kind_of(part).startswith("arg"):
            yield _bound(part, part), None
    for position, given in enumerate(task.givens):
        term, value = (*children(given.tree), given.tree)[:2]
        is_equation = getattr(given.tree, "operators", ()) == ("==",)
        if is_equation and _is_extremum(value) and kind_of(value).startswith("arg"):
            best = substituted(children(value)[0], dict.fromkeys(bound_by(value), term))
            yield _bound(value, best), position
    yield from ((given, None) for given in _stationary(task))


def _is_extremum(node: Node) -> bool:
    return kind_of(node) in DIRECTIONS and is_labelled(node) and len(bound_by(node)) == 1


def _bound(extremum: Node, value: Node) -> Given:
    sign = "<=" if DIRECTIONS[kind_of(extremum)] > 0 else ">="
    operator = f"{kind_of(extremum)}_{{{label_of(extremum)}}}"
    return Given(
        Chain((children(extremum)[0], value), (sign,)),
        tuple(bound_by(extremum)),
        proviso=f"{operator} reaches the points that it is compared with",
    )


def _stationary(task: Task) -> Iterator[Given]:
    traits = (children(given.tree) for given in task.givens if kind_of(given.tree) == TRAIT)
    functions = {subject for subject, trait in traits if kind_of(trait) in CLASSES}
    trees = (task.tree, *(given.tree for given in task.givens if given.defines))
    for part in dict.fromkeys(part for tree in trees for part in walk(tree)):
        match children(part):
            case (Name() as f, Name() as point) if kind_of(part) == APPLY and f in functions:
                if "star" in point.name:
                    tree = Chain((call("grad", f, point), whole(0)), ("==",))
                    yield Given(tree, proviso=f"grad({f.name}, {point.name}) == 0")
