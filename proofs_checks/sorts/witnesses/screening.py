"""Which variants of a refuted claim are worth an attempt at a proof."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from numeric.candidates.layout import Subject
from numeric.sampling.trial import Truth, truth_at
from proofs_checks.sorts.witnesses.search import InstanceSearch
from symbolic.core.budget import Budget
from symbolic.core.statements import Comparison, Problem
from symbolic.matrices.declared import Declared

_STAGES = 4
# An inequality that never comes this near to a tie says too little to be what was meant.
_WIDEST_LEAST_MARGIN = 0.4


def slacks(
    problem: Problem, candidates: Iterable[tuple[str, Problem]], budget: Budget
) -> Iterator[tuple[float, str, Problem]]:
    """Those that hold at the witness and at small instances, each after its mean margin."""
    search = InstanceSearch(Subject(problem), budget)
    while not (search.is_finished or budget.spent):
        search.step()
    if (witness := search.witness) is None:
        return
    for text, candidate in candidates:
        if budget.spent:
            return
        statement = candidate.statement
        if not isinstance(statement, Comparison) or _says_nothing(statement):
            continue
        found = truth_at(candidate.map(witness.exactly), witness.point, witness.rules)
        if found in (Truth.HOLDS, Truth.TIE) and (slack := _slack(candidate, budget)) is not None:
            yield slack, text, candidate


def _says_nothing(statement: Comparison) -> bool:
    """An identity may cancel as it is read, but an inequality must still speak of the names."""
    gap = statement.left - statement.right
    return statement.operator != "==" and not gap.atoms(Declared)


def _slack(candidate: Problem, budget: Budget) -> float | None:
    search, margins = InstanceSearch(Subject(candidate), budget), [np.zeros(0)]
    for stage in islice(search.stages.small(), _STAGES):
        if (scores := search.screen(stage)) is not None:
            if scores.fails_clearly.any():
                return None
            margins.append(scores.margin[scores.is_inside & ~np.isnan(scores.margin)])
    found = np.concatenate(margins)
    apart = found[found != 0]
    if not len(found) or (len(apart) and apart.min() > _WIDEST_LEAST_MARGIN):
        return None
    return float(found.mean())
