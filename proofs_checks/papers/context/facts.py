"""Facts, and the scopes in which they hold."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from proofs_checks.papers.canonical import key
from proofs_checks.papers.tasks import Given
from symbolic.documents.cues import Role
from symbolic.documents.nodes import TRAIT, free, head, kind_of, shown
from symbolic.language.tree import Chain, children

_MOST_FACTS = 400  # in sight at one time, so that the work grows only as the paper does


@dataclass(eq=False)
class Fact:
    """`step` is the number of the step that states it, and `chain` that of its chain."""

    given: Given
    offset: int
    role: Role
    step: int | None = None
    chain: int | None = None
    is_reason: bool = False  # it follows "since" or the like
    after: int = -1  # the chain that was last claimed before it in its sentence
    particular: frozenset[str] = frozenset()  # the names after "for some", or of one case
    is_sure: bool = True  # and not only with some probability
    is_comment: bool = False
    is_withdrawn: bool = False
    general: frozenset[str] = frozenset()  # the names that its sentence has after "for all"
    under: tuple["Fact", ...] = ()  # the cases in which it was derived
    lapses_at: float = math.inf  # the first step that may lie outside its case

    @cached_property
    def is_trait(self) -> bool:
        return kind_of(self.given.tree) == TRAIT

    @cached_property
    def subject(self) -> str:
        return head(children(self.given.tree)[0])

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(free(self.given.tree).difference(self.given.generic))

    @cached_property
    def sides(self) -> frozenset[str]:
        tree = self.given.tree
        return frozenset(map(key, tree.operands if isinstance(tree, Chain) else (tree,)))

    @property
    def is_case(self) -> bool:
        return self.role in (Role.CASE, Role.SUPPOSED) and not self.is_comment

    def is_range_of(self, other: "Fact") -> bool:
        """Whether both bound one name after "for" or "if", and so may be different cases."""
        are_cases = {self.role, other.role} <= {Role.CASE, Role.RANGED}
        are_ranges = not (self.is_trait or other.is_trait) and len(self.names) == 1
        return are_cases and are_ranges and self.names == other.names

    @property
    def read_as(self) -> str:
        tree, generic = self.given.tree, self.given.generic
        if self.is_trait:
            return ": ".join(map(shown, children(tree))).removesuffix("()")
        return shown(tree) + f" for all {', '.join(generic)}" * bool(generic)


class Life(IntEnum):
    """How far a fact reaches. The first are the levels of headings, plus one."""

    DOCUMENT = 0
    CHAPTER = 1
    SECTION = 2
    SUBSECTION = 3
    ENVIRONMENT = 4
    PARAGRAPH = 5
    SENTENCE = 6


@dataclass
class Frame:
    """`facts` are all that are in sight. The other fields are inherited from outer frames too.

    `proving` holds the theorems whose proof this is, so that their conclusions are not used.
    """

    life: Life
    role: str = ""
    facts: list[Fact] = field(default_factory=list)
    proving: tuple[object, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)
    is_setup: bool = False


class Scopes:
    """A stack of frames. What an inner one adds or withdraws ends with it."""

    def __init__(self) -> None:
        self.frames = [Frame(Life.DOCUMENT, is_setup=True)]
        for life in (Life.CHAPTER, Life.SECTION, Life.SUBSECTION, Life.PARAGRAPH):
            self.open(life)

    @property
    def top(self) -> Frame:
        return self.frames[-1]

    def open(self, life: Life, role: str = "") -> Frame:
        top = self.top
        facts, settings = top.facts[-_MOST_FACTS:], dict(top.settings)
        self.frames.append(
            Frame(life, role or top.role, facts, top.proving, settings, top.is_setup)
        )
        return self.top

    def close(self, life: Life) -> None:
        """End the frames that reach no further than `life`."""
        while self.top.life >= life:
            self.frames.pop()

    def reached(self, life: Life) -> list[Frame]:
        """The innermost frame that reaches as far as `life`, and those within it."""
        start = max(index for index, frame in enumerate(self.frames) if frame.life <= life)
        return self.frames[start:]

    def end_case(self) -> bool:
        """Forget the paragraph's last case, if any, and the steps that were taken in it."""
        facts, lasting = self.top.facts, set(self.frames[-2].facts)
        cases = [f for f in facts if f not in lasting and f.role.is_given and not f.given.defines]
        if cases:
            later = facts[facts.index(cases[-1]) :]
            gone = {*cases, *(f for f in later if f.role is Role.ASSERTED and not f.is_trait)}
            for frame in self.frames:
                frame.facts = [fact for fact in frame.facts if fact not in gone]
        return bool(cases)

    def add(self, fact: Fact, life: Life, replaces: Callable[[Fact], bool]) -> None:
        gone = {old for old in self.top.facts if replaces(old)}
        for frame in self.reached(life):
            if gone:
                frame.facts = [old for old in frame.facts if old not in gone]
            frame.facts.append(fact)
