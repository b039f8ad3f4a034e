"""Is the claim defined on its whole domain? Prove so, or find a point where it is not."""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy as sp

from numeric.proving.goals import Goal, goals_of
from numeric.proving.prover import Prover
from numeric.proving.region import Region
from numeric.proving.search import Search
from numeric.proving.shrinking import shrink
from symbolic.budget import Budget
from symbolic.proving.constraints import SIGNS_OF
from symbolic.proving.domain import Domain
from symbolic.statements import Obligation, Point, Problem

_POINTS = 40
_SECONDS_EACH = 1.5


@dataclass(frozen=True)
class Gap:
    """An obligation that was not proved, and a point that breaks it if one was found."""

    obligation: Obligation
    point: Point | None = None


def first_gap(
    obligations: Iterable[Obligation],
    domain: Domain,
    prover: Prover,
    budget: Budget,
    *,
    sizes: frozenset[sp.Symbol] = frozenset(),
) -> Gap | None:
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
                return Gap(obligation, point)
            if open_gap is None and prover.prove(goal, budget.at_most(_SECONDS_EACH)) is None:
                open_gap = Gap(obligation)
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
