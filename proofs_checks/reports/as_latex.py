"""A report as a LaTeX document that pdflatex compiles with standard packages."""

import textwrap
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
from proofs_checks.reports.latex_text import escape

_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[T1,OT1]{fontenc}
\usepackage{amsmath,amssymb,graphicx,longtable,array}
\usepackage[margin=2.2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{3pt}
\sloppy
% A formula, shrunk if it is wider than the line.
\newsavebox{\formulabox}
\newcommand{\formula}[1]{\sbox{\formulabox}{$\displaystyle #1$}%
  \ifdim\wd\formulabox>0.85\linewidth\resizebox{0.85\linewidth}{!}{\usebox{\formulabox}}%
  \else\usebox{\formulabox}\fi}
% A character that this LaTeX knows, or else its code.
\newcommand{\character}[2]{\ifcsname u8:\detokenize{#1}\endcsname{\fontencoding{T1}\selectfont#1}%
  \else{[}U+#2{]}\fi}
\newcommand{\entry}[2]{\par\hangindent=2.2cm\makebox[2.2cm][l]{\small\itshape #1}#2\par}
\begin{document}
"""
_CODE_COLUMNS = 100
_SECTIONS = {1: r"{\LARGE\bfseries %s\par}\medskip", 2: r"\section*{%s}", 3: r"\subsection*{%s}"}


def page(blocks: Iterable[Block], title: str = "") -> str:
    return f"{_PREAMBLE}\n{_all(blocks)}\n\n\\end{{document}}\n"


def _all(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text, _, verdict):
            return _SECTIONS[level] % (escape(text) + (f": {verdict}" if verdict else ""))
        case Paragraph(text, "", _):
            return escape(text)
        case Paragraph(text, label, verdict):
            return _entry(label, f"{_cell(verdict or '')} {escape(text)}".strip())
        case Display(latex, _, label):
            return _entry(label, rf"\formula{{{latex}}}") if label else rf"\[\formula{{{latex}}}\]"
        case Table(titles, rows):
            return _table(titles, rows)
        case Code(text):
            lines = (part for line in showable(text).splitlines() for part in _wrapped(line))
            body = "\n".join(rf"\mbox{{{_code(line)}}}\par" for line in lines)
            return f"{{\\ttfamily\\footnotesize\\setlength{{\\parskip}}{{0pt}}\n{body}}}"
        case Aside(title, blocks):
            return f"\\textit{{{escape(title)}}}\n\n{_all(blocks)}"
    return ""


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, _CODE_COLUMNS, subsequent_indent="    ") or [""]


def _code(line: str) -> str:
    typed = {" ": "~", "'": r"\char13{}", **{c: c for c in "<>|"}}
    return "".join(typed.get(character) or escape(character) for character in line)


def _entry(label: str, content: str) -> str:
    return rf"\entry{{{escape(label)}}}{{{content}}}"


def _table(titles: tuple[str, ...], rows: tuple[tuple[Cell, ...], ...]) -> str:
    """The column with the longest text takes the width that the others leave."""
    lengths = [
        max(len(getattr(cell, "text", cell)) for cell in column)
        for column in zip(titles, *rows, strict=True)
    ]
    widest = lengths.index(max(lengths))
    rest = sum(0.0105 * length + 0.025 for index, length in enumerate(lengths) if index != widest)
    flexible = rf">{{\raggedright\arraybackslash}}p{{{max(0.25, 0.97 - rest):.2f}\linewidth}}"
    columns = "".join(flexible if index == widest else "l" for index in range(len(titles)))
    lines = [" & ".join(map(_cell, row)) + r" \tabularnewline" for row in rows]
    # A head that repeats on each page would line up with its columns only after a second run.
    head = " & ".join(map(escape, titles)) + r" \\ \hline"
    return "\n".join(
        (rf"{{\small\begin{{longtable}}{{@{{}}{columns}@{{}}}}", head, *lines, r"\end{longtable}}")
    )


def _cell(cell: Cell) -> str:
    if isinstance(cell, Verdict):
        return rf"\textbf{{{cell}}}"
    return escape(cell.text if isinstance(cell, Link) else cell)
