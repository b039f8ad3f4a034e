"""A report as Markdown, with formulas between dollar signs."""

import re
from collections.abc import Iterable

from proofs_checks.kernel.checks import Verdict
from proofs_checks.reports.document import (
    Aside,
    Block,
    Cell,
    Code,
    Display,
    Heading,
    Link,
    Paragraph,
    Table,
    showable,
)

_MARKUP = re.compile(r"[\\`*_\[\]<>#|$~&!@]|(?<=\w):(?=//)|(?<=www)\.")


def page(blocks: Iterable[Block], title: str = "") -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda found: f"\\{found[0]}", " ".join(showable(text).split()))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text, _, verdict):
            return f"{'#' * level} {_escape(text)}" + (f": {verdict}" if verdict else "")
        case Paragraph(text, label, verdict):
            return " ".join(
                filter(None, (_label(label), verdict and _cell(verdict), _escape(text)))
            )
        case Display(latex, _, label):
            return f"{_label(label)} ${latex}$" if label else f"$$\n{latex}\n$$"
        case Table(titles, rows):
            lines = [map(_escape, titles), ("---" for _ in titles), *(map(_cell, r) for r in rows)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Code(text, language):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            return f"{fence}{language}\n{showable(text).rstrip()}\n{fence}"
        case Aside(title, blocks):
            return f"{_label(title)}\n\n{page(blocks).rstrip()}"
    return ""


def _label(label: str) -> str:
    return f"*{_escape(label)}:*" if label else ""


def _cell(cell: Cell) -> str:
    if isinstance(cell, Verdict):
        return f"**{cell}**"
    return _escape(cell.text if isinstance(cell, Link) else cell)
