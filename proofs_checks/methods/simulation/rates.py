"""Rates of random quantities, judged by the slope of log(left/right) against log(size).

A random side counts as its root mean square. Gaps and resolutions here are exponents.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.sampler import Sampler
from numeric.simulation.skeleton import DRAWN, Skeleton, as_means, needs_draws, varies_by_draw
from numeric.spectra.spectrum import Array
from proofs_checks.kernel.checks import Measurement, Rung
from proofs_checks.methods.simulation.gaps import MISS, SUSPICION, linearised, stderr_of, student
from proofs_checks.methods.simulation.ladder import Sample, SizeLadder
from proofs_checks.methods.simulation.paths import Path, leading_term, size_path
from proofs_checks.methods.simulation.stages import Agreement, Look, Stage
from proofs_checks.methods.simulation.subject import Simulated
from symbolic.core.statements import Rate
from symbolic.matrices.nodes import Mean

_SPAN = 256
# A bias is about as small as one draw's scatter, so a mean needs many more draws than a scatter.
_TRIALS_FOR_A_SCATTER = 40
_TRIALS_FOR_A_MEAN = 300
# A slope this small may be a constant that is still settling: by 35% along the size ladder, and
# by more as one size grows, when a sum over a spectrum may converge very slowly.
_SETTLING = 0.3
_LEAST_MARGIN = 0.05
_PARAMETER_MARGIN = 0.2
_BEYOND_DOUBT = 0.3
# The standard errors by which a slope may pass the margin unquestioned. On a narrow ladder
# lower-order terms dilute a wrong exponent, so the first, cheap looks are stricter.
_LEEWAY = 2.0
_EARLY_LEEWAY = (-1.0, 0.0)
_WIDE = 16
# Exponents of random matrix theory are multiples of 1/6, so a slope above this is 0.
_FLAT = -1 / 8
# The directions in which the slope must not lie.
_FORBIDDEN = {"O": (1,), "o": (1,), "Omega": (-1,), "Theta": (1, -1)}


@dataclass(frozen=True, kw_only=True)
class _Point:
    """The ratio of the two sides on one rung."""

    rung: Rung
    ratio: float
    stderr: float
    slack: float

    def log(self, deviations: float) -> float:
        """Of the ratio's magnitude, moved by so many standard errors and its rounding error."""
        moved = abs(self.ratio) + deviations * self.stderr + np.sign(deviations) * self.slack
        return math.log(moved) if moved > 0 else -math.inf


def _slope(low: _Point, high: _Point, deviations: float = 0) -> float:
    """The slope moved by so many standard errors, which the two ends share."""
    each = 0.75 * deviations
    rise = high.log(each) - low.log(-each)
    if math.isnan(rise):
        return math.copysign(math.inf, deviations) if deviations else 0.0
    return rise / math.log(high.rung.growth / low.rung.growth)


