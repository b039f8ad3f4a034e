"""Claims about several whole numbers, each with a short range, decided case by case."""

import math
from collections.abc import Sequence
from itertools import product

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Unsupported
from numeric.series.ranges import range_of
from numeric.series.values import SERIES_RULES
from proofs_checks.kernel.evidence import Evidence, Proof
from proofs_checks.methods.integers.comparisons import witness
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Point

_MOST_CASES = 5000


def cases_of(claim: Comparison, assumptions: Sequence[sp.Basic]) -> list[Point] | None:
    """Every point of a box around the domain, if it has two sides or more and few points."""
    symbols = sorted(claim.free_symbols, key=sp.default_sort_key)
    spans = [range_of(symbol, assumptions) for symbol in symbols]
    count = math.prod(span.high - span.low + 1 for span in spans)
    if len(symbols) < 2 or not all(s.is_integer for s in symbols) or not 0 < count <= _MOST_CASES:
        return None
    values = product(*(sp.Range(span.low, span.high + 1) for span in spans))
    return [dict(zip(symbols, point, strict=True)) for point in values]


def decide_cases(
    claim: Comparison, assumptions: Sequence[sp.Basic], cases: Sequence[Point], budget: Budget
) -> Evidence:
    count = 0
    for point in cases:
        met = [truth(a, point) for a in assumptions if a.free_symbols & claim.free_symbols]
        if False in met:
            continue
        holds = truth(claim, point, rules=SERIES_RULES)
        if holds is False and all(met):
            return witness(point)
        if not holds or budget.spent:
            raise Unsupported("a case could not be decided")
        count += 1
    detail = f"It holds in each of the {count} cases."
    return Proof(Step(Rule.ENUMERATE, None), method="enclosures of every case", detail=detail)
