"""Inequalities about extrema that need no closed form: every point, or one well chosen.

A goal is `gap >= 0` or `gap > 0`. A term of the gap that is a rational multiple of an extremum
may be infinite, and the goal holds if one is +oo. Any other extremum is finite where it is defined.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import sympy as sp

from numeric.balls.balls import rational_of
from numeric.extrema.leads import profile
from proofs_checks.sorts.extrema.enclosures import core_of, is_constant
from proofs_checks.sorts.extrema.premises import QUICK, Premises, joined, quiet
from proofs_checks.sorts.extrema.values import whole_range
from symbolic.algebra import candidates
from symbolic.algebra.constraints import brief
from symbolic.algebra.regularity import regularity
from symbolic.core.definedness import is_whole
from symbolic.core.infinities import takes_infinity
from symbolic.core.nodes import Abs
from symbolic.core.proofs import Step
from symbolic.core.relations import INFINITE, relation
from symbolic.extrema.nodes import Extremum, outermost
from symbolic.matrices.declared import (
    Declared,
    DeclaredMatrix,
    Entry,
    Expectation,
    ForAll,
    MatrixExpectation,
    has_sorts,
)
from symbolic.meaning.chance import depends_on_chance

_MOST_POINTS, _BITS = 8, 128
_SLACK = sp.Rational(1, 10**9)
_SERIAL = count()


def prove(condition: sp.Basic, premises: Premises) -> Step | None:
    """That a condition with extrema holds wherever it is defined."""
    if not condition.has(Extremum):
        return premises.prove(condition)
    if isinstance(condition, sp.And):
        return joined("", (prove(part, premises) for part in condition.args))
    if isinstance(condition, sp.Or):
        return next(filter(None, (prove(part, premises) for part in condition.args)), None)
    if not condition.is_Relational:
        return None
    (left, right), operator = condition.args, condition.rel_op
    if operator == "==":
        return prove(relation(left, ">=", right) & relation(left, "<=", right), premises)
    if operator == "!=":
        return prove(relation(left, ">", right) | relation(left, "<", right), premises)
    small, large = (left, right) if "<" in operator else (right, left)
    strict = "=" not in operator
    if strict and (large is sp.oo or small is -sp.oo):
        return _below_infinity(small if large is sp.oo else -large, premises)
    if takes_infinity(small) or takes_infinity(large):
        return premises.prove(sp.S(not strict and (large is sp.oo or small is -sp.oo)), 0)
    if strict and small.has(Extremum) and large.has(Extremum):
        # Both could be the same infinity.
        return joined("", (_below_infinity(small, premises), _below_infinity(-large, premises),
                           _gap(large - small, premises, strict=True)))  # fmt: skip
    return _gap(large - small, premises, strict=strict)


def _below_infinity(value: sp.Expr, premises: Premises) -> Step | None:
    def of_term(term: sp.Expr) -> Step | None:
        weight, node = term.as_coeff_Mul()
        if not isinstance(node, Extremum):
            is_finite = term.is_commutative and not (takes_infinity(term) or _has_point(term))
            is_finite = is_finite and not any(t.has(sp.oo) for t in term.atoms(sp.Sum, sp.Product))
            is_finite = is_finite and not term.has(sp.Limit, sp.Integral)
            return premises.prove(sp.true) if is_finite else None
        if not node.is_point and weight * node.side < 0:
            for point, inside in _points(node, term, premises):
                if step := _below_infinity(weight * node.moved(node.body, point), premises):
                    return joined("", (inside, step))
        elif not node.is_point and (ends := whole_range(node, premises)):
            each = _below_infinity(weight * node.body, premises.where(node.guard))
            return joined("", (ends[2], each))
        elif not node.is_point:
            for bound in _assumed_bounds(node, premises):
                if step := _gap(abs(weight) * bound - term, premises, strict=False):
                    return step
        return found[1] if (found := _enclosed(node, sp.Dummy(real=True), premises)) else None

    return quiet(joined("", map(of_term, sp.Add.make_args(value))))


def _has_point(term: sp.Expr) -> bool:
    return any(node.is_point for node in term.atoms(Extremum))


def _assumed_bounds(node: Extremum, premises: Premises) -> Iterator[sp.Expr]:
    """Bounds on the size of a body, made of the sides of what is assumed of every point."""
    facts = (a.args[2] for a in premises.assumed if isinstance(a, ForAll))
    sides = {side for fact in facts for part in fact.atoms(sp.Rel) for side in part.args}
    free = sp.Tuple(node, *premises.assumed).free_symbols
    if sizes := [Abs(s) for s in sides if not has_sorts(s) and s.free_symbols <= free]:
        yield 4 * sp.Add(*sizes)


def _gap(gap: sp.Expr, premises: Premises, *, strict: bool) -> Step | None:
    if not gap.has(Extremum):
        return premises.prove(relation(gap, ">" if strict else ">=", 0))
    if premises.budget.spent or gap.has(sp.nan, sp.zoo) or takes_infinity(gap):
        return None
    for term in sp.Add.make_args(gap):
        weight, kink = term.as_coeff_Mul()
        if isinstance(kink, sp.Abs | sp.Max | sp.Min) and kink.has(Extremum):
            options = (kink.args[0], -kink.args[0]) if isinstance(kink, sp.Abs) else kink.args
            proofs = (_gap(gap - term + weight * o, premises, strict=strict) for o in options)
            needs_all = (weight > 0) == isinstance(kink, sp.Min)
            return joined("", proofs) if needs_all else next(filter(None, proofs), None)
    # Under a mean, or a sum that binds a name in it, an extremum is not one number.
    free = [n for n in outermost(gap) if n.free_symbols <= gap.free_symbols and n.is_commutative]
    free = [
        n
        for n in free
        if not any(mean.has(n) for mean in gap.atoms(Expectation, MatrixExpectation))
    ]
    ways = {node: way for node in free if (way := _way(gap, node, premises))}
    against = [node for node, (way, _) in ways.items() if way * node.side < 0]
    helping = [node for node in ways if node not in against]
    for node in against[:1]:
        if step := _every_point(gap, node, premises.within(0.7), strict=strict):
            return joined("", (ways[node][1], step))
    for node in [] if against else helping[:2]:
        for point, inside in _points(node, gap, premises):
            chosen = gap.xreplace({node: node.moved(node.body, point)})
            if step := _gap(chosen, premises.within(0.4), strict=strict):
                words = f"In the {node.word}, take {_name(node)} = {brief(point)}"
                return joined(words, (ways[node][1], inside, step))
    return _as_number(gap, free, helping, premises, strict=strict)


def _name(node: Extremum) -> str:
    return str(node.variable.name).partition(".")[0]


def _way(gap: sp.Expr, node: Extremum, premises: Premises) -> tuple[int, Step | None] | None:
    """1 if the gap never falls as the extremum rises, and -1 if it never rises."""
    s = sp.Dummy(real=True)
    plain = gap.xreplace({node: s})
    others = {other: sp.Dummy(real=True) for other in outermost(plain) if not other.has(s)}
    plain = plain.xreplace(others)
    if node.is_point or plain.has(Extremum) or regularity(plain, {s}, smooth=True) != []:
        return None
    slope = plain.diff(s)
    for way in (1, -1):
        if step := premises.prove(relation(way * slope, ">=", 0), QUICK):
            return way, quiet(step)
    return None


def _every_point(gap: sp.Expr, node: Extremum, premises: Premises, *, strict: bool) -> Step | None:
    x = node.variable
    if isinstance(x, DeclaredMatrix):
        fresh = DeclaredMatrix.of(f"{x.name}.{next(_SERIAL)}", x.shape, x.args[-2])
    else:
        fresh = sp.Dummy(x.name, **x.assumptions0)
    # Finitely many points keep an inequality strict. Others need room to spare.
    ends = whole_range(node, premises) if strict else None
    each = gap.xreplace({node: node.moved(node.body, fresh)})
    each -= _SLACK if strict and not ends else 0
    inside = premises.where(node.moved(node.guard, fresh))
    step = _gap(each, inside, strict=bool(ends))
    return joined(f"For every {_name(node)} of the {node.word}", (step, *(ends or ())[2:]))


def _points(node: Extremum, gap: sp.Expr, premises: Premises) -> Iterator[tuple[sp.Expr, Step]]:
    """Points of the range, each with the proof that it is one."""
    x = node.variable

    def member(point: sp.Expr) -> Step | None:
        # Put under a mean, a random point would be averaged over.
        if node.has(Expectation, MatrixExpectation) and depends_on_chance(point):
            return None
        inside = node.moved(node.guard, point)
        inside &= is_whole(point) if x.is_integer else sp.true
        if inside.has(Extremum) or not (defined := premises.defined(sp.Tuple(point, inside))):
            return None
        return quiet(joined("", (defined, premises.prove(inside, QUICK))))

    proved = ((point, step) for point in _leads(node, gap, premises) if (step := member(point)))
    return islice(proved, _MOST_POINTS)


def _leads(node: Extremum, gap: sp.Expr, premises: Premises) -> Iterator[sp.Expr]:
    x, everything = node.variable, sp.Tuple(gap, *premises.assumed)
    bound = [other.variable for other in everything.atoms(Extremum)]
    bound += (other.args[0] for other in everything.atoms(ForAll))
    if isinstance(x, DeclaredMatrix):
        vectors = (v for v in everything.atoms(DeclaredMatrix) if v.shape == x.shape)
        alike = [v for v in vectors if x.traits.items() <= v.traits.items()]
        found = [*sp.ordered(alike), *([] if x.traits else [sp.S.Zero])]
    else:
        found = sorted(everything.free_symbols, key=lambda y: (y.name != x.name, y.sort_key()))
        ends = candidates.edges(node, premises.domain)
        special = [a for atom in gap.atoms(Declared) for a in atom.arguments if a.is_commutative]
        special += (index for entry in gap.atoms(Entry) for index in entry.args[1:])
        if is_constant(node) and (tall := profile(node.side * node.body, x, node.guard, ends)):
            top = max(tall, key=tall.__getitem__)
            special += (top.limit_denominator(most) for most in (10, 1000, 10**12))
        plain = not has_sorts(node.body)
        special += candidates.points(node, ends, premises.domain) if plain else (*ends, sp.S.Zero)
        same = [y for y in found if y.is_Dummy]
        found = [*same, *special, *found, *(end + way for end in ends for way in (1, -1))]
    usable = (p for p in found if p.free_symbols <= everything.free_symbols and not p.has(*bound))
    return iter(dict.fromkeys(p for p in usable if p not in INFINITE))


def _as_number(
    gap: sp.Expr, free: list[Extremum], helping: list[Extremum], premises: Premises, *, strict: bool
) -> Step | None:
    """The extremum as an unknown number: within its enclosure, or beyond the body everywhere."""
    s = sp.Dummy("s", real=True)
    for node in free:
        if found := _enclosed(node, s, premises):
            rest = _gap(gap.xreplace({node: s}), premises.where(found[0]), strict=strict)
            return joined("", (found[1], rest))
    for node in free:
        may_be_infinite = any(t.as_coeff_Mul()[1] == node for t in sp.Add.make_args(gap))
        if node.is_point or sp.Tuple(*node.args).has(Extremum):
            continue
        if node in helping or not may_be_infinite:
            beyond = relation(node.side * (s - node.body), ">=", 0)
            facts = [ForAll(node.variable, node.guard, beyond)]
            facts += (node.moved(beyond, p) for p, _ in islice(_points(node, gap, premises), 3))
            rest = _gap(gap.xreplace({node: s}), premises.where(*facts), strict=strict)
            return joined(f"Let s be the {node.word}, a bound at every point", [rest])
    return None


def _enclosed(node: Extremum, s: sp.Symbol, premises: Premises) -> tuple[sp.Basic, Step] | None:
    core = core_of(node, replace(premises, assumed=()))
    if core is None or not (ball := core.enclose(_BITS)).is_finite():
        return None
    low, high = (rational_of(ball.mid()) + way * rational_of(ball.rad()) for way in (-1, 1))
    step = replace(core.step, data=f"{core.step.data}: it is about {float(ball):.12g}")
    return relation(low, "<=", s) & relation(s, "<=", high), step


def without_extrema(assumption: sp.Basic) -> sp.Basic:
    """`sup <= c` says the same as a bound at every point. Anything else is left as it is."""
    if not (assumption.is_Relational and assumption.rel_op in ("<=", ">=")):
        return assumption
    way = 1 if assumption.rel_op == "<=" else -1
    for side, (node, other) in ((way, assumption.args), (-way, assumption.args[::-1])):
        is_bound = isinstance(node, Extremum) and not node.is_point and node.side == side
        if is_bound and not other.has(Extremum):
            each = without_extrema(relation(node.body, "<=" if side > 0 else ">=", other))
            return ForAll(node.variable, node.guard, each)
    return assumption
