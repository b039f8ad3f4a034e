"""A report as one offline HTML file: MathML, embedded plots, and no script."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files

from proofs_checks.kernel.checks import Measurement, Verdict
from proofs_checks.reports.document import (
    Aside,
    Block,
    Cell,
    Code,
    Display,
    Heading,
    Ladders,
    Link,
    Paragraph,
    Table,
    showable,
)
from proofs_checks.reports.mathml import typeset

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def page(blocks: Iterable[Block], title: str) -> str:
    return framed(fragment(blocks), title)


def framed(body: str, title: str) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<title>{escape(showable(title))}</title>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def fragment(blocks: Iterable[Block]) -> str:
    return styled(_all(blocks))


def styled(markup: str) -> str:
    """The markup with its style, which reaches nothing outside it."""
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    return f'<style>\n{style}</style>\n<div class="phicurve">\n{showable(markup)}\n</div>'


def _all(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text, anchor, verdict):
            name = f' id="{anchor}"' if anchor else ""
            return f"<h{level}{name}>{escape(text)} {_cell(verdict or '')}</h{level}>"
        case Paragraph(text, "", _):
            return f"<p>{escape(text)}</p>"
        case Paragraph(text, label, verdict):
            return _row(label, f"<div>{_cell(verdict or '')} {escape(text)}</div>")
        case Display(latex, text, label, is_main):
            kind = "formula scroll main" if is_main else "formula scroll"
            formula = f'<div class="{kind}" title="{escape(text)}">{typeset(latex)}</div>'
            return _row(label, formula) if label else formula
        case Table(titles, rows):
            head = "".join(f"<th>{escape(title)}</th>" for title in titles)
            body = "\n".join(
                f"<tr>{''.join(f'<td>{_cell(c)}</td>' for c in row)}</tr>" for row in rows
            )
            return f'<div class="scroll"><table>\n<tr>{head}</tr>\n{body}\n</table></div>'
        case Code(text):
            return f"<pre><code>{escape(text)}</code></pre>"
        case Ladders(measurements, is_rate):
            plots = (_plot(m, is_rate) for m in measurements if m.rungs)
            return f'<div class="plots">{"".join(plots)}</div>'
        case Aside(title, blocks):
            return f"<details><summary>{escape(title)}</summary>\n{_all(blocks)}\n</details>"
    raise TypeError(block)


def _row(label: str, content: str) -> str:
    return f'<div class="row"><span class="label">{escape(label)}</span>{content}</div>'


def _cell(cell: Cell) -> str:
    if isinstance(cell, Verdict):
        return f'<span class="verdict {cell}">{cell}</span>'
    if isinstance(cell, Link):
        return f'<a href="#{cell.anchor}">{escape(cell.text)}</a>'
    return escape(cell)


def _plot(measurement: Measurement, is_rate: bool) -> str:
    from proofs_checks.reports.ladder_plot import ladder_svg

    source = f"data:image/svg+xml;base64,{b64encode(ladder_svg(measurement, is_rate)).decode()}"
    return (
        f'<figure><img src="{source}" alt="The gap between the sides as the problem grows">'
        f"<figcaption>{escape(measurement.setting)}</figcaption></figure>"
    )
