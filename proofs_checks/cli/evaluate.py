"""`phicurve eval`."""

from typing import Annotated

import typer

from proofs_checks.cli.options import DATA, RUN, SETUP, Expressions, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, printable, progress_bar


@with_options(SETUP, DATA, RUN)
def command(
    expressions: Expressions = None,
    digits: Annotated[int, typer.Option(help="Significant digits.")] = 30,
    *,
    shared: Shared,
) -> None:
    """Evaluate expressions; every printed digit is right."""
    from proofs_checks.api.evaluation import evaluate

    seed, timeout = shared.run["seed"], shared.run["timeout"]
    with progress_bar("Evaluating"):
        found = evaluate(
            *(expressions or ()), digits=digits, seed=seed, timeout=timeout, **shared.setup
        )
    if shared.as_json:
        print_json(
            {"values": found.values, "digits": digits, "notes": found.notes, "routes": found.routes}
        )
        return
    for text, value in found.values.items():
        print(f"{printable(text)} = {value}")
    for note in found.notes:
        print_note(f"note: {note}")
