"""The root of lam = k (n - df)(1 - df/p) in floats, for all points of a sweep together.

The equation is arranged as in `numeric.spectra.fixed_point`: a ratio of positive terms, whose
logarithm is nearly linear in log k. Near the threshold it uses the rank less df, not df.
"""

from dataclasses import dataclass

import numpy as np

from numeric.fast.arithmetic import EPSILON, Floats, Paired, Rounded
from numeric.fast.tables import TRACE, NodeTable

_MAX_STEPS = 100
_LONGEST_STEP = 30
# Newton's method squares the error, so the step after one this short is below rounding.
_LAST_STEP = 1e-9
# Outside this range the powers of a root may underflow unnoticed.
_SAFE_ROOTS = (1e-70, 1e70)


@dataclass(frozen=True, kw_only=True)
class FloatRoot:
    """The root, df there as the fixed point itself gives it, and where the table is too coarse."""

    root: Rounded
    freedom: Paired
    coarse: Floats


@dataclass(frozen=True, kw_only=True)
class Equation:
    """`limit` is min(n, p) and `excess` that less the rank (-inf if it is infinite).

    `width` is p and `gap` is |n - p|; `width` is None if either size is infinite. The covariance
    has the nodes and weights of `table`, with `values` at the nodes.
    """

    lam: Rounded
    limit: Paired
    excess: Rounded
    width: Rounded | None
    gap: Rounded
    table: NodeTable
    values: Rounded

    def solve(self) -> FloatRoot:
        vanishes = (self.lam.value == 0) & (self.excess.value >= 0)
        is_negative = (self.lam.value < 0) & (self.width is None)
        root, slope = self._newton(vanishes | is_negative)
        if is_negative.any():
            root, slope = np.where(is_negative, self._below_zero(), (root, slope))
        residual, coarse = self._residual(Rounded.exactly(root))
        error = abs(root) * (2 * (abs(residual.value) + residual.error) / slope + EPSILON)
        valid = ((self.lam.value >= 0) | is_negative) & (self.limit.high > 0)
        error = np.where(
            valid & (_SAFE_ROOTS[0] < abs(root)) & (abs(root) < _SAFE_ROOTS[1]), error, np.nan
        )
        found = Rounded(root, error)
        freedom = self.limit - Paired.of(self._slack(found))
        certain = valid & (self.lam.error == 0) & (self.excess.error <= self.excess.value)
        return FloatRoot(
            root=Rounded(
                np.where(vanishes, 0, root), np.where(vanishes, np.where(certain, 0, np.nan), error)
            ),
            freedom=Paired(freedom.high, freedom.low, np.where(vanishes, np.nan, freedom.error)),
            coarse=coarse & ~vanishes,
        )

    @property
    def _is_nearly_full(self) -> Floats:
        return self.excess.value + self.limit.high >= 0

    def _slack(self, root: Rounded) -> Rounded:
        """min(n, p) - df, as the equation demands it."""
        if self.width is None:
            return self.lam / root
        product, two = self.width * self.lam / root, Rounded.exactly(2)
        radical = (self.gap * self.gap + two * two * product).power(Rounded.exactly(0.5))
        slack = two * product / (self.gap + radical)
        none = (self.lam.value == 0) & (self.lam.error == 0)
        return Rounded(np.where(none, 0, slack.value), np.where(none, 0, slack.error))

    def _newton(self, skipped: Floats) -> tuple[Floats, Floats]:
        """The root, and the slope of the residual in log k. A bracket keeps the steps safe."""
        trace = self.table.plain_total(self.values.value, TRACE)
        root = (self.lam.value + trace) / self.limit.high + np.zeros_like(self.excess.value)
        low, high = np.zeros_like(root), np.full_like(root, np.inf)
        for _ in range(_MAX_STEPS):
            step, slope = self._step(root)
            step = np.where(skipped, 0, step.clip(-_LONGEST_STEP, _LONGEST_STEP))
            low, high = np.where(step > 0, root, low), np.where(step < 0, root, high)
            trial = root * np.exp(step)
            outside = ((trial < low) | (trial > high)) & (abs(step) > _LAST_STEP)
            root = np.where(outside, np.sqrt(low * high), trial)
            if not (abs(step) > _LAST_STEP).any():
                break
        return root, slope

    def _below_zero(self) -> tuple[Floats, Floats]:
        """lam is convex in the root, so from above Newton's method meets it or passes the edge."""
        values, n = self.values.value, self.limit.high
        root = self.table.plain_total(values, TRACE) / n + np.zeros_like(self.lam.value)
        for _ in range(_MAX_STEPS):
            shares = values / (values + root[:, None])
            first, second = (self.table.plain_total(shares**k, TRACE) for k in (1, 2))
            step = (root * (n - first) - self.lam.value) / (n - second)
            root = np.where((second < n) & (shares > 0).all(axis=-1), root - step, np.nan)
            if not (abs(step) > _LAST_STEP**1.5 * abs(root)).any():
                break
        return root, n - second

    def _step(self, root: Floats) -> tuple[Floats, Floats]:
        """Newton's step on the logarithm of the ratio, and the slope of the difference."""
        full, excess = self._is_nearly_full, self.excess.value
        resolvent = 1 / (self.values.value + root[:, None])
        shares = np.where(full[:, None], root[:, None], self.values.value) * resolvent
        total = self.table.plain_total(shares, TRACE)
        turning = root * self.table.plain_total(self.values.value * resolvent**2, TRACE)
        slack = self._slack(Rounded.exactly(root)).value
        falling = slack
        if self.width is not None:
            gap = self.gap.value
            falling = np.where(slack > 0, slack * (slack + gap) / (2 * slack + gap), 0)
        supply = np.where(full, total + excess.clip(0), self.limit.high)
        demand = slack + np.where(full, (-excess).clip(0), total)
        slope = turning / np.where(full, supply, demand) + falling / demand
        return -np.log(supply / demand) / slope, turning + falling

    def _residual(self, root: Rounded) -> tuple[Rounded, Floats]:
        """min(n, p) - df less the slack, which is 0 at the root."""
        full, column = self._is_nearly_full, Rounded.exactly(root.value[:, None])
        numerator = Rounded(
            np.where(full[:, None], column.value, -self.values.value),
            np.where(full[:, None], 0, self.values.error),
        )
        total, coarse = self.table.total(numerator / (self.values + column), TRACE)
        whole = Paired.of(self.excess).where(full, self.limit)
        return (whole + Paired.of(total) - Paired.of(self._slack(root))).rounded(), coarse
