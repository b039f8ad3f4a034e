"""Definitions written out in a step, and general facts taken at the terms that occur in it."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice, product

from proofs_checks.papers.canonical import key, shifted, summands, total
from proofs_checks.papers.tasks import Given
from symbolic.documents.nodes import (
    bound_by,
    free,
    has_mean,
    head,
    is_labelled,
    is_opaque,
    is_term,
    kind_of,
    operands,
    substituted,
)
from symbolic.language.tree import (
    APPLY,
    FOR_ALL,
    INDEX,
    Chain,
    Name,
    Negate,
    Node,
    Number,
    call,
    children,
    walk,
    whole,
    with_children,
)

_MOST_INSTANCES, _LARGEST = 6, 400
Values = dict[str, Node]


def matched(pattern: Node, term: Node, generic: Sequence[str]) -> Values | None:
    """The values of the generic names that make the pattern this term."""
    if not free(pattern) & set(generic):
        return {} if key(pattern) == key(term) else None
    own = [(s, part) for s, part in summands(pattern) if not isinstance(part, Number)]
    if len(own) == 1 and own[0][0] > 0 and isinstance(variable := own[0][1], Name):
        offset = total([(s, part) for s, part in summands(pattern) if isinstance(part, Number)])
        return {variable.name: term if variable == pattern else shifted(term, offset, -1)}
    if not kind_of(pattern) or kind_of(pattern) != kind_of(term) or is_labelled(pattern):
        return None
    if len(children(pattern)) != len(children(term)):
        return None
    values: Values = {}
    for inner, part in zip(children(pattern), children(term), strict=True):
        found = matched(inner, part, generic)
        if found is None or any(key(values.setdefault(n, v)) != key(v) for n, v in found.items()):
            return None
    return values


def room_in(bound: Chain, values: Values) -> bool | None:
    """Whether the values meet a bound. None unless its sides then differ by a plain number."""
    (sign,) = bound.operators
    low, high = (substituted(s, values) for s in bound.operands[:: 1 if "<" in sign else -1])
    terms = [*summands(high), *summands(low, -1)]
    added, taken = (
        Counter(key(t) for s, t in terms if s == own and not isinstance(t, Number))
        for own in (1, -1)
    )
    room = sum(s * t.value for s, t in terms if isinstance(t, Number))
    return (room > 0 or (room == 0 and "=" in sign)) if added == taken else None


def _is_out_of_range(given: Given, values: Values) -> bool:
    """As k + 1 is for i <= k."""
    return any(room_in(bound, values) is False for bound in given.ranges)


def as_rule(given: Given) -> tuple[Node, Node] | None:
    """An equation as a term and its value."""
    tree = given.tree
    if not (isinstance(tree, Chain) and tree.operators == ("==",)):
        return None
    term, value = tree.operands
    is_named = is_term(term) or kind_of(term) == "grad"
    return (term, value) if is_named and key(term) not in map(key, walk(value)) else None


class Unfolding:
    """Writes out terms by the `enabled` givens. `used` collects the positions of those it used."""

    def __init__(self, givens: Sequence[Given], step: Node, enabled: Iterable[int]) -> None:
        rules = ((i, givens[i], as_rule(givens[i])) for i in sorted(enabled))
        self._rules = [(i, given, rule) for i, given, rule in rules if rule]
        # A definition for one index outranks that for all, and any definition a mere equation.
        self._rules.sort(key=lambda entry: (not entry[1].defines, bool(entry[1].generic)))
        self._present = set(map(key, walk(step)))
        self.used: set[int] = set()

    def __call__(
        self, node: Node, active: tuple[int, ...] = (), bound: frozenset[str] = frozenset()
    ) -> Node:
        if is_opaque(node):
            return node
        if (is_term(node) or kind_of(node) == "grad") and len(active) < 4:
            for position, given, rule in self._rules:
                value = None if position in active else self._value(node, given, rule, bound)
                if value is not None:
                    self.used.add(position)
                    return self(value, (*active, position), bound)
        parts, bound = children(node), bound | bound_by(node)
        if kind_of(node) == INDEX:
            return node
        fixed: Container[int] = (
            {0} if kind_of(node) in (APPLY, "grad") else {1} if kind_of(node) == "diff" else ()
        )
        fixed = range(1, len(parts)) if is_labelled(node) else fixed
        bound |= free(parts[1]) if kind_of(node) == "diff" else set()
        return with_children(
            node, tuple(p if i in fixed else self(p, active, bound) for i, p in enumerate(parts))
        )

    def _value(
        self, node: Node, given: Given, rule: tuple[Node, Node], bound: frozenset[str]
    ) -> Node | None:
        term, value = rule
        if (point := _derived_at(node, term)) and given.defines and len(given.generic) == 1:
            return _derivative(value, Name(given.generic[0]), point)
        if head(term) != head(node) or (free(term) - set(given.generic)) & bound:
            return None
        values = matched(term, node, given.generic)
        if values is None or _is_out_of_range(given, values):
            return None
        if sum(1 for _ in walk(value)) > _LARGEST:
            return None
        if kind_of(value) in ("argmin", "argmax") and key(value) not in self._present:
            return None
        inner = set().union(*map(bound_by, walk(value)))
        if any(free(part) & inner for part in values.values()):
            return None
        instance = substituted(value, values)
        if kind_of(node) == INDEX and any(v != Name(name) for name, v in values.items()):
            # A recursion says nothing of its first term.
            terms = [part for part in operands(instance) if kind_of(part) == INDEX]
            is_shifted = any(not isinstance(place, Name) for place in children(term)[1:])
            earlier = [part for part in terms if is_shifted or head(part) == head(term)]
            is_before_start = any(isinstance(v, Negate) for v in values.values())
            if is_before_start or any(key(part) not in self._present for part in earlier):
                return None
        return instance


def dependences(givens: Sequence[Given]) -> dict[str, set[str]]:
    """For each defined name, the letters that its value holds and that it does not show."""
    hidden: dict[str, set[str]] = {}
    for term, value in (children(given.tree) for given in givens if given.defines):
        # After "let mu = E[X_i]", mu is meant to be the same for every draw and every i.
        if not has_mean(value):
            hidden.setdefault(head(term), set()).update(free(value) - free(term))
    for _ in hidden:
        for letters in hidden.values():
            letters.update(*(hidden.get(name, ()) for name in tuple(letters)))
    return hidden


def needed(givens: Sequence[Given], step: Chain) -> list[int]:
    """The givens that write out terms of one side only, the nearest first, until none is left."""
    enabled: list[int] = []
    rules = sorted(
        (i for i, g in enumerate(givens) if as_rule(g)), key=lambda i: not givens[i].defines
    )
    while True:
        unfold = Unfolding(givens, step, enabled)
        left, right = ({key(p): p for p in walk(unfold(side))} for side in step.operands)
        terms = [(left | right)[name] for name in left.keys() ^ right.keys()]
        terms = [term for term in terms if is_term(term) or kind_of(term) == "grad"]
        for position in (position for position in rules if position not in enabled):
            trial = Unfolding(givens, step, [position])
            if any(trial(term) != term for term in terms):
                enabled.append(position)
                break
        else:
            return enabled


def _derived_at(node: Node, term: Node) -> Node | None:
    """The point x, if the node is f'(x) or the gradient there, and the term is f(y)."""
    if kind_of(term) != APPLY or not len(children(term)) == 2 == len(children(node)):
        return None
    function, wanted = children(node)[0], {"grad": "", APPLY: "_prime"}.get(kind_of(node))
    is_named = isinstance(children(term)[0], Name) and wanted is not None
    return children(node)[1] if is_named and function == Name(f"{head(term)}{wanted}") else None


