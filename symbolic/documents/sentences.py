"""A document as sentences and marks of structure, with every side of every formula read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symbolic.core.errors import InputError
from symbolic.documents.clauses import Clause, clauses
from symbolic.documents.grouping import grouped
from symbolic.documents.habits import Habits
from symbolic.documents.pieces import Kind, Piece, labels_in
from symbolic.documents.structure import HEADINGS, REFERENCES
from symbolic.documents.terms import read_side
from symbolic.documents.tidying import tidied, typed
from symbolic.language.latex.tokens import Tokens
from symbolic.language.limits import MAX_LENGTH
from symbolic.language.tree import Node

_ABBREVIATION = re.compile(r"[a-z]|eqs?|eqn|thm|lem|sec|fig|def|prop|cf|resp|al|vs|iid|wrt|app")
_OPENING = re.compile(r"[A-Z]|(ii|iii|iv|b|c)$")  # a capital, or the mark of a part


@dataclass
class Side:
    """`tree` is None if it was not read, and `fault` then says why."""

    tokens: Tokens
    groups: Tokens = ()
    tree: Node | None = None
    fault: str = ""
    doubts: tuple[str, ...] = ()
    bold: frozenset[str] = frozenset()


@dataclass
class Statement:
    """A clause in its sentence. `before` and `after` are the words up to its neighbours."""

    clause: Clause
    formula: Piece
    sides: list[Side]
    others: list[Side]
    before: tuple[str, ...]
    after: tuple[str, ...] = ()

    @property
    def inline(self) -> bool:
        return self.formula.kind is Kind.INLINE

    @property
    def labels(self) -> list[str]:
        return labels_in(self.formula.tokens, (r"\label",))


@dataclass
class Sentence:
    habits: Habits
    statements: list[Statement] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)  # the words since the last statement
    text: str = ""  # its words, and its formulas between dollar signs

    def add_word(self, word: str) -> None:
        self.words.append(word)
        self.pending.append(word)

    def add_formula(self, formula: Piece) -> None:
        self.references += labels_in(formula.tokens, REFERENCES)
        tokens = formula.tokens[:MAX_LENGTH]
        self.text += f" ${typed(tidied(tokens))}$" if formula.kind is Kind.INLINE else " $$"
        whole = self.habits.whole or self.habits
        for clause in clauses(_in_base_two(tokens) if whole.has_base_two else tokens):
            for word in clause.words:
                self.add_word(word)
            self.end()
            sides, others = ([Side(t) for t in part] for part in (clause.sides, clause.others))
            self.statements.append(Statement(clause, formula, sides, others, tuple(self.pending)))
            self.pending = []
            signs = [sign.text for sign in clause.relations] or [""]
            for side, sign in zip((*sides, *others), (*signs, *signs[-1:] * 99), strict=False):
                self._group(side, sign)
            if signs in ([r"\subset"], [r"\subseteq"]):
                for habits in (self.habits, whole):
                    habits.spaces[typed(sides[0].groups)] = sides[1].groups

    def end(self) -> None:
        if self.statements:
            self.statements[-1].after = tuple(self.pending)

    def _group(self, side: Side, relation: str) -> None:
        try:
            side.groups = grouped(side.tokens)
            self.habits.note_side(side.groups, relation)
        except InputError as error:
            side.fault = error.rule

    def read(self) -> None:
        for statement in self.statements:
            for side in (*statement.sides, *statement.others):
                if not side.fault:
                    _read(side, self.habits)


def _in_base_two(tokens: Tokens) -> Tokens:
    found = []
    for token, following in zip(tokens, (*tokens[1:], *tokens[-1:]), strict=True):
        is_bare = token.text == r"\log" and following.text != "_"
        found += [token, *(replace(token, text=text) for text in "_{2}" * is_bare)]
    return tuple(found)


def _read(side: Side, habits: Habits) -> None:
    side.fault = "It is nested too deeply."
    with suppress(RecursionError):
        try:
            side.tree, reading = read_side(side.groups, habits)
        except InputError as error:
            side.fault = error.rule
        else:
            side.fault, side.doubts = "", tuple(dict.fromkeys(reading.doubts))
            side.bold = frozenset(reading.bold)


def sentences(pieces: list[Piece]) -> list[Sentence | Piece]:
    """Habits are gathered from the whole document before any side is read."""
    found = list(_gathered(pieces))
    for sentence in found:
        if isinstance(sentence, Sentence):
            sentence.read()
    return found


def _gathered(pieces: list[Piece]) -> Iterator[Sentence | Piece]:
    whole = Habits()
    sentence = Sentence(Habits(whole))
    for piece, following in zip(pieces, (*pieces[1:], None), strict=False):
        goes_on = following is not None and following.kind is Kind.WORD
        goes_on = goes_on and following is not None and not _OPENING.match(following.text)
        ends = False
        if piece.kind is Kind.WORD and piece.text in ".?":
            is_short = bool(sentence.pending and _ABBREVIATION.fullmatch(sentence.pending[-1]))
            ends = not (is_short or goes_on)
        elif piece.kind is Kind.WORD:
            sentence.add_word(piece.text.lower())
            sentence.text += f" {piece.text.lower()}"
        elif piece.kind is Kind.REFERENCE:
            sentence.references.append(piece.text)
            sentence.add_word("ref")
        elif piece.kind in (Kind.INLINE, Kind.DISPLAY):
            sentence.add_formula(piece)
            last = [
                token.text for token in tidied(piece.tokens[-30:]) if token.text not in "&\\\\}"
            ]
            has_stop = last[-1:] == ["."] and last[-2:-1] != [r"\right"]
            is_word = following is not None and following.kind is Kind.WORD
            ends = not goes_on and (has_stop or (piece.kind is Kind.DISPLAY and is_word))
        elif piece.kind is Kind.DIRECTIVE and sentence.statements:
            ends = True  # it says nothing of the formulas before it
        elif piece.kind in (Kind.LABEL, Kind.DIRECTIVE):
            yield piece
        else:
            # A blank line beside a display seldom ends a sentence.
            is_display = following is not None and following.kind is Kind.DISPLAY
            if piece.kind is Kind.PARAGRAPH and sentence.words and (goes_on or is_display):
                continue
            ends = True
        if ends or following is None:
            sentence.end()
            sentence.habits.note_sentence(sentence.text)
            if sentence.words or sentence.statements:
                yield sentence
            is_new = piece.kind is Kind.HEADING and HEADINGS[piece.text] <= 1
            sentence = Sentence(sentence.habits.of_next_section() if is_new else sentence.habits)
            if ends and piece.kind.value >= Kind.DIRECTIVE.value:
                yield piece
