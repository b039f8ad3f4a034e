"""Printed digits as mpmath numbers, and whether an estimate agrees with them."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import mpmath
from mpmath import libmp

from numeric.direct.interpreter import Estimate
from numeric.direct.rounded import Rounded


def _parts(text: str) -> tuple[int, int]:
    """The figures as a whole number, and the power of ten of the last."""
    figures, _, power = text.partition("e")
    return int(Decimal(figures.replace(".", ""))), int(power or 0) - len(figures.partition(".")[2])


def _scaled(figures: int, place: int, bits: int) -> Any:
    return libmp.mpf_mul(libmp.from_int(figures), libmp.mpf_pow_int(libmp.ften, place, bits), bits)


def _bits(digits: int) -> int:
    return digits * 10 // 3 + 64


def from_decimal(text: str, digits: int) -> Any:
    """An `mpmath.mpf`. mpmath's own reader stops at the 4,300 digits of Python's `int`.

    >>> mpmath.nstr(from_decimal("-1.00000000000000000000000000002e-90", 30), 30)
    '-1.00000000000000000000000000002e-90'
    """
    if text.endswith("oo"):
        return mpmath.mpf(text.replace("oo", "inf"))
    return mpmath.mp.make_mpf(_scaled(*_parts(text), _bits(digits)))


def agrees(estimate: Estimate, text: str, digits: int) -> bool | None:
    """Whether the estimate rounds to `text`; None if it may, but is too coarse to confirm it."""
    value, bits = estimate.value, _bits(digits)
    raw = Rounded.of(value, bits).raw if isinstance(value, Fraction) else value._mpf_
    if text.endswith("oo") or raw in (libmp.finf, libmp.fninf):
        return bool(raw == from_decimal(text, digits)._mpf_)
    error = estimate.error._mpf_ if estimate.error else libmp.fzero
    figures, place = _parts(text)
    gap = libmp.mpf_abs(libmp.mpf_sub(raw, _scaled(figures, place, bits), bits))
    # A little over half of the last place, for this rounding. A printed 0 is exact.
    allowed = _scaled(500_000_001 if figures else 0, place - 9, bits)
    if libmp.mpf_gt(gap, libmp.mpf_add(allowed, error, bits)):
        return False
    return libmp.mpf_le(error, _scaled(1, place if figures else -digits, bits)) or None
