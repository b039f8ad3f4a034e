"""Assumptions with limits or totals, such as "this series converges", as plain conditions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import sympy as sp

from proofs_checks.kernel.evidence import restated
from proofs_checks.methods.inquiry import Inquiry, Restated
from symbolic.algebra.constraints import brief
from symbolic.asymptotics.cases import Case, explore
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach, contradiction
from symbolic.core.proofs import Rule, Step
from symbolic.totals.elimination import BINDERS
from symbolic.totals.reduction import settled_assumptions


def restate(inquiry: Inquiry, budget: Budget) -> Iterator[Restated]:
    problem = inquiry.problem
    plain = tuple(a for a in problem.assumptions if not a.has(*BINDERS))
    others = [a for a in problem.assumptions if a.has(*BINDERS)]
    root = Case(conditions=plain, parameters=frozenset(problem.symbols), budget=budget)
    work = partial(settled_assumptions, others)
    cases = attempt(lambda: list(explore(root, work)), budget.remaining / 3)
    if cases is None:
        return
    regions = []
    for case, conditions in cases:
        if isinstance(conditions, OutOfReach):
            return
        if conditions is not None:
            regions.append(sp.And(*case.splits, *conditions))
    if sp.Tuple(*regions).has(*BINDERS):
        return
    if not regions:
        raise contradiction()
    domain = sp.Or(*regions)
    how = f"{brief(sp.And(*others))} holds exactly where {brief(domain)}"
    yield Restated(
        replace(problem, assumptions=(*plain, *sp.And.make_args(domain))),
        partial(restated, step=Step(Rule.SUBSTITUTE, None, how if domain is not sp.true else "")),
    )
