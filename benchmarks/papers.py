"""How much of real papers is read and verified, and how many planted slips raise an alarm.

    python benchmarks/papers.py PAPER... [--slips] [--jobs N]

A PAPER is a main .tex file or a folder. Slips are planted in a copy, by editing the text of
steps that were proved, and share no code with the repairs that are tried.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import psutil

from phicurve import Paper, check_paper

_LINES_APART = 12  # so that one slip seldom hides the facts of the next
_RELATION = re.compile(r"\\[lg]eq?(?![a-z])|(?<![a-z])=")
_SLIPS = (
    (r"(?<=[\w})\s])\+", lambda _: "-"),
    (r"(?<=[\w})\s])-", lambda _: "+"),
    (r"(?<![\w_^.])(?<![_^]\{)[2-8](?![\d.])", lambda digit: str(int(digit[0]) + 1)),
    (r"(?<![\w_^.{])[2-8](?=\s*[A-Za-z\\(])", lambda _: ""),
    (r"\^2|\^\{2\}", lambda _: "^3"),
    (r"^\\[lg]e", lambda sign: r"\ge" if sign[0] == r"\le" else r"\le"),
)


def processor_seconds() -> float:
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children(recursive=True)))


def with_slip(line: str, rng: random.Random) -> str | None:
    """One change after the line's last relation sign, outside subscripts and remarks."""
    kept = re.split(r"%|\\label|\\tag|\\text\{|&&|\\quad", line)[0]
    masked = re.sub(r"_\{[^{}]*\}", lambda script: "_" * len(script[0]), kept)
    signs = list(_RELATION.finditer(masked))
    start = signs[-1].start() if signs else len(masked)
    edits = [(m, new) for old, new in _SLIPS for m in re.finditer(old, masked[start:])]
    if not edits:
        return None
    found, new = rng.choice(edits)
    return line[: start + found.start()] + new(found) + line[start + found.end() :]


def planted(path: Path, paper: Paper, jobs: int | None) -> Counter[str]:
    """The statuses of the steps that were proved and have a slip now."""
    rng, root = random.Random(0), path if path.is_dir() else path.parent
    last_on_line = {(step.file, step.line): step for step in paper.steps if not step.inline}
    with tempfile.TemporaryDirectory() as folder:
        main = Path(shutil.copytree(root, Path(folder) / "copy")) / paper.main
        changed: list[tuple[str, int]] = []
        for (file, line), step in last_on_line.items():
            is_near = any(f == file and line - n < _LINES_APART for f, n in changed[-1:])
            if step.status == "proved" and not is_near:
                lines = (main.parent / file).read_text(errors="replace").split("\n")
                if new := with_slip(lines[line - 1], rng):
                    lines[line - 1] = new
                    (main.parent / file).write_text("\n".join(lines))
                    changed.append((file, line))
        after = {(s.file, s.line): s for s in check_paper(main, jobs=jobs).steps if not s.inline}
    slipped = [after[p] for p in changed if p in after and after[p].latex != last_on_line[p].latex]
    for step in (step for step in slipped if not step.status.is_alarm):
        print(f"  no alarm, {step.status}: {step.file}:{step.line}: {step.read_as}")
    return Counter(step.status.value for step in slipped)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="+", type=Path)
    parser.add_argument("--slips", action="store_true")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    for path in options.papers:
        before = processor_seconds()
        paper = check_paper(path, jobs=options.jobs)
        seconds = processor_seconds() - before
        shown = [step.status for step in paper.steps if not step.inline]
        read = sum(status != "unread" for status in shown) / max(len(shown), 1)
        verified = sum(status.is_verified for status in shown) / max(len(shown), 1)
        print(
            f"{path}: {len(shown)} steps in displays, {read:.0%} read, {verified:.0%} verified;"
            f" {len(paper.alarms)} alarms in all {len(paper.steps)} steps; {seconds:.0f} s;"
            f" {dict(Counter(status.value for status in shown))}",
            flush=True,
        )
        for step in paper.alarms:
            print(f"  {step.status}: {step.file}:{step.line}: {step.read_as}. {step.detail}")
        if options.slips:
            print(f"  planted slips: {dict(planted(path, paper, options.jobs))}", flush=True)


if __name__ == "__main__":
    main()
