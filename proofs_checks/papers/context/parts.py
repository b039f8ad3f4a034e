"""Hypotheses that hold for one part of a theorem or a proof, and may not hold for the next."""

import re
from collections.abc import Iterable, Sized
from dataclasses import replace

from proofs_checks.papers.context.facts import Fact, Life, Scopes
from proofs_checks.papers.context.lives import is_sort
from symbolic.documents.cues import Role, opens_a_part, opens_another_case
from symbolic.documents.nodes import head, is_term, operands
from symbolic.documents.pieces import Kind, Piece
from symbolic.documents.sentences import Sentence
from symbolic.documents.structure import HEADINGS
from symbolic.language.latex.tokens import spelling

_SPECIAL = re.compile(
    r"(?<!-)case(?!stud)|toy|warm-?up|(convex|realizable|noiseless|separable)setting"
)
_ADDING = frozenset({"addition", "additionally", "moreover", "further", "furthermore", "also"})


class Parts:
    """A hypothesis lapses at the next of the `steps`. What uses it then is conditional."""

    def __init__(self, steps: Sized) -> None:
        self._steps = steps
        self._cases: list[Fact] = []  # of the present item, or else of the environment
        self._late: list[Fact] = []  # supposed for a further conclusion
        self._special: dict[int, list[Fact]] = {}  # under a heading that names a case, by level
        self._near: set[Fact] = set()  # of this paragraph, or of this theorem and its proof
        self._is_item = self._has_concluded = self._is_late = self._is_choice = False

    def take(self, piece: Piece, role: str) -> None:
        if not role and piece.kind is not Kind.LABEL and piece.text != "proof":
            self._near = set()
        if piece.kind is Kind.HEADING:
            level = HEADINGS[piece.text]
            for inner in [own for own in self._special if own >= level]:
                self._lapse(self._special.pop(inner))
            if _SPECIAL.search(spelling(piece.tokens).lower()):
                self._special[level] = []
        if piece.kind is Kind.ITEM:
            self._next_item(role)
            self._is_item = piece.text == r"\item"
            self._is_choice &= self._is_item
        elif piece.kind in (Kind.HEADING, Kind.BEGIN, Kind.END):
            self._next_item(role)
            self._lapse(self._late)
            self._is_choice = False
            self._late, self._is_item, self._is_late = [], piece.text == r"\paragraph", False

    def begin(self, sentence: Sentence, scopes: Scopes) -> None:
        role, words = scopes.top.role, sentence.words
        is_other = opens_another_case(sentence)
        self._is_choice |= "one of the following" in sentence.text
        if role == "theorem":
            self._is_late = self._has_concluded and not _ADDING.isdisjoint(words)
            is_other |= (
                self._has_concluded and words[:1] in (["if"], ["when"]) and not self._is_late
            )
            self._lapse(f for f in self._cases if is_other and f.role is Role.CASE)
        elif is_other:
            self.end_case(scopes)
        elif words[:1] == ["case"]:
            scopes.end_case()
        if opens_a_part(sentence) and role in ("theorem", "proof"):
            self._next_item(role)
            self._is_item = True

    def take_anew(self, names: set[str], scopes: Scopes) -> None:
        """After "for all x", what an earlier part supposed of one x may be of another."""
        if not names:
            return

        def is_stale(fact: Fact) -> bool:
            terms = {head(term) for term in operands(fact.given.tree) if is_term(term)}
            subjects = {fact.subject} if fact.is_trait or fact.given.defines else terms
            is_supposed = (fact.role.is_given or fact.is_trait) and not is_sort(fact)
            is_own = fact in self._near or fact.is_comment
            return is_supposed and not is_own and bool(names & subjects - fact.general)

        stale = {f: replace(f, lapses_at=0) for f in scopes.top.facts if is_stale(f)}
        for frame in scopes.reached(Life.ENVIRONMENT if scopes.top.role else Life.PARAGRAPH):
            frame.facts = [stale.get(fact, fact) for fact in frame.facts]

    def end_case(self, scopes: Scopes) -> None:
        """The paragraph's case ends, or else what was last supposed."""
        if not scopes.end_case():
            self._lapse([f for f in self._cases if f.given.is_passing or f.role is Role.CASE][-1:])

    def note(self, fact: Fact, role: str, *, is_conclusion: bool) -> None:
        self._near.add(fact)
        self._has_concluded |= is_conclusion and not fact.is_trait
        is_named = fact.given.defines and len(fact.names) > 1
        is_supposed = (fact.role.is_given or fact.is_trait) and not (is_named or is_sort(fact))
        if self._special and is_supposed and role != "theorem":
            self._special[max(self._special)].append(fact)
        if fact.is_case and not is_sort(fact):
            self._cases.append(fact)
            self._late += [fact] * self._is_late

    def _next_item(self, role: str) -> None:
        """Items with no conclusion list hypotheses that hold together."""
        if self._is_item and (role == "proof" or self._has_concluded or self._is_choice):
            self._lapse(self._cases)
        self._cases, self._has_concluded = [], False

    def _lapse(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            fact.lapses_at = min(fact.lapses_at, len(self._steps))
