"""Decide a statement in one case of its parameters."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import sympy as sp

from numeric.sampling.trial import Truth, truth_at
from proofs_checks.kernel.evidence import Evidence, Proof, Support, Witness, strongest
from proofs_checks.methods.inquiry import Solve
from proofs_checks.methods.totals.bounding import by_integrals, term_by_term
from proofs_checks.methods.totals.confirmation import (
    is_finite_at,
    library_agrees,
    points_in,
    record_agrees,
    towers_agree,
)
from proofs_checks.methods.totals.definedness import open_gap
from proofs_checks.methods.totals.induction import by_induction
from proofs_checks.methods.totals.trends import seems_to_hold
from symbolic.algebra.constraints import POSITIVE, Constraint, brief
from symbolic.asymptotics.cases import TOTALS, Case, NoValue, Split
from symbolic.asymptotics.paths import approaching
from symbolic.core.alarm import attempt
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.nodes import Sum
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Obligation, OpenObligation, Point, Problem, Rate
from symbolic.totals.elimination import Eliminator
from symbolic.totals.reduction import Reduced, reduce_comparison, reduce_rate

_CONFIRMING_POINTS = 2
_TREND_POINTS = 16
_RECHECK_SECONDS = 2.0
_TACTIC_SECONDS = 3.0


class Standing(Enum):
    HOLDS = auto()
    SEEMS_TO_HOLD = auto()
    FAILS = auto()
    OPEN = auto()


@dataclass(frozen=True)
class Analysis:
    """The reduction of a statement in one case, with what it used and left open."""

    reduced: Reduced
    record: Eliminator
    gap: OpenObligation | None


@dataclass(frozen=True, kw_only=True)
class CaseResult:
    """`points` counts those at which enclosures bore the finding out.

    A `doubtful` case seems false or was not tested, so agreement elsewhere is no support.
    """

    case: Case
    standing: Standing
    analysis: Analysis | None = None
    proofs: tuple[Step, ...] = ()
    witness: Point | None = None
    points: int = 0
    reason: str = ""
    doubtful: bool = False
    gap: OpenObligation | None = None


def analyse(problem: Problem, case: Case) -> Analysis | None:
    """None if the assumptions on a rate's variable fail near its point, so nothing is claimed."""
    statement = problem.statement
    # A borrowed value proves nothing, and an inequality or a limit may be proved without it.
    equation = isinstance(statement, Comparison) and statement.operator == "=="
    record = Eliminator(library_agrees if equation and not statement.has(sp.Limit) else None)
    if isinstance(statement, Rate):
        near = approaching(case, statement.variable, statement.point)
        if not all(near.holds(a) for a in problem.assumptions if a.has(statement.variable)):
            return None
        reduced = reduce_rate(statement, case, record)
    elif isinstance(statement, Comparison):
        reduced = reduce_comparison(statement, case, record)
    else:
        raise OutOfReach("a deterministic equivalent")
    return Analysis(reduced, record, open_gap(problem, case, Eliminator(confirm=None)))


def judge(problem: Problem, case: Case, analysis: Analysis, solve: Solve) -> CaseResult | None:
    """None if the case turns out to have no point."""
    outcome = CaseResult(case=case, standing=Standing.HOLDS, analysis=analysis, gap=analysis.gap)
    for claim in analysis.reduced.claims:
        if not (analysis.gap or analysis.record.unsettled) and (step := _disproof(claim, case)):
            return replace(outcome, standing=Standing.FAILS, proofs=(step,), witness={})
        try:
            found = _decide(claim, problem, case, solve)
        except InputError:
            return None
        if isinstance(found, Witness):
            point = {x: found.sample.point.get(x, sp.S.One) for x in case.parameters}
            return _refutation(problem, replace(outcome, witness=point), analysis)
        if isinstance(found, Proof):
            outcome = replace(outcome, proofs=(*outcome.proofs, found.step))
        elif outcome.standing is not Standing.OPEN:
            is_open = not isinstance(found, Support)
            outcome = replace(
                outcome,
                standing=Standing.OPEN if is_open else Standing.SEEMS_TO_HOLD,
                reason=f"No proof was found of {Constraint.of(claim)}.",
                doubtful=is_open and bool(case.splits),
            )
    costly = case.splits or problem.statement.has(*TOTALS)
    points = points_in(case, 1 if costly else _CONFIRMING_POINTS, problem.sizes)
    answers = [
        record_agrees(analysis.record, point, case) for point in points if case.budget.searching
    ]
    outcome = replace(outcome, points=answers.count(True))
    if False in answers:
        reason = "Enclosures did not bear out the expansion or the closed form, so it is not used."
        return replace(outcome, standing=Standing.OPEN, reason=reason)
    unsettled = (total for total in analysis.record.unsettled if not is_finite_at(total, {}))
    if outcome.standing is Standing.HOLDS and (total := next(unsettled, None)) is not None:
        reason = f"It was not shown that {brief(total)} converges."
        return replace(outcome, standing=Standing.OPEN, reason=reason)
    return outcome


