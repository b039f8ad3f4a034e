"""Whether a fact was stated for all that a sum or an extremum of the step runs over."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from proofs_checks.papers.judging.instances import matched, room_in
from proofs_checks.papers.tasks import Given
from symbolic.documents.nodes import (
    MEANS,
    bound_by,
    free,
    is_labelled,
    is_term,
    kind_of,
    label_of,
    shown,
    substituted,
)
from symbolic.language.tree import APPLY, INDEX, Chain, Name, Node, children, walk

_DRAWN = re.compile(r"_(hat|tilde|bar|[A-Z]{3})|\[|\b(tau|[AIJ])\b")
_FROM_ONE = re.compile(r"(?:1\\le(\w)\\le|(\w)\\in\[|(\w)=1,\\dots,)([^\]]+)\]?")


def within_reach(given: Given, step: Node) -> Given | None:
    """With a proviso if it may fall short. None if it plainly does."""
    if (point := next(_drawn_points(given, step), None)) is not None:
        given = replace(given, proviso=f"{shown(point)} is not random")
    for binder, name, value in _uses(given, step):
        bounds = [bound for bound in given.ranges if Name(name) in bound.operands]
        found: list[bool | None]
        if bounds and kind_of(binder) in ("sum", "product") and not is_labelled(binder):
            _, variable, *ends = children(binder)
            places = [substituted(value, dict.fromkeys(free(variable), end)) for end in ends]
            found = [_has_the_ends(bound, name, places) for bound in bounds]
        else:
            found = [_has_the_set(binder, name, text) for own, text in given.sets if own == name]
            found += [None] * (bool(found) and not isinstance(value, Name))
        if False in found:
            return None
        # A definition up to T serves a sum up to n, but one from T_0 on serves none from 1.
        is_late = any(not _is_upper(b, name) and all(map(free, b.operands)) for b in bounds)
        if None in found and (is_late or not (given.defines and bounds)):
            return replace(given, proviso=f"what is said of {name} holds at each {name} used")
    return given


def _drawn_points(given: Given, step: Node) -> Iterator[Node]:
    """What is known of a mean at each fixed point need not hold at an estimate or an iterate."""
    patterns, terms = (
        [p for mean in walk(tree) if kind_of(mean) in MEANS for p in walk(mean) if is_term(p)]
        for tree in (given.tree, step)
    )
    for pattern, term in product(patterns if given.generic and not given.defines else (), terms):
        for name, value in (matched(pattern, term, given.generic) or {}).items():
            if value != Name(name) and _DRAWN.search(shown(value)):
                yield value


def _uses(given: Given, step: Node) -> Iterator[tuple[Node, str, Node]]:
    """Each operator that moves a name of the fact, that name, and what it stands for there."""
    patterns = [part for part in walk(given.tree) if kind_of(part) in (INDEX, APPLY)]
    binders = (part for part in walk(step) if bound_by(part) and kind_of(part) not in MEANS)
    for binder in binders if given.sets or given.ranges else ():
        terms = [part for part in walk(binder) if kind_of(part) in (INDEX, APPLY)]
        matches = (matched(p, term, given.generic) or {} for p in patterns for term in terms)
        found = [(n, v) for each in matches for n, v in each.items() if free(v) & bound_by(binder)]
        same = [(name, Name(name)) for name in sorted(bound_by(binder) & free(given.tree))]
        yield from ((binder, name, value) for name, value in found or same)


def _is_upper(bound: Chain, name: str) -> bool:
    return (bound.operands[0] == Name(name)) == ("<" in bound.operators[0])


def _has_the_ends(bound: Chain, name: str, ends: list[Node]) -> bool | None:
    """A sum up to t is taken to stay in the range of t, and one from k to start no lower than 1."""
    rooms = [room_in(bound, {name: end}) for end in ends]
    is_upper = _is_upper(bound, name)
    is_taken = name in free(ends[is_upper]) or not (is_upper or all(map(free, bound.operands)))
    return False not in rooms and (rooms[is_upper] or is_taken or None)


def _has_the_set(binder: Node, name: str, stated: str) -> bool | None:
    """An operator that names no range has the one that the text gave."""
    label = re.sub(r"^(\w),(\w)(\\in.+)", r"\1\3,\2\3", label_of(binder))
    if is_labelled(binder) and re.fullmatch(r"\\[a-z]+|[a-zA-Z, ]*", label):
        return True
    if len(name) == 1:
        own = rf"(?<![\\a-zA-Z]){name}(?![a-zA-Z])"
        spellings = {re.sub(own, other, stated) for other in bound_by(binder) if len(other) == 1}
    else:
        spellings = {stated}
    return (
        any(re.search(rf"{re.escape(_plain(text))}($|[,:])", _plain(label)) for text in spellings)
        or None
    )


def _plain(latex: str) -> str:
    """One spelling for the ways to write a range from 1."""
    return _FROM_ONE.sub(r"\1\2\3\\le\4", re.sub(r"\\[{}]|[{} ]", "", latex))
