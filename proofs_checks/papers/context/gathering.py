"""One pass through a paper, which lists its steps and knows the facts in sight at each."""

from dataclasses import replace

from proofs_checks.papers.canonical import key
from proofs_checks.papers.context.facts import Fact, Life
from proofs_checks.papers.context.hints import note_shapes
from proofs_checks.papers.context.links import (
    Link,
    ends,
    givens_of,
    pairs,
)
from proofs_checks.papers.context.lives import is_shape, is_sort, life_of, replaced_by
from proofs_checks.papers.context.outline import Citable, Outline
from proofs_checks.papers.context.parts import Parts
from proofs_checks.papers.context.quantifiers import (
    INDEX_LETTER,
    chosen_in,
    generic_names,
    is_sure,
    members_in,
    particular_in,
    quantified_in,
    ranges_in,
    sets_in,
)
from proofs_checks.papers.context.reasons import REASON_WORDS, add_later_facts, explains
from proofs_checks.papers.tasks import Given
from symbolic.documents.cues import (
    Role,
    ends_its_case,
    has_unread_reason,
    is_conditional,
    justifies,
    roles,
)
from symbolic.documents.nodes import free, has_mean
from symbolic.documents.pieces import Kind, Piece
from symbolic.documents.sentences import Sentence, Side, Statement
from symbolic.documents.tidying import ORDERS_OF_MATRICES
from symbolic.documents.traits import stated
from symbolic.language.tree import Chain, Name


