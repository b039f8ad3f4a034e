"""Whole commands, on the wall clock, against the start-up of Python with sympy in the same run.

Also that time and memory grow no faster than the number of claims.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from proofs_checks.claims.selection import select

PHICURVE = [sys.executable, "-m", "phicurve"]
PHI_CURVE = (
    "curve --model features --spectrum k^-1.5 --target k^-1.1 --let n=100 --let d=800"
    " --let s2=0.01 --let lam=0.001 --sweep p=10:400:391:log --simulate --plot phi.png"
)
# Release d164381 checked its catalogue of 182 claims in 97 baselines.
BASELINES_A_CLAIM = 97 / 182
# The command, its repeats, and its target as a multiple of the baseline.
COMMANDS = {
    "--help": (["--help"], 5, 1),
    "a simple check": (["check", "(a + b)^2 <= 2*a^2 + 2*b^2"], 5, 2),
    "the entropy bound": (["check", "C_B <= 30*d", "--model", "entropy"], 1, 17),
    "the phi curve": (PHI_CURVE.split(), 1, 50),
    "46 appendix claims": (
        ["verify", str(Path(__file__).parents[1] / "tests/cases/claims.toml")],
        1,
        100,
    ),
    "the catalogue": (["verify"], 1, BASELINES_A_CLAIM * len(select([]))),
}


def measure(command: list[str], folder: str) -> tuple[float, float]:
    """Seconds, and the peak memory of the process with its workers in MB."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(command, cwd=folder, **quiet) as process:
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(0.25)
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
    if process.wait():
        sys.exit(f"failed: {command}")
    return time.perf_counter() - started, peak / 1e6


def many_claims(count: int, folder: str) -> str:
    claims = (
        f'[[claim]]\nclaim = "(x + {k})^2 >= {4 * k}*x + {k % 2}"\n'
        f'expect = "{"refuted" if k % 2 else "proved"}"\n'
        for k in range(1, count + 1)
    )
    path = Path(folder, f"{count}.claims.toml")
    path.write_text("\n".join(claims))
    return str(path)


def main() -> int:
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        baseline = median(
            measure([sys.executable, "-c", "import sympy"], folder)[0] for _ in range(5)
        )
        print(f"baseline, python -c 'import sympy': {baseline:.2f} s")
        for name, (arguments, repeats, target) in COMMANDS.items():
            seconds = median(measure([*PHICURVE, *arguments], folder)[0] for _ in range(repeats))
            missed += seconds > target * baseline
            print(f"{name}: {seconds:.2f} s, {seconds / baseline:.1f} x (target {target:.0f} x)")
        few, many = (
            measure([*PHICURVE, "verify", many_claims(n, folder)], folder) for n in (100, 1000)
        )
        for label, small, large, unit in zip(
            ("time", "memory"), few, many, ("s", "MB"), strict=True
        ):
            missed += large > 10 * small
            print(f"100 to 1,000 claims, {label}: {small:.1f} to {large:.1f} {unit} (target 10 x)")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
