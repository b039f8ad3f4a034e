"""Equivalents of resolvents of S = X'X at complex points, in floats or in balls alike.

With z = -kappa and h = (z - Sigma)^-1, the fixed point reads s = z (n + tr(Sigma h)), and
(s - S)^-1 ~ (z/s) h. If Im s > 0, exactly one root z has Im z > 0, and it is the right one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

_ENTRIES_AT_ONCE = 1 << 16
_MOST_STEPS = 120
# A step of Newton's method may cover this share of the distance from s to the spectrum.
_REACH = 0.6


@dataclass(frozen=True)
class Population:
    """n samples of a covariance with positive `eigenvalues`, each taken `counts` times.

    `spare` is n less the rank. `multiply` is the product of two matrices.
    """

    n: Any
    spare: Any
    eigenvalues: Numbers
    counts: Numbers
    multiply: Callable[[Numbers, Numbers], Numbers] = np.matmul

    def point(self, z: Numbers) -> tuple[Numbers, Numbers]:
        """s(z) and its derivative."""
        # Near the threshold, n + tr(Sigma h) would cancel.
        is_near = bool(abs(self.spare) < self.n)
        weights = self.counts if is_near else self.counts * self.eigenvalues
        first = second = 0 * z
        for part, h in self._resolvents(z):
            first = first + self.multiply(h, weights[part, None])[:, 0]
            second = second + self.multiply(h * h, weights[part, None])[:, 0]
        if is_near:
            return z * (z * first + self.spare), z * (2 * first - z * second) + self.spare
        return z * (first + self.n), first - z * second + self.n

    def single(self, z: Numbers, weights: Numbers) -> Numbers:
        """The weighted trace of h at each root."""
        parts = [self.multiply(h, weights[k, None])[:, 0] for k, h in self._resolvents(z)]
        return np.asarray(np.sum(parts, axis=0))

    def double(self, z: Numbers, other: Numbers, weights: Numbers, middle: Numbers) -> Numbers:
        """The weighted trace of the equivalent of two resolvents with `middle` between them."""
        x = self.eigenvalues

        def trace(factors: Numbers) -> Numbers:
            parts = self._resolvents(np.append(z, other))
            total: Any = sum(
                self.multiply(h[: len(z)] * factors[k], h[len(z) :].T) for k, h in parts
            )
            return np.asarray(total)

        gain = trace(weights * x) / (-trace(self.counts * x * x) + self.n)
        if middle is x:
            return np.asarray(gain * self.n)
        return np.asarray(trace(weights * middle) + gain * trace(self.counts * x * middle))

    def _resolvents(self, z: Numbers) -> Iterator[tuple[slice, Numbers]]:
        length = _ENTRIES_AT_ONCE // (len(z) + 1) + 1
        for start in range(0, len(self.eigenvalues), length):
            part = slice(start, start + length)
            yield part, 1 / (z[:, None] - self.eigenvalues[part])


def edge_roots(floats: Population) -> tuple[float, float]:
    """The z below and above the eigenvalues at which s(z) is the edge of the spectrum of S.

    Below them s is concave and above them convex, so any such z bounds the edge.
    """
    from scipy.optimize import brentq

    least, most = float(floats.eigenvalues.min()), float(floats.eigenvalues.max())
    reach = np.sqrt(floats.counts @ floats.eigenvalues**2 / floats.n)

    def outside(end: float, way: int) -> float:
        def slope(log_distance: float) -> float:
            return float(floats.point(np.array([end + way * np.exp(log_distance)]))[1][0])

        near, far = np.log(end * 1e-13), np.log(reach) + 1
        found = brentq(slope, near, far, xtol=1e-13) if slope(near) < 0 < slope(far) else near
        return float(end + way * np.exp(found))

    return outside(least, -1), outside(most, 1)


def null_root(floats: Population) -> float:
    """The z < 0 with s(z) = 0, which is -kappa without a ridge. The rank must exceed n."""
    from scipy.optimize import brentq

    def spare(log_kappa: float) -> float:
        z = -np.exp(log_kappa)
        return float(floats.point(np.array([z]))[0][0] / z)

    least = floats.eigenvalues.min() * -floats.spare / floats.n
    most = floats.counts @ floats.eigenvalues / floats.n
    return -float(np.exp(brentq(spare, np.log(least) - 1, np.log(most) + 1, xtol=1e-15)))


def float_roots(floats: Population, points: Numbers, low: float, top: float) -> Numbers:
    """z(s) for points above the axis, by Newton's method on a path down from far above them."""
    z = (points + 4j * top - floats.counts @ floats.eigenvalues) / floats.n
    z = z.real + 1j * abs(z.imag)
    moving = np.arange(len(z))
    for _ in range(_MOST_STEPS):
        s, slope = floats.point(z[moving])
        room = _REACH * abs(s - np.clip(s.real, low, top))
        miss = points[moving] - s
        z[moving] += miss * np.minimum(1, room / np.maximum(abs(miss), 1e-300)) / slope
        moving = moving[abs(miss) > 1e-9 * room + 1e-14 * abs(s)]
        if not len(moving):
            return np.asarray(z)
    z[moving] = np.nan
    return np.asarray(z)
