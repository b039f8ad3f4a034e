"""A whole LaTeX formula: its rows, and the "as n -> oo" that may end it."""

import re
from dataclasses import replace
from functools import partial

from symbolic.language.latex import conditions, quantifiers
from symbolic.language.latex.conditions import Approach
from symbolic.language.latex.cursor import Formula
from symbolic.language.latex.layout import arrange
from symbolic.language.latex.macros import Macros
from symbolic.language.latex.rows import statements, without_punctuation
from symbolic.language.latex.tokens import Tokens, split, tokenize
from symbolic.language.latex.values import ValueCursor
from symbolic.language.notation import Notation
from symbolic.language.tree import Chain, Logic, Node

_DELIMITER = re.compile(r"\$\$?|\\\(|\\\[|")


class LatexReader:
    """Reads the LaTeX parts of one text. A macro defined in one part holds in those after it."""

    def __init__(self, text: str, notation: Notation) -> None:
        self._formula, self._macros = Formula(text, notation), Macros(notation.macros)

    def read(self, start: int, end: int) -> Node:
        """The tree of the text from `start` to `end`, which includes the delimiters."""
        reader = self._reader(start, end)
        is_gathered = r"\begin{gather" in self._formula.text[start:end]
        rows = statements(reader.tokens, is_gathered=is_gathered) or [()]
        if len(rows) == 1:
            return quantifiers.quantified(reader, rows[0], partial(_statement, reader))
        return Logic("and", tuple(conditions.condition_of(reader, row) for row in rows))

    def tending(self, relation: Node, start: int, end: int) -> Node:
        r"""The relation as the variable tends to the point in a part such as $n \to \infty$."""
        reader = self._reader(start, end)
        return _asymptotic(reader, relation, _approach(reader, without_punctuation(reader.tokens)))

    def _reader(self, start: int, end: int) -> ValueCursor:
        text = self._formula.text
        delimiter = _DELIMITER.match(text, start, end)
        width = min(len(delimiter[0]), (end - start) // 2) if delimiter else 0
        tokens = self._macros.expand(tokenize(text, start + width, end - width), text)
        return ValueCursor(arrange(tokens, text), self._formula, end - width)


def _statement(reader: ValueCursor, tokens: Tokens) -> Node:
    tokens, tail = _split_approach(tokens)
    if tail is None:
        if conditions.is_approach(tokens):
            raise reader.place(tokens[0]).error(
                "It is not said what tends where.", r"Add, say, \text{ as } n \to \infty."
            )
        return conditions.statement_of(reader, tokens)
    if len(sides := split(tokens, r"\to")) == 2:
        body, limit = map(reader.value, sides)
        return Chain((_approach(reader, tail).limit_of(body), limit), ("==",))
    return _asymptotic(reader, conditions.statement_of(reader, tokens), _approach(reader, tail))


def _split_approach(tokens: Tokens) -> tuple[Tokens, Tokens | None]:
    r"""The statement, and the n \to \infty after "as", a comma, in brackets or on an arrow."""
    if len(tokens) > 1 and tokens[-1].text == "(" and conditions.is_approach(tokens[-1].inside):
        inside = tokens[-1].inside
        return without_punctuation(tokens[:-1]), inside[inside[0].text == r"\as" :]
    for index in reversed(range(len(tokens))):
        token, tail = tokens[index], tokens[index + 1 :]
        if token.text == r"\xrightarrow":
            labels = [t for t in tail[: 1 + (bool(tail) and tail[0].text == "[")] if t.closing]
            for label in labels:
                if conditions.is_approach(label.inside):
                    arrow = replace(token, text=r"\to")
                    return (*tokens[:index], arrow, *tail[len(labels) :]), label.inside
        elif token.text in (r"\as", r"\if", ",") and conditions.is_approach(tail):
            return without_punctuation(tokens[:index]), tail
    return tokens, None


def _approach(reader: ValueCursor, tokens: Tokens) -> Approach:
    since = len(reader.formula.mentions)
    approach = conditions.approach(reader, tokens)
    del reader.formula.mentions[since:]
    reader.check_indices(0, approach.variable.name)
    return approach


def _asymptotic(reader: ValueCursor, relation: Node, approach: Approach) -> Node:
    place = reader.place(reader.tokens[-1])
    if approach.from_left:
        raise place.error(
            "A rate is taken as its point is approached from the right.",
            "Put a - t for the variable, and let t tend to 0.",
        )
    return place.asymptotic(relation, approach.variable, approach.point)
