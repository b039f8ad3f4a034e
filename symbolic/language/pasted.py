"""Pasted Unicode, respelled in the plain language."""

import re
import unicodedata
from dataclasses import dataclass

from symbolic.language.notation import GREEK_CHARACTERS, LATEX_SPAN

SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏˣᵈᵖᵐᵗ", "0123456789+-()nikxdpmt", strict=True))
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ", "0123456789aehijklmnoprstx", strict=True))
INVISIBLE = "\u200b\u2060\u2061\ufeff\u00ad"

_SIGNS = {
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("·⋅×∗∙\u2062", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("→⟶", "->"),
    **dict.fromkeys("ᵀ⊤", ".T"),
    **dict.fromkeys(INVISIBLE, " "),
    **dict.fromkeys("⇒⟹", "=>"),
    "≠": "!=",
    "∼": "~",
    "∞": " oo ",
    "∧": " and ",
    "∨": " or ",
    "\u0302": "_hat",
    "\u0303": "_tilde",
    "\u0304": "_bar",
    "′": "_prime",
    "⋆": "_star",
}
_PIECE = re.compile(
    f"(?P<latex>{LATEX_SPAN})"
    rf"|(?P<raised>[{''.join(SUPERSCRIPTS)}]+)|(?P<lowered>[{''.join(SUBSCRIPTS)}]+)"
    rf"|(?P<star>(?<=[{''.join(GREEK_CHARACTERS)}])_\*)"
    r"|(?P<primes>(?<=[a-z])'+(?=\())|.",
    re.DOTALL,
)


@dataclass(frozen=True)
class Respelled:
    """The text to parse, and for each of its characters (and its end) the offset as typed."""

    text: str
    offsets: tuple[int, ...]


def plain_letter(character: str) -> str:
    """The ordinary form of a styled character: 𝑥 is x, and the micro sign is μ."""
    ordinary = unicodedata.normalize("NFKC", character)
    is_script = unicodedata.decomposition(character).startswith(("<super>", "<sub>"))
    return character if character == "ℓ" or is_script or len(ordinary) != 1 else ordinary


def respell(text: str) -> Respelled:
    """Respell everything outside LaTeX.

    >>> respell("λ₁² ≤ 2·π").text
    'lambda_1^(2) <= 2*pi'
    """
    pieces: list[str] = []
    offsets: list[int] = []
    for match in _PIECE.finditer(text):
        piece = _respell_piece(match)
        pieces.append(piece)
        start = match.start()
        offsets.extend(range(start, match.end()) if match["latex"] else [start] * len(piece))
    return Respelled("".join(pieces), (*offsets, len(text)))


def _respell_piece(match: re.Match[str]) -> str:
    piece = match[0]
    if match["star"]:
        return "_star "
    if match["primes"]:
        return "_prime" * len(piece)
    if match["latex"] or piece.isascii():
        return piece
    if match["raised"]:
        return "^(" + "".join(SUPERSCRIPTS[c] for c in piece) + ")"
    if match["lowered"]:
        return "_" + "".join(SUBSCRIPTS[c] for c in piece)
    if piece in _SIGNS:
        return _SIGNS[piece]
    if unicodedata.decomposition(piece).startswith("<fraction>"):
        return " (" + unicodedata.normalize("NFKC", piece).replace("⁄", "/") + ")"
    letter = plain_letter(piece)
    if letter not in GREEK_CHARACTERS:
        return letter
    # A Greek letter is a whole name: λx is a product without its sign, not a name lambdax.
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    is_apart = after.isalpha() and after not in {*SUBSCRIPTS, *SUPERSCRIPTS, *_SIGNS}
    return " " * before.isalnum() + GREEK_CHARACTERS[letter] + " " * is_apart
