"""Results as a table, and one result in full."""

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from proofs_checks.claims.results import Result, Results
from proofs_checks.claims.wording import describe
from proofs_checks.cli.output import console, printable
from proofs_checks.kernel.checks import Layer, Verdict

_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.SUPPORTED: "cyan",
    Verdict.REFUTED: "red",
    Verdict.UNDECIDED: "yellow",
    Verdict.INVALID: "magenta",
}


def _coloured(verdict: Verdict, style: str = "") -> Text:
    return Text(verdict, style=f"{style} {_COLOURS[verdict]}")


def print_table(results: Results) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold underline")
    table.add_column("claim", overflow="fold")
    for heading in (*Layer, "verdict", ""):
        table.add_column(heading, no_wrap=True)
    for result in results:
        by_layer = {check.layer: _coloured(check.verdict) for check in result.checks}
        table.add_row(
            Text(printable(result.name)),
            *(by_layer.get(layer, Text("-", style="dim")) for layer in Layer),
            _coloured(result.verdict, "bold"),
            Text("ok") if result.as_expected else Text("NOT OK", style="bold red"),
        )
    console().print(table)


def print_notes(results: Iterable[Result]) -> None:
    """A claim that passes may have been misread, and only its notes show it."""
    lines = [f"note on {result.name}: {note}" for result in results for note in result.notes]
    if lines:
        print(printable("\n".join(["", *lines])))


def print_result(result: Result, *, named: bool = False, with_steps: bool = False) -> None:
    heading = _coloured(result.verdict, "bold")
    if named:
        heading = Text(f"\n{printable(result.name)}: ", style="bold") + heading
    if not result.as_expected and result.claim.expect != "holds":
        heading += Text(f" (expected: {result.claim.expect})", style="default")
    console().print(heading)
    print(printable(describe(result, with_steps=with_steps)))
