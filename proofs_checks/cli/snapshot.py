"""`phicurve snapshot`."""

from pathlib import Path
from typing import Annotated

import typer

from proofs_checks.claims.results import AS_EXPECTED, NOT_AS_EXPECTED
from proofs_checks.cli.options import JSON, RUN, Shared, with_options
from proofs_checks.cli.output import print_json, printable, progress_bar


@with_options({name: RUN[name] for name in ("seed", "effort", "timeout", "jobs")}, JSON)
def command(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A claims file, or its snapshot.")],
    update: Annotated[bool, typer.Option("--update", help="Write the snapshot.")] = False,
    path: Annotated[Path | None, typer.Option(help="By default NAME.snapshot.toml.")] = None,
    *,
    shared: Shared,
) -> None:
    """Compare a file's formulas and verdicts with their snapshot, or record it."""
    from proofs_checks.api.snapshots import snapshot

    with progress_bar("Checking claims") as progress:
        found = snapshot(source, path=path, update=update, progress=progress, **shared.run)  # type: ignore[misc]
    if shared.as_json:
        print_json(found.as_dict())
    else:
        print(printable(str(found)))
    raise typer.Exit(AS_EXPECTED if found.unchanged else NOT_AS_EXPECTED)
