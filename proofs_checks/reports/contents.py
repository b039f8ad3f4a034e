"""What a report says, in order."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from importlib.metadata import version

from proofs_checks.claims.results import Result, Results
from proofs_checks.claims.wording import remarks, tally, witness_lines
from proofs_checks.formulas.derivation import Derivation
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.reports.document import (
    Aside,
    Block,
    Code,
    Display,
    Heading,
    Ladders,
    Link,
    Paragraph,
    Table,
)

_LIBRARIES = ("phicurve", "sympy", "mpmath", "python-flint", "z3-solver", "numpy", "scipy")
_MEANINGS = {
    Verdict.PROVED: "Holds on the whole stated domain, by exact algebra, a solver's proof or"
    " enclosures. For a model's quantities this is a statement about their deterministic"
    " equivalents.",
    Verdict.SUPPORTED: "Not proved. It survived a search for counterexamples, or a simulation, of"
    " the stated strength.",
    Verdict.REFUTED: "Fails at a point that was rechecked exactly or by enclosure, or simulation"
    " excludes it.",
    Verdict.UNDECIDED: "The evidence settles nothing.",
    Verdict.INVALID: "The claim could not be read.",
}


def whole_report(
    results: Results, title: str, scripts: Mapping[int, str], derivations: Mapping[str, Derivation]
) -> Iterator[Block]:
    yield Heading(1, title)
    yield from summary(results)
    used = [verdict for verdict in Verdict if any(_mentions(result, verdict) for result in results)]
    yield Table(("verdict", "meaning"), tuple((verdict, _MEANINGS[verdict]) for verdict in used))
    yield Heading(2, "Claims")
    for index, result in enumerate(results):
        yield from one_result(result, anchor=_anchor(index), script=scripts.get(index))
    if derivations:
        yield Heading(2, "Where the formulas come from")
    for model, derivation in derivations.items():
        yield Heading(3, f"Model {model}")
        yield from (Display(line.latex, line.formula) for line in derivation.results)
        yield from (Display(line.latex, line.formula, "where") for line in derivation.where)
        if derivation.steps:
            yield Aside("Derivation", tuple(_derivation_steps(derivation)))
    yield Heading(2, "Versions and seeds")
    runs = sorted({f"seed {result.seed}, effort {result.effort}" for result in results})
    yield Paragraph(f"Checked on {date.today().isoformat()} with {'; '.join(runs)}.")
    versions = (f"{library} {version(library)}" for library in _LIBRARIES)
    yield Paragraph(f"{', '.join(versions)}, Python {platform.python_version()}.")


def summary(results: Results, *, linked: bool = True) -> Iterator[Block]:
    yield Paragraph(tally(results))
    order = sorted(enumerate(results), key=lambda pair: pair[1].as_expected)
    rows = []
    for index, result in order:
        by_layer = {check.layer: check.verdict for check in result.checks}
        name = Link(result.name, _anchor(index)) if linked else result.name
        expected = "yes" if result.as_expected else f"NO: expected {result.claim.expect}"
        rows.append((name, result.verdict, expected, *(str(by_layer.get(ly, "-")) for ly in Layer)))
    yield Table(("claim", "verdict", "as expected", *map(str, Layer)), tuple(rows))


def one_result(result: Result, *, anchor: str = "", script: str | None = None) -> Iterator[Block]:
    yield Heading(3, result.name, anchor, result.verdict)
    yield from (Paragraph(caution, "caution") for caution in result.cautions)
    lines = result.read_as.splitlines()
    if len(lines) == len(result.latex):
        yield from (
            Display(latex, line, is_main=True)
            for latex, line in zip(result.latex, lines, strict=True)
        )
    elif lines:
        yield Code(result.read_as)
    if model := result.claim.setup.model_name:
        yield Paragraph(model, "model")
    for condition in result.conditions:
        if condition.latex:
            yield Display(condition.latex, condition.text, condition.kind)
        else:
            yield Paragraph(condition.text, condition.kind)
    if result.claim.source:
        yield Paragraph(result.claim.source, "source")
    for number, step in enumerate(result.steps, start=1):
        yield Paragraph(step.read_as, f"step {number}", step.verdict)
    if result.needs_reason:
        yield Paragraph(result.detail, "why")
    yield from (Paragraph(text, label) for label, text in witness_lines(result))
    for check in result.checks:
        yield from _evidence(check)
    yield from (Paragraph(text, label) for label, text in remarks(result))
    if script:
        yield Aside("A script that reproduces the refutation", (Code(script, "python"),))


def _evidence(check: Check) -> Iterator[Block]:
    yield Paragraph(f"By {check.method}. {check.detail}".strip(), check.layer, check.verdict)
    if check.steps:
        yield Aside("Steps", (Code("\n".join(check.steps)),))
    if any(measurement.rungs for measurement in check.measurements):
        yield Ladders(check.measurements, is_rate=check.method.startswith("slope"))
    if check.measurements:
        rows = tuple(
            (m.setting, f"{m.gap:.2g} ± {m.stderr:.2g}", f"{m.resolution:.2g}", str(m.seed))
            for m in check.measurements
        )
        yield Aside("Measurements", (Table(("setting", "gap", "resolution", "seed"), rows),))


def _derivation_steps(derivation: Derivation) -> Iterator[Block]:
    for number, step in enumerate(derivation.steps, start=1):
        yield Paragraph(step.text, f"step {number}")
        if step.latex:
            yield Display(step.latex, step.formula)


def _anchor(index: int) -> str:
    return f"claim-{index + 1}"


def _mentions(result: Result, verdict: Verdict) -> bool:
    found: Sequence[Verdict] = [result.verdict, *(check.verdict for check in result.checks)]
    return verdict in found
