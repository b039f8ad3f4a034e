"""The method for claims with sums, means, terms of sequences or random variables."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from proofs_checks.kernel.evidence import Evidence, Stuck
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.functionals import strategies
from proofs_checks.sorts.functionals.events import by_chernoff
from proofs_checks.sorts.functionals.explicit import by_explicit_terms
from proofs_checks.sorts.functionals.facts import Facts, Strategy, Work
from proofs_checks.sorts.functionals.simpler import Simpler
from proofs_checks.sorts.lemmas import completed
from proofs_checks.sorts.recursions.induction import by_induction
from proofs_checks.sorts.recursions.invariants import invariants
from proofs_checks.sorts.recursions.strengthening import tighter_gaps
from symbolic.algebra.constraints import Constraint, brief
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach, contradiction
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Problem
from symbolic.functionals.chances import has_mean
from symbolic.functionals.entries import bounds_on_entries, by_entries
from symbolic.functionals.functional import FUNCTIONALS, MEANS, RANGED
from symbolic.functionals.instances import one_by_one
from symbolic.matrices.declared import DeclaredMatrix, Entry, ForAll
from symbolic.meaning.chance import depends_on_chance

_QUICK_SHARE = 0.35
_NO_PROOF = "No proof was found. Try stating a step, such as the bound on one term, on its own."


def _by_a_tighter_claim(goal: sp.Basic, facts: Facts) -> Step | None:
    """Prove it with an assumed bound, as v in var(X) <= v, replaced by what it bounds."""
    claim, facts = Constraint.of(goal), facts.after("_by_a_tighter_claim")
    for gap in tighter_gaps(claim, facts) if goal.has(*FUNCTIONALS) else ():
        if gap == claim.expr:
            continue
        stronger = Constraint(gap, claim.signs).relation
        if not depends_on_chance(gap) and (
            proof := strategies.through(stronger, goal, facts, facts)
        ):
            return proof
    return None


_STRATEGIES: tuple[Strategy, ...] = (
    strategies.by_linearity,
    by_chernoff,
    strategies.by_the_triangle_inequality,
    strategies.by_positivity,
    by_explicit_terms,
    strategies.by_the_other_order,
    by_induction,
    strategies.term_by_term,
    strategies.by_the_assumptions,
    strategies.by_a_tangent,
    _by_a_tighter_claim,
)


def _prove(goal: sp.Basic, facts: Facts) -> Step | None:
    order = _STRATEGIES if goal.is_Relational else _STRATEGIES[:1]
    if facts.at_length and goal.has(sp.exp) and not goal.has(DeclaredMatrix, sp.Piecewise):
        # One term is a claim in few variables, at which the calculus is best.
        order = tuple(dict.fromkeys((strategies.term_by_term, *order)))
    for strategy in order:
        if strategy.__name__ not in facts.tried and (proof := strategy(goal, facts)):
            return proof
    return None


def by_functionals(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    problem = inquiry.problem
    _require_values(problem)
    work = Work(simpler=Simpler(inquiry, budget), budget=budget, prove=_prove)
    proof = None
    with suppress(OutOfReach):
        proof = attempt(lambda: _proof(problem, work), budget.remaining)
    if proof is None:
        yield Stuck(detail=_NO_PROOF)
        return
    trusted = (Step(Rule.ORACLE, None, oracle=oracle) for oracle in sorted(work.oracles))
    whole = Step(Rule.SPLIT, None, "", (proof, *trusted))
    found = completed(inquiry, whole)
    yield replace(found, method=found.method or proof.method)


def _require_values(problem: Problem) -> None:
    """The rules treat every total and mean as a number."""
    parts = problem.parts
    if parts.has(sp.Limit, sp.Integral) or any(
        n.args[1].has(sp.oo, -sp.oo) for n in parts.atoms(*RANGED)
    ):
        raise OutOfReach("Only finite sums over a declared sequence are proved, and no limits.")
    if any(n.args[0].has(*MEANS) and depends_on_chance(n.args[1]) for n in parts.atoms(*RANGED)):
        raise OutOfReach("Nothing is proved of a sum of means whose length is random.")
    for mean in parts.atoms(*MEANS):
        if not has_mean(mean.args[0]):
            raise OutOfReach(f"It was not shown that {brief(mean)} exists.")


def _proof(problem: Problem, work: Work) -> Step | None:
    statement = problem.statement
    if not isinstance(statement, Comparison):
        return None
    goal = sp.Rel(statement.left, statement.right, statement.operator, evaluate=False)
    parts = sp.Tuple(goal, *problem.assumptions)
    if any(over.has(Entry) for over in parts.atoms(*RANGED, ForAll)):
        parts = sp.Tuple(*map(by_entries, parts), *bounds_on_entries(parts))
    facts = Facts(tuple(one_by_one(parts[1:])), work).with_values()
    kept = list(invariants(facts))
    facts = facts.assuming(*(step.goal for step in kept))
    if not problem.is_lemma and facts.follows(sp.false, reach=1):
        raise contradiction()
    quick = attempt(lambda: _prove(parts[0], facts), work.budget.remaining * _QUICK_SHARE)
    proof = quick or _prove(parts[0], replace(facts, at_length=True))
    shown = (replace(step, goal=None) for step in kept)
    return proof and Step(Rule.SPLIT, None, "", (*shown, proof), proof.method)
