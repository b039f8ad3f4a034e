"""What a paper's formulas hold beyond the claim language: opaque terms and labelled operators.

Both are calls, whose arguments include the letters that they mention, so that `f(x_i)` moves
with `i`. No claim is ever made of them as they stand.
"""

from collections.abc import Iterable, Iterator, Mapping

from symbolic.language.tree import (
    APPLY,
    FOR_ALL,
    INDEX,
    Call,
    Name,
    Node,
    children,
    names,
    transform,
    walk,
    with_children,
)
from symbolic.printing.text import to_text

_BOUND = "bound"
_WITH_VARIABLE = ("sum", "product", "integrate", "limit", "at", "sup", "inf", FOR_ALL)
CONSTANTS = frozenset({"pi", "oo"})
TRAIT = "is"  # the call of a term and its trait, such as vector(d)
COMPLEX = "complex"
MEANS = ("mean", "var", "prob")
ANY = "arbitrary"  # the trait that ends a name's others
DIRECTIONS = {"sup": 1, "max": 1, "argmax": 1, "inf": -1, "min": -1, "argmin": -1}


def trait(subject: Node, name: str, *parameters: Node) -> Call:
    return Call(TRAIT, (subject, Call(name, parameters)))


def opaque(latex: str, letters: Iterable[str]) -> Call:
    """A term that was not read."""
    return Call(f"{{{latex}}}", tuple(map(Name, letters)))


def is_opaque(node: Node) -> bool:
    return isinstance(node, Call) and node.function.startswith("{")


def labelled(
    kind: str, label: str, body: Node, bound: Iterable[str] = (), letters: Iterable[str] = ()
) -> Call:
    r"""An operator with a subscript that was not read, as \sup_{f \in F} or \|.\|_H."""
    variables = tuple(bound)
    free = (Name(letter) for letter in letters if letter not in variables)
    return Call(f"{kind}_{{{label}}}", (body, Call(_BOUND, tuple(map(Name, variables))), *free))


def is_labelled(node: Node) -> bool:
    return isinstance(node, Call) and node.function.endswith("}") and not is_opaque(node)


def kind_of(node: Node) -> str:
    """The function of a call, without its label."""
    return node.function.partition("_{")[0] if isinstance(node, Call) else ""


def label_of(node: Node) -> str:
    return node.function.partition("_{")[2][:-1] if isinstance(node, Call) else ""


def bound_by(node: Node) -> set[str]:
    is_binder = isinstance(node, Call) and (is_labelled(node) or node.function in _WITH_VARIABLE)
    return names(children(node)[1]) if is_binder else set()


def free(node: Node) -> set[str]:
    if isinstance(node, Name):
        return {node.name} - CONSTANTS
    return set().union(*map(free, children(node))) - bound_by(node)


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    """The node with values in place of its free names."""
    if isinstance(node, Name):
        return values.get(node.name, node)
    if bound := bound_by(node):
        values = {name: value for name, value in values.items() if name not in bound}
    return with_children(node, tuple(substituted(part, values) for part in children(node)))


def replaced(node: Node, old: Node, new: Node) -> Node:
    return transform(node, lambda part: new if part == old else part)


def is_term(node: Node) -> bool:
    """Whether it is a name, perhaps with indices or arguments."""
    return isinstance(node, Name) or kind_of(node) in (INDEX, APPLY)


def head(node: Node) -> str:
    """The name of a term: `f` for `f[t](x)`. The empty text for anything else."""
    while kind_of(node) in (INDEX, APPLY):
        node = children(node)[0]
    return node.name if isinstance(node, Name) else ""


def has_mean(node: Node) -> bool:
    return any(kind_of(part) in MEANS for part in walk(node))


def operands(node: Node) -> Iterator[Node]:
    """The terms and opaque parts in the node, also those in arguments, but not in indices."""
    if is_term(node) or is_opaque(node):
        if not (isinstance(node, Name) and node.name in CONSTANTS | {""}):
            yield node
        parts = children(node)[1:] if kind_of(node) == APPLY else ()
    else:
        parts = children(node)[:1] if is_labelled(node) else children(node)
    bound = bound_by(node)
    for part in parts:
        yield from (o for o in operands(part) if not (isinstance(o, Name) and o.name in bound))


def shown(node: Node) -> str:
    """The node as text, with what was not read in braces."""

    def plain(part: Node) -> Node:
        if isinstance(part, Call) and is_opaque(part):
            return Name(part.function)
        if isinstance(part, Call) and is_labelled(part):
            return Call(part.function.removesuffix("_{}"), part.arguments[:1])
        return part

    return to_text(transform(node, plain))
