"""What the arguments about sums share: proving a lemma, and seeing a claim as linear in totals."""

from collections.abc import Iterable

import sympy as sp

from numeric.sampling.search import Search
from proofs_checks.methods.comparisons.side_conditions import proof_of
from symbolic.algebra.constraints import OPERATOR_OF, Constraint
from symbolic.asymptotics.cases import TOTALS
from symbolic.asymptotics.jumps import jumps
from symbolic.core.budget import Budget
from symbolic.core.proofs import Step, no_points
from symbolic.core.statements import Comparison, Problem

_POINTS = 25
_SECONDS = 3.0


def lemma(goal: Constraint, conditions: Iterable[sp.Basic], budget: Budget) -> Step | None:
    """A proof of a lemma. Most lemmas tried are false, so a search goes first."""
    assumptions = tuple(conditions)
    if sp.false in assumptions:
        return no_points()
    if budget.spent or goal.expr.has(sp.zoo, sp.nan):
        return None
    comparison = Comparison(goal.expr, sp.S.Zero, OPERATOR_OF[goal.signs])
    search = Search(Problem(statement=comparison, assumptions=assumptions), budget)
    if search.sample(_POINTS, budget.at_most(0.3)) is not None or search.undefined_at:
        return None
    return proof_of(comparison, assumptions, budget.at_most(_SECONDS))


def all_of(proofs: Iterable[Step | None]) -> tuple[Step, ...] | None:
    """The proofs, unless one is missing; those after it are not attempted."""
    found = []
    for proof in proofs:
        if proof is None:
            return None
        found.append(proof)
    return tuple(found)


def outermost_totals(expression: sp.Basic) -> list[sp.Expr]:
    if isinstance(expression, TOTALS):
        return [expression]
    return list(dict.fromkeys(t for part in expression.args for t in outermost_totals(part)))


def linear_parts(
    expression: sp.Expr, totals: list[sp.Expr]
) -> tuple[dict[sp.Expr, sp.Expr], sp.Expr] | None:
    """The coefficient of each total and the rest, if the expression is linear in them."""
    names = {total: sp.Dummy(real=True) for total in totals}
    plain = expression.xreplace(names)
    coefficients = {total: plain.diff(name) for total, name in names.items()}
    if any(jumps(plain, name) for name in names.values()):
        return None
    if not totals or sp.Tuple(*coefficients.values()).has(*names.values()):
        return None
    return coefficients, plain.xreplace(dict.fromkeys(names.values(), sp.S.Zero))
