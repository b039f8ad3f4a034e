"""How long a fact holds, and which older facts it puts out of force."""

import re
from collections.abc import Callable, Container

from proofs_checks.papers.canonical import key
from proofs_checks.papers.context.facts import Fact, Frame, Life
from symbolic.documents.cues import Role
from symbolic.documents.nodes import ANY, COMPLEX, free, kind_of
from symbolic.documents.sentences import Sentence, Statement
from symbolic.language.declarations import LAWS
from symbolic.language.tree import Name, Node, children

_PASSING = frozenset(
    {"example", "instance", "say", "case", "base", "first", "contradiction", "induction", "moment"}
)
_SHAPES = ("vector", "matrix", "scalar")
_SORTS = (*_SHAPES, "integer", "random", COMPLEX, ANY)


def _trait(fact: Fact) -> str:
    return kind_of(children(fact.given.tree)[1]) if fact.is_trait else ""


def is_shape(fact: Fact) -> bool:
    return _trait(fact) in _SHAPES


def is_sort(fact: Fact) -> bool:
    """Whether it only says what kind of thing a name is, which no case changes."""
    return _trait(fact) in _SORTS


def life_of(fact: Fact, sentence: Sentence, statement: Statement, frame: Frame) -> Life:
    role, words = fact.role, set(sentence.words)
    is_equation = getattr(fact.given.tree, "operators", ()) == ("==",)
    is_value = fact.given.defines or (is_equation and role is Role.RANGED)
    is_value = is_value and not free(children(fact.given.tree)[1])
    if frame.role in ("assumption", "definition", "algorithm"):
        is_standing = frame.role == "assumption" and role is not Role.CASE
        is_named = fact.given.defines and not is_value and role is not Role.CASE
        return Life.CHAPTER if is_standing or is_named else Life.ENVIRONMENT
    if frame.role == "theorem":
        return Life.ENVIRONMENT
    is_range = role is Role.RANGED and statement.inline and len(fact.names) == 1 and not is_value
    is_standing = is_range and bool(frame.role or frame.is_setup or words & {"define", "let"})
    if re.search(r"\b(e g( ,)?|such as)$", " ".join(statement.before)) and role.is_given:
        return Life.SENTENCE
    if role is Role.CASE and fact.given.defines and not is_value:
        return Life.PARAGRAPH
    if role in (Role.CASE, Role.RANGED) and not (fact.is_trait or is_standing):
        is_opening = (frame.role == "proof" or is_range) and statement.inline and not is_value
        return Life.PARAGRAPH if is_opening else Life.SENTENCE
    if (is_value and words & _PASSING) or _is_passing_value(fact, statement):
        return Life.SENTENCE
    if fact.is_trait and (role is Role.CASE or "example" in words) and not is_sort(fact):
        return Life.PARAGRAPH
    if (words & _PASSING and role.is_given) or (is_value and not frame.role and not frame.is_setup):
        return Life.PARAGRAPH
    if frame.role:
        return Life.ENVIRONMENT
    if not (role.is_given or fact.is_trait):
        return Life.PARAGRAPH if statement.inline else Life.SUBSECTION
    if "this subsection" in sentence.text:
        return Life.SUBSECTION
    is_named = fact.given.defines and not is_value and not statement.inline
    return Life.CHAPTER if frame.is_setup or "throughout" in words or is_named else Life.SECTION


def _is_passing_value(fact: Fact, statement: Statement) -> bool:
    """As in "it is least at x = 0", which says nothing of x afterwards."""
    is_equation = getattr(fact.given.tree, "operators", ()) == ("==",)
    is_name = isinstance(children(fact.given.tree)[0], Name)
    return is_equation and is_name and statement.inline and not fact.role.is_given


def replaced_by(new: Fact, spared: Container[Fact] = ()) -> Callable[[Fact], bool]:
    """Facts of the same sentence are `spared`, unless they define the same term."""
    term = children(new.given.tree)[0]
    is_fresh = new.role in (Role.INTRODUCED, Role.RANGED) and len(new.names) == 1
    is_reshaped = is_shape(new)
    redefined = False

    def replaces(old: Fact) -> bool:
        nonlocal redefined
        if redefined and f"{new.subject}_prime" in old.names:
            return True
        if old.names.isdisjoint(new.names):
            return False
        if new.given.defines and old.given.defines and _is_same(old, new, term):
            redefined = True
            return True
        if old.is_comment and not (new.is_comment and old.sides == new.sides):
            return False
        if old in spared and (old.after == new.after or not old.is_range_of(new)):
            return False
        if old.sides == new.sides or (old.role is new.role is Role.CASE) or old.is_range_of(new):
            return True
        is_redrawn = is_fresh and _trait(new) == "random" and _trait(old) in LAWS
        is_any = _trait(new) == ANY or (is_reshaped and new.role is Role.RANGED) or is_redrawn
        if old.is_trait and is_any and not is_sort(old):
            return old.subject == new.subject
        if old.is_trait:
            is_sized = bool(children(children(new.given.tree)[-1])) or new.role.is_given
            return is_reshaped and is_shape(old) and is_sized and old.subject == new.subject
        if redefined and new.subject in old.names:  # it was derived for the old meaning
            return not old.role.is_given or len(old.names) == 1
        is_anew = is_fresh or (is_reshaped and new.role in (Role.INTRODUCED, Role.RANGED))
        is_range = old.names == {new.subject or min(new.names)}
        is_valued = old.given.defines and key(children(old.given.tree)[0]) == key(term)
        return (is_anew and (is_range or (is_valued and new.role is Role.RANGED))) or (
            is_range and new.given.defines and old.role is not Role.SUPPOSED and kind_of(term) == ""
        )

    return replaces


def _is_same(old: Fact, new: Fact, term: Node) -> bool:
    other = children(old.given.tree)[0]
    is_general = bool(old.given.generic and new.given.generic) and kind_of(other) == kind_of(term)
    return key(other) == key(term) or (is_general and old.subject == new.subject)
