"""Decide a claim with limits, rates, sums, products or integrals.

The parameters are split into cases in which every expansion and closed form is uniform. In each,
the claim reduces to comparisons for the prover, and enclosures check the reduction.
"""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from numeric.sampling.search import Search
from numeric.sampling.shrinking import shrink
from proofs_checks.kernel import findings
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.methods.totals import wording
from proofs_checks.methods.totals.confirmation import points_in, record_agrees
from proofs_checks.methods.totals.outcomes import Analysis, CaseResult, analyse, from_trends, judge
from symbolic.asymptotics.cases import Case, explore
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.statements import Comparison, Problem, Rate
from symbolic.totals.elimination import BINDERS

_SCALE = {Effort.QUICK: 0.4, Effort.NORMAL: 1.0, Effort.THOROUGH: 6.0}
_FIRST_POINTS, _FIRST_SECONDS = 12, 0.4
_FURTHER_POINTS, _FURTHER_SECONDS = 100, 2.0
_SECONDS_A_CASE = 8.0
_SHRINK_SECONDS = 0.5
# How sympy declines an expression, such as a comparison of numbers that are not real.
_SYMPY_REFUSALS = (
    TypeError,
    ValueError,
    NotImplementedError,
    RecursionError,
    sp.BasePolynomialError,
)


def handles(problem: Problem) -> bool:
    statement = problem.statement
    return isinstance(statement, Rate) or (
        isinstance(statement, Comparison) and statement.has(*BINDERS)
    )


def decide(problem: Problem, budget: Budget) -> Iterator[Check]:
    """The symbolic and the precision layer's checks; a later check replaces an earlier one.

    >>> from symbolic.meaning.reading import read_problem
    >>> problem = read_problem("limit(x^a, x, oo) == oo", assume=["a >= 0"])
    >>> *_, check = decide(problem, Budget.of(20))
    >>> check.witness, check.left
    ({'a': '0'}, '1')
    """
    root = _whole_domain(problem, budget)
    if isinstance(problem.statement, Comparison) and not problem.statement.has(sp.Limit):
        yield from _at_points(problem, root)
        return
    outcomes = _outcomes(problem, root)
    yield from _refutation(outcomes) or (
        _symbolic(outcomes),
        _unless_undefined(wording.far_along(outcomes), outcomes),
    )


def _whole_domain(problem: Problem, budget: Budget) -> Case:
    moving = {problem.statement.variable} if isinstance(problem.statement, Rate) else set()
    conditions = tuple(a for a in problem.assumptions if moving.isdisjoint(a.free_symbols))
    root = Case(
        conditions=conditions, parameters=frozenset(problem.symbols) - moving, budget=budget
    )
    if not points_in(root, 1, problem.sizes) and root.is_empty:
        raise InputError(
            "The assumptions contradict each other: no point meets them all.",
            "Correct or remove one of them.",
        )
    return root


def _at_points(problem: Problem, root: Case) -> Iterator[Check]:
    """Without limits the claim can be evaluated as it stands, so a search comes first."""
    budget, scale = root.budget, _SCALE[root.budget.effort]
    search = Search(problem, budget)
    if search.sample(_FIRST_POINTS, budget.at_most(_FIRST_SECONDS * scale)) is None:
        yield findings.survived(search)
        outcomes = _outcomes(problem, root)
        if refutation := _refutation(outcomes):
            yield from refutation
            return
        symbolic = _symbolic(outcomes)
        yield symbolic
        if symbolic.verdict is not Verdict.PROVED:
            share = budget.at_most(_FURTHER_SECONDS * scale)
            search.sample(int(_FURTHER_POINTS * scale), share.at_most(share.remaining / 2))
            search.count_up(_FURTHER_POINTS, budget.at_most(_FIRST_SECONDS))
            search.refine(2, share)
        if search.witness is None:
            yield _searched(search, outcomes)
            return
    witness = shrink(search, search.witness or {}, budget.at_most(_SHRINK_SECONDS))
    symbolic, precision = findings.refuted(search.comparison, witness)
    yield from (symbolic, precision)
    yield replace(precision, hints=_true_values(problem, root))


def _searched(search: Search, outcomes: list[CaseResult]) -> Check:
    """The search's finding, unless the analysis saw what a search cannot."""
    check = findings.survived(search)
    if search.undefined_at is not None and all(o.verdict is Verdict.PROVED for o in outcomes):
        # The search takes a divergent total for undefined; the analysis gave it its value.
        detail = "A sum or an integral is infinite, so the sides were not compared as numbers."
        check = findings.undecided(Layer.PRECISION, check.method, detail)
    if doubt := next((o for o in outcomes if o.doubtful), None):
        check = findings.undecided(Layer.PRECISION, check.method, doubt.reason)
    return _unless_undefined(check, outcomes)


def _analyses(problem: Problem, root: Case) -> Iterator[tuple[Case, Analysis | OutOfReach | None]]:
    def work(case: Case) -> Analysis | OutOfReach | None:
        seconds = min(_SECONDS_A_CASE * _SCALE[root.budget.effort], root.budget.remaining / 2)
        try:
            result = attempt(lambda: [analyse(problem, case)], seconds)
        except _SYMPY_REFUSALS as refusal:
            return OutOfReach(f"this expression (sympy raised {type(refusal).__name__})")
        return OutOfReach("this expression in the time allowed") if result is None else result[0]

    return explore(root, work)


def _outcomes(problem: Problem, root: Case) -> list[CaseResult]:
    outcomes = []
    for case, analysis in _analyses(problem, root):
        if isinstance(analysis, OutOfReach):
            outcomes.append(from_trends(problem, case, analysis))
        elif analysis is not None and (outcome := judge(problem, case, analysis)):
            outcomes.append(outcome)
    if not any(points_in(outcome.case, 1, problem.sizes) for outcome in outcomes):
        reason = "No point was found at which the assumptions hold, all the way to the limit."
        return [CaseResult(case=root, verdict=Verdict.UNDECIDED, reason=reason)]
    return outcomes


def _true_values(problem: Problem, root: Case) -> tuple[str, ...]:
    """Closed forms of the totals of a refuted claim, if they are quick to find."""
    quick = replace(root, budget=root.budget.at_most(2))
    found = [
        CaseResult(case=case, verdict=Verdict.UNDECIDED, analysis=analysis, points=1)
        for case, analysis in _analyses(problem, quick)
        if isinstance(analysis, Analysis)
        and all(record_agrees(analysis.record, p, case) for p in points_in(case, 1))
    ]
    return wording.hints(found)


def _refutation(outcomes: list[CaseResult]) -> list[Check]:
    for outcome in outcomes:
        if outcome.verdict is Verdict.REFUTED and outcome.analysis:
            return wording.refuted(outcome, outcome.analysis, outcomes)
    return []


def _symbolic(outcomes: list[CaseResult]) -> Check:
    if any(outcome.verdict is not Verdict.PROVED for outcome in outcomes):
        return _unless_undefined(wording.unproved(outcomes), outcomes)
    gap = next((outcome.gap for outcome in outcomes if outcome.gap is not None), None)
    return wording.proved(outcomes) if gap is None else findings.open_obligation(gap)


def _unless_undefined(check: Check, outcomes: list[CaseResult]) -> Check:
    for gap in (outcome.gap for outcome in outcomes):
        if gap is not None and gap.point is not None:
            return findings.undefined(check.layer, gap.point, gap.obligation.reason)
    return check
