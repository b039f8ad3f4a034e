"""A sum over a set as a sum over the places of its elements, which the engine can read."""

import re

from symbolic.documents.nodes import (
    bound_by,
    free,
    is_labelled,
    kind_of,
    label_of,
    shown,
    substituted,
)
from symbolic.language.tree import INDEX, Name, Node, call, children, walk, whole, with_children


def enumerated(node: Node, outer: frozenset[str] = frozenset()) -> Node:
    """A set that moves with an outer variable stays as it is."""
    parts = tuple(enumerated(part, outer | bound_by(node)) for part in children(node))
    node = with_children(node, parts)
    if kind_of(node) != "sum" or not is_labelled(node) or any(free(p) & outer for p in parts[2:]):
        return node
    body, label, variables = parts[0], label_of(node), list(children(parts[1]))
    if not label:
        indices = (i for part in walk(body) if kind_of(part) == INDEX for i in children(part)[1:])
        variables = [Name(name) for name in sorted(set().union(*map(free, indices)))]
    if not variables or (not label and len(variables) > 1) or r"\infty" in label:
        return node
    label = label or shown(variables[0])
    # The name of a set is a number of which the step can only say |S|.
    member = re.fullmatch(r"[a-z]\\in(?![a-z]) ?(.+)", label) if len(variables) == 1 else None
    index, label = variables[0], member[1] if member else label
    is_named = member and len(parts) == 3 and re.fullmatch(r"(\\math\w+)?[ {]*[A-Z]\}?", label)
    # With other values for its letters, the same label stands for another set.
    letters = parts[2:]
    size = letters[0] if is_named else call(f"{{the size of {label}}}", *letters)
    elements: dict[str, Node] = {
        name: call(INDEX, call(f"{{{label}{f' {place}' * bool(place)}}}", *letters), index)
        for place, variable in enumerate(variables)
        for name in free(variable)
    }
    return call("sum", substituted(body, elements), index, whole(1), size)
