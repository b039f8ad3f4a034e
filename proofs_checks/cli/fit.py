"""`phicurve fit`."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proofs_checks.cli.options import JSON, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, printable

if TYPE_CHECKING:
    from numeric.fitting.laws import LawFit


@with_options(JSON)
def command(
    table: Annotated[Path, typer.Argument(help="A curve's CSV, or a table with a row a run.")],
    law: Annotated[str | None, typer.Option(help="norm or classical; by default both.")] = None,
    loss: Annotated[str | None, typer.Option(help="The loss's column (R or loss).")] = None,
    samples: Annotated[str | None, typer.Option(help="The sample size's column (n).")] = None,
    norm: Annotated[str | None, typer.Option(help="The norm's column (N).")] = None,
    width: Annotated[str | None, typer.Option(help="The model size's column (p).")] = None,
    confidence: Annotated[float, typer.Option(help="The level of the intervals.")] = 0.95,
    *,
    shared: Shared,
) -> None:
    """Fit loss = A n^-a N^-b and loss = A n^-a + B p^-b + C, with confidence intervals."""
    from proofs_checks.api.fitting import fit

    found = fit(
        table, law=law, loss=loss, samples=samples, norm=norm, width=width, confidence=confidence
    )
    if shared.as_json:
        print_json(asdict(found, dict_factory=_with_nulls))
        return
    print(printable(", ".join(f"{role}: '{name}'" for role, name in found.columns.items())))
    for fitted in found.laws.values():
        _print_law(fitted)
    for note in found.notes:
        print_note(f"note: {note}")


def _with_nulls(fields: list[tuple[str, object]]) -> dict[str, object]:
    """JSON has no infinity: an open end of an interval, and an unknown value, are null."""
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in fields}


def _print_law(fitted: "LawFit") -> None:
    print(f"\n{fitted.law}    {fitted.points} rows, typical misfit {fitted.scatter:.2%}")
    for name, interval in fitted.parameters.items():
        if math.isnan(interval.value):
            print(f"  {name} is not determined")
        else:
            bounds = f"[{interval.low:.5g}, {interval.high:.5g}]"
            print(f"  {name} = {interval.value:<12.5g} {100 * fitted.confidence:g}% in {bounds}")
    for note in fitted.notes:
        print(f"  {note}")
