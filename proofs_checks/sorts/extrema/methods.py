"""The methods for a claim with sup, inf, argmin or argmax."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from numeric.extrema.leads import height, profile
from proofs_checks.kernel.evidence import (
    Evidence,
    Sample,
    Stuck,
    Witness,
    hole_at,
    restated,
    strongest,
)
from proofs_checks.kernel.written import sides_at
from proofs_checks.methods.inquiry import Inquiry, Restated
from proofs_checks.sorts.extrema.bounds import prove, without_extrema
from proofs_checks.sorts.extrema.conclusion import concluded, defined
from proofs_checks.sorts.extrema.enclosures import is_constant
from proofs_checks.sorts.extrema.premises import Premises, holds_at, joined
from proofs_checks.sorts.extrema.theory import stated
from proofs_checks.sorts.extrema.values import Values, close_to
from symbolic.algebra.candidates import edges
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.core.statements import Comparison, Point, Problem, Rate
from symbolic.extrema.nodes import Extremum, outermost
from symbolic.matrices.declared import Declared, has_sorts
from symbolic.spectral.lowering import in_radicals

_POINTS, _MOST_TRIED = 12, 3
_FIRST_SECONDS = 1.0
_LENGTHS, _SECONDS_A_LENGTH = (2, 1, 3, 6), 0.6
_NO_PROOF = "No closed form or bound was found for an extremum. Try bounding it at a point."


def _premises(inquiry: Inquiry, problem: Problem, budget: Budget) -> Premises:
    return Premises(inquiry, (), budget).where(*problem.assumptions)


def _reduced(problem: Problem, premises: Premises) -> tuple[Problem, Step]:
    """The problem with every closed form that can be found, and why it says the same."""
    statement = problem.statement
    values = Values((statement.left, statement.right))
    # An assumption's own extrema must be known on both sides of it.
    outside = replace(premises, assumed=tuple(premises.plain))
    assumed = tuple(map(without_extrema, problem.assumptions))
    assumed = tuple(
        values.of(old, outside) if new is old or not has_sorts(sp.Tuple(*new.args)) else new
        for old, new in zip(problem.assumptions, assumed, strict=True)
    )
    problem = replace(problem, assumptions=tuple(map(without_extrema, assumed)))
    near = [close_to(statement.variable, statement.point)] if isinstance(statement, Rate) else []
    values.of(sp.Tuple(statement.left, statement.right), premises.where(*near))
    for needed in problem.obligations:
        near = [close_to(*approach) for approach in needed.near]
        values.of(sp.Tuple(needed.condition), premises.where(*needed.given, *near))
    step = Step(Rule.SPLIT, None, "", tuple(values.steps))
    return problem.map(lambda part: part.xreplace(values.known)), step


def by_values(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence | Restated]:
    original = stated(inquiry)
    premises = _premises(inquiry, original, budget)
    problem, step = _reduced(original, premises.within(0.4))
    problem = in_radicals(problem) or problem
    if hole := next(_holes(problem, premises), None):
        yield hole
    elif has_sorts(problem.parts) and _is_evident(problem):
        yield restated(_proof(problem, _premises(inquiry, problem, budget)), step)
    elif not problem.parts.has(Extremum):
        yield Restated(problem, lambda found: _back(found, problem, step))
    elif isinstance(problem.statement, Comparison):
        premises = _premises(inquiry, problem, budget)
        found = _proof(problem, replace(premises, budget=budget.at_most(_FIRST_SECONDS)))
        if isinstance(found, Stuck):
            search = _on_short_ranges if problem.parts.atoms(Declared) else _witness
            is_wanted = budget.searching and not problem.is_lemma
            witness = search(problem, premises.within(0.5)) if is_wanted else None
            found = witness or _proof(problem, premises)
        yield restated(found, step)
    else:
        yield Stuck(detail=_NO_PROOF)


def _is_evident(problem: Problem) -> bool:
    return isinstance(problem.statement, Comparison) and _claimed(problem) is sp.true


def _back(found: Evidence, problem: Problem, step: Step) -> Evidence:
    """The closed forms give the two sides at a witness, which no evaluator can."""
    if isinstance(found, Witness) and not found.sides:
        found = replace(found, sides=sides_at(problem.statement, found.sample))
    return restated(found, step)


def _on_short_ranges(problem: Problem, premises: Premises) -> Evidence | None:
    """A witness at small values of the whole numbers, where an extremum has a few terms."""
    guards = sp.Tuple(*(node.guard for node in problem.parts.atoms(Extremum)))
    counts = [x for x in problem.symbols if x in guards.free_symbols]
    for length in _LENGTHS if counts else ():
        point = dict.fromkeys(counts, sp.S(length))
        short = problem.map(lambda part, point=point: part.xreplace(point))  # type: ignore[misc]
        if sp.false in short.assumptions or premises.budget.spent:
            continue
        short, step = _reduced(short, _premises(premises.inquiry, short, premises.budget))
        if not short.parts.has(Extremum, sp.nan):
            with suppress(InputError):
                share = premises.budget.at_most(_SECONDS_A_LENGTH)
                found = strongest(premises.inquiry.solve(short, share))
                if isinstance(found, Witness):
                    sample = replace(found.sample, point={**found.sample.point, **point})
                    return _back(replace(found, sample=sample), short, step)
    return None


def _holes(problem: Problem, premises: Premises) -> Iterator[Evidence]:
    """Where a closed form breaks an obligation, before infinities meet in the statement."""
    if has_sorts(sp.Tuple(*problem.assumptions)):
        return
    for needed in problem.obligations:
        outright = needed.outright
        if outright is sp.false or (outright.has(sp.oo, -sp.oo) and not has_sorts(outright)):
            for point in premises.where(~outright).points(problem.symbols, 1):
                if holds_at(sp.And(*problem.assumptions), point):
                    yield hole_at(Sample(point), needed.reason)


def _proof(problem: Problem, premises: Premises) -> Evidence:
    if (step := prove(_claimed(problem), premises)) is None:
        return Stuck(detail=_NO_PROOF)
    return concluded(problem, step, premises)


def _claimed(problem: Problem) -> sp.Basic:
    statement = problem.statement
    assert isinstance(statement, Comparison)
    return relation(statement.left, statement.operator, statement.right)


def _witness(problem: Problem, premises: Premises) -> Evidence | None:
    """Values of the parameters at which the opposite relation is proved."""
    tried = 0
    for point in premises.points(problem.symbols, _POINTS):
        there = problem.map(lambda part: part.xreplace(point))  # noqa: B023
        if tried == _MOST_TRIED or premises.budget.spent or there.parts.has(sp.nan, sp.zoo):
            continue
        if _seems_true(there, bare := replace(premises, assumed=())):
            continue
        tried += 1
        if argument := _fails(there, bare.within(0.6)):
            return Witness(Sample(point), argument)
    return None


def _fails(problem: Problem, premises: Premises) -> Step | None:
    problem, step = _reduced(problem, premises.within(0.4))
    if problem.parts.has(sp.nan):
        return None
    opposite = prove(~_claimed(problem) & sp.And(*problem.assumptions), premises)
    if opposite and isinstance(has_value := defined(problem, premises), Step):
        return joined("", (step, opposite, has_value))
    return None


def _estimate(side: sp.Expr, premises: Premises) -> float | None:
    guesses: Point = {}
    for node in outermost(side):
        if not is_constant(node):
            return None
        ends = edges(node, premises.domain)
        if not (heights := profile(node.side * node.body, node.variable, node.guard, ends)):
            return None
        top = max(heights, key=heights.__getitem__)
        guesses = {**guesses, node: top if node.is_point else node.side * sp.Rational(heights[top])}
    return height(side.xreplace(guesses), {})


def _seems_true(problem: Problem, premises: Premises) -> bool:
    claim = _claimed(problem)
    if not claim.is_Relational:
        return claim is sp.true
    left, right = (_estimate(side, premises) for side in claim.args)
    if left is None or right is None:
        return False
    is_close = abs(left - right) < 1e-7 * min(abs(left), abs(right)) + 1e-12
    return is_close or bool(sp.Rel(left, right, claim.rel_op))
