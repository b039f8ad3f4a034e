"""A sweep of 100 ridges on one dense draw against refitting scikit-learn's Ridge, on one thread.

The baseline gets the same numbers, R and N with the noise averaged exactly, by fitting the signal
and each unit vector of noise. A second ratio, which has no target, is against the cheaper fit of
one noisy vector of labels, which gives R and N only up to that draw of the noise.
"""

import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
import sympy as sp
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from numeric.simulation.estimates import estimate
from numeric.simulation.ridge import RIDGE_EXPERIMENT
from numeric.simulation.streams import Stream
from numeric.spectra.spectrum import INDEX, Array, Setting, Spectrum
from symbolic.models.parameters import d, lam, n, s2
from symbolic.models.ridge import ridge

SHAPES = [(1000, 2000), (2000, 1000), (100, 800)]
RIDGES = np.geomspace(1e-4, 1e2, 100)
SPECTRUM = Spectrum(eigenvalues=INDEX ** sp.Rational(-3, 2), target=1 / INDEX, label="power law")
TARGET_RATIO = 20


def refit(setting: Setting, *, averaged: bool) -> Array:
    """Bias and variance of the risk for each ridge, on the design of our first trial."""
    samples, rng = int(setting.values[n]), Stream.of(0, ridge(), setting).generator(0)
    eigenvalues, target = SPECTRUM.arrays(int(setting.values[d]))
    design = rng.standard_normal((samples, len(target))) * np.sqrt(eigenvalues)
    signal = (design @ target)[:, None]
    noise = np.eye(samples) if averaged else rng.standard_normal((samples, 1))
    labels = np.hstack([signal, noise]) if averaged else signal + noise
    risks = []
    for value in RIDGES:
        fits = np.atleast_2d(Ridge(alpha=value, fit_intercept=False).fit(design, labels).coef_)
        risks.append([(fits[0] - target) ** 2 @ eigenvalues, (fits[1:] ** 2 @ eigenvalues).sum()])
    return np.array(risks)


def ours(setting: Setting) -> Array:
    return estimate(ridge(), RIDGE_EXPERIMENT, setting, trials=1, sweep={lam: RIDGES}).mean["V_R"]


def fastest(work: Callable[[], object], repeat: int) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeat))


def compare(samples: int, dimension: int) -> bool:
    setting = Setting(values={n: sp.S(samples), d: sp.S(dimension), s2: sp.S(1)}, spectrum=SPECTRUM)
    started = time.process_time()
    variances = refit(setting, averaged=True)[:, 1]
    slow = time.process_time() - started
    noisy = fastest(lambda: refit(setting, averaged=False), 1)
    fast = fastest(lambda: ours(setting), 5)
    difference = np.abs(variances / ours(setting) - 1).max()
    print(f"n = {samples}, d = {dimension}: phicurve {fast:.3f} s; V_R agrees to {difference:.0e}")
    print(f"  the same numbers   {slow:6.2f} s, ratio {slow / fast:5.1f}, target {TARGET_RATIO}")
    print(f"  one noisy fit each {noisy:6.2f} s, ratio {noisy / fast:5.1f}", flush=True)
    return bool(slow / fast >= TARGET_RATIO and difference < 1e-6)


def main() -> int:
    with threadpool_limits(1):
        met = [compare(*shape) for shape in SHAPES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
