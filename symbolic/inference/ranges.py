"""Sums and extrema whose range the LaTeX leaves open to two readings."""

from collections.abc import Iterator, Set

from symbolic.core.errors import InputError
from symbolic.inference.texts import Trees, conjuncts, indices_in, is_for_all
from symbolic.language.clues import Clues, open_end
from symbolic.language.declarations import Trait, stated_sort
from symbolic.language.notation import Notation
from symbolic.language.tree import (
    EXTREMA,
    FOR_ALL,
    INDEX,
    Call,
    Chain,
    Name,
    Node,
    Number,
    Power,
    children,
    free_names,
    is_sum,
    join,
    names,
    transform,
    walk,
    whole,
)

_ZERO, _ONE, _ENDLESS = whole(0), whole(1), Name("oo")
_TOTALS = ("sum", "product")


def unclear_ranges(
    trees: Trees, clues: Clues, notation: Notation, declared: Set[str]
) -> Iterator[InputError]:
    """`declared` are the names whose sort is stated, the whole numbers among them."""
    given = {*declared, *notation.vectors, *(stated_sort(sort)[0] for sort in clues.sorts)}
    free = set().union(*map(free_names, trees.roots))
    # In an assumption for all i != j, the j is not settled yet.
    stated = (tree for tree in trees.assumed if not is_for_all(tree))
    settled = trees.in_claim().union(*map(free_names, stated))
    for pair in clues.pairs:
        inner = pair.arguments[0]
        one, other, body = _variable(pair), _variable(inner), children(inner)[0]
        if other in settled or _used_by_term(body) & {one, other} == {one}:
            yield _one_or_both(one, other)
    for node in clues.compared:
        if partner := _partner(node, trees, free):
            yield _one_or_both(_variable(node), partner)
        if node.function in EXTREMA and _variable(node) not in given and _may_count(node):
            yield InputError(
                f"{_variable(node)} may run over whole or real numbers.",
                f"Add --integer {_variable(node)}, or give a real variable another name.",
            )
        if _lacks_an_end(node, notation) if node.function in EXTREMA else _may_be_a_tail(node):
            yield _no_end(_variable(node))
    for node in clues.from_one:
        index = _variable(node)
        counted = {base for base, place in _terms(node) if index in names(place)}
        if counted and counted.isdisjoint(notation.sequences | trees.definitions.keys()):
            continue  # Entries have their range.
        if _may_start_at_zero(node, counted, trees):
            yield InputError(
                f"{index} may start at 0 or at 1.", rf"Write its range, as in 0 \le {index} < n."
            )
        if _may_be_endless(node, counted, trees):
            yield _no_end(index)
    yield from _of_free_indices(trees, notation.sequences - declared)


def unclear_members(trees: Trees, clues: Clues, listed: Set[str]) -> Iterator[InputError]:
    r"""x \in [n] is read as bounds on a whole x. That is right only where it gives x its range."""
    binders = trees.calls(*EXTREMA, FOR_ALL)
    given = [*trees.assumed, *trees.guards, *(g for c in binders for g in c.arguments[2:])]
    # The same bounds may be written out elsewhere, so it is the very node that counts.
    sets = [part for part in trees.parts() if any(part is bounds for bounds in clues.counted)]
    ranges = [part for tree in given for part in conjuncts(tree) if any(part is s for s in sets)]
    counting = listed | {_variable(total) for total in trees.calls(*_TOTALS)}
    members = (names(children(bounds)[1]) for bounds in ranges)
    counting |= {name for found in members if len(found) == 1 for name in found}
    for member in (children(bounds)[1] for bounds in sets):
        terms = children(member) if is_sum(member) else (member,)
        if not all(
            (isinstance(term, Name) and term.name in counting)
            or (isinstance(term, Number) and term.value.denominator == 1)
            for term in terms
        ):
            yield InputError(
                "A set of whole numbers can only be the range of a name.",
                r"Write the bounds, and that the value is whole: x = \lfloor x \rfloor.",
            )
    # Being whole belongs to a name, and would leak from a bound variable to its free namesake.
    whole_sorts = (stated_sort(sort) for sort in clues.sorts)
    leaking = clues.integers | {name for name, traits in whole_sorts if Trait("integer") in traits}
    leaking &= {_variable(binder) for binder in trees.calls(*_TOTALS, *EXTREMA)} & trees.in_claim()
    stated = [*trees.sorts, *(r for r in ranges if r in trees.guards or r in trees.assumed)]
    ends = (end for total in trees.calls(*_TOTALS) for end in total.arguments[2:])
    used = set().union(*map(names, (*stated, *ends)), *map(indices_in, trees.roots))
    for name in sorted(leaking - listed - used):
        yield InputError(
            f"{name} runs over whole numbers in one place, and is free in another.",
            f"Give one of them another name, or add --integer {name}.",
        )


def _variable(binder: Node) -> str:
    return min(names(children(binder)[1]))


def _terms(node: Node) -> Iterator[tuple[str, Node]]:
    """The name and an index of each term or entry."""
    for part in walk(node):
        if isinstance(part, Call) and part.function == INDEX:
            base, *places = part.arguments
            yield from ((name, place) for name in names(base) for place in places)


def _used_by_term(body: Node) -> set[str]:
    r"""The factor that leaves out a value, as \sum_{i \ne j} has, does not count."""
    return free_names(
        transform(body, lambda p: _ONE if isinstance(p, Chain) and p.operators == ("!=",) else p)
    )


