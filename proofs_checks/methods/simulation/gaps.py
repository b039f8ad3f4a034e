"""The gap between two sides at infinite size, with its noise and its possible bias.

The means on three rungs are fitted by a + b/m + c/m^2. The last term's effect, doubled, is
allowed for as bias; so is the effect of a fit in 1/sqrt(m), where convergence may be that slow.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.tails import HEAVY_TAILS, has_heavy_tails
from numeric.spectra.spectrum import Array
from proofs_checks.methods.simulation.ladder import Sample
from proofs_checks.methods.simulation.stages import Agreement, HeavySample
from symbolic.core.statements import Operator

# A function of the columns' means, given as the columns of an array of points.
Difference = Callable[[Array], Array]

# A gap that chance reaches this rarely is looked at again; an error is missed this rarely.
SUSPICION = 0.02
MISS = 0.003
# A stage shrinks an error bar at least this much.
_GAIN_A_STAGE = 0.65
# A mean that still moves by this part of itself between the top rungs has not settled.
_MOST_DRIFT = 0.25
# Unless the next-order term is no more than this part of the movement.
_LAWFUL = 0.03


@dataclass(frozen=True, kw_only=True)
class Gap:
    """`stderr` times `decisive` is beyond the accepted risk; `freedom` is that of its t law.

    It `wants_trials` if more draws would sharpen it sooner than larger ones.
    """

    value: float
    stderr: float
    freedom: float
    decisive: float
    bias: float
    bias_noise: float
    drift: float
    settled: bool
    wants_trials: bool

    def quantile(self, tail: float) -> float:
        return student(self.freedom, tail)

    def violation(self, operator: Operator) -> float:
        if operator in ("==", "!="):
            return abs(self.value)
        return self.value if operator in ("<", "<=") else -self.value

    def outcome(self, operator: Operator) -> Agreement:
        """A tie supports an inequality, strict or not, but can neither support nor refute `!=`."""
        violation = self.violation(operator)
        margin = self.decisive * self.stderr + self.bias
        if operator == "!=":
            return Agreement.AGREES
        if not self.settled:
            return Agreement.UNCLEAR
        if violation <= self.quantile(SUSPICION / 2) * self.stderr + self.bias:
            return Agreement.AGREES
        if violation <= margin:
            return Agreement.UNCLEAR
        return (
            Agreement.OVERWHELMING if violation > 2 * (margin + self.drift) else Agreement.EXCLUDED
        )

    def has_room(self, operator: Operator) -> bool:
        """Whether the claim holds by more than noise and bias could explain."""
        room = abs(self.value) if operator == "!=" else -self.violation(operator)
        return self.settled and room > self.decisive * self.stderr + self.bias

    def resolution(self, reserve: int) -> float:
        """The least error that would arouse suspicion now, and be refuted by the stages left."""
        power = self.quantile(MISS)
        noticed = self.quantile(SUSPICION / 2) + power
        refuted = (self.decisive + power) * _GAIN_A_STAGE**reserve
        # The allowance for bias is itself estimated, and another run's may come out larger.
        return max(noticed, refuted) * self.stderr + 1.5 * math.hypot(self.bias, self.bias_noise)


def student(freedom: float, tail: float) -> float:
    return float(-stdtrit(freedom, tail))


def extrapolation(growths: Sequence[int], powers: Sequence[float]) -> Array:
    """Weights that cancel the given powers of 1/m, using as many of the top rungs as that needs.

    >>> extrapolation([1, 2, 4], [1]).tolist()
    [0.0, -1.0, 2.0]
    """
    used = np.array(growths[-len(powers) - 1 :], float)
    terms = (used[-1] / used) ** np.array([0, *powers])[:, None]
    weights = np.zeros(len(growths))
    weights[-len(used) :] = np.linalg.solve(terms, np.eye(len(used))[0])
    return weights


def gradient(difference: Difference, centre: Array, steps: Array) -> Array:
    """Central differences; one-sided at the edge of the domain, and 0 along a constant column."""
    moves = np.diag(steps)
    middle = difference(centre[:, None])[0]
    with np.errstate(all="ignore"):
        up = (difference(centre[:, None] + moves) - middle) / steps
        down = (middle - difference(centre[:, None] - moves)) / steps
    slopes = np.where(np.isfinite(up), up, down) + np.where(np.isfinite(down), down, up)
    return np.asarray(np.nan_to_num(slopes / 2, posinf=0, neginf=0))


def linearised(function: Difference, sample: Sample) -> Sample:
    """One column whose mean is the function of the sample's means, with the scatter of that."""
    value = function(sample.mean[:, None])[0]
    if not math.isfinite(value):
        raise Unmeasurable("A side of the claim has no value at the measured means.")
    slopes = gradient(function, sample.mean, _steps([sample]))
    column = value + (sample.values - sample.mean) @ slopes
    slack = np.abs(slopes) @ sample.slack + 1e-12 * abs(value)
    return Sample(
        growth=sample.growth,
        values=column[:, None],
        slack=np.array([slack]),
        seconds=sample.seconds,
    )


def stderr_of(column: Array) -> float:
    return float(column.std(ddof=1) / math.sqrt(len(column)))


def limit_of(samples: Sequence[Sample]) -> Array:
    return np.asarray(_weights(samples, rough=False)[0] @ [sample.mean for sample in samples])


