"""`phicurve verify`."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from proofs_checks.claims.claim import Claim, Run
from proofs_checks.claims.results import INTERRUPTED, Result, Results
from proofs_checks.claims.selection import select
from proofs_checks.claims.wording import tally
from proofs_checks.cli.options import RUN, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, progress_bar
from symbolic.core.errors import InputError

Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE | FOLDER | NAME", help="By default the whole catalogue."),
]
OnlyModel = Annotated[str | None, typer.Option("--model", help="Only this model's claims.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show each claim's evidence in full.")]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="FILE", help="Write a .html, .md or .tex report.")
]


@with_options(RUN)
def command(
    sources: Sources = None,
    model: OnlyModel = None,
    verbose: Verbose = False,
    report: Report = None,
    *,
    shared: Shared,
) -> None:
    """Check claims files, or the built-in catalogue."""
    from proofs_checks.cli.verdicts import print_notes, print_result, print_table

    selected = select(sources or ())
    check_report_path(report, (file for claim in selected for file in claim.setup.inputs))
    claims = of_model(selected, model)
    results, interrupted = _run(claims, Run.of(**shared.run))
    if shared.as_json:
        print_json(results.as_dict() | ({"interrupted": True} if interrupted else {}))
    elif len(results):
        print_table(results)
        in_full = verbose or len(claims) == 1
        print_notes([result for result in results if result.as_expected and not in_full])
        for result in results:
            if in_full or not result.as_expected:
                print_result(result, named=True, with_steps=verbose)
        if not interrupted:
            print(f"\n{tally(results)}")
    if interrupted:
        print_note(f"Interrupted: {len(results)} of {len(claims)} claims had finished.")
        if report is not None:
            print_note(f"{report} was not written.")
        raise typer.Exit(INTERRUPTED)
    write_report(results, report)
    raise typer.Exit(results.exit_status)


def check_report_path(path: Path | None, inputs: Iterable[Path]) -> None:
    if path is not None:
        from proofs_checks.api.reporting import require_report_path

        require_report_path(path, inputs)


def write_report(results: Results, path: Path | None) -> None:
    if path is not None and len(results):
        from proofs_checks.api.reporting import report

        with progress_bar("Writing the report") as progress:
            report(results, path, progress=progress)
        print_note(f"Wrote {path}.")


def of_model(claims: Sequence[Claim], model: str | None) -> Sequence[Claim]:
    chosen = [claim for claim in claims if model is None or claim.setup.model == model]
    if not chosen:
        models = sorted({claim.setup.model for claim in claims} - {None})
        fix = f"They use: {', '.join(models)}." if models else "Set `model` in each claim."
        raise InputError(f"None of these claims is about model '{model}'.", fix, "model")
    return chosen


def _run(claims: Sequence[Claim], run: Run) -> tuple[Results, bool]:
    from proofs_checks.running.runner import run_claims

    finished: dict[int, Result] = {}
    interrupted = False
    try:
        with (
            progress_bar("Checking claims") as advance,
            closing(run_claims(claims, run)) as arriving,
        ):
            advance(0, len(claims))
            for index, result in arriving:
                finished[index] = result
                advance(len(finished), len(claims))
    except KeyboardInterrupt:
        interrupted = True
    return Results(tuple(finished[index] for index in sorted(finished))), interrupted