class RateProbe:
    """Follows `path`, or the size ladder if there is none."""

    def __init__(self, rate: Rate, subject: Simulated, path: Path | None = None) -> None:
        self._rate, self._subject, self._path = rate, subject, path
        self._theory = cache(path or size_path(subject))
        self._skeleton = Skeleton([_magnitude(rate.left), _magnitude(rate.right)], (Mean,))
        self._ladder = SizeLadder(self._build, subject.stream, opaque=subject.opaque)

    def _build(self, growth: int) -> Sampler:
        bodies = [leaf.args[0] for leaf in self._skeleton.leaves]
        return Sampler(self._subject.experiment, self._theory(growth), bodies)

    def __call__(self, stage: Stage) -> Look:
        scatter = varies_by_draw(self._rate.left)
        trials = _TRIALS_FOR_A_SCATTER if scatter else _TRIALS_FOR_A_MEAN
        samples = self._ladder.climb(stage, trials=trials * 2**stage.number, span=_SPAN)
        points = [self._point(sample) for sample in samples]
        low, top = points[0], points[-1]
        width = math.log(top.rung.growth / low.rung.growth)
        margin = _PARAMETER_MARGIN if self._path else max(_LEAST_MARGIN, _SETTLING / width)
        freedom = low.rung.trials + top.rung.trials - 2
        forbidden = _FORBIDDEN[self._rate.kind]
        decisive = student(freedom, stage.risk / 2)
        reserve = stage.reserve(sum(sample.seconds for sample in samples))
        early = (
            scatter and top.rung.growth < _WIDE * low.rung.growth and stage.number < 2 <= reserve
        )
        leeway = _EARLY_LEEWAY[stage.number] if early else _LEEWAY
        outcome = max(self._outcome(points, sign, margin, leeway, decisive) for sign in forbidden)
        reach = student(freedom, SUSPICION / 2) + student(freedom, MISS)
        reach = reach if reserve else reach + decisive / 2
        slope = _slope(low, top)
        blur = max(_blur(low, top, sign, margin, reach) for sign in forbidden)
        errors = [
            point.stderr / max(abs(point.ratio), point.stderr, 1e-300) for point in (low, top)
        ]
        stderr = math.hypot(*errors) / width
        room = max(0.0, min(-sign * slope for sign in forbidden))
        vanishes = all(abs(point.ratio) + point.stderr <= point.slack for point in points)
        if vanishes:
            outcome, blur = Agreement.UNCLEAR if -1 in forbidden else Agreement.AGREES, 0.0
        return Look(
            outcome=outcome,
            measurement=Measurement(
                setting=self._subject.label,
                seed=self._subject.seed,
                gap=slope if math.isfinite(slope) else 0.0,
                stderr=stderr,
                resolution=min(10.0, max(blur, margin + reach * stderr) + room),
                rungs=tuple(point.rung for point in points),
            ),
            blur=blur,
            seconds=sum(sample.seconds for sample in samples),
            left=top.rung.measured,
            right=top.rung.predicted,
            remark="The left side is 0 up to rounding." if vanishes else "",
            lasting=vanishes,
        )

    def _point(self, sample: Sample) -> _Point:
        theory = self._theory(sample.growth)
        constants = [theory(constant) for constant in self._skeleton.constants]

        def ratio(means: Array) -> Array:
            left, right = self._skeleton(means, constants)
            with np.errstate(all="ignore"):
                return np.asarray(left / np.abs(right))

        left, right = map(float, self._skeleton(sample.mean, constants))
        if right == 0:
            raise Unmeasurable("The rate is 0 here, so the two sides have no ratio.")
        ratios = linearised(ratio, sample)
        stderr = stderr_of(ratios.values[:, 0])
        rung = Rung(
            growth=sample.growth,
            trials=sample.trials,
            measured=left,
            stderr=stderr * abs(right),
            predicted=right,
        )
        return _Point(
            rung=rung, ratio=left / abs(right), stderr=stderr, slack=float(ratios.slack[0])
        )

    def _outcome(
        self, points: Sequence[_Point], sign: int, margin: float, leeway: float, decisive: float
    ) -> Agreement:
        """Whether the ratio grows (`sign` 1) or vanishes (-1) like a power."""
        low, middle, top = points[0], points[-2], points[-1]
        if self._rate.kind == "o":
            if _slope(low, top, 3) < -margin:
                return Agreement.AGREES
            wide = top.rung.growth >= _WIDE * low.rung.growth
            margin = _FLAT if wide and self._has_simple_exponents() else margin
        elif (
            sign * _slope(low, top, -leeway * sign) <= margin
            or sign * _slope(middle, top, 2 * sign) < 0
        ):
            return Agreement.AGREES
        if len(points) < 3 or low.ratio * top.ratio <= 0 or not self._is_asymptotic(points, sign):
            return Agreement.UNCLEAR
        early, late = sign * _slope(low, middle), sign * _slope(middle, top)
        # A slope that is flattening may be a constant on its way to a limit.
        eventual = late - 2 * max(0.0, early - late)
        least = sign * _slope(low, top, -decisive * sign)
        if min(least, eventual) > max(2 * margin, _BEYOND_DOUBT):
            return Agreement.OVERWHELMING
        return Agreement.EXCLUDED if min(least, eventual) > margin else Agreement.UNCLEAR

    def _has_simple_exponents(self) -> bool:
        both = sp.Tuple(self._rate.left, self._rate.right)
        sixths = all((6 * power.exp).is_integer for power in both.atoms(sp.Pow))
        return self._path is None and sixths and not both.has(sp.log, sp.exp)

    def _is_asymptotic(self, points: Sequence[_Point], sign: int) -> bool:
        """False if a term that is small at these sizes may take over later and save the claim."""
        left, right = self._rate.left, self._rate.right
        outside = left.xreplace({node: sp.Dummy() for node in left.atoms(*DRAWN)})
        if self._path and sign < 0 and outside.has(sp.Add):
            return False
        if needs_draws(right):
            return self._path is None
        leading = leading_term(right, self._subject, self._path)
        lower, upper = (point.rung for point in points[-2:])
        local = math.log(abs(upper.predicted / lower.predicted), upper.growth / lower.growth)
        if leading is None:
            return not right.has(sp.Add, sp.Max, sp.Min, sp.exp)
        return sign * (leading[1] - local) < _LEAST_MARGIN


def _magnitude(side: sp.Expr) -> sp.Expr:
    if varies_by_draw(side):
        return sp.Pow(as_means(sp.Pow(side, 2, evaluate=False)), sp.S.Half, evaluate=False)
    return as_means(side)


def _blur(low: _Point, top: _Point, sign: int, margin: float, reach: float) -> float:
    """The error in the exponent that could hide; 0 if the slope is well on the allowed side."""
    bound = sign * _slope(low, top, sign * reach)
    if bound < 0:
        return 0.0
    return margin + bound - max(-margin, min(margin, sign * _slope(low, top)))
