"""Steps that are not judged by their atoms: in a model, rounded, or with sizes that clash."""

import math
from contextlib import suppress
from fractions import Fraction

from numeric.direct.interpreter import Valueless
from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.judging.asking import Answer, answer
from proofs_checks.papers.judging.routes import Route
from proofs_checks.papers.judging.sizes import Misfit
from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Outcome, Task
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.documents.nodes import TRAIT, free, is_term, kind_of, shown
from symbolic.language.tree import (
    Chain,
    Node,
    Number,
    Transpose,
    call,
    children,
    join,
    transform,
    walk,
    whole,
    with_children,
)
from symbolic.printing.text import to_text

_MODEL_FACTOR = 4  # a model's claims take longer


def in_model(task: Task, budget: Budget) -> Outcome:
    """A model is a complete context: the step is read in its notation, under the comments."""
    table: dict[str, object] = {"claim": f"${task.latex}$", "model": task.model}
    relations = [given for given in task.givens if kind_of(given.tree) != TRAIT]
    lets = [g.tree.operands for g in relations if g.defines and isinstance(g.tree, Chain)]
    table["let"] = {to_text(term): to_text(value) for term, value in lets}
    table["assume"] = [to_text(given.tree) for given in relations if not given.defines]
    table = {name: value for name, value in table.items() if value}
    found = answer(
        table, Budget.of(_MODEL_FACTOR * budget.remaining, seed=budget.seed, effort=budget.effort)
    )
    is_decided = found.verdict in (Verdict.PROVED, Verdict.SUPPORTED, Verdict.REFUTED)
    return Outcome(
        status=Status(found.verdict.value) if is_decided else Status.OPEN,
        detail=found.detail,
        used=tuple(task.givens.index(given) for given in relations),
        witness=found.witness,
        claim=table if is_decided else None,
    )


def is_rounded(tree: Chain, failure: Answer) -> bool:
    """Whether an equation with a decimal in it holds to that decimal's last digit."""
    decimals = [p.value for p in walk(tree) if isinstance(p, Number) and p.value.denominator > 1]
    if not decimals or failure.at is None or tree.operators != ("==",):
        return False
    unit = Fraction(1)
    while any((value / unit).denominator > 1 for value in decimals[-1:]):
        unit /= 10
    with suppress(OutOfReach):
        left, right = (float(failure.at.value(side).value) for side in tree.operands)
        return abs(left - right) < unit
    return False


def holds_in_base(tree: Chain, failure: Answer, base: int) -> bool:
    """Whether a failing equation, or a relation of numbers, may hold with another logarithm."""

    def in_base(part: Node) -> Node:
        return join("/", part, call("log", whole(base))) if kind_of(part) == "log" else part

    changed = transform(tree, in_base)
    if changed == tree or (tree.operators != ("==",) and free(tree)) or failure.at is None:
        return False
    with suppress(OutOfReach, Valueless):
        left, right = (float(failure.at.value(side).value) for side in children(changed))
        return (math.isclose(left, right) and left != 0) or bool(
            failure.truth(changed) and left != right
        )
    return False


def misfit_outcome(route: Route, misfit: Misfit) -> Outcome | None:
    """Sizes that the paper states clash, and one transpose more or less makes them fit."""
    task = route.task
    for variant in () if task.doubt else _transposed(task.tree):
        with suppress(Misfit):
            if isinstance(variant, Chain) and route.stated(variant):
                sized = (
                    i
                    for i, g in enumerate(task.givens)
                    if kind_of(g.tree) == TRAIT and children(children(g.tree)[1])
                )
                detail = f"Its shapes do not fit. {misfit} They fit with one transpose changed."
                return Outcome(
                    status=Status.SUSPECT, detail=detail, used=tuple(sized), repair=shown(variant)
                )
    return None


def _transposed(node: Node) -> list[Node]:
    if isinstance(node, Transpose) and is_term(node.operand):
        return [node.operand]
    if is_term(node):
        return [Transpose(node)]
    parts = children(node)
    return [
        with_children(node, (*parts[:index], changed, *parts[index + 1 :]))
        for index, part in enumerate(parts)
        for changed in _transposed(part)
    ]
