"""Terms that describe a function on a whole ray x >= start, with explicit constants.

A term is c exp(a_1 m_1 + a_2 m_2 + ...), where each scale m is x^r log(x)^q log(log(x))^s.
So x^p has the one scale log(x). Where c or an a is a ball, its value may vary with x.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cmp_to_key, reduce
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from numeric.balls import balls
from numeric.balls.balls import UNKNOWN

Number = Any  # an fmpq, so that equal terms cancel exactly, or else a ball
Scale = tuple[Any, Any, Any]  # ints where whole, because an fmpq is slow to hash
Growth = Mapping[Scale, Number]

LOG: Scale = (0, 1, 0)
LOG_LOG: Scale = (0, 0, 1)
# The scale log(log(log(x))) takes the free place just below the others.
LOG_LOG_LOG: Scale = (0, 0, 0)
# Each of these is the logarithm of the next.
_TOWER = (LOG_LOG_LOG, LOG_LOG, LOG, (1, 0, 0))
# From here on, log(log(x)) exceeds 1.
SMALLEST_START = 16
# Terms kept apart. More of them survive more cancellation, and shorten what must be integrated.
_LENGTH = 4


@dataclass(frozen=True)
class RayTerm:
    coefficient: Number
    growth: Growth = field(default_factory=dict)

    def __mul__(self, other: "RayTerm") -> "RayTerm":
        return RayTerm(self.coefficient * other.coefficient, combine(self.growth, other.growth))

    def reciprocal(self) -> "RayTerm":
        return RayTerm(1 / self.coefficient, combine({}, self.growth, -1))


Envelope = list[RayTerm]  # a sum, the fastest-growing term first


def combine(first: Growth, second: Growth, weight: Number = 1) -> Growth:
    """The growth of first * second^weight."""
    total = dict(first)
    for scale, rate in second.items():
        total[scale] = total.get(scale, 0) + weight * rate
    return {scale: rate for scale, rate in total.items() if not rate == 0}  # noqa: SIM201


def trend(growth: Growth) -> int:
    """1, 0 or -1 as the term seems to grow, stay or vanish. It only guides; `peak` decides."""
    rates = (arb(growth[scale]).mid() for scale in sorted(growth, reverse=True))
    return next((1 if rate > 0 else -1 for rate in rates if not rate.is_zero()), 0)


def up_to(bound: arb) -> arb:
    """The ball from zero to `bound`."""
    return arb(0).union(bound).nonnegative_part() if bound.is_finite() else UNKNOWN


class Ray:
    """Arithmetic on envelopes that hold for every x >= start."""

    def __init__(self, start: int | arb, length: int = _LENGTH) -> None:
        self.start, self.length = arb(start), length
        self.log = balls.log(self.start)
        self._log_log = balls.log(self.log)

    def at_start(self, growth: Growth) -> arb:
        """The values of exp(growth) at the start, which may be a wide ball."""
        return balls.exp(
            sum((arb(r) * self._at_start(scale) for scale, r in growth.items()), arb(0))
        )

    def _at_start(self, scale: Scale) -> arb:
        if scale == LOG_LOG_LOG:
            return balls.log(self._log_log)
        return self.start ** scale[0] * self.log ** scale[1] * self._log_log ** scale[2]

    def _falls(self, scale: Scale) -> bool:
        """Whether the logarithmic derivative of the scale is nowhere positive."""
        power, logs, log_logs = scale
        inner = logs + max(log_logs, 0) / self._log_log
        return bool(power + inner.max(0) / self.log <= 0 if power else inner <= 0)

    def peak(self, growth: Growth) -> arb:
        """An upper bound on exp(growth) over the ray."""
        rates = {scale: arb(rate).upper() for scale, rate in growth.items()}
        rates = {scale: rate for scale, rate in rates.items() if not rate.is_zero()}
        if not rates:
            return arb(1)
        top, constant = max(rates), arb(0)
        # A logarithm lies below its tangent at the start.
        for inner, outer in pairwise(_TOWER):
            if outer <= top and rates.get(inner, 0) > 0:
                rate, size = rates.pop(inner), self._at_start(outer)
                constant += rate * (size.log() - 1)
                rates[outer] = (rates.get(outer, 0) + rate / size).upper()
        for scale in [scale for scale in rates if scale != top and not rates[scale] < 0]:
            ratio = (scale[0] - top[0], scale[1] - top[1], scale[2] - top[2])
            if not self._falls(ratio):
                return UNKNOWN
            rates[top] += rates.pop(scale) * self._at_start(ratio)
        if not rates[top] < 0 or not all(self._falls((-r, -q, -s)) for r, q, s in rates):
            return UNKNOWN
        return (constant.exp() * self.at_start(rates)).upper()

    def values(self, terms: Iterable[RayTerm]) -> arb:
        """A ball that holds the sum everywhere on the ray."""
        parts = (t.coefficient * (up_to(self.peak(t.growth)) if t.growth else 1) for t in terms)
        return sum(parts, arb(0))

    def collapse(self, terms: Envelope) -> RayTerm:
        """One term that holds the sum."""
        return reduce(self._absorb, terms) if terms else RayTerm(fmpq(0))

    def _absorb(self, large: RayTerm, small: RayTerm) -> RayTerm:
        relative = RayTerm(small.coefficient, combine(small.growth, large.growth, -1))
        if (share := self.values([relative])).is_finite():
            return RayTerm(large.coefficient + share, large.growth)
        # Neither is known to dominate, but their sum grows at some rate between theirs.
        scales = {*large.growth, *small.growth}
        hull = {s: arb(large.growth.get(s, 0)).union(small.growth.get(s, 0)) for s in scales}
        if large.coefficient * small.coefficient > 0:
            return RayTerm(large.coefficient + small.coefficient, hull)
        size = arb(large.coefficient).abs_upper() + arb(small.coefficient).abs_upper()
        return RayTerm(balls.around_zero(size), hull)

    def add(self, terms: Iterable[RayTerm]) -> Envelope:
        merged: Envelope = []
        for term in sorted(terms, key=cmp_to_key(_faster_first)):
            if merged and not combine(merged[-1].growth, term.growth, -1):
                term = RayTerm(merged.pop().coefficient + term.coefficient, term.growth)
            if not term.coefficient == 0:  # noqa: SIM201 (a ball's != means "certainly differs")
                merged.append(term)
        if len(merged) > self.length:
            merged[self.length - 1 :] = [self.collapse(merged[self.length - 1 :])]
        return merged

    def multiply(self, first: Envelope, second: Envelope) -> Envelope:
        return self.add(a * b for a in first for b in second)


def _faster_first(first: RayTerm, second: RayTerm) -> int:
    return trend(combine(second.growth, first.growth, -1))
