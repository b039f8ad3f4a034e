"""Means under named laws give way to formulas, integrals and sums, which the driver takes on."""

from collections.abc import Iterator

import sympy as sp

from numeric.sampling.points import feasible_points
from proofs_checks.kernel.evidence import Evidence, Proof, Sample, Stuck, hole_at
from proofs_checks.methods.inquiry import Inquiry, Restated
from proofs_checks.sorts.laws.reduction import NO_MEAN, Reduction, silent
from proofs_checks.sorts.lemmas import lemma
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.core.statements import Comparison, Problem
from symbolic.laws.variables import has_named_laws, is_probability, new_variable, signs, variables
from symbolic.matrices.declared import Expectation, has_sorts


def _reduced(inquiry: Inquiry) -> tuple[Reduction, Problem | str]:
    """The problem without means, or why there is none."""
    budget = inquiry.budget.at_most(inquiry.budget.remaining / 3)
    reduction = Reduction(inquiry, budget)
    try:
        problem = attempt(reduction.problem, budget.remaining)
    except OutOfReach as obstacle:
        return reduction, str(obstacle)
    return reduction, "" if problem in (None, reduction.stated) else problem


def in_closed_form(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence | Restated]:
    reduction, problem = inquiry.shared(_reduced)
    if sp.false in reduction.needed and not inquiry.problem.is_lemma:
        plain = [a for a in inquiry.problem.assumptions if not has_sorts(a)]
        point = next(feasible_points(plain, inquiry.problem.symbols, budget), {})
        yield hole_at(Sample(point), NO_MEAN)
    elif isinstance(problem, Problem) and reduction.is_closed:
        yield Restated(problem, reduction.back)


def by_two_moments(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    """What holds for any law with the same first two moments, as by Chebyshev's inequality."""
    reduction, problem = inquiry.shared(_reduced)
    statement = reduction.stated.statement
    if reduction.needed or not (isinstance(problem, Problem) and isinstance(statement, Comparison)):
        return
    claim = relation(statement.left, statement.operator, statement.right)
    means = claim.atoms(Expectation)
    named = variables(sp.Tuple(*(mean.args[0] for mean in means)))
    if len(named) != 1 or not any(map(is_probability, means)) or variables(claim):
        return
    (variable,) = named
    if not (variable.is_commutative and has_named_laws(variable)) or variable.arguments:
        return
    anything = new_variable("random")
    given = [relation(Expectation(anything**k), "==", reduction.means(variable**k)) for k in (1, 2)]
    given += [] if -1 in signs(variable) else [relation(anything, ">=", 0)]
    general = claim.xreplace({variable: anything})
    if proof := lemma(inquiry, general, (*problem.assumptions, *given), budget):
        how = f"It holds for any law with the mean and the variance of {variable.name}"
        step = Step(Rule.SUBSTITUTE, None, how, (silent(reduction.step), silent(proof)))
        if isinstance(found := reduction.completed(step), Proof):
            yield found


def as_totals(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence | Restated]:
    """This comes late, as the inequalities for any law often do better without the totals."""
    reduction, problem = inquiry.shared(_reduced)
    if isinstance(problem, Problem):
        if sp.false not in reduction.needed:
            yield Restated(problem, reduction.back)
    elif problem:
        yield Stuck(detail=problem)