def _decide(claim: Comparison, problem: Problem, case: Case, solve: Solve) -> Evidence:
    goal = Constraint.of(claim)
    proof = _by_signs(goal, case) or _by_argument(goal, case)
    if proof is None and claim.has(sp.zeta):
        proof = _by_argument(Constraint(_zeta_as_sum(goal.expr, case), goal.signs), case)
    if proof is not None:
        return Proof(proof)
    plain = (o for o in problem.obligations if not (o.near or o.bound or o.condition.has(sp.Limit)))
    reduced = replace(
        problem,
        statement=claim,
        assumptions=case.conditions,
        obligations=tuple(plain),
        is_reduced=True,
    )
    share = case.budget.at_most(case.budget.remaining / 2)
    # With totals left the prover can do little but search, and a later method searches again.
    share = share.at_most(_TACTIC_SECONDS) if claim.has(*TOTALS) else share
    return strongest(solve(reduced, share))


def _is_nested(expression: sp.Expr) -> bool:
    return any(total.function.has(*TOTALS) for total in expression.atoms(sp.Sum))


def _disproof(claim: Comparison, case: Case) -> Step | None:
    """A series of sums has no enclosure, but a bound on it may rule the claim out."""
    goal = Constraint.of(claim)
    if case.parameters or not _is_nested(goal.expr):
        return None
    contrary = (
        Constraint(side * goal.expr, POSITIVE) for side in (1, -1) if side not in goal.signs
    )
    return next(filter(None, (_by_argument(each, case) for each in contrary)), None)


def _zeta_as_sum(expression: sp.Expr, case: Case) -> sp.Expr:
    """Comparison with an integral bounds a zeta value better than the prover can."""
    k, sums = sp.Dummy("k", integer=True, positive=True), {}
    for call in expression.atoms(sp.zeta):
        s, start = (*call.args, sp.S.One)[:2]
        if start.is_integer and case.knows((s > 1) & (start > 0)):
            sums[call] = Sum(k**-s, (k, start, sp.oo))
    return expression.xreplace(sums)


def _by_signs(goal: Constraint, case: Case) -> Step | None:
    start = len(case.used)
    with suppress(OutOfReach):
        if case.signs(goal.expr) <= goal.signs:
            how = "by normal forms and signs"
            return Step(Rule.SIGNS, goal, how, case.used_since(start), "exact algebra")
    return None


def _by_argument(goal: Constraint, case: Case) -> Step | None:
    def evaluate(expression: sp.Expr, where: Case) -> sp.Expr:
        """Only what can be shown here: nothing is borrowed, and all must converge."""
        eliminator = Eliminator(confirm=None)
        value = eliminator.side(expression, where)
        if eliminator.unsettled:
            raise OutOfReach("convergence")
        return value

    if not goal.expr.has(*TOTALS) or not (goal.expr.free_symbols or _is_nested(goal.expr)):
        return None
    for tactic in (term_by_term, by_induction, by_integrals):
        share = case.budget.at_most(min(_TACTIC_SECONDS, case.budget.remaining / 3))
        start = len(case.used)
        with suppress(OutOfReach, Split):
            if proof := tactic(goal, replace(case, budget=share), evaluate):
                asked = (replace(step, data="") for step in case.used_since(start))
                return replace(proof, premises=(*proof.premises, *asked))
    return None


def _refutation(problem: Problem, outcome: CaseResult, analysis: Analysis) -> CaseResult:
    """A witness against the reduced claim counts once enclosures agree about the original."""
    witness, record = outcome.witness or {}, analysis.record
    direct = attempt(lambda: truth_at(problem, witness), _RECHECK_SECONDS) or Truth.UNKNOWN
    is_argued = direct is Truth.UNKNOWN and not record.borrowed and analysis.gap is None
    agrees = is_argued and record_agrees(record, witness, outcome.case)
    if direct is Truth.FAILS or agrees:
        return replace(outcome, standing=Standing.FAILS, points=1)
    if agrees is None and towers_agree(record, outcome.case):
        return replace(outcome, standing=Standing.FAILS)
    found = "; ".join(analysis.reduced.facts)
    reason = f"It seems false ({found}), but enclosures could not confirm that."
    return replace(outcome, standing=Standing.OPEN, witness=None, reason=reason, doubtful=True)


def from_trends(problem: Problem, case: Case, obstacle: OutOfReach) -> CaseResult:
    """For a case that has no expansion: at best `supported`, by values far along."""
    reason = f"No expansion or closed form was found for {obstacle}."
    statement = problem.statement
    if not isinstance(statement, Comparison | Rate):
        return CaseResult(case=case, standing=Standing.OPEN, reason=reason)
    undefined = isinstance(obstacle, NoValue)
    points = points_in(case, 1 if undefined else _TREND_POINTS, problem.sizes, wild=not undefined)
    # Quadrature does not poll the budget.
    answers = [
        attempt(partial(seems_to_hold, statement, point, case.budget), case.budget.remaining)
        for point in points
    ]
    if undefined and answers == [None]:
        gap = OpenObligation(Obligation(condition=sp.false, reason=str(obstacle)), points[0])
        return CaseResult(case=case, standing=Standing.OPEN, reason=reason, gap=gap)
    if False in answers:
        reason += " Values far along suggest that the claim is false, which is no proof."
    agree = not undefined and False not in answers and answers.count(True) > len(points) / 2
    standing = Standing.SEEMS_TO_HOLD if agree else Standing.OPEN
    return CaseResult(
        case=case,
        standing=standing,
        points=answers.count(True),
        reason=reason,
        doubtful=not agree,
    )
