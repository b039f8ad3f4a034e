"""The outcome of checking claims."""

from collections.abc import Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NoReturn

from proofs_checks.claims.claim import EXPECTATIONS, Claim
from proofs_checks.kernel.checks import Finding, Verdict
from symbolic.core.budget import Effort
from symbolic.language.tree import Node

AS_EXPECTED, NOT_AS_EXPECTED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3
INTERRUPTED = 130
# Named by path, as reports are built on results and load only in a notebook.
_NOTEBOOK = "proofs_checks.reports.notebook"


@dataclass(frozen=True)
class Condition:
    """A let, an assumption or the like, as it was read."""

    kind: str
    text: str
    latex: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.text}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Finding):
    """The verdict on a claim. A chain or a proof also has a finding for each of its `steps`.

    `read_as` repeats the claim and `conditions` its lets, assumptions and integers, as they
    were read. `trees` and `latex` hold the claim's lines, and `quantities` the model's
    quantities that they name. `cautions` say why a refuted claim may have been misread.
    """

    claim: Claim
    conditions: tuple[Condition, ...] = ()
    steps: tuple[Finding, ...] = ()
    cautions: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    trees: tuple[Node, ...] = ()
    latex: tuple[str, ...] = ()
    quantities: tuple[str, ...] = ()
    seed: int = 0
    effort: Effort = Effort.NORMAL
    seconds: float = 0.0

    @property
    def name(self) -> str:
        return self.claim.name

    @property
    def as_expected(self) -> bool:
        return self.verdict in EXPECTATIONS[self.claim.expect]

    @property
    def needs_reason(self) -> bool:
        """Whether `detail` says more than the checks do."""
        return bool(self.steps) or self.detail not in [check.detail for check in self.checks]

    def __repr__(self) -> str:
        return f"<Result {self.name!r}: {self.verdict}, read as {self.read_as!r}>"

    def _repr_html_(self) -> str:
        return str(resolve_name(f"{_NOTEBOOK}:result_html")(self))

    @property
    def failing_step(self) -> int | None:
        """The number, from 1, of the first step that is refuted."""
        refuted = (i for i, step in enumerate(self.steps, 1) if step.verdict is Verdict.REFUTED)
        return next(refuted, None)

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **super().as_dict(),
            "claim": self.claim.text,
            "model": self.claim.setup.model_name,
            "conditions": [str(condition) for condition in self.conditions],
            "source": self.claim.source,
            "expect": self.claim.expect,
            "as_expected": self.as_expected,
            "steps": [step.as_dict() for step in self.steps],
            "failing_step": self.failing_step,
            "cautions": self.cautions,
            "hints": self.hints,
            "notes": self.notes,
            "seed": self.seed,
            "seconds": round(self.seconds, 3),
        }


@dataclass(frozen=True)
class Results:
    """The results of a run, in the order of its claims. Index by position or by name."""

    results: tuple[Result, ...]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __bool__(self) -> NoReturn:
        raise TypeError("Results are not true or false; use .as_expected.")

    def __getitem__(self, key: int | str) -> Result:
        if isinstance(key, int):
            return self.results[key]
        return {result.name: result for result in self.results}[key]

    def _repr_html_(self) -> str:
        return str(resolve_name(f"{_NOTEBOOK}:results_html")(self))

    @property
    def as_expected(self) -> bool:
        return self.exit_status == AS_EXPECTED

    @property
    def exit_status(self) -> int:
        """0: all as expected; 1: one is not; 2: one is invalid; 3: only undecided ones remain."""
        unexpected = {result.verdict for result in self.results if not result.as_expected}
        if Verdict.INVALID in unexpected:
            return BAD_INPUT
        if unexpected - {Verdict.UNDECIDED}:
            return NOT_AS_EXPECTED
        return UNDECIDED if unexpected else AS_EXPECTED

    def as_dict(self) -> dict[str, Any]:
        return {"results": [result.as_dict() for result in self.results]}
