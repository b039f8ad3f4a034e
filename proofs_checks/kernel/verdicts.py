"""What the checks of a relation, and the relations of a claim, add up to."""

from collections.abc import Sequence
from dataclasses import replace

from proofs_checks.kernel.checks import Check, Finding, Layer, Verdict

_STRONGEST_FIRST = (Verdict.REFUTED, Verdict.PROVED, Verdict.SUPPORTED, Verdict.UNDECIDED)
_WEAKEST_FIRST = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.SUPPORTED, Verdict.PROVED)
_CONFLICT = (
    "CONFLICT: one check proves this claim and another refutes it, so one of them is wrong."
    " Trust neither. If a simulation refutes it, try another seed; otherwise please report it."
)
_RESTS_ON_EQUIVALENCE = (
    "The formula is the derived equivalent. That this describes the random quantity rests on the"
    " first-order equivalence, which is not proved here."
)


def _is_final(check: Check) -> bool:
    return check.verdict in (Verdict.PROVED, Verdict.REFUTED) or check.undefined_at is not None


def including(checks: Sequence[Check], new: Check) -> tuple[Check, ...]:
    """The checks with `new` in place of its layer's earlier one, unless that one settles more."""
    kept = [check for check in checks if check.layer is not new.layer]
    own = [check for check in checks if check.layer is new.layer and _is_final(check)]
    if {new.verdict, *(check.verdict for check in own)} >= {Verdict.PROVED, Verdict.REFUTED}:
        own = [check for check in own if check.verdict is not new.verdict] + [new]
    elif not own or (new.verdict is Verdict.REFUTED and own[0].verdict is not Verdict.REFUTED):
        own = [new]
    return tuple(sorted((*kept, *own), key=lambda check: list(Layer).index(check.layer)))


def finding_of(read_as: str, checks: Sequence[Check], *, is_limit_law: bool = False) -> Finding:
    """Refuted if a layer refutes, else proved, else supported, else undecided.

    A claim that is undefined somewhere and not refuted is undecided, and so is a conflict.
    A claim that `is_limit_law`, about a random quantity as it grows, is at most supported.
    """

    def finding(verdict: Verdict, detail: str) -> Finding:
        return Finding(read_as=read_as, verdict=verdict, detail=detail, checks=tuple(checks))

    if not checks:
        return finding(Verdict.UNDECIDED, "No method applies to this claim.")
    best = min(checks, key=lambda check: _STRONGEST_FIRST.index(check.verdict))
    verdicts = {check.verdict for check in checks}
    if verdicts >= {Verdict.PROVED, Verdict.REFUTED}:
        return finding(Verdict.UNDECIDED, _CONFLICT)
    undefined = [check for check in checks if check.undefined_at is not None]
    if undefined and best.verdict is not Verdict.REFUTED:
        return finding(Verdict.UNDECIDED, undefined[0].detail)
    if is_limit_law and best.verdict is Verdict.PROVED:
        return finding(Verdict.SUPPORTED, _RESTS_ON_EQUIVALENCE)
    return finding(best.verdict, best.detail)


def weakest_of(findings: Sequence[Finding]) -> Finding:
    """The first of those with the weakest verdict."""
    return min(findings, key=lambda finding: _WEAKEST_FIRST.index(finding.verdict))


def finding_of_steps(read_as: str, steps: Sequence[Finding]) -> Finding:
    """A proof is as strong as its weakest step."""
    if len(steps) == 1:
        return replace(steps[0], read_as=read_as)
    weakest = weakest_of(steps)
    number = next(index for index, step in enumerate(steps, 1) if step is weakest)
    if weakest.verdict in (Verdict.REFUTED, Verdict.UNDECIDED):
        how = "is the first that fails" if weakest.verdict is Verdict.REFUTED else "is undecided"
        detail = f"Step {number} {how}: {weakest.read_as}. {weakest.detail}"
        return replace(weakest, read_as=read_as, detail=detail)
    proved = sum(step.verdict is Verdict.PROVED for step in steps)
    rest = "" if proved == len(steps) else ", and the others are supported"
    return Finding(
        read_as=read_as,
        verdict=weakest.verdict,
        detail=f"{proved} of {len(steps)} steps are proved{rest}.",
        checks=tuple(
            check for layer in Layer if (check := _weakest_check(steps, layer)) is not None
        ),
    )


def _weakest_check(steps: Sequence[Finding], layer: Layer) -> Check | None:
    """A layer's weakest check among the steps; `proved` only if it proved every one of them."""
    own = [(i, c) for i, step in enumerate(steps, 1) for c in step.checks if c.layer is layer]
    if not own:
        return None
    number, check = min(own, key=lambda pair: _WEAKEST_FIRST.index(pair[1].verdict))
    if check.verdict is not Verdict.PROVED:
        return replace(check, detail=f"Step {number}: {check.detail}")
    if len(own) < len(steps):
        detail = f"It proves {len(own)} of the {len(steps)} steps."
        return replace(check, verdict=Verdict.UNDECIDED, detail=detail, steps=())
    methods = ", ".join(dict.fromkeys(c.method for _, c in own))
    trusts = tuple(dict.fromkeys(name for _, c in own for name in c.trusts))
    lines = tuple(f"Step {i}: {line}" for i, c in own for line in c.steps)
    return replace(check, method=methods, detail="", steps=lines, trusts=trusts)
