"""A file as tokens. Comments and verbatim text go; paragraphs and phicurve's comments stay."""

import re
from collections.abc import Iterator

from symbolic.documents.sources import File
from symbolic.language.latex.tokens import Spacing, Token, tokenize

PARAGRAPH = r"\par"
DIRECTIVE = "% phicurve:"  # a token that starts so holds the rest of its line
_SPECIAL = re.compile(
    r"%+[ \t]*phicurve[ \t]*:(?P<directive>[^\n]*)"
    r"|%[^\n]*"
    r"|(?P<paragraph>\n[ \t]*(?=\n))"
    r"|\\begin\{(?P<raw>verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?)\}"
    r"(?s:.*?)(?:\\end\{(?P=raw)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s{\[]).*?(?P=fence)"
    r"|\\(?:url|href)\{[^{}\n]*\}"
    r"|(?P<internal>\\[A-Za-z]*@[A-Za-z@]*)"
    r"|(?P<escape>\\[\\%])"
)


def scanned(file: File) -> Iterator[Token]:
    text, position = file.text, 0
    for found in _SPECIAL.finditer(text):
        if found["escape"]:
            continue
        yield from _tokens(file, position, found.start())
        position, offset = found.end(), file.start + found.start()
        if found["directive"] is not None:
            yield Token(DIRECTIVE + found["directive"].strip(), offset)
        elif found["paragraph"] or found["internal"]:
            yield Token(found["internal"] or PARAGRAPH, offset, Spacing.BLANK)
    yield from _tokens(file, position, len(text))


def _tokens(file: File, start: int, end: int) -> Iterator[Token]:
    for token in tokenize(file.text, start, end):
        yield Token(token.text, token.offset + file.start, token.gap) if file.start else token
