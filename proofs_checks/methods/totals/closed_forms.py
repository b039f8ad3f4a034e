"""The value of an expression with limits, sums and integrals, as a formula."""

from collections.abc import Iterable

import sympy as sp

from proofs_checks.methods.totals.confirmation import library_agrees, points_in, record_agrees
from symbolic.algebra.constraints import brief
from symbolic.asymptotics.cases import Case, explore, tidy
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Cases
from symbolic.totals.elimination import BINDERS, Eliminator

_POINTS = 2


def closed_form(
    expression: sp.Expr, assumptions: Iterable[sp.Basic], budget: Budget
) -> tuple[sp.Expr, tuple[str, ...]] | None:
    """A formula without binders that is valid on the whole domain, and the steps to it.

    None unless every case of the parameters has one that enclosures confirm.

    >>> x, a = sp.symbols("x a", real=True)
    >>> closed_form(sp.Integral(x**a, (x, 0, 1)), [], Budget.of(20))[0]
    Piecewise((1/(a + 1), a > -1), (oo, True))
    """
    conditions = tuple(assumptions)
    parameters = frozenset(sp.Tuple(expression, *conditions).free_symbols)

    def work(case: Case) -> tuple[sp.Expr, Eliminator]:
        record = Eliminator(library_agrees)
        value = attempt(lambda: record.side(expression, case), budget.remaining)
        if value is None or value.has(*BINDERS):
            raise OutOfReach("a closed form")
        return value, record

    regions: dict[sp.Expr, sp.Basic] = {}
    steps: list[str] = []
    for case, result in explore(
        Case(conditions=conditions, parameters=parameters, budget=budget), work
    ):
        if isinstance(result, OutOfReach):
            return None
        value, record = result
        answers = [record_agrees(record, point, case) for point in points_in(case, _POINTS)]
        if False in answers or True not in answers:
            return None
        value = min(value, tidy(value), key=sp.count_ops) if value.is_finite is not False else value
        regions[value] = regions.get(value, sp.false) | sp.And(*case.readable_splits)
        place = f"Where {' and '.join(map(brief, case.readable_splits))}: " if case.splits else ""
        steps += (place + fact for fact in record.facts)
    if not regions:
        return None
    *earlier, (last, _) = sorted(regions.items(), key=lambda item: bool(item[0].is_infinite))
    return Cases(*earlier, (last, True)), tuple(steps)