def _one_or_both(one: str, other: str) -> InputError:
    return InputError(
        f"This range may be over {one}, over {other}, or over both.",
        f"Give each variable a range of its own. For a fixed {other}, write both ends of {one}'s"
        f" range, and assume something of {other}.",
    )


def _no_end(index: str) -> InputError:
    return InputError(
        f"It is unclear how far {index} runs.",
        rf"Write its range, as in 1 \le {index} \le n or {index} \ge 1.",
    )


def _lacks_an_end(extremum: Call, notation: Notation) -> bool:
    r"""As \max_{j \ne i} a_j does, and \max_k of the sums up to k."""
    body, variable, *guard = extremum.arguments
    places = [place for base, place in _terms(body) if base in notation.sequences]
    if guard:
        return variable in places and getattr(guard[0], "operators", ()) == ("!=",)
    return bool(places) and _ends_a_sum(extremum) and _variable(extremum) not in indices_in(body)


def _may_be_a_tail(total: Call) -> bool:
    r"""A formula in j under \sum_{j > i} may run on beyond the end of i."""
    body, variable, _, last = total.arguments
    return last == open_end(_variable(total)) and variable in walk(body) and not any(_terms(body))


def _ends_a_sum(extremum: Call) -> bool:
    body, variable, *_ = extremum.arguments
    totals = (p for p in walk(body) if isinstance(p, Call) and p.function in _TOTALS)
    return any(variable in walk(end) for total in totals for end in total.arguments[2:])


def _partner(node: Call, trees: Trees, free: set[str]) -> str:
    r"""The y of \sup_{x < y} f(x, y), if nothing else speaks of it."""
    body, variable, *ends = node.arguments
    sides = [side for end in ends for side in (children(end) if isinstance(end, Chain) else [end])]
    for name in sorted(free & free_names(body) & set().union(*map(names, sides))):
        rest = (transform(root, lambda p: _ZERO if p == node else p) for root in trees.roots)
        is_alone = name not in set().union(*map(free_names, rest), trees.definitions, ["pi"])
        if is_alone or (_variable(node) not in names(body) and Name(name) in sides):
            return "" if Name(name) == variable else name
    return ""


def _may_count(extremum: Call) -> bool:
    """Whether its variable is a whole number by habit only."""
    body, variable, *guard = extremum.arguments
    parts = [part for condition in guard for part in walk(condition) if isinstance(part, Chain)]
    if _variable(extremum) in indices_in(body) or any("==" in p.operators for p in parts):
        return False
    if _ends_a_sum(extremum):
        return False
    from_one = any(p.operands[:2] == (_ONE, variable) and p.operands[2:] for p in parts)
    return _variable(extremum) in ("i", "j", "k", "n", *(("m", "t") if from_one else ()))


def _may_start_at_zero(node: Call, counted: set[str], trees: Trees) -> bool:
    body, variable, *ends = node.arguments
    if join("-", variable, _ONE) in walk(body):
        return False
    for total in (t for t in trees.calls(*_TOTALS) if t.arguments[2] == _ZERO):
        other = _variable(total)
        is_around = node in walk(total) and other in free_names(node) - indices_in(body)
        if is_around or any(b in counted and other in names(p) for b, p in _terms(total)):
            return True
    if counted:
        is_strict = any(
            (isinstance(end, Chain) and "<" in end.operators) or _ONE in children(end)[1:]
            for end in ends
        )
        firsts = {base for root in trees.roots for base, place in _terms(root) if place == _ZERO}
        return bool(firsts if is_strict else firsts & counted)
    # Power series and binomial sums start at 0.
    series = [part.exponent for part in walk(body) if isinstance(part, Power)]
    series += (p for p in walk(body) if getattr(p, "function", "") in ("binomial", "factorial"))
    return any(variable in walk(part) for part in series)


def _may_be_endless(node: Call, counted: set[str], trees: Trees) -> bool:
    r"""As \sum_t a_t < \infty is, and a formula in k alone where no other sum ends."""
    if node.arguments[2:] not in ((), (_ONE, open_end(_variable(node)))):
        return False
    chains = (part for part in trees.parts() if isinstance(part, Chain))
    if any(_ENDLESS in chain.operands and node in walk(chain) for chain in chains):
        return True
    is_formula = counted <= trees.definitions.keys() and node.arguments[1] in walk(
        node.arguments[0]
    )
    ends = {total.arguments[3] for total in trees.calls(*_TOTALS)}
    lengths = set().union(*map(free_names, trees.roots)) & {"n", "N", "T"}
    return is_formula and not lengths and ends <= {open_end(_variable(node))}


def _of_free_indices(trees: Trees, inferred: Set[str]) -> Iterator[InputError]:
    """Beside a sum of a_j, the i of a_i is likely to be one of its indices."""
    claimed = set().union(*map(indices_in, trees.subjects)) - trees.general
    stated = (*trees.assumed, *trees.guards)
    for index in sorted(claimed & set("ij")):
        bases = {b for tree in trees.subjects for b, place in _terms(tree) if place == Name(index)}
        sums = [t for t in trees.calls(*_TOTALS) if inferred & bases & names(t.arguments[0])]
        if not sums or any(Name(index) in walk(end) for t in sums for end in t.arguments[2:]):
            continue
        if any(index in indices_in(tree) for tree in stated if not is_for_all(tree)):
            yield InputError(
                f"An assumption may be about this {index} only, or about every {index}.",
                rf"Add \forall {index} to it, or declare '{min(bases)}: sequence'.",
            )
        if not any(index in free_names(tree) for tree in stated):
            yield InputError(
                f"{index} may be any whole number, or one of those that a sum runs over.",
                rf"Assume its range, as in 1 \le {index} \le n.",
            )
