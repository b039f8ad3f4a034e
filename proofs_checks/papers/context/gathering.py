"""One pass through a paper, which lists its steps and knows the facts in sight at each."""

import re
from dataclasses import dataclass, field

from proofs_checks.papers.canonical import key
from proofs_checks.papers.context import directives
from proofs_checks.papers.context.facts import Fact, Life, Scopes
from proofs_checks.papers.context.hints import note_shapes
from proofs_checks.papers.context.links import (
    Link,
    definition,
    generic_names,
    pairs,
    quantified_in,
    settle_by_form,
)
from proofs_checks.papers.context.lives import life_of, replaced_by
from proofs_checks.papers.context.reasons import REASON_WORDS, add_later_facts, explains
from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Given, Shape
from symbolic.core.errors import InputError
from symbolic.documents.cues import Role, justifies, roles
from symbolic.documents.expansion import Problem
from symbolic.documents.nodes import free, head
from symbolic.documents.pieces import Kind, Piece, labels_in
from symbolic.documents.sentences import Sentence, Side, Statement
from symbolic.documents.structure import HEADINGS, REFERENCES
from symbolic.documents.tidying import COMPARISONS, DEFINED_BY, DEFINES, ORDERS_OF_MATRICES
from symbolic.documents.traits import stated, trait
from symbolic.language.latex.tokens import spelling
from symbolic.language.tree import Chain, Node, whole

_SETUP = re.compile(r"prelim|notation|setup|set-up|setting|assumption|problem|model|background")


@dataclass(eq=False)
class Citable:
    """What a label names: a display, or a theorem with the facts in sight at its end."""

    facts: list[Fact] = field(default_factory=list)
    context: list[Fact] = field(default_factory=list)
    theorem: "Citable | None" = None
    is_statement: bool = False


