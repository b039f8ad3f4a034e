"""The report on a paper: its alarms first, then every step in order."""

from collections import Counter
from html import escape
from itertools import groupby

from proofs_checks.papers.results import Paper, Status, Step
from proofs_checks.reports.as_html import framed, styled
from proofs_checks.reports.mathml import typeset

_MEANINGS = {
    Status.REFUTED: "It fails, and no context can save it.",
    Status.SUSPECT: "It looks like a slip.",
    Status.PROVED: "It holds wherever it is defined, given the facts that it uses.",
    Status.SUPPORTED: "It held at every point that was tried.",
    Status.CONDITIONAL: "It is proved under a condition that was not found in the text.",
    Status.DEFINITION: "It introduces a name or a hypothesis.",
    Status.OPEN: "It was not checked either way.",
    Status.UNREAD: "It was not read.",
}


def paper_page(paper: Paper) -> str:
    title, counts = f"Steps of {paper.main}", Counter(step.status for step in paper.steps)
    present = [status for status in Status if counts[status]]
    bar = "".join(f'<span class="{s}" style="flex: {counts[s]}"></span>' for s in present)
    legend = "".join(
        f"<tr><td>{counts[s]}</td><td>{_mark(s)}</td><td>{_MEANINGS[s]}</td></tr>" for s in present
    )
    parts = [
        f"<h1>{escape(title)}</h1>",
        f"<p>{escape(paper.summary[-1])}</p>",
        f'<div class="bar">{bar}</div><table class="legend">{legend}</table>',
    ]
    if paper.alarms:
        parts += ["<h2>Worth a second look</h2>", *(_step(s, is_open=True) for s in paper.alarms)]
    if paper.problems:
        parts.append("<h2>Faults in the sources</h2>")
        parts += (f"<p>{escape(f'{p.file}:{p.line}: {p.detail}')}</p>" for p in paper.problems)
    for file, steps in groupby(paper.steps, lambda step: step.file):
        parts += [f"<h2>Every step in {escape(file)}</h2>", *map(_step, steps)]
    return framed(styled("\n".join(parts)), title)


def _mark(status: Status) -> str:
    return f'<span class="verdict {status}">{status}</span>'


def _step(step: Step, *, is_open: bool = False) -> str:
    witness = ", ".join(f"{name} = {value}" for name, value in (step.witness or {}).items())
    uses = "\n".join(f"{use.read_as}   ({use.file}:{use.line})" for use in step.uses)
    rows = {"Read as": step.read_as, "Uses": uses, "Witness": witness, "Repair": step.repair}
    rows["Source"] = None if is_open else step.latex
    listed = "".join(
        f'<div class="row"><span class="label">{label}</span><code>{escape(text)}</code></div>'
        for label, text in rows.items()
        if text
    )
    place = f"{step.file}:{step.line}" if is_open else f"line {step.line}"
    return (
        f'<details class="step{" alarm" * step.status.is_alarm}"{" open" * is_open}><summary>'
        f'<span class="label">{escape(place)}</span>{_mark(step.status)}'
        f'<span class="formula scroll">{typeset(step.expanded)}</span></summary>'
        f"<p>{escape(step.detail)}</p>{listed}</details>"
    )
