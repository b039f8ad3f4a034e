"""A loop round the spectrum of X'X, on which the trapezoid rule turns a filter into resolvents.

With s = low - margin + exp(zeta), the spectrum [low, top] is a segment in the plane of zeta, and
the loop is an ellipse round it. So the nodes crowd towards `low`, where exp(-t s) lives, and
their number grows only like log t.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from numeric.spectra.spectrum import Array
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.filters import Repeated

# The integrand is bounded between the ellipses of 1 - STRIP and 1 + STRIP times the loop's width.
STRIP = 0.75
_MARGINS = 4.0 ** np.arange(2, -26, -1)
# Of the outer ellipse. Below pi, exp takes it to a curve that does not meet the spectrum.
_HEIGHTS = (3.0, 1.5, 0.8, 0.4, 0.2, 0.1, 0.03)
_PROBES = np.linspace(0, np.pi, 13)

# The logarithm of a bound on a filter at complex points. A last axis runs over its parameters.
LogSize = Callable[[Any], Array]


@dataclass(frozen=True)
class Loop:
    """If `skips_zero`, X'X has eigenvalues 0 that lie outside the loop. Fields may be arrays."""

    low: Any
    top: Any
    margin: Any
    width: Any
    skips_zero: Any

    def at(self, angle: Any, stretch: float = 1, kind: Callable[[Any], Any] = np.asarray) -> Any:
        """The point s and ds/d(angle), in the `kind` of number. Angles up to pi give Im s > 0."""
        low, top, margin = kind(self.low), kind(self.top), kind(self.margin)
        near, far = np.log(margin), np.log(margin + top - low)
        turned = angle - 1j * stretch * kind(self.width)
        offset = np.exp((near + far) / 2 + (far - near) / 2 * np.cos(turned))
        return low - margin + offset, offset * (near - far) / 2 * np.sin(turned)

    def half_count(self, log_gain: float) -> int:
        """The nodes above the axis that make the error e^-`log_gain` times the integrand."""
        return math.ceil(max(log_gain, 1) / (2 * STRIP * float(self.width)))


@dataclass(frozen=True)
class LoopPlan:
    """`log_scales` are the sizes that the filters cannot be kept below; `log_loss` their excess."""

    loop: Loop
    log_scales: tuple[Array, ...]
    log_loss: float


def plan_loop(
    low: float, top: float, has_zero: bool, sizes: Sequence[LogSize], loss_weight: float
) -> LoopPlan | None:
    """The loop that needs the fewest nodes. Each e-fold of cancellation counts `loss_weight`.

    Floats only choose here. Any loop is valid, and its error is bounded afterwards.
    """
    margins, heights = (a.reshape(-1, 1) for a in np.meshgrid(top * _MARGINS, _HEIGHTS))
    skips = has_zero & (margins <= low)
    lows = np.where(has_zero & ~skips, 0, low)
    halves = np.log1p((top - lows) / margins) / 2
    widths = np.arcsinh(heights / halves) / (1 + STRIP)
    with np.errstate(all="ignore"):
        points = Loop(lows, top, margins, widths, skips).at(_PROBES, 1 + STRIP)[0]
        peaks = [np.nan_to_num(size(points[..., None]), nan=np.inf).max(axis=1) for size in sizes]
        scales = tuple(peak.min(axis=0) for peak in peaks)
        losses = sum((peak - scale).max(axis=1) for peak, scale in zip(peaks, scales, strict=True))
        costs = (1 + loss_weight * losses) / widths[:, 0]
    best = int(np.argmin(np.nan_to_num(costs, nan=np.inf)))
    if not np.isfinite(costs[best]):
        return None
    chosen = [float(a[best, 0]) for a in (lows, margins, widths)]
    loop = Loop(chosen[0], top, chosen[1], chosen[2], bool(skips[best, 0]))
    return LoopPlan(loop, scales, float(np.asarray(losses)[best]))


def log_size(function: sp.Expr, value: Callable[[sp.Expr], Callable[[Any], Any]]) -> LogSize:
    """A bound on log |function| that does not overflow. `value` compiles a tame part for floats."""
    if is_tame(function):
        compiled = value(function)
        return lambda s: np.log(abs(compiled(s)) + 0 * s.real)
    if function.is_Add or function.is_Mul:
        parts = [log_size(part, value) for part in function.args]
        combine = np.logaddexp if function.is_Add else np.add
        return lambda s: combine.reduce(np.broadcast_arrays(*(part(s) for part in parts)))
    if isinstance(function, sp.Pow | Repeated) and function.args[0].has(EIGENVALUE):
        base, exponent = log_size(function.args[0], value), value(function.args[1])
        return lambda s: base(s) * np.real(exponent(s))
    base, exponent = function.as_base_exp()
    logarithm = value(exponent * sp.log(base))
    return lambda s: np.real(logarithm(s))


def is_tame(function: sp.Expr) -> bool:
    """Whether it is made of low powers of the eigenvalue."""
    if function.is_Pow and function.has(EIGENVALUE):
        return bool(function.exp.is_Integer) and is_tame(function.base)
    if function.is_Add or function.is_Mul:
        return all(map(is_tame, function.args))
    return function == EIGENVALUE or not function.has(EIGENVALUE)
