"""What one method found out. Every layer reports in these terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NoReturn


class Verdict(StrEnum):
    PROVED = "proved"
    SUPPORTED = "supported"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    INVALID = "invalid"


class Layer(StrEnum):
    SYMBOLIC = "symbolic"
    PRECISION = "precision"
    SIMULATION = "simulation"


@dataclass(frozen=True, kw_only=True)
class Rung:
    """One size of a simulation's ladder: the measured side against the predicted one."""

    growth: int
    trials: int
    measured: float
    stderr: float
    predicted: float


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """A simulation's evidence in one setting.

    `gap` is the relative gap between the two sides, extrapolated to infinite size.
    `resolution` is the smallest relative error that the run would have refuted.
    """

    setting: str
    seed: int
    gap: float
    stderr: float
    resolution: float
    rungs: tuple[Rung, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Check:
    """The finding of one layer. It holds only text and numbers, so it can be stored and sent.

    `detail` is one sentence for the user; when undecided, the reason and what to try.
    `witness` maps names to exact values in the claim language; `left` and `right` are the two
    sides there. `undefined_at` names a point of the domain where the claim has no value.
    `relies_on` lists written arguments that the check uses but did not itself certify.
    """

    layer: Layer
    verdict: Verdict
    method: str
    detail: str = ""
    steps: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    left: str | None = None
    right: str | None = None
    undefined_at: Mapping[str, str] | None = None
    points: int | None = None
    digits: int | None = None
    measurements: tuple[Measurement, ...] = ()
    hints: tuple[str, ...] = ()
    relies_on: tuple[str, ...] = ()

    def __bool__(self) -> NoReturn:
        raise TypeError("A Check is not true or false; compare its .verdict.")
