"""Integrals by the double exponential rule, split where the integrand switches; derivatives."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

from numeric.direct.arithmetic import ONE, ZERO, Arithmetic, Valueless
from numeric.direct.rounded import BIT, Finite, Real, Rounded, finite, joined, sign_of, size_of
from numeric.direct.watching import Kind, Sample, differ, sharp_turns
from symbolic.core.errors import OutOfReach

Function = Callable[[Finite], Real]

_FIRST_STEP = 0.25
_OFFSET = 0.037109375  # keeps the nodes off the middle, where a kink or a 0/0 is likely
_LAST_NODE = 9
_LEVELS = 9
_DEEPEST = 40


@lru_cache(maxsize=20_000)
def _node(t: float, mp: Any, is_ray: bool) -> tuple[Rounded, Rounded]:
    """A node's distance from the end of a ray, or the nearer end of (0, 1), and its weight."""
    if is_ray:
        distance = mp.exp(2 * mp.sinh(t))
        weight = 2 * mp.cosh(t) * distance
    else:
        distance = 1 / (1 + mp.exp(3 * mp.sinh(abs(t))))
        weight = 3 * mp.cosh(t) * distance * (1 - distance)
    rounded = (Rounded(x._mpf_, mp.prec) for x in (distance, weight))
    first, second = (x.widened(x.size - (mp.prec - 20) * BIT) for x in rounded)
    return first, second


def integral(of: Arithmetic, function: Function, low: Real, high: Real) -> Finite:
    order = of.order(high, low)
    if order is None:
        raise OutOfReach("an integral whose ends may meet")
    if order <= 0:
        return -integral(of, function, high, low) if order else ZERO
    if not isinstance(low, float):
        return Quadrature(of, function).over(low, high)
    middle = ZERO if isinstance(high, float) else high
    left = Quadrature(of, lambda x: function(-x)).over(-middle, math.inf)
    return left + integral(of, function, middle, high)


