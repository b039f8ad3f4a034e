"""What the methods for all sorts share: proving a lemma, and completing a proof."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from numeric.sampling.points import feasible_points
from proofs_checks.kernel.evidence import (
    Evidence,
    Proof,
    Stuck,
    Support,
    decides,
    left_open,
    strongest,
)
from proofs_checks.methods.comparisons.goals import Goal, goals_of
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.comparisons.searching import NO_POINT
from proofs_checks.methods.inquiry import Inquiry
from symbolic.algebra.constraints import conjuncts
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError, contradiction
from symbolic.core.evident import BINDERS
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, OpenObligation, Problem
from symbolic.matrices.declared import DeclaredMatrix, Expectation, MatrixExpectation, has_sorts
from symbolic.matrices.needs import needs_in
from symbolic.meaning.chance import depends_on_chance


def lemma(
    inquiry: Inquiry, condition: sp.Basic, assumptions: Iterable[sp.Basic], budget: Budget
) -> Step | None:
    """A proof that a condition of any sorts holds where it is defined, under the assumptions."""
    assumed, parts = tuple(conjuncts(assumptions)), []
    for part in conjuncts([condition]):
        if (proof := _conjunct(inquiry, part, assumed, budget)) is None:
            return None
        parts.append(proof)
    return parts[0] if len(parts) == 1 else Step(Rule.SPLIT, condition, "", tuple(parts))


def _conjunct(
    inquiry: Inquiry, condition: sp.Basic, assumed: tuple[sp.Basic, ...], budget: Budget
) -> Step | None:
    if condition in assumed:
        return Step(Rule.SIGNS, condition, method="exact algebra")
    if not (has_sorts(condition) or condition.has(*BINDERS)):
        plain = [a for a in assumed if not (has_sorts(a) or a.has(*BINDERS))]
        proof = prove_all(goals_of(condition, Domain.of(plain, condition.free_symbols)), budget)
        if proof is not None or len(plain) == len(assumed):
            return proof
    if isinstance(condition, sp.Or):
        for option in condition.args:
            others = (~other for other in condition.args if other != option)
            share = budget.at_most(budget.remaining / len(condition.args))
            if proof := _in_a_case(inquiry, option, assumed, others, share):
                return proof
    if budget.spent or not (condition.is_Relational or condition is sp.false):
        return None
    statement = Comparison(sp.S.Zero, sp.S.One, "==")
    if condition is not sp.false:
        statement = Comparison(condition.lhs, condition.rhs, condition.rel_op)
    problem = Problem(statement=statement, assumptions=assumed, is_lemma=True)
    with suppress(InputError):
        found = strongest(inquiry.solve(problem, budget))
        if isinstance(found, Proof) and decides(found):
            return replace(found.step, method=found.method)
    return None


def _in_a_case(
    inquiry: Inquiry,
    condition: sp.Basic,
    assumed: Iterable[sp.Basic],
    case: Iterable[sp.Basic],
    budget: Budget,
) -> Step | None:
    """A case about random variables is one event. It is not almost sure, so no mean may use it."""
    given = [*assumed, *(case := list(case))]
    if any(map(depends_on_chance, case)):
        if sp.Tuple(condition, *case).has(Expectation, MatrixExpectation):
            given = [c for c in given if c not in case or not depends_on_chance(c)]
        else:
            given = [c for c in given if not c.has(Expectation, MatrixExpectation)]
    return lemma(inquiry, condition, given, budget)


def prove_all(goals: Iterable[Goal], budget: Budget) -> Step | None:
    prover, parts = Prover(), []
    for goal in goals:
        if (part := prover.prove(goal, budget)) is None:
            return None
        parts.append(part)
    return parts[0] if len(parts) == 1 else Step(Rule.SPLIT, None, "", tuple(parts))


def completed(inquiry: Inquiry, step: Step) -> Evidence:
    """`step` shows that the statement holds wherever it is defined. This adds the rest of a proof:
    that it is defined everywhere, and that the domain has a point."""
    problem, budget, defined = inquiry.problem, inquiry.budget, []
    if problem.is_lemma:
        return Proof(step)
    if budget.searching and not _has_a_point(inquiry):
        if lemma(inquiry, sp.false, problem.assumptions, budget) is not None:
            raise contradiction()
        return Stuck(method="assumptions", detail=NO_POINT)
    # The reader asks nothing of the inverse of a model's draw.
    unread = needs_in(problem.parts, unless=(DeclaredMatrix,))
    for obligation in (*problem.obligations, *unread):
        proof = _in_a_case(
            inquiry, obligation.condition, problem.assumptions, obligation.given, budget
        )
        if proof is None:
            return left_open(OpenObligation(obligation))
        defined.append(proof)
    return Proof(Step(Rule.SPLIT, None, "", (step, *defined)))


def _has_a_point(inquiry: Inquiry) -> bool:
    """Traits can always be met. An assumption on a declared name needs an instance."""
    problem = inquiry.problem
    if any(isinstance(found, Support) and found.points for found in inquiry.found):
        return True
    if has_sorts(conditions := sp.Tuple(*problem.assumptions)):
        return False
    points = feasible_points(problem.assumptions, conditions.free_symbols, inquiry.budget)
    return next(points, None) is not None
