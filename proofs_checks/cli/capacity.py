"""`phicurve capacity`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from proofs_checks.cli.options import JSON, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, printable
from proofs_checks.cli.tables import print_table


@with_options(JSON)
def command(
    weights: Annotated[Path, typer.Argument(help="A .npz or .safetensors file.")],
    initial: Annotated[Path | None, typer.Option(help="The weights before training.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="Arrays X and y, or a table, for the Fisher-Rao norm.")
    ] = None,
    target_column: Annotated[str | None, typer.Option(help="The table's labels.")] = None,
    loss: Annotated[str | None, typer.Option(help="squared or cross-entropy.")] = None,
    layout: Annotated[
        str | None, typer.Option(help="out-in (PyTorch) or in-out (Keras, scikit-learn).")
    ] = None,
    layers: Annotated[
        str, typer.Option(metavar="A,B,...", help="The weights' names, from input to output.")
    ] = "",
    *,
    shared: Shared,
) -> None:
    """Norm-based capacity measures of a fully connected ReLU network."""
    from numeric.networks.capacity import TITLES
    from proofs_checks.api.networks import capacity

    found = capacity(
        weights,
        initial=initial,
        data=data,
        target_column=target_column,
        loss=loss,
        layout=layout,
        layers=[name.strip() for name in layers.split(",")] if layers else (),
    )
    if shared.as_json:
        print_json(asdict(found))
        return
    widths = " -> ".join(map(str, found.widths))
    print(printable(f"read as {', '.join(found.layers)} ({found.layout}), of widths {widths}"))
    rows = []
    for name, value in asdict(found.measures).items():
        on_data = name == "squared_fisher_rao"
        title = f"{TITLES[name]} ({found.loss} loss)" if on_data and found.loss else TITLES[name]
        missing = "needs --data" if on_data else "needs --initial"
        rows.append((title, missing if value is None else f"{value:.10g}"))
    print_table(("measure", "value"), rows)
    for note in found.notes:
        print_note(f"note: {note}")
