"""A failure that lies beyond every point that a search can try."""

from contextlib import suppress

import sympy as sp

from proofs_checks.methods.comparisons.goals import Goal
from symbolic.algebra.cells import axis_of
from symbolic.algebra.domain import Domain
from symbolic.asymptotics.cases import Case, Split
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Sign
from symbolic.core.statements import Point


def fails_far_out(goal: Goal, start: Point, budget: Budget) -> sp.Symbol | None:
    """A variable, free to grow, along which the claim's margin has a limit of the wrong sign."""
    case = Case(conditions=(), parameters=frozenset(), budget=budget)
    for x in goal.symbols:
        axis = axis_of(x, goal.domain.constraints, goal.domain)
        if axis.upper or axis.unsolved or any(choice.has(x) for choice in goal.domain.choices):
            continue
        margin = goal.claim.substitute({y: value for y, value in start.items() if y != x}).expr
        with suppress(OutOfReach, Split):
            limit = limit_along(margin, Path.to(x, sp.oo), case)
            signs = Domain().signs(Sign(limit) if limit in (sp.oo, -sp.oo) else limit)
            if 0 not in signs and signs.isdisjoint(goal.claim.signs):
                return x
    return None
