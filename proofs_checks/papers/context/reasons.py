"""What the words after a step add to its facts, as in "where", "for" and "since"."""

from proofs_checks.papers.context.facts import Fact
from proofs_checks.papers.context.links import Link
from symbolic.documents.cues import Role
from symbolic.documents.sentences import Sentence

REASON_WORDS = frozenset({"since", "because", "using", "used", "uses", "use", "due", "fact"})
_LOOKING_BACK = frozenset({"inequality", "inequalities", "equality", "step", "line", "transition"})
_ORDINALS = frozenset({"first", "second", "third", "fourth", "last", "final", "penultimate"})


def add_later_facts(links: list[Link], facts: list[Fact], sentence: Sentence) -> None:
    """Give the steps of a sentence those of its facts that follow them."""
    for link in links:
        later = [f for f in facts if f not in link.facts and f.chain != link.chain]
        later = [
            f
            for f in later
            if f.role.is_given or f.is_trait or (f.is_reason and not link.is_reason)
        ]
        # In "A for x > 0, and B for x < 0", each range belongs to the step before it.
        leading = [f for f in facts if f.after < 0]
        later = [f for f in later if not any(f.is_range_of(other) for other in leading)]
        own = [f for f in later if f.after == link.chain]
        link.facts = [
            f for f in (*link.facts, *later) if f in own or not any(map(f.is_range_of, own))
        ]
        link.cited += tuple(sentence.references) if link.role is not Role.GOAL else ()


def explains(sentence: Sentence) -> bool:
    """Whether it is about the display before it, as "The last step uses ..." is."""
    words = set(sentence.words)
    is_back = bool(words & _LOOKING_BACK and words & _ORDINALS) or sentence.words[:1] == ["here"]
    return is_back and all(statement.inline for statement in sentence.statements)
