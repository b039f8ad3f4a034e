"""Check generated claims of known truth: no verdict, witness or digit may be wrong.

Every two claims come with one `eval`, which is not counted as a claim.
"""

import argparse
import math
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random

import psutil

from generated.examples import Family
from generated.families import FAMILIES
from generated.judging import Grade, Mark, batches, mark_batch

PROGRESS_SECONDS = 15


def processor_seconds() -> float:
    this = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (this, *this.children()))


def print_table(rows: dict[str, list[Mark]]) -> None:
    print(f"{'':26}" + "".join(f"{heading:>10}" for heading in (*Grade, "seconds")))
    for name, marks in rows.items():
        counts = Counter(mark.grade for mark in marks)
        cells = "".join(f"{counts[grade]:10,}" for grade in Grade)
        print(f"{name:26}{cells}{sum(mark.seconds for mark in marks):10.1f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000, help="least number of claims")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="worker processes")
    names = [family.name for family in FAMILIES]
    parser.add_argument("--family", action="append", choices=names, help="only this family")
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1 or options.seed < 0:
        parser.error("--count and --jobs must be 1 or more, and --seed 0 or more")

    families = [family for family in FAMILIES if family.name in (options.family or names)]
    per_weight = options.count / 2 / sum(family.weight for family in families)
    work = [(f, batch) for f in families for batch in batches(math.ceil(f.weight * per_weight))]
    Random(options.seed).shuffle(work)  # so that a run which is cut short is a fair sample
    planned = 2 * sum(len(batch) for _, batch in work)

    def run(family: Family, positions: range) -> tuple[str, list[Mark]]:
        marks = []
        for mark in mark_batch(family, options.seed, positions):
            marks.append(mark)
            if mark.fails or mark.grade is Grade.MISSED:
                print(f"[{family.name}] {mark}\n", end="", flush=True)
        return family.name, marks

    rows = defaultdict[str, list[Mark]](list)
    done, failures, started = 0, 0, time.monotonic()
    shown = started
    # Threads suffice: phicurve gives each call a worker process.
    with ThreadPoolExecutor(options.jobs) as threads:
        for name, marks in threads.map(run, *zip(*work, strict=True)):
            for mark in marks:
                rows[f"{name}, eval" if mark.is_eval else name].append(mark)
                done, failures = done + (not mark.is_eval), failures + mark.fails
            if time.monotonic() - shown > PROGRESS_SECONDS:
                shown = time.monotonic()
                progress = f"{done:,} of {planned:,} claims in {shown - started:.0f} s"
                print(f"{progress}, {failures} wrong or faulted", file=sys.stderr)

    print_table({**dict(sorted(rows.items())), "all": [m for ms in rows.values() for m in ms]})
    print(f"{done:,} claims, {1000 * processor_seconds() / done:.0f} ms of processor time each")
    print(f"{failures} wrong or faulted (target: 0)")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
