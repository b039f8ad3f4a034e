"""Spend trials in stages: a cheap look at every setting, then more where it can change the verdict.

Each stage makes fresh draws and costs four times the last. Time is nominal, computed from the
sizes, so the same seed gives the same verdict on any machine.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from numeric.simulation.experiment import Unmeasurable
from proofs_checks.kernel.checks import Measurement
from proofs_checks.methods.simulation.subject import Subject
from symbolic.core.budget import Budget, Effort

# The chance of refuting any true claim of a run, if the error bars were exact.
FALSE_ALARM = 2e-4
_STEP = 4
_FINE = 0.01


@dataclass(frozen=True, kw_only=True)
class _Pace:
    """Nominal seconds for the first look at all settings, and for the longest single stage."""

    first_look: float
    longest_to_sharpen: float
    longest_to_settle: float
    sharpness: float


_PACES = {
    Effort.QUICK: _Pace(first_look=0.1, longest_to_sharpen=0.2, longest_to_settle=2.5, sharpness=4),
    Effort.NORMAL: _Pace(first_look=0.3, longest_to_sharpen=2.5, longest_to_settle=10, sharpness=1),
    Effort.THOROUGH: _Pace(
        first_look=3, longest_to_sharpen=25, longest_to_settle=100, sharpness=0.2
    ),
}


class Agreement(IntEnum):
    AGREES = 0
    UNCLEAR = 1
    EXCLUDED = 2  # significant, but worth confirming on fresh draws
    OVERWHELMING = 3


class HeavyTails(Unmeasurable):
    """An error bar would mean nothing."""


class HeavySample(HeavyTails):
    """The sample looks heavy-tailed, which a small one sometimes does by chance."""


class OutOfTime(Unmeasurable):
    """The deadline passed during a stage."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One look at one setting. `risk` is the chance of a false alarm that it may take."""

    number: int
    seconds: float
    longest: float
    risk: float
    budget: Budget

    def reserve(self, spent: float) -> int:
        """How many further stages could follow this one, which took `spent`."""
        return max(0, math.floor(math.log(self.longest / max(spent, self.seconds), _STEP)))


@dataclass(frozen=True, kw_only=True)
class Look:
    """`blur` is the error that could hide from this look; 0 if a bound holds with room to spare.

    A look at sizes that are too small for the limit is not `telling`, for or against.
    A `lasting` doubt, once seen twice, is one that more draws would not remove.
    """

    outcome: Agreement
    measurement: Measurement
    blur: float
    seconds: float
    left: float
    right: float
    remark: str = ""
    telling: bool = True
    lasting: bool = False


Probe = Callable[[Stage], Look]


@dataclass(kw_only=True, eq=False)
class Campaign:
    """The looks at one setting so far."""

    subject: Subject
    probe: Probe
    seconds: float = 0
    looks: int = 0
    findings: list[Look] = field(default_factory=list)
    obstacle: Unmeasurable | None = None
    closed: bool = False

    @property
    def finding(self) -> Look | None:
        """The latest finding, unless heavy tails have since shown it to be worthless."""
        usable = self.findings and not isinstance(self.obstacle, HeavyTails)
        return self.findings[-1] if usable else None

    @property
    def agrees(self) -> bool:
        return self.finding is not None and self.finding.outcome is Agreement.AGREES

    @property
    def blur(self) -> float:
        return self.finding.blur if self.finding and self.agrees else math.inf

    def refutes(self, longest: float) -> bool:
        if self.finding is None or self.finding.outcome < Agreement.EXCLUDED:
            return False
        twice = len(self.findings) > 1 and self.findings[-2].outcome >= Agreement.EXCLUDED
        return self.finding.outcome is Agreement.OVERWHELMING or twice or self.seconds > longest

    def look(self, longest: float, risk: float, budget: Budget) -> None:
        stage = Stage(
            number=self.looks, seconds=self.seconds, longest=longest, risk=risk, budget=budget
        )
        self.looks += 1
        try:
            self.findings.append(self.probe(stage))
        except Unmeasurable as error:
            self.closed = not isinstance(error, HeavySample) or self.obstacle is not None
            # A traceback would keep the stage's draws alive.
            self.obstacle = error.with_traceback(None)
        else:
            self.obstacle, self.seconds = None, max(self.seconds, self.findings[-1].seconds)
            self.closed = sum(finding.lasting for finding in self.findings) > 1
        self.seconds *= _STEP


def investigate(
    campaigns: Sequence[Campaign], targets: Sequence[float], weakest: float, budget: Budget
) -> Campaign | None:
    """Look until one setting refutes the claim, which is returned, or more would not help.

    The aim is the finest of the resolutions in `targets` that is within reach. One just
    short of `weakest`, the least that supports a claim, is worth a long stage.
    """
    pace = _PACES[budget.effort]
    if campaigns[0].subject.opaque:  # its nominal cost is a cautious guess
        pace = replace(pace, longest_to_sharpen=2 * pace.longest_to_sharpen)
    longest, first = pace.longest_to_settle, pace.first_look / len(campaigns)
    if min(targets) < _FINE:  # only an experiment with very cheap draws aims so high
        first /= _STEP
    stages = 1 + math.floor(math.log(longest / first, _STEP))
    risk = FALSE_ALARM / (max(1, budget.claims) * len(campaigns) * stages)
    for campaign in campaigns:
        campaign.seconds = first
    while chosen := _next(
        campaigns, [pace.sharpness * target for target in targets], weakest, pace
    ):
        chosen.look(longest, risk, budget)
        if chosen.refutes(longest):
            return chosen
    return None


def _next(
    campaigns: Sequence[Campaign], targets: Sequence[float], weakest: float, pace: _Pace
) -> Campaign | None:
    open_ones = [i for i in campaigns if not i.closed and i.seconds <= pace.longest_to_settle]
    unsettled = [campaign for campaign in open_ones if not campaign.agrees]
    # Long stages are for a gap that may be real, and only until one setting has had them in vain.
    in_vain = any(i.finding and not i.agrees and i not in open_ones for i in campaigns)
    some_agree = any(campaign.agrees for campaign in campaigns)
    worthwhile = [
        i
        for i in unsettled
        if i.seconds <= pace.longest_to_sharpen
        or not (in_vain or (some_agree and i.finding and not i.finding.telling))
    ]
    if worthwhile:
        return min(worthwhile, key=_urgency)
    best = min(campaigns, key=lambda campaign: campaign.blur)
    # A resolution ten times finer than the present one would cost a hundred times as much.
    target = min((t for t in targets if best.blur < 10 * t), default=max(targets))
    affordable = [campaign for campaign in open_ones if campaign.seconds <= pace.longest_to_sharpen]
    nearly_enough = weakest < best.blur < 3 * weakest and best in open_ones
    if nearly_enough or (best.blur > target and best in affordable):
        return best
    # An error may show in one regime only, so no setting is left far behind.
    lagging = (i for i in affordable if i.looks == 1 and i.blur > 5 * max(targets))
    return next(lagging, None)


def _urgency(campaign: Campaign) -> tuple[bool, int, float]:
    """First every setting once, then the one closest to a refutation."""
    if campaign.finding is None:
        return campaign.looks > 0, 0, 0.0
    measured = campaign.finding.measurement
    return True, -campaign.finding.outcome, -abs(measured.gap) / (measured.stderr or math.inf)
