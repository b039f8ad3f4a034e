"""Gram problems brought nearer to linear ones: norms are squared, and kinks split into cases."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from symbolic.algebra.constraints import (
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    ZERO,
    Constraint,
    conjuncts,
)
from symbolic.algebra.domain import Domain
from symbolic.algebra.polynomials import Intractable
from symbolic.core.relations import relation
from symbolic.vectors.gram import GramProblem

_MOST_KINKS = 3


def linear_cases(problem: GramProblem) -> Iterator[GramProblem]:
    """Problems with a goal `> 0` or `>= 0`, which together imply this one."""
    goal = problem.goal
    if goal.signs == NONZERO:
        raise Intractable
    sides = [Constraint(side * goal.expr, NONNEGATIVE) for side in (1, -1)]
    for each in sides if goal.signs == ZERO else [goal]:
        for case in _without_kinks(replace(problem, goal=each), _MOST_KINKS):
            yield from _squared(case)


def _without_kinks(problem: GramProblem, most: int) -> Iterator[GramProblem]:
    everything = sp.Tuple(problem.goal.expr, *problem.assumptions)
    kinks = everything.atoms(sp.Abs, sp.Min, sp.Max)
    # A kink in a branch may have no value where the claim has one.
    if not (kinks and most) or everything.has(sp.Piecewise, sp.Or, sp.Sum, sp.Integral, sp.Limit):
        yield problem
        return
    kink = min(sp.ordered(kinks), key=lambda k: not problem.goal.expr.has(k))
    values = (kink.args[0], -kink.args[0]) if isinstance(kink, sp.Abs) else kink.args
    for value in values:
        wins = (relation(value, "<=" if isinstance(kink, sp.Min) else ">=", v) for v in values)
        goal, *assumed = everything.xreplace({kink: value})
        case = replace(
            problem,
            goal=Constraint(goal, problem.goal.signs),
            assumptions=tuple(conjuncts([*assumed, *wins])),
        )
        yield from _without_kinks(case, most - 1)


def _squared(problem: GramProblem) -> Iterator[GramProblem]:
    unknowns = set(problem.unknowns)
    numbers = Domain.of(a for a in problem.assumptions if a.free_symbols.isdisjoint(unknowns))
    assumed = []
    for assumption in problem.assumptions:
        fact = Constraint.of(assumption) if assumption.is_Relational else None
        sides = fact and fact.signs != NONZERO and _sides(fact.expr, unknowns, numbers)
        if fact and sides and (fact.signs == ZERO or numbers.signs(sides[1]) <= NONNEGATIVE):
            assumed.append(Constraint(sides[0] ** 2 - sides[1] ** 2, fact.signs).relation)
            if numbers.signs(sides[1]) <= NONNEGATIVE:
                assumed.append(relation(sides[0], ">=", 0))
            if fact.signs == ZERO and numbers.signs(sides[0]) <= NONNEGATIVE:
                assumed.append(relation(sides[1], ">=", 0))
        else:
            assumed.append(assumption)
    problem = replace(problem, assumptions=tuple(conjuncts(assumed)))
    if (sides := _sides(problem.goal.expr, unknowns, numbers)) is None:
        yield problem
        return
    large, small = sides
    if numbers.signs(small) <= NONPOSITIVE and not problem.goal.strict:
        small = sp.S.Zero
    if not numbers.signs(large) <= NONNEGATIVE:
        factor = large.as_independent(*unknowns, as_Add=False)[0]
        yield replace(problem, goal=Constraint(factor, NONNEGATIVE))
    yield replace(problem, goal=Constraint(large**2 - small**2, problem.goal.signs))


def _sides(
    gap: sp.Expr, unknowns: set[sp.Symbol], numbers: Domain
) -> tuple[sp.Expr, sp.Expr] | None:
    """The gap as a difference of two terms, each a multiple of one root, or free of unknowns."""
    weights: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(gap):
        weight, root = term.as_independent(*unknowns, as_Add=False)
        if not (root == 1 or (root.is_Pow and root.exp == sp.S.Half)):
            return None
        weights[root] = weights.get(root, 0) + weight
    if len(weights) > 2 or weights.keys() <= {1}:
        return None
    terms = [weight * root for root, weight in weights.items()] + [sp.S.Zero] * (2 - len(weights))
    ranks = {term: (1 not in numbers.signs(term) and term != 0) for term in terms}
    large, small = sorted(terms, key=lambda t: (ranks[t], -1 in numbers.signs(t)))
    return large, -small
