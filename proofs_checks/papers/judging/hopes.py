"""Whether a claim is worth the engine's time. This never decides that a step holds or fails."""

from collections.abc import Iterator

from proofs_checks.papers.canonical import factors, summands
from proofs_checks.papers.judging.stating import Stated, occurrences
from symbolic.documents.nodes import free, kind_of
from symbolic.language.tree import (
    INDEX,
    Infix,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    children,
    is_sum,
)

_GROWING = ("norm", "opnorm", "abs", "sqrt", "exp", "log", "sum", "mean", INDEX)
_SIGNED = ("dot", "tr")


def lone_names(stated: Stated) -> list[str]:
    """Those that occur once, and that nothing ties to another or bounds from above."""
    tied = {
        name
        for _, fact in stated.assumed
        for name in free(fact)
        if len(free(fact)) > 1 or not _is_lower_bound(fact)
    }
    traits = " ".join(trait for traits in stated.declared.values() for trait in traits)
    plain = {"vector", "matrix", "sequence", "random", "symmetric", "invertible", "psd", "pd"}
    return [
        name
        for name, count in occurrences(stated.tree).items()
        if count == 1
        and name not in tied
        and f"({name})" not in traits.replace("vector(", "")
        and plain.issuperset(t.partition("(")[0] for t in stated.declared.get(name, ()))
    ]


def unrelated(stated: Stated) -> set[str]:
    """The names of one side that no fact relates to any other name."""
    left, right = map(free, stated.tree.operands)
    related = (free(fact) for i, fact in stated.assumed if i is not None and len(free(fact)) > 1)
    return (left ^ right).difference(*related)


def strangers(stated: Stated) -> list[str]:
    return sorted(filter(stated.is_opaque, unrelated(stated)))


def _is_lower_bound(fact: Node) -> bool:
    left, right = (*children(fact), fact)[:2]
    sign = getattr(fact, "operators", ("==",))[0]
    return (
        sign == "!=" or (sign[0] == ">" and not free(right)) or (sign[0] == "<" and not free(left))
    )


def unknown_in(stated: Stated) -> str | None:
    """A name that nothing ties down, and that could plainly break the claim."""
    (sign,), (left, right) = stated.tree.operators, stated.tree.operands
    lone = set(lone_names(stated))
    if sign == "!=":
        return min(lone, default=None)
    signed = {name for _, fact in stated.assumed for name in free(fact)}
    high = 1 if sign[0] == ">" else -1
    for side, direction in ((left, high), (right, -high)):
        for name, effect in _effects(side, direction):
            is_parameter = stated.is_number(name) and not stated.is_opaque(name)
            is_free = name not in signed and (side == Name(name) or stated.is_opaque(name))
            # A condition may yet bound one parameter.
            hurts = effect <= 0 and not (is_parameter and len(lone) == 1 and side != Name(name))
            if name in lone and (sign == "==" or hurts or is_free):
                return name
    return None


def _effects(node: Node, direction: int) -> Iterator[tuple[str, int]]:
    """Names, and whether a large value helps (1), hurts (-1), or may do either (0)."""
    if isinstance(node, Name):
        yield node.name, direction
    elif isinstance(node, Negate) or is_sum(node):
        for sign, term in summands(node):
            yield from _effects(term, sign * direction)
    elif isinstance(node, Infix):
        has_sum = any(is_sum(part) for _, part in factors(node))
        for power, part in factors(node):
            for name, effect in _effects(part, power * direction):
                yield (
                    name,
                    1 if (has_sum and not is_sum(part)) or (power < 0 and effect) else effect,
                )
    elif isinstance(node, Power) and isinstance(node.exponent, Number) and node.exponent.value:
        yield from _effects(node.base, direction)
    elif isinstance(node, Transpose) or kind_of(node) in _SIGNED:
        yield from (found for part in children(node) for found in _effects(part, 0))
    elif kind_of(node) in _GROWING:
        inner = _effects(children(node)[0], direction)
        is_even = kind_of(node) in ("norm", "opnorm", "abs")
        yield from ((name, direction if is_even else effect) for name, effect in inner)
