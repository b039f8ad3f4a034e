"""`random ~ formula`: the ratio of the two sides along a ladder, extrapolated to its end."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.sampler import Sampler
from numeric.simulation.skeleton import Skeleton, as_means, needs_draws, varies_by_draw
from numeric.spectra.spectrum import Array
from proofs_checks.kernel.checks import Rung
from proofs_checks.methods.simulation.gaps import Gap, linearised, measure_gap, stderr_of
from proofs_checks.methods.simulation.ladder import Sample, SizeLadder
from proofs_checks.methods.simulation.paths import Path, leading_term, size_path
from proofs_checks.methods.simulation.relations import SPAN, TOP_TRIALS, finding_of
from proofs_checks.methods.simulation.stages import Agreement, Look, Stage
from proofs_checks.methods.simulation.subject import Simulated
from symbolic.matrices.nodes import MatrixFunction, Mean, OperatorNorm
from symbolic.modelling.model import Measured

# With these, the gap may close more slowly than 1/m.
_ROUGH = (OperatorNorm, MatrixFunction, sp.Abs, sp.Max, sp.Min, sp.Piecewise, sp.log)
# A ratio that leaves 1 at least like this power of the size has the wrong order.
_WRONG_ORDER = 0.4
# Single draws concentrate if their scatter is this small, or falls at least like this power.
_SMALL_SCATTER = 0.03
_LEAST_FALL = 0.15


class EquivalenceProbe:
    """Both sides are evaluated at each step of `path`, or of the size ladder if there is none."""

    def __init__(
        self, left: sp.Expr, right: sp.Expr, subject: Simulated, path: Path | None = None
    ) -> None:
        if not needs_draws(left):
            left, right = right, left
        self._subject, self._right, self._path = subject, right, path
        self._theory = cache(path or size_path(subject))
        self._skeleton = Skeleton([as_means(left), as_means(right)], (Mean,))
        single = left / right if varies_by_draw(right) else left
        self._watched = varies_by_draw(single) and not single.has(Mean)
        # The draws of a lone observable are watched in their averaged form, which is far sharper.
        lone = self._skeleton.leaves == (Mean(single),) and _is_lone_observable(single)
        self._singles = [single] if self._watched and not lone else []
        self._rough = bool(path or subject.opaque or _may_be_slow(left) or _may_be_slow(right))
        self._ladder = SizeLadder(self._build, subject.stream, opaque=subject.opaque)

    def _build(self, growth: int) -> Sampler:
        bodies = [leaf.args[0] for leaf in self._skeleton.leaves]
        return Sampler(self._subject.experiment, self._theory(growth), bodies, self._singles)

    def __call__(self, stage: Stage) -> Look:
        samples = self._ladder.climb(stage, trials=TOP_TRIALS, span=SPAN)
        stated, rungs = zip(*map(self._ratio, samples), strict=True)
        gap, ratios, trusted = self._gap(stated, rungs, stage)
        if gap.wants_trials:
            self._ladder.prefer_trials()
        top = rungs[-1]
        sides = ((1 + gap.value) * top.predicted, top.predicted)
        finding = finding_of(gap, "==", 1.0, rungs, sides, samples, self._subject, stage)
        if _has_wrong_order(ratios, gap):
            remark = "The ratio moves away from 1 like a power of the size."
            finding = replace(
                finding, outcome=Agreement.EXCLUDED, remark=remark, left=top.measured, telling=True
            )
        if finding.outcome > Agreement.UNCLEAR and not trusted:
            remark = "The formula's lower-order terms or logarithms still matter at these sizes."
            return replace(finding, outcome=Agreement.UNCLEAR, remark=remark, lasting=True)
        if finding.outcome is Agreement.AGREES and not self._concentrates(samples):
            remark = "The means agree, but single draws do not concentrate; compare mean(...)."
            return replace(
                finding, outcome=Agreement.UNCLEAR, remark=remark, lasting=stage.number > 0
            )
        return finding

    def _ratio(self, sample: Sample) -> tuple[Sample, Rung]:
        theory, count = self._theory(sample.growth), len(self._skeleton.leaves)
        constants = [theory(constant) for constant in self._skeleton.constants]

        def ratio(means: Array) -> Array:
            left, right = self._skeleton(means[:count], constants)
            with np.errstate(all="ignore"):
                return np.asarray(left / right)

        left, right = map(float, self._skeleton(sample.mean[:count], constants))
        if right == 0:
            raise Unmeasurable("The formula is 0 here, so the two sides have no ratio.")
        ratios = linearised(ratio, sample)
        stderr = stderr_of(ratios.values[:, 0]) * abs(right)
        rung = Rung(
            growth=sample.growth,
            trials=sample.trials,
            measured=left,
            stderr=stderr,
            predicted=right,
        )
        return ratios, rung

    def _gap(
        self, ratios: Sequence[Sample], rungs: Sequence[Rung], stage: Stage
    ) -> tuple[Gap, Sequence[Sample], bool]:
        """The gap, the ratios behind it, and whether it may refute.

        Lower-order terms are free, so the formula's leading term alone is tried as well.
        """
        gap = self._extrapolate(ratios, stage)
        leading = leading_term(self._right, self._subject, self._path)
        if leading is None:
            return gap, ratios, needs_draws(self._right) and not self._right.has(sp.log)
        factors = [r.predicted / (leading[0] * r.growth ** leading[1]) for r in rungs]
        if max(abs(factor - 1) for factor in factors) < 1e-6:
            return gap, ratios, True
        rescaled = [
            replace(ratio, values=ratio.values * factor, slack=ratio.slack * abs(factor))
            for ratio, factor in zip(ratios, factors, strict=True)
        ]
        other = self._extrapolate(rescaled, stage)
        if _unsteadiness(other) < _unsteadiness(gap):
            return other, rescaled, True
        return gap, ratios, 2 * abs(factors[-1] - 1) < min(1.0, abs(gap.value))

    def _extrapolate(self, ratios: Sequence[Sample], stage: Stage) -> Gap:
        sizes = np.abs(ratios[-1].mean)
        return measure_gap(lambda means: means[0] - 1, ratios, sizes, stage.risk, rough=self._rough)

    def _concentrates(self, samples: Sequence[Sample]) -> bool:
        """A ratio can tend to 1 only if the scatter of single draws vanishes."""
        if not self._watched:
            return True
        low, top = (_scatter(sample.values[:, -1]) for sample in (samples[0], samples[-1]))
        fall = (samples[-1].growth / samples[0].growth) ** -_LEAST_FALL
        return top < _SMALL_SCATTER or top < fall * low


def _is_lone_observable(side: sp.Expr) -> bool:
    drawn = [factor for factor in sp.Mul.make_args(side) if needs_draws(factor)]
    return len(drawn) == 1 and isinstance(drawn[0], Measured)


def _may_be_slow(side: sp.Expr) -> bool:
    roots = any(not power.exp.is_integer for power in side.atoms(sp.Pow))
    return needs_draws(side) and (roots or bool(side.has(*_ROUGH)))


def _unsteadiness(gap: Gap) -> float:
    return (gap.drift + gap.bias) / max(abs(1 + gap.value), 1e-300)


def _scatter(column: Array) -> float:
    return float(np.abs(column - np.median(column)).mean() / np.abs(column).mean())


def _has_wrong_order(ratios: Sequence[Sample], gap: Gap) -> bool:
    """Whether the ratio steadily falls from below 1 towards 0, or rises from beyond it."""
    values = [float(ratio.mean[0]) for ratio in ratios]
    errors = [gap.decisive * stderr_of(r.values[:, 0]) + float(r.slack[0]) for r in ratios]
    if len(values) < 3 or any(e > abs(v) / 4 for v, e in zip(values, errors, strict=True)):
        return False
    if min(values) < 0 < max(values):
        return False
    slopes = [
        math.log(upper.mean[0] / lower.mean[0]) / math.log(upper.growth / lower.growth)
        for lower, upper in itertools.pairwise(ratios)
    ]
    if slopes[1] / (slopes[0] or math.inf) < 0.8:
        return False
    rising = min(slopes) > _WRONG_ORDER and not 0 < values[1] < 1
    return rising or (max(slopes) < -_WRONG_ORDER and 0 < values[1] < 1)
