"""Split a goal into cases that are each simpler: by relation, branch, factor or root."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.methods.comparisons.goals import Goal, Subgoals
from proofs_checks.methods.comparisons.scout import View
from symbolic.algebra.constraints import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Constraint,
    Signs,
    brief,
)
from symbolic.algebra.domain import Domain
from symbolic.algebra.encodings import without_a_root
from symbolic.algebra.signs import around_root
from symbolic.core.nodes import Cases
from symbolic.core.proofs import Rule

CASES = "case analysis"


def by_sign_of(goal: Goal, quantity: sp.Expr, *parts: Signs, cost: int = 0) -> Subgoals:
    """One case for each of `parts`, which must cover the signs that `quantity` takes."""
    cases = tuple(goal.where(Constraint(quantity, signs)) for signs in parts)
    return Subgoals(Rule.SPLIT, CASES, f"Split by the sign of {brief(quantity)}", cases, cost)


def relations(view: View) -> Iterator[Subgoals]:
    """An equation is two inequalities; `!=` follows from either strict one."""
    goal = view.goal
    if goal.claim.signs == ZERO:
        sides = tuple(goal.about(side * goal.expr, strict=False) for side in (1, -1))
        yield Subgoals(Rule.SPLIT, CASES, f"{goal.claim}, as both >= and <= hold", sides, 0)
    elif goal.claim.signs == NONZERO:
        for side in (1, -1):
            stronger = goal.about(side * goal.expr, strict=True)
            yield Subgoals(Rule.SIGNS, CASES, f"{goal.claim}, as it has one sign", (stronger,), 0)


def branches(view: View) -> Iterator[Subgoals]:
    """Take apart the first `or` of the domain, or the innermost abs, min, max or case."""
    goal, domain = view.goal, view.goal.domain
    for choice in domain.choices:
        if isinstance(choice, sp.Or):
            rest = Domain(domain.constraints, (c for c in domain.choices if c != choice))
            cases = tuple(Goal(goal.claim, rest.assuming(part)) for part in choice.args)
            yield Subgoals(Rule.SPLIT, CASES, "Take each alternative of the assumptions", cases, 0)
            return
    whole = sp.Tuple(goal.expr, *(c.expr for c in domain.constraints))
    for node in unconditional(whole):
        alternatives = _alternatives(node)
        if alternatives:
            cases = tuple(
                goal.substitute({node: value}).where(*conditions)
                for value, conditions in alternatives
            )
            yield Subgoals(Rule.SPLIT, CASES, f"Take each branch of {brief(node)}", cases, 0)
            return
        if (
            node.is_Pow
            and not node.exp.is_Rational
            and view.algebra.signs(node.base) == NONNEGATIVE
        ):
            yield by_sign_of(goal, node.base, ZERO, POSITIVE)
            return


def unconditional(node: sp.Basic) -> Iterator[sp.Expr]:
    """The parts that have a value wherever `node` has, inner ones first."""
    if not isinstance(node, sp.Piecewise | sp.Sum | sp.Product | sp.Integral | sp.Limit | sp.Subs):
        for part in node.args:
            yield from unconditional(part)
    yield node


def _alternatives(node: sp.Expr) -> list[tuple[sp.Expr, list[Constraint]]]:
    if isinstance(node, sp.Abs):
        u = node.args[0]
        return [(u, [Constraint(u, NONNEGATIVE)]), (-u, [Constraint(u, NEGATIVE)])]
    if isinstance(node, sp.sign):
        return [(sp.Integer(s), [Constraint(node.args[0], frozenset({s}))]) for s in (1, 0, -1)]
    if isinstance(node, sp.Min | sp.Max):
        first, rest = node.args[0], node.func(*node.args[1:])
        lead = first - rest if isinstance(node, sp.Max) else rest - first
        return [(first, [Constraint(lead, NONNEGATIVE)]), (rest, [Constraint(lead, NEGATIVE)])]
    if isinstance(node, sp.Piecewise) and node.args[0].cond.is_Relational and node.args[1:]:
        condition = Constraint.of(node.args[0].cond)
        others = Cases(*node.args[1:])
        return [(node.args[0].expr, [condition]), (others, [condition.negated()])]
    return []


def factors(view: View) -> Iterator[Subgoals]:
    """A product is positive if a factor has one sign and the rest the same, or case by case."""
    goal, strict = view.goal, view.goal.claim.strict
    parts = [part for part in sp.Mul.make_args(view.core) if not part.is_Rational]
    if len(parts) < 2:
        return
    first = min(parts, key=sp.count_ops)
    rest = view.core / first
    for side in (1, -1):
        both = (goal.about(side * first), goal.about(side * rest))
        yield Subgoals(Rule.SIGNS, CASES, f"{goal.claim}, factor by factor", both, 0)
    cases = [goal.about(s * rest).where(Constraint(s * first, POSITIVE)) for s in (1, -1)]
    cases += [Goal(Constraint(first, NONZERO), goal.domain)] if strict else []
    yield Subgoals(Rule.SPLIT, CASES, f"Split by the sign of {brief(first)}", tuple(cases), 0)


def roots(view: View) -> Iterator[Subgoals]:
    """Remove a root: by comparing squares, or by a change of variable."""
    goal = view.goal
    if parts := around_root(view.core):
        for larger, other in (parts, parts[::-1]):
            excess = goal.about(larger**2 - other**2)
            if not view.algebra.signs(other) <= NONPOSITIVE:
                excess = excess.where(Constraint(other, NONPOSITIVE))
            subgoals = (goal.about(larger, strict=False), excess)
            yield Subgoals(
                Rule.SIGNS, "exact algebra", f"{goal.claim}, by comparing squares", subgoals
            )
    claim = Constraint(view.core, goal.claim.signs)
    for changed, domain, values in without_a_root(claim, view.algebra.finder):
        ((x, value),) = values.items()
        step = f"Put {x.name} = {brief(value)}"
        yield Subgoals(Rule.SUBSTITUTE, "exact algebra", step, (Goal(changed, domain),))
