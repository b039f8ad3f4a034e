"""TeX's tokens: a command, or a single character. So x^23 is x^2 times 3, as TeX sets it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from symbolic.language.notation import GREEK_CHARACTERS
from symbolic.language.pasted import INVISIBLE, SUBSCRIPTS, SUPERSCRIPTS, plain_letter


class Spacing(IntEnum):
    """What stands before a token."""

    NONE = 0
    BLANK = 1  # white space, which TeX ignores
    SPACE = 2  # a command such as \, that the reader of the page can see


@dataclass(frozen=True)
class Token:
    """One token, or once brackets are matched a whole group: `text`, `inside`, `closing`.

    `offset` is its place in the user's text, or that of the macro it was `expanded` from.
    """

    text: str
    offset: int
    gap: Spacing = Spacing.NONE
    expanded: bool = False
    inside: tuple["Token", ...] = ()
    closing: str = ""

    @property
    def is_letter(self) -> bool:
        return len(self.text) == 1 and unicodedata.category(self.text) in ("Lu", "Ll", "Lo")

    @property
    def is_digit(self) -> bool:
        return len(self.text) == 1 and self.text in "0123456789"


Tokens = tuple[Token, ...]

_PASTED = {
    **{character: "\\" + name for character, name in GREEK_CHARACTERS.items()},
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("·⋅", r"\cdot"),
    "≤": r"\le",
    "≥": r"\ge",
    "⩽": r"\le",
    "⩾": r"\ge",
    "≠": r"\ne",
    "∼": r"\sim",
    "≲": r"\lesssim",
    "≳": r"\gtrsim",
    "≍": r"\asymp",
    "≈": r"\approx",
    "∈": r"\in",
    "⪯": r"\preceq",
    "⪰": r"\succeq",
    "≺": r"\prec",
    "≻": r"\succ",
    "∇": r"\nabla",
    "∀": r"\forall",
    "⇒": r"\implies",
    "†": r"\dagger",
    "×": r"\times",
    "∞": r"\infty",
    "→": r"\to",
    "⊤": r"\top",
    "∂": r"\partial",
    "′": "'",
    "∑": r"\sum",
    "∏": r"\prod",
    "∫": r"\int",
    "‖": r"\|",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "∗": "*",
}
# A % is a comment only if its line ends: on the last line it would hide part of the formula.
_TOKEN = re.compile(
    rf"(?P<blank>[\s{INVISIBLE}]+|%[^\n]*\n)|\\[A-Za-z]+|\\."
    rf"|(?P<raised>[{''.join(SUPERSCRIPTS)}]+)|(?P<lowered>[{''.join(SUBSCRIPTS)}]+)|.",
    re.DOTALL,
)


def tokenize(text: str, start: int, end: int) -> Iterator[Token]:
    gap = Spacing.NONE
    for match in _TOKEN.finditer(text, start, end):
        if match["blank"]:
            gap = Spacing.BLANK
            continue
        for piece in _pieces(match):
            yield Token(piece, match.start(), gap)
            gap = Spacing.NONE


def _pieces(match: re.Match[str]) -> list[str]:
    piece = match[0]
    if match["raised"]:
        return ["^", "{", *(SUPERSCRIPTS[c] for c in piece), "}"]
    if match["lowered"]:
        return ["_", "{", *(SUBSCRIPTS[c] for c in piece), "}"]
    if piece.startswith("\\"):
        return [r"\ " if piece[1:].isspace() else piece]
    return [_PASTED.get(plain_letter(piece), plain_letter(piece))]


def spelling(tokens: Sequence[Token]) -> str:
    """The tokens' own characters, without blanks."""
    return "".join(token.text + spelling(token.inside) + token.closing for token in tokens)


def split(tokens: Tokens, separator: str) -> list[Tokens]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return [tuple(part) for part in parts]


def pop_argument(stack: list[Token], opening: str = "{", closing: str = "}") -> list[Token] | None:
    """Take a macro's argument off unmatched tokens, kept in reverse. None if there is none."""
    if not stack or stack[-1].text == closing:
        return None
    if stack[-1].text != opening:
        return [stack.pop()]
    taken, level = [stack.pop()], 1
    while stack and level:
        taken.append(stack.pop())
        level += {opening: 1, closing: -1}.get(taken[-1].text, 0)
    return None if level else taken[1:-1]
