"""How hard a method may try."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum


class Effort(StrEnum):
    QUICK = "quick"
    NORMAL = "normal"
    THOROUGH = "thorough"


_SCALES = {Effort.QUICK: 0.3, Effort.NORMAL: 1.0, Effort.THOROUGH: 6.0}


@dataclass(frozen=True, kw_only=True)
class Budget:
    """A seed, an effort and a soft deadline, which methods poll.

    The deadline is in processor time, so that a busy machine gives the same verdicts.
    The hard limit on the wall clock belongs to the worker that runs the claim.
    `claims` is the number of claims in the run, over which a statistical test spreads its risk.
    Unless it is `searching`, no sample point stands between a false claim and the provers.
    """

    deadline: float
    seed: int = 0
    effort: Effort = Effort.NORMAL
    claims: int = 1
    searching: bool = True

    @staticmethod
    def of(
        seconds: float, *, seed: int = 0, effort: Effort = Effort.NORMAL, claims: int = 1
    ) -> "Budget":
        deadline = time.process_time() + seconds
        return Budget(deadline=deadline, seed=seed, effort=effort, claims=claims)

    @property
    def scale(self) -> float:
        """How much the effort multiplies the points tried and the seconds spent."""
        return _SCALES[self.effort]

    @property
    def remaining(self) -> float:
        return max(0.0, self.deadline - time.process_time())

    @property
    def spent(self) -> bool:
        return self.remaining == 0

    def at_most(self, seconds: float) -> "Budget":
        """A share for one method: `seconds` from now, or what is left if that is less."""
        return replace(self, deadline=min(self.deadline, time.process_time() + seconds))
