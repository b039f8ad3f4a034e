"""Products of two numbers as the entries of one more psd matrix, which makes them linear."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import sympy as sp

from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, ZERO, Constraint
from symbolic.algebra.polynomials import Intractable
from symbolic.vectors.gram import GramProblem
from symbolic.vectors.linear import linear_form
from symbolic.vectors.psd import symmetric_symbols

_MOST_FACTS_MULTIPLIED, _MOST_VARIABLES = 24, 12


def with_moments(problem: GramProblem, variables: Sequence[sp.Symbol]) -> GramProblem:
    """A problem that implies this one, with a new unknown for each product of two `variables`.

    Linear facts about them are also multiplied with each other. Each must have a value wherever
    the goal has one.
    """
    names = [sp.S.One, *variables]
    block = [list(row) for row in symmetric_symbols(len(names))]
    for k, x in enumerate(names):
        block[0][k] = block[k][0] = x
    moments = {x * y: block[i][j] for i, x in enumerate(names) for j, y in enumerate(names)}

    def lifted(value: sp.Expr) -> sp.Expr:
        if not value.has(*variables):
            return value
        if (polynomial := value.as_poly(*variables)) is None or polynomial.total_degree() > 2:
            parts = value.args if value.is_Add or value.is_Mul or value.is_Pow else ()
            return value.func(*map(lifted, parts)) if parts else value
        return sp.Add(*(c * moments[_monomial(variables, k)] for k, c in polynomial.terms()))

    facts = [Constraint.of(a) for a in problem.assumptions if a.is_Relational]
    facts += [Constraint(x, NONNEGATIVE) for x in variables if x.is_nonnegative]
    linear = []
    for fact in dict.fromkeys(facts):
        with suppress(Intractable):
            form = linear_form(fact.expr, {*variables, *problem.unknowns})
            if fact.signs != NONZERO and form.keys() - {1} and form.keys() <= {*names}:
                linear.append(fact)
    for fact in linear:
        facts += [Constraint(fact.expr * x, ZERO) for x in variables if fact.signs == ZERO]
        facts += [Constraint(fact.expr**2, POSITIVE)] if fact.strict else []
    for a, b in combinations([f for f in linear if f.signs != ZERO][:_MOST_FACTS_MULTIPLIED], 2):
        facts.append(Constraint(a.expr * b.expr, a.signs | b.signs))
    goal = Constraint(lifted(problem.goal.expr), problem.goal.signs)
    assumed = tuple(Constraint(lifted(f.expr), f.signs).relation for f in dict.fromkeys(facts))
    blocks = [[list(map(lifted, row)) for row in each] for each in problem.blocks]
    used = sp.Tuple(goal.expr, *assumed).free_symbols
    if used.isdisjoint(variables):
        block = [row[1:] for row in block[1:]]
    unknowns = (*problem.unknowns, *(x for x in moments.values() if x != 1))
    return GramProblem(goal, assumed, (*blocks, block), unknowns)


def by_contradiction(problem: GramProblem, variables: Sequence[sp.Symbol]) -> GramProblem:
    """The denial of the goal is one more fact to multiply. Bounds such as R are variables too."""
    if not 0 < len(variables) <= _MOST_VARIABLES or problem.goal.signs in (ZERO, NONZERO):
        raise Intractable
    assumed = (problem.goal.negated().relation, *problem.assumptions)
    gaps, chosen = [Constraint.of(a).expr for a in assumed if a.is_Relational], list(variables)
    for x in sp.ordered(sp.Tuple(*gaps).free_symbols - {*problem.unknowns, *variables}):
        trial = [*chosen, x]
        found = (gap.as_poly(*trial) for gap in gaps if gap.has(x))
        if all(
            p and p.total_degree() <= 2 and not p.as_expr().diff(x).has(*problem.unknowns)
            for p in found
        ):
            chosen = trial
    absurd = Constraint(sp.S.Zero, POSITIVE)
    return with_moments(replace(problem, goal=absurd, assumptions=assumed), chosen)


def _monomial(variables: Sequence[sp.Symbol], powers: Sequence[int]) -> sp.Expr:
    return sp.Mul(*(x**k for x, k in zip(variables, powers, strict=True)))
