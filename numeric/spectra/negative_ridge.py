"""The fixed point at a negative ridge, and the edge at which it ends.

lam(k) = k (n - df1) is convex above minus the least positive eigenvalue, with slope n - df2. So it
rises from its least value, which is minus the edge of the spectrum of X'X.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from flint import arb

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Undefined
from numeric.spectra.fixed_point import enclose_root
from symbolic.core.definedness import BEYOND_THE_EDGE


@dataclass(frozen=True)
class NegativeBranch:
    """`freedom(k, m)` is df1 or df2. The turning point is known to lie above `floor`."""

    n: arb
    floor: arb
    freedom: Callable[[arb, int], arb]

    def penalty(self, root: arb) -> arb:
        return root * (self.n - self.freedom(root, 1))

    @cached_property
    def turning_point(self) -> arb:
        return self.floor + enclose_root(
            lambda log: (self.n / self.freedom(self.floor + log.exp(), 2)).log()
        )

    @property
    def edge(self) -> arb:
        return -self.penalty(self.turning_point)

    def root(self, lam: arb) -> arb:
        if lam <= -self.edge:
            raise Undefined(f"{BEYOND_THE_EDGE}, which is at {(-self.edge).str(8, radius=False)}")
        if not lam > -self.edge:
            return UNKNOWN
        start = self.turning_point.upper()
        return start + enclose_root(lambda log: (1 - self.penalty(start + log.exp()) / lam).asinh())
