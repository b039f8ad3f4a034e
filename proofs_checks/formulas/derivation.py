"""What `derive` returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Line:
    """Words, a formula, or both. The formula is in the claim language and in LaTeX."""

    text: str
    formula: str = ""
    latex: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.formula}".strip()


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """The `results`, the equations `where` their names are defined, and the `steps` to them.

    `expressions` holds the results as sympy expressions, by the names that the code gives them.
    `latex` has the results and their definitions as the content of one display.
    `str()` of it is the output in the `format` that was asked for.
    """

    results: tuple[Line, ...]
    where: tuple[Line, ...]
    steps: tuple[Line, ...]
    expressions: Mapping[str, Any]
    latex: str = ""
    format: str = "text"
    code: str | None = None

    def _repr_latex_(self) -> str | None:
        return f"$$\n{self.latex}\n$$" if self.code is None else None

    def __str__(self) -> str:
        if self.format != "text":
            return self.latex if self.code is None else self.code.rstrip()
        steps = [f"  {number}. {step}" for number, step in enumerate(self.steps, start=1)]
        results = [f"{r.text}:\n  {r.formula}" if r.text else r.formula for r in self.results]
        where = [f"  {line}" for line in self.where]
        return "\n".join(
            [
                *(["Steps", *steps, ""] if steps else []),
                *results,
                *(["where", *where] if where else []),
            ]
        )

    def as_dict(self) -> dict[str, Any]:
        parts = {"results": self.results, "where": self.where, "steps": self.steps}
        lines = {key: [asdict(line) for line in part] for key, part in parts.items()}
        return {**lines, "format": self.format, "output": str(self)}
