"""The methods for a claim with limits, rates, sums, products or integrals.

The parameters are split into cases in which every expansion and closed form is uniform. In each,
the claim reduces to comparisons for the prover, and enclosures check the reduction.
"""

from collections.abc import Iterator

import sympy as sp

from numeric.sampling.search import Search
from proofs_checks.kernel.evidence import Evidence, Hole, Stuck, Witness, left_open
from proofs_checks.methods.comparisons.searching import searched
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.totals import wording
from proofs_checks.methods.totals.confirmation import points_in, record_agrees
from proofs_checks.methods.totals.outcomes import (
    Analysis,
    CaseResult,
    Standing,
    analyse,
    from_trends,
    judge,
)
from symbolic.asymptotics.cases import Case, explore
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach, contradiction
from symbolic.core.statements import Problem, Rate

_FIRST_POINTS, _FURTHER_POINTS = 12, 100
_SECONDS_A_CASE = 8.0
# How sympy declines an expression, such as a comparison of numbers that are not real.
_SYMPY_REFUSALS = (
    TypeError,
    ValueError,
    NotImplementedError,
    RecursionError,
    sp.BasePolynomialError,
)


def _search(inquiry: Inquiry) -> Search:
    return Search(inquiry.problem, inquiry.budget)


def first_points(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    """Without limits the claim can be evaluated as it stands, so a search comes first."""
    search = inquiry.shared(_search)
    search.sample(_FIRST_POINTS, budget)
    if not isinstance(found := searched(search, inquiry.budget), Hole):
        yield found


def further_points(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    search, outcomes = inquiry.shared(_search), inquiry.shared(_outcomes)
    search.sample(int(_FURTHER_POINTS * budget.scale), budget.at_most(budget.remaining / 2))
    search.count_up(_FURTHER_POINTS, budget.at_most(budget.remaining / 3))
    search.refine(2, budget)
    found = searched(search, inquiry.budget)
    doubts = [outcome.reason for outcome in outcomes if outcome.doubtful]
    yield Stuck(detail=doubts[0]) if doubts and not isinstance(found, Witness) else found


def by_cases(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    outcomes, statement = inquiry.shared(_outcomes), inquiry.problem.statement
    for outcome in outcomes:
        if outcome.standing is Standing.FAILS and outcome.analysis:
            yield from wording.refuted(outcome, outcome.analysis, outcomes)
            return
    gaps = [outcome.gap for outcome in outcomes if outcome.gap is not None]
    if broken := [gap for gap in gaps if gap.point is not None]:
        yield left_open(broken[0])
        return
    if any(outcome.standing is not Standing.HOLDS for outcome in outcomes):
        yield wording.unproved(outcomes)
    else:
        yield left_open(gaps[0]) if gaps else wording.proved(outcomes)
    if isinstance(statement, Rate) or statement.has(sp.Limit):
        yield wording.far_along(outcomes)


def _whole_domain(problem: Problem, budget: Budget) -> Case:
    moving = {problem.statement.variable} if isinstance(problem.statement, Rate) else set()
    conditions = tuple(a for a in problem.assumptions if moving.isdisjoint(a.free_symbols))
    root = Case(
        conditions=conditions, parameters=frozenset(problem.symbols) - moving, budget=budget
    )
    if not points_in(root, 1, problem.sizes) and root.is_empty:
        raise contradiction()
    return root


def _analyses(problem: Problem, root: Case) -> Iterator[tuple[Case, Analysis | OutOfReach | None]]:
    def work(case: Case) -> Analysis | OutOfReach | None:
        seconds = min(_SECONDS_A_CASE * root.budget.scale, root.budget.remaining / 2)
        try:
            result = attempt(lambda: [analyse(problem, case)], seconds)
        except _SYMPY_REFUSALS as refusal:
            return OutOfReach(f"this expression (sympy raised {type(refusal).__name__})")
        return OutOfReach("this expression in the time allowed") if result is None else result[0]

    return explore(root, work)


def _outcomes(inquiry: Inquiry) -> list[CaseResult]:
    problem = inquiry.problem
    root = _whole_domain(problem, inquiry.budget)
    outcomes = []
    for case, analysis in _analyses(problem, root):
        if isinstance(analysis, OutOfReach):
            outcomes.append(from_trends(problem, case, analysis))
        elif analysis is not None and (outcome := judge(problem, case, analysis, inquiry.solve)):
            outcomes.append(outcome)
    if not any(points_in(outcome.case, 1, problem.sizes) for outcome in outcomes):
        reason = "No point was found at which the assumptions hold, all the way to the limit."
        return [CaseResult(case=root, standing=Standing.OPEN, reason=reason)]
    return outcomes


def true_values(problem: Problem, budget: Budget) -> tuple[str, ...]:
    """Closed forms of the totals of a refuted claim, if they are quick to find."""
    found = [
        CaseResult(case=case, standing=Standing.OPEN, analysis=analysis, points=1)
        for case, analysis in _analyses(problem, _whole_domain(problem, budget))
        if isinstance(analysis, Analysis)
        and all(record_agrees(analysis.record, p, case) for p in points_in(case, 1))
    ]
    return wording.hints(found)
