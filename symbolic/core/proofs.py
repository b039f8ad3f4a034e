"""A proof is a tree of steps, from which its sentences are printed."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum


class Rule(StrEnum):
    """How a step's goal follows from its premises. Side conditions are among the premises."""

    SPLIT = "split"  # the premises' domains cover the goal's, or their claims add up to it
    SUBSTITUTE = "substitute"  # the premises say the same, or more, in other terms
    RING = "ring identity"  # the two sides have one normal form
    SIGNS = "signs"  # from the signs of terms and factors
    SQUARES = "sum of squares"
    BOXES = "boxes"  # enclosures on boxes that cover the domain
    RAY = "ray"  # an expansion with a bounded remainder, from some point on
    MONOTONE = "monotone"  # a monotone or concave function, or a positive functional
    INDUCTION = "induction"
    ENUMERATE = "enumerate"  # each of finitely many points, by enclosure
    ORACLE = "oracle"  # no rule: the step's `oracle` is trusted
    SAMPLED = "sampled"  # only confirmed at sample points, so the tree is no proof


@dataclass(frozen=True)
class Step:
    """`goal` follows from `premises` by `rule`; `data` says in words with what.

    `method` is the name under which a proof that ends with this step is reported.

    >>> base = Step(Rule.ORACLE, "x^2 >= 0", "no point breaks it", oracle="Z3")
    >>> proof = Step(Rule.SPLIT, None, "Take each sign of x", (base,))
    >>> list(proof.sentences()), proof.oracles
    (['Take each sign of x', '  x^2 >= 0: no point breaks it'], ('Z3',))
    """

    rule: Rule
    goal: object
    data: str = ""
    premises: tuple["Step", ...] = ()
    method: str = ""
    oracle: str = ""

    def walk(self) -> Iterator["Step"]:
        yield self
        for premise in self.premises:
            yield from premise.walk()

    @property
    def oracles(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step.oracle for step in self.walk() if step.oracle))

    def sentences(self) -> Iterator[str]:
        """One line for each step that has `data`, with its premises indented below it."""
        if self.data:
            yield self.data if self.goal is None else f"{self.goal}: {self.data}"
        indent = "  " if self.data else ""
        yield from (indent + line for premise in self.premises for line in premise.sentences())


def no_points() -> Step:
    """A case that the assumptions exclude. Its goal may be false, so it is never printed."""
    return Step(Rule.SIGNS, None, "This case has no points", method="exact algebra")
