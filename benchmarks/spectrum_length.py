"""Time and memory of a sweep of 1,000 ridges, from 10^6 to 10^7 eigenvalues in random order."""

import sys
import time
import tracemalloc

import numpy as np
import sympy as sp
from threadpoolctl import threadpool_limits

from numeric.fast.evaluation import evaluate_floats
from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.models.ridge.theory import ridge
from symbolic.modelling.parameters import d, lam, n, s2

# Linear growth is 10. The allowance is for arrays that no longer fit the processor's cache.
TARGET = 12


def cost(length):
    """Processor seconds, and the peak of memory in MB beyond the two input arrays."""
    index = np.random.default_rng(0).permutation(length) + 1.0
    setting = Setting(
        values={n: sp.Integer(1000), d: sp.Integer(length), s2: sp.Rational(1, 100)},
        spectrum=Spectrum(eigenvalues=index**-1.5, target=index**-1.1, label="array"),
    )
    quantities = [ridge().quantities[name] for name in "RN"]
    sweep = {lam: np.geomspace(1e-8, 1e2, 1000)}
    started = time.process_time()
    evaluate_floats(quantities, setting, sweep)
    seconds = time.process_time() - started
    tracemalloc.start()
    evaluate_floats(quantities, setting, sweep)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main():
    with threadpool_limits(1):
        small, large = cost(10**6), cost(10**7)
    ratios = [after / before for before, after in zip(small, large, strict=True)]
    for name, unit, *figures in zip(
        ("time", "memory"), ("s", "MB"), small, large, ratios, strict=True
    ):
        before, after, ratio = figures
        print(
            f"{name}: {before:.2f} {unit} at 10^6, {after:.2f} {unit} at 10^7, "
            f"ratio {ratio:.1f}, target at most {TARGET}"
        )
    return 0 if max(ratios) <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
