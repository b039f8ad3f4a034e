"""Slopes on a log-log plot, from certified values far along a limit.

They share nothing with the derivation of the exponents: the sums are enclosed term by term and
the fixed point is solved. A slope is evidence for a rate, never a proof or a refutation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import sympy as sp
from flint import arb, ctx

from numeric.balls.enclosure import Undefined, Unsupported, enclose
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import Setting, Spectrum
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.nodes import Sign
from symbolic.core.statements import RateKind

# Corrections to a power law are small powers themselves, so the points lie very far out.
DECADES = (10, 20, 30)
DIGITS = 9
_BITS = (48, 128, 384)
# A slope below this is rounding: DIGITS digits over 10 decades.
_FLAT = 1e-10
# A factor log(t)^(1/10) still has a slope ten times this at the last point.
_NEARLY_FLAT = 1e-4


@dataclass(frozen=True)
class Trend:
    """Log |value| and the sign of a function at t = 10^`DECADES`."""

    logarithms: tuple[float, ...]
    signs: tuple[int, ...]

    @staticmethod
    def of(values: Sequence[arb]) -> "Trend":
        with ctx.workprec(_BITS[-1]):
            logarithms = tuple(float(abs(value).log()) for value in values)
        return Trend(logarithms, tuple(1 if value > 0 else -1 for value in values))

    def __truediv__(self, other: "Trend") -> "Trend":
        return Trend(
            tuple(a - b for a, b in zip(self.logarithms, other.logarithms, strict=True)),
            tuple(a * b for a, b in zip(self.signs, other.signs, strict=True)),
        )

    @property
    def slopes(self) -> list[float]:
        return [
            (high - low) / ((last - first) * math.log(10))
            for (first, low), (last, high) in pairwise(zip(DECADES, self.logarithms, strict=True))
        ]

    def suggests(self, kind: RateKind) -> bool:
        """Whether a ratio with this trend looks like that of two sides in this relation."""
        earlier, last = self.slopes[-2:]
        settles = abs(last) < _FLAT or abs(last) < min(_NEARLY_FLAT, abs(earlier) / 4)
        steady = abs(last) > max(_NEARLY_FLAT, abs(earlier) / 2) and earlier * last > 0
        *_, before, gap = (abs(logarithm) for logarithm in self.logarithms)
        reaches_one = self.signs[-1] > 0 and (gap < 1e2 * _FLAT or gap < min(1e-3, before / 4))
        return {
            "Theta": settles,
            "~": settles and reaches_one,
            "O": settles or (last < 0 and earlier < 0),
            "o": steady and last < 0,
            "Omega": settles or (last > 0 and earlier > 0),
        }[kind]


def trends(
    expressions: Sequence[sp.Expr],
    spectrum: Spectrum,
    variable: sp.Symbol,
    point: sp.Expr,
    budget: Budget,
) -> list[Trend]:
    """The trend of each expression, whose only symbol is `variable`, on its way to `point`."""
    rows = []
    for decade in DECADES:
        if budget.spent:
            raise OutOfReach("Time ran out before the slopes were measured.")
        t = sp.Integer(10) ** decade
        value = Sign(point) * t if point.is_infinite else point + 1 / t
        rows.append(_values(expressions, Setting(values={variable: value}, spectrum=spectrum)))
    return [Trend.of(column) for column in zip(*rows, strict=True)]


def _values(expressions: Sequence[sp.Expr], setting: Setting) -> list[arb]:
    rules = spectral_rules(setting)
    for bits in _BITS:
        try:
            values = [enclose(e, setting.values, bits=bits, rules=rules) for e in expressions]
        except (Undefined, Unsupported, InputError) as error:
            raise OutOfReach(f"No slope could be measured: {error}") from error
        if all(value != 0 and value.rel_accuracy_bits() > DIGITS * 3.33 for value in values):
            return values
    raise OutOfReach("No slope could be measured: a side is zero, or too few digits are certain.")
