"""Is the claim defined on its whole domain? Prove so, or find a point where it is not."""

from collections.abc import Iterable

import sympy as sp

from numeric.sampling.region import Region
from numeric.sampling.search import Search
from numeric.sampling.shrinking import shrink
from proofs_checks.methods.comparisons.goals import Goal, goals_of
from proofs_checks.methods.comparisons.prover import Prover
from symbolic.algebra.constraints import SIGNS_OF
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.statements import Obligation, OpenObligation, Point, Problem

_POINTS = 40
_SECONDS_EACH = 1.5


def first_gap(
    obligations: Iterable[Obligation],
    domain: Domain,
    prover: Prover,
    budget: Budget,
    *,
    sizes: frozenset[sp.Symbol] = frozenset(),
) -> OpenObligation | None:
    """None if every obligation is proved; else a broken one if any is, or an open one."""
    open_gap = None
    for obligation in obligations:
        local = Domain.of((), obligation.bound).constraints
        given = (
            domain.assuming(*obligation.given).where(*local)
            if local or obligation.given
            else domain
        )
        if _evident(obligation.condition, given):
            continue
        for goal in goals_of(obligation.condition, given):
            if prover.quickly(goal, budget) is not None:
                continue
            point = _breach(goal, obligation, prover.leads, sizes, budget.at_most(_SECONDS_EACH))
            if point is not None:
                return OpenObligation(obligation, point)
            if open_gap is None and prover.prove(goal, budget.at_most(_SECONDS_EACH)) is None:
                open_gap = OpenObligation(obligation)
    return open_gap


def _evident(condition: sp.Basic, domain: Domain) -> bool:
    if isinstance(condition, sp.Or | sp.And):
        combine = any if isinstance(condition, sp.Or) else all
        return combine(_evident(part, domain) for part in condition.args)
    if not condition.is_Relational or condition.has(sp.oo, -sp.oo):
        return condition is sp.true
    return domain.signs(condition.lhs - condition.rhs) <= SIGNS_OF[condition.rel_op]


def _breach(
    goal: Goal,
    obligation: Obligation,
    leads: list[Point],
    sizes: frozenset[sp.Symbol],
    budget: Budget,
) -> Point | None:
    """A point where the obligation fails. A single one does no harm to a limit or an integral."""
    if obligation.near or obligation.almost_everywhere:
        return None
    comparison = goal.claim.comparison
    search = Search(Problem(statement=comparison), budget, Region(goal.domain, goal.symbols, sizes))
    for lead in leads[-1:]:
        search.follow(lead)
    if search.sample(_POINTS, budget) is None and search.visit_landmarks(budget) is None:
        search.refine(2, budget)
    return None if search.witness is None else shrink(search, search.witness, budget)
