"""One small change that makes a failing step proved, and that no missing context would explain."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, combinations

from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.canonical import key, summands, total
from proofs_checks.papers.judging.asking import Answer
from proofs_checks.papers.judging.fitting import IDENTITY
from proofs_checks.papers.judging.hopes import unknown_in, unrelated
from proofs_checks.papers.judging.routes import Route
from proofs_checks.papers.judging.sizes import Misfit
from proofs_checks.papers.judging.stating import Stated, occurrences
from proofs_checks.papers.judging.trying import Trial
from proofs_checks.papers.judging.variants import completed, description, variants, with_lost_term
from symbolic.documents.nodes import (
    head,
    kind_of,
    operands,
    replaced,
)
from symbolic.language.tree import (
    APPLY,
    Chain,
    Node,
    children,
    is_sum,
    walk,
    whole,
    with_children,
)

_MOST_ASKED = 10  # and three times that where both sides have the same names
_SMALLEST_STEP = 6  # parts; a shorter one is a statement about its names, and no calculation
_SHORTEST_COPY, _LARGEST_STEP = 16, 300


@dataclass(frozen=True)
class Repair:
    tree: Chain
    description: str
    stated: Stated


def _without_change(old: Node, new: Node) -> Node | None:
    """The tree without the term whose sign was changed. None if the change is another."""
    before, after = summands(old), summands(new)
    if before != after and [term for _, term in before] == [term for _, term in after]:
        return total([term for term, other in zip(before, after, strict=True) if term == other])
    parts, others = children(old), children(new)
    for index in range(len(parts)) if len(parts) == len(others) else ():
        if parts[index] != others[index] and (less := _without_change(parts[index], others[index])):
            return with_children(old, (*parts[:index], less, *parts[index + 1 :]))
    return None


def _is_slack(route: Route, variant: Chain, trial: Trial) -> bool:
    """Whether a bound holds without the term that a change of sign has turned to its favour."""
    less = None if variant.operators == ("==",) else _without_change(route.task.tree, variant)
    with suppress(Misfit):
        stated = route.stated(less) if isinstance(less, Chain) else None
        return stated is not None and trial.ask(stated).verdict is not Verdict.REFUTED
    return True


def _letters(tree: Node) -> set[str]:
    return {head(term) if kind_of(term) == APPLY else key(term) for term in operands(tree)}


def _length(side: Node) -> int:
    return sum(1 for _ in operands(side))


def repair_of(route: Route, stated: Stated, failures: list[Answer], trial: Trial) -> Repair | None:
    """A repair keeps every term, since the text may have said that one is 0, or equal to another.

    Nor does it make the two sides the same, or restate a fact.
    """
    tree, asked = route.task.tree, 0
    if not _SMALLEST_STEP <= sum(1 for _ in walk(tree)) <= _LARGEST_STEP:
        return None
    if _is_substitution(tree):
        return None
    letters = _letters(tree)
    # A long equation that differs from a known one by a slip is a bad copy, and no other case.
    is_copied = tree.operators == ("==",) and sum(1 for _ in walk(tree)) > _SHORTEST_COPY
    facts = (g for g in route.task.givens if g.is_passing or not is_copied)
    known = [set(map(key, children(given.tree))) for given in facts]
    longer = list(with_lost_term(tree, stated))
    for variant in chain(longer, variants(tree), completed(tree, stated)):
        if trial.budget.spent or asked >= (_MOST_ASKED if unrelated(stated) else 3 * _MOST_ASKED):
            break
        sides = set(map(key, variant.operands))
        is_copy = len(sides) == 1 and len(set(map(_length, variant.operands))) == 1
        if is_copy or sides in known or (_letters(variant) != letters and variant not in longer):
            continue
        if _cancels(variant) > _cancels(tree):
            continue
        if tree.operators != ("==",) and _is_idle(tree, variant):
            continue
        with suppress(Misfit):
            if not _has_a_chance(route.lowered(variant), stated, failures):
                continue
            candidate = route.stated(variant)
            if candidate is None or candidate.provisos != stated.provisos or unknown_in(candidate):
                continue
            shared = candidate.names & stated.names
            if any(candidate.is_number(name) != stated.is_number(name) for name in shared):
                continue
            if _conditions(candidate) > _conditions(stated):  # it would hold on a smaller domain
                continue
            asked += 1
            found = trial.insist(candidate)
            if found.is_proved and not _is_slack(route, variant, trial):
                return Repair(variant, description(tree, variant), candidate)
            failures += [found] if found.verdict is Verdict.REFUTED else []
    return None


def _is_substitution(tree: Chain) -> bool:
    """Whether an equation only puts one term in place of another, which the text may allow."""
    for old, new in combinations(dict.fromkeys(operands(tree)), 2):
        merged = replaced(tree, old, new)
        is_inside = not {old, new} & set(tree.operands)
        if is_inside and tree.operators == ("==",) and len(set(map(key, children(merged)))) == 1:
            return True
    return False


def _is_idle(tree: Chain, variant: Chain) -> bool:
    """Whether the change makes a bound useless, or only allows a tie."""
    pairs = zip(tree.operands, variant.operands, strict=True)
    is_negated = any(summands(new) == summands(old, -1) for old, new in pairs)
    return is_negated or variant.operators[0] == f"{tree.operators[0]}="


def _has_a_chance(lowered: Node | None, stated: Stated, failures: list[Answer]) -> bool:
    """Most variants fail at a witness that is known, or bring an atom that nothing else has."""
    if lowered is None:
        return False
    counts = occurrences(lowered).items()
    new = [n for name, n in counts if name not in stated.names and not IDENTITY.match(name)]
    if new:
        return min(new) > 1
    variant = stated.fit(lowered)
    return all(failure.truth(variant) is not False for failure in failures)


def _conditions(stated: Stated) -> int:
    return sum(given is None for given, _ in stated.assumed)


def _cancels(tree: Node) -> int:
    """The sums that vanish, and the minima and maxima of equal terms."""
    choices = (children(p) for p in walk(tree) if getattr(p, "function", "") in ("min", "max"))
    ties = sum(len(set(map(key, terms))) == 1 for terms in choices)
    return ties + sum(key(part) == key(whole(0)) for part in walk(tree) if is_sum(part))
