"""The outcome of checking a paper."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NoReturn

from proofs_checks.claims.results import AS_EXPECTED, NOT_AS_EXPECTED


class Status(StrEnum):
    REFUTED = "refuted"
    SUSPECT = "suspect"
    PROVED = "proved"
    SUPPORTED = "supported"
    CONDITIONAL = "conditional"
    DEFINITION = "definition"
    OPEN = "open"
    UNREAD = "unread"

    @property
    def is_alarm(self) -> bool:
        return self in (Status.REFUTED, Status.SUSPECT)

    @property
    def is_verified(self) -> bool:
        return self in (Status.PROVED, Status.SUPPORTED, Status.CONDITIONAL)


@dataclass(frozen=True)
class Use:
    """A fact, and where the paper states it."""

    file: str
    line: int
    read_as: str


@dataclass(frozen=True)
class Notice:
    """A fault in the sources, such as a missing file."""

    file: str
    line: int
    detail: str


@dataclass(frozen=True, kw_only=True)
class Step:
    """One relation between two sides. `line` is that of its sign.

    `expanded` is its LaTeX without the paper's macros, and `claim` the table of a claims file
    that was decided for it.
    """

    file: str
    line: int
    inline: bool
    latex: str
    status: Status
    read_as: str | None = None
    uses: tuple[Use, ...] = ()
    witness: Mapping[str, str] | None = None
    repair: str | None = None
    detail: str = ""
    expanded: str = field(default="", repr=False)
    claim: Mapping[str, Any] | None = field(default=None, repr=False)

    def as_dict(self) -> dict[str, Any]:
        hidden = ("expanded", "claim")
        own = {key: value for key, value in vars(self).items() if key not in hidden}
        return own | {"uses": [asdict(use) for use in self.uses]}


@dataclass(frozen=True, kw_only=True, repr=False)
class Paper:
    """Every step in the order of the paper. If `interrupted`, those not reached are `open`."""

    main: str
    steps: tuple[Step, ...]
    problems: tuple[Notice, ...] = ()
    interrupted: bool = False
    inputs: tuple[Path, ...] = ()

    def __bool__(self) -> NoReturn:
        raise TypeError("A paper is not true or false; look at its .alarms.")

    def __repr__(self) -> str:
        return f"<Paper {self.main!r}: {len(self.steps)} steps, {len(self.alarms)} alarms>"

    @property
    def alarms(self) -> tuple[Step, ...]:
        """The steps that are `suspect` or `refuted`."""
        return tuple(step for step in self.steps if step.status.is_alarm)

    @property
    def exit_status(self) -> int:
        return NOT_AS_EXPECTED if self.alarms else AS_EXPECTED

    @property
    def summary(self) -> list[str]:
        """How much was checked, in sentences."""
        lines = []
        for inline, place in ((False, "in displays"), (True, "in the text")):
            counts = Counter(step.status for step in self.steps if step.inline is inline)
            listed = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
            if total := counts.total():
                lines.append(f"{total} step{'s' * (total != 1)} {place}: {listed}.")
        if not lines:
            return ["No formula with a relation was found, so nothing was checked."]
        verified = sum(step.status in (Status.PROVED, Status.SUPPORTED) for step in self.steps)
        unchecked = sum(step.status in (Status.OPEN, Status.UNREAD) for step in self.steps)
        return [
            *lines,
            f"Checked to hold, given the facts that they use: {verified} of {len(self.steps)}."
            f" Not checked either way: {unchecked}.",
        ]

    def as_dict(self) -> dict[str, Any]:
        return {
            "steps": [step.as_dict() for step in self.steps],
            "problems": [asdict(problem) for problem in self.problems],
            **({"interrupted": True} if self.interrupted else {}),
        }
