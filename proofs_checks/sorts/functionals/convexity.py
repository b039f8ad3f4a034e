"""A convex function lies above its tangents, which is Jensen's inequality, and below its chords."""

from collections.abc import Iterator
from itertools import product

import sympy as sp

from proofs_checks.methods.comparisons.side_conditions import proof_of
from proofs_checks.sorts.functionals.facts import Facts
from proofs_checks.sorts.functionals.moments import Family, bound
from symbolic.algebra.constraints import NONNEGATIVE, POSITIVE, Constraint, brief
from symbolic.algebra.regularity import regularity
from symbolic.core.nodes import Abs, Max, Min
from symbolic.core.proofs import Step
from symbolic.core.relations import relation
from symbolic.functionals.chances import has_mean
from symbolic.functionals.functional import FUNCTIONALS, is_transparent, outermost, outside_means
from symbolic.functionals.naming import has_functionals
from symbolic.functions.classes import class_facts, sampled
from symbolic.functions.tables import is_application
from symbolic.matrices.declared import GRADIENT, DeclaredNumber, has_sorts
from symbolic.vectors.combinations import shape

_Z = sp.Dummy("z", real=True)
_SECONDS = 0.3
_HOEFFDING = "by Hoeffding's lemma: the second derivative of log(mean(exp(t*u))) is a variance"


def jensen(family: Family) -> Iterator[Step]:
    """For weights w >= 0, F(w f(u)) >= F(w) f(F(w u)/F(w)) if f is convex where u lies."""
    total = family.functional
    for body in family.bodies:
        for weight, function, point in dict.fromkeys(_readings(body, family)):
            if not (has_mean(weight) and has_mean(weight * point) and family.has_sign(weight)):
                continue
            if not family.facts.knows(relation(total(weight), ">", 0)):
                continue
            centre = total(weight * point) / total(weight)
            if isinstance(function, DeclaredNumber):
                there = function.func(*function.args[:-1], sp.Tuple(centre))
                yield bound(total(body), ">=", total(weight) * there, "by Jensen's inequality")
                continue
            sign = next((s for s in (">", ">=") if family.has_sign(point, s)), None)
            if (side := _curvature(function, sign, family.facts)) and family.inside.has_value(
                point
            ):
                there = total(weight) * function.xreplace({_Z: centre})
                why = f"by Jensen's inequality for {brief(function)}"
                yield bound(total(body), ">=" if side > 0 else "<=", there, why)
                if sign:
                    yield bound(total(weight * point), sign, sp.S.Zero, "")


def _readings(body: sp.Expr, family: Family) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """Ways to see the body as a weight times a function of a point."""
    moves = family.functional.moves
    points = [b for b in family.bodies if b != body and not b.is_Mul]
    for factor in filter(moves, sp.Mul.make_args(body)):
        weight = body / factor
        if isinstance(factor, DeclaredNumber):
            if factor.is_any("convex", "strongly_convex") and not factor.is_any(GRADIENT):
                yield weight, factor, factor.arguments[0]
            continue
        inner = [part for part in factor.args if isinstance(part, sp.Expr) and moves(part)]
        if (
            is_transparent(factor)
            and len(inner) == 1
            and inner[0].is_commutative
            and not (factor.is_Pow and factor.exp == 2)
        ):
            function = factor.func(*(_Z if part == inner[0] else part for part in factor.args))
            if not has_sorts(function):
                yield weight, function, inner[0]
        if isinstance(factor, sp.log):
            yield weight, -sp.log(_Z), 1 / factor.args[0]
    for point in points:
        function = outside_means(body, {point: _Z})
        if (
            function.has(_Z)
            and not has_sorts(function)
            and not moves(function)
            and function != _Z**2
        ):
            yield sp.S.One, function, point


