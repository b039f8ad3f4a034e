"""What a text's notation depends on, and the names of Greek letters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from symbolic.language.clues import Clues
from symbolic.language.tree import Node


@dataclass(frozen=True)
class Notation:
    """`model_names` are the names that the claim's model defines (none without a model).

    `macros` is LaTeX that holds the user's definitions, such as a paper's preamble.
    `abbreviations` are the names that the user defines; no usual notation overrides them.
    `functions` are the user's own, declared or defined by a let. The other sets hold the names of
    each sort, and `with_entries` the vectors and matrices whose subscripts are entries.
    `formulas` leads from eta to the let eta_t, and `last_indices` from the index of a sum that has
    no range to its end. `clues` is given while the sorts are still being inferred.
    `synonyms` are further names for the model's own, and `is_per_sample` its convention.
    In the families `model_entries`, a subscript picks an eigenvalue or a coefficient of the target.
    With `calligraphic_is_measured`, a calligraphic R is the risk on one draw.
    """

    model_names: frozenset[str] = frozenset()
    macros: str = ""
    abbreviations: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    matrices: frozenset[str] = frozenset()
    sequences: frozenset[str] = frozenset()
    with_entries: frozenset[str] = frozenset()
    formulas: Mapping[str, str] = field(default_factory=dict, hash=False)
    last_indices: Mapping[str, Node] = field(default_factory=dict, hash=False)
    synonyms: Mapping[str, str] = field(default_factory=dict, hash=False)
    model_entries: frozenset[str] = frozenset()
    calligraphic_is_measured: bool = False
    is_per_sample: bool = False
    clues: Clues | None = field(default=None, compare=False)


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

# Before a bracket these are functions, in a claim that has no other use for them.
USUAL_FUNCTIONS = {
    **dict.fromkeys(("sigma_max", "s_max"), "opnorm"),
    "lambda_max": "eigmax",
    "lambda_min": "eigmin",
    "psi": "digamma",
    "Phi": "Phi",
}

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
