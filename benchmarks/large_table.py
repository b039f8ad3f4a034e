"""Estimate spectra from a CSV of 60,000 rows and 784 columns, and compare peak memory with 4 GB."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from numeric.estimation.problem import estimate_problem
from proofs_checks.models.registry import model_kit

ROWS, COLUMNS = 60_000, 784
TARGET_GB = 4.0


def write_table(path: Path) -> None:
    """Whole numbers from 0 to 255, as in a table of pixels, and a label that depends on two."""
    rng = np.random.default_rng(0)
    spelled = np.array([str(value) for value in range(511)], dtype=object)
    with path.open("w") as file:
        print("label", *(f"pixel{column}" for column in range(COLUMNS)), sep=",", file=file)
        for _ in range(ROWS):
            pixels = rng.integers(0, 256, COLUMNS)
            print(pixels[:2].sum(), ",".join(spelled[pixels]), sep=",", file=file)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pixels.csv"
        write_table(path)
        for model in ("ridge", "features"):
            start = time.process_time()
            length = estimate_problem(
                model_kit(model).theory, path, target_column="label"
            ).spectrum.length
            print(f"{model}: {length} eigenvalues in {time.process_time() - start:.1f} s")
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    baseline = 8 * ROWS**2 / 1e9
    print(f"baseline (the {ROWS:,} x {ROWS:,} kernel matrix alone): {baseline:.1f} GB")
    print(f"ours (peak resident memory): {peak:.2f} GB")
    print(f"ratio: {baseline / peak:.0f}; target: under {TARGET_GB:g} GB")
    return int(peak >= TARGET_GB)


if __name__ == "__main__":
    sys.exit(main())
