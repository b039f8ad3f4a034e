"""The left side of a let that defines a function or a sequence: `kl(a, b)` or `eta[t]`."""

import re
from collections.abc import Iterable

from symbolic.core.errors import InputError
from symbolic.language.pasted import respell
from symbolic.language.tree import APPLY, FORMULAS, INDEX, Call, Name, Node, call, names

_HEAD = re.compile(r"\s*(\w+)\s*([(\[])")


def defined_by(keys: Iterable[str], brackets: str = "([") -> frozenset[str]:
    """The names that the keys of lets define with one of these opening brackets.

    >>> defined_by(["kl(a, b)", "eta[t]", "c"], "(")
    frozenset({'kl'})
    """
    heads = (_HEAD.match(respell(key).text) for key in keys)
    return frozenset(head[1] for head in heads if head and head[2] in brackets)


def definition(head: Node, body: Node) -> tuple[str, Node]:
    """The name that a let defines, and the tree to keep for it."""
    if isinstance(head, Name):
        return head.name, body
    if isinstance(head, Call) and head.function in FORMULAS:
        name, *parameters = head.arguments
        plain = {p.name for p in head.arguments if isinstance(p, Name)} - {"pi", "oo"}
        if isinstance(name, Name) and len(plain) == len(head.arguments):
            return name.name, call(FORMULAS[head.function], body, *parameters)
    raise InputError(
        "This is not a name, nor a function or a sequence with a different name for each argument.",
        "Write, say, s2, kl(a, b) or eta[t].",
    )


def as_stated(name: str, tree: Node) -> tuple[Node, Node]:
    """The two sides of a let, from what `definition` returned."""
    for form in (APPLY, INDEX):
        if isinstance(tree, Call) and tree.function == FORMULAS[form]:
            return call(form, Name(name), *tree.arguments[1:]), tree.arguments[0]
    return Name(name), tree


def parameters_of(tree: Node) -> list[str]:
    """Those of a function's or a sequence's formula; none for any other tree."""
    is_formula = isinstance(tree, Call) and tree.function in FORMULAS.values()
    parts = tree.arguments[1:] if isinstance(tree, Call) and is_formula else ()
    return [name for part in parts for name in names(part)]
