"""The decided steps of a paper as a claims file."""

from collections import Counter

import tomli_w

from proofs_checks.claims.files import FORMAT
from proofs_checks.papers.results import Paper, Status

_EXPECTED = {Status.PROVED: "proved", Status.CONDITIONAL: "proved"}


def claims_text(paper: Paper) -> str:
    """A step with an alarm is expected to hold, so that its test fails until it is mended."""
    counts: Counter[str] = Counter()
    tables = []
    for step in (step for step in paper.steps if step.claim):
        place = f"{step.file}:{step.line}"
        counts[place] += 1
        name = f"{step.file.removesuffix('.tex').replace('/', '-')}-{step.line}"
        table = {
            "name": name + f"-{counts[place]}" * (counts[place] > 1),
            **(step.claim or {}),
            "expect": _EXPECTED.get(step.status, "holds"),
            "source": f"{place} ({step.status})",
        }
        lets = table.pop("let", {})
        lines = tomli_w.dumps(table) + "".join(
            f"let.{line}\n" for line in tomli_w.dumps(lets).splitlines()
        )
        tables.append(f"\n[[claim]]\n{lines}")
    return f"format = {FORMAT}\n" + "".join(tables)