def measure_gap(
    difference: Difference, samples: Sequence[Sample], sizes: Array, risk: float, *, rough: bool
) -> Gap:
    """The limit of `difference` of the means. `sizes` are the columns' natural magnitudes.

    If `rough`, the means may converge as slowly as 1/sqrt(m). One sample is taken as it is.
    """
    means = np.array([sample.mean for sample in samples])
    weights, next_order, slower = _weights(samples, rough=rough)
    centre = weights @ means
    value = float(difference(centre[:, None])[0])
    if not math.isfinite(value):
        raise Unmeasurable("A side of the claim has no value at the measured means.")
    slopes = gradient(difference, centre, _steps(samples))
    scores = [(sample.values - sample.mean) @ slopes for sample in samples]
    slack = np.abs(weights) @ [sample.slack for sample in samples]
    if scores[-1].std() > np.abs(slopes) @ slack and has_heavy_tails(scores[-1]):
        raise HeavySample(HEAVY_TAILS)
    errors = np.array([stderr_of(score) for score in scores])
    stderr, freedom, decisive = _noise(weights, errors, scores, risk)
    step = means[-1] - means[max(0, len(means) - 2)]
    slow = _slow_convergence(
        float(slower @ means @ slopes),
        float(np.linalg.norm(slower * errors)),
        float(step @ slopes),
        rough=rough,
    )
    shift = 2 * next_order @ means
    covariance = sum(w**2 * _covariance(s) for w, s in zip(weights, samples, strict=True))
    bend = _bend(difference, centre, slopes, decisive**2 * np.asarray(covariance), shift)
    bias = float(abs(shift @ slopes) + slow + np.abs(slopes) @ slack + bend)
    slow_fall = (samples[0].growth / samples[-1].growth) ** 0.7
    return Gap(
        value=value,
        stderr=stderr,
        freedom=freedom,
        decisive=decisive,
        bias=bias,
        bias_noise=float(np.linalg.norm((2 * next_order + rough * slower) * errors)),
        drift=float(abs(step @ slopes)),
        settled=_has_settled(samples, step, shift, sizes),
        wants_trials=bias < 3 * stderr and scores[-1].std() > slow_fall * scores[0].std(),
    )


def _weights(samples: Sequence[Sample], *, rough: bool) -> tuple[Array, Array, Array]:
    """For the limit, for the effect of the next order, and for that of slower convergence."""
    growths = [sample.growth for sample in samples]
    if len(growths) == 1:
        return np.ones(1), np.zeros(1), np.zeros(1)
    linear = extrapolation(growths, [1])
    if len(growths) == 2:
        return linear, (linear - [0, 1]) * (1 if rough else 0.5), np.zeros(2)
    quadratic = extrapolation(growths, [1, 2])
    return quadratic, quadratic - linear, extrapolation(growths, [0.5, 1]) - quadratic


def _slow_convergence(effect: float, noise: float, step: float, *, rough: bool) -> float:
    """The allowance for a fit in 1/sqrt(m), whose `effect` is itself noisy."""
    if rough:
        return abs(effect) + min(max(abs(effect) - noise, 0), 2 * noise)
    # Otherwise only if the ladder itself shows slow convergence.
    return max(0, abs(effect) - 2 * noise) if effect * step > 0 else 0


def _steps(samples: Sequence[Sample]) -> Array:
    top = samples[-1]
    uncertainty = top.values.std(axis=0) / top.trials**0.5 + top.slack
    return np.asarray(1e-7 * np.abs(top.mean) + 1e-4 * uncertainty)


def _covariance(sample: Sample) -> Array:
    return np.atleast_2d(np.cov(sample.values.T)) / sample.trials


def _noise(
    weights: Array, errors: Array, scores: Sequence[Array], risk: float
) -> tuple[float, float, float]:
    """The standard error, Welch's degrees of freedom, and the t that has the given risk."""
    counts = np.array([len(score) for score in scores])
    stderr = float(np.linalg.norm(weights * errors))
    if stderr == 0:
        return 0.0, float(counts[-1]), 0.0
    freedom = float(1 / ((weights * errors / stderr) ** 4 / (counts - 1)).sum())
    quantile = student(freedom, risk / 2)
    # The first term of Cornish and Fisher's expansion, for a skewed sample.
    third = [np.mean((w * score / stderr) ** 3) for w, score in zip(weights, scores, strict=True)]
    normal = student(math.inf, risk / 2)
    # No sample exceeds 1, but rounding error in a constant one can.
    skewness = min(1.0, abs(float(third @ counts**-2.0)))
    return stderr, freedom, quantile + skewness * (2 * normal**2 + 1) / 6


def _bend(
    difference: Difference, centre: Array, slopes: Array, spread: Array, shift: Array
) -> float:
    """How far the function leaves its tangent within the confidence region.

    It is large near a kink, a pole or the edge of the domain, where the delta method fails.
    """
    variances, axes = np.linalg.eigh(spread)
    directions = list((axes * np.sqrt(np.maximum(variances, 0))).T)
    if slopes @ spread @ slopes > 0:
        directions.append(spread @ slopes / math.sqrt(slopes @ spread @ slopes))
    rays = np.array([direction + sign * shift for direction in directions for sign in (-1, 1)])
    moves = np.concatenate([rays * part for part in np.linspace(-1, 1, 17)]).T
    middle = difference(centre[:, None])[0]
    departures = np.abs(difference(centre[:, None] + moves) - middle - slopes @ moves)
    defined = np.isfinite(departures)
    return float(max(departures[defined].max(), 0 if defined.all() else abs(middle)))


def _has_settled(samples: Sequence[Sample], step: Array, shift: Array, sizes: Array) -> bool:
    """Whether each mean moves little between the top rungs, or closely follows the 1/m law."""
    noise = np.sqrt(sum(np.diag(_covariance(sample)) for sample in samples[-2:]))
    slack = sum(sample.slack for sample in samples[-2:])
    steady = np.abs(step) <= _MOST_DRIFT * sizes + 4 * noise + slack
    lawful = (np.abs(shift) + noise < _LAWFUL * np.abs(step)) & (len(samples) > 2)
    return bool((steady | lawful).all())
