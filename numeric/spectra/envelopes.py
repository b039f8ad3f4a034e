"""Ball arithmetic on a whole tail at once: enclosures of the form s^power * L^logs * ball."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from flint import acb, arb

from numeric.balls.enclosure import Encloser

# Any faster decay is reported as this power, which keeps the exponents short.
_STEEPEST = 10**9


def disc(radius: arb) -> acb:
    """A box that holds every complex number up to that modulus."""
    return acb(arb(0, radius), arb(0, radius))


def exact_ball(number: sp.Expr) -> arb:
    return Encloser({}, bits=0)(number)


@dataclass(frozen=True)
class TailBound:
    """A function of s that lies in s^`power` * L^`logs` * `ball` wherever |s| >= 1 and
    |arg s| <= `turn`. Here L = 1 + log(s)/`scale`, so |L| >= 1. The scale is positive and exact.

    A finite ball also certifies that the function is analytic there. With the index k = T s,
    this bounds a summand for all k >= T, and tells whether its sum converges. With the
    scale log T, L is log(k)/log(T).

    >>> k = TailBound(sp.S.One, acb(1000))
    >>> term = 1 / (k * k + 1)
    >>> term.power, term.ball.real.str(3, radius=False)
    (-2, '1.00e-6')
    """

    power: sp.Expr
    ball: acb
    turn: arb | int = 0
    scale: arb | int = 1
    logs: sp.Expr = sp.S.Zero

    def like(self, value: Any) -> "TailBound":
        """`value`, which may be a constant, as an envelope on the same region."""
        if isinstance(value, TailBound):
            return value
        return TailBound(sp.S.Zero, acb(value), self.turn, self.scale)

    def _with(self, power: sp.Expr, logs: sp.Expr, ball: acb) -> "TailBound":
        return TailBound(power, ball, self.turn, self.scale, logs)

    def _peak(self, power: sp.Expr, logs: sp.Expr) -> arb:
        """A bound for |s^power L^logs|, by |L| <= (1 + turn/scale) |s|^(1/scale)."""
        if power <= 0 and logs <= 0:
            return arb(1)
        if power >= 0 or not exact_ball(logs) <= -exact_ball(power) * self.scale:
            return arb.nan()
        return (1 + arb(self.turn) / self.scale) ** exact_ball(logs)

    def __add__(self, other: Any) -> "TailBound":
        other = self.like(other)
        if self.ball.is_zero() or other.ball.is_zero():
            return other if self.ball.is_zero() else self
        if (self.power, self.logs) == (other.power, other.logs):
            return replace(self, ball=self.ball + other.ball)
        is_major = self.logs > other.logs if self.power == other.power else self.power > other.power
        major, minor = (self, other) if is_major else (other, self)
        peak = self._peak(minor.power - major.power, minor.logs - major.logs)
        return replace(major, ball=major.ball + disc(minor.ball.abs_upper() * peak))

    def __mul__(self, other: Any) -> "TailBound":
        other = self.like(other)
        return self._with(self.power + other.power, self.logs + other.logs, self.ball * other.ball)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rtruediv__(self, constant: Any) -> "TailBound":
        return self._with(-self.power, -self.logs, constant / self.ball)

    def raised(self, exponent: sp.Expr | None, ball: arb) -> "TailBound":
        """The power whose exponent lies in `ball`, and is exactly `exponent` if that is given."""
        if exponent is None:
            return self.like((self.log() * ball).exp())
        value = self.ball.pow(ball, analytic=True)
        return self._with(self.power * exponent, self.logs * exponent, value)

    def bounded(self) -> acb:
        """A box that holds all the values."""
        if self.power == self.logs == 0 or self.ball.is_zero():
            return self.ball
        return disc(self.ball.abs_upper() * self._peak(self.power, self.logs))

    def exp(self) -> "TailBound":
        if self.power <= 0 or self.logs < 0 or self.turn != 0 or not self.ball.real < 0:
            return self.like(self.bounded().exp())
        # exp(-c s^a) <= exp(-c) s^(-c a), because s^a >= 1 + a log s.
        rate = (-self.ball.real).lower()
        slope = (rate * exact_ball(self.power)).lower()
        steepness = _STEEPEST if slope > _STEEPEST else int(slope.floor().unique_fmpz())
        return self._with(sp.Integer(-steepness), sp.S.Zero, disc((-rate).exp()))

    def log(self) -> "TailBound":
        at_start = self.ball.log(analytic=True)
        if self.power == self.logs == 0:
            return self.like(at_start)
        # log s = scale (L - 1), and |log L| <= 2 |L| because L is right of the imaginary axis.
        slope = exact_ball(self.power) * self.scale
        rest = (at_start - slope).abs_upper() + 2 * abs(exact_ball(self.logs))
        return self._with(sp.S.Zero, sp.S.One, slope + disc(rest))

    def integral(self) -> acb | None:
        """The integral over real s >= 1; None if the envelope does not show that it converges."""
        if self.ball.is_zero():
            return self.ball
        if not self.ball.is_finite() or self._is_heavy:
            return None
        decay = exact_ball(-1 - self.power)
        if self.logs == 0:
            return self.ball / decay
        if self.power == -1:
            return self.ball * self.scale / exact_ball(-1 - self.logs)
        reach = decay * self.scale
        return self.ball * self.scale * reach.exp() * reach.expint(-exact_ball(self.logs))

    @property
    def _is_heavy(self) -> bool:
        return bool(self.logs >= -1 if self.power == -1 else self.power > -1)

    @property
    def diverges(self) -> bool:
        """Whether the integral over real s >= 1 is certainly infinite."""
        return bool(self._is_heavy and self.ball.is_finite() and not self.ball.real.contains(0))
