r"""Probabilities, indicators, and what the subscript of a mean says."""

import re
from typing import TYPE_CHECKING

from symbolic.language.latex import conditions, sets
from symbolic.language.latex.tokens import Token, Tokens, spelling, split
from symbolic.language.latex.vocabulary import FONTS_AND_TYPEFACES
from symbolic.language.tree import INDEX, Call, Name, Node, call, names, whole

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_INDICATOR = re.compile(r"\\(mathbb|mathbf|boldsymbol|bm)(1|\{1\})|\\mathbb(I|\{I\})")
_PROBABILITY = re.compile(r"\\Pr|P|\\[a-z]+(P|\{(P|Pr|Prob|prob)\})")


def bracket(token: Token) -> Token | None:
    r"""The bracket that the token is, or holds alone, as in \log{\left(x\right)}."""
    if token.text == "{" and len(token.inside) == 1:
        token = token.inside[0]
    is_pair = token.text + token.closing not in ("(]", "[)")
    return token if token.text in ("(", "[", r"\{") and is_pair else None


def of_event(reader: "ValueCursor") -> Node | None:
    """A probability or an indicator, if one comes next."""
    start, width = reader.index, 1 + reader.at(*FONTS_AND_TYPEFACES)
    sign = spelling([reader.peek(i) for i in range(width)])
    is_indicator = _INDICATOR.fullmatch(sign) or sign in ("1", r"\mathbf{I}")
    if not (is_indicator or _PROBABILITY.fullmatch(sign)):
        return None
    reader.index += width
    below = reader.argument() if reader.accept("_") else None
    inside = below if is_indicator and below else (reader.take(),)
    group = bracket(inside[0]) if len(inside) == 1 else None
    event = group.inside if group else inside if inside is below else ()
    if not conditions.has_relation(event):
        reader.index = start
        if sign == r"\Pr" or (_INDICATOR.fullmatch(sign) and "I" not in sign):
            raise reader.place().error(
                "An event is needed here.", r"Write it out as a relation, as in \Pr(X \ge t)."
            )
        return None
    condition = conditions.all_of(reader, event)
    if is_indicator:
        return call("cases", whole(1), condition, whole(0))
    return reader.scripted(taken_over(reader, call("prob", condition), below))


def taken_over(reader: "ValueCursor", mean: Node, below: Tokens | None) -> Node:
    r"""The mean, with a note of what its subscript names, as in \mathbb{E}_{x \sim D}."""
    if below is None:
        return mean
    if reader.notation.model_names:
        if not re.search(r"(?<![A-Za-z])X", spelling(below)):
            raise reader.place(below[0]).error(
                "A mean cannot take this subscript.",
                "It is over all that is random; drop the subscript.",
            )
        return mean
    over: set[str] = set()
    for part in conditions.listed(below):
        subjects = split(part, r"\sim")[0]
        while subjects and subjects[-1].text == ",":
            subjects = subjects[:-1]
        for subject in reader.values(subjects):
            is_term = isinstance(subject, Call) and subject.function == INDEX
            over |= names(subject) if not is_term else {f"one term of {min(names(subject))}"}
            stated = sets.law(reader.over(part[len(subjects) :]), subject)
            if stated and isinstance(subject, Name) and reader.notation.clues:
                reader.notation.clues.sorts.append(stated)
            if (law := spelling(part[len(subjects) :])) and reader.notation.clues:
                # x, y \sim D may be one draw of a pair, but x, x' \sim D are two draws.
                draw = (
                    min(names(subject), default="")
                    if "'" in spelling(subjects)
                    else spelling(subjects)
                )
                reader.notation.clues.drawn.add((draw, "" if stated else law))
    if reader.notation.clues:
        reader.notation.clues.means.append((mean, over))
    return mean
