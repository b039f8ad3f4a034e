"""`phicurve paper`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proofs_checks.claims.claim import Run
from proofs_checks.claims.results import INTERRUPTED
from proofs_checks.cli.options import RUN, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, printable, progress_bar

if TYPE_CHECKING:
    from proofs_checks.papers.results import Paper

_MOST_PROBLEMS = 10


@with_options({name: option for name, option in RUN.items() if name != "scheduler"})
def command(
    path: Annotated[Path, typer.Argument(metavar="PAPER", help="A .tex, a folder or a .tar.gz.")],
    report: Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Write an .html report.")
    ] = None,
    to_claims: Annotated[
        Path | None,
        typer.Option("--to-claims", metavar="FILE", help="Write the decided steps as claims."),
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither use nor keep the outcomes of other runs.")
    ] = False,
    *,
    shared: Shared,
) -> None:
    """Check the steps of a LaTeX paper, and name the lines that are probably wrong."""
    from proofs_checks.api.papers import require_outputs, write_outputs
    from proofs_checks.papers.checking import Checking

    run = Run.of(**shared.run)
    with progress_bar("Reading the paper"):
        checking = Checking(path)
    require_outputs(report, to_claims, checking.inputs)
    interrupted = False
    try:
        with progress_bar("Checking steps") as progress:
            checking.judge(run, cache=not no_cache, progress=progress)
    except KeyboardInterrupt:
        interrupted = True
    paper = checking.result(interrupted=interrupted)
    if shared.as_json:
        print_json(paper.as_dict())
    else:
        print(printable("\n".join(_lines(paper, is_named=path.name == paper.main))))
    if interrupted:
        print_note("Interrupted: the steps that were not reached are open. No file was written.")
        raise typer.Exit(INTERRUPTED)
    write_outputs(paper, report, to_claims)
    for written in filter(None, (report, to_claims)):
        print_note(f"Wrote {written}.")
    raise typer.Exit(paper.exit_status)


def _lines(paper: "Paper", *, is_named: bool) -> list[str]:
    lines = []
    for step in paper.alarms:
        witness = ", ".join(f"{name} = {value}" for name, value in (step.witness or {}).items())
        given = "; ".join(f"{use.read_as} (line {use.line})" for use in step.uses)
        rows = {"step": step.latex, "given": given, "witness": witness, "repair": step.repair}
        lines.append(f"{step.file}:{step.line}: {step.status}. {step.detail}")
        lines += [*(f"  {label:8}{text}" for label, text in rows.items() if text), ""]
    lines += [f"{p.file}:{p.line}: warning: {p.detail}" for p in paper.problems[:_MOST_PROBLEMS]]
    if more := paper.problems[_MOST_PROBLEMS:]:
        lines.append(f"{len(more)} more warnings are in --json and --report.")
    return [*lines, *([] if is_named else [f"The main file is {paper.main}."]), *paper.summary]
