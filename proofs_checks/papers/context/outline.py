"""Where a reader stands in a paper: its sections, theorems, proofs, labels and comments."""

import re
from dataclasses import dataclass, field

from proofs_checks.papers.context import directives
from proofs_checks.papers.context.facts import Fact, Life, Scopes
from proofs_checks.papers.context.lives import replaced_by
from proofs_checks.papers.tasks import Shape
from symbolic.core.errors import InputError
from symbolic.documents.cues import Role
from symbolic.documents.expansion import Problem
from symbolic.documents.pieces import Kind, Piece, labels_in
from symbolic.documents.structure import HEADINGS, REFERENCES
from symbolic.language.latex.tokens import spelling

_SETUP = re.compile(r"prelim|notation|setup|set-up|setting|assumption|problem|model|background")


@dataclass(eq=False)
class Citable:
    """What a label names: a display, or a theorem with the facts in sight at its end."""

    facts: list[Fact] = field(default_factory=list)
    context: list[Fact] = field(default_factory=list)
    theorem: "Citable | None" = None
    is_statement: bool = False


class Outline:
    """`seen` are the names that a relation has mentioned, and `hints` their likely shapes."""

    def __init__(self) -> None:
        self.scopes = Scopes()
        self.labels: dict[str, Citable] = {}
        self.problems: list[Problem] = []
        self.theorem: Citable | None = None  # the last that was stated
        self.seen: set[str] = set()
        self.hints: dict[str, Shape] = {}
        self._has_heading = False

    def take(self, piece: Piece) -> None:
        scopes = self.scopes
        if piece.kind is Kind.DIRECTIVE:
            return self._directive(piece)
        if piece.kind is Kind.LABEL:
            if self.theorem and scopes.top.role in ("theorem", "assumption", "definition"):
                self.labels.setdefault(piece.text, self.theorem)
            return None
        scopes.close(Life.PARAGRAPH)
        if piece.kind is Kind.HEADING and HEADINGS[piece.text] < 4:
            self._heading(piece)
        elif piece.kind is Kind.BEGIN:
            scopes.open(Life.ENVIRONMENT, piece.text)
            if piece.text == "proof":
                self._prove(labels_in(piece.tokens, REFERENCES), is_environment=True)
            elif piece.text in ("theorem", "assumption", "definition"):
                self.theorem = Citable(is_statement=True)
        elif piece.kind is Kind.END and scopes.top.life is Life.ENVIRONMENT:
            closed = scopes.frames.pop()
            if self.theorem and closed.role == "theorem":
                self.theorem.context = _supposed(closed.facts, self.theorem, self.scopes.top.facts)
            elif closed.role == "proof":
                self.theorem = None
        scopes.open(Life.PARAGRAPH)
        return None

    def _heading(self, piece: Piece) -> None:
        level, title = min(HEADINGS[piece.text] + 1, 3), spelling(piece.tokens).lower()
        self.scopes.close(Life(level))
        self._has_heading = True
        for life in range(level, Life.ENVIRONMENT):
            frame = self.scopes.open(Life(life))
            is_inherited = frame.is_setup and level == Life.SUBSECTION
            frame.is_setup = is_inherited or bool(_SETUP.search(title))
            if life == level and "proof" in title:
                self._prove(labels_in(piece.tokens, REFERENCES), is_environment=False)
        if level <= Life.SECTION:
            self.hints = {} if level == Life.CHAPTER else dict(self.hints)
        if level == Life.CHAPTER:
            self.seen = set()

    def _prove(self, labels: list[str], *, is_environment: bool) -> None:
        """A proof sees what its theorem saw and supposed, and never what it concluded."""
        named = [self.labels[label] for label in labels if label in self.labels]
        is_next = is_environment and self.theorem is not None and not labels
        theorems = [self.theorem] if self.theorem and is_next else named
        frame = self.scopes.top
        frame.proving += (*theorems, *labels)
        for theorem in theorems[:1]:
            redefined = {fact.subject for fact in theorem.context if fact.given.defines}
            kept = [f for f in frame.facts if not (f.given.defines and f.subject in redefined)]
            frame.facts = (
                theorem.context if is_next else list(dict.fromkeys(kept + theorem.context))
            )
            frame.facts = list(frame.facts)

    def _directive(self, piece: Piece) -> None:
        life = Life.SECTION if self._has_heading else Life.DOCUMENT
        life = Life.ENVIRONMENT if self.scopes.top.role else life
        try:
            word, text = directives.split_directive(piece.text)
            if word in directives.SETTINGS:
                for frame in self.scopes.reached(life):
                    frame.settings[word] = text
                return
            in_model = "model" in self.scopes.top.settings
            for given in directives.givens_of(word, text, in_model=in_model):
                fact = Fact(given, piece.offset, Role.SUPPOSED, is_comment=True)
                self.scopes.add(fact, life, replaced_by(fact))
                self.seen |= fact.names
        except InputError as error:
            self.problems.append(Problem(piece.offset, f"This comment was left out. {error}"))


def _supposed(facts: list[Fact], theorem: Citable, outer: list[Fact]) -> list[Fact]:
    """If no conclusion was made out, any relation between names may be it."""
    if theorem.facts:
        return facts
    return [f for f in facts if f in outer or f.is_trait or len(f.names) < 2 or f.given.defines]
