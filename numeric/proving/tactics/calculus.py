"""Arguments by the signs of derivatives, along one variable at a time.

A function that rises from a value that is not negative stays so. To make derivatives simpler
than the function, a logarithm or the like is first left with a constant coefficient.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sympy as sp

from numeric.proving.goals import Goal, Reduction
from numeric.proving.scout import Scout, View
from numeric.proving.tactics.cases import by_sign_of
from symbolic.analysis.cases import Case, Split, Unknown
from symbolic.analysis.paths import Path, limit_along
from symbolic.proving.cells import Axis, axis_of
from symbolic.proving.constraints import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Constraint,
    Signs,
    brief,
)
from symbolic.proving.domain import Domain
from symbolic.proving.isolation import Bound, isolate
from symbolic.proving.polynomials import Ring, coefficients
from symbolic.proving.regularity import regularity

MONOTONICITY = "monotonicity"
_HIGHEST_DEGREE = 6
_MOST_ANCHORS = 3
_SECONDS_A_LIMIT = 0.5


@dataclass(frozen=True)
class _Fibre:
    """The segments along `x` from `ends[1]` to `ends[-1]`, one over each point of `base`.

    An end is keyed by the direction that leads inwards from it. None is infinite.
    """

    x: sp.Symbol
    ends: dict[int, Bound | None]
    base: Domain

    def inside(self, *, closed: bool = False) -> Domain:
        return self.base.where(
            *(
                Constraint(
                    side * (self.x - end.value),
                    NONNEGATIVE if closed and not end.strict else POSITIVE,
                )
                for side, end in self.ends.items()
                if end is not None
            )
        )


def _fibres(x: sp.Symbol, domain: Domain) -> Iterator[_Fibre]:
    """Families of segments, each of which covers the domain."""
    axis = axis_of(x, domain.constraints, domain)
    others = [c for c in domain.constraints if not c.expr.has(x)]
    base = Domain([*others, *axis.room()], (c for c in domain.choices if not c.has(x)))
    for low, high in product(axis.lower or [None], axis.upper or [None]):
        yield _Fibre(x, {1: low, -1: high}, base)


def _forms(view: View, x: sp.Symbol) -> Iterator[sp.Expr]:
    """Expressions with the sign of the goal's, the likeliest to have a simple derivative first."""
    found: dict[sp.Expr, None] = {}
    for lead in _leading_coefficients(view.core, x):
        signs = view.algebra.signs(lead)
        if signs in (POSITIVE, NEGATIVE):
            found[view.core / (min(signs) * lead)] = None
    yield from {**found, view.goal.expr: None}


def _leading_coefficients(core: sp.Expr, x: sp.Symbol) -> Iterator[sp.Expr]:
    atoms = [a for a in Ring(core).atoms if a.has(x) and isinstance(a, sp.Function)]
    for atom in atoms:
        if not isinstance(atom, sp.exp):
            polynomial = coefficients(core, atom, most=_HIGHEST_DEGREE)
            if polynomial is not None:
                yield polynomial[-1]


def _end_value(form: sp.Expr, fibre: _Fibre, side: int, scout: Scout) -> sp.Expr | None:
    """The limit of `form` at the end from which `side` leads inwards, if it can be found."""
    end, x = fibre.ends[side], fibre.x
    conditions = regularity(form, {x}, smooth=False)
    if end is not None and conditions is not None:
        there = [c.substitute({x: end.value}) for c in conditions]
        value = form.xreplace({x: end.value})
        finite = not sp.Tuple(value, *(c.expr for c in there)).has(sp.nan, sp.zoo, sp.oo, -sp.oo)
        if finite and not scout.unproved(there, fibre.base):
            return value
    point = -side * sp.oo if end is None else end.value
    case = Case(
        conditions=tuple(c.relation for c in fibre.base.constraints),
        parameters=frozenset({*fibre.base.symbols, *form.free_symbols, *point.free_symbols} - {x}),
        budget=scout.budget.at_most(_SECONDS_A_LIMIT),
    )
    try:
        limit = limit_along(form, Path.to(x, point, side), case)
    except (Unknown, Split):
        return None
    if limit is sp.oo:
        return sp.S.One
    return None if limit.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.AccumBounds) else limit


def _side_goals(form: sp.Expr, signs: Signs, fibre: _Fibre, scout: Scout) -> list[Goal] | None:
    """Smoothness inside, and the closed ends unless continuity carries the claim to them."""
    smooth = regularity(form, {fibre.x}, smooth=True)
    continuous = regularity(form, {fibre.x}, smooth=False)
    if smooth is None or continuous is None:
        return None
    goals = scout.unproved(smooth, fibre.inside())
    closed = [end.value for end in fibre.ends.values() if end is not None and not end.strict]
    if closed and scout.unproved(continuous, fibre.inside(closed=True)):
        faces = [form.xreplace({fibre.x: value}) for value in closed]
        if any(face.has(sp.nan, sp.zoo) for face in faces):
            return None
        goals += [Goal(Constraint(face, signs), fibre.base) for face in faces]
    return goals


