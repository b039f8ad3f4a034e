"""`phicurve list`."""

from proofs_checks.cli.options import JSON, Shared, with_options
from proofs_checks.cli.output import console, print_json


@with_options(JSON)
def command(*, shared: Shared) -> None:
    """Show the catalogue and the models."""
    from rich.table import Table

    from proofs_checks.api.listing import list_catalogue

    listing = list_catalogue()
    if shared.as_json:
        print_json(listing.as_dict())
        return
    for subject, claims in listing.claims.items():
        table = Table(box=None, pad_edge=False, header_style="bold underline")
        table.add_column(subject, no_wrap=True)
        table.add_column("expect", no_wrap=True)
        table.add_column("claim", overflow="fold")
        for claim in claims:
            table.add_row(claim.name, claim.expect, claim.text)
        console().print(table, "")
    for model in listing.models:
        spectrum = ", a spectrum and a target" if model.has_spectrum else ""
        print(f"model {model.name}: {model.summary}")
        print(f"  parameters  {' '.join(model.parameters)}{spectrum}")
        print(f"  quantities  {' '.join(model.quantities)}")
        if model.matrices:
            print(f"  matrices    {' '.join(model.matrices)}")
