"""Putting a claim to the engine, within a step's share of time."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from numeric.direct.interpreter import Interpreter, Valueless
from proofs_checks.claims.setup import Setup
from proofs_checks.engine.deciding import certified
from proofs_checks.kernel.checks import Check, Verdict
from proofs_checks.kernel.evidence import Witness
from proofs_checks.kernel.verdicts import finding_of, including
from proofs_checks.studies.opening import open_study
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.language.tree import Node
from symbolic.printing.from_sympy import to_tree

_FIRST_CLAIMS = {
    False: [{"claim": "x/(1 + x) <= log(1 + x)", "assume": ["x > 0"]}],
    True: [
        {"claim": "2*dot(u, v) <= norm(u)^2 + norm(v)^2", "declare": ["u, v: vector"]},
        {"claim": "A*u == u", "declare": ["A: matrix", "u: vector"]},
    ],
}


@dataclass(frozen=True)
class Answer:
    """`at` evaluates other trees at the witness."""

    verdict: Verdict
    detail: str
    witness: Mapping[str, str] | None = None
    sides: tuple[str | None, str | None] = (None, None)
    at: Interpreter | None = None

    @property
    def is_proved(self) -> bool:
        return self.verdict is Verdict.PROVED

    def truth(self, tree: Node) -> bool | None:
        """At the witness; None if that cannot be told."""
        # A variant may have names or sizes that the witness does not.
        with suppress(Valueless, InputError, LookupError, ValueError):
            return self.at.holds(tree) if self.at else None
        return None


@cache
def warm_up(has_sorts: bool) -> None:
    """Load the methods, so that no step pays for that out of its own time."""
    for table in _FIRST_CLAIMS[has_sorts]:
        answer(table, Budget.of(10))


def answer(table: Mapping[str, Any], budget: Budget) -> Answer:
    """The verdict on a table of a claims file. Time is up soon after the budget is."""
    found = [Answer(Verdict.UNDECIDED, "Time ran out.")]

    def work() -> None:
        setup = Setup.of({key: value for key, value in table.items() if key != "claim"})
        study = open_study([table["claim"]], setup)
        (link,) = study.context.links(study.trees[0])
        checks: tuple[Check, ...] = ()
        at = None
        for evidence, check in certified(link, study, budget):
            checks = including(checks, check)
            finding = finding_of("", checks)
            if isinstance(evidence, Witness) and check.verdict is Verdict.REFUTED:
                point = evidence.sample.point.items()
                values = {
                    x.name: Fraction(v.p, v.q) if v.is_Rational else to_tree(v) for x, v in point
                }
                at = Interpreter(study.context.scope, values, objects=evidence.sample.objects)
            sides = (check.left, check.right) if finding.witness is not None else (None, None)
            found[0] = Answer(finding.verdict, finding.detail, finding.witness, sides, at)

    try:
        attempt(work, 1.3 * budget.remaining)
    except InputError as error:
        return Answer(Verdict.INVALID, error.rule)
    return found[0]