def _candidates(view: View) -> Iterator[tuple[sp.Expr, _Fibre, list[Goal]]]:
    symbols = [x for x in view.goal.symbols if not x.is_integer and view.core.has(x)]
    for x in sorted(symbols, key=lambda x: _entanglement(view.core, x)):
        for fibre, form in product(list(_fibres(x, view.goal.domain)), _forms(view, x)):
            goals = _side_goals(form, view.goal.claim.signs, fibre, view.scout)
            if goals is not None and all(map(view.scout.plausible, goals)):
                yield form, fibre, goals


def _entanglement(core: sp.Expr, x: sp.Symbol) -> int:
    """How much of the transcendental part would survive differentiating in `x`."""
    atoms = [a for a in Ring(core).atoms if a.free_symbols and not a.is_Symbol]
    return sum(sp.count_ops(a.diff(x)) if a.has(x) else 1 for a in atoms)


def monotone(view: View) -> Iterator[Reduction]:
    """The expression moves away from zero, starting from one end of a variable's range."""
    strict, scout = view.goal.claim.strict, view.scout
    for form, fibre, side_goals in _candidates(view):
        slope, inside = form.diff(fibre.x), fibre.inside()
        for side, end in fibre.ends.items():
            rising = Goal(Constraint(side * slope, NONNEGATIVE), inside)
            value = _end_value(form, fibre, side, scout) if scout.plausible(rising) else None
            if value is None:
                continue
            start = Goal(Constraint(value, view.goal.claim.signs), fibre.base)
            where = f"{'-' * (side > 0)}oo" if end is None else brief(end.value)
            step = f"{brief(form)} grows as {fibre.x.name} moves away from {where}"
            yield Reduction(MONOTONICITY, step, (start, *side_goals, rising))
            if strict and (end is None or end.strict):
                start, rising = (
                    start.about(value, strict=False),
                    rising.about(rising.expr, strict=True),
                )
                yield Reduction(MONOTONICITY, step, (start, *side_goals, rising))


def concave(view: View) -> Iterator[Reduction]:
    """A concave function is least at an end of the range."""
    signs, scout = view.goal.claim.signs, view.scout
    for form, fibre, side_goals in _candidates(view):
        bend = Goal(Constraint(-form.diff(fibre.x, 2), NONNEGATIVE), fibre.inside())
        if scout.plausible(bend):
            values = [_end_value(form, fibre, side, scout) for side in fibre.ends]
            if None not in values:
                ends = [Goal(Constraint(value, signs), fibre.base) for value in values]
                step = f"{brief(form)} is concave in {fibre.x.name}, so least at an end"
                yield Reduction("concavity", step, (*ends, *side_goals, bend))


def anchors(view: View) -> Iterator[Reduction]:
    """Cut a variable's range where the expression turns or touches zero."""
    goal = view.goal
    symbols = [x for x in goal.symbols if not x.is_integer and view.core.has(x)]
    for x in sorted(symbols, key=lambda x: _entanglement(view.core, x)):
        axis = axis_of(x, goal.domain.constraints, goal.domain)
        found: set[sp.Expr] = set()
        for value in _turning_points(view, axis):
            interior = view.algebra.signs(x - value) >= POSITIVE | NEGATIVE
            if interior and value not in found and view.scout.defined(value, goal.domain):
                found.add(value)
                yield by_sign_of(goal, x - value, ZERO, POSITIVE, NEGATIVE, cost=1)
            if len(found) == _MOST_ANCHORS:
                break


def _turning_points(view: View, axis: Axis) -> Iterator[sp.Expr]:
    goal, x = view.goal, axis.symbol
    others = [y for y in goal.symbols if y != x]
    for value in (sp.S.Zero, sp.S.One, sp.S.Half, -sp.S.One, *others):
        if view.algebra.signs(x - value) >= POSITIVE | NEGATIVE:
            face = goal.substitute({x: value})
            touching = Goal(Constraint(face.expr, ZERO), face.domain)
            if view.scout.points(touching) and view.scout.plausible(touching):
                yield value
    slopes = (view.scout.view(goal.about(form.diff(x))).core for form in _forms(view, x))
    for expr in (*slopes, *_leading_coefficients(view.core, x)):
        for factor in sp.Mul.make_args(expr):
            if factor.has(x):
                yield from _zeros(factor.base if factor.is_Pow else factor, x, view)


def _zeros(factor: sp.Expr, x: sp.Symbol, view: View) -> Iterator[sp.Expr]:
    """Guesses at where a factor vanishes. Any guess is safe: it only says where to cut."""
    equations = [factor]
    terms = sp.Add.make_args(factor)
    if len(terms) == 2 and factor.has(sp.exp):
        first, second = (t * min(view.algebra.signs(t), default=1) for t in terms)
        equations.append(view.algebra.normal(sp.log(first) - sp.log(second)))
    marker = sp.Dummy(real=True)
    for equation in equations:
        for bound in isolate(Constraint(equation, ZERO), x, view.algebra.signs) or ():
            yield bound.value
        linear = coefficients(equation.xreplace({sp.log(x): marker}), marker)
        if linear is not None and len(linear) == 2 and not sp.Tuple(*linear).has(x):
            yield sp.exp(-linear[0] / linear[1])
