"""The method for claims about unknown functions."""

from collections.abc import Iterator
from functools import partial

import sympy as sp

from numeric.instances.values import Concrete, Table, exact
from proofs_checks.kernel.evidence import Evidence, Witness
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.vectors.facts import by_norms
from proofs_checks.sorts.vectors.methods import concluded
from proofs_checks.sorts.vectors.multipliers import by_multipliers
from proofs_checks.sorts.vectors.refuting import refutation
from proofs_checks.sorts.vectors.worst_cases import Placement
from symbolic.algebra.constraints import Constraint
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.functions.tables import Tables
from symbolic.vectors.gram import GramProblem, Vectors
from symbolic.vectors.linear import Program
from symbolic.vectors.moments import with_moments

_DEFINING = "Take the inequalities that define each function's class, at the points that occur"
_TIGHT = "Take the interpolation inequalities of each function's class, at the points that occur"
# With more points than this, the defining inequalities are not tried on their own.
_FEW_POINTS = 4


def by_interpolation(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    return concluded(inquiry, lambda: _decision(inquiry, budget), budget)


def _decision(inquiry: Inquiry, budget: Budget) -> Step | Witness | None:
    tables = Tables(Constraint.of(inquiry.problem.statement), inquiry.problem.assumptions)
    hopeful = []
    for text, vectors in _versions(tables):
        failed: list[Program] = []
        problem = _linear(tables, vectors)
        if proof := by_multipliers(problem, budget.at_most(budget.remaining * 0.6), failed):
            return Step(Rule.SUBSTITUTE, None, text, (proof,))
        is_tight = text != _DEFINING or not tables.is_smooth
        concrete = partial(_concrete, tables) if is_tight else None
        witness, is_hopeless = refutation(
            inquiry, vectors, failed, budget, tables.written, concrete
        )
        if witness is not None:
            return witness
        if not is_hopeless or problem is not vectors.problem:
            hopeful.append((text, vectors))
    for k, (text, vectors) in enumerate(hopeful):
        if proof := by_norms(
            inquiry, vectors, budget.at_most(budget.remaining / (len(hopeful) - k))
        ):
            return Step(Rule.SUBSTITUTE, None, text, (proof,))
    return None


def _concrete(tables: Tables, placed: Placement) -> dict[str, Concrete]:
    found: dict[str, Concrete] = {}
    for table in tables.tables.values():
        rows = []
        for row in table.rows.values():
            place = placed.number if row.gradient.is_commutative else placed.vector
            value = placed.number(row.value)
            rows.append((exact(place(row.point)), exact(value), exact(place(row.gradient))))
        found[table.name] = Table(tuple(rows))
    return found


def _versions(tables: Tables) -> Iterator[tuple[str, Vectors]]:
    """The claim about vectors, with ever more facts."""
    if len(tables.values) <= _FEW_POINTS or not tables.is_smooth:
        yield _DEFINING, Vectors(tables.goal, tables.facts(tight=False), tables.values)
    if tables.is_smooth:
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
