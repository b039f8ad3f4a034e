"""The one driver: it runs the methods of the list on a problem, and gives each its time."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pkgutil import resolve_name

from proofs_checks.kernel.evidence import Evidence, Stuck
from proofs_checks.methods.inquiry import Inquiry, Method, Restated, Theory
from proofs_checks.methods.listing import METHODS
from symbolic.core.budget import Budget
from symbolic.core.errors import RAISE_FAULTS, InputError, OutOfReach, fault_text
from symbolic.core.statements import Problem


def solve(problem: Problem, budget: Budget, theory: Theory | None = None) -> Iterator[Evidence]:
    """All that the methods find, as they find it. They stop once one has decided.

    >>> from proofs_checks.kernel.evidence import strongest
    >>> from symbolic.meaning.reading import read_problem
    >>> strongest(solve(read_problem("x^2 + 1 > 2*x"), Budget.of(10))).sample.point
    {x: 1}
    """
    inquiry = Inquiry(problem=problem, budget=budget, solve=solve, theory=theory)
    is_restated = False
    for method in METHODS:
        is_wanted = method.cross_check or not (is_restated or inquiry.is_decided)
        if is_wanted and (budget.searching or not method.searches) and method.applies(inquiry):
            seconds = min(
                method.cost.seconds * budget.scale, method.cost.fraction * budget.remaining
            )
            share = budget.at_most(seconds)
            for found in _run(method, inquiry, share):
                if isinstance(found, Restated):
                    is_restated = True
                    restated = map(found.back, solve(found.problem, share))
                    yield from (_noted(evidence, method, inquiry) for evidence in restated)
                else:
                    yield _noted(found, method, inquiry)
            if method.last_word:
                return


def _noted(evidence: Evidence, method: Method, inquiry: Inquiry) -> Evidence:
    layer, name = evidence.layer or method.layer, evidence.method or method.name
    inquiry.found.append(replace(evidence, layer=layer, method=name))
    return inquiry.found[-1]


def _run(method: Method, inquiry: Inquiry, budget: Budget) -> Iterator[Evidence | Restated]:
    """A fault in one method is reported as such, and does not stop the others."""
    try:
        yield from resolve_name(f"proofs_checks.{method.run}")(inquiry, budget)
    except OutOfReach as obstacle:
        if str(obstacle):
            yield Stuck(detail=str(obstacle))
    except InputError:
        raise
    except Exception as error:
        if os.environ.get(RAISE_FAULTS):
            raise
        yield Stuck(method="fault", detail=fault_text(error))
