"""`phicurve scaling`."""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from proofs_checks.cli.options import RUN, SETUP, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, progress_bar
from proofs_checks.cli.tables import print_table

if TYPE_CHECKING:
    from proofs_checks.api.scaling import Scaling


@with_options(SETUP, RUN)
def command(
    expressions: Annotated[
        list[str] | None,
        typer.Argument(metavar="EXPR", help="By default risk, norm and their parts."),
    ] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Also simulate the slopes.")] = False,
    trials: Annotated[int, typer.Option(help="Draws at each size.")] = 20,
    *,
    shared: Shared,
) -> None:
    """Derive how quantities scale with n on a power-law spectrum."""
    from proofs_checks.api.scaling import scaling

    with progress_bar("Scaling") as progress:
        found = scaling(
            *expressions or (),
            simulate=simulate,
            trials=trials,
            seed=shared.run["seed"],
            timeout=shared.run["timeout"],
            progress=progress,
            **shared.setup,
        )
    if shared.as_json:
        content = asdict(found)
        for slope in content["simulated"].values():
            slope["stderr"] = None if math.isnan(slope["stderr"]) else slope["stderr"]
        print_json(content)
        return
    _print_table(found)
    for note in found.notes:
        print_note(f"note: {note}")


def _print_table(found: "Scaling") -> None:
    rows = []
    for text, regimes in found.regimes.items():
        for regime in regimes:
            row = {
                "quantity": text,
                "as n -> oo": regime.order,
                "where": " and ".join(regime.where),
            }
            if text in found.slopes:
                row["slope at n = 1e30"] = f"{found.slopes[text]:z.8f}"
            if slope := found.simulated.get(text):
                row["simulated, n = 32..256"] = f"{slope.measured:z.3f} ± {slope.stderr:.3f}"
                row["theory there"] = f"{slope.predicted:z.3f}"
            rows.append(row)
    titles = list(dict.fromkeys(title for row in rows for title in row if row[title]))
    print_table(titles, ([row.get(title, "") for title in titles] for row in rows))
