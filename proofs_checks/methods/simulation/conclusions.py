"""Put the findings of all settings into one piece of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numeric.simulation.experiment import UndefinedOnDraw
from proofs_checks.kernel.evidence import Evidence, Exclusion, Hole, Stuck, Support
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


def conclude(
    campaigns: Sequence[Campaign], refuting: Campaign | None, method: Yardstick
) -> Evidence:
    looked = [campaign for campaign in campaigns if campaign.finding]
    skipped = [campaign for campaign in campaigns if campaign.obstacle and not campaign.finding]
    found: Evidence
    if refuting and refuting.finding:
        found = _excluded(refuting, refuting.finding, method)
        looked.sort(key=lambda campaign: campaign is not refuting)
    elif holes := [c for c in campaigns if isinstance(c.obstacle, UndefinedOnDraw)]:
        found = Hole(holes[0].subject.witness, detail=str(holes[0].obstacle))
    elif not looked:
        obstacles = [campaign.obstacle for campaign in skipped]
        found = Stuck(detail=str(max(obstacles, key=lambda o: isinstance(o, HeavyTails))))
    else:
        kind, detail = _weigh(looked, method)
        found = kind(detail=detail)
    return replace(
        found,
        method=method.name,
        measurements=tuple(c.finding.measurement for c in looked if c.finding),
        hints=tuple(f"Not simulated at {c.subject.label}. {c.obstacle}" for c in skipped if looked),
    )


def _excluded(campaign: Campaign, look: Look, method: Yardstick) -> Exclusion:
    detail = f"Simulation excludes the claim: {method.gap(look)} (seed {campaign.subject.seed})."
    sides = f"{look.left:.5g}", f"{look.right:.5g}"
    return Exclusion(campaign.subject.witness, sides, detail=f"{detail} {look.remark}".strip())


def _weigh(campaigns: Sequence[Campaign], method: Yardstick) -> tuple[type[Support | Stuck], str]:
    for campaign in campaigns:
        if (
            campaign.finding
            and not campaign.agrees
            and (campaign.finding.telling or len(campaigns) == 1)
        ):
            reason = campaign.finding.remark or "That is neither noise nor a refutation."
            advice = campaign.obstacle or "Try a higher effort."
            gap = method.gap(campaign.finding)
            return Stuck, f"At {campaign.subject.label}, {gap}. {reason} {advice}"
    agreeing = [campaign.finding for campaign in campaigns if campaign.finding and campaign.agrees]
    if not agreeing:
        return Stuck, "The measured values have not settled. Try a higher effort."
    sharp = [finding for finding in agreeing if finding.blur <= method.weakest]
    if not sharp:
        least = min(finding.blur for finding in agreeing)
        hidden = f"an error of {method.error(least)}" if least < 100 else "a difference"
        return Stuck, f"The noise could hide {hidden}. Try a higher effort."
    where = f"{len(sharp)} setting{'s' * (len(sharp) > 1)} (seed {campaigns[0].subject.seed})"
    if all(finding.blur == 0 for finding in sharp):
        return Support, f"Holds with room to spare in {where}."
    least = min(finding.measurement.resolution for finding in sharp)
    return (
        Support,
        f"Agrees in {where}; an error of {method.error(least)} would have been refuted.",
    )
