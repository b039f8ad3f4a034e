"""A Gram problem that is not linear goes to the scalar provers, with the facts that matter."""

from collections.abc import Iterable
from contextlib import suppress

import sympy as sp

from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import lemma
from proofs_checks.sorts.vectors.multipliers import by_multipliers
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import ProofOrLead, without_equations
from symbolic.algebra.lemmas import is_algebraic
from symbolic.algebra.polynomials import Intractable
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.vectors.gram import Vectors
from symbolic.vectors.lengths import in_lengths, relaxations
from symbolic.vectors.moments import by_contradiction

_SOLVER_SECONDS = (0.03, 0.3)


def by_algebra(
    goal: Constraint, facts: Iterable[sp.Basic], budget: Budget, seconds: float = 0
) -> ProofOrLead:
    """By the normal form, and by Z3 if it is given `seconds`."""

    def prove() -> ProofOrLead:
        claim, algebra, _ = without_equations(goal, Domain.of(facts, goal.expr.free_symbols))
        proof = algebra.by_normal_form(claim)
        if proof is None and seconds:
            return algebra.by_solver(claim, budget, seconds)
        return ProofOrLead(proof=proof)

    return attempt(prove, budget.remaining) or ProofOrLead()


def by_norms(inquiry: Inquiry, vectors: Vectors, budget: Budget) -> Step | None:
    """Ever more of what the Gram matrices imply is tried, each for ever longer."""
    versions = list(relaxations(vectors))
    for seconds in _SOLVER_SECONDS:
        for text, problem in list(versions):
            share = budget.at_most(max(4 * seconds, budget.remaining / (1 + len(versions))))
            found = by_algebra(problem.goal, problem.assumptions, share, seconds)
            proof = found.proof
            if is_algebraic(sp.Tuple(problem.goal.expr, *problem.assumptions)):
                if found.candidate is not None:
                    versions.remove((text, problem))
            elif proof is None:
                share = share.at_most(10 * seconds)
                proof = lemma(inquiry, problem.goal.relation, problem.assumptions, share)
            if proof is not None:
                return Step(Rule.SUBSTITUTE, None, text, (proof,))
        if seconds == _SOLVER_SECONDS[0] and versions:
            share = budget.at_most(budget.remaining / 2)
            with suppress(Intractable):
                if proof := by_multipliers(by_contradiction(*in_lengths(vectors)), share, []):
                    text = "Deny it, and multiply the inequalities between norms in pairs"
                    return Step(Rule.SUBSTITUTE, None, text, (proof,))
    return None
