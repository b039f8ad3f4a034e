"""Cut a variable's range into pieces on which the expression may be monotone.

Where to cut is a guess, and any guess is safe, provided that it has a value on the whole domain.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import sympy as sp

from numeric.balls.enclosure import Undefined, Unsupported, enclose
from proofs_checks.methods.comparisons.goals import Goal, Subgoals
from proofs_checks.methods.comparisons.scout import View
from proofs_checks.methods.comparisons.tactics.calculus import directions, polynomials_in_atoms
from proofs_checks.methods.comparisons.tactics.cases import by_sign_of
from symbolic.algebra.cells import axis_of
from symbolic.algebra.constraints import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Constraint
from symbolic.algebra.isolation import isolate
from symbolic.algebra.polynomials import coefficients
from symbolic.core.statements import Point

_SIMPLE = (sp.S.Zero, sp.S.One, sp.S.Half, -sp.S.One)
_MOST_CUTS = 3
_SHARES = tuple(sp.Rational(1, k) for k in (4, 32, 1024))
_TOUCHING = 1e-6


def _cuts(
    view: View, guesses: Iterable[tuple[sp.Symbol, sp.Expr]], cost: int
) -> Iterator[Subgoals]:
    seen = set()
    for x, value in guesses:
        if x - value not in seen and _interior(view, x, value):
            seen |= {x - value, value - x}
            if view.scout.defined(value, view.goal.domain):
                yield by_sign_of(view.goal, x - value, ZERO, POSITIVE, NEGATIVE, cost=cost)


def _interior(view: View, x: sp.Symbol, value: sp.Expr) -> bool:
    return view.algebra.signs(x - value) >= NONZERO


def at_touches(view: View) -> Iterator[Subgoals]:
    """Cut where a variable has a simple value, or equals another, and the two sides meet."""
    return islice(_cuts(view, _touches(view), 0), 1)


def _touches(view: View) -> Iterator[tuple[sp.Symbol, sp.Expr]]:
    goal = view.goal
    symbols = [x for x in goal.symbols if not x.is_integer and view.core.has(x)]
    point = next(iter(view.scout.points(goal)[1:]), {})
    for x in symbols:
        for value in (*(y for y in symbols if y != x), *_SIMPLE):
            if _may_vanish(goal.expr, {**point, x: point.get(value, value)}) and _interior(
                view, x, value
            ):
                face = goal.substitute({x: value})
                touching = Goal(Constraint(face.expr, ZERO), face.domain)
                sampled = not face.expr.has(sp.nan, sp.zoo) and view.scout.points(touching)
                if sampled and view.scout.plausible(touching):
                    yield x, value


def _may_vanish(expr: sp.Expr, point: Point) -> bool:
    try:
        return bool(enclose(expr, point, bits=64).contains(0))
    except (Undefined, Unsupported):
        return True


def at_turns(view: View) -> Iterator[Subgoals]:
    """Cut where a derivative, or the coefficient of a logarithm, changes sign."""
    return islice(_cuts(view, _turns(view), 1), _MOST_CUTS)


def _turns(view: View) -> Iterator[tuple[sp.Symbol, sp.Expr]]:
    for x, _, slope in directions(view):
        core = view.scout.view(view.goal.about(slope)).core
        leads = (polynomial[-1] for _, polynomial in polynomials_in_atoms(view.core, x))
        for expr in (core, *leads):
            for factor in sp.Mul.make_args(expr):
                if factor.has(x):
                    base = factor.base if factor.is_Pow else factor
                    yield from ((x, value) for value in _zeros(base, x, view))


def _zeros(factor: sp.Expr, x: sp.Symbol, view: View) -> Iterator[sp.Expr]:
    equations, terms = [factor], sp.Add.make_args(factor)
    if len(terms) == 2 and factor.has(sp.exp):
        first, second = (term * min(view.algebra.signs(term), default=1) for term in terms)
        equations.append(view.algebra.normal(sp.log(first) - sp.log(second)))
    marker = sp.Dummy(real=True)
    for equation in equations:
        for bound in isolate(Constraint(equation, ZERO), x, view.algebra.signs) or ():
            yield bound.value
        linear = coefficients(equation.xreplace({sp.log(x): marker}), marker)
        if linear is not None and len(linear) == 2 and not sp.Tuple(*linear).has(x):
            yield sp.exp(-linear[0] / linear[1])


def between_bounds(view: View) -> Iterator[Subgoals]:
    """When a variable has two bounds on one side, take each as the binding one in turn."""
    goal = view.goal
    for x in goal.symbols:
        axis = axis_of(x, goal.domain.constraints, goal.domain)
        for bounds in (axis.lower, axis.upper):
            if len(bounds) > 1:
                lead = bounds[0].value - bounds[1].value
                if goal.domain.signs(lead) >= NONZERO and view.scout.defined(lead, goal.domain):
                    yield by_sign_of(goal, lead, ZERO, POSITIVE, NEGATIVE, cost=1)
                    return


def near_ends(view: View) -> Iterator[Subgoals]:
    """In one variable, set apart a piece at an end where the sides meet and then part steadily."""
    goal, scout = view.goal, view.scout
    if len(goal.symbols) != 1:
        return
    for x, _, slope in directions(view):
        axis = axis_of(x, goal.domain.constraints, goal.domain)
        for side, near, far in ((1, axis.lower, axis.upper), (-1, axis.upper, axis.lower)):
            for cut in _towards([b.value for b in near], [b.value for b in far], side):
                piece = goal.where(Constraint(side * (cut - x), POSITIVE))
                if not _interior(view, x, cut) or scout.margin(piece) > _TOUCHING:
                    break
                if scout.plausible(piece.about(side * slope, strict=False)):
                    yield by_sign_of(goal, side * (x - cut), NEGATIVE, NONNEGATIVE, cost=1)
                    return


def _towards(near: list[sp.Expr], far: list[sp.Expr], side: int) -> list[sp.Expr]:
    """Numbers ever closer to the near end, which may be infinite."""
    if not all(end.is_number for end in (*near, *far)):
        return []
    if not near:
        return [(far[0] if far else 0) - side / share for share in _SHARES]
    return [near[0] + (far[0] - near[0] if far else side) * share for share in _SHARES]
