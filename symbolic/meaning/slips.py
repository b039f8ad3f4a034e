"""The variants of a formula that one slip of the pen would give.

They serve twice: as repairs to try on a refuted claim, and as mutants that a check should catch.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from symbolic.language.notation import STANDARD, Notation
from symbolic.language.shapes import Form, form
from symbolic.language.tree import (
    APPLY,
    BINDERS,
    EXTREMA,
    FOR_ALL,
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    children,
    is_condition,
    is_product,
    is_sum,
    join,
    names,
    walk,
    whole,
    with_children,
)
from symbolic.printing.text import to_text

Kind = Literal[
    "sign", "power", "factor", "symbol", "term", "relation", "transpose", "order", "index"
]
Edit = Callable[[Node, list[str]], Iterator[Node]]

_BINDING = (*BINDERS, *EXTREMA, FOR_ALL)
_TWO = whole(2)
_CONSTANTS = {"pi", "oo"}
_OTHER_RELATIONS = {"<": ("<=", ">"), "<=": (">=",), ">": (">=", "<"), ">=": ("<=",)}


@dataclass(frozen=True)
class Slip:
    """A whole tree with one change, of which `description` says "new in place of old"."""

    tree: Node
    kind: Kind
    description: str


def slips(tree: Node, notation: Notation = STANDARD) -> Iterator[Slip]:
    """Each distinct variant with one slip, the commonest kinds first.

    >>> from symbolic.language.parser import parse
    >>> [to_text(slip.tree) for slip in slips(parse("a - b")) if slip.kind == "sign"]
    ['a + b', '-a - b']
    """
    bound = {
        node.arguments[1].name
        for node in walk(tree)
        if isinstance(node, Call) and node.function in _BINDING
        if isinstance(node.arguments[1], Name)
    }
    calls = (node for node in walk(tree) if isinstance(node, Call))
    heads = {c.arguments[0] for c in calls if c.function in (APPLY, INDEX, "grad")}
    fixed = _CONSTANTS | bound | {head.name for head in heads if isinstance(head, Name)}
    symbols, seen = sorted(names(tree) - fixed), {tree}
    edits: dict[Kind, Edit] = {**_EDITS, "order": lambda node, _: _swapped(node, notation)}
    for kind, edit in edits.items():
        for variant, old, new in _everywhere(tree, edit, symbols):
            if variant not in seen:
                seen.add(variant)
                yield Slip(variant, kind, f"{to_text(new)} in place of {to_text(old)}")


def _everywhere(node: Node, edit: Edit, symbols: list[str]) -> Iterator[tuple[Node, Node, Node]]:
    """Each (changed node, old part, new part)."""
    yield from ((new, node, new) for new in edit(node, symbols))
    parts = children(node)
    for index, part in enumerate(parts):
        if not (index == 1 and isinstance(node, Call) and node.function in _BINDING):
            for changed, old, new in _everywhere(part, edit, symbols):
                yield with_children(node, _with(parts, index, changed)), old, new


def _with(parts: tuple[Node, ...], index: int, new: Node) -> tuple[Node, ...]:
    return (*parts[:index], new, *parts[index + 1 :])


def _switched(node: Infix | Chain, index: int, operator: str) -> Node:
    return replace(
        node, operators=(*node.operators[:index], operator, *node.operators[index + 1 :])
    )


def _each_operand(node: Node, change: Callable[[Node], Iterator[Node]]) -> Iterator[Node]:
    parts = children(node)
    for index, part in enumerate(parts):
        if not is_condition(part) and part not in (Name("oo"), whole(0)):
            yield from (with_children(node, _with(parts, index, new)) for new in change(part))


def _signs(node: Node, _: list[str]) -> Iterator[Node]:
    if isinstance(node, Negate):
        yield node.operand
    elif isinstance(node, Infix) and is_sum(node):
        for index, operator in enumerate(node.operators):
            yield _switched(node, index, "-" if operator == "+" else "+")
        if not isinstance(node.operands[0], Negate):
            yield with_children(node, _with(node.operands, 0, Negate(node.operands[0])))
    elif isinstance(node, Chain):
        yield from _each_operand(
            node, lambda side: iter(() if isinstance(side, Negate) else [Negate(side)])
        )
    elif isinstance(node, Call) and node.function == "exp":
        yield from _each_operand(node, lambda u: iter(() if isinstance(u, Negate) else [Negate(u)]))


def _powers(node: Node, _: list[str]) -> Iterator[Node]:
    if isinstance(node, Power):
        yield node.base
        match node.exponent:
            case Number(value):
                nearby = (value + 1, value - 1)
                yield from (Power(node.base, Number(v)) for v in nearby if v > 0 and v != 1)
                yield Power(node.base, Negate(node.exponent))
            case Negate(Number(value)):
                nearby = (value + 1, value - 1)
                yield from (Power(node.base, Negate(Number(v))) for v in nearby if v > 0)
    elif isinstance(node, Call) and node.function == "sqrt":
        yield node.arguments[0]
    elif isinstance(node, Infix | Chain):
        yield from _each_operand(node, _raised)


def _raised(node: Node) -> Iterator[Node]:
    if isinstance(node, Name) or is_sum(node):
        yield Power(node, _TWO)
        yield Call("sqrt", (node,))


def _factors(node: Node, _: list[str]) -> Iterator[Node]:
    if isinstance(node, Number) and node.value:
        nearby = [node.value * 2, node.value / 2]
        nearby += [node.value + 1, node.value - 1] if node.value.denominator == 1 else []
        yield from (Number(Fraction(value)) for value in nearby if value)
    elif isinstance(node, Infix) and is_product(node):
        for index, operator in enumerate(node.operators):
            yield _switched(node, index, "/" if operator == "*" else "*")
        yield from _dropped(node)
    elif isinstance(node, Chain) or is_sum(node):
        yield from _each_operand(node, _scaled)


def _scaled(node: Node) -> Iterator[Node]:
    if isinstance(node, Infix) and is_product(node):
        yield Infix((_TWO, *node.operands), ("*", *node.operators))
        yield Infix((*node.operands, _TWO), (*node.operators, "/"))
    elif not isinstance(node, Number | Transpose):
        yield Infix((_TWO, node), ("*",))
        yield Infix((node, _TWO), ("/",))


def _symbols(node: Node, symbols: list[str]) -> Iterator[Node]:
    if isinstance(node, Name) and node.name in symbols:
        yield from (Name(other) for other in symbols if other != node.name)


def _terms(node: Node, _: list[str]) -> Iterator[Node]:
    if isinstance(node, Infix) and is_sum(node):
        yield from _dropped(node)


def _dropped(node: Infix) -> Iterator[Node]:
    """The sum or product without one of its operands."""
    signed = list(zip(("+" if is_sum(node) else "*", *node.operators), node.operands, strict=True))
    for index in range(len(signed)):
        (operator, first), *rest = signed[:index] + signed[index + 1 :]
        if operator == "/":
            first, rest = whole(1), [(operator, first), *rest]
        operands = (Negate(first) if operator == "-" else first, *(part for _, part in rest))
        yield Infix(operands, tuple(sign for sign, _ in rest)) if rest else operands[0]


def _relations(node: Node, _: list[str]) -> Iterator[Node]:
    if isinstance(node, Chain):
        for index, operator in enumerate(node.operators):
            yield from (_switched(node, index, new) for new in _OTHER_RELATIONS.get(operator, ()))


def _transposes(node: Node, _: list[str]) -> Iterator[Node]:
    if isinstance(node, Transpose):
        yield node.operand


def _swapped(node: Node, notation: Notation) -> Iterator[Node]:
    """Two neighbouring matrices in the other order."""
    if isinstance(node, Infix) and is_product(node):
        factors = node.operands
        for i, pair in enumerate(pairwise(factors)):
            if all(form(factor, notation) is Form.MATRIX for factor in pair):
                yield with_children(node, (*factors[:i], *pair[::-1], *factors[i + 2 :]))


def _indices(node: Node, _: list[str]) -> Iterator[Node]:
    if isinstance(node, Call) and node.function == INDEX:
        for place, index in enumerate(node.arguments[1:], start=1):
            if not isinstance(index, Number):
                shifted = [join(sign, index, whole(1)) for sign in "+-"]
                for new in index.operands[:1] if isinstance(index, Infix) else shifted:
                    yield with_children(node, _with(node.arguments, place, new))


_EDITS: dict[Kind, Edit] = {
    "sign": _signs,
    "power": _powers,
    "factor": _factors,
    "term": _terms,
    "symbol": _symbols,
    "relation": _relations,
    "transpose": _transposes,
    "index": _indices,
}
