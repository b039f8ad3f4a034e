"""Means under named laws in `derive` and `eval`."""

from collections.abc import Iterable

import sympy as sp

from proofs_checks.engine.driver import solve
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.laws.reduction import NO_MEAN, Reduction
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.statements import Comparison, Obligation, Problem
from symbolic.laws.variables import MEANS, variables

_SECONDS = 20.0


def without_means(
    expression: sp.Expr, conditions: Iterable[sp.Basic], obligations: Iterable[Obligation] = ()
) -> tuple[sp.Expr, tuple[Obligation, ...]]:
    """A formula, or totals against densities, and what they need in order to have a value."""
    if variables(expression):
        raise InputError("This is random, so it has no one value.", "Take its mean(...).")
    problem = Problem(
        statement=Comparison(expression, sp.S.Zero, "=="),
        assumptions=tuple(conditions),
        obligations=tuple(obligations),
    )
    budget = Budget.of(_SECONDS)
    reduction = Reduction(Inquiry(problem=problem, budget=budget, solve=solve), budget)
    try:
        reduced, reason = attempt(reduction.problem, _SECONDS), ""
    except OutOfReach as obstacle:
        reduced, reason = None, str(obstacle)
    if sp.false in reduction.needed:
        raise InputError(f"This is {NO_MEAN}.", "Change the expression, or a parameter of a law.")
    if reduced is None or reduced.statement.has(*MEANS):
        raise InputError(
            reason or "No formula was found for a mean.",
            "Give each random name a law, or test a bound on the mean with `phicurve check`.",
        )
    return reduced.statement.left, reduced.obligations
