"""Forms that nobody means, whatever the context."""

from proofs_checks.papers.canonical import key
from symbolic.documents.nodes import bound_by, free, is_labelled, kind_of, shown
from symbolic.language.tree import Node, Power, children, join, walk, whole

_EXTREMA = ("sup", "inf", "max", "min", "argmin", "argmax")


def smell_of(tree: Node) -> str | None:
    return next(filter(None, (_idle(part) or _cancelled(part) for part in walk(tree))), None)


def _idle(node: Node) -> str | None:
    """An extremum over h, of a term that has only other versions of h, as with a hat."""
    if kind_of(node) not in _EXTREMA or not is_labelled(node) or len(bound_by(node)) != 1:
        return None
    (variable,), body = bound_by(node), children(node)[0]
    versions = {f"{variable}_{mark}" for mark in ("hat", "star", "tilde", "bar")}
    if variable in free(body) or not versions & free(body):
        return None
    return f"The {kind_of(node)} is over {variable}, which does not occur in {shown(body)}."


def _cancelled(node: Node) -> str | None:
    """The two powers of a p-norm, both outside its sum."""
    if not (isinstance(node, Power) and isinstance(inner := node.base, Power)):
        return None
    if kind_of(inner.base) != "sum" or free(node.exponent):
        return None
    if key(join("*", inner.exponent, node.exponent)) != key(whole(1)):
        return None
    powers = f"{shown(inner.exponent)} and {shown(node.exponent)}"
    return f"The powers {powers} cancel. The first may belong inside the sum."
