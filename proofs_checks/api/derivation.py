"""`derive`: closed forms, their steps, and LaTeX or code for them."""

from collections.abc import Sequence
from typing import Unpack, cast

from proofs_checks.claims.claim import Run
from proofs_checks.claims.setup import Setup, SetupOptions, texts, with_facts_of
from proofs_checks.formulas.derivation import Derivation
from proofs_checks.running.runner import run_task
from symbolic.core.errors import InputError, suggest

FORMATS = ("text", "latex", "sympy", "numpy", "mpmath", "c", "julia", "matlab")
_TASKS = "proofs_checks.formulas.derivations"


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
