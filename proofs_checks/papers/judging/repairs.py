"""One small change that makes a failing step proved, and that no missing context would explain."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

import sympy as sp

from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.canonical import key, summands, total
from proofs_checks.papers.judging.asking import Answer
from proofs_checks.papers.judging.hopes import lone_names, unknown_in
from proofs_checks.papers.judging.routes import Route
from proofs_checks.papers.judging.sizes import Misfit
from proofs_checks.papers.judging.stating import Stated, occurrences
from proofs_checks.papers.judging.trying import Trial
from symbolic.core.alarm import attempt
from symbolic.documents.nodes import (
    free,
    head,
    is_labelled,
    is_opaque,
    kind_of,
    operands,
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
    Transpose,
    children,
    is_product,
    is_sum,
    join,
    walk,
    whole,
    with_children,
)
from symbolic.meaning.reading import read_expression
from symbolic.meaning.slips import slips
from symbolic.printing.from_sympy import to_tree
from symbolic.printing.text import to_text

_MOST_ASKED = 10
_SMALLEST_STEP = 6  # parts; a shorter one is a statement about its names, and no calculation
_LARGEST_STEP = 300
_SECONDS = 0.2
_ORDER_FOR_EQUATIONS = ("sign", "factor", "power", "transpose", "order", "symbol")
_ORDER_FOR_BOUNDS = ("relation", "factor", "sign", "power")
_LITERALS = (*range(1, 13), 16, 18, 24, 32, 64)


@dataclass(frozen=True)
class Repair:
    tree: Chain
    description: str
    stated: Stated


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
        (pair for pair in (*found, *_further(plain)) if pair[1] in order),
        key=lambda pair: (order.index(pair[1]), sum(1 for _ in walk(pair[0]))),
    )
    return (changed for variant, _ in ranked if isinstance(changed := restored(variant), Chain))


def _further(node: Node) -> Iterator[tuple[Node, str]]:
    """Another literal, a transpose that is left out, or two matrices in the other order."""
    if isinstance(node, Number) and node.value:
        yield from ((Number(Fraction(v)), "factor") for v in _LITERALS if v != node.value)
    if isinstance(node, Transpose):
        yield node.operand, "transpose"
    parts = children(node)
    for index in range(len(parts) - 1) if is_product(node) and "/" not in to_text(node) else ():
        if all(map(_is_capital, parts[index : index + 2])):
            swapped = (*parts[:index], parts[index + 1], parts[index], *parts[index + 2 :])
            yield with_children(node, swapped), "order"
    for index, part in enumerate(parts):
        for changed, kind in _further(part):
            yield with_children(node, (*parts[:index], changed, *parts[index + 1 :])), kind


def _is_capital(node: Node) -> bool:
    return to_text(node)[0].isupper()


def _completed(tree: Chain, stated: Stated) -> Iterator[Chain]:
    """The equation with the one term that its right side lacks, if all in it are plain numbers."""
    is_plain = all(stated.meaning(n) == n and stated.is_number(n) for n in free(stated.tree))
    if tree != stated.tree or tree.operators != ("==",) or not is_plain or lone_names(stated):
        return
    left, right = tree.operands
    gap = attempt(lambda: sp.expand(read_expression(to_text(join("-", left, right)))), _SECONDS)
    if gap is not None and not gap.is_Add and gap.is_polynomial() and len(summands(right)) > 1:
        yield Chain((left, total(summands(right) + summands(to_tree(gap)))), tree.operators)


def _description(old: Node, new: Node) -> str:
    """The smallest part that holds the change."""
    differing = [(a, b) for a, b in zip(children(old), children(new), strict=False) if a != b]
    is_alike = len(children(old)) == len(children(new))
    if len(differing) == 1 and is_alike and with_children(old, children(new)) == new:
        inner = differing[0]
        if not isinstance(inner[0], Number) or isinstance(old, Chain):
            return _description(*inner)
    if isinstance(old, Chain) and isinstance(new, Chain):
        return f"{new.operators[0]} in place of {old.operators[0]}"
    return f"{shown(new)} in place of {shown(old)}"


def _letters(tree: Node) -> set[str]:
    return {head(term) if kind_of(term) == APPLY else key(term) for term in operands(tree)}


def repair_of(route: Route, stated: Stated, failures: list[Answer], trial: Trial) -> Repair | None:
    """A repair keeps every term, since the text may have said that one is 0, or equal to another.

    Nor does it make the two sides the same, or restate a fact.
    """
    tree, asked = route.task.tree, 0
    if not _SMALLEST_STEP <= sum(1 for _ in walk(tree)) <= _LARGEST_STEP:
        return None
    letters = _letters(tree)
    known = [set(map(key, children(given.tree))) for given in route.task.givens]
    for variant in chain(variants(tree), _completed(tree, stated)):
        if trial.budget.spent or asked >= _MOST_ASKED:
            break
        sides = set(map(key, variant.operands))
        if len(sides) == 1 or sides in known or _letters(variant) != letters:
            continue
        if _cancels(variant) > _cancels(tree):
            continue
        if tree.operators != ("==",) and _negates_a_side(tree, variant):
            continue
        with suppress(Misfit):
            if not _has_a_chance(route.lowered(variant), stated, failures):
                continue
            candidate = route.stated(variant)
            if candidate is None or candidate.fixed != stated.fixed or unknown_in(candidate):
                continue
            shared = candidate.names & stated.names
            if any(candidate.is_number(name) != stated.is_number(name) for name in shared):
                continue
            if _conditions(candidate) > _conditions(stated):  # it would hold on a smaller domain
                continue
            asked += 1
            found = trial.ask(candidate)
            if found.is_proved:
                return Repair(variant, _description(tree, variant), candidate)
            failures += [found] if found.verdict is Verdict.REFUTED else []
    return None


def _negates_a_side(tree: Chain, variant: Chain) -> bool:
    """That makes many an inequality true, by making it useless."""
    pairs = zip(tree.operands, variant.operands, strict=True)
    return any(summands(new) == summands(old, -1) for old, new in pairs)


def _has_a_chance(lowered: Node | None, stated: Stated, failures: list[Answer]) -> bool:
    """Most variants fail at a witness that is known, or bring an atom that nothing else has."""
    if lowered is None:
        return False
    new = [count for name, count in occurrences(lowered).items() if name not in stated.names]
    if new:
        return min(new) > 1
    variant = stated.fit(lowered)
    return all(failure.truth(variant) is not False for failure in failures)


def _conditions(stated: Stated) -> int:
    return sum(given is None for given, _ in stated.assumed)


def _cancels(tree: Node) -> int:
    return sum(key(part) == key(whole(0)) for part in walk(tree) if is_sum(part))
