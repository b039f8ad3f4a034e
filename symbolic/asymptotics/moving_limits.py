"""Expansions of a sum or an integral of which only the limits move."""

from dataclasses import replace

import sympy as sp

from symbolic.algebra.constraints import brief
from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.expansion import Expander
from symbolic.asymptotics.jumps import is_locally_bounded
from symbolic.asymptotics.monomials import ONE
from symbolic.asymptotics.paths import Path, approaching
from symbolic.asymptotics.primitives import Accumulator
from symbolic.asymptotics.series import Series, constant
from symbolic.core.errors import OutOfReach

# From here on log(log(t)) is positive, so that every monomial in use has a value.
_SAFE_START = 3


class DivergentPart(OutOfReach):
    """One way of taking the total apart has an infinite piece."""


def expand_limits(total: Total, of: Expander) -> Series:
    """A total whose body does not move."""
    moves = [of.moves(end) for end in (total.low, total.high)]
    if not any(moves):
        return _fixed(total, of)
    goals = [of.destination(of(e)) if of.moves(e) else e for e in (total.low, total.high)]
    if total.discrete and any(
        m and goal is not sp.oo for m, goal in zip(moves, goals, strict=True)
    ):
        raise OutOfReach("a sum whose limit does not tend to oo")
    if not total.discrete and not is_locally_bounded(
        total.body, total.index, _swept(total, goals, of)
    ):
        raise OutOfReach(f"whether {brief(total.body)} is bounded inside its range")
    top = total.high + 1 if total.discrete else total.high
    if all(moves) and goals[0] == goals[1] and not goals[0].is_infinite:
        sides = {of.sign(of(end - goals[0])) for end in (total.low, total.high)}
        if len(sides) > 1:
            return _in_halves(total, goals[0], of)
    if goals[0] == goals[1]:
        path = _path(total, total.low if moves[0] else total.high, goals[0], of)
        primitive = _primitive(total, path, of)
        if not all(moves) and primitive.size and of.compare(primitive.size) >= 0:
            raise DivergentPart
        ends = ((top, 1, moves[1]), (total.low, -1, moves[0]))
        return of.add(*(_at(primitive, path, e, of).times(sp.S(s)) for e, s, m in ends if m))
    if all(moves):
        return _in_halves(total, _between(*goals), of)
    end, anchor, side = (top, total.low, 1) if moves[1] else (total.low, total.high, -1)
    path = _path(total, end, goals[moves[1]], of)
    primitive = _primitive(total, path, of)
    whole = replace(total, low=goals[0], high=goals[1])
    rest = _regularised(whole, primitive, path, anchor, of)
    return of.add(_at(primitive, path, end, of).times(sp.S(side)), rest)


def _in_halves(total: Total, middle: sp.Expr, of: Expander) -> Series:
    halves = replace(total, high=middle), replace(total, low=middle)
    return of.add(*(expand_limits(half, of) for half in halves))


def _swept(total: Total, goals: list[sp.Expr], of: Expander) -> Case:
    """The case with the index anywhere that the range reaches, from some time on."""
    if goals[0] != goals[1]:
        return (
            of.case.inside(total.index, *goals, closed=False)
            if _inward(total, goals, of)
            else of.case.within(total.index)
        )
    return total.inside(approaching(of.case, of.variable, sp.oo))


def _inward(total: Total, goals: list[sp.Expr], of: Expander) -> bool:
    gaps = ((total.low, goals[0], 1), (total.high, goals[1], -1))
    return all(g.is_infinite or of.sign(of(end - g)) * side >= 0 for end, g, side in gaps)


def _between(low: sp.Expr, high: sp.Expr) -> sp.Expr:
    if low.is_infinite:
        return sp.S.Zero if high.is_infinite else high - 1
    return low + 1 if high.is_infinite else (low + high) / 2


def _fixed(total: Total, of: Expander) -> Series:
    if total.divergence(of.case):
        raise DivergentPart
    return constant(total.node)


def _path(total: Total, end: sp.Expr, goal: sp.Expr, of: Expander) -> Path:
    side = 1 if goal.is_infinite else of.sign(of(end - goal))
    return Path.to(total.index, goal, side or 1)


def _density(total: Total, path: Path) -> sp.Expr:
    return path.along(total.body) * path.position.diff(path.time)


def _primitive(total: Total, path: Path, of: Expander) -> Series:
    inner = Expander(path.time, of.case, of.depth + 2)
    return Accumulator(inner, total.discrete).primitive(_density(total, path), of.depth)


def _at(primitive: Series, path: Path, end: sp.Expr, of: Expander) -> Series:
    time = path.time_at(end)
    error = Series() if primitive.error is None else of(primitive.error.at(time)).bound
    return of.add(of(primitive.at(time)), error)


def _regularised(
    whole: Total, primitive: Series, path: Path, anchor: sp.Expr, of: Expander
) -> Series:
    """The constant term: the whole total, less the part of the primitive that diverges."""
    large = Series(tuple(term for term in primitive.terms if of.compare(term[1]) > 0))
    if not large.terms and (primitive.error is None or of.compare(primitive.error) < 0):
        return _fixed(whole, of)
    if anchor.is_infinite or not whole.discrete:
        inner = _between(whole.low, whole.high)
        near_anchor = replace(whole, **{"high" if anchor == whole.low else "low": inner})
        if near_anchor.divergence(of.case):
            raise DivergentPart
    if (
        not whole.discrete
        or anchor.is_infinite
        or (primitive.error and of.compare(primitive.error) >= 0)
    ):
        return Series((), ONE)
    scale, power = whole.body.as_coeff_exponent(whole.index)
    # For a whole power the expansion of zeta has a constant term of its own.
    fractional = power.is_integer is False or of.case.knows(power < 0)
    if fractional and not scale.has(whole.index) and of.case.knows(anchor > 0):
        hurwitz = sp.zeta(-power) if anchor == 1 else sp.zeta(-power, anchor)
        return constant(scale * (-sp.digamma(anchor) if power == -1 else hurwitz))
    if not anchor.is_Integer or anchor < -_SAFE_START:
        return Series((), ONE)
    start = max(anchor, sp.Integer(_SAFE_START))
    head = sp.Add(*(whole.term(sp.Integer(k)) for k in range(anchor, start)))
    change = large.at(whole.index + 1) - large.at(whole.index)
    rest = replace(whole, body=whole.body - change, low=start).node
    return constant(head + rest - large.at(start))
