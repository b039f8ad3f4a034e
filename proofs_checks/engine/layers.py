"""Which methods a problem goes to. Each yields checks; a later one of a layer is the better."""

import os
import traceback
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from proofs_checks.kernel.checks import Check, Layer, Verdict
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.statements import Problem, Rate

_DECISIVE = (Verdict.PROVED, Verdict.REFUTED)


def scalar_checks(problem: Problem, budget: Budget) -> Iterator[Check]:
    """The symbolic and precision layers, for a problem in real numbers alone."""
    from proofs_checks.methods.integers import ladder as series

    if series.handles(problem):
        found = list(series.decide(problem, budget))
        yield from found
        if any(check.verdict in _DECISIVE for check in found):
            return
    statement = problem.statement
    if isinstance(statement, Rate) or statement.has(sp.Limit, sp.Sum, sp.Product, sp.Integral):
        from proofs_checks.methods.totals.ladder import decide
    else:
        from proofs_checks.methods.comparisons.ladder import decide
    yield from decide(problem, budget)


def guarded(layer: Layer, checks: Iterator[Check]) -> Iterator[Check]:
    """A library's failure must neither become a verdict nor stop the other layers."""
    try:
        yield from checks
    except InputError:
        raise
    except Exception as error:
        if os.environ.get("PHICURVE_TRACEBACK"):
            traceback.print_exc()
        detail = f"A method failed ({type(error).__name__}: {error}). Try rewriting the claim."
        yield Check(layer=layer, verdict=Verdict.UNDECIDED, method="none", detail=detail)


def relying(checks: Iterator[Check], arguments: tuple[str, ...]) -> Iterator[Check]:
    for check in checks:
        yield replace(check, relies_on=(*check.relies_on, *arguments))
