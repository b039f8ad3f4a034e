"""Certify a sign at every whole number of a range, or find the first at which it fails.

The first few numbers are enclosed one by one. An expansion at infinity with a bounded remainder
settles all numbers from some start on. What lies between is covered by intervals.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from math import isqrt

import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import sign_of
from numeric.balls.digits import truth
from numeric.balls.enclosure import Encloser, Unsupported, enclose
from numeric.series.envelopes import SeriesBounds
from numeric.series.expansions import ExactEnveloper, Expansion
from numeric.series.ranges import range_of
from numeric.series.values import SERIES_RULES
from symbolic.core.budget import Budget

FIRST_START = 16
_LAST_START = 2**1024
PEELED_TERMS = 2
_MOST_POINTS = 400
_MOST_INTERVALS = 4000
_SAMPLED_STEPS = (0, 1, 2, 4, 6, 10, 2**5, 2**6, 2**8, 2**10, 2**14, 2**20, 2**30)
_LATE_START = 2**64


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """The whole numbers from `first` to `last` (None: without end), and what settled them."""

    first: int
    last: int | None
    points: int = 0
    intervals: int = 0
    expansion: Expansion | None = None


@dataclass(frozen=True)
class Holds:
    stretches: tuple[Stretch, ...]


@dataclass(frozen=True)
class Fails:
    """The claim fails at `value`; if `is_first`, it holds at every smaller one."""

    value: int
    is_first: bool = True


def bits_for(number: int) -> int:
    """Enough to tell apart the values of a smooth function at neighbouring whole numbers."""
    return 64 + 4 * abs(number).bit_length()


class Certifier:
    """Certificates on one domain. It remembers enclosures and expansions between them."""

    def __init__(
        self, variable: sp.Symbol, assumptions: Sequence[sp.Basic], budget: Budget
    ) -> None:
        span = range_of(variable, assumptions)
        if not (variable.is_integer and span.low.is_finite):
            raise Unsupported("the variable is not a whole number with a least value")
        self.variable, self._assumptions, self._budget = variable, assumptions, budget
        self.first = int(span.low)
        self.last = int(span.high) if span.high.is_finite else None
        self._envelopes = SeriesBounds(variable, FIRST_START, depth=PEELED_TERMS)
        self._expanders: dict[int, ExactEnveloper] = {}
        self._expansions: dict[tuple[sp.Expr, int], Expansion | None] = {}
        self._enclosers: dict[int, Encloser] = {}

    def within(self, budget: Budget) -> "Certifier":
        """The same certifier, sharing what it remembers, on another budget."""
        other = copy(self)
        other._budget = budget
        return other

    def allows(self, number: int) -> bool | None:
        """Whether the number meets the assumptions."""
        point = {self.variable: sp.Integer(number)}
        outcomes = {truth(assumption, point) for assumption in self._assumptions}
        return False if False in outcomes else None if None in outcomes else True

    def value(self, expression: sp.Expr, number: int) -> arb:
        """An enclosure of the expression itself, with no expansion in the variable."""
        bits = bits_for(number)
        fresh = Encloser({self.variable: sp.Integer(number)}, bits=bits, rules=SERIES_RULES)
        with ctx.workprec(bits):
            return self._enclosers.setdefault(number, fresh)(expression)

    def samples(self) -> list[int]:
        """A few numbers of the range, on all scales and in rising order."""
        spread = [self.first + step for step in _SAMPLED_STEPS]
        return spread if self.last is None else [*(n for n in spread if n < self.last), self.last]

    def starts(self) -> Iterator[int]:
        start = max(self.first, FIRST_START)
        yield start
        while (start := start * start) <= _LAST_START:
            yield start

    def expansion(self, expression: sp.Expr, start: int) -> Expansion | None:
        if (expression, start) not in self._expansions:
            bits = bits_for(start * start)
            fresh = ExactEnveloper(self.variable, start, self._envelopes.slacks, bits=bits)
            self._expansions[expression, start] = None
            with suppress(Unsupported), ctx.workprec(bits):
                expand = self._expanders.setdefault(start, fresh).expansion
                self._expansions[expression, start] = expand(self._envelopes(expression))
        return self._expansions[expression, start]

    def certify(self, gap: sp.Expr, *, strict: bool) -> Holds | Fails | None:
        """Whether gap > 0 (or >= 0) wherever the assumptions hold; None if it cannot tell."""
        stretches: list[Stretch] = []
        complete = True
        for outcome in self._stages(gap, strict):
            if isinstance(outcome, Fails):
                return Fails(outcome.value, complete)
            if outcome is None:
                complete = False  # a later stage may still find a witness
                continue
            stretches.append(outcome)
            if outcome.last == self.last or outcome.last is None:
                return Holds(tuple(stretches)) if complete else None
        return None

    def _stages(self, gap: sp.Expr, strict: bool) -> Iterator[Stretch | Fails | None]:
        if self.first < FIRST_START:
            yield self._cover(gap, strict, self.first, FIRST_START - 1, None)
        for start in self.starts():
            if self._budget.spent or (self.last is not None and start > self.last):
                return
            expansion = self.expansion(gap, start)
            if not (expansion or self.last is not None or self.expansion(gap, _LATE_START)):
                return  # no proof can come, and the general ladders search better for a witness
            with ctx.workprec(bits_for(start * start)):
                sign = expansion.sign() if expansion else None
            if sign == 1 or (sign == 0 and not strict):
                yield Stretch(first=start, last=None, expansion=expansion)
            else:
                yield self._cover(gap, strict, start, start * start - 1, expansion)

    def _cover(
        self, gap: sp.Expr, strict: bool, first: int, last: int, expansion: Expansion | None
    ) -> Stretch | Fails | None:
        """Bisect from the left, so that the first failure is the one found."""
        last = last if self.last is None else min(last, self.last)
        pending, points, intervals = [(first, last)], 0, 0
        while pending:
            low, high = pending.pop()
            if self._budget.spent or points > _MOST_POINTS or intervals > _MOST_INTERVALS:
                return None
            if low == high:
                points += 1
                holds = self._holds_at(gap, strict, low)
                if not holds:
                    return None if holds is None else Fails(low)
            elif low >= FIRST_START and self._is_positive_between(gap, low, high, expansion):
                intervals += 1
            else:
                middle = isqrt(low * high) if 0 < 4 * low < high else (low + high) // 2
                pending += [(middle + 1, high), (low, middle)]
        return Stretch(first=first, last=last, points=points, intervals=intervals)

    def _holds_at(self, gap: sp.Expr, strict: bool, number: int) -> bool | None:
        allowed = self.allows(number)
        if allowed is False:
            return True
        sign = sign_of(self.value(gap, number))
        if sign:
            holds: bool | None = sign > 0
        else:
            condition = sp.Rel(gap, 0, ">" if strict else ">=", evaluate=False)
            holds = truth(condition, {self.variable: sp.Integer(number)}, rules=SERIES_RULES)
        return holds if holds or allowed else None

    def _is_positive_between(
        self, gap: sp.Expr, low: int, high: int, expansion: Expansion | None
    ) -> bool:
        bits = bits_for(high)
        with ctx.workprec(bits):
            interval = arb(low).union(high)
            if expansion:
                return bool(expansion.relative_over(interval) > 0)
        # The gap has no expansion yet, but some of its terms may, and can still cancel.
        start = max(start for start in self.starts() if start <= low)
        expandable = sp.Add(*(t for t in sp.Add.make_args(gap) if self.expansion(t, start)))
        partial = self.expansion(expandable, start)
        rest = self._envelopes(gap - expandable if partial else gap)
        box = {self.variable: interval, **self._envelopes.slacks}
        with ctx.workprec(bits):
            known = partial.over(interval) if partial else 0
            return bool(known + enclose(rest, box, bits=bits, rules=SERIES_RULES) > 0)
