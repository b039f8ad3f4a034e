"""An mpmath number with a running bound on its error.

Sizes and errors are base-2 logarithms, held as integers in units of 1/`BIT`: that is several
times quicker than a second mpmath number, and does not overflow as a float would.
"""

import math
from fractions import Fraction
from typing import Any

from mpmath import libmp

from symbolic.core.errors import OutOfReach

BIT = 1 << 20
NOTHING = -math.inf  # the size of zero


def joined(first: float, second: float) -> float:
    """The size of the sum of two positive numbers of these sizes."""
    if first < second:
        first, second = second, first
    if second == NOTHING or first - second > 24 * BIT:
        return first + 1
    return first + int(math.log2(1 + 2 ** ((second - first) / BIT)) * BIT) + 1


class Rounded:
    """`raw`, a number in mpmath's own form, lies within `slack` of the truth."""

    __slots__ = ("bits", "raw", "size", "slack")

    def __init__(self, raw: Any, bits: int, slack: float = NOTHING) -> None:
        self.raw, self.bits = raw, bits
        if not raw[1] and raw != libmp.fzero:
            raise OutOfReach("a value that is not finite")
        self.size: float = raw[2] * BIT + int(math.log2(raw[1]) * BIT) + 1 if raw[1] else NOTHING
        self.slack = joined(slack, self.size - (bits - 3) * BIT)

    @staticmethod
    def of(number: "Finite | int", bits: int) -> "Rounded":
        if isinstance(number, Rounded):
            return number
        return Rounded(libmp.from_rational(number.numerator, number.denominator, bits), bits)

    @property
    def sign(self) -> int | None:
        """None if the error reaches zero, or nearly."""
        return 1 - 2 * self.raw[0] if self.size > self.slack + BIT // 2 else None

    @property
    def middle(self) -> Fraction:
        if abs(self.raw[2]) > 1 << 20:
            raise OutOfReach("a number with too many digits")
        return Fraction(*map(int, libmp.to_rational(self.raw)))

    def widened(self, slack: float) -> "Rounded":
        return Rounded(self.raw, self.bits, joined(self.slack, slack))

    def __neg__(self) -> "Rounded":
        return Rounded(libmp.mpf_neg(self.raw), self.bits, self.slack)

    def __abs__(self) -> "Rounded":
        return Rounded(libmp.mpf_abs(self.raw), self.bits, self.slack)

    def __add__(self, other: "Finite | int") -> "Rounded":
        other = Rounded.of(other, self.bits)
        raw = libmp.mpf_add(self.raw, other.raw, self.bits)
        return Rounded(raw, self.bits, joined(self.slack, other.slack))

    def __sub__(self, other: "Finite | int") -> "Rounded":
        other = Rounded.of(other, self.bits)
        raw = libmp.mpf_sub(self.raw, other.raw, self.bits)
        return Rounded(raw, self.bits, joined(self.slack, other.slack))

    def __mul__(self, other: "Finite | int") -> "Rounded":
        other = Rounded.of(other, self.bits)
        slack = joined(joined(self.size, self.slack) + other.slack, other.size + self.slack)
        return Rounded(libmp.mpf_mul(self.raw, other.raw, self.bits), self.bits, slack)

    def __truediv__(self, other: "Finite | int") -> "Rounded":
        other = Rounded.of(other, self.bits)
        if other.sign is None:
            raise OutOfReach("a divisor that may be zero")
        least = other.size - (2 * BIT if other.slack > other.size - 12 * BIT else BIT >> 10)
        slack = joined(self.slack, self.size - other.size + other.slack) - least
        return Rounded(libmp.mpf_div(self.raw, other.raw, self.bits), self.bits, slack)

    def __rsub__(self, other: Fraction | int) -> "Rounded":
        return Rounded.of(other, self.bits) - self

    def __rtruediv__(self, other: Fraction | int) -> "Rounded":
        return Rounded.of(other, self.bits) / self

    __radd__, __rmul__ = __add__, __mul__


Finite = Fraction | Rounded
Real = Fraction | Rounded | float  # the only floats are the two infinities


def sign_of(number: Real) -> int | None:
    if isinstance(number, Rounded):
        return number.sign
    top = number if isinstance(number, float) else number.numerator
    return (top > 0) - (top < 0)


def size_of(number: Real) -> float:
    """The size of the largest value that the number may have."""
    if isinstance(number, Rounded):
        return joined(number.size, number.slack)
    if isinstance(number, float):
        return math.inf
    top, bottom = abs(number.numerator), number.denominator
    return int((math.log2(top) - math.log2(bottom)) * BIT) + 1 if top else NOTHING


def magnitude(number: Finite) -> Finite:
    return number.__abs__()


def finite(number: object) -> Finite:
    if not isinstance(number, Finite):
        raise OutOfReach("something other than a finite number")
    return number
