"""Exact points of a domain, addressed by coordinates in which its edges and scales are easy.

A variable with one bound has its distance from the bound as coordinate. One with two bounds has
the odds (x - low)/(high - x), so 0 and oo are its ends. A free variable is its own coordinate.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from flint import ctx

from numeric.balls.balls import rational_of
from numeric.balls.digits import truth
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from symbolic.algebra.cells import Axis, nested_axes
from symbolic.algebra.constraints import by_name
from symbolic.algebra.domain import Domain
from symbolic.core.statements import Point

Coordinates = tuple[sp.Expr, ...]
_BITS = 256
# An irrational end is replaced by a rational this close to it, which `_BITS` can tell from it.
_END_BITS = 200
# Beyond 2 to this power, or below its inverse, exact values are too long to be of use.
_LARGEST_BITS = 20_000


class _NoValue(Exception):
    pass


@dataclass(frozen=True)
class _Range:
    """Rational ends, each the true one or just inside it; None is infinite."""

    low: sp.Rational | None
    high: sp.Rational | None

    def value(self, coordinate: sp.Expr) -> sp.Expr:
        if coordinate is sp.oo:
            if self.low is None or self.high is None:
                raise _NoValue
            return self.high
        if self.low is None:
            return coordinate if self.high is None else self.high - coordinate
        if self.high is None:
            return self.low + coordinate
        if coordinate == -1:  # that of a point outside a range of one value
            raise _NoValue
        return (self.low + self.high * coordinate) / (1 + coordinate)

    def coordinate(self, value: sp.Rational) -> sp.Expr:
        if self.low is None:
            return value if self.high is None else self.high - value
        if self.high is None:
            return value - self.low
        return sp.oo if value == self.high else (value - self.low) / (self.high - value)

    def holds(self, value: sp.Rational) -> bool:
        return bool(
            (self.low is None or value >= self.low) and (self.high is None or value <= self.high)
        )


class Region:
    """The points that meet a domain's conditions, with whole values for the `sizes`.

    A `hasty` region leaves out the points that only exact algebra could tell to be inside.

    >>> x, y = sp.symbols("x y", real=True)
    >>> Region(Domain.of([x > 2, y > x, y < 5])).place((sp.S(1), sp.S(3)))
    {x: 7/2, y: 37/8}
    """

    def __init__(
        self,
        domain: Domain,
        symbols: Iterable[sp.Symbol] = (),
        sizes: Iterable[sp.Symbol] = (),
        *,
        hasty: bool = False,
    ) -> None:
        self.domain, self._hasty = domain, hasty
        self.symbols = by_name({*symbols, *domain.symbols})
        self.whole = frozenset(x for x in self.symbols if x.is_integer or x in set(sizes))
        self.axes = nested_axes(domain, self.symbols, self.whole)

    @cached_property
    def _conditions(self) -> list[sp.Basic]:
        return [*(c.relation for c in self.domain.constraints), *self.domain.choices]

    def contains(self, point: Point) -> bool:
        """Whether the point certainly belongs to the region."""
        if not all(point[x].is_Integer for x in self.whole):
            return False
        try:
            with ctx.workprec(_BITS):
                at = Encloser(point, bits=_BITS)
                for condition in self._conditions:
                    holds = at.holds(condition)
                    if holds is None and not self._hasty:
                        holds = truth(condition, point)
                    if not holds:
                        return False
        except (Undefined, Unsupported):
            return False
        return True

    def place(
        self, coordinates: Coordinates, pinned: Mapping[sp.Symbol, Sequence[sp.Expr]] | None = None
    ) -> dict[sp.Symbol, sp.Expr] | None:
        """The point at `coordinates`, if it is in the region.

        A symbol takes the first of its `pinned` values that is in its range, if any is.
        """
        point: dict[sp.Symbol, sp.Expr] = {}
        try:
            for axis, coordinate in zip(self.axes, coordinates, strict=True):
                wishes = (pinned or {}).get(axis.symbol, ())
                point[axis.symbol] = self._value(axis, coordinate, wishes, point)
        except _NoValue:
            return None
        return point if self.contains(point) else None

    def nth(self, offsets: Sequence[int]) -> Point | None:
        """The point whose whole values are `offsets` steps from an end, or alternately from 0."""
        point: dict[sp.Symbol, sp.Expr] = {}
        try:
            for axis, offset in zip(self.axes, offsets, strict=True):
                span = self._range(axis, point)
                if span.low is None and span.high is None:
                    offset = (offset + 1) // 2 * (1 if offset % 2 else -1)
                ray = span if span.low is None else _Range(span.low, None)
                point[axis.symbol] = ray.value(sp.Integer(offset))
        except _NoValue:
            return None
        return point if self.contains(point) else None

    def completed(self, values: Point) -> Point | None:
        """`values`, with those that the domain's equations fix. It may be outside the region."""
        point = dict(values)
        try:
            for axis in self.axes:
                if axis.value is not None:
                    point[axis.symbol] = _exact(axis.value, point)
        except _NoValue:
            return None
        return point

    def locate(self, point: Point) -> Coordinates | None:
        """Coordinates of a point of the region, or of one very near it."""
        try:
            return tuple(
                sp.S.One
                if axis.value is not None
                else self._range(axis, point).coordinate(_rational(point[axis.symbol], {}, 0))
                for axis in self.axes
            )
        except _NoValue:
            return None

    def _value(
        self, axis: Axis, coordinate: sp.Expr, wishes: Sequence[sp.Expr], earlier: Point
    ) -> sp.Expr:
        if axis.value is not None:
            return _exact(axis.value, earlier)
        span = self._range(axis, earlier)
        whole = axis.symbol in self.whole
        open_ends = () if whole else (span.low, span.high)
        closed = not any(bound.strict for bound in axis.lower + axis.upper)
        for wish in wishes:
            fits = wish.is_Integer if whole else wish.is_Rational
            if fits and span.holds(wish) and (closed or wish not in open_ends):
                return wish
        value = span.value(coordinate)
        if whole:
            return sp.Integer((2 * value.p + value.q) // (2 * value.q))
        for end, bounds in ((span.low, axis.lower), (span.high, axis.upper)):
            if value == end and len(bounds) == 1 and bounds[0].value.is_number:
                return bounds[0].value
        return value

    def _range(self, axis: Axis, earlier: Point) -> _Range:
        ends = []
        for side, bounds in ((1, axis.lower), (-1, axis.upper)):
            values = [side * _rational(bound.value, earlier, side) for bound in bounds]
            if axis.symbol in self.whole:
                values = [
                    sp.Integer(value.p // value.q + (bound.strict or value.q > 1))
                    for value, bound in zip(values, bounds, strict=True)
                ]
            ends.append(side * max(values) if values else None)
        return _Range(*ends)


def _rational(expr: sp.Expr, point: Point, side: int) -> sp.Rational:
    """The value if it is rational, else a rational just above (`side` 1) or below it."""
    if expr.is_Rational:
        return expr
    try:
        with ctx.workprec(_END_BITS):
            at = Encloser(point, bits=_END_BITS)
            ball, exact = at(expr), at.rational(expr)
            if exact is not None and exact.height_bits() < _LARGEST_BITS:
                return sp.Rational(int(exact.p), int(exact.q))
            end = ball.upper() if side > 0 else ball.lower()
    except (Undefined, Unsupported):
        raise _NoValue from None
    if not end.is_finite() or abs(int(end.man_exp()[1])) > _LARGEST_BITS:
        raise _NoValue
    return rational_of(end)


def _exact(expr: sp.Expr, point: Point) -> sp.Expr:
    _rational(expr, point, 0)
    exact = Encloser(point, bits=_BITS).rational(expr)
    if exact is not None:
        return sp.Rational(int(exact.p), int(exact.q))
    # sympy would factor long numbers under a root.
    short = all(v.is_Rational and max(abs(v.p), v.q) < 10**4 for v in point.values())
    with sp.evaluate(short):
        return expr.xreplace(dict(point))
