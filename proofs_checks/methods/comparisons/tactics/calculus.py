"""Arguments by the signs of derivatives, along one variable at a time.

A function that rises from a value that is not negative stays so. To make derivatives simpler
than the function, a logarithm or the like is first left with a constant coefficient.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sympy as sp

from proofs_checks.methods.comparisons.goals import Goal, Subgoals
from proofs_checks.methods.comparisons.scout import Scout, View
from symbolic.algebra.cells import axis_of
from symbolic.algebra.constraints import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    Constraint,
    Signs,
    brief,
    substituted,
)
from symbolic.algebra.domain import Domain
from symbolic.algebra.isolation import Bound
from symbolic.algebra.lemmas import is_algebraic, transcendental_atoms
from symbolic.algebra.polynomials import Ring, coefficients, expanded, factored
from symbolic.algebra.regularity import regularity
from symbolic.asymptotics.cases import Case, Split
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.core.errors import OutOfReach
from symbolic.core.proofs import Rule

MONOTONICITY = "monotonicity"
_HIGHEST_DEGREE = 6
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
    for atom, polynomial in polynomials_in_atoms(view.core, x):
        signs = view.algebra.signs(polynomial[-1])
        if signs in (POSITIVE, NEGATIVE):
            size = min(signs) * polynomial[-1]
            found[sp.Add(*(_over(c, size) * atom**k for k, c in enumerate(polynomial)))] = None
    yield from {**found, view.goal.expr: None}


def _over(coefficient: sp.Expr, size: sp.Expr) -> sp.Expr:
    """The quotient, with each other function in a term of its own, which may then cancel too."""
    groups: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(expanded(coefficient)):
        rational, functions = term.as_independent(sp.Function, as_Add=False)
        groups[functions] = groups.get(functions, sp.S.Zero) + rational
    return sp.Add(*(functions * factored(rest / size) for functions, rest in groups.items()))


def polynomials_in_atoms(core: sp.Expr, x: sp.Symbol) -> Iterator[tuple[sp.Expr, list[sp.Expr]]]:
    """Each function of `x` that differentiating can remove, with the coefficients of its powers."""
    for atom in Ring(core).atoms:
        if atom.has(x) and isinstance(atom, sp.Function) and not isinstance(atom, sp.exp):
            polynomial = coefficients(core, atom, most=_HIGHEST_DEGREE)
            if polynomial is not None:
                yield atom, polynomial


def _end_value(form: sp.Expr, fibre: _Fibre, side: int, scout: Scout) -> sp.Expr | None:
    """The limit of `form` at the end from which `side` leads inwards, if it can be found."""
    end, x = fibre.ends[side], fibre.x
    conditions = regularity(form, {x}, smooth=False)
    if end is not None and conditions is not None:
        there = [c.substitute({x: end.value}) for c in conditions]
        value = substituted(form, {x: end.value}, sp.nan)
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
    except (OutOfReach, Split):
        return None
    if limit is sp.oo:
        return sp.S.One  # Only its sign matters.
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
        faces = [substituted(form, {fibre.x: value}, sp.nan) for value in closed]
        if any(face.has(sp.nan, sp.zoo) for face in faces):
            return None
        goals += [Goal(Constraint(face, signs), fibre.base) for face in faces]
    return goals


def directions(view: View) -> list[tuple[sp.Symbol, sp.Expr, sp.Expr]]:
    """Each variable, form of the goal and derivative, the simplest derivative first."""
    symbols = [x for x in view.goal.symbols if not x.is_integer and view.core.has(x)]
    symbols = [x for x in symbols if regularity(view.goal.expr, {x}, smooth=True) is not None]
    found = [(x, form, form.diff(x)) for x in symbols for form in _forms(view, x)]
    # Differentiating log gamma never ends; Stirling's series takes over from here.
    found = [f for f in found if all(p.args[0] < 2 for p in f[2].atoms(sp.polygamma))]
    return sorted(found, key=lambda entry: _difficulty(entry[2], entry[0]))


def _difficulty(slope: sp.Expr, x: sp.Symbol) -> tuple[int, int, int]:
    atoms = [atom for atom in transcendental_atoms([slope]) if atom.free_symbols]
    terms = sum(term.has(*atoms) for term in sp.Add.make_args(slope))
    return terms, sum(atom.has(x) for atom in atoms), sp.count_ops(slope)


def _with_fibres(view: View) -> Iterator[tuple[sp.Expr, sp.Expr, _Fibre]]:
    for x, form, slope in directions(view):
        yield from ((form, slope, fibre) for fibre in _fibres(x, view.goal.domain))


def plainly_monotone(view: View) -> Iterator[Subgoals]:
    """As `monotone`, where the sign of the derivative is a matter of algebra."""
    return _monotone(view, algebraic=True)


def monotone(view: View) -> Iterator[Subgoals]:
    """The expression moves away from zero, starting from one end of a variable's range."""
    return _monotone(view, algebraic=False)


def _monotone(view: View, *, algebraic: bool) -> Iterator[Subgoals]:
    strict, scout = view.goal.claim.strict, view.scout
    for form, slope, fibre in _with_fibres(view):
        for side, end in fibre.ends.items():
            rising = Goal(Constraint(side * slope, NONNEGATIVE), fibre.inside())
            if not scout.plausible(rising) or is_algebraic(scout.view(rising).core) != algebraic:
                continue
            side_goals = _side_goals(form, view.goal.claim.signs, fibre, scout)
            value = None if side_goals is None else _end_value(form, fibre, side, scout)
            if side_goals is None or value is None:
                continue
            start = Goal(Constraint(value, view.goal.claim.signs), fibre.base)
            where = brief(-side * sp.oo if end is None else end.value)
            step = f"{brief(form)} grows from {brief(value)} as {fibre.x.name} leaves {where}"
            yield Subgoals(Rule.MONOTONE, MONOTONICITY, step, (start, *side_goals, rising))
            if strict and (end is None or end.strict):
                start, rising = (
                    start.about(value, strict=False),
                    rising.about(rising.expr, strict=True),
                )
                yield Subgoals(Rule.MONOTONE, MONOTONICITY, step, (start, *side_goals, rising))


def concave(view: View) -> Iterator[Subgoals]:
    """A concave function is least at an end of the range."""
    signs, scout = view.goal.claim.signs, view.scout
    for form, slope, fibre in _with_fibres(view):
        bend = Goal(Constraint(-slope.diff(fibre.x), NONNEGATIVE), fibre.inside())
        side_goals = _side_goals(form, signs, fibre, scout) if scout.plausible(bend) else None
        if side_goals is not None:
            values = [_end_value(form, fibre, side, scout) for side in fibre.ends]
            if None not in values:
                ends = [Goal(Constraint(value, signs), fibre.base) for value in values]
                step = f"{brief(form)} is concave in {fibre.x.name}, so least at an end"
                yield Subgoals(Rule.MONOTONE, "concavity", step, (*ends, *side_goals, bend))
