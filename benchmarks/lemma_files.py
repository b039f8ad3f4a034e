"""Check the lemmas in `lemmas/`, and count for each file what is proved, refuted and wrong."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import phicurve

FOLDER = Path(__file__).parent / "lemmas"
COLUMNS = ("true", "proved", "supported", "false", "refuted", "wrong")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(FOLDER.glob("*.toml")))
    parser.add_argument("--jobs", type=int, help="worker processes")
    arguments, wrong = parser.parse_args(), 0
    print(f"{'':24}" + "".join(f"{column:>10}" for column in (*COLUMNS, "slowest")))
    for path in arguments.files:
        results, counts, missed = phicurve.verify(path, jobs=arguments.jobs), Counter(), []
        for result in results:
            is_false = result.claim.expect == "refuted"
            counts["false" if is_false else "true"] += 1
            if result.verdict == ("proved" if is_false else "refuted"):
                counts["wrong"] += 1
            elif not (is_false and result.verdict == "supported"):
                counts[result.verdict] += 1
            if result.verdict != ("refuted" if is_false else "proved"):
                missed.append(f"{result.name} ({result.verdict})")
        slowest = max(result.seconds for result in results)
        print(f"{path.stem:24}" + "".join(f"{counts[c]:10}" for c in COLUMNS) + f"{slowest:9.1f}s")
        print(f"    missed: {', '.join(missed)}\n" * bool(missed), end="", flush=True)
        wrong += counts["wrong"]
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
