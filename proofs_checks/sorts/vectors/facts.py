"""A Gram problem that is not linear goes to the scalar provers, with the facts that matter."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import sympy as sp

from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import lemma
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import without_equations
from symbolic.algebra.lemmas import is_algebraic
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.vectors.gram import GramProblem
from symbolic.vectors.psd import Square, psd_facts

_SOLVER_SECONDS = (0.05, 0.5)
_LARGEST_BY_MINORS = 4
_CAUCHY_SCHWARZ = "Use Cauchy-Schwarz"


def by_algebra(
    goal: Constraint, facts: Iterable[sp.Basic], budget: Budget, seconds: float = 0
) -> Step | None:
    """By the normal form, and by Z3 if it is given `seconds`."""

    def prove() -> Step | None:
        domain = Domain.of(facts, goal.expr.free_symbols)
        claim, algebra, _ = without_equations(goal, domain)
        proof = algebra.by_normal_form(claim)
        return proof or (algebra.by_solver(claim, budget, seconds).proof if seconds else None)

    return attempt(prove, budget.remaining)


def by_facts(
    inquiry: Inquiry, problem: GramProblem, budget: Budget, more: Sequence[sp.Basic] = ()
) -> Step | None:
    """Ever more of what the blocks imply is tried. `more` are further facts that may help."""
    versions = list(_versions(problem, more))
    for seconds in _SOLVER_SECONDS:
        for text, goal, facts in versions:
            share = budget.at_most(max(4 * seconds, budget.remaining / len(versions)))
            if proof := by_algebra(goal, facts, share, seconds):
                return Step(Rule.SUBSTITUTE, None, text, (proof,))
        text, goal, facts = versions[0]
        if not is_algebraic(goal.expr) or seconds == _SOLVER_SECONDS[-1]:
            share = budget.at_most(min(budget.remaining / 2, 10 * seconds))
            if proof := lemma(inquiry, goal.relation, facts, share):
                return Step(Rule.SUBSTITUTE, None, text, (proof,))
    return None


def _versions(
    problem: GramProblem, more: Sequence[sp.Basic]
) -> Iterator[tuple[str, Constraint, list[sp.Basic]]]:
    diagonal = {block[i][i] for block in problem.blocks for i in range(len(block))}
    squares = (x for x in diagonal if x in problem.unknowns and x.is_nonnegative)
    lengths = {x: sp.Dummy(f"norm_{x.name.split('_')[0]}", nonnegative=True) ** 2 for x in squares}

    def with_lengths(text: str, *facts: sp.Basic) -> tuple[str, Constraint, list[sp.Basic]]:
        known = sp.Tuple(*problem.assumptions, *facts).xreplace(lengths)
        return text, problem.goal.substitute(lengths), list(known)

    used = sp.Tuple(problem.goal.expr, *problem.assumptions, *more).free_symbols
    pairs = [fact for block in problem.blocks for fact in _pairs(block, used, problem, lengths)]
    yield with_lengths(_CAUCHY_SCHWARZ, *pairs)
    if more:
        yield with_lengths("Use the inequalities between norms", *pairs, *more)
    if 2 < max(map(len, problem.blocks), default=0) <= _LARGEST_BY_MINORS:
        minors = (fact for block in problem.blocks for fact in psd_facts(block, len(block)))
        yield with_lengths("No minor of a Gram matrix is negative", *pairs, *minors)


def _pairs(
    block: Square, used: set[sp.Symbol], problem: GramProblem, lengths: dict[sp.Symbol, sp.Expr]
) -> Iterator[sp.Basic]:
    """The signs of the diagonal, and Cauchy-Schwarz for each entry that the claim speaks of."""
    yield from psd_facts(block, 1)
    for i, j in combinations(range(len(block)), 2):
        entry, first, second = block[i][j], block[i][i], block[j][j]
        if entry.free_symbols & set(problem.unknowns) <= used:
            if first in lengths and second in lengths:
                bound = sp.sqrt(lengths[first]) * sp.sqrt(lengths[second])
                yield from (relation(side * entry, "<=", bound) for side in (1, -1))
            else:
                yield relation(entry**2, "<=", first * second)
