"""A domain as nested ranges: each variable lies between bounds in the variables before it.

The ranges hold every point of the domain. They hold more when a constraint cannot be solved.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.constraints import (
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Constraint,
    by_name,
)
from symbolic.algebra.domain import Domain
from symbolic.algebra.isolation import Bound, isolate

# Eliminating a variable multiplies constraints; past this many, new ones are left out.
_MOST_CONSTRAINTS = 60


@dataclass(frozen=True, kw_only=True)
class Axis:
    """What the constraints say of one variable. `value` is set when an equation fixes it."""

    symbol: sp.Symbol
    lower: tuple[Bound, ...] = ()
    upper: tuple[Bound, ...] = ()
    value: sp.Expr | None = None
    unsolved: tuple[Constraint, ...] = ()

    def room(self) -> list[Constraint]:
        """What the other variables must satisfy for this one to have a value."""
        return [
            Constraint(
                high.value - low.value, POSITIVE if low.strict or high.strict else NONNEGATIVE
            )
            for low in self.lower
            for high in self.upper
        ]


def axis_of(x: sp.Symbol, constraints: Iterable[Constraint], domain: Domain) -> Axis:
    """The range of `x` given all the other variables."""
    bounds: list[Bound] = []
    unsolved = []
    for constraint in constraints:
        if constraint.expr.has(x):
            found = isolate(constraint, x, domain.signs)
            if found is None or any({-1, 1} <= bound.signs for bound in found):
                unsolved.append(constraint)
            else:
                bounds += found
    return Axis(
        symbol=x,
        lower=_binding([b for b in bounds if b.signs <= NONNEGATIVE], 1, domain),
        upper=_binding([b for b in bounds if b.signs <= NONPOSITIVE], -1, domain),
        value=next((b.value for b in bounds if b.signs == ZERO), None),
        unsolved=tuple(unsolved),
    )


def _binding(bounds: list[Bound], side: int, domain: Domain) -> tuple[Bound, ...]:
    """The bounds that no other one evidently implies."""
    kept = list(dict.fromkeys(bounds))
    for bound in list(kept):
        for other in kept:
            margin = POSITIVE if bound.strict and not other.strict else NONNEGATIVE
            if other != bound and domain.signs(side * (other.value - bound.value)) <= margin:
                kept.remove(bound)
                break
    return tuple(kept)


def nested_axes(
    domain: Domain, symbols: Iterable[sp.Symbol], whole: frozenset[sp.Symbol] = frozenset()
) -> list[Axis]:
    """An axis for each symbol, in an order in which values can be chosen.

    >>> x, y = sp.symbols("x y", real=True)
    >>> first, second = nested_axes(Domain.of([x > 0, y > x, y < 1]), [x, y])
    >>> [b.value for b in first.lower + first.upper], [b.value for b in second.lower + second.upper]
    ([0, 1], [x, 1])
    """
    waiting = by_name({*symbols, *domain.symbols})[::-1]
    constraints = list(domain.constraints)
    axes = []
    while waiting:
        options = (axis_of(x, constraints, domain) for x in waiting)
        axis = min(options, key=lambda option: _awkwardness(option, whole))
        axes.append(axis)
        waiting.remove(axis.symbol)
        constraints = _without(axis, constraints)
    return axes[::-1]


def _awkwardness(axis: Axis, whole: frozenset[sp.Symbol]) -> tuple[int, ...]:
    discrete = bool(axis.symbol.is_integer or axis.symbol in whole)
    if axis.value is not None:
        return (-1, discrete, not axis.value.is_rational_function(), sp.count_ops(axis.value))
    bounds = axis.lower + axis.upper
    coupled = [c for c in axis.unsolved if len(c.expr.free_symbols) > 1]
    irrational = sum(not bound.value.is_rational_function() for bound in bounds)
    surplus = max(len(axis.lower) - 1, 0) + max(len(axis.upper) - 1, 0)
    return (len(coupled), surplus, irrational, discrete)


def _without(axis: Axis, constraints: list[Constraint]) -> list[Constraint]:
    if axis.value is not None:
        fixed = (c.substitute({axis.symbol: axis.value}) for c in constraints)
        return [c for c in fixed if c.expr.free_symbols]
    rest = [c for c in constraints if not c.expr.has(axis.symbol)]
    room = [c for c in axis.room() if c.expr.free_symbols and c not in rest]
    return (rest + room)[: max(len(rest), _MOST_CONSTRAINTS)]


def chart(axes: Iterable[Axis]) -> dict[sp.Symbol, sp.Expr]:
    """Each bounded variable in terms of new ones that range over the positive half-line.

    Every point of the domain is reached. A closed end takes a variable that may be zero.
    """
    values: dict[sp.Symbol, sp.Expr] = {}
    for axis in axes:
        ends = [_most_telling(bounds) for bounds in (axis.lower, axis.upper)]
        low, high = (None if end is None else end.value.xreplace(values) for end in ends)
        above, below = (_gap(end) for end in ends)
        if axis.value is not None:
            values[axis.symbol] = axis.value.xreplace(values)
        elif low is not None and high is not None:
            if below.is_positive:
                below = sp.S.One
            elif above.is_positive:
                above = sp.S.One
            values[axis.symbol] = (low * below + high * above) / (above + below)
        elif low is not None or high is not None:
            values[axis.symbol] = low + above if high is None else high - below
    return values


def _most_telling(bounds: tuple[Bound, ...]) -> Bound | None:
    return max(bounds, key=lambda bound: len(bound.value.free_symbols), default=None)


def _gap(bound: Bound | None) -> sp.Symbol:
    return (
        sp.Dummy("u", positive=True) if bound and bound.strict else sp.Dummy("u", nonnegative=True)
    )
