"""1,000 ridges and 1,000 widths on 10^6 eigenvalues, against SciPy's root finders point by point.

The spectrum is passed as an array, so our time includes compressing it. The baseline takes
minutes in full, so it is timed on every 40th point and multiplied up. Times are processor time.
"""

import sys
import time

import numpy as np
import sympy as sp
from scipy.optimize import brentq, newton
from threadpoolctl import threadpool_limits

from numeric.fast.evaluation import evaluate_floats
from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.models.features.theory import features
from proofs_checks.models.ridge.theory import ridge
from symbolic.modelling.parameters import d, lam, n, p, s2

LENGTH, SAMPLES, NOISE, RIDGE = 10**6, 1000, 0.01, 0.001
POINTS, STRIDE, TARGET = 1000, 40, 100
# The baseline's root is good to 1e-12, and its formulas lose a few digits more near p = n.
AGREEMENT = 1e-8

index = np.arange(1.0, LENGTH + 1)
eigenvalues, coefficients = index**-1.5, index**-1.1
weights = coefficients**2


def kappa_by_newton(penalty, start=None):
    def residual(kappa):
        return kappa * (SAMPLES - (eigenvalues / (eigenvalues + kappa)).sum()) - penalty

    def slope(kappa):
        shares = eigenvalues / (eigenvalues + kappa)
        return SAMPLES - shares @ shares

    start = start or (penalty + eigenvalues.sum()) / SAMPLES
    return newton(residual, start, slope, tol=1e-300, rtol=1e-12)


def ridge_by_newton(penalty, start=None):
    kappa = kappa_by_newton(penalty, start)
    g = 1 / (eigenvalues + kappa)
    shares = eigenvalues * g
    df2, spread = shares @ shares, shares @ g
    bias = kappa**2 * (weights @ (shares * g)) / (1 - df2 / SAMPLES)
    norm = weights @ shares**2 + spread * (bias / SAMPLES + NOISE / (SAMPLES - df2))
    return bias + NOISE * df2 / (SAMPLES - df2), norm


def features_by_brent(width):
    def residual(log_root):
        root = np.exp(log_root)
        df1 = (eigenvalues / (eigenvalues + root)).sum()
        gap = abs(SAMPLES - width)
        return min(SAMPLES, width) - df1 - (np.sqrt(gap**2 + 4 * width * RIDGE / root) - gap) / 2

    root = np.exp(brentq(residual, -20, 3, xtol=1e-12))
    g = 1 / (eigenvalues + root)
    shares = eigenvalues * g
    df2, ratio = shares @ shares, 1 - shares.sum() / width
    upsilon = width / SAMPLES * ((1 - ratio) ** 2 + ratio**2 * df2 / (width - df2))
    chi, q0, q1 = shares @ g / (width - df2), weights @ g**2, weights @ (shares * g)
    bias = root**2 * (q0 + chi * q1) / (1 - upsilon)
    norm = width * (q1 / (width - df2) + chi / SAMPLES * (bias + NOISE / (1 - upsilon)))
    return bias + NOISE * upsilon / (1 - upsilon), norm


def compare(title, model, symbol, sweep, baseline):
    values = {n: SAMPLES, d: LENGTH, s2: str(NOISE), lam: str(RIDGE)}
    setting = Setting(
        values={name: sp.Rational(value) for name, value in values.items()},
        spectrum=Spectrum(eigenvalues=eigenvalues, target=coefficients, label="array"),
    )
    started = time.process_time()
    ours = evaluate_floats([model.quantities[name] for name in "RN"], setting, {symbol: sweep})
    our_time = time.process_time() - started
    started = time.process_time()
    theirs = np.array([baseline(value) for value in sweep[::STRIDE]]).T
    their_time = (time.process_time() - started) * STRIDE
    gap = abs(np.array(ours)[:, ::STRIDE] / theirs - 1).max()
    ratio = their_time / our_time
    print(
        f"{title}: baseline {their_time:.1f} s (from {POINTS // STRIDE} points), ours "
        f"{our_time:.2f} s, ratio {ratio:.0f}, target {TARGET}; largest difference {gap:.0e}"
    )
    return ratio >= TARGET and gap < AGREEMENT


def main():
    ridges, widths = np.geomspace(1e-8, 1e2, POINTS), np.linspace(5, 5000, POINTS)
    with threadpool_limits(1):
        met = [
            compare("1,000 ridges", ridge(), lam, ridges, ridge_by_newton),
            compare("1,000 widths", features(), p, widths, features_by_brent),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
