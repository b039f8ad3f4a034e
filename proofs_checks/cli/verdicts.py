"""Results as a table, and one result in full."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rich.table import Table
from rich.text import Text

from proofs_checks.claims.results import Finding, Result, Results
from proofs_checks.cli.output import console, printable
from symbolic.evidence import Check, Layer, Verdict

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


def print_summary(results: Results) -> None:
    counts = Counter(result.verdict for result in results)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    unexpected = sum(not result.as_expected for result in results)
    outcome = f"{unexpected} not as expected" if unexpected else "All as expected"
    print(f"\n{len(results)} claim{'s' * (len(results) != 1)}: {tally}. {outcome}.")


def print_result(result: Result, *, named: bool = False, with_steps: bool = False) -> None:
    heading = _coloured(result.verdict, "bold")
    if named:
        heading = Text(f"\n{printable(result.name)}: ", style="bold") + heading
    if not result.as_expected and result.claim.expect != "holds":
        heading += Text(f" (expected: {result.claim.expect})", style="default")
    console().print(heading)
    for label, text in _lines(result, with_steps):
        print(f"  {label:<11} " + printable(text).replace("\n", "\n" + " " * 14))


def _lines(result: Result, with_steps: bool) -> Iterator[tuple[str, str]]:
    if result.verdict is Verdict.INVALID:
        yield "cause", result.detail
        return
    yield "read as", "\n".join((result.read_as, *result.conditions))
    for number, step in enumerate(result.steps, start=1):
        yield f"step {number}", f"{step.verdict}: {step.read_as}"
    if result.steps or result.detail not in [check.detail for check in result.checks]:
        yield "why", result.detail
    yield from _witness(result)
    for check in result.checks:
        yield check.layer, "\n".join(_evidence(check, with_steps))
    for argument in dict.fromkeys(a for check in result.checks for a in check.relies_on):
        yield "relies on", argument
    yield from (("hint", hint) for hint in result.hints)
    yield from (("note", note) for note in result.notes)
    if result.claim.source:
        yield "source", result.claim.source


def _point(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _witness(finding: Finding) -> Iterator[tuple[str, str]]:
    if finding.undefined_at:
        yield "undefined", f"at {_point(finding.undefined_at)}"
    refutation = finding.refutation
    if refutation is not None and refutation.witness:
        yield "witness", _point(refutation.witness)
    if refutation is not None and refutation.left is not None:
        yield "left", refutation.left
        yield "right", str(refutation.right)


def _evidence(check: Check, with_steps: bool) -> Iterator[str]:
    yield f"{check.verdict} ({check.method}). {check.detail}"
    if with_steps:
        yield from (f"- {step}" for step in check.steps)
        for m in check.measurements:
            yield (
                f"- {m.setting}: gap {m.gap:.2g} +- {m.stderr:.2g}, resolution"
                f" {m.resolution:.2g}, seed {m.seed}"
            )
