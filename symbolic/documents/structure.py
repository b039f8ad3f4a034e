"""The commands and environments that give a document its structure."""

import re

HEADINGS = {
    r"\part": 0,
    r"\chapter": 0,
    r"\section": 1,
    r"\subsection": 2,
    r"\subsubsection": 3,
    r"\paragraph": 4,
}
REFERENCES = (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\vref", r"\pref")
# Environments with no mathematics to check.
HIDDEN = ("tikzpicture", "tikzcd", "picture", "pspicture", "thebibliography", "axis")

# Styles redefine these for their looks alone.
FIXED_COMMANDS = frozenset(
    {
        *HEADINGS,
        *REFERENCES,
        *(r"\begin", r"\end", r"\input", r"\include", r"\label", r"\item", r"\par", r"\\"),
        *(r"\[", r"\]", r"\left", r"\right", r"\frac", r"\cite", r"\citep", r"\citet", r"\tag"),
        *(r"\footnote", r"\caption", r"\maketitle", r"\appendix", r"\newtheorem", r"\text"),
        *(r"\small", r"\footnotesize", r"\scriptsize", r"\tiny", r"\normalsize", r"\large"),
    }
)

_DISPLAY = re.compile(
    r"(equation|(fl|x)?align(at)?|gather|multline|(IEEE)?eqnarray|displaymath|dmath|empheq)\*?"
)
_ROLES = {
    "proof": r"proof|^pf$",
    "assumption": r"assum|^ass$|^asm|hypothes|condition",
    "definition": r"^def|notation|^dfn",
    "theorem": r"theo|thm|^lem|^prop|^cor|claim|^fact|observ|conjec|restatable",
    "remark": r"^rem|^rmk|^exa|^exe|^ex$|problem|question|solution|^note$|figure|table|abstract",
    "algorithm": r"^algorithm",
}


def is_display(environment: str) -> bool:
    return bool(_DISPLAY.fullmatch(environment))


def role_of(name: str) -> str:
    """What an environment is, by its name or title. The empty text if it only shapes the page."""
    return next((role for role, mark in _ROLES.items() if re.search(mark, name.lower())), "")
