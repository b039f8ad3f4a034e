"""Proofs of Gram problems that are linear, by multipliers that are checked exactly."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy as sp

from proofs_checks.methods.comparisons.goals import Goal
from proofs_checks.methods.comparisons.prover import Prover
from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, ZERO, Constraint, brief
from symbolic.algebra.exact import Algebra, without_equations
from symbolic.algebra.lemmas import is_algebraic
from symbolic.algebra.polynomials import Intractable
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.vectors.cases import linear_cases
from symbolic.vectors.gram import GramProblem
from symbolic.vectors.linear import Multipliers, Program

_MOST_SPLITS, _MOST_ROUNDINGS = 4, 12
_SECONDS_EACH = 0.5
_LONGEST_LIST = 60
_ABSURD = Constraint(sp.S.Zero, NONZERO)


def by_multipliers(problem: GramProblem, budget: Budget, failed: list[Program]) -> Step | None:
    """A proof, if the goal is linear in the unknowns once it is squared or split into cases.

    The cases that resist are added to `failed`, the narrowest first.
    """
    parts = []
    with suppress(Intractable):
        for program in [Program.of(case) for case in linear_cases(problem)]:
            if (part := _proof(program, budget, _MOST_SPLITS, failed)) is None:
                return None
            parts.append(part)
        return Step(Rule.SPLIT, None, "Take each case" if parts[1:] else "", tuple(parts))
    return None


def _proof(whole: Program, budget: Budget, splits: int, failed: list[Program]) -> Step | None:
    _, algebra, fixed = without_equations(_ABSURD, whole.domain)
    program = whole.substitute(fixed) if fixed else whole
    if empty := Prover().quickly(Goal(_ABSURD, program.domain), budget):
        return replace(empty, goal=None, data="This case has no points")

    for bound in program.domain.constraints if splits else ():
        if bound.signs == NONNEGATIVE and len(bound.expr.free_symbols) > 1:
            equation = Constraint(bound.expr, ZERO)
            if always := Prover().quickly(Goal(equation, program.domain), budget):
                narrower = replace(whole, domain=whole.domain.where(equation))
                rest = _proof(narrower, budget, splits - 1, failed)
                return rest and Step(Rule.SUBSTITUTE, None, "", (always, rest))

    def elsewhere(*constraints: Constraint) -> Step | None:
        narrower = replace(whole, domain=whole.domain.where(*constraints))
        if splits and program.without_assumptions is None:
            return _proof(narrower, budget, splits - 1, failed)
        failed.append(narrower)
        return None

    earlier = len(failed)
    for multipliers in _guesses(program, budget):
        if proof := _checked(program, multipliers, algebra, elsewhere, budget):
            return proof
        if len(failed) > earlier:
            break
    failed.append(whole)
    return None


def _guesses(program: Program, budget: Budget) -> Iterator[Multipliers]:
    if not budget.spent and (plain := program.without_assumptions) is not None:
        yield plain
        return
    from proofs_checks.sorts.vectors.guessing import Guess, by_scaling, generic_points, workable

    if (scaled := by_scaling(program)) is not None:
        yield from islice(scaled, _MOST_ROUNDINGS)
        return
    points = workable(program, generic_points(program, budget.at_most(_SECONDS_EACH)))
    for count in sorted({len(points), min(2, len(points)), min(1, len(points))}, reverse=True):
        if (found := Guess(program, points, count, budget).multipliers()) is not None:
            yield found
            return


def _checked(
    program: Program,
    multipliers: Multipliers,
    algebra: Algebra,
    elsewhere: Callable[..., Step | None],
    budget: Budget,
) -> Step | None:
    """Where the multipliers may fail, `elsewhere` looks for another proof."""
    parts, domain, met = [], program.domain, list[Constraint]()

    def is_positive(value: sp.Expr) -> bool:
        return bool(value > 0 if value.is_Rational else algebra.signs(value) == POSITIVE)

    for condition in program.conditions(multipliers, is_positive):
        if (signs := domain.signs(condition.expr)) <= condition.signs:
            continue
        if signs.isdisjoint(condition.signs) and not met:
            return None
        prover, goal, share = Prover(), Goal(condition, domain), budget.at_most(_SECONDS_EACH)
        proof = prover.quickly(goal, share)
        if proof is None and not (prover.leads and is_algebraic(condition.expr)):
            proof = prover.prove(goal, share)
        if proof is None:
            if (rest := elsewhere(*met, condition.negated())) is None:
                return None
            proof = Step(Rule.SPLIT, None, f"Where {condition.negated()}", (rest,))
            met.append(condition)
            domain = domain.where(condition)
        parts.append(proof)
    return Step(Rule.SQUARES, None, _described(program, multipliers), tuple(parts))


def _described(program: Program, multipliers: Multipliers) -> str:
    single = (cone[0][0] for cone in program.cones[1:] if len(cone) == 1)
    used = [brief(multipliers[m]) for m in single if multipliers.get(m, 0) != 0]
    if not used:
        return "The difference is a sum of squares"
    listed = ", ".join(used) if len(", ".join(used)) < _LONGEST_LIST else f"{len(used)} in all"
    return f"The difference is a sum of squares and of exact multiples of what is known ({listed})"
