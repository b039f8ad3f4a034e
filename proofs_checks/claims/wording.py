"""A result in plain words, for the terminal and for failing tests."""

from collections import Counter
from collections.abc import Iterator, Mapping

from proofs_checks.claims.results import Result, Results
from proofs_checks.kernel.checks import Check, Finding, Verdict

_LABEL_WIDTH = 11
# A note for tables. A result in full lists the same among its conditions.
INFERRED = "Inferred from the notation"


def describe(result: Result, *, with_steps: bool = False) -> str:
    """What was read, why the verdict is what it is, and each layer's evidence."""
    indent = "\n" + " " * (_LABEL_WIDTH + 3)
    return "\n".join(
        f"  {label:<{_LABEL_WIDTH}} " + text.rstrip().replace("\n", indent)
        for label, text in _lines(result, with_steps)
    )


def failure_message(result: Result) -> str:
    return f"{result.verdict}, where '{result.claim.expect}' was expected\n{describe(result)}"


def tally(results: Results) -> str:
    counts = Counter(result.verdict for result in results)
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    unexpected = sum(not result.as_expected for result in results)
    outcome = f"{unexpected} not as expected" if unexpected else "All as expected"
    return f"{len(results)} claim{'s' * (len(results) != 1)}: {verdicts}. {outcome}."


def point_text(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _lines(result: Result, with_steps: bool) -> Iterator[tuple[str, str]]:
    if result.verdict is Verdict.INVALID:
        yield "cause", result.detail
        return
    yield from (("caution", caution) for caution in result.cautions)
    yield "read as", "\n".join((result.read_as, *map(str, result.conditions)))
    for number, step in enumerate(result.steps, start=1):
        yield f"step {number}", f"{step.verdict}: {step.read_as}"
    if result.needs_reason:
        yield "why", result.detail
    yield from witness_lines(result)
    for check in result.checks:
        yield check.layer, "\n".join(_evidence(check, result.witness, with_steps))
    yield from remarks(result)
    if result.claim.source:
        yield "source", result.claim.source


def remarks(result: Result) -> Iterator[tuple[str, str]]:
    for argument in dict.fromkeys(a for check in result.checks for a in check.relies_on):
        yield "relies on", argument
    yield from (("hint", hint) for hint in result.hints)
    notes = (note for note in (result.claim.note, *result.notes) if note not in result.cautions)
    yield from (("note", note) for note in notes if note and not note.startswith(INFERRED))


def witness_lines(finding: Finding) -> Iterator[tuple[str, str]]:
    if finding.undefined_at:
        yield "undefined", f"at {point_text(finding.undefined_at)}"
    refutation = finding.refutation
    if refutation is not None and refutation.witness:
        yield "witness", point_text(refutation.witness)
    if refutation is not None and refutation.left is not None:
        yield "left", refutation.left
        yield "right", str(refutation.right)


def _evidence(check: Check, shown: Mapping[str, str] | None, with_steps: bool) -> Iterator[str]:
    repeats_witness = check.detail == f"It fails at {point_text(shown or {})}."
    yield f"{check.verdict} ({check.method}). {'' if repeats_witness else check.detail}".rstrip()
    if with_steps:
        yield from (f"- {step}" for step in check.steps)
        yield from (f"- It trusts {oracle}." for oracle in check.trusts)
        for m in check.measurements:
            yield (
                f"- {m.setting}: gap {m.gap:.2g} ± {m.stderr:.2g}, resolution"
                f" {m.resolution:.2g}, seed {m.seed}"
            )
