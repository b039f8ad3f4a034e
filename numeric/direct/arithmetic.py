"""Arithmetic on the extended reals at one precision: exact while it can be, and of bounded work."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
from mpmath import libmp

from numeric.direct.rounded import (
    BIT,
    NOTHING,
    Finite,
    Real,
    Rounded,
    finite,
    magnitude,
    sign_of,
    size_of,
)
from numeric.direct.watching import Kind, Mark, Sample
from symbolic.core.errors import OutOfReach

ZERO, ONE, HALF = Fraction(0), Fraction(1), Fraction(1, 2)
EXACT_BITS = 20_000  # a longer fraction is rounded
_STEPS_A_SECOND = 150_000  # work is counted and not timed, so that every run gives one answer


class Valueless(ArithmeticError):
    """The expression certainly has no value. The message says what it meets."""


@lru_cache(maxsize=64)
def _context(bits: int, thread: int) -> Any:
    """One for each thread, because mpmath's functions move the precision while they run."""
    context = mpmath.MPContext()
    context.prec = bits
    return context


class Work:
    """What is left of the steps that one question may take."""

    def __init__(self, seconds: float) -> None:
        self.refill(seconds)

    def refill(self, seconds: float) -> None:
        self.left = seconds * _STEPS_A_SECOND


class Arithmetic:
    """Totals aim at `goal` bits. Numbers carry far more, for the terms that cancel in them.

    While `is_blurred`, what oscillates is given as its whole range.
    """

    def __init__(self, goal: int, work: Work) -> None:
        self.goal, self.work = goal, work
        self.bits = goal + max(160, min(2 * goal + 48, 1000))
        self.mp = _context(self.bits, threading.get_ident())
        self.marks: list[Mark] | None = None
        self.is_blurred = False
        self._step = 1 + (self.bits / 1500) ** 1.6

    def spend(self, steps: float = 1) -> None:
        self.work.left -= steps * self._step
        if self.work.left < 0:
            raise OutOfReach("too much work")

    def rounded(self, number: Finite | int) -> Rounded:
        return Rounded.of(number, self.bits)

    def within(self, size: float) -> Rounded:
        """Any number up to this size."""
        return Rounded(libmp.fzero, self.bits, size)

    def mark(self, kind: Kind, number: Real) -> None:
        if self.marks is not None:
            sign = sign_of(number)
            known = (sign or self.is_blurred) and abs(size := size_of(number)) != math.inf
            side = None if kind is Kind.PEAK else sign
            self.marks.append(Mark(kind, side, size if known else None))

    def note(self, kind: Kind, side: object) -> None:
        if self.marks is not None:
            self.marks.append(Mark(kind, side, None))

    @contextmanager
    def unwatched(self) -> Iterator[None]:
        """For work whose marks say nothing of the function that is being sampled."""
        outer = self.marks, self.is_blurred
        self.marks, self.is_blurred = None, False
        try:
            yield
        finally:
            self.marks, self.is_blurred = outer

    def sample(self, function: Callable[[Finite], Real], x: Finite, blur: bool = False) -> Sample:
        """The function's value with its marks. What samples the caller does not see them."""
        outer = self.marks, self.is_blurred
        marks: list[Mark] = []
        self.marks, self.is_blurred = marks, blur
        try:
            value = finite(function(x))
        finally:
            self.marks, self.is_blurred = outer
        if self.marks is not None and any(mark.kind is Kind.JUMP for mark in marks):
            raise OutOfReach("a jump inside two totals or derivatives")
        return Sample(value, marks)

    def sign(self, number: Real, kind: Kind) -> int:
        self.mark(kind, number)
        if (sign := sign_of(number)) is None:
            raise OutOfReach("a number that may be zero")
        return sign

    def order(self, left: Real, right: Real) -> int | None:
        """The sign of `left - right`, or None at a tie of rounded numbers."""
        same = isinstance(left, float) and left == right
        gap = ZERO if same else self.add(left, -right)
        self.mark(Kind.JUMP, gap)
        return sign_of(gap)

    def floor(self, number: Finite) -> int:
        if isinstance(number, Fraction):
            return math.floor(number)
        below = math.floor(number.middle) if number.size > -BIT else -int(number.raw[0])
        if None in ((number - below).sign, (number - (below + 1)).sign):
            raise OutOfReach("a number that may be whole")
        return below

    def whole(self, number: Finite) -> int | None:
        """The number if it is whole, and None if it certainly is not."""
        below = self.floor(number)
        return below if number == below else None

    def add(self, left: Real, right: Real) -> Real:
        if isinstance(left, float) or isinstance(right, float):
            if left == -right:
                raise Valueless("oo - oo")
            return left if isinstance(left, float) else right
        return self._short(left + right)

    def multiply(self, left: Real, right: Real) -> Real:
        if isinstance(left, float) or isinstance(right, float):
            if sign := self.sign(left, Kind.JUMP) * self.sign(right, Kind.JUMP):
                return sign * math.inf
            raise Valueless("0 times oo")
        return ZERO if left == 0 or right == 0 else self._short(left * right)

    def divide(self, left: Real, right: Real) -> Real:
        if self.sign(right, Kind.EDGE) == 0:
            raise Valueless("a division by zero")
        if isinstance(right, float):
            return self.multiply(left, ZERO)
        if isinstance(left, float):
            return self.multiply(left, right)
        return ZERO if left == 0 else self._short(left / right)

    def power(self, base: Real, exponent: Real) -> Real:
        if isinstance(base, float) or isinstance(exponent, float):
            return self._infinite_power(base, exponent)
        is_whole = isinstance(exponent, Fraction) and exponent.denominator == 1
        if is_whole and (small := self._whole_power(base, self.floor(exponent))) is not None:
            return small
        sign = self.sign(base, Kind.BEND if is_whole and sign_of(exponent) == 1 else Kind.EDGE)
        if sign == 0:
            if self.sign(exponent, Kind.JUMP) < 0:
                raise Valueless("a division by zero")
            return ZERO
        if sign < 0 and self.whole(exponent) is None:
            raise Valueless("a root of a negative number")
        size = self._positive_power(magnitude(base), exponent)
        if sign > 0:
            return size
        if self.is_blurred:
            return self.within(size_of(size))
        return -size if self.floor(exponent) % 2 else size

    def exp(self, x: Finite) -> Finite:
        if x == 0:
            return ONE
        x = self.rounded(x)
        if x.size > 400 * BIT or x.slack > -4 * BIT:
            if x.sign == -1 and x.size > 40 * BIT:
                return self.within(-BIT << 38)
            raise OutOfReach("an exponential that is too large, or too vague")
        self.spend(4 + self.bits / 500)
        value = Rounded(libmp.mpf_exp(x.raw, self.bits), self.bits)
        return value.widened(value.size + x.slack + BIT)

    def log(self, x: Finite) -> Finite:
        """The logarithm of a number that is known to be positive."""
        if x == 1:
            return ZERO
        x = self.rounded(x)
        self.spend(4 + self.bits / 500)
        return Rounded(libmp.mpf_log(x.raw, self.bits), self.bits, x.slack - x.size + 2 * BIT)

    def _short(self, number: Finite) -> Finite:
        if isinstance(number, Rounded) or (length := _length(number)) < 1000:
            return number
        self.spend(length / 1000)
        return number if length < EXACT_BITS else self.rounded(number)

    def _whole_power(self, base: Finite, count: int) -> Real | None:
        """By multiplication, which needs no sign. A long power is left to `exp`."""
        if count == 0:
            return ONE
        value: Finite
        if abs(count) > 8 and (sign_of(base) == -1 and self.is_blurred):
            return None
        if isinstance(base, Fraction) and _length(base) * abs(count) < EXACT_BITS:
            value = self._short(base ** abs(count))
        elif abs(count) <= 8:
            value = math.prod([base] * (abs(count) - 1), start=self.rounded(base))
        else:
            return None
        # The same mark as a long power leaves, so that the two ways of computing look alike.
        if count > 0 and abs(count) <= 8:
            self.note(Kind.BEND, None)
        else:
            self.mark(Kind.BEND if count > 0 else Kind.EDGE, base)
        if count < 0 and base == 0:
            raise Valueless("a division by zero")
        return value if count > 0 else 1 / value

    def _positive_power(self, base: Finite, exponent: Finite) -> Finite:
        if base == 1:
            return ONE
        if isinstance(base, Fraction) and isinstance(exponent, Fraction):
            top, degree = exponent.as_integer_ratio()
            if degree <= 64 and _length(base) * abs(top) < EXACT_BITS and _length(base) < self.bits:
                roots = (int(self.mp.root(part, degree) + 0.5) for part in base.as_integer_ratio())
                self.spend(4)
                if (root := Fraction(*roots)) ** degree == base:
                    return root**top
        return self.exp(self.log(base) * exponent)

    def _infinite_power(self, base: Real, exponent: Real) -> Real:
        growth = self.order(base, ONE)
        if exponent == 0 or base == 1:
            raise Valueless("oo^0 or 1^oo")
        if not growth or sign_of(base) != 1:
            raise OutOfReach("a power with an infinite part")
        return math.inf if growth * self.sign(exponent, Kind.JUMP) > 0 else ZERO

    def is_negligible(self, size: float, scale: float) -> bool:
        return size == NOTHING or size < scale - self.goal * BIT


def _length(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())
