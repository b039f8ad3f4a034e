"""Least-squares estimates with confidence intervals, and the test of whether two causes part."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from numeric.spectra.spectrum import Array

# Past this correlation of two logarithms, a variance is inflated 100-fold: what is left to tell
# them apart is curvature that a power law does not model, however small the residuals are.
_COLLINEAR = math.sqrt(1 - 1 / 100)
# A direction that the data constrain this much less than the best one is not constrained.
_SINGULAR = 1e-9


@dataclass(frozen=True)
class Interval:
    """An estimate and its confidence interval, which is unbounded if the data leave it open."""

    value: float
    low: float
    high: float

    def exp(self) -> "Interval":
        with np.errstate(over="ignore"):
            return Interval(*map(float, np.exp([self.value, self.low, self.high])))

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high


UNKNOWN = Interval(math.nan, -math.inf, math.inf)


@dataclass(frozen=True, kw_only=True, eq=False)
class Solution:
    """A least-squares optimum, linearised: `jacobian` has a column for each parameter."""

    parameters: Array
    jacobian: Array
    residuals: Array
    confidence: float

    @property
    def scatter(self) -> float:
        """The estimated standard deviation of one residual."""
        return float(np.linalg.norm(self.residuals) / math.sqrt(self._freedom))

    @property
    def _freedom(self) -> int:
        return len(self.residuals) - len(self.parameters)

    def interval(self, *weights: float) -> Interval:
        """Student's interval for a weighted sum of the first parameters."""
        combination = np.zeros(len(self.parameters))
        combination[: len(weights)] = weights
        value = float(combination @ self.parameters)
        _, singular, directions = np.linalg.svd(self.jacobian, full_matrices=False)
        loadings = directions @ combination
        seen = singular > _SINGULAR * singular[0]
        if np.abs(loadings[~seen]).sum() > math.sqrt(_SINGULAR) * np.linalg.norm(combination):
            return Interval(value, -math.inf, math.inf)
        stderr = self.scatter * np.linalg.norm(loadings[seen] / singular[seen])
        margin = float(stats.t.ppf((1 + self.confidence) / 2, self._freedom) * stderr)
        return Interval(value, value - margin, value + margin)


def regress(response: Array, *causes: Array, confidence: float) -> Solution:
    """Ordinary least squares; the parameters are the intercept and then one slope a cause.

    >>> line = regress(np.array([1.0, 3.1, 4.9, 7.0]), np.arange(4.0), confidence=0.95)
    >>> round(line.interval(0, 1).value, 2), line.interval(0, 1).contains(2)
    (1.98, True)
    """
    design = np.column_stack([np.ones(len(response)), *causes])
    parameters = np.linalg.lstsq(design, response)[0].astype(np.float64)
    residuals = design @ parameters - response
    return Solution(
        parameters=parameters, jacobian=design, residuals=residuals, confidence=confidence
    )


def varies(logarithms: Array) -> bool:
    return bool(np.ptp(logarithms) > _SINGULAR)


def correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def are_collinear(first: Array, second: Array) -> bool:
    return abs(correlation(first, second)) > _COLLINEAR
