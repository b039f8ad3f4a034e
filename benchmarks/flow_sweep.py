"""1,000 times of gradient flow on 10^5 eigenvalues against 1,000 ridges, in processor time."""

import sys
import time

import numpy as np
import sympy as sp
from threadpoolctl import threadpool_limits

from numeric.fast.evaluation import evaluate_floats
from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.models.flow.theory import flow, t
from proofs_checks.models.ridge.theory import ridge
from symbolic.modelling.parameters import d, lam, n, s2

LENGTH, SAMPLES, POINTS, TARGET = 10**5, 1000, 1000, 20


def seconds(model, sweep):
    index = np.arange(1.0, LENGTH + 1)
    spectrum = Spectrum(eigenvalues=index**-1.5, target=index**-1.1, label="")
    values = {n: sp.S(SAMPLES), d: sp.S(LENGTH), s2: sp.Rational(1, 100)}
    formulas = [model.quantities[name] for name in "RN"]
    runs = []
    for _ in range(3):
        start = time.process_time()
        found = evaluate_floats(formulas, Setting(values=values, spectrum=spectrum), sweep)
        runs.append(time.process_time() - start)
    if not np.isfinite(found).all():
        sys.exit(f"Model {model.name} left a point without a value.")
    return min(runs)


def main():
    times = np.geomspace(1e-2, 1e6, POINTS)
    with threadpool_limits(1):
        ours, baseline = seconds(flow(), {t: times}), seconds(ridge(), {lam: SAMPLES / times})
    print(
        f"flow {ours:.2f} s, ridge {baseline:.3f} s: ratio {ours / baseline:.1f}, target {TARGET}"
    )
    return int(ours > TARGET * baseline)


if __name__ == "__main__":
    sys.exit(main())
