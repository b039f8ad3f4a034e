"""Put the outcomes of all cases into the words of a `Check`."""

from dataclasses import replace

import sympy as sp

from numeric.balls.digits import digits
from numeric.balls.enclosure import Undefined, Unsupported
from proofs_checks.kernel import findings
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.methods.totals.outcomes import Analysis, CaseResult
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
        if outcome.verdict is Verdict.PROVED and outcome.case.splits and outcome.gap is None:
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


def refuted(outcome: CaseResult, analysis: Analysis, outcomes: list[CaseResult]) -> list[Check]:
    witness = outcome.witness or {}
    left, right = (_side_text(side, witness) for side in analysis.reduced.sides)
    symbolic = Check(
        layer=Layer.SYMBOLIC,
        verdict=Verdict.REFUTED,
        method=method([outcome]),
        detail=f"It fails{findings.place_text(witness)}. {facts_text(outcome.case, analysis)}",
        witness=findings.point_text(witness),
        left=left,
        right=right,
        hints=hints([other for other in outcomes if other is not outcome]),
    )
    how = FAR_ALONG if analysis.record.asymptotes else "enclosure at a witness"
    detail = f"Enclosures of the original expressions confirm this{findings.place_text(witness)}."
    return [symbolic, replace(symbolic, layer=Layer.PRECISION, method=how, detail=detail, hints=())]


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


def proved(outcomes: list[CaseResult]) -> Check:
    steps: list[str] = []
    borrowed: list[sp.Expr] = []
    for outcome in outcomes:
        if outcome.case.splits:
            steps.append(f"Case {region_text(outcome.case)}:")
        if outcome.analysis:
            indent = "  " if outcome.case.splits else ""
            lines = (
                *outcome.analysis.reduced.facts,
                *(s for p in outcome.proofs for s in p.sentences()),
            )
            steps += (indent + line for line in lines)
            borrowed += outcome.analysis.record.borrowed
    relies_on = tuple(
        f"sympy's value of {brief(node)}, which enclosures confirmed at sample points."
        for node in dict.fromkeys(borrowed)
    )
    check = findings.proved(
        Step(Rule.SPLIT, None, "\n".join(steps), method=method(outcomes)), Layer.SYMBOLIC
    )
    return replace(check, relies_on=relies_on)


def unproved(outcomes: list[CaseResult]) -> Check:
    stuck = next(o for o in outcomes if o.verdict is not Verdict.PROVED)
    region = region_text(stuck.case)
    detail = f"Where {region}: {stuck.reason}" if region else stuck.reason
    return replace(
        findings.undecided(Layer.SYMBOLIC, "expansions and closed forms", detail),
        hints=hints(outcomes),
    )


def far_along(outcomes: list[CaseResult]) -> Check:
    """The precision layer's finding on a limit or a rate."""
    points = sum(outcome.points for outcome in outcomes)
    if not points or any(outcome.verdict is Verdict.UNDECIDED for outcome in outcomes):
        detail = "Values far along the limit did not settle the claim."
        return findings.undecided(Layer.PRECISION, FAR_ALONG, detail)
    return Check(
        layer=Layer.PRECISION,
        verdict=Verdict.SUPPORTED,
        method=FAR_ALONG,
        detail=f"Values far along agree with it at {points} point{'s' * (points > 1)}.",
        points=points,
        digits=DIGITS if all(outcome.analysis is None for outcome in outcomes) else None,
    )
