"""Names as LaTeX: `beta_hat_1` is \\hat{\\beta}_{1}."""

import re

from symbolic.language.notation import ACCENTS, GREEK, Notation

_PLAIN_PART = re.compile(r"[A-Za-z0-9]+")
_USUAL = {
    "lam": r"\lambda",
    "s2": r"\sigma^{2}",
    "nu1": r"\nu_{1}",
    "nu2": r"\nu_{2}",
    "df1": r"\mathrm{df}_{1}",
    "df2": r"\mathrm{df}_{2}",
}


def name_latex(name: str, notation: Notation) -> str:
    r"""The name as a mathematician would set it, provided that reads back as the same name.

    >>> print(*(name_latex(name, Notation()) for name in ("lambda_star", "x_hat_1", "s2")))
    \lambda_{*} \hat{x}_{1} \mathit{s2}
    """
    if name in _USUAL and name in notation.model_names:
        return _USUAL[name]
    if name == "oo":
        return r"\infty"
    stem, *parts = name.split("_")
    if name == "e" or not all(map(_PLAIN_PART.fullmatch, (stem, *parts))):
        return _verbatim(name)
    is_upright = stem == "df" and parts and "df1" in notation.model_names
    text = _word(stem, r"\mathrm" if is_upright else r"\mathit")
    if parts[:1] == ["cal"] and re.fullmatch("[A-Z]", stem):
        text, parts = rf"\mathcal{{{stem}}}", parts[1:]
    while parts and parts[0] in ACCENTS:
        text = rf"\{parts.pop(0)}{{{text}}}"
    primes = ""
    while parts[-1:] == ["prime"]:
        parts, primes = parts[:-1], primes + "'"
    subscripts = ",".join("*" if part == "star" else _word(part, r"\mathrm") for part in parts)
    return f"{text}_{{{subscripts}}}{primes}" if parts else text + primes


def _word(word: str, font: str) -> str:
    if word in GREEK:
        return "\\" + word
    return word if len(word) == 1 or word.isdigit() else f"{font}{{{word}}}"


def _verbatim(name: str) -> str:
    """Any name at all. pdflatex cannot set most letters, so those are given by their code."""
    spelled = (c if c.isascii() else f"[{ord(c):X}]" for c in name)
    return r"\mathit{" + "".join(spelled).replace("_", r"\_") + "}"
