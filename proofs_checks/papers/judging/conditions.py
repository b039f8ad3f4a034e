"""One simple condition, not found in the text, under which a failing step is proved."""

import re
from collections.abc import Iterable
from itertools import permutations

from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.judging.asking import Answer
from proofs_checks.papers.judging.hopes import strangers
from proofs_checks.papers.judging.stating import Stated
from proofs_checks.papers.judging.trying import BRIEF, Trial
from symbolic.documents.nodes import free, is_term, kind_of, substituted
from symbolic.language.tree import (
    INDEX,
    Chain,
    Name,
    Node,
    Number,
    Power,
    children,
    join,
    walk,
    whole,
)
from symbolic.printing.text import to_text

_MOST_ASKED, _MOST_NAMES = 4, 5
_MIND_SIGNS = ("sqrt", "abs", "log", "min", "max", "sign", "cases", "integrate", "limit", "sup")
_ZERO, _ONE, _TWO = map(whole, range(3))
# Nobody means a count below 1, or a tolerance above it.
_NEVER = {"<": re.compile(r"[nmNT](_|$)"), ">": re.compile(r"(delta|epsilon)(_|$)")}
_HALF = join("/", _ONE, _TWO)


def _is(name: str, sign: str, value: Node) -> Node:
    return Chain((Name(name), value), (sign,))


def _is_compound(stated: Stated, name: str) -> bool:
    return name in stated.atoms and not is_term(stated.atoms[name].term)


class Conditions:
    """`failures` are the witnesses so far. A condition must exclude them all.

    It `is_settled` unless the step seemed to hold under a condition and was not proved.
    """

    def __init__(self, stated: Stated, failure: Answer, trial: Trial) -> None:
        self._stated, self.failures, self._trial = stated, [failure], trial
        self.is_settled, tree = True, stated.tree
        indices = (i for part in walk(tree) if kind_of(part) == INDEX for i in children(part)[1:])
        self._numbers = sorted(filter(stated.is_number, free(tree).difference(*map(free, indices))))
        if stated.how or stated.provisos:  # an atom's sign would have to hold for every term
            self._numbers = [name for name in self._numbers if not _is_compound(stated, name)]
        self._plain = [name for name in self._numbers if not stated.is_opaque(name)]
        if any(kind_of(part) == "prob" for part in walk(tree)):  # as Markov's inequality needs
            self._numbers += sorted(n for n in free(tree) if stated.declared.get(n) == ("random",))
        self._may_help = tree.operators != ("==",) or any(
            kind_of(part) in _MIND_SIGNS
            or (isinstance(part, Power) and not isinstance(part.exponent, Number))
            for part in walk(tree)
        )
        # Of "x <= 1", the only such condition is the step itself.
        self._may_help &= sum(isinstance(part, Name) for part in walk(tree)) > 1 + (
            all(isinstance(side, Name) for side in tree.operands)
        )
        ranges = [fact for _, fact in stated.assumed if len(free(fact)) == 1]
        signed = [_is(n, s, _ZERO) for n in self._numbers for s in (">", "<", "<=")]
        signed += [Chain((_ZERO, Name(n)), ("<",)) for n in self._numbers]
        known = {name for fact in ranges if fact in signed for name in free(fact)}
        self._signs = [_is(name, ">", _ZERO) for name in self._numbers if name not in known]
        # Where the text gives a name an end other than 0, no range was left out.
        bounded = {n for fact in ranges if _ZERO not in children(fact) for n in free(fact)}
        self._unbounded = [name for name in self._plain if name not in bounded]
        self._may_be_small = False
        if strangers(stated):  # a range that made the bound hold for any value would be idle
            self._unbounded = self._plain = []

    def text(self, conditions: list[Node]) -> str:
        meanings = {name: Name(self._stated.meaning(name)) for name in self._numbers}
        return " and ".join(to_text(substituted(part, meanings)) for part in conditions)

    def _verdict(self, conditions: list[Node], share: float = 1.0) -> Verdict:
        if any(all(f.truth(part) for part in conditions) for f in self.failures):
            return Verdict.REFUTED
        found = self._trial.ask(self._stated.assuming(*conditions), share)
        self.failures += [found] if found.verdict is Verdict.REFUTED else []
        return found.verdict

    def _proves(self, conditions: list[Node]) -> bool:
        if (verdict := self._verdict(conditions)) is Verdict.SUPPORTED:
            verdict = self._trial.insist(self._stated.assuming(*conditions)).verdict
        self.is_settled &= verdict is not Verdict.SUPPORTED
        return verdict is Verdict.PROVED

    def _fewest(self, kept: list[Node]) -> list[Node]:
        signs = self._signs
        for sign in signs if len(signs) <= _MOST_NAMES else ():
            fewer = [other for other in signs if other != sign]
            if fewer + kept and self._verdict(fewer + kept, BRIEF) is Verdict.PROVED:
                signs = fewer
        return signs + kept

    def signs(self) -> list[Node] | None:
        """Names that are positive."""
        is_found = self._may_help and self._signs and self._proves(self._signs)
        return self._fewest([]) if is_found else None

    def ranges(self) -> list[Node] | None:
        """One name that is small or large. If it fails when all are, no single one can help."""
        for sign, ends in (("<", (_ONE, _HALF)), (">", (_ONE, _TWO))):
            names = [n for n in self._unbounded if not _NEVER[sign].match(n)]
            names = [n for n in names if sign == ">" or n not in self._stated.integers]
            extreme = [*self._signs, *(_is(name, sign, ends[1]) for name in names)]
            if names and self._may_help and self._verdict(extreme, BRIEF) is not Verdict.REFUTED:
                self._may_be_small |= sign == "<"
                if found := self._first(_is(name, sign, end) for end in ends for name in names):
                    return found
        return None

    def reciprocals(self) -> list[Node] | None:
        """A range such as eta <= 1/L, for two names that the text does not relate."""
        related = [free(fact) for given, fact in self._stated.assumed if given is not None]
        pairs = [p for p in permutations(self._plain[:_MOST_NAMES], 2) if set(p) not in related]
        bounds = [(_ONE, ()), (_ONE, (_TWO,)), (_TWO, ())] if self._may_be_small else []
        below_reciprocal = [
            _is(a, "<=", join("/", top, join("*", *bottom, Name(b))))
            for top, bottom in bounds
            for a, b in pairs
            if a > b and not _NEVER["<"].match(a)
        ]
        return self._first(below_reciprocal)

    def comparisons(self) -> list[Node] | None:
        """One name that is below another."""
        pairs = permutations(self._plain, 2)
        is_simple = len(self._numbers) == len(self._plain) <= 4 and not self._stated.declared
        below = [_is(a, "<=", Name(b)) for a, b in pairs if is_simple]
        is_long = sum(1 for _ in walk(self._stated.tree)) > 6
        return self._first(below) if self._may_help and is_long else None

    def _first(self, candidates: Iterable[Node]) -> list[Node] | None:
        start = self._trial.count
        for candidate in candidates:
            is_over = self._trial.budget.spent or self._trial.count - start >= _MOST_ASKED
            if is_over or not self.is_settled:
                break
            if self._proves([*self._signs, candidate]):
                return self._fewest([candidate])
        return None
