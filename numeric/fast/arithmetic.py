"""Arrays of floats that carry a running estimate of their own error.

`Rounded` is cheap, and serves inside sums. `Paired` keeps twice the digits, and serves for the
formula around the sums: it holds n - df2 as a whole number less a small, accurate remainder.
An error of nan or inf means that nothing is known.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, Self

import numpy as np

EPSILON = 2.0**-53
_SPLITTER = 2.0**27 + 1

Floats = Any  # a NumPy scalar, or arrays that broadcast together


@dataclass(frozen=True)
class Rounded:
    """`value`, to within `error`.

    >>> one, tiny = Rounded.exactly(1), Rounded.exactly(1e-12)
    >>> lost = (one + tiny) - one
    >>> bool(1e-5 < lost.error / lost.value < 1e-3)
    True
    """

    value: Floats
    error: Floats

    @classmethod
    def exactly(cls, value: Floats) -> Self:
        return cls(np.asarray(value, dtype=float), np.float64(0))

    @classmethod
    def of(cls, number: "Rounded") -> "Rounded":
        return number

    def rounded(self) -> "Rounded":
        return self

    def __neg__(self) -> "Rounded":
        return Rounded(-self.value, self.error)

    def __add__(self, other: "Rounded") -> "Rounded":
        total = self.value + other.value
        return Rounded(total, self.error + other.error + EPSILON * abs(total))

    def __sub__(self, other: "Rounded") -> "Rounded":
        return self + -other

    def __mul__(self, other: "Rounded") -> "Rounded":
        size = abs(self.value)
        carried = (size + self.error) * other.error
        return Rounded(
            self.value * other.value, carried + (self.error + EPSILON * size) * abs(other.value)
        )

    def __truediv__(self, other: "Rounded") -> "Rounded":
        ratio = self.value / other.value
        least = np.maximum(abs(other.value) - other.error, 0)
        return Rounded(
            ratio, (self.error + abs(ratio) * other.error) / least + EPSILON * abs(ratio)
        )

    def power(self, exponent: "Rounded") -> "Rounded":
        value = self.value**exponent.value
        shift = abs(exponent.value) * -np.log1p(-self.error / abs(self.value))
        shift = shift + abs(np.log(abs(self.value))) * exponent.error
        exact_zero = (self.value == 0) & (self.error == 0) & (exponent.value > exponent.error)
        return Rounded(value, np.where(exact_zero, 0, abs(value) * (np.expm1(shift) + 2 * EPSILON)))

    def apply(self, function: Callable[[Floats], Floats]) -> "Rounded":
        """`function` of the value. Its error is how far the function moves within the error."""
        value = function(self.value)
        reach = np.where(self.error == 0, 0, self.error + 2 * EPSILON * abs(self.value))
        moved = np.maximum(*(abs(function(self.value + side) - value) for side in (-reach, reach)))
        return Rounded(value, moved + 4 * EPSILON * abs(value))

    def is_accurate(self, tolerance: float) -> Floats:
        return np.isfinite(self.value) & (self.error <= tolerance * abs(self.value))


@dataclass(frozen=True)
class Paired:
    """`high` + `low`, to within `error`. An operation that is exact adds no error.

    >>> one, tiny = Paired.exactly(1), Paired.exactly(1e-12)
    >>> float(((one + tiny) - one).high)
    1e-12
    """

    high: Floats
    low: Floats
    error: Floats

    @classmethod
    def exactly(cls, value: Floats) -> Self:
        return cls(np.asarray(value, dtype=float), np.float64(0), np.float64(0))

    @classmethod
    def of(cls, number: Rounded) -> Self:
        return cls(number.value, np.float64(0), number.error)

    @classmethod
    def nearest(cls, fraction: Fraction) -> Self:
        high = _to_float(fraction)
        rest = fraction - Fraction(high) if np.isfinite(high) else Fraction(0)
        low = np.float64(float(rest))
        return cls(np.float64(high), low, EPSILON * abs(low) + np.finfo(float).tiny * (rest != 0))

    @classmethod
    def as_printed(cls, values: Floats) -> Self:
        """The shortest decimals that round to these finite floats.

        >>> Paired.as_printed(np.array([0.5, 0.1])).low.tolist()
        [0.0, -5.551115123125783e-18]
        """
        subtract = Context(prec=30).subtract
        rests = [subtract(Decimal(repr(v)), Decimal.from_float(v)) for v in values.tolist()]
        low = np.array([float(rest) for rest in rests])
        underflow = np.where([bool(rest) for rest in rests], np.finfo(float).tiny, 0)
        return cls(values, low, 2 * EPSILON * abs(low) + underflow)

    def rounded(self) -> Rounded:
        return Rounded(self.high, self.error + abs(self.low))

    def __neg__(self) -> "Paired":
        return Paired(-self.high, -self.low, self.error)

    def __add__(self, other: "Paired") -> "Paired":
        high, rest = _two_sum(self.high, other.high)
        rounding = 2 * EPSILON * (abs(rest) + abs(self.low) + abs(other.low))
        error = self.error + other.error + rounding
        return Paired(*_two_sum(high, rest + self.low + other.low), error)

    def __sub__(self, other: "Paired") -> "Paired":
        return self + -other

    def __mul__(self, other: "Paired") -> "Paired":
        high, rest = _two_product(self.high, other.high)
        first, second = self.high * other.low, self.low * other.high
        rounding = 4 * EPSILON * (abs(rest) + abs(first) + abs(second))
        carried = (abs(self.high) + self.error) * other.error + abs(other.high) * self.error
        return Paired(*_two_sum(high, rest + first + second), carried + rounding)

    def __truediv__(self, other: "Paired") -> "Paired":
        ratio = self.high / other.high
        remainder = self - Paired.exactly(ratio) * other
        low = remainder.high / other.high
        least = np.maximum(abs(other.high) - other.error, 0)
        return Paired(*_two_sum(ratio, low), remainder.error / least + 4 * EPSILON * abs(low))

    def where(self, chosen: Floats, other: "Paired") -> "Paired":
        """This number where `chosen` holds, and the other elsewhere."""
        return Paired(
            np.where(chosen, self.high, other.high),
            np.where(chosen, self.low, other.low),
            np.where(chosen, self.error, other.error),
        )

    def or_better(self, other: "Paired") -> "Paired":
        """Of two routes to one number, at each point the one with the smaller error."""
        return self.where((self.error <= other.error) | np.isnan(other.error), other)


UNKNOWN = Rounded(np.float64("nan"), np.float64("nan"))


def _to_float(fraction: Fraction) -> float:
    try:
        return float(fraction)
    except OverflowError:
        return np.nan


def _two_sum(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Knuth: the rounded sum, and exactly what rounding lost."""
    total = first + second
    part = total - first
    return total, (first - (total - part)) + (second - part)


def _two_product(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Dekker: the rounded product, and exactly what rounding lost."""
    product = first * second
    (a, b), (c, d) = _halves(first), _halves(second)
    return product, ((a * c - product) + a * d + b * c) + b * d


def _halves(value: Floats) -> tuple[Floats, Floats]:
    scaled = _SPLITTER * value
    upper = scaled - (scaled - value)
    return upper, value - upper
