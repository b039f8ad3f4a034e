"""`phicurve check`."""

from typing import Annotated

import typer

from proofs_checks.claims.claim import Run
from proofs_checks.claims.results import Results
from proofs_checks.claims.setup import files_named
from proofs_checks.cli.options import RUN, SETUP, Shared, with_options
from proofs_checks.cli.output import print_json, progress_bar
from proofs_checks.cli.verify import Report, Verbose, check_report_path, write_report


@with_options(SETUP, RUN)
def command(
    steps: Annotated[
        list[str], typer.Argument(metavar="CLAIM", help="A claim, or the steps of a proof.")
    ],
    expect: Annotated[str, typer.Option(help="holds, proved or refuted.")] = "holds",
    verbose: Verbose = False,
    report: Report = None,
    *,
    shared: Shared,
) -> None:
    """Decide one claim."""
    from proofs_checks.api.checking import check
    from proofs_checks.cli.verdicts import print_result

    check_report_path(report, files_named(shared.setup))
    run = Run.of(**shared.run)
    with progress_bar("Checking"):
        result = check(
            steps,
            expect=expect,
            seed=run.seed,
            effort=run.effort,
            timeout=run.timeout,
            **shared.setup,
        )
    results = Results((result,))
    if shared.as_json:
        print_json(results.as_dict())
    else:
        print_result(result, with_steps=verbose)
    write_report(results, report)
    raise typer.Exit(results.exit_status)
