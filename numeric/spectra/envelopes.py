"""Ball arithmetic on a whole tail at once: enclosures of the form s^power * ball for all s >= 1."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from flint import acb, arb

from numeric.balls.enclosure import Encloser

# A logarithm is bounded by this power, which is small so that it rarely decides convergence.
_POWER_OF_LOG = sp.Rational(1, 64)
# Any faster decay is reported as this power, which keeps the exponents short.
_STEEPEST = 10**9
_NO_BOUND = acb(arb.nan(), arb.nan())


def disc(radius: arb) -> acb:
    """A box that holds every complex number up to that modulus."""
    return acb(arb(0, radius), arb(0, radius))


def exact_ball(number: sp.Expr) -> arb:
    return Encloser({}, bits=0)(number)


@dataclass(frozen=True)
class TailBound:
    """A function of s that lies in s^`power` * `ball` wherever |s| >= 1 and |arg s| <= `turn`.

    A finite ball also certifies that the function is analytic there. With the index k = T s,
    this bounds a summand for all k >= T, and tells whether its sum converges.

    >>> k = TailBound(sp.S.One, acb(1000))
    >>> term = 1 / (k * k + 1)
    >>> term.power, term.ball.real.str(3, radius=False)
    (-2, '1.00e-6')
    """

    power: sp.Expr
    ball: acb
    turn: arb | int = 0

    def like(self, value: Any) -> "TailBound":
        """`value`, which may be a constant, as an envelope on the same region."""
        return (
            value if isinstance(value, TailBound) else TailBound(sp.S.Zero, acb(value), self.turn)
        )

    def __add__(self, other: Any) -> "TailBound":
        other = self.like(other)
        if self.ball.is_zero() or other.ball.is_zero():
            return other if self.ball.is_zero() else self
        if self.power == other.power:
            return replace(self, ball=self.ball + other.ball)
        major, minor = (self, other) if self.power > other.power else (other, self)
        return replace(major, ball=major.ball + disc(minor.ball.abs_upper()))

    def __mul__(self, other: Any) -> "TailBound":
        other = self.like(other)
        return TailBound(self.power + other.power, self.ball * other.ball, self.turn)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rtruediv__(self, constant: Any) -> "TailBound":
        return TailBound(-self.power, constant / self.ball, self.turn)

    def raised(self, exponent: sp.Expr | None, ball: arb) -> "TailBound":
        """The power whose exponent lies in `ball`, and is exactly `exponent` if that is given."""
        if exponent is None:
            return self.like((self.log() * ball).exp())
        return TailBound(self.power * exponent, self.ball.pow(ball, analytic=True), self.turn)

    def bounded(self) -> acb:
        """A box that holds all the values."""
        if self.power == 0 or self.ball.is_zero():
            return self.ball
        return disc(self.ball.abs_upper()) if self.power < 0 else _NO_BOUND

    def exp(self) -> "TailBound":
        if self.power <= 0 or self.turn != 0 or not self.ball.real < 0:
            return self.like(self.bounded().exp())
        # exp(-c s^a) <= exp(-c) s^(-c a), because s^a >= 1 + a log s.
        rate = (-self.ball.real).lower()
        slope = (rate * exact_ball(self.power)).lower()
        steepness = _STEEPEST if slope > _STEEPEST else int(slope.floor().unique_fmpz())
        return TailBound(sp.Integer(-steepness), disc((-rate).exp()), self.turn)

    def log(self) -> "TailBound":
        at_start = self.like(self.ball.log(analytic=True))
        # |log s| <= |s|^e / e + turn for every e > 0.
        reach = abs(exact_ball(self.power)) * (exact_ball(1 / _POWER_OF_LOG) + self.turn)
        return at_start + TailBound(_POWER_OF_LOG, disc(reach), self.turn)

    def integral(self) -> acb | None:
        """The integral over real s >= 1; None if the envelope does not show that it converges."""
        if self.ball.is_zero():
            return self.ball
        if not self.ball.is_finite() or self.power >= -1:
            return None
        return self.ball / exact_ball(-1 - self.power)

    @property
    def diverges(self) -> bool:
        """Whether the integral over real s >= 1 is certainly infinite."""
        return bool(self.power >= -1 and self.ball.is_finite() and not self.ball.real.contains(0))
