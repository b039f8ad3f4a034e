"""The method for claims about unknown functions."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from proofs_checks.kernel.evidence import Evidence
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import completed
from proofs_checks.sorts.vectors.facts import by_algebra
from proofs_checks.sorts.vectors.methods import by_norms
from proofs_checks.sorts.vectors.multipliers import by_multipliers
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.polynomials import Intractable
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.functions.tables import Tables
from symbolic.vectors.gram import GramProblem, Vectors
from symbolic.vectors.moments import with_moments

_DEFINING = "Take the inequalities that define each function's class, at the points that occur"
_TIGHT = "Take the interpolation inequalities of each function's class, at the points that occur"
# With more points than this, the defining inequalities are not tried on their own.
_FEW_POINTS = 4


def by_interpolation(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    if proof := attempt(lambda: _proof(inquiry, budget), budget.remaining):
        yield completed(inquiry, proof)


def _proof(inquiry: Inquiry, budget: Budget) -> Step | None:
    with suppress(Intractable):
        tables = Tables(Constraint.of(inquiry.problem.statement), inquiry.problem.assumptions)
        tried = []
        for text, vectors in _versions(tables):
            tried.append((text, vectors))
            proof = by_multipliers(_linear(tables, vectors), budget.at_most(budget.remaining * 0.7))
            if proof is not None:
                return Step(Rule.SUBSTITUTE, None, text, (proof,))
        for k, (text, vectors) in enumerate(tried):
            share = budget.at_most(budget.remaining / (len(tried) - k))
            proof = by_algebra(vectors.goal, vectors.assumptions, share)
            if proof := proof or by_norms(inquiry, vectors, share):
                return Step(Rule.SUBSTITUTE, None, text, (proof,))
    return None


def _versions(tables: Tables) -> Iterator[tuple[str, Vectors]]:
    """The claim about vectors, with ever more facts."""
    is_smooth = any("smooth" in table.traits for table in tables.tables.values())
    if len(tables.values) <= _FEW_POINTS or not is_smooth:
        yield _DEFINING, Vectors(tables.goal, tables.facts(tight=False), tables.values)
    if is_smooth:
        yield _TIGHT, Vectors(tables.goal, tables.facts(tight=True), tables.values)
    if tables.rules and len(tables.values) <= _FEW_POINTS and tables.add_gradient_steps():
        text = f"{_TIGHT} and a gradient step from each"
        yield text, Vectors(tables.goal, tables.facts(tight=True), tables.values)


def _linear(tables: Tables, vectors: Vectors) -> GramProblem:
    """For a function of a number, the points and slopes take the place of vectors."""
    rows = [row for table in tables.tables.values() for row in table.certain.values()]
    rows = [row for row in rows if row.gradient.is_commutative]
    points = [vectors.scalars.of(row.point) for row in rows]
    variables = [row.gradient for row in rows]
    symbols = sp.Tuple(*points).free_symbols - {*variables, *vectors.problem.unknowns}
    for x in sorted(sp.ordered(symbols), key=lambda x: x not in points):
        if not any(point.diff(x).has(x, *variables) for point in points):
            variables.append(x)
    return with_moments(vectors.problem, variables) if variables else vectors.problem
