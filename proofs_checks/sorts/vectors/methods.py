"""The method for claims about vectors."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy as sp

from proofs_checks.kernel.evidence import Evidence
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import completed
from proofs_checks.sorts.vectors.facts import by_algebra, by_facts
from proofs_checks.sorts.vectors.multipliers import by_multipliers
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.polynomials import Intractable
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.vectors.gram import Vectors
from symbolic.vectors.norms import power_facts, triangle_facts


def by_gram_matrix(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    goal, assumptions = Constraint.of(inquiry.problem.statement), inquiry.problem.assumptions
    if proof := attempt(lambda: _proof(inquiry, goal, assumptions, budget), budget.remaining):
        text = "Write it in the inner products of its vectors"
        yield completed(inquiry, Step(Rule.SUBSTITUTE, None, text, (proof,)))


def _proof(
    inquiry: Inquiry, goal: Constraint, assumptions: Sequence[sp.Basic], budget: Budget
) -> Step | None:
    with suppress(Intractable):
        vectors = Vectors(goal, assumptions)
        if proof := by_algebra(vectors.goal, vectors.assumptions, budget):
            return proof
        proof = by_multipliers(vectors.problem, budget.at_most(budget.remaining * 0.6))
        return proof or by_norms(inquiry, vectors, budget)
    return None


def by_norms(inquiry: Inquiry, vectors: Vectors, budget: Budget) -> Step | None:
    """For a claim that is not linear in the inner products."""
    problem, scalars = vectors.problem, vectors.scalars
    if scalars.norms:
        more = list(power_facts(scalars, vectors.written, vectors.numbers))
    else:
        more = list(triangle_facts(scalars, vectors.written, sp.S(2)))
    return by_facts(inquiry, problem, budget, more)
