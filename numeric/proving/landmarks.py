"""Points that the text of a claim singles out, and that no spread of samples would hit."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from numeric.proving.goals import Goal
from symbolic.analysis.cases import Case, Split, Unknown
from symbolic.analysis.paths import Path, limit_along
from symbolic.budget import Budget
from symbolic.proving.cells import axis_of
from symbolic.proving.constraints import by_name
from symbolic.proving.domain import Domain
from symbolic.proving.polynomials import coefficients
from symbolic.statements import Comparison, Point

# Inside a logarithm, only numbers like these are large.
_ASTRONOMICAL = (sp.Integer(10) ** 4, sp.Integer(10) ** 9, sp.Integer(10) ** 30)
_MANY_DIGITS = (1_000, 10_000)


def landmarks(comparison: Comparison, start: Point) -> Iterator[Point]:
    """`start` with one variable moved: to a zero of a linear part or a wave, or very far out.

    The points need not lie in the claim's domain.

    >>> x = sp.Symbol("x", real=True)
    >>> next(landmarks(Comparison(sp.exp(-((x - 500) ** 2)), sp.S.Half, "<"), {x: sp.S.One}))
    {x: 500}
    """
    sides = sp.Tuple(comparison.left, comparison.right)
    sums = sorted(sides.atoms(sp.Add), key=sp.default_sort_key)
    waves = sorted(sides.atoms(sp.sin, sp.cos, sp.tan), key=sp.default_sort_key)
    for x in by_name(sides.free_symbols):
        for linear in (coefficients(part, x) for part in sums):
            if linear is not None and len(linear) == 2 and all(c.is_Rational for c in linear):
                yield {**start, x: -linear[0] / linear[1]}
        for linear in (coefficients(wave.args[0], x) for wave in waves):
            if linear is not None and len(linear) == 2 and all(c.is_number for c in linear):
                angles = (quarter * sp.pi / 2 for quarter in (1, 2, -1, 3, 4))
                yield from ({**start, x: (angle - linear[0]) / linear[1]} for angle in angles)
        if any(log.has(x) for log in sides.atoms(sp.log)):
            yield from ({**start, x: sp.Integer(10) ** digits} for digits in _MANY_DIGITS)
            yield from ({**start, x: sp.exp(s * size)} for size in _ASTRONOMICAL for s in (-1, 1))


def fails_far_out(goal: Goal, start: Point, budget: Budget) -> sp.Symbol | None:
    """A variable, free to grow, along which the claim's margin has a limit of the wrong sign."""
    case = Case(conditions=(), parameters=frozenset(), budget=budget)
    for x in goal.symbols:
        axis = axis_of(x, goal.domain.constraints, goal.domain)
        if axis.upper or axis.unsolved or any(choice.has(x) for choice in goal.domain.choices):
            continue
        margin = goal.claim.substitute({y: value for y, value in start.items() if y != x}).expr
        with suppress(Unknown, Split):
            limit = limit_along(margin, Path.to(x, sp.oo), case)
            signs = Domain().signs(sp.sign(limit) if limit in (sp.oo, -sp.oo) else limit)
            if 0 not in signs and signs.isdisjoint(goal.claim.signs):
                return x
    return None
