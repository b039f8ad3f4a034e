"""What a text's notation depends on, and the names of Greek letters."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Notation:
    """`model_names` are the names that the claim's model defines (none without a model).

    `macros` is LaTeX that holds the user's definitions, such as a paper's preamble.
    `abbreviations` are the names that the user defines; no usual notation overrides them.
    `functions` are the user's own, declared or defined by a let.
    """

    model_names: frozenset[str] = frozenset()
    macros: str = ""
    abbreviations: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()


STANDARD = Notation()

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_VARIANT = "vartheta varpi varrho varsigma varphi ell"

# Each is both a name in plain text and, after a backslash, a LaTeX command.
GREEK = frozenset(f"{_SMALL} {_CAPITAL} {_VARIANT}".split())

GREEK_CHARACTERS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψω", _SMALL.split(), strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", _CAPITAL.split(), strict=True)),
    "ℓ": "ell",
}

# An accent or a font that makes a letter another symbol is a suffix of its name: \hat\beta is
# beta_hat, and \mathcal{L} is L_cal.
ACCENTS = ("hat", "tilde", "bar", "check", "breve", "dot", "ddot", "vec")
FONTS = {r"\mathcal": "cal", r"\mathscr": "scr", r"\mathfrak": "frak", r"\mathbb": "bb"}

# LaTeX inside plain text: between $ or $$ signs, \( \), \[ \], or a whole environment.
_MATH = r"(?:\\(?:text[a-z]*|mbox)\{[^{}]*\}|[^$])*+"
LATEX_SPAN = (
    rf"\$\${_MATH}\$\$|\${_MATH}\$|\\\(.*?\\\)|\\\[.*?(?<!\\)\\\]"
    r"|\\begin\{.*\\end\{[a-z]+\*?\}"
)

# Other spellings of a name in plain text.
SPELLINGS = {
    **dict.fromkeys(("inf", "infty", "infinity", "Infinity"), "oo"),
    "varepsilon": "epsilon",
}


def is_name(text: str) -> bool:
    """Whether the text, as it stands, is read as a symbol of that name."""
    is_reserved = text in ("and", "or", "as", "pi", "oo", *SPELLINGS)
    return text.isidentifier() and bool(re.fullmatch(r"[^\W\d_]\w*", text)) and not is_reserved
