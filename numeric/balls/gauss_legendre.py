"""Adaptive Gauss-Legendre quadrature with a rigorous error: Petras's algorithm.

If |f| <= M in the ellipse with foci -1 and 1 whose semi-axes add up to rho, the rule with n
nodes errs by at most 64 M / (15 (rho - 1) rho^(2n - 1)). Arb's own integrator works the same
way, but an exception in its callback, such as a time limit, corrupts the interpreter's state.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from flint import acb, arb, ctx

from numeric.balls.balls import UNKNOWN, around_zero

_RHOS = (3, 8, 60, 4000)
_SAMPLES = 6


@lru_cache(maxsize=256)
def _rule(count: int, bits: int) -> list[tuple[arb, arb]]:
    with ctx.workprec(bits):
        return [arb.legendre_p_root(count, k, weight=True) for k in range(count)]


@dataclass(frozen=True)
class _Panel:
    middle: arb
    half: arb
    rough: arb

    @property
    def error(self) -> arb:
        return self.rough.rad() if self.rough.is_finite() else arb("inf")

    def __lt__(self, other: "_Panel") -> bool:
        if self.rough.is_finite() or other.rough.is_finite():
            return bool(self.error > other.error)
        # Narrow first, so that a true singularity ends the work soon.
        return bool(abs(self.half).mid() < abs(other.half).mid())


@dataclass
class Quadrature:
    """`real` encloses f on a real ball. `complex` encloses it, and is finite only if holomorphic.

    It aims at `bits` correct bits of a result no smaller than `size`.
    """

    real: Callable[[arb], arb]
    complex: Callable[[acb], acb]
    bits: int
    size: Any = 0
    _calls: int = 0

    def between(self, low: arb, high: arb) -> arb:
        for k in range(_SAMPLES):
            self._note((high - low) * self.real(low + (high - low) * (2 * k + 1) / (2 * _SAMPLES)))
        total, pending = arb(0), [self._panel((low + high) / 2, (high - low) / 2)]
        narrowest = abs(high - low) / 2 ** (self.bits + 20)
        while pending and self._calls < 100 * self.bits + self.bits**2 // 4:
            panel = heapq.heappop(pending)
            last = not abs(panel.half) > narrowest
            value = panel.rough if last or panel.error <= self._tolerance else self._by_rule(panel)
            if value is None:
                for side in (-1, 1):
                    heapq.heappush(
                        pending, self._panel(panel.middle + side * panel.half / 2, panel.half / 2)
                    )
            elif value.is_finite():
                total += value
                self._note(value)
            else:
                return UNKNOWN
        return sum((panel.rough for panel in pending), total)

    @property
    def _tolerance(self) -> arb:
        return (arb(self.size) / 2**self.bits).mid()

    def _note(self, part: arb) -> None:
        if part.abs_lower() > self.size:
            self.size = part.abs_lower()

    def _panel(self, middle: arb, half: arb) -> _Panel:
        self._calls += 4
        self._note(half * self.real(middle) / _SAMPLES)
        return _Panel(middle, half, 2 * half * self.real(middle + half * arb(0, 1)))

    def _by_rule(self, panel: _Panel) -> arb | None:
        """The integral by the rule with the fewest nodes that is accurate enough, if any is."""
        best = None
        for rho in map(arb, _RHOS):
            box = acb(arb(0, (rho + 1 / rho) / 2), arb(0, (rho - 1 / rho) / 2))
            bound = self.complex(panel.middle + panel.half * box).abs_upper()
            factor = 64 * bound * abs(panel.half) * rho / (15 * (rho - 1))
            count = self._nodes_needed(factor, rho)
            if count is None or (best and count >= best[0]):
                break
            best = count, factor / rho ** (2 * count)
        if best is None:
            return None
        self._calls += best[0]
        nodes = _rule(best[0], ctx.prec)
        total = sum(weight * self.real(panel.middle + panel.half * x) for x, weight in nodes)
        return panel.half * total + around_zero(best[1])

    def _nodes_needed(self, factor: arb, rho: arb) -> int | None:
        """Rounded up to one of few sizes, since nodes are costly to compute."""
        needed = ((factor / self._tolerance).max(1).log() / (2 * rho.log())).upper()
        if not (factor.is_finite() and needed < self.bits // 2 + 20):
            return None
        count = int(float(needed)) + 2
        step = 1 << max(count.bit_length() - 3, 0)
        return -(-count // step) * step
