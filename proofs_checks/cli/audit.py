"""`phicurve audit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from proofs_checks.claims.results import AS_EXPECTED, BAD_INPUT, NOT_AS_EXPECTED
from proofs_checks.cli.options import RUN, Shared, with_options
from proofs_checks.cli.output import print_json, printable, progress_bar
from proofs_checks.cli.verify import Sources
from proofs_checks.kernel.checks import Layer, Verdict

if TYPE_CHECKING:
    from proofs_checks.api.auditing import Audit


@with_options(RUN)
def command(
    sources: Sources = None,
    mutants: Annotated[int, typer.Option(help="Slips to plant in each claim.")] = 5,
    *,
    shared: Shared,
) -> None:
    """Plant slips in claims that hold, and report which the checks catch."""
    from proofs_checks.api.auditing import Fate, audit

    with progress_bar("Checking claims, then mutants") as progress:
        found = audit(*(sources or ()), mutants=mutants, progress=progress, **shared.run)
    if shared.as_json:
        print_json(found.as_dict())
    else:
        _print(found)
    if any(result.verdict is Verdict.INVALID for result in found.left_out):
        raise typer.Exit(BAD_INPUT)
    failed = found.with_fate(Fate.SURVIVED) or found.left_out
    raise typer.Exit(NOT_AS_EXPECTED if failed else AS_EXPECTED)


def _print(found: "Audit") -> None:
    from proofs_checks.api.auditing import Fate
    from proofs_checks.cli.tables import print_table

    headings = {Fate.TRUE: "Shown to be true, so not counted", Fate.SURVIVED: "Survivors"}
    for fate, heading in headings.items():
        if found.with_fate(fate):
            print(f"{heading}:")
        for mutant in found.with_fate(fate):
            print(printable(f"  {mutant.original} ({mutant.kind}): {mutant.result.read_as}"))
            if fate is Fate.SURVIVED:
                print(printable(f"      {mutant.result.verdict}: {mutant.result.detail}"))
    for result in found.left_out:
        print(printable(f"Left out: {result.name} is itself {result.verdict}. {result.detail}"))
    rows = []
    for kind in sorted({mutant.kind for mutant in found.mutants}):
        own = [mutant for mutant in found.mutants if mutant.kind == kind]
        fates = (sum(mutant.fate is fate for mutant in own) for fate in Fate)
        layers = (sum(layer in mutant.caught_by for mutant in own) for layer in Layer)
        rows.append([kind, *map(str, (*fates, *layers))])
    print()
    print_table(["slip", *Fate, *(f"by {layer}" for layer in Layer)], rows)
    if found.caught_share is not None:
        print(f"\nCaught {found.caught_share:.1%} of the mutants that were not shown to be true.")
