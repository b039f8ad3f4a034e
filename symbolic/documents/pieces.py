"""The run of tokens as words, formulas and marks of structure."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

from symbolic.core.errors import InputError
from symbolic.documents.expansion import Expansion, Problem
from symbolic.documents.scanning import DIRECTIVE, PARAGRAPH
from symbolic.documents.structure import HEADINGS, HIDDEN, REFERENCES, is_display, role_of
from symbolic.language.latex.arguments import Arguments
from symbolic.language.latex.tokens import Token, Tokens, spelling

_ENVIRONMENT = re.compile(r"\\(begin|end)\{(.*)\}")
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}
_UNREAD_ARGUMENT = (r"\cite", r"\citep", r"\citet", r"\citealp", r"\includegraphics", r"\todo")


class Kind(Enum):
    WORD = auto()  # or a mark of punctuation
    INLINE = auto()
    DISPLAY = auto()
    REFERENCE = auto()
    LABEL = auto()
    DIRECTIVE = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    HEADING = auto()
    BEGIN = auto()
    END = auto()


@dataclass(frozen=True)
class Piece:
    """`text` is the word, label, command or role. `tokens` are a formula's or a title's."""

    kind: Kind
    text: str
    offset: int
    tokens: Tokens = ()


def pieces(expansion: Expansion) -> list[Piece]:
    tokens = list(expansion.tokens())
    start = next((i for i, token in enumerate(tokens) if token.text == r"\begin{document}"), 0)
    comments = [token for token in tokens[:start] if token.text.startswith(DIRECTIVE)]
    return list(_Walker([*comments, *tokens[start:]], expansion).pieces())


def labels_in(tokens: Tokens, commands: tuple[str, ...]) -> list[str]:
    """The arguments of these commands."""
    found = []
    for index, token in enumerate(tokens):
        if token.text in commands:
            with suppress(InputError):
                following = Arguments(list(tokens[index + 1 : index + 200][::-1]), token, "")
                found += spelling(following.required()).split(",")
    return found


class _Walker:
    def __init__(self, tokens: list[Token], expansion: Expansion) -> None:
        self._stack, self._expansion = tokens[::-1], expansion
        self._footnotes: list[Token] = []

    def pieces(self) -> Iterator[Piece]:
        stack, word = self._stack, ""
        while stack:
            token = stack.pop()
            if token.is_letter:
                word = token.text
                while stack and stack[-1].is_letter and not stack[-1].gap:
                    word += stack.pop().text
                yield Piece(Kind.WORD, word, token.offset)
            elif token.text in ".,;:?" or (token.text, word) == ("2", "base"):
                yield Piece(Kind.WORD, token.text, token.offset)
            else:
                with suppress(InputError):  # a broken argument is read as prose
                    yield from self._marked(Arguments(stack, token, ""))

    def _marked(self, following: Arguments) -> Iterator[Piece]:
        token = following.command
        text, offset = token.text, token.offset
        if text == "$" and following.at("$") and not self._stack[-1].gap:
            following.skip("$")
            yield from self._formula(replace(token, text="$$"), "$$")
        elif text in _CLOSERS:
            yield from self._formula(token, _CLOSERS[text])
        elif found := _ENVIRONMENT.fullmatch(text):
            yield from self._environment(following, found[1] == "begin", found[2])
        elif text in HEADINGS:
            following.skip("*")
            following.optional()
            yield Piece(Kind.HEADING, text, offset, tuple(following.required()))
        elif text in (*REFERENCES, r"\label"):
            kind = Kind.LABEL if text == r"\label" else Kind.REFERENCE
            yield from (Piece(kind, n, offset) for n in spelling(following.required()).split(","))
        elif text.startswith(DIRECTIVE):
            yield Piece(Kind.DIRECTIVE, text.removeprefix(DIRECTIVE), offset)
        elif text in (PARAGRAPH, r"\item", r"\State", r"\STATE"):
            yield Piece(Kind.PARAGRAPH if text == PARAGRAPH else Kind.ITEM, text, offset)
        elif text == r"\ensuremath":
            yield Piece(Kind.INLINE, text, offset, tuple(following.required()))
        elif text in _UNREAD_ARGUMENT:
            following.optional()
            following.optional()
            following.required()
        elif text == r"\footnote":
            edges = [replace(token, text=rf"\{edge}{{remark}}") for edge in ("begin", "end")]
            self._footnotes += [edges[0], *following.required(), edges[1]]
        if text == PARAGRAPH or text == r"\end{document}":
            # A footnote follows its paragraph, so as not to cut a sentence.
            following.push(self._footnotes)
            self._footnotes = []

    def _role(self, name: str) -> str:
        return self._expansion.roles.get(name) or role_of(name)

    def _environment(self, following: Arguments, opens: bool, name: str) -> Iterator[Piece]:
        token, closer = following.command, rf"\end{{{name}}}"
        if opens and is_display(name):
            if name.startswith(("alignat", "IEEE", "empheq")):
                following.optional()
                following.required()
            yield from self._formula(token, rf"\end{{{name}}}")
        elif opens and name in HIDDEN:
            following.until([closer])
        elif role := self._role(name):
            title = following.optional() if opens else None
            yield Piece(Kind.BEGIN if opens else Kind.END, role, token.offset, tuple(title or ()))
        elif not opens and name in ("itemize", "enumerate"):
            yield Piece(Kind.ITEM, name, token.offset)

    def _formula(self, opening: Token, closer: str) -> Iterator[Piece]:
        is_inline = opening.text in ("$", r"\(", r"\begin{math}")
        stack, taken, level = self._stack, list[Token](), 0
        texts: list[int] = []  # the levels at which a \text is open, where $ closes nothing
        is_closed = False
        while stack and not self._interrupts(stack[-1].text, closer):
            token = stack.pop()
            if token.text == closer[: 1 if closer == "$$" else None] and not (
                texts and "$" in closer
            ):
                if closer == "$$" and stack and stack[-1].text == "$":
                    stack.pop()
                is_closed = True
                break
            if token.text == "{" and taken and re.match(r"\\(text|[mh]box|tag)", taken[-1].text):
                texts.append(level)
            level += (token.text == "{") - (token.text == "}")
            texts = [opened for opened in texts if opened < level]
            taken.append(token)
        if not is_closed or level:
            fault = "has unbalanced braces" if is_closed else "is never closed"
            self._expansion.problems.append(Problem(opening.offset, f"This formula {fault}."))
        for comment in (token for token in taken if token.text.startswith(DIRECTIVE)):
            yield Piece(Kind.DIRECTIVE, comment.text.removeprefix(DIRECTIVE), comment.offset)
        kept = tuple(t for t in taken if t.text != PARAGRAPH and not t.text.startswith(DIRECTIVE))
        if is_closed or not is_inline:
            yield Piece(Kind.INLINE if is_inline else Kind.DISPLAY, closer, opening.offset, kept)

    def _interrupts(self, text: str, closer: str) -> bool:
        """Whether no formula can hold this, so that the one that is open was never closed."""
        if text == closer or text[0] != "\\":
            return False
        if found := _ENVIRONMENT.fullmatch(text):
            return is_display(found[2]) or found[2] == "document" or bool(self._role(found[2]))
        return text in (*HEADINGS, r"\[") or (text == PARAGRAPH and "end" not in closer)
