"""A sweep of 100 ridges on one dense draw against refitting scikit-learn's Ridge, on one thread.

The baseline fits one noisy vector of labels for each ridge. We do more: the noise and the signs
of the design's columns are averaged exactly. A few ridges are checked outside the timing.
"""

import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
import sympy as sp
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from numeric.simulation.estimates import Estimates, estimate
from numeric.simulation.streams import Stream
from numeric.spectra.spectrum import INDEX, Array, Setting, Spectrum
from proofs_checks.models.ridge.experiment import RIDGE_EXPERIMENT
from proofs_checks.models.ridge.theory import ridge
from symbolic.modelling.parameters import d, lam, n, s2

# Samples, dimension, and rounds of timing.
SHAPES = [(1000, 2000, 3), (2000, 1000, 3), (100, 800, 15)]
RIDGES = np.geomspace(1e-4, 1e2, 100)
CHECKED = [0, 50, 99]
TARGET_RATIO, TOLERANCE = 20, 1e-6


def power_law(samples: int, dimension: int) -> Setting:
    """A new spectrum each time, so that no run reuses the table of an earlier one."""
    spectrum = Spectrum(eigenvalues=INDEX ** sp.Rational(-3, 2), target=1 / INDEX, label="power")
    return Setting(values={n: sp.S(samples), d: sp.S(dimension), s2: sp.S(1)}, spectrum=spectrum)


def problem(samples: int, dimension: int) -> tuple[Array, Array, Array]:
    """The design of our first trial, its eigenvalues and its target."""
    rng = Stream.of(0, ridge(), power_law(samples, dimension)).generator(0)
    index = np.arange(1.0, dimension + 1)
    return rng.standard_normal((samples, dimension)) * index**-0.75, index**-1.5, 1 / index


def fit(design: Array, labels: Array, value: float) -> Array:
    return np.asarray(Ridge(alpha=value, fit_intercept=False).fit(design, labels).coef_)


def baseline(samples: int, dimension: int) -> list[float]:
    design, eigenvalues, target = problem(samples, dimension)
    labels = design @ target + np.random.default_rng(0).standard_normal(samples)
    return [float((fit(design, labels, value) - target) ** 2 @ eigenvalues) for value in RIDGES]


def ours(samples: int, dimension: int) -> Estimates:
    setting = power_law(samples, dimension)
    return estimate(ridge(), RIDGE_EXPERIMENT, setting, trials=1, sweep={lam: RIDGES})


def disagreement(samples: int, dimension: int) -> float:
    """The worst relative gap in B_R and V_R, against fits of each unit vector of labels."""
    design, eigenvalues, target = problem(samples, dimension)
    mean, gaps = ours(samples, dimension).mean, []
    for index in CHECKED:
        estimator = fit(design, np.eye(samples), RIDGES[index]).T
        error = estimator @ design - np.eye(dimension)
        bias = eigenvalues @ error**2 @ target**2
        if samples < dimension and bias < 1e-5 * eigenvalues @ target**2:
            # The average over signs would cancel here, so we report the draw's own bias.
            bias = eigenvalues @ (error @ target) ** 2
        variance = (eigenvalues @ estimator**2).sum()
        gaps += [bias / mean["B_R"][index] - 1, variance / mean["V_R"][index] - 1]
    return float(np.abs(gaps).max())


def seconds(work: Callable[[int, int], object], *shape: int) -> float:
    return timeit.timeit(lambda: work(*shape), timer=time.process_time, number=1)


def compare(samples: int, dimension: int, rounds: int) -> bool:
    gap = disagreement(samples, dimension)
    # In turns, so that both meet the same load on the machine.
    times = [
        [seconds(work, samples, dimension) for work in (baseline, ours)] for _ in range(rounds)
    ]
    slow, fast = np.min(times, axis=0)
    print(f"n = {samples}, d = {dimension}: B_R and V_R agree to {gap:.0e}")
    print(f"  scikit-learn {slow:7.3f} s, phicurve {fast:6.3f} s")
    print(f"  ratio {slow / fast:.1f}, target {TARGET_RATIO}", flush=True)
    return bool(slow / fast >= TARGET_RATIO and gap < TOLERANCE)


def main() -> int:
    with threadpool_limits(1):
        met = [compare(*shape) for shape in SHAPES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
