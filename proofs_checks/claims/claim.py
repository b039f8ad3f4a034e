"""A claim, and how hard to try it."""

from dataclasses import dataclass, field
from typing import TypedDict

from proofs_checks.claims.setup import Setup
from proofs_checks.kernel.checks import Verdict
from symbolic.core.budget import Effort
from symbolic.core.errors import InputError, suggest

EXPECTATIONS = {
    "holds": (Verdict.PROVED, Verdict.SUPPORTED),
    "proved": (Verdict.PROVED,),
    "refuted": (Verdict.REFUTED,),
}
DEFAULT_TIMEOUTS = {Effort.QUICK: 20.0, Effort.NORMAL: 60.0, Effort.THOROUGH: 300.0}
_LONGEST_TIMEOUT = 1e6


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement to check: one text, or the `steps` of a proof.

    A step that begins with a relation continues from the last side of the step before.
    `place` says where the claim was read, and `fault` why it could not be.
    """

    name: str
    steps: tuple[str, ...]
    setup: Setup = field(default_factory=Setup)
    expect: str = "holds"
    source: str = ""
    note: str = ""
    place: str = ""
    fault: str = ""

    def __post_init__(self) -> None:
        if self.expect not in EXPECTATIONS:
            raise InputError(
                f"'{self.expect}' is not an expectation.",
                suggest(self.expect, EXPECTATIONS),
                "expect",
            )
        if not (self.steps or self.fault):
            raise InputError("There is nothing to check.", "Give a claim or at least one step.")

    @property
    def text(self) -> str:
        return "\n".join(self.steps)


class RunOptions(TypedDict, total=False):
    """The keyword arguments that say how to run claims. See `Run`."""

    seed: int
    effort: str
    timeout: float | None
    jobs: int | None
    scheduler: str | None


@dataclass(frozen=True, kw_only=True)
class Run:
    """`timeout` is the hard limit on each claim, in seconds; `jobs=None` uses every core.

    `scheduler` is the address of a Dask cluster. `claims` is how many the run holds, over which
    simulation spreads its risk of a false alarm. `hints` asks for help with refuted claims.
    Tests turn `searching` off, so that a false claim meets the provers.
    """

    seed: int = 0
    effort: Effort = Effort.NORMAL
    timeout: float = DEFAULT_TIMEOUTS[Effort.NORMAL]
    jobs: int | None = None
    scheduler: str | None = None
    claims: int = 1
    hints: bool = True
    searching: bool = True

    @staticmethod
    def of(
        *,
        seed: int = 0,
        effort: str = "normal",
        timeout: float | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> "Run":
        if effort not in list(Effort):
            raise InputError(f"There is no effort '{effort}'.", suggest(effort, Effort), "effort")
        if not isinstance(seed, int) or seed < 0:
            raise InputError(f"{seed!r} is not a seed.", "Give a whole number >= 0.", "seed")
        if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
            fix = f"Give seconds, above 0 and at most {_LONGEST_TIMEOUT:,.0f}."
            raise InputError(f"{timeout!r} is not a time limit.", fix, "timeout")
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"{jobs!r} workers cannot run.", "Give 1 or more.", "jobs")
        return Run(
            seed=seed,
            effort=Effort(effort),
            timeout=timeout or DEFAULT_TIMEOUTS[Effort(effort)],
            jobs=None if jobs == -1 else jobs,
            scheduler=scheduler,
        )
