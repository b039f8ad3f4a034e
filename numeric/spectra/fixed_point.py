"""The root of lam = k (n - df)(1 - df/p), enclosed by a certified change of sign.

With m = min(n, p), the slack u = m - df solves u (u + |n - p|) = p lam/k, or u = lam/k if p is
infinite. So the root is where m - df(k), which rises, meets u(k), which falls: there is no
wrong branch to land on. The search runs in log k, where the equation is nearly linear.
"""

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb, ctx

from numeric.balls.balls import UNKNOWN

_SEARCH_BITS = 64
_MAX_STEPS = 200
_WIDENINGS = 12

Increasing = Callable[[arb], arb]


@dataclass(frozen=True, kw_only=True)
class Balance:
    """The equation. `limit` is min(n, p); `excess` is that less the rank, if the rank is finite.

    `used(k)` is df, and `unused(k)` is the rank less df, summed without cancellation.
    `width` is p and `gap` is |n - p|; `width` is None if either size is infinite.
    """

    lam: arb
    limit: arb
    width: arb | None
    gap: arb
    excess: arb | None
    used: Callable[[arb], arb]
    unused: Callable[[arb], arb]

    def slack(self, root: arb) -> arb:
        if self.width is None or self.lam.is_zero():
            return self.lam / root
        product = self.width * self.lam / root
        return 2 * product / (self.gap + (self.gap * self.gap + 4 * product).sqrt())

    def __call__(self, log_root: arb) -> arb:
        """The logarithm of a ratio of positive terms, which rises through 0 at the root."""
        root = log_root.exp()
        if self.excess is None or self.excess + self.limit < 0:
            return (self.limit / (self.used(root) + self.slack(root))).log()
        shift = (-self.excess).upper().max(0)
        return ((self.unused(root) + (self.excess + shift)) / (self.slack(root) + shift)).log()


def enclose_root(balance: Increasing) -> arb:
    """exp of the zero of an increasing function, at the working precision."""
    bits = ctx.prec
    for search_bits in sorted({min(_SEARCH_BITS, bits), bits}):
        with ctx.workprec(search_bits):
            guess = _search(balance)
        if guess is None:
            continue
        root = _certify(balance, *_polish(balance, guess, search_bits))
        if root.rel_accuracy_bits() > bits // 2 or search_bits == bits:
            return root
    return UNKNOWN


def _search(function: Increasing) -> arb | None:
    """Steps of doubling length find a bracket, and regula falsi (Anderson-Bjorck) closes it."""
    old = new = arb(0)
    at_old = at_new = function(new).mid()
    step = arb(-2 if at_new > 0 else 2)
    for _ in range(_MAX_STEPS):
        if not at_new.is_finite():
            return None
        bracketed = at_old * at_new < 0
        if at_new.is_zero() or (bracketed and _is_tiny(new - old, new)):
            break
        trial = new - at_new * (new - old) / (at_new - at_old) if bracketed else new + step
        value = function(trial := trial.mid())
        if value.is_finite() and _is_tiny(value.mid(), arb(0)):
            return trial
        if not bracketed or value.mid() * at_new < 0:
            old, at_old = new, at_new
        else:
            damping = (1 - value.mid() / at_new).mid()
            at_old = (at_old * (damping if damping > 0.05 else 0.5)).mid()
        new, at_new, step = trial, value.mid(), 2 * step
    return new


def _is_tiny(value: arb, scale: arb) -> bool:
    return bool(abs(value) * 2 ** (ctx.prec - 16) < 1 + abs(scale))


def _polish(function: Increasing, guess: arb, known_bits: int) -> tuple[arb, arb]:
    """Newton's method with the precision doubled at each step: the zero, and the slope there."""
    levels = [ctx.prec]
    while levels[-1] > 3 * known_bits // 2:
        levels.append(levels[-1] // 2 + 12)
    slope = arb(1)
    for bits in reversed(levels):
        with ctx.workprec(bits):
            step, value = arb(2) ** -(bits // 2), function(guess).mid()
            slope = ((function(guess + step).mid() - value) / step).mid()
            if not slope > 0:
                return guess, arb(1)
            guess = (guess - value / slope).mid()
    return guess, slope


def _certify(function: Increasing, guess: arb, slope: arb) -> arb:
    radius = 2 * function(guess).abs_upper() / slope + (1 + abs(guess)) / 2 ** (ctx.prec - 4)
    for _ in range(_WIDENINGS):
        if not radius < 64:
            break
        low, high = (guess - radius).mid(), (guess + radius).mid()
        if function(low) < 0 and function(high) > 0:
            return low.exp().union(high.exp())
        radius *= 4
    return UNKNOWN
