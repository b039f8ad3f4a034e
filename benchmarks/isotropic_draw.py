"""One isotropic draw against drawing the matrix and fitting scikit-learn's Ridge, on one thread."""

import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
import sympy as sp
from threadpoolctl import threadpool_limits

from numeric.simulation.estimates import estimate
from numeric.spectra.spectrum import Setting
from proofs_checks.models.isotropic.experiment import ISOTROPIC_EXPERIMENT
from proofs_checks.models.isotropic.theory import isotropic

SAMPLES, DIMENSION, RIDGE = 1000, 2000, 100
TRIALS, ROUNDS = 1000, 25
TARGET_RATIO, TARGET_MEGABYTES = 1000, 500


def seconds(work: Callable[[], object]) -> float:
    return timeit.timeit(work, timer=time.process_time, number=1)


def ours(n: int, d: int, trials: int) -> float:
    """The path behind `phicurve simulate`, with its seeding and its statistics."""
    model = isotropic()
    values = dict(zip(model.symbols, map(sp.S, (n, d, RIDGE, 1, 1)), strict=True))
    return float(
        estimate(model, ISOTROPIC_EXPERIMENT, Setting(values=values), trials=trials).mean["R"][0]
    )


def baseline(rng: np.random.Generator) -> float:
    from sklearn.linear_model import Ridge

    design, target = rng.standard_normal((SAMPLES, DIMENSION)), np.eye(1, DIMENSION)[0]
    labels = design @ target + rng.standard_normal(SAMPLES)
    fitted = Ridge(alpha=RIDGE, fit_intercept=False).fit(design, labels).coef_
    return float(np.sum((fitted - target) ** 2))


def peak_megabytes() -> float:
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def main() -> int:
    with threadpool_limits(1):
        isotropic()
        # First, so that the peak of this whole process is not the baseline's.
        huge = seconds(lambda: ours(10**6, 2 * 10**6, 1))
        megabytes = peak_megabytes()
        rng = np.random.default_rng(0)
        # In turns, so that both meet the same load on the machine.
        rounds = [
            (seconds(lambda: baseline(rng)), seconds(lambda: ours(SAMPLES, DIMENSION, TRIALS)))
            for _ in range(ROUNDS)
        ]
        slow, fast = np.min(rounds, axis=0) / (1, TRIALS)
        risks = baseline(rng), ours(SAMPLES, DIMENSION, TRIALS)
    print(f"n = {SAMPLES}, d = {DIMENSION}")
    print(f"  scikit-learn  {1e3 * slow:8.3f} ms a draw   R = {risks[0]:.3f} on one draw")
    print(f"  phicurve      {1e3 * fast:8.3f} ms a draw   R = {risks[1]:.3f} on average")
    print(f"  ratio {slow / fast:,.0f}, target {TARGET_RATIO:,}")
    print(
        f"n = 10^6: {huge:.2f} s a draw, process peak {megabytes:.0f} MB, target {TARGET_MEGABYTES}"
    )
    return 0 if slow / fast >= TARGET_RATIO and megabytes < TARGET_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
