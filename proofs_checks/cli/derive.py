"""`phicurve derive`."""

from typing import Annotated

import typer

from proofs_checks.cli.options import RUN, SETUP, Expressions, Shared, with_options
from proofs_checks.cli.output import print_json, printable, progress_bar


@with_options(SETUP, RUN)
def command(
    expressions: Expressions = None,
    to: Annotated[
        str,
        typer.Option(metavar="FORMAT", help="text, latex, sympy, numpy, mpmath, c, julia, matlab."),
    ] = "text",
    relation: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="The curve that two quantities trace."),
    ] = None,
    eliminate: Annotated[
        str | None, typer.Option(metavar="NAME", help="The parameter that moves along it.")
    ] = None,
    *,
    shared: Shared,
) -> None:
    """Derive closed forms, with their steps, as text, LaTeX or code."""
    from proofs_checks.api.derivation import derive

    with progress_bar("Deriving"):
        found = derive(
            *(expressions or ()),
            to=to,
            relation=relation,
            eliminate=eliminate,
            timeout=shared.run["timeout"],
            **shared.setup,
        )
    if shared.as_json:
        print_json(found.as_dict())
    else:
        print(printable(str(found)))
