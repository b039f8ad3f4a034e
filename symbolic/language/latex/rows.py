"""The rows of a display such as `align`, as statements."""

import re

from symbolic.language.latex.tokens import Token, Tokens, spelling, split
from symbolic.language.latex.vocabulary import ANY_RELATION, OPERATORS, SIGNS

_WORDS = (r"\as", r"\forall", r"\implies")
_PUNCTUATION = (",", ".", ";")
# A reason given beside a step. Other text, such as "if x > 0", is part of the statement.
_REMARK = re.compile(r"\(\\text\{.*\)|\\text\{(\(.*\)\}|([Bb]y|since|because|using|from).*)")
_CONDITION = re.compile(
    r"[({]*\\text\{\(?(if|for(?!mula)|when|where|assum(e|ing)|suppos|provided|given|unless|only"
    r"|valid|holds|\$[^$]*([<>]|\\([lgn]e|in)))"
)


def without_punctuation(tokens: Tokens) -> Tokens:
    end = len(tokens)
    while end and tokens[end - 1].text in (*_PUNCTUATION, "&"):
        end -= 1
    return tokens[:end]


def statements(tokens: Tokens, *, is_gathered: bool = False) -> list[Tokens]:
    """The rows, joined wherever one continues the row before it."""
    found: list[list[Token]] = []
    for whole_row in split(tokens, "\\\\"):
        row = without_punctuation(_without_remark(without_punctuation(whole_row)))
        if cells := _without_tabs(row):
            if found and _continues(found[-1], row, cells[0], is_gathered):
                found[-1] += cells
            else:
                found.append(cells)
    return [tuple(statement) for statement in found]


def unbroken(tokens: Tokens) -> Tokens:
    """The inside of a bracket, without the line breaks that stand beside operators."""
    if all(token.text != "\\\\" for token in tokens):
        return tokens
    joined = statements(tokens)
    return joined[0] if len(joined) == 1 else tokens


def _without_remark(row: Tokens) -> Tokens:
    for index, token in enumerate(row):
        is_set_apart = index > 0 and (token.gap or row[index - 1].text == "&")
        if token.text in (r"\text", "(") and is_set_apart:
            opening = spelling(row[index : index + 2])
            is_last = index + 1 + (token.text != "(") == len(row)
            is_reason = _REMARK.fullmatch(opening) and not _CONDITION.match(opening)
            if is_reason and (is_last or row[index - 1].text == "&"):
                return row[:index] if is_last or _is_prose(row[index:]) else row
    return row


def _is_prose(tokens: Tokens) -> bool:
    return tokens[0].text == r"\text" and all(token.text != "&" for token in tokens)


def _without_tabs(row: Tokens) -> list[Token]:
    """An & between two operands stays, to be refused: it parts two formulas."""
    cells: list[Token] = []
    for token, following in zip(row, (*row[1:], None), strict=False):
        beside = {cells[-1].text if cells else "=", following.text if following else "="}
        if token.text != "&" or not beside & {*OPERATORS, *_WORDS, "&", ","}:
            cells.append(token)
    return cells


def _continues(before: list[Token], row: Tokens, first: Token, is_gathered: bool) -> bool:
    if before[-1].text in OPERATORS:
        return True
    if first.text in SIGNS:
        # "-c &= d" is a new equation, but "&- c" carries on the right side of the last.
        has_left_side = row[0].text != "&" and any(token.text == "&" for token in row)
        if is_gathered and first.text == "-":  # no & shows where its left side is
            has_left_side = any(token.text in ANY_RELATION for token in row)
        return not (has_left_side and any(token.text in ANY_RELATION for token in before))
    return first.text in (*OPERATORS, *_WORDS)