class Gathering:
    def __init__(self, parts: list[Sentence | Piece]) -> None:
        self.links: list[Link] = []
        self._outline = outline = Outline()
        self.labels, self.problems, self._scopes = outline.labels, outline.problems, outline.scopes
        self._last_side: Side | None = None
        self._last_facts: list[Fact] = []
        self._last_links: list[Link] = []
        self._last_chain = -1
        self._reason_for: list[Link] = []  # the first step that the present statement justifies
        self._ranges: list[Chain] = []  # these and the sets are the present sentence's
        self._sets: list[tuple[str, str]] = []
        self._members: list[tuple[str, str]] = []  # as after "Let h \in H."
        self._chosen: set[str] = set()  # as after "Let i be the best expert."
        self._is_sure = True  # until the paragraph has spoken of an event
        self._parts = Parts(self.links)
        for part in parts:
            if isinstance(part, Sentence):
                self._sentence(part)
                continue
            self._parts.take(part, self._scopes.top.role)
            outline.take(part)
            self._is_sure |= part.kind not in (Kind.LABEL, Kind.DIRECTIVE, Kind.ITEM)
            if part.kind in (Kind.HEADING, Kind.BEGIN, Kind.END, Kind.ITEM):
                self._last_side, self._last_links, self._members = None, [], []
                self._chosen = set()

    def _sentence(self, sentence: Sentence) -> None:
        if justifies(sentence):
            for fact in self._last_facts:
                fact.is_withdrawn |= fact.role is Role.ASSERTED
        scopes, first, is_back = self._scopes, len(self.links), explains(sentence)
        explained = [link for link in self._last_links if is_back and not link.inline]
        self._parts.begin(sentence, scopes)
        scopes.open(Life.SENTENCE)
        self._last_facts, self._last_chain = [], -1
        own, said = list(sets_in(sentence)), quantified_in(sentence)
        self._parts.take_anew({name for name in said if not INDEX_LETTER.fullmatch(name)}, scopes)
        self._chosen = self._chosen.difference(said) | chosen_in(sentence)
        self._ranges = list(ranges_in(sentence))
        self._sets = [*own, *((n, text) for n, text in self._members if n not in said)]
        for name, text in members_in(sentence):
            self._members = [*(m for m in self._members if m[0] != name), (name, text)]
        is_reason = bool(explained)
        for position, role in enumerate(roles(sentence)):
            statement = sentence.statements[position]
            is_reason |= self._last_chain >= 0 and not REASON_WORDS.isdisjoint(statement.before)
            is_reason &= statement.inline or statement.clause.is_beside
            self._reason_for = (explained or self.links[first:])[:1] if is_reason else []
            self._statement(sentence, position, role, said)
        for link in (*explained, *self.links[first:]):
            link.has_unread_reason |= has_unread_reason(sentence, link.tree)
        add_later_facts([*explained, *self.links[first:]], self._last_facts, sentence)
        self._last_links = self.links[first:] or explained
        scopes.close(Life.SENTENCE)
        self._is_sure &= is_sure(sentence)
        if ends_its_case(sentence):
            self._parts.end_case(scopes)

    def _statement(
        self, sentence: Sentence, position: int, role: Role, quantified: dict[str, bool]
    ) -> None:
        statement, frame, outline = sentence.statements[position], self._scopes.top, self._outline
        if frame.role in ("definition", "assumption", "algorithm") and not role.is_given:
            role = Role.SUPPOSED if frame.role == "assumption" else Role.INTRODUCED
        if not (statement.inline or statement.sides[0].tokens) and self._last_side:
            statement.sides[0] = self._last_side
        is_ordered = any(sign.text in ORDERS_OF_MATRICES for sign in statement.clause.relations)
        for side in (*statement.sides, *statement.others):
            note_shapes(side, outline.hints, is_ordered=is_ordered)
        links, facts = self._links(statement, role), list[Fact]()
        chain = links[0].chain if links else None
        # In a theorem, an equation for a new name is what is to be proved.
        seen = None if frame.role == "theorem" or "model" in frame.settings else outline.seen
        for link in links:
            givens = givens_of(link, statement, seen, quantified)
            facts += (Fact(g, link.sign.offset, link.role, link.number, chain) for g in givens)
        offset = next(
            (token.offset for token in statement.sides[0].tokens), statement.formula.offset
        )
        for tree in (*ends(links), *stated(sentence, position)):
            given = Given(tree, generic_names(tree, quantified))
            facts.append(Fact(given, offset, links[-1].role if links else role, None, chain))
        for fact in facts if role not in (Role.GOAL, Role.DENIED) else ():
            fact.is_reason, fact.after = bool(self._reason_for), self._last_chain
            fact.particular = particular_in(sentence) | self._chosen
            fact.general = frozenset(quantified)
            fact.is_sure = is_sure(sentence) and (self._is_sure or has_mean(fact.given.tree))
            if fact.role is Role.ASSERTED and not fact.is_trait:
                cases = (f for f in frame.facts if f.is_case and not is_sort(f))
                in_force = (f for f in cases if len(self.links) <= f.lapses_at)
                fact.under = tuple(f for f in in_force if f.names & fact.names)
            if fact.given.defines and is_conditional(sentence):
                fact.role = Role.CASE
            if fact.role is Role.CASE and frame.role != "theorem":
                fact.particular |= set(filter(INDEX_LETTER.fullmatch, fact.names))
            if frame.role == "proof" and fact.role in (Role.SUPPOSED, Role.CASE):
                fact.given = replace(fact.given, is_passing=True)
            moving = {*map(Name, fact.given.generic or free(fact.given.tree))}
            fact.given = replace(
                fact.given,
                ranges=tuple(r for r in self._ranges if moving.intersection(r.operands)),
                sets=tuple(s for s in self._sets if s[0] in free(fact.given.tree)),
            )
            self._add(fact, sentence, statement)
        for side in statement.sides if len(statement.sides) > 1 else ():
            outline.seen |= free(side.tree) if side.tree else set()
        if chain is not None and not role.is_given:
            self._last_chain = chain
        if not statement.inline and not statement.clause.is_beside:
            self._last_side = statement.sides[-1]

    def _links(self, statement: Statement, role: Role) -> list[Link]:
        frame, chain, outline = self._scopes.top, len(self.links), self._outline
        facts = frame.facts
        for step in self._reason_for:  # a reason is not proved from what it justifies
            facts = [f for f in facts if f.role.is_given or f.chain is None or f.chain < step.chain]
        for left, sign, right in pairs(statement):
            link = Link(len(self.links), chain, sign, left, right, statement.inline, role)
            link.chain_sides = tuple(key(side.tree) for side in statement.sides if side.tree)
            link.proving = (*frame.proving, *[outline.theorem] * (frame.role == "theorem"))
            link.facts, link.settings, link.hints = list(facts), frame.settings, outline.hints
            link.is_reason = bool(self._reason_for)
            self.links.append(link)
        return self.links[chain:]

    def _add(self, fact: Fact, sentence: Sentence, statement: Statement) -> None:
        frame = self._scopes.top
        is_conclusion = frame.role == "theorem" and not (fact.role.is_given or is_shape(fact))
        theorem = self._outline.theorem if is_conclusion or frame.role == "assumption" else None
        self._parts.note(fact, frame.role, is_conclusion=is_conclusion)
        if theorem:
            theorem.facts.append(fact)
        for label in statement.labels:
            self.labels.setdefault(label, Citable(theorem=theorem)).facts.append(fact)
        if not is_conclusion:
            life = life_of(fact, sentence, statement, frame)
            self._scopes.add(fact, life, replaced_by(fact, spared=self._last_facts))
            self._last_facts.append(fact)
