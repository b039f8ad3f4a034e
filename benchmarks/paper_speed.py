"""The time of `phicurve paper`: first, after an edit to one line, and on ten times the steps.

    python benchmarks/paper_speed.py [STEPS] [--jobs N]

The paper is the example's sections over and over, each time under other letters, so that no
outcome serves twice. Times are on the wall clock.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from string import ascii_lowercase

_EXAMPLE = Path(__file__).parents[1] / "examples" / "descent" / "main.tex"
_STEPS_IN_EXAMPLE = 16


def paper_of(steps: int) -> str:
    head, body = _EXAMPLE.read_text().removesuffix("\\end{document}\n").split(r"\maketitle")
    copies = []
    for _, letters in zip(
        range(-(-steps // _STEPS_IN_EXAMPLE)), product(ascii_lowercase, repeat=2), strict=False
    ):
        mark = "".join(letters)
        renamed = re.sub(r"\\eta", rf"\\eta_{{\\mathrm{{{mark}}}}}", body)
        renamed = re.sub(r"(?<![\\a-z])f(?![a-z])", rf"f_{{\\mathrm{{{mark}}}}}", renamed)
        copies.append(r"\chapter{Again}" + renamed.replace("lem:descent", f"lem:{mark}"))
    return head + "".join(copies) + "\\end{document}\n"


def seconds(path: Path, jobs: list[str]) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "phicurve", "paper", str(path), *jobs]
    environment = os.environ | {"XDG_CACHE_HOME": str(path.parent / "cache")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    print(*done.stdout.splitlines()[-3:-1])
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="?", type=int, default=200)
    parser.add_argument("--jobs")
    options = parser.parse_args()
    jobs = ["--jobs", options.jobs] if options.jobs else []
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        path, longer = Path(small) / "main.tex", Path(large) / "main.tex"
        path.write_text(paper_of(options.steps))
        print(f"first run: {(first := seconds(path, jobs)):.1f} s", flush=True)
        path.write_text("\n" + path.read_text().replace(r"^2 - \eta", r"^2 - 2 \eta", 1))
        print(
            f"after an edit: {(again := seconds(path, jobs)):.1f} s, {again / first:.0%}",
            flush=True,
        )
        longer.write_text(paper_of(10 * options.steps))
        print(f"ten times the steps: {seconds(longer, jobs) / first:.1f} times the time")
    print(f"largest process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
