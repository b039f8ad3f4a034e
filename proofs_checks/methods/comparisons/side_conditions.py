"""Proving a condition that another argument needs."""

from collections.abc import Iterable

import sympy as sp

from proofs_checks.methods.comparisons.goals import goals_of
from proofs_checks.methods.comparisons.obligations import first_gap
from proofs_checks.methods.comparisons.prover import Prover
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison


def proof_of(
    condition: sp.Basic | Comparison, assumptions: Iterable[sp.Basic], budget: Budget
) -> Step | None:
    """A proof that the condition is defined and true wherever the assumptions hold.

    As befits a side condition, it is proved when the assumptions cannot be met.
    """
    if isinstance(condition, Comparison):
        condition = sp.Rel(condition.left, condition.right, condition.operator, evaluate=False)
    domain, prover, parts = Domain.of(assumptions, condition.free_symbols), Prover(), []
    for goal in goals_of(condition, domain):
        if (part := prover.prove(goal, budget)) is None:
            return None
        parts.append(part)
    if first_gap(obligations_of(condition), domain, prover, budget) is not None:
        return None
    return parts[0] if len(parts) == 1 else Step(Rule.SPLIT, condition, "", tuple(parts))


def proves(
    condition: sp.Basic | Comparison, assumptions: Iterable[sp.Basic], budget: Budget
) -> bool:
    """
    >>> x = sp.Symbol("x", real=True)
    >>> proves(sp.log(x) < x, [x > 0], Budget.of(5)), proves(sp.log(x) < x, [], Budget.of(5))
    (True, False)
    """
    return proof_of(condition, assumptions, budget) is not None
