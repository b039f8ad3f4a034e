"""Relations between words as rewriting rules, completed as far as a limit allows.

This is Buchberger's algorithm for words. Every rule is a true equation, so a form that was
reached is right, however early the completion stopped.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count

import sympy as sp

from symbolic.algebra.polynomials import factored, factorise
from symbolic.core.errors import OutOfReach
from symbolic.matrices.nodes import MatrixAtom
from symbolic.matrices.words import Word, WordSum, columns, rows

_LONGEST_OVERLAP = 9
_MOST_OVERLAPS = 400
_MOST_WORDS = 5_000


@lru_cache(maxsize=20_000)
def lowest_terms(scalar: sp.Expr) -> sp.Expr:
    return scalar if scalar.is_Atom else factored(scalar)


class Rules:
    """`is_nonzero` says what may be divided by, and `form` gives the value of a 1 x 1 word."""

    def __init__(
        self, is_nonzero: Callable[[sp.Expr], bool], form: Callable[[Word], sp.Expr]
    ) -> None:
        self._is_nonzero, self._form = is_nonzero, form
        self.weights: dict[sp.Expr, int] = {}
        self.changes = 0
        self._ranks: dict[sp.Expr, tuple[bool, int]] = {}
        # Each says that factor * head == tail. The factor is 1 unless it may be 0.
        self._rules: dict[Word, tuple[sp.Expr, WordSum]] = {}
        self._overlaps: list[tuple[int, int, Word, Word, int]] = []
        self._tickets = count()

    def key(self, word: Word) -> tuple[int, list[tuple[bool, int]]]:
        """Rules lead down in this order, in which no descent is infinite."""
        ranks = self._ranks
        for letter in word:
            if letter not in ranks:
                ranks[letter] = not isinstance(letter, MatrixAtom), len(ranks)
        return sum(self.weights.get(letter, 1) for letter in word), [ranks[x] for x in word]

    def leading(self, words: WordSum) -> Word:
        return max(words.terms, key=self.key, default=())

    def add(self, relation: WordSum) -> None:
        """Take the sum to be zero from now on."""
        relation = self.reduced(relation)
        if not (head := self.leading(relation)):
            return
        factor = relation.terms[head]
        tail = WordSum((word, -c) for word, c in relation if word != head)
        displaced = []
        if self._is_nonzero(factor):
            factor, tail = sp.S.One, tail.times(1 / factor)
            longer = [old for old in self._rules if any(_places(head, old))]
            displaced = [self._relation(old) for old in longer]
            for old in longer:
                del self._rules[old]
        elif head in self._rules:
            return
        self._rules[head] = factor, tail
        self.changes += 1
        for other in list(self._rules) if factor == 1 else ():
            for first, second in dict.fromkeys([(head, other), (other, head)]):
                self._note_overlaps(first, second)
        for old_relation in displaced:
            self.add(old_relation)

    def complete(self) -> None:
        """Where two heads overlap, the two ways to rewrite the whole give a further relation."""
        done = 0
        while self._overlaps and done < _MOST_OVERLAPS:
            _, _, first, second, shared = heappop(self._overlaps)
            if first in self._rules and second in self._rules:
                done += 1
                before, after = WordSum.word(first[:-shared]), WordSum.word(second[shared:])
                self.add(self._relation(first) * after - before * self._relation(second))
        self._overlaps.clear()

    def reduced(self, words: WordSum) -> WordSum:
        waiting, finished = dict(words.terms), []
        while waiting:
            if len(waiting) > _MOST_WORDS:
                raise OutOfReach("A product of matrices has too many terms.")
            word = max(waiting, key=self.key)
            if (coefficient := lowest_terms(waiting.pop(word))) == 0:
                continue
            if (rewritten := self._rewritten(word, coefficient)) is None:
                finished.append((word, coefficient))
            for lower, c in rewritten or ():
                waiting[lower] = waiting.get(lower, sp.S.Zero) + c
        return WordSum(finished)

    def step(self, word: Word, coefficient: sp.Expr = sp.S.One) -> WordSum | None:
        """The multiple of the word after one rule, or None if none applies."""
        for head, (factor, tail) in self._rules.items():
            if head[0] not in word:
                continue
            for start, stop in _places(head, word):
                if (share := self.quotient(coefficient, factor)) is not None:
                    return WordSum((word[:start] + w + word[stop:], share * c) for w, c in tail)
        return None

    def quotient(self, top: sp.Expr, bottom: sp.Expr) -> sp.Expr | None:
        """A q with top == q * bottom everywhere: what may be 0 in `bottom` must cancel."""
        if bottom.is_Rational:
            return top / bottom if bottom else None
        powers, (constant, divisors) = dict(factorise(top)[1]), factorise(bottom)
        if constant and all(
            powers.get(f, 0) >= k or k < 0 or self._is_nonzero(f) for f, k in divisors
        ):
            return lowest_terms(top / bottom)
        return None

    def _rewritten(self, word: Word, coefficient: sp.Expr) -> WordSum | None:
        start = None
        for place, letter in enumerate(word):
            start = place if rows(letter) == 1 else start
            if start is not None and columns(letter) == 1:
                scalar = self._form(word[start : place + 1])
                return WordSum.word(word[:start] + word[place + 1 :], coefficient * scalar)
        return self.step(word, coefficient)

    def _relation(self, head: Word) -> WordSum:
        factor, tail = self._rules[head]
        return WordSum.word(head, factor) - tail

    def _note_overlaps(self, first: Word, second: Word) -> None:
        for shared in range(1, min(len(first), len(second))):
            length = len(first) + len(second) - shared
            if length <= _LONGEST_OVERLAP and first[-shared:] == second[:shared]:
                heappush(self._overlaps, (length, next(self._tickets), first, second, shared))


def _places(part: Word, word: Word) -> Iterator[tuple[int, int]]:
    size = len(part)
    return ((k, k + size) for k in range(len(word) - size + 1) if word[k : k + size] == part)
