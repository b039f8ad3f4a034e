"""Means under named laws give way to formulas, integrals and sums, which the driver takes on."""

from collections.abc import Iterator

import sympy as sp

from numeric.sampling.points import feasible_points
from proofs_checks.kernel.evidence import Evidence, Sample, Stuck, hole_at
from proofs_checks.methods.inquiry import Inquiry, Restated
from proofs_checks.sorts.laws.reduction import NO_MEAN, Reduction
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Problem
from symbolic.matrices.declared import has_sorts


def _reduced(inquiry: Inquiry) -> tuple[Reduction, Problem | str]:
    """The problem without means, or why there is none."""
    budget = inquiry.budget.at_most(inquiry.budget.remaining / 3)
    reduction = Reduction(inquiry, budget)
    try:
        problem = attempt(reduction.problem, budget.remaining)
    except OutOfReach as obstacle:
        return reduction, str(obstacle)
    return reduction, "" if problem in (None, reduction.stated) else problem


def in_closed_form(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence | Restated]:
    reduction, problem = inquiry.shared(_reduced)
    if sp.false in reduction.needed and not inquiry.problem.is_lemma:
        plain = [a for a in inquiry.problem.assumptions if not has_sorts(a)]
        point = next(feasible_points(plain, inquiry.problem.symbols, budget), {})
        yield hole_at(Sample(point), NO_MEAN)
    elif isinstance(problem, Problem) and reduction.is_closed:
        yield Restated(problem, reduction.back)


def as_totals(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence | Restated]:
    """This comes late, as the inequalities for any law often do better without the totals."""
    reduction, problem = inquiry.shared(_reduced)
    if isinstance(problem, Problem):
        if sp.false not in reduction.needed:
            yield Restated(problem, reduction.back)
    elif problem:
        yield Stuck(detail=problem)
