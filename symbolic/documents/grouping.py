"""A side's tokens in groups, with bare bars paired as a reader of the page pairs them."""

from dataclasses import replace
from itertools import pairwise

from symbolic.documents.tidying import RELATIONS
from symbolic.language.latex.layout import arrange
from symbolic.language.latex.tokens import Token, Tokens

_PAIRED = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
_BEFORE_AN_OPERAND = frozenset({*RELATIONS, "+", "-", "/", ",", r"\cdot", r"\times", "|", r"\|"})
_BREAKS = ("&", "\\\\", r"\quad", "$")


def grouped(tokens: Tokens) -> Tokens:
    """Raises `InputError` if brackets do not match."""
    return _with_bars(arrange(_without_breaks(tokens), ""))


def _without_breaks(tokens: Tokens) -> list[Token]:
    r"""A bracket that runs over a line break is closed by \right. and opened again by \left."""
    kept: list[Token] = []
    level, follows_middle = 0, False
    has_point = any(a.text == "|" and b.text == "_" for a, b in pairwise(tokens))
    for token in tokens:
        level += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        last = kept[-1].text if kept else ""
        if token.text == "." and (last == r"\right" or (last == r"\left" and not has_point)):
            kept.pop()
        elif token.text == "|" == last and token.offset == kept[-1].offset + 1 and not token.gap:
            kept[-1] = replace(token, text=r"\|", offset=-2)
        elif (token.text == "|" == last and token.expanded and not token.gap) or (
            token.text == "|" == last and follows_middle
        ):
            kept[-1] = replace(token, text=r"\|")
        elif token.text != r"\middle" and (level or token.text not in _BREAKS):
            kept.append(token)
        follows_middle = token.text == r"\middle"
    return kept


def _with_bars(tokens: Tokens) -> Tokens:
    tokens = tuple(replace(t, inside=_with_bars(t.inside)) if t.inside else t for t in tokens)
    levels: list[list[Token]] = [[]]
    opened: list[Token] = []
    for token in tokens:
        level = levels[-1]
        if token.text not in _PAIRED:
            level.append(token)
        elif opened and opened[-1].text == token.text and _ends_an_operand(level):
            text, closing = _PAIRED[token.text]
            group = replace(opened.pop(), text=text, inside=tuple(levels.pop()), closing=closing)
            levels[-1].append(group)
        else:
            opened.append(token)
            levels.append([])
    # A bar without a partner, as in p(x | y), stays.
    return (
        *levels[0],
        *(t for bar, rest in zip(opened, levels[1:], strict=True) for t in (bar, *rest)),
    )


def _ends_an_operand(level: list[Token]) -> bool:
    is_script = len(level) > 1 and level[-2].text in ("^", "_")
    return bool(level) and (is_script or level[-1].text not in _BEFORE_AN_OPERAND)
