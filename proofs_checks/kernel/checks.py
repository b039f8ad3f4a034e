"""Verdicts and the checks behind them, as users see them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NoReturn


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
    `relies_on` lists written arguments that the check uses but did not itself certify, and
    `trusts` the oracles of its proof. `routes` are the evaluators that rechecked its witness.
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
    trusts: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()

    def __bool__(self) -> NoReturn:
        raise TypeError("A Check is not true or false; compare its .verdict.")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """The verdict on one relation, with one check for each layer that applies."""

    read_as: str
    verdict: Verdict
    detail: str
    checks: tuple[Check, ...] = ()

    def __bool__(self) -> NoReturn:
        raise TypeError("A result has more than two outcomes; compare its .verdict.")

    @property
    def refutation(self) -> Check | None:
        """The check that refutes, an exact one before a statistical one."""
        refuting = (check for check in self.checks if check.verdict is Verdict.REFUTED)
        ranked = sorted(refuting, key=lambda c: (bool(c.measurements), c.witness is None))
        return ranked[0] if ranked and self.verdict is Verdict.REFUTED else None

    @property
    def witness(self) -> Mapping[str, str] | None:
        return None if self.refutation is None else self.refutation.witness

    @property
    def undefined_at(self) -> Mapping[str, str] | None:
        return next((c.undefined_at for c in self.checks if c.undefined_at is not None), None)

    def as_dict(self) -> dict[str, Any]:
        refutation = self.refutation
        return {
            "verdict": self.verdict,
            "read_as": self.read_as,
            "detail": self.detail,
            "witness": self.witness,
            "left": None if refutation is None else refutation.left,
            "right": None if refutation is None else refutation.right,
            "undefined_at": self.undefined_at,
            "trusts": list(dict.fromkeys(name for check in self.checks for name in check.trusts)),
            "checks": [asdict(check) for check in self.checks],
        }
