"""The only maker of `proved` and `refuted`."""

from dataclasses import replace

from numeric.sampling.trial import Truth
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.kernel.evidence import (
    Evidence,
    Exclusion,
    Hole,
    Proof,
    Sample,
    Support,
    Witness,
    hole_at,
    is_rigorous,
)
from proofs_checks.kernel.wording import named_place
from proofs_checks.kernel.written import Written
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step

_MOST_LINES = 60
_SECONDS_AT_EDGES = 0.06
_CONTRARY = {
    Truth.HOLDS: "the claim holds",
    Truth.UNDEFINED: "the claim has no value",
    Truth.OUTSIDE: "the assumptions fail",
}


def certify(evidence: Evidence, written: Written, budget: Budget) -> list[Check]:
    """The checks that the evidence amounts to, for the relation as it was written."""
    layer = evidence.layer or Layer.SYMBOLIC
    check = Check(
        layer=layer,
        verdict=Verdict.UNDECIDED,
        method=evidence.method,
        detail=evidence.detail,
        steps=evidence.lines,
        points=evidence.points,
        digits=evidence.digits,
        measurements=evidence.measurements,
        hints=evidence.hints,
        relies_on=(*evidence.relies_on, *(() if layer is Layer.SIMULATION else written.relies_on)),
    )
    match evidence:
        case Proof(step):
            return _proved(_with_argument(check, step), step, written, budget)
        case Witness():
            return _refuted(check, evidence, written)
        case Exclusion(setting, (left, right)) if layer is Layer.SIMULATION:
            return [
                replace(check, verdict=Verdict.REFUTED, witness=setting, left=left, right=right)
            ]
        case Support():
            return [replace(check, verdict=Verdict.SUPPORTED)]
        case Hole(place):
            return [replace(check, undefined_at=place)]
    return [check]


def _with_argument(check: Check, step: Step) -> Check:
    lines = (*check.steps, *step.sentences())
    if len(lines) > _MOST_LINES:
        lines = (*lines[:_MOST_LINES], f"... and {len(lines) - _MOST_LINES} more steps")
    return replace(check, steps=lines, trusts=step.oracles)


def _proved(check: Check, step: Step, written: Written, budget: Budget) -> list[Check]:
    """A proof stands unless the claim as written fails, or has no value, at an edge."""
    if not is_rigorous(step):
        sampled = next(part for part in step.walk() if part.rule is Rule.SAMPLED)
        detail = f"It follows from a value that only sample points confirm ({sampled.data})."
        check = replace(check, verdict=Verdict.SUPPORTED, detail=detail)
    else:
        check = replace(check, verdict=Verdict.PROVED)
    share = Budget.of(_SECONDS_AT_EDGES, seed=budget.seed)
    for sample in written.edges(share) if budget.searching else ():
        found = written.by_mpmath(sample, _SECONDS_AT_EDGES / 2)
        if found is Truth.FAILS and check.verdict is Verdict.PROVED:
            return [check, _failure(sample)]
        if found in (Truth.FAILS, Truth.UNDEFINED):
            return [_disputed(check, sample, found)]
        if share.spent:
            break
    return [check]


def _disputed(check: Check, sample: Sample, found: Truth) -> Check:
    check = replace(check, verdict=Verdict.UNDECIDED, steps=(), trusts=())
    if found is Truth.FAILS:
        return replace(check, detail=f"mpmath finds it false{named_place(sample.described)}.")
    hole = hole_at(sample, "a part of it, as written, is not a real number")
    return replace(check, method=hole.method, detail=hole.detail, undefined_at=hole.place)


def _failure(sample: Sample) -> Check:
    """Beside the proof, this makes a conflict."""
    return Check(
        layer=Layer.PRECISION,
        verdict=Verdict.REFUTED,
        method="evaluation at an edge of the domain",
        detail=f"It fails{named_place(sample.described)}.",
        witness=sample.described,
        routes=("mpmath",),
    )


def _refuted(check: Check, witness: Witness, written: Written) -> list[Check]:
    """Arb or an argument must show the failure, and neither evaluator may contradict it."""
    sample, argument = witness.sample, witness.argument
    place = named_place(sample.described)
    found = {"mpmath": written.by_mpmath(sample), "arb": written.by_arb(sample)}
    for route, truth in found.items():
        if truth in _CONTRARY:
            detail = (
                f"CONFLICT: a method found a failure{place}, but by {route} {_CONTRARY[truth]}"
                " there. Please report it."
            )
            return [replace(check, detail=detail)]
    is_enclosed = found["arb"] is Truth.FAILS
    if not (is_enclosed or (argument is not None and is_rigorous(argument))):
        return [replace(check, detail=f"It seems to fail{place}, which could not be rechecked.")]
    exact = written.exact_sides(sample) if is_enclosed else None
    left, right = (
        witness.sides
        or written.matrix_sides(sample)
        or (exact if exact and exact[0] else written.sides(sample))
    )
    check = replace(
        check if argument is None else _with_argument(check, argument),
        verdict=Verdict.REFUTED,
        detail=check.detail or f"It fails{place}.",
        witness=sample.described,
        left=left,
        right=right,
        routes=tuple(route for route, truth in found.items() if truth is Truth.FAILS),
    )
    if exact is None or check.layer is Layer.SYMBOLIC:
        return [check]
    return [check, replace(check, layer=Layer.SYMBOLIC, method="exact arithmetic at a witness")]
