"""What has changed between a snapshot and the present formulas and verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from proofs_checks.claims.claim import Claim, Run
from proofs_checks.claims.setup import Setup
from proofs_checks.claims.wording import point_text, witness_lines
from proofs_checks.kernel.checks import Verdict
from proofs_checks.running.runner import run_claim, run_task
from proofs_checks.snapshots.storage import RecordedClaim, RecordedFormula
from symbolic.core.errors import InputError

_VALUE_AT = "proofs_checks.snapshots.recording:value_at"
# The verdicts that are at least as strong as a recorded one, and say the same.
_NO_WEAKER = {
    Verdict.PROVED: {Verdict.PROVED},
    Verdict.SUPPORTED: {Verdict.PROVED, Verdict.SUPPORTED},
    Verdict.REFUTED: {Verdict.REFUTED},
    Verdict.UNDECIDED: {Verdict.PROVED, Verdict.SUPPORTED, Verdict.UNDECIDED},
    Verdict.INVALID: set(Verdict),
}


@dataclass(frozen=True, kw_only=True)
class Entry:
    """How one formula or claim compares with its record."""

    name: str
    passed: bool
    detail: str
    witness: Mapping[str, str] | None = None


def compare_claim(old: RecordedClaim, new: RecordedClaim, reason: str) -> Entry:
    passed = Verdict(new.verdict) in _NO_WEAKER[Verdict(old.verdict)]
    detail = (
        f"still {new.verdict}"
        if old.verdict == new.verdict
        else f"was {old.verdict}, now {new.verdict}"
    )
    if old.statement != new.statement:
        detail += f"; it used to read: {old.statement}"
    return Entry(name=old.name, passed=passed, detail=detail if passed else f"{detail}. {reason}")


def compare_formula(old: RecordedFormula, new: RecordedFormula, setup: Setup, run: Run) -> Entry:
    """First the recorded values, which also catch a change in a model; then the whole domain."""

    def failed(detail: str, witness: Mapping[str, str] | None = None) -> Entry:
        return Entry(name=old.name, passed=False, detail=detail, witness=witness)

    for reference in old.reference:
        place = f" at {point_text(reference.at)}" if reference.at else ""
        try:
            value = run_task(_VALUE_AT, new.written, setup, reference.at, run=run)
        except InputError as error:
            return failed(f"it has no value{place}: {error.rule}", reference.at)
        if value != reference.value:
            return failed(f"changed{place}: was {reference.value}, now {value}", reference.at)
    if (old.meaning, old.setup) == (new.meaning, new.setup):
        return Entry(name=old.name, passed=True, detail="unchanged")
    declared = ("model", "convention", "estimator", "designs", "matrices")
    if changed := [key for key in declared if old.setup.get(key) != new.setup.get(key)]:
        return failed(f"its {changed[0]} changed, though the recorded values did not")
    if old.setup.get("declare") != new.setup.get("declare"):
        return failed("its declarations changed")
    result = run_claim(_equality(old, new, setup.folder), replace(run, hints=False))
    if result.verdict in (Verdict.PROVED, Verdict.SUPPORTED):
        return Entry(name=old.name, passed=True, detail=f"rewritten; equality is {result.verdict}")
    if result.verdict is Verdict.REFUTED:
        lines = dict(witness_lines(result))
        place = f" at {lines['witness']}" if "witness" in lines else ""
        return failed(
            f"changed{place}: was {lines.get('left')}, now {lines.get('right')}", result.witness
        )
    return failed(f"rewritten, and not shown to be equal. {result.detail}")


def _equality(old: RecordedFormula, new: RecordedFormula, folder: Path) -> Claim:
    """The claim that the two agree on the recorded domain, each at its own fixed parameters."""
    lets = [formula.setup.get("let", {}) for formula in (old, new)]
    shared = dict(lets[0].items() & lets[1].items())
    sides = []
    for formula, own in zip((old, new), lets, strict=True):
        side = f"({formula.meaning})"
        for name in sorted(own.keys() - shared):
            side = f"at({side}, {name}, {own[name]})"
        sides.append(side)
    setup = Setup.of({**old.setup, "let": shared, "folder": folder})
    return Claim(name=old.name, steps=(" == ".join(sides),), setup=setup)
