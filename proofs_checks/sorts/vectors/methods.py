"""The method for claims about vectors, whose stages also serve claims about functions."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from proofs_checks.kernel.evidence import Evidence, Witness
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import completed
from proofs_checks.sorts.vectors.facts import by_algebra, by_norms
from proofs_checks.sorts.vectors.multipliers import by_multipliers
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.polynomials import Intractable
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.vectors.gram import Vectors
from symbolic.vectors.linear import Program


def by_gram_matrix(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    return concluded(inquiry, lambda: _decision(inquiry, budget), budget)


def concluded(
    inquiry: Inquiry, decide: Callable[[], Step | Witness | None], budget: Budget
) -> Iterator[Evidence]:
    with suppress(Intractable):
        if (found := attempt(decide, budget.remaining)) is not None:
            yield completed(inquiry, found) if isinstance(found, Step) else found


def _decision(inquiry: Inquiry, budget: Budget) -> Step | Witness | None:
    vectors = Vectors(Constraint.of(inquiry.problem.statement), inquiry.problem.assumptions)
    failed: list[Program] = []
    proof = by_algebra(vectors.goal, vectors.assumptions, budget).proof
    proof = proof or by_multipliers(vectors.problem, budget.at_most(budget.remaining / 2), failed)
    if proof is None and failed:
        from proofs_checks.sorts.vectors.refuting import refutation

        witness, is_hopeless = refutation(inquiry, vectors, failed, budget)
        if witness or is_hopeless:
            return witness
    proof = proof or by_norms(inquiry, vectors, budget)
    text = "Write it in the inner products of its vectors"
    return proof and Step(Rule.SUBSTITUTE, None, text, (proof,))
