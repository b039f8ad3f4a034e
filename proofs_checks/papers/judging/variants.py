"""The small changes to a step that are worth trying as its repair."""

from collections.abc import Iterator
from fractions import Fraction

import sympy as sp

from proofs_checks.papers.canonical import summands, total
from proofs_checks.papers.judging.hopes import lone_names
from proofs_checks.papers.judging.stating import Stated, occurrences
from symbolic.core.alarm import attempt
from symbolic.documents.nodes import (
    free,
    is_labelled,
    is_opaque,
    kind_of,
    shown,
)
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Call,
    Chain,
    Name,
    Node,
    Number,
    Power,
    Transpose,
    children,
    is_product,
    join,
    walk,
    whole,
    with_children,
)
from symbolic.meaning.reading import read_expression
from symbolic.meaning.slips import slips
from symbolic.printing.from_sympy import to_tree
from symbolic.printing.text import to_text

_SHORT = 12  # parts; in so short a step, another letter makes another statement
_SECONDS = 0.2
_ORDER_FOR_EQUATIONS = (
    "sign",
    "square",
    "factor",
    "power",
    "literal",
    "transpose",
    "order",
    "symbol",
)
_ORDER_FOR_BOUNDS = ("relation", "factor", "sign", "power", "square", "literal")
_NORMS = ("norm", "frobenius", "opnorm", "abs", "dot")
_LITERALS = (*range(1, 13), 16, 18, 24, 32, 64)


def variants(tree: Chain) -> Iterator[Chain]:
    """The likeliest first. Indices and opaque terms are left whole."""
    masks: dict[str, Node] = {}

    def masked(node: Node) -> Node:
        if kind_of(node) == INDEX or is_opaque(node):
            masks[shown(node)] = node
            return Name(shown(node))
        if isinstance(node, Call) and (is_labelled(node) or node.function in (APPLY, "grad")):
            cut = slice(0, 1) if is_labelled(node) else slice(1, None)
            masks[name := f"{node.function}#{len(masks)}"] = node
            return Call(name, tuple(map(masked, node.arguments[cut])))
        return with_children(node, tuple(map(masked, children(node))))

    def restored(node: Node) -> Node:
        parts = tuple(map(restored, children(node)))
        if isinstance(node, Call) and isinstance(own := masks.get(node.function), Call):
            rest = own.arguments
            return Call(
                own.function, (*parts, *rest[1:]) if is_labelled(own) else (rest[0], *parts)
            )
        return masks.get(node.name, node) if isinstance(node, Name) else with_children(node, parts)

    plain = masked(tree)
    found = [(slip.tree, slip.kind) for slip in slips(plain)]
    order = _ORDER_FOR_EQUATIONS if tree.operators == ("==",) else _ORDER_FOR_BOUNDS
    ranked = sorted(
        (pair for pair in (*found, *_further(plain)) if pair[1] in order and _is_apt(plain, *pair)),
        key=lambda pair: (order.index(pair[1]), sum(1 for _ in walk(pair[0]))),
    )
    return (changed for variant, _ in ranked if isinstance(changed := restored(variant), Chain))


def _is_apt(tree: Node, variant: Node, kind: str) -> bool:
    """Whether the change is of a kind that would tell something, were it proved."""
    sizes = [sum(1 for _ in walk(each)) for each in (tree, variant)]
    ends = (end for part in walk(variant) if kind_of(part) == "sum" for end in children(part)[2:])
    numbers = (part.value for end in ends for part in walk(end) if isinstance(part, Number))
    has_idle_power = any(isinstance(p, Power) and p.exponent == whole(1) for p in walk(variant))
    if has_idle_power or any(value.denominator > 1 for value in numbers):
        return False
    if getattr(tree, "operators", ()) == ("==",):
        return kind != "symbol" or sizes[0] > _SHORT
    # "... >= 0" is most often a constraint, and a new square makes any term positive.
    is_constraint = not all(map(free, children(tree)))
    is_raised = kind == "power" and sizes[1] > sizes[0]
    if (kind in ("sign", "power", "square") and is_constraint) or is_raised:
        return False
    return occurrences(tree) == occurrences(variant)


def _further(node: Node) -> Iterator[tuple[Node, str]]:
    """Another literal, a norm's square, a transpose left out, or matrices in the other order."""
    if isinstance(node, Number) and node.value:
        yield from ((Number(Fraction(v)), "literal") for v in _LITERALS if v != node.value)
    if isinstance(node, Transpose):
        yield node.operand, "transpose"
    parts = children(node)
    for index in range(len(parts) - 1) if is_product(node) and "/" not in to_text(node) else ():
        if all(map(_is_capital, parts[index : index + 2])):
            swapped = (*parts[:index], parts[index + 1], parts[index], *parts[index + 2 :])
            yield with_children(node, swapped), "order"
    for index, part in enumerate(parts):
        is_bare_norm = kind_of(part) in _NORMS and not isinstance(node, Power)
        for changed, kind in (*[(Power(part, whole(2)), "square")] * is_bare_norm, *_further(part)):
            yield with_children(node, (*parts[:index], changed, *parts[index + 1 :])), kind


def _is_capital(node: Node) -> bool:
    return to_text(node)[0].isupper()


def completed(tree: Chain, stated: Stated) -> Iterator[Chain]:
    """The equation with the one term that its right side lacks, if all in it are plain numbers."""
    is_plain = all(stated.meaning(n) == n and stated.is_number(n) for n in free(stated.tree))
    if tree != stated.tree or tree.operators != ("==",) or not is_plain or lone_names(stated):
        return
    left, right = tree.operands
    gap = attempt(lambda: sp.expand(read_expression(to_text(join("-", left, right)))), _SECONDS)
    if gap is not None and not gap.is_Add and gap.is_polynomial() and len(summands(right)) > 1:
        yield Chain((left, total(summands(right) + summands(to_tree(gap)))), tree.operators)


def with_lost_term(tree: Chain, stated: Stated) -> Iterator[Chain]:
    """The equation with one more vector, that a definition brings in and the step does not show."""
    left, right = tree.operands
    lost = sorted(name for name in free(stated.tree) - free(tree) if not stated.is_number(name))
    for name in (
        name for name in lost if stated.meaning(name) == name and tree.operators == ("==",)
    ):
        yield from (Chain((left, join(sign, right, Name(name))), ("==",)) for sign in "+-")


def description(old: Node, new: Node) -> str:
    """The smallest part that holds the change."""
    differing = [(a, b) for a, b in zip(children(old), children(new), strict=False) if a != b]
    is_alike = len(children(old)) == len(children(new))
    if len(differing) == 1 and is_alike and with_children(old, children(new)) == new:
        inner = differing[0]
        if not isinstance(inner[0], Number) or isinstance(old, Chain):
            return description(*inner)
    if isinstance(old, Chain) and isinstance(new, Chain):
        return f"{new.operators[0]} in place of {old.operators[0]}"
    return f"{shown(new)} in place of {shown(old)}"
