"""Sums and products. A long one is its first terms, and a tail of a shape that probes confirm.

The tail is negligible, or alternates (Euler's transform), or is smooth (Gregory's formula, which
is Euler and Maclaurin's with differences for derivatives). Nothing is extrapolated.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, reduce
from itertools import pairwise

from numeric.direct.arithmetic import ONE, ZERO, Arithmetic, Valueless
from numeric.direct.calculus import Function, Quadrature
from numeric.direct.functions import apply
from numeric.direct.rounded import (
    BIT,
    NOTHING,
    Finite,
    Real,
    Rounded,
    finite,
    joined,
    sign_of,
    size_of,
)
from numeric.direct.watching import Sample, differ, sharp_turns
from symbolic.core.errors import OutOfReach

_PROBES = (*(2**j for j in range(4, 25)), *(2**j for j in (32, 48, 64, 96, 128)))
_LONGEST_DIRECT = 3000


def _range(of: Arithmetic, low: Real, high: Real) -> tuple[int | None, int | None]:
    """The two ends, with None for an infinite one."""
    if low == math.inf or high == -math.inf:
        raise OutOfReach("a range that begins at its infinite end")
    ends = [None if isinstance(end, float) else of.whole(end) for end in (low, high)]
    if ends.count(None) > sum(isinstance(end, float) for end in (low, high)):
        raise Valueless("a sum or product to a fractional bound")
    return ends[0], ends[1]


def _terms(of: Arithmetic, term: Function, first: int, last: int) -> Iterator[Real]:
    if last - first > of.work.left:
        raise OutOfReach("too many terms")
    for index in range(first, last + 1):
        of.spend()
        yield term(Fraction(index))


def total(
    of: Arithmetic, term: Function, low: Real, high: Real, direct: int = _LONGEST_DIRECT
) -> Real:
    """The sum. Up to `direct` terms are always added one by one."""
    first, last = _range(of, low, high)
    if first is None:
        middle = ZERO if last is None else Fraction(last)
        left = total(of, lambda k: term(-k), -middle, math.inf)
        return left if last is not None else of.add(left, total(of, term, ONE, high))
    if last is None:
        return _Series(of, lambda j: term(j + first)).endless()
    if last - first > direct:
        try:
            return _Series(of, lambda j: term(j + first)).up_to(last - first)
        except OutOfReach:
            pass  # the terms may still be few enough
    return reduce(of.add, [ZERO, *_terms(of, term, first, last)])


def product(of: Arithmetic, factor: Function, low: Real, high: Real) -> Real:
    first, last = _range(of, low, high)
    if first is None:
        raise OutOfReach("a product from -oo")
    end = last if last is not None and last - first <= _LONGEST_DIRECT else first + _PROBES[0]

    def logarithm(index: Finite) -> Real:
        if sign_of(value := factor(index)) != 1:
            raise OutOfReach("a long product of factors that may not be positive")
        return apply(of, "log", value)

    head = reduce(of.multiply, [ONE, *_terms(of, factor, first, end)])
    return of.multiply(head, of.exp(finite(total(of, logarithm, Fraction(end + 1), high))))


@cache
def _gregory(order: int) -> Fraction:
    """The coefficient of x^order in 1/log(1 + x) - 1/x."""
    earlier = (_gregory(j) * Fraction((-1) ** (order - j), order - j + 1) for j in range(order))
    return Fraction((-1) ** order, order + 2) - sum(earlier)


def _euler(order: int) -> Fraction:
    return Fraction((-1) ** order, 2 ** (order + 1))


def _even_from(samples: list[Sample]) -> int:
    """The place of the first sample after which nothing switches or turns."""
    switches = [place + 1 for place, pair in enumerate(pairwise(samples)) if differ(*pair)]
    return max([0, *switches, *(place + 1 for place in sharp_turns(samples))])


def _falls(samples: list[Sample], power: int) -> bool:
    """Whether k^power times the term falls steadily at the last probes, or is lost in rounding."""
    if not sign_of(samples[-1].value):
        return True
    far = zip(samples[-3:], _PROBES[-3:], strict=True)
    first, second, third = (size_of(s.value) + power * k.bit_length() * BIT for s, k in far)
    return bool(second - third > BIT and 10 * (second - third) > 9 * (first - second))


class _Series:
    """The sum of `term` from 0."""

    def __init__(self, of: Arithmetic, term: Function) -> None:
        self._of, self._term = of, term
        self._head: Finite = ZERO
        self._length, self._scale = 0, NOTHING
        self._smooth_start = 3 * of.goal // 2

    def endless(self) -> Finite:
        of = self._of
        if (value := self._with_negligible_tail()) is not None:
            return value
        probes = [of.sample(self._term, Fraction(k)) for k in _PROBES]
        if (even := _even_from(probes)) > len(probes) - 8:
            raise OutOfReach("a series whose terms do not settle")
        self._extend(max(_PROBES[even], self._smooth_start))
        start, far = self._length, _PROBES[-5]
        here, following = probes[-5].value, of.sample(self._term, Fraction(far + 1)).value
        if sign_of(here) and size_of(here + following) < size_of(here) - 24 * BIT:
            if not _falls(probes, 0):
                raise OutOfReach("a series that may diverge")
            signed = self._differences(lambda j: (-1) ** j * self._at(start + j), _euler)
            return self._head + signed
        if not _falls(probes, 1):
            raise OutOfReach("a series that may diverge")
        edge = self._differences(lambda j: self._at(start + j), _gregory)
        return self._head + edge + self._area(lambda x: self._term(start * x), math.inf) * start

    def up_to(self, last: int) -> Finite:
        of = self._of
        places = [*(k for k in _PROBES if k < last), last]
        even = _even_from([of.sample(self._term, Fraction(k)) for k in places])
        start = max(places[even], self._smooth_start)
        if 2 * start > last:
            raise OutOfReach("a sum with no long smooth part")
        self._extend(start)
        left = self._differences(lambda j: self._at(start + j), _gregory)
        right = self._differences(lambda j: self._at(last - j), _gregory)

        def stretched(u: Finite) -> Real:
            x = start * of.exp(u - 1)
            return of.multiply(x, self._term(x))

        return self._head + left + right + self._area(stretched, 1 + of.log(Fraction(last, start)))

    def _at(self, index: int) -> Finite:
        return self._of.sample(self._term, Fraction(index)).value

    def _extend(self, length: int) -> None:
        for term in _terms(
            self._of, lambda k: self._at(self._of.floor(k)), self._length, length - 1
        ):
            self._head = finite(self._of.add(self._head, term))
            self._scale = max(self._scale, size_of(term))
        self._length = max(length, self._length)

    def _with_negligible_tail(self) -> Finite | None:
        of, bounds = self._of, []
        try:
            for k in _PROBES:
                bounds.append(of.sample(self._term, Fraction(k), blur=True))
        except OutOfReach:
            if len(bounds) < 4 or size_of(bounds[-1].value) > -100_000 * BIT:
                return None
        if len(bounds) == len(_PROBES) and not _falls(bounds, 1):
            return None
        stretches = zip(bounds, (*_PROBES[1:], _PROBES[-1]), strict=False)
        sizes = [size_of(bound.value) + (k.bit_length() + 4) * BIT for bound, k in stretches]
        even = _even_from(bounds)
        self._extend(_PROBES[0])
        scale = max(self._scale, *(size_of(bound.value) for bound in bounds))
        for place in range(even, len(bounds) - 2):
            if place > even and _PROBES[place] > 16 * self._smooth_start:
                break
            if of.is_negligible(tail := reduce(joined, sizes[place:]), scale):
                self._extend(_PROBES[place])
                return self._head if tail == NOTHING else of.rounded(self._head).widened(tail)
        return None

    def _differences(
        self, value: Callable[[int], Finite], weight: Callable[[int], Fraction]
    ) -> Finite:
        """The sum over j of weight(j) times the j-th forward difference of the values at 0.

        The values' own errors are kept out of the differences. What they share varies smoothly,
        and is not magnified; what they do not share is noise, which shows in the last terms.
        """
        of, diagonal, sizes = self._of, list[Finite](), []
        result: Finite = ZERO
        slack = NOTHING
        for order in range(self._smooth_start):
            of.spend(order / 2)
            entry = of.rounded(value(order))
            slack = max(slack, entry.slack + 6 * BIT)
            older, diagonal = diagonal, [Rounded(entry.raw, of.bits)]
            for earlier in older:
                diagonal.append(diagonal[-1] - earlier)
            term = diagonal[-1] * weight(order)
            result += term
            sizes.append(size_of(term))
            self._scale = max(self._scale, sizes[0])
            if order > 3 and of.is_negligible(rest := max(sizes[-3:]) + 6 * BIT, self._scale):
                return of.rounded(result).widened(joined(rest, slack))
        raise OutOfReach("terms that are not smooth")

    def _area(self, function: Function, end: Real) -> Finite:
        try:
            return Quadrature(self._of, function, self._scale, for_sum=True).over(ONE, end)
        except Valueless:
            raise OutOfReach("terms that have no value between whole numbers") from None


def largest(of: Arithmetic, term: Function, high: Real, direct: int | None) -> Real:
    """The largest term from the first on. Beyond `direct` terms, the later ones must fall."""
    _, last = _range(of, ONE, high)
    if last is None or last > (direct or _LONGEST_DIRECT):
        places = [k for k in _PROBES if last is None or k < last] + ([last] if last else [])
        probes = [of.sample(term, Fraction(k)) for k in places]
        rises = (i + 1 for i, (a, b) in enumerate(pairwise(probes)) if _may_rise(a.value, b.value))
        if (start := max([_even_from(probes), *rises]) + 1) >= len(places) - 1:
            start = len(places) - 1
        last = places[start]
    return apply(of, "max", *_terms(of, term, 1, last))


def _may_rise(first: Finite, second: Finite) -> bool:
    return sign_of(first - second) not in (0, 1)
