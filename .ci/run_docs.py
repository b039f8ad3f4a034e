"""Run the commands and Python examples of the README and docs/, as a reader would.

A page's blocks run in order, in a scratch folder that holds a copy of examples/. In a shell
block every line that begins with `phicurve` is run; it must succeed, unless it ends with
`# exit N`. A block whose first line is `# FILE` with a file's name is saved under that name.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
EXPECTED_STATUS = re.compile(r"# exit (\d+)")
# The wheel step has run the first; the second takes minutes and is a benchmark.
RUN_ELSEWHERE = ("phicurve verify", "phicurve audit")


def commands(block: str) -> Iterator[str]:
    for line in block.replace("\\\n", " ").splitlines():
        line = line.removeprefix("$ ").strip()
        is_ours = line.startswith(("phicurve ", "pytest ", "python examples/", "python -c"))
        if is_ours and line.partition(" #")[0].strip() not in RUN_ELSEWHERE:
            yield line


def run_page(page: Path, examples: Path) -> list[tuple[str, str]]:
    """Each command that the page holds, with its output if it failed."""
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(examples, Path(folder, "examples"))

        def run(command: str) -> None:
            done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
            expected = EXPECTED_STATUS.search(command)
            failed = done.returncode != (int(expected[1]) if expected else 0)
            report = f"exit {done.returncode}\n{done.stdout[-1500:]}{done.stderr[-1500:]}"
            outcomes.append((f"{page.name}: {command}", report if failed else ""))

        script = ""
        for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
            if named := FILE_NAME.match(block):
                Path(folder, named[1]).write_text(block, encoding="utf-8")
            elif language == "python":
                script += block
            elif language != "text":
                for command in commands(block):
                    run(command)
        if script:
            Path(folder, "page.py").write_text(script, encoding="utf-8")
            run("python page.py")
    return outcomes


def main(checkout: Path, *names: str) -> int:
    pages = [checkout / "README.md", *sorted((checkout / "docs").glob("*.md"))]
    pages = [page for page in pages if not names or page.name in names]
    passed = failed = 0
    with ThreadPoolExecutor(2) as pool:
        for outcomes in pool.map(lambda page: run_page(page, checkout / "examples"), pages):
            for command, failure in outcomes:
                print(
                    "FAILED" if failure else "ok    ",
                    command,
                    failure and f"\n{failure}",
                    flush=True,
                )
                passed, failed = passed + (not failure), failed + bool(failure)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute(), *sys.argv[2:]))
