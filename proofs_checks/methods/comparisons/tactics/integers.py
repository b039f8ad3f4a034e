"""Claims about whole numbers: parity, rounding, passing to the reals, and induction."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.methods.comparisons.goals import Goal, Subgoals
from proofs_checks.methods.comparisons.scout import View
from proofs_checks.methods.comparisons.tactics.cases import CASES, by_sign_of, unconditional
from symbolic.algebra.cells import axis_of
from symbolic.algebra.constraints import NEGATIVE, NONNEGATIVE, POSITIVE, Constraint, brief, by_name
from symbolic.algebra.domain import Domain
from symbolic.core.nodes import Ceiling, Floor
from symbolic.core.proofs import Rule

_PEELED = (1, 2, 4, 8, 24)
_LONGEST_PERIOD = 6


def _whole_symbols(goal: Goal) -> list[sp.Symbol]:
    return [x for x in by_name({*goal.symbols, *goal.domain.symbols}) if x.is_integer]


def residues(view: View) -> Iterator[Subgoals]:
    """(-1)^n and floor(n/2) are plain on each residue class."""
    goal = view.goal
    rates = [p.exp / 2 for p in goal.expr.atoms(sp.Pow) if p.base == -1]
    rates += [step.args[0] for step in goal.expr.atoms(sp.floor, sp.ceiling)]
    for n in _whole_symbols(goal):
        polynomials = (sp.Poly(rate, n) for rate in rates if rate.is_polynomial(n))
        slopes = (slope for polynomial in polynomials for slope in polynomial.all_coeffs()[:-1])
        period = sp.ilcm(1, 1, *(slope.q for slope in slopes if slope.is_Rational))
        if 1 < period <= _LONGEST_PERIOD:
            k = sp.Dummy("k", integer=True)
            cases = tuple(goal.substitute({n: period * k + rest}) for rest in range(period))
            yield Subgoals(
                Rule.SPLIT, CASES, f"Take each residue of {n.name} modulo {period}", cases
            )


def binomials(view: View) -> Iterator[Subgoals]:
    """A binomial coefficient of whole numbers is a quotient of factorials, or else zero."""
    for node in unconditional(view.goal.expr):
        if isinstance(node, sp.binomial) and all(part.is_integer for part in node.args):
            for room in (node.args[1], node.args[0] - node.args[1]):
                signs = view.algebra.signs(room)
                if -1 in signs and len(signs) > 1:
                    yield by_sign_of(view.goal, room, NONNEGATIVE, NEGATIVE)
                    return


def roundings(view: View) -> Iterator[Subgoals]:
    """A floor or a ceiling is a whole number within 1 of its argument."""
    goal = view.goal
    for node in unconditional(goal.expr):
        if isinstance(node, sp.floor | sp.ceiling):
            k = sp.Dummy("k", integer=True)
            gap = (node.args[0] - k) * (1 if isinstance(node, sp.floor) else -1)
            near = Constraint(gap, NONNEGATIVE), Constraint(1 - gap, POSITIVE)
            named = goal.substitute({node: k}).where(*near)
            yield Subgoals(Rule.SUBSTITUTE, CASES, f"Put k = {brief(node)}", (named,), 0)
            return


def _relaxed(goal: Goal) -> Goal:
    return goal.substitute({n: sp.Dummy(n.name, real=True) for n in _whole_symbols(goal)})


def relaxation(view: View) -> Iterator[Subgoals]:
    """Prove the claim for real values, after checking the first few whole ones if need be."""
    goal = view.goal
    whole = _whole_symbols(goal)
    if not whole or any(p.base.is_negative and p.exp.free_symbols for p in goal.expr.atoms(sp.Pow)):
        return
    # The reals would give such a power no value, and the claim would hold for want of points.
    bases = (p.base for p in goal.expr.atoms(sp.Pow) if p.exp.has(*whole))
    if any(-1 in view.algebra.signs(base) for base in bases):
        return
    yield Subgoals(Rule.SUBSTITUTE, CASES, "Let the whole numbers be real", (_relaxed(goal),), 0)
    for n, first in _starts(goal):
        for count in _PEELED:
            beyond = _relaxed(goal.where(Constraint(n - first - count, NONNEGATIVE)))
            if view.scout.plausible(beyond):
                early = tuple(goal.substitute({n: first + k}) for k in range(count))
                step = f"Check each {n.name} below {brief(first + count)}; beyond, let it be real"
                yield Subgoals(Rule.SPLIT, CASES, step, (beyond, *early))
                break


def _starts(goal: Goal) -> Iterator[tuple[sp.Symbol, sp.Expr]]:
    """Each whole variable with a whole number that it is not below."""
    for n in _whole_symbols(goal):
        for bound in axis_of(n, goal.domain.constraints, goal.domain).lower:
            first: sp.Expr = Floor(bound.value) + 1 if bound.strict else Ceiling(bound.value)
            if first.is_integer and not first.has(sp.floor, sp.ceiling):
                yield n, first


def induction(view: View) -> Iterator[Subgoals]:
    """It holds at the first n, and the margin does not shrink from n to n + 1."""
    goal = view.goal
    for n, first in _starts(goal):
        others = [c for c in goal.domain.constraints if not c.expr.has(n)]
        ray = Domain([*others, Constraint(n - first, NONNEGATIVE)])
        for form in dict.fromkeys((goal.expr, view.core)):
            if form.has(n) and view.scout.defined(form, ray):
                base = Goal(Constraint(form.xreplace({n: first}), goal.claim.signs), Domain(others))
                growth = Goal(Constraint(form.xreplace({n: n + 1}) - form, NONNEGATIVE), ray)
                step = f"{goal.claim}, by induction on {n.name} from {brief(first)}"
                yield Subgoals(Rule.INDUCTION, "induction", step, (base, growth), 2)
