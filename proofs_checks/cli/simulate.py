"""`phicurve simulate`."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from proofs_checks.cli.options import DATA, RUN, SETUP, Shared, with_options
from proofs_checks.cli.output import console, print_json, print_note, printable, progress_bar

if TYPE_CHECKING:
    from proofs_checks.api.simulate import Estimate, Simulation

_PLAIN_DIGITS, _MOST_DIGITS = 6, 15


@with_options(SETUP, DATA, RUN)
def command(
    expressions: Annotated[
        list[str] | None,
        typer.Argument(metavar="EXPR", help="By default all of the model's observables."),
    ] = None,
    trials: Annotated[int, typer.Option(help="The number of random draws.")] = 20,
    *,
    shared: Shared,
) -> None:
    """Measure quantities on random draws, with standard errors."""
    from proofs_checks.api.simulate import simulate

    with progress_bar("Simulating") as progress:
        found = simulate(
            *(text.strip() for text in expressions or ()),
            trials=trials,
            seed=shared.run["seed"],
            jobs=shared.run["jobs"],
            scheduler=shared.run["scheduler"],
            timeout=shared.run["timeout"],
            progress=progress,
            **shared.setup,
        )
    if shared.as_json:
        print_json(found.as_dict())
    else:
        _print_table(found)
        for note in found.notes:
            print_note(f"note: {note}")
    for warning in found.warnings:
        print_note(f"warning: {warning}")


def _print_table(found: "Simulation") -> None:
    from rich.table import Table

    table = Table("quantity", "mean", "stderr", "theory", box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for name, estimate in found.estimates.items():
        digits = _digits(estimate)
        table.add_row(
            printable(name),
            f"{estimate.mean:.{digits}g}",
            "-" if estimate.stderr is None else f"{estimate.stderr:.2g}",
            "-" if estimate.theory is None else f"{estimate.theory:.{digits}g}",
        )
    console().print(table)
    print(f"{found.trials} trial{'s' * (found.trials > 1)}, seed {found.seed}")


def _digits(estimate: "Estimate") -> int:
    """Down to the second digit of the error bar."""
    if not (estimate.stderr and estimate.mean):
        return _PLAIN_DIGITS
    orders = [math.floor(math.log10(abs(x))) for x in (estimate.mean, estimate.stderr)]
    return max(3, min(_MOST_DIGITS, orders[0] - orders[1] + 2))