class Gathering:
    def __init__(self, parts: list[Sentence | Piece]) -> None:
        self.links: list[Link] = []
        self.labels: dict[str, Citable] = {}
        self.problems: list[Problem] = []
        self._scopes = Scopes()
        self._theorem: Citable | None = None  # the last that was stated
        self._seen: set[str] = set()
        self._hints: dict[str, Shape] = {}
        self._has_heading = False
        self._last_side: Side | None = None
        self._last_facts: list[Fact] = []
        self._last_links: list[Link] = []
        self._last_chain = -1
        self._reason_for: list[Link] = []  # the first step that the present statement justifies
        for part in parts:
            if isinstance(part, Sentence):
                self._sentence(part)
            else:
                self._structure(part)

    def _structure(self, piece: Piece) -> None:
        scopes = self._scopes
        if piece.kind is Kind.DIRECTIVE:
            return self._directive(piece)
        if piece.kind is Kind.LABEL:
            if self._theorem and scopes.top.role in ("theorem", "assumption", "definition"):
                self.labels.setdefault(piece.text, self._theorem)
            return None
        scopes.close(Life.PARAGRAPH)
        if piece.kind is Kind.HEADING and HEADINGS[piece.text] < 4:
            self._heading(piece)
        elif piece.kind is Kind.BEGIN:
            scopes.open(Life.ENVIRONMENT, piece.text)
            if piece.text == "proof":
                self._prove(labels_in(piece.tokens, REFERENCES), is_adjacent=not scopes.top.proving)
            elif piece.text in ("theorem", "assumption", "definition"):
                self._theorem = Citable(is_statement=True)
        elif piece.kind is Kind.END and scopes.top.life is Life.ENVIRONMENT:
            closed = scopes.frames.pop()
            if self._theorem and closed.role == "theorem":
                self._theorem.context = _supposed(
                    closed.facts, self._theorem, self._scopes.top.facts
                )
            elif closed.role == "proof":
                self._theorem = None
        if piece.kind is not Kind.PARAGRAPH:
            self._last_side, self._last_links = None, []
        scopes.open(Life.PARAGRAPH)
        return None

    def _heading(self, piece: Piece) -> None:
        level, title = min(HEADINGS[piece.text] + 1, 3), spelling(piece.tokens).lower()
        self._scopes.close(Life(level))
        self._has_heading = True
        for life in range(level, Life.ENVIRONMENT):
            frame = self._scopes.open(Life(life))
            is_inherited = frame.is_setup and level == Life.SUBSECTION
            frame.is_setup = is_inherited or bool(_SETUP.search(title))
            if life == level and "proof" in title:
                self._prove(labels_in(piece.tokens, REFERENCES), is_adjacent=False)
        if level <= Life.SECTION:
            self._hints = {} if level == Life.CHAPTER else dict(self._hints)
        if level == Life.CHAPTER:
            self._seen = set()

    def _prove(self, labels: list[str], *, is_adjacent: bool) -> None:
        """A proof sees what its theorem saw and supposed, and never what it concluded."""
        named = [self.labels[label] for label in labels if label in self.labels]
        is_next = self._theorem is not None and not labels and (is_adjacent or self._is_fresh())
        theorems = [self._theorem] if self._theorem and is_next else named
        frame = self._scopes.top
        frame.proving += (*theorems, *labels)
        for theorem in theorems[:1]:
            redefined = {fact.subject for fact in theorem.context if fact.given.defines}
            kept = [f for f in frame.facts if not (f.given.defines and f.subject in redefined)]
            frame.facts = (
                theorem.context if is_next else list(dict.fromkeys(kept + theorem.context))
            )
            frame.facts = list(frame.facts)

    def _is_fresh(self) -> bool:
        return self._theorem is not None and self._theorem not in self._scopes.top.proving

    def _directive(self, piece: Piece) -> None:
        life = Life.SECTION if self._has_heading else Life.DOCUMENT
        life = Life.ENVIRONMENT if self._scopes.top.role else life
        try:
            word, text = directives.split_directive(piece.text)
            if word in directives.SETTINGS:
                for frame in self._scopes.reached(life):
                    frame.settings[word] = text
                return
            in_model = "model" in self._scopes.top.settings
            for given in directives.givens_of(word, text, in_model=in_model):
                fact = Fact(given, piece.offset, Role.SUPPOSED, is_comment=True)
                self._scopes.add(fact, life, replaced_by(fact))
                self._seen |= fact.names
        except InputError as error:
            self.problems.append(Problem(piece.offset, f"This comment was left out. {error}"))

    def _sentence(self, sentence: Sentence) -> None:
        if justifies(sentence):
            for fact in self._last_facts:
                fact.is_withdrawn |= fact.role is Role.ASSERTED
        scopes, first, is_back = self._scopes, len(self.links), explains(sentence)
        explained = [link for link in self._last_links if is_back and not link.inline]
        scopes.open(Life.SENTENCE)
        self._last_facts, self._last_chain = [], -1
        quantified, is_reason = quantified_in(sentence), bool(explained)
        for position, role in enumerate(roles(sentence)):
            statement = sentence.statements[position]
            is_reason |= self._last_chain >= 0 and not REASON_WORDS.isdisjoint(statement.before)
            is_reason &= statement.inline or statement.clause.is_beside
            self._reason_for = (explained or self.links[first:])[:1] if is_reason else []
            self._statement(sentence, position, role, quantified)
        add_later_facts([*explained, *self.links[first:]], self._last_facts, sentence)
        self._last_links = self.links[first:] or explained
        scopes.close(Life.SENTENCE)

    def _statement(
        self, sentence: Sentence, position: int, role: Role, quantified: dict[str, bool]
    ) -> None:
        statement, frame = sentence.statements[position], self._scopes.top
        if frame.role in ("definition", "assumption", "algorithm") and not role.is_given:
            role = Role.SUPPOSED if frame.role == "assumption" else Role.INTRODUCED
        if not (statement.inline or statement.sides[0].tokens) and self._last_side:
            statement.sides[0] = self._last_side
        chain = len(self.links)
        sides = tuple(key(side.tree) for side in statement.sides if side.tree)
        for side in (*statement.sides, *statement.others):
            note_shapes(side, self._hints)
        found: list[tuple[Given, Link | None]] = []
        for left, sign, right in pairs(statement):
            link = Link(len(self.links), chain, sign, left, right, statement.inline, role)
            link.chain_sides, link.proving, link.hints = sides, frame.proving, self._hints
            link.facts, link.settings = list(frame.facts), frame.settings
            for justified in self._reason_for:  # a reason is not proved from what it justifies
                link.is_reason = True
                link.facts = [
                    f
                    for f in link.facts
                    if f.role.is_given or f.chain is None or f.chain < justified.chain
                ]
            if self._theorem and frame.role == "theorem":
                link.proving += (self._theorem,)
            self.links.append(link)
            found += ((given, link) for given in self._givens(link, statement, found, quantified))
        found += self._ends(statement, role, chain)
        found += (
            (Given(tree, generic_names(tree, quantified)), None)
            for tree in stated(sentence, position)
        )
        for given, link in found if role not in (Role.GOAL, Role.DENIED) else ():
            own_role = link.role if link else role
            offset = (
                link.sign.offset
                if link
                else (*statement.clause.relations, statement.formula)[0].offset
            )
            fact = Fact(
                given,
                offset,
                own_role,
                link.number if link else None,
                chain if len(self.links) > chain else None,
            )
            fact.is_reason, fact.after = bool(self._reason_for), self._last_chain
            self._add(fact, sentence, statement)
        for side in statement.sides if len(statement.sides) > 1 else ():
            self._seen |= free(side.tree) if side.tree else set()
        if len(self.links) > chain and not role.is_given:
            self._last_chain = chain
        if not statement.inline and not statement.clause.is_beside:
            self._last_side = statement.sides[-1]

    def _givens(
        self, link: Link, statement: Statement, earlier: list, quantified: dict[str, bool]
    ) -> list[Given]:
        """Give the step the status that needs no judging, and say what it makes known."""
        is_first = link.left is statement.sides[0]
        if "ignore" in link.settings:
            link.settle(Status.OPEN, "A comment asks that it be ignored.")
        settle_by_form(link, statement)
        tree = link.tree
        if tree is None or link.status is not None:
            return []
        is_new = head(tree.operands[0]) not in self._seen and "model" not in link.settings
        is_new &= self._scopes.top.role != "theorem"  # there it is what is to be proved
        if defined := definition(link, is_first=is_first, is_new=is_new):
            link.settle(Status.DEFINITION, f"It defines {head(defined.tree.operands[0])}.")
            link.role = link.role if link.role.is_given else Role.INTRODUCED
            return [defined]
        computes = not is_first and (link.role is Role.INTRODUCED or not statement.inline)
        if link.role.is_given and computes and statement.clause.relations[0].text in ("=", DEFINES):
            link.role = Role.ASSERTED
        elif link.role.is_given or link.sign.text in (DEFINES, DEFINED_BY):
            link.settle(Status.DEFINITION, "It is a hypothesis.")
        subjects = [tree.operands[0], *(o.tree for o in statement.others if o.tree and is_first)]
        trees = [Chain((subject, tree.operands[1]), tree.operators) for subject in subjects]
        if link.sign.text in ORDERS_OF_MATRICES:
            return [Given(found) for t in trees for found in _of_order(t)]
        return [Given(t, generic_names(t, quantified)) for t in trees]

    def _ends(
        self, statement: Statement, role: Role, chain: int
    ) -> list[tuple[Given, Link | None]]:
        """What a whole chain says of its first side and its last."""
        links = self.links[chain:]
        signs = {COMPARISONS.get(link.sign.text, "!=") for link in links} - {"=="}
        if len(links) < 2 or any(link.tree is None or link.status is Status.OPEN for link in links):
            return []
        if len({sign[0] for sign in signs}) > 1 or "!=" in signs or (role.is_given and signs):
            return []
        first, last = links[0].left.tree, links[-1].right.tree
        if first is None or last is None or links[-1].sign.text in ORDERS_OF_MATRICES:
            return []
        return [(Given(Chain((first, last), (min(signs, key=len, default="=="),))), None)]

    def _add(self, fact: Fact, sentence: Sentence, statement: Statement) -> None:
        frame = self._scopes.top
        life = life_of(fact, sentence, statement, frame)
        is_conclusion = frame.role == "theorem" and not (fact.role.is_given or fact.is_trait)
        theorem = self._theorem if is_conclusion or frame.role == "assumption" else None
        if theorem:
            theorem.facts.append(fact)
        for label in statement.labels:
            self.labels.setdefault(
                label, Citable(theorem=theorem if is_conclusion else None)
            ).facts.append(fact)
        if not is_conclusion:
            self._scopes.add(fact, life, replaced_by(fact, spared=self._last_facts))
            self._last_facts.append(fact)


def _supposed(facts: list[Fact], theorem: Citable, outer: list[Fact]) -> list[Fact]:
    """If no conclusion was made out, any relation between names may be it."""
    if theorem.facts:
        return facts
    return [f for f in facts if f in outer or f.is_trait or len(f.names) < 2 or f.given.defines]


def _of_order(tree: Chain) -> list[Node]:
    """A matrix that is above 0 is psd."""
    (sign,) = tree.operators
    low, high = tree.operands[:: 1 if sign[0] == "<" else -1]
    if low == whole(0) and head(high):
        return [trait(high, "psd" if "=" in sign else "pd")]
    return [
        *(trait(side, "symmetric") for side in tree.operands if head(side) not in ("", "I")),
        tree,
    ]
