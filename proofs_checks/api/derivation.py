"""`derive`: closed forms, their steps, and LaTeX or code for them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack, cast

from proofs_checks.claims.claim import Run
from proofs_checks.claims.setup import Setup, SetupOptions, texts, with_facts_of
from proofs_checks.running.runner import run_task
from symbolic.errors import InputError, suggest

FORMATS = ("text", "latex", "sympy", "numpy", "mpmath", "c", "julia", "matlab")
_TASKS = "proofs_checks.engine.derivations"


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
    `str()` of it is the output in the `format` that was asked for.
    """

    results: tuple[Line, ...]
    where: tuple[Line, ...]
    steps: tuple[Line, ...]
    expressions: Mapping[str, Any]
    format: str = "text"
    code: str | None = None

    @property
    def latex(self) -> str:
        """The results and their definitions, as the content of one display."""
        rows = [line.latex for line in (*self.results, *self.where)]
        if len(rows) == 1:
            return rows[0]
        titles = [" ".join(line.text.split()) for line in (*self.results, *self.where)]
        body = " \\\\\n".join(
            f"% {t}\n{row}" if t else row for t, row in zip(titles, rows, strict=True)
        )
        return f"\\begin{{gathered}}\n{body}\n\\end{{gathered}}"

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


def derive(
    *expressions: object,
    to: str = "text",
    relation: Sequence[object] | None = None,
    eliminate: str | None = None,
    timeout: float | None = None,
    **setup: Unpack[SetupOptions],
) -> Derivation:
    """Closed forms of expressions (by default a model's quantities), or of a `relation`.

    An expression that holds a random design stands for its deterministic equivalent. With
    `relation=("R", "N")` and `eliminate="n"`, it is the curve that the two trace as n moves.

    >>> derive("V_R", model="ridge").results[0].formula
    'V_R == df2*s2/(n - df2)'
    """
    if to not in FORMATS:
        raise InputError(f"There is no format '{to}'.", suggest(to, FORMATS), "to")
    run = Run.of(effort="thorough", timeout=timeout)
    options = with_facts_of(Setup.of(setup), expressions)
    if relation is None and eliminate is None:
        asked = texts(expressions, "expression")
        return cast(
            Derivation, run_task(f"{_TASKS}:derive_expressions", asked, options, to, run=run)
        )
    pair = texts(relation or (), "relation")
    if expressions or len(pair) != 2 or eliminate is None:
        raise InputError(
            "A relation takes two quantities and one parameter, and no other expression.",
            "Write --relation R N --eliminate n.",
        )
    return cast(
        Derivation, run_task(f"{_TASKS}:derive_relation", pair, eliminate, options, to, run=run)
    )
