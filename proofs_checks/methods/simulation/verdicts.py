"""Put the findings of all settings into one check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numeric.simulation.experiment import UndefinedOnDraw
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.methods.simulation.stages import Campaign, HeavyTails, Look


@dataclass(frozen=True, kw_only=True)
class Yardstick:
    """A way of judging: the resolutions that it aims at, and the weakest that still supports."""

    name: str
    targets: tuple[float, ...]
    weakest: float
    in_exponents: bool = False

    def gap(self, finding: Look) -> str:
        gap, stderr = finding.measurement.gap, finding.measurement.stderr
        if self.in_exponents:
            return (
                f"the ratio of the sides moves like the size to the power {gap:.2f} ± {stderr:.2f}"
            )
        return f"the relative gap is {percent(gap, 3)} ± {percent(stderr)}"

    def error(self, size: float) -> str:
        return f"{size:.2f} in the exponent" if self.in_exponents else percent(size)


def percent(part: float, digits: int = 2) -> str:
    """
    >>> percent(0.000512), percent(12.345, 3)
    ('0.051%', '1230%')
    """
    return f"{float(f'{100 * part:.{digits}g}'):g}%"


def conclude(inquiries: Sequence[Campaign], refuting: Campaign | None, method: Yardstick) -> Check:
    findings = [inquiry.finding for inquiry in inquiries if inquiry.finding]
    skipped = [i for i in inquiries if i.obstacle and not i.finding]
    check = Check(
        layer=Layer.SIMULATION,
        verdict=Verdict.UNDECIDED,
        method=method.name,
        measurements=tuple(finding.measurement for finding in findings),
        hints=tuple(
            f"Not simulated at {i.subject.label}. {i.obstacle}" for i in skipped if findings
        ),
    )
    if refuting and refuting.finding:
        return _refuted(check, refuting, refuting.finding, method)
    for inquiry in inquiries:
        if isinstance(inquiry.obstacle, UndefinedOnDraw):
            return replace(
                check, detail=str(inquiry.obstacle), undefined_at=inquiry.subject.witness
            )
    if not findings:
        obstacles = [inquiry.obstacle for inquiry in skipped]
        return replace(check, detail=str(max(obstacles, key=lambda o: isinstance(o, HeavyTails))))
    verdict, detail = _weigh([inquiry for inquiry in inquiries if inquiry.finding], method)
    return replace(check, verdict=verdict, detail=detail)


def _refuted(check: Check, inquiry: Campaign, finding: Look, method: Yardstick) -> Check:
    others = [m for m in check.measurements if m is not finding.measurement]
    detail = f"Simulation excludes the claim: {method.gap(finding)} (seed {inquiry.subject.seed})."
    return replace(
        check,
        verdict=Verdict.REFUTED,
        detail=f"{detail} {finding.remark}".strip(),
        witness=inquiry.subject.witness,
        left=f"{finding.left:.5g}",
        right=f"{finding.right:.5g}",
        measurements=(finding.measurement, *others),
    )


def _weigh(inquiries: Sequence[Campaign], method: Yardstick) -> tuple[Verdict, str]:
    for inquiry in inquiries:
        if (
            inquiry.finding
            and not inquiry.agrees
            and (inquiry.finding.telling or len(inquiries) == 1)
        ):
            reason = inquiry.finding.remark or "That is neither noise nor a refutation."
            advice = inquiry.obstacle or "Try a higher effort."
            gap = method.gap(inquiry.finding)
            return Verdict.UNDECIDED, f"At {inquiry.subject.label}, {gap}. {reason} {advice}"
    agreeing = [inquiry.finding for inquiry in inquiries if inquiry.finding and inquiry.agrees]
    if not agreeing:
        return Verdict.UNDECIDED, "The measured values have not settled. Try a higher effort."
    sharp = [finding for finding in agreeing if finding.blur <= method.weakest]
    if not sharp:
        least = min(finding.blur for finding in agreeing)
        hidden = f"an error of {method.error(least)}" if least < 100 else "a difference"
        return Verdict.UNDECIDED, f"The noise could hide {hidden}. Try a higher effort."
    where = f"{len(sharp)} setting{'s' * (len(sharp) > 1)} (seed {inquiries[0].subject.seed})"
    if all(finding.blur == 0 for finding in sharp):
        return Verdict.SUPPORTED, f"Holds with room to spare in {where}."
    least = min(finding.measurement.resolution for finding in sharp)
    return (
        Verdict.SUPPORTED,
        f"Agrees in {where}; an error of {method.error(least)} would have been refuted.",
    )
