"""The whole command `phicurve curve`, with 10,000 ridges on 10^6 eigenvalues, against SciPy.

Our time is the processor time of the command and its children, from start-up to the written table
of all quantities. The baseline finds only R and N, by Newton's method at each point, and is timed
on every 500th point and multiplied up. It runs from a general start, and from the previous root.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import compressed_sweep as problem

POINTS, STRIDE, TARGET = 10_000, 500, 100
RIDGES = np.geomspace(1e-8, 1e2, POINTS)
ROWS = np.arange(STRIDE // 2, POINTS, STRIDE)
COMMAND = (
    f"curve --model ridge --let n={problem.SAMPLES} --let s2={problem.NOISE}"
    f" --sweep lam=1e-8:1e2:{POINTS}:log --out curve.csv"
)
SPECTRA = {
    "from .npy files": "--spectrum eigenvalues.npy --target target.npy",
    "from formulas": f"--spectrum k^-1.5 --target k^-1.1 --let d={problem.LENGTH}",
}


def baseline(starts):
    started = time.process_time()
    found = [problem.ridge_by_newton(*pair) for pair in zip(RIDGES[ROWS], starts, strict=True)]
    return (time.process_time() - started) * STRIDE, np.array(found).T


def whole_command(spectrum, folder):
    command = [sys.executable, "-m", "phicurve", *COMMAND.split(), *spectrum.split()]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    before = os.times()
    subprocess.run(command, cwd=folder, env=one_thread, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    seconds = after.children_user - before.children_user
    seconds += after.children_system - before.children_system
    return seconds, np.genfromtxt(folder / "curve.csv", delimiter=",", names=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "eigenvalues.npy", problem.eigenvalues)
        np.save(folder / "target.npy", problem.coefficients)
        ours = {title: whole_command(spectrum, folder) for title, spectrum in SPECTRA.items()}
    with threadpool_limits(1):
        cold, theirs = baseline([None] * len(ROWS))
        warm, _ = baseline([problem.kappa_by_newton(ridge) for ridge in RIDGES[ROWS - 1]])
    print(f"baseline {cold:.0f} s, or {warm:.0f} s from the previous root ({len(ROWS)} points)")
    met = []
    for title, (seconds, table) in ours.items():
        gap = abs(np.array([table["R"], table["N"]])[:, ROWS] / theirs - 1).max()
        print(
            f"{title}: {seconds:.2f} s, ratios {cold / seconds:.0f} and {warm / seconds:.0f}, "
            f"target {TARGET}; largest difference {gap:.0e}"
        )
        met.append(min(cold, warm) / seconds >= TARGET and gap < problem.AGREEMENT)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