def _curvature(function: sp.Expr, sign: str | None, facts: Facts) -> int:
    """1 if it is convex, -1 if concave, else 0: on the line, or where z has this sign."""
    if isinstance(function, Abs | Max | Min):
        is_affine = all(p.is_polynomial(_Z) and not p.diff(_Z, 2) for p in function.args)
        return is_affine * (-1 if isinstance(function, Min) else 1)
    plain = [c for c in facts.ground if not has_sorts(c) and not has_functionals(c)]
    if function.is_Pow and isinstance(function.base, Abs) and not function.exp.has(_Z):
        return int(
            _curvature(function.base, None, facts) and facts.knows(relation(function.exp, ">=", 1))
        )

    def holds(conditions: list[Constraint] | None, operator: str | None) -> bool:
        where = [*plain, *([relation(_Z, operator, 0)] if operator else [])]
        for condition in conditions or ():
            proof = proof_of(condition.relation, where, facts.work.budget.at_most(_SECONDS))
            if proof is None:
                return False
            facts.work.oracles.update(proof.oracles)
        return conditions is not None

    within = ">" if sign else None
    is_continuous = sign != ">=" or (
        holds(regularity(function, {_Z}, smooth=False), sign)
        or (
            function.is_Pow
            and function.base == _Z
            and not function.exp.has(_Z)
            and facts.knows(relation(function.exp, ">", 0))
        )
    )
    if not (is_continuous and holds(regularity(function, {_Z}, smooth=True), within)):
        return 0
    bend = function.diff(_Z, 2)
    return next((s for s in (1, -1) if holds([Constraint(s * bend, NONNEGATIVE)], within)), 0)


def class_bounds(family: Family) -> Iterator[Step]:
    """The inequalities of a function's class, between a point that moves and one that does not."""
    total = family.functional
    moving = filter(total.moves, _values_in(sp.Tuple(*family.bodies)))
    for here, there in product(moving, _values_in(family.claim)):
        if here.args[:-1] != there.args[:-1] or total.moves(there):
            continue
        table = [sampled(here), sampled(there)]
        points = [row.point for row in table]
        if (
            all(p.is_commutative for p in points)
            or shape(points[0]) == shape(points[1]) is not None
        ):
            for fact in class_facts(here.traits, table, tight=False):
                if has_mean(gap := fact.lhs - fact.rhs) and not gap.has(table[0].gradient):
                    yield bound(total(gap), ">=", sp.S.Zero, f"by the class of {here.name}")


def _values_in(part: sp.Basic) -> list[sp.Expr]:
    nodes = dict.fromkeys(outermost(part, (DeclaredNumber, *FUNCTIONALS)))
    values = (node for node in nodes if is_application(node) and not node.is_any(GRADIENT))
    return [value for value in values if len(value.arguments) == 1]


def chords(family: Family) -> Iterator[Step]:
    """For a function of one quantity that is assumed to lie between two ends."""
    total = family.functional
    for point, low, high in ranges_in(family):
        for body in family.bodies:
            function = outside_means(body, {point: _Z})
            if total.moves(function) or has_sorts(function) or function.is_polynomial(_Z):
                continue
            if isinstance(function, sp.exp) and not total.ends and _is_affine(function.args[0]):
                width = function.args[0].diff(_Z) * (high - low)
                most = total(body.args[0]) + width**2 / 8
                yield bound(total(body), "<=", sp.exp(most), _HOEFFDING)
            sign = next((s for s in (">", ">=") if family.facts.knows(relation(low, s, 0))), None)
            if side := _curvature(function, sign, family.facts):
                left, right = (function.xreplace({_Z: end}) for end in (low, high))
                chord = (high - point) * left + (point - low) * right
                operator = "<=" if side > 0 else ">="
                yield bound((high - low) * total(body), operator, total(chord), "by the chord")


def _is_affine(expression: sp.Expr) -> bool:
    return bool(expression.is_polynomial(_Z) and not expression.diff(_Z).has(_Z))


def ranges_in(family: Family) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """Each quantity that is assumed to lie between two fixed ends, with those ends."""
    ends: dict[sp.Expr, dict[int, sp.Expr]] = {}
    for condition in family.assumed:
        if Constraint.of(condition).signs in (POSITIVE, NONNEGATIVE):
            small, large = condition.lts, condition.gts
            if isinstance(small, Abs) and not family.functional.moves(large):
                ends[small.args[0]] = {-1: -large, 1: large}
            for side, point, end in ((1, small, large), (-1, large, small)):
                if not family.functional.moves(end):
                    ends.setdefault(point, {})[side] = end
    for point, found in ends.items():
        if (
            len(found) == 2
            and family.facts.has_value(sp.Tuple(*found.values()))
            and family.facts.knows(relation(family.functional.mass, ">", 0))
        ):
            yield point, found[-1], found[1]