class Quadrature:
    """Integrates one function. Errors that are negligible beside `scale` are accepted.

    An integral that stands for a sum must be smooth throughout, so it is never split.
    """

    def __init__(
        self, of: Arithmetic, function: Function, scale: float = -math.inf, for_sum: bool = False
    ) -> None:
        self._of, self._function, self._scale = of, function, scale
        self._deepest = 0 if for_sum else _DEEPEST

    def over(self, low: Finite, high: Real, depth: int = 0) -> Finite:
        of = self._of
        if depth > self._deepest:
            raise OutOfReach("an integrand that switches too often")
        nodes: dict[float, tuple[Rounded, Sample, Rounded]] = {}

        def visit(t: float) -> Rounded:
            of.spend(8)
            distance, weight = _node(t, of.mp, isinstance(high, float))
            if isinstance(high, float):
                x = low + distance
            else:
                width = high - low
                x = low + distance * width if t < 0 else high - distance * width
                weight *= width
            sample = of.sample(self._function, x)
            nodes[t] = x, sample, weight * sample.value
            return distance

        def scale() -> float:
            return max(self._scale, *(size_of(term) for _, _, term in nodes.values()))

        def matters(t: float, beside: float) -> bool:
            return not of.is_negligible(size_of(nodes[t][2]) + 4 * BIT, beside)

        visit(_OFFSET)
        for way in (-1, 1):
            for t in count(_OFFSET + way * _FIRST_STEP, way * _FIRST_STEP):
                if abs(t) > _LAST_NODE:
                    raise OutOfReach("an integral that may diverge")
                if abs(visit(t).size) > max(of.goal, 100) * BIT and not matters(t, scale()):
                    break
        largest, step, previous = scale(), _FIRST_STEP, None
        needed = [t for t in nodes if matters(t, largest)] or [_OFFSET]
        first, last = min(needed) - step, max(needed) + step
        total = of.within(-math.inf)
        fresh = [t for t in nodes if first <= t <= last]
        for level in range(_LEVELS):
            points, samples, _ = zip(*(nodes[t] for t in sorted(nodes)), strict=True)
            for place, pair in enumerate(pairwise(samples)):
                if differ(*pair, ignored=(Kind.WAVE,)):
                    left, right, gap = self._switch(points[place].middle, points[place + 1].middle)
                    value = self.over(low, left, depth + 1) + self.over(right, high, depth + 1)
                    return of.rounded(value).widened(gap)
            turns = sharp_turns(samples)
            if turns and level >= 3:
                cut = points[turns[0]].middle
                return self.over(low, cut, depth + 1) + self.over(cut, high, depth + 1)
            total = sum((nodes[t][2] for t in fresh), total)
            value = total * Fraction(step)
            if previous is not None and level >= 2 and not turns:
                change, largest = value - previous, scale()
                if change.sign is None or of.is_negligible(change.size, largest):
                    return value.widened(joined(size_of(change), largest - of.goal * BIT))
            previous = value
            fresh = [first + step * (j + 0.5) for j in range(round((last - first) / step))]
            step /= 2
            for t in fresh:
                visit(t)
        raise OutOfReach("an integral that does not settle")

    def _switch(self, left: Fraction, right: Fraction) -> tuple[Fraction, Fraction, float]:
        """Two points around a switch, and the size of the integral between them."""
        of, width = self._of, right - left
        before, after = (of.sample(self._function, x) for x in (left, right))
        usual = max(size_of(before.value), size_of(after.value), 0)
        if not differ(before, after, ignored=(Kind.WAVE,)):
            raise OutOfReach("a switch that cannot be found")
        ends = left, right
        for halvings in range(of.goal + 30):
            middle = (left + right) / 2
            simple = middle.limit_denominator(10_000) if halvings == 40 else ends[0]
            if left <= simple <= right and simple not in ends:
                return simple, simple, -math.inf
            try:
                sample = of.sample(self._function, middle)
            except Valueless:
                return middle, middle, -math.inf
            if differ(before, sample, ignored=(Kind.WAVE,)):
                right, after = middle, sample
            else:
                left, before = middle, sample
        gap = joined(size_of(before.value), size_of(after.value)) + size_of(right - left) + 10 * BIT
        if not of.is_negligible(gap, usual + size_of(width)):
            raise OutOfReach("a pole inside an integral")
        return left, right, gap


def derivative(of: Arithmetic, function: Function, x: Finite, order: int) -> Finite:
    """By differences from each side at two steps, which must all agree."""
    shift = of.goal // (order + 1) + (max(0, -int(size_of(x) // BIT)) if sign_of(x) else 0)
    if shift > of.bits:
        raise OutOfReach("a derivative too near to zero")
    step = Fraction(1, 2**shift)
    centre = finite(function(x))
    try:
        samples = {j: of.sample(function, x + j * step) for j in range(-2 * order, 2 * order + 1)}
    except Valueless:
        raise OutOfReach("a derivative at the edge of a domain") from None
    row = list(samples.values())
    if any(differ(*pair, ignored=(Kind.BEND, Kind.WAVE)) for pair in pairwise(row)):
        raise OutOfReach("a derivative at a kink")
    if sharp_turns(row):
        raise OutOfReach("a derivative at a narrow peak")

    def quotient(stride: int) -> Finite:
        values = [centre, *(samples[j * stride].value for j in range(1, order + 1))]
        for _ in range(order):
            values = [(b - a) / (stride * step) for a, b in pairwise(values)]
        return values[0]

    value, *others = map(quotient, (1, -1, 2, -2))
    spread = max(size_of(value - other) for other in others)
    if spread > max(size_of(value), size_of(centre), size_of(ONE)) - shift * BIT // 2:
        raise OutOfReach("a derivative that does not settle")
    return of.rounded(value).widened(joined(spread + 2 * BIT, size_of(value) - shift * BIT))
