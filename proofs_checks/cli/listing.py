"""`phicurve list`."""

from proofs_checks.cli.options import JSON, Shared, with_options
from proofs_checks.cli.output import print_json
from proofs_checks.cli.tables import print_table


@with_options(JSON)
def command(*, shared: Shared) -> None:
    """Show the catalogue and the models."""
    from proofs_checks.api.listing import list_catalogue

    listing = list_catalogue()
    if shared.as_json:
        print_json(listing.as_dict())
        return
    for subject, claims in listing.claims.items():
        print_table([subject, "expect", "claim"], ([c.name, c.expect, c.text] for c in claims))
    for model in listing.models:
        spectrum = ", a spectrum and a target" if model.has_spectrum else ""
        print(f"model {model.name}: {model.summary}")
        print(f"  parameters  {' '.join(model.parameters)}{spectrum}")
        print(f"  quantities  {' '.join(model.quantities)}")
        if model.matrices:
            print(f"  matrices    {' '.join(model.matrices)}")
