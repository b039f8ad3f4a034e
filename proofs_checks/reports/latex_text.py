"""Any text as LaTeX that pdflatex prints as that text."""

import unicodedata

from proofs_checks.reports.document import showable
from symbolic.language.notation import GREEK_CHARACTERS

_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
# Each word is a character, and then its command in mathematics.
_SYMBOLS = (
    "±pm ∓mp ×times ÷div ·cdot ⋅cdot ∘circ •bullet ⊗otimes ⊕oplus ⊙odot ∗ast √surd ∞infty "
    "≤le ≥ge ⩽le ⩾ge ≠ne ≈approx ∼sim ≃simeq ≅cong ≡equiv ≍asymp ∝propto ≪ll ≫gg ≲lesssim "
    "≳gtrsim ≺prec ≻succ ⪯preceq ⪰succeq ≼preccurlyeq ≽succcurlyeq ⊥perp ⊤top ∣mid ∥parallel "
    "→to ←gets ↔leftrightarrow ↦mapsto ↑uparrow ↓downarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow "
    "∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq ∪cup ∩cap ∖setminus ∅emptyset "
    "∀forall ∃exists ¬neg ∧wedge ∨vee ∑sum ∏prod ∫int ∂partial ∇nabla ∆Delta ℓell ℏhbar "
    "⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert ⋯cdots ✓checkmark □square ∎blacksquare "
    "§mathsection ¶mathparagraph †dagger ‡ddagger ςvarsigma υupsilon ΥUpsilon ιiota"
)
_REPLACED = {
    **{character: f"\\{character}" for character in "#$%&{}"},
    **{character: rf"\texttt{{\char{ord(character)}}}" for character in '\\^~_"`'},
    **{character: f"${character}$" for character in "<>|"},
    **{word[0]: f"$\\{word[1:]}$" for word in _SYMBOLS.split()},
    **{character: f"$\\{name}$" for character, name in GREEK_CHARACTERS.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{word[0]: f"\\{word[1:]}{{}}" for word in ("ßss", "øo", "ØO", "łl", "ŁL", "ıi", "…dots")},
    "[": "{[}",
    "]": "{]}",
    "-": "-{}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "⁄": "/",
    "°": r"$^\circ$",
    "′": "$'$",
    "’": "'",
    "‘": "`",
    "“": "``",
    "”": "''",
    "\n": " ",
    "\t": " ",
}
_SHIFTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def escape(text: str) -> str:
    r"""
    >>> print(escape("§2: x² at 5°"))
    $\mathsection$2: x\textsuperscript{2} at 5$^\circ$
    """
    return "".join(map(_character, unicodedata.normalize("NFC", showable(text))))


def _character(character: str) -> str:
    if character in _REPLACED or character.isascii():
        return _REPLACED.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    plain = unicodedata.normalize("NFKC", character)
    if "DOUBLE-STRUCK CAPITAL" in unicodedata.name(character, "") and plain.isascii():
        return rf"$\mathbb{{{plain}}}$"
    if plain != character:
        style = unicodedata.decomposition(character).partition(" ")[0]
        # Without the space, one and a half would read as 11/2.
        return rf"{_SHIFTS.get(style, ' ' * (style == '<fraction>'))}{{{escape(plain)}}}"
    return rf"\character{{{character}}}{{{ord(character):04X}}}"