def _derivative(value: Node, variable: Name, point: Node) -> Node | None:
    if any(
        kind_of(part) in (APPLY, INDEX) or is_opaque(part) or is_labelled(part)
        for part in walk(value)
    ):
        return None
    if not isinstance(point, Name):
        return call("at", call("diff", value, variable), variable, point)
    is_clear = point == variable or point.name not in free(value)
    return call("diff", substituted(value, {variable.name: point}), point) if is_clear else None


def instances(given: Given, step: Node) -> Iterator[Node]:
    """The fact as it stands, and at other terms of the step if it is general."""
    if not given.generic:
        yield given.tree
        return
    choices: dict[str, dict[str, Node]] = {name: {} for name in given.generic}
    terms = [part for part in walk(step) if kind_of(part) in (INDEX, APPLY, "grad")]
    for pattern in walk(given.tree):
        for term in terms if kind_of(pattern) in (INDEX, APPLY, "grad") else ():
            for name, value in (matched(pattern, term, given.generic) or {}).items():
                if not isinstance(value, Negate) and (key(value) != "()" or kind_of(term) != INDEX):
                    choices[name].setdefault(key(value), value)
    options = [list(found.values()) or [Name(name)] for name, found in choices.items()]
    distinct = (row for row in product(*options) if len(set(row)) == len(row))
    for row in islice(distinct, _MOST_INSTANCES):
        if not _is_out_of_range(given, values := dict(zip(choices, row, strict=True))):
            yield substituted(given.tree, values)


def recursive(given: Given) -> set[str]:
    """The sequences of which a fact for every index relates two terms."""
    terms = {p for p in walk(given.tree) if kind_of(p) == INDEX and free(p) & set(given.generic)}
    return {name for name, count in Counter(map(head, terms)).items() if count > 1}


def for_all(given: Given, step: Node) -> Node | None:
    """The fact for every index, if it is general, or if the step sums over its index."""
    places = (i for p in walk(given.tree) if kind_of(p) == INDEX for i in children(p)[1:])
    indices = set().union(*map(free, places)) & free(given.tree)
    sums = [p for p in walk(step) if kind_of(p) == "sum" and bound_by(p) & indices]
    running = (indices & set(given.generic)) | set().union(*map(bound_by, sums))
    is_unused = given.defines and not recursive(given)
    if len(running) != 1 or set(given.generic) - running or is_unused:
        return None
    index = Name(running.pop())
    ranges = given.ranges or (Chain((index, whole(0)), (">=",)),)
    if not given.generic:
        if is_labelled(sums[0]) or any(free(end) - free(step) for end in children(sums[0])[2:]):
            return None
        low, high = children(sums[0])[2:]
        ranges = (Chain((low, index), ("<=",)), Chain((index, high), ("<=",)))
        ranges = tuple(bound for bound in ranges if Name("oo") not in bound.operands)
    condition = _as_one(ranges, index)
    return condition and call(FOR_ALL, given.tree, index, condition)


def _as_one(ranges: Sequence[Chain], index: Name) -> Chain | None:
    """A lower and an upper bound as one chain."""
    rising = [
        Chain(r.operands[::-1], (r.operators[0].replace(">", "<"),)) if ">" in r.operators[0] else r
        for r in ranges
    ]
    match sorted(rising, key=lambda bound: bound.operands[0] == index):
        case [only]:
            return only
        case [lower, upper] if lower.operands[1] == index == upper.operands[0]:
            return Chain((*lower.operands, upper.operands[1]), lower.operators + upper.operators)
    return None
