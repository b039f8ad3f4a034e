"""`check_paper`."""

import os
from collections.abc import Iterable
from pathlib import Path

from numeric.files import require_writable, write_atomically
from numeric.progress import Progress
from proofs_checks.claims.claim import Run
from proofs_checks.papers.checking import Checking
from proofs_checks.papers.results import Paper
from symbolic.core.errors import InputError

_SOURCES = (".tex", ".sty", ".cls", ".bib")


def check_paper(
    path: str | os.PathLike[str],
    *,
    report: str | os.PathLike[str] | None = None,
    to_claims: str | os.PathLike[str] | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    seed: int = 0,
    effort: str = "normal",
    timeout: float | None = None,
    jobs: int | None = None,
) -> Paper:
    """Check every step of a LaTeX paper: a .tex file, a folder or a .tar.gz.

    A wrong step is a status; sources that cannot be used at all raise `InputError`.
    `report` names an HTML page to write, and `to_claims` a claims file.
    """
    run = Run.of(seed=seed, effort=effort, timeout=timeout, jobs=jobs)
    checking = Checking(Path(path))
    page, claims = [None if output is None else Path(output) for output in (report, to_claims)]
    require_outputs(page, claims, checking.inputs)
    checking.judge(run, cache=cache, progress=progress)
    paper = checking.result()
    write_outputs(paper, page, claims)
    return paper


def require_outputs(report: Path | None, to_claims: Path | None, inputs: Iterable[Path]) -> None:
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError("The report of a paper is a web page.", "End it in .html.", "report")
    if to_claims and (to_claims.suffix.lower() in _SOURCES or to_claims == report):
        rule = f"'{to_claims.name}' is no name for a claims file."
        raise InputError(rule, "End it in .claims.toml.", "to-claims")
    for path in filter(None, (report, to_claims)):
        require_writable(path, inputs)


def write_outputs(paper: Paper, report: Path | None, to_claims: Path | None) -> None:
    if report:
        from proofs_checks.reports.paper_page import paper_page

        write_atomically(report, paper_page(paper).encode(errors="replace"))
    if to_claims:
        from proofs_checks.papers.export import claims_text

        write_atomically(to_claims, claims_text(paper).encode(errors="replace"))
