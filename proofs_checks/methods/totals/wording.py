"""The results of all cases, as evidence."""

from dataclasses import replace

import sympy as sp

from numeric.balls.digits import digits
from numeric.balls.enclosure import Undefined, Unsupported
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Evidence, Proof, Sample, Stuck, Support, Witness
from proofs_checks.kernel.wording import place_text
from proofs_checks.methods.totals.outcomes import Analysis, CaseResult, Standing
from proofs_checks.methods.totals.trends import DIGITS
from symbolic.algebra.constraints import brief
from symbolic.asymptotics.cases import Case
from symbolic.core.alarm import attempt
from symbolic.core.errors import InputError
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Point

EXPANSION, CLOSED_FORM = "asymptotic expansion", "closed form"
FAR_ALONG = "enclosures along the limit"
_MOST_HINTS = 6
_SIDE_DIGITS = 15


def region_text(case: Case) -> str:
    """The splits that made the case, as in "a > b and g == 1"."""
    return " and ".join(map(brief, case.readable_splits))


def facts_text(case: Case, analysis: Analysis) -> str:
    facts, region = "; ".join(analysis.reduced.facts), region_text(case)
    return f"For {region}: {facts}." if region else f"In fact {facts}."


def hints(outcomes: list[CaseResult]) -> tuple[str, ...]:
    """What is really the case where the claim fails, and where it does hold."""
    found = []
    for outcome in outcomes:
        if outcome.standing is Standing.HOLDS and outcome.case.splits and outcome.gap is None:
            found.append(f"It holds for {region_text(outcome.case)}.")
        elif outcome.analysis and outcome.analysis.reduced.facts and outcome.points:
            found.append(facts_text(outcome.case, outcome.analysis))
    return tuple(dict.fromkeys(found))[:_MOST_HINTS]


def method(outcomes: list[CaseResult]) -> str:
    records = [outcome.analysis.record for outcome in outcomes if outcome.analysis]
    used = [EXPANSION] if any(record.asymptotes for record in records) else []
    if any(not node.has(sp.Limit) for record in records for node in record.values):
        used.append(CLOSED_FORM)
    used += (proof.method for outcome in outcomes for proof in outcome.proofs)
    return ", ".join(dict.fromkeys(used)) or "convergence test"


def refuted(outcome: CaseResult, analysis: Analysis, outcomes: list[CaseResult]) -> list[Evidence]:
    point = outcome.witness or {}
    left, right = (_side_text(side, point) for side in analysis.reduced.sides)
    argued = Witness(
        Sample(point),
        Step(Rule.SUBSTITUTE, None, "", (*analysis.record.steps, *outcome.proofs)),
        (left, right),
        method=method([outcome]),
        detail=f"It fails{place_text(point)}. {facts_text(outcome.case, analysis)}",
        hints=hints([other for other in outcomes if other is not outcome]),
    )
    if not outcome.points:
        return [argued if analysis.reduced.facts else replace(argued, detail="")]
    how = FAR_ALONG if analysis.record.asymptotes else "enclosure at a witness"
    detail = f"Enclosures of the original expressions confirm this{place_text(point)}."
    return [argued, replace(argued, layer=Layer.PRECISION, method=how, detail=detail, hints=())]


def _side_text(side: sp.Expr | None, witness: Point) -> str | None:
    if side is None:
        return None
    if not side.free_symbols <= witness.keys():
        return attempt(lambda: brief(side.xreplace(witness)), 1)
    try:
        text = attempt(lambda: digits(side, witness, _SIDE_DIGITS), 1)
    except (InputError, Undefined, Unsupported):
        return None
    return text and (text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text)


def proved(outcomes: list[CaseResult]) -> Proof:
    def in_case(outcome: CaseResult) -> Step:
        reduction = outcome.analysis.record.steps if outcome.analysis else ()
        title = f"Case {region_text(outcome.case)}:" if outcome.case.splits else ""
        return Step(Rule.SUBSTITUTE, None, title, (*reduction, *outcome.proofs))

    step = Step(Rule.SPLIT, None, "", tuple(map(in_case, outcomes)), method(outcomes))
    return Proof(step, method=step.method)


def unproved(outcomes: list[CaseResult]) -> Stuck:
    stuck = next(o for o in outcomes if o.standing is not Standing.HOLDS)
    region = region_text(stuck.case)
    detail = f"Where {region}: {stuck.reason}" if region else stuck.reason
    return Stuck(detail=detail, hints=hints(outcomes))


def far_along(outcomes: list[CaseResult]) -> Evidence:
    """The precision layer's finding on a limit or a rate."""
    points = sum(outcome.points for outcome in outcomes)
    if not points or any(outcome.standing is Standing.OPEN for outcome in outcomes):
        detail = "Values far along the limit did not settle the claim."
        return Stuck(layer=Layer.PRECISION, method=FAR_ALONG, detail=detail)
    return Support(
        layer=Layer.PRECISION,
        method=FAR_ALONG,
        detail=f"Values far along agree with it at {points} point{'s' * (points > 1)}.",
        points=points,
        digits=DIGITS if all(outcome.analysis is None for outcome in outcomes) else None,
    )
