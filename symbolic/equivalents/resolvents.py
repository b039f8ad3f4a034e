"""The inverses that the calculus covers, and how a word is cut into them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import TypeAlias

import sympy as sp

from symbolic.core.nodes import Min
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.equivalents.words import (
    Words,
    base_of,
    designs_in,
    has_role,
    inverted,
    is_vector,
    total,
)
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, MatrixInverse, Role, transpose
from symbolic.matrices.traits import reverse
from symbolic.matrices.words import Word, rows


@dataclass(frozen=True, kw_only=True, eq=False)
class Resolvent:
    """(weight (L Y D Y' R + M))^-1, where Y is a design or its transpose and occurs nowhere else.

    L, D and R are the words `left`, `middle` and `right`, and M is the sum `penalty`.
    """

    letter: MatrixInverse
    weight: sp.Expr
    left: Word
    first: MatrixAtom
    middle: Word
    second: MatrixAtom
    right: Word
    penalty: Words

    @property
    def gram(self) -> Word:
        return (*self.left, self.first, *self.middle, self.second, *self.right)

    @property
    def head(self) -> Word:
        """L Y D, which the resolvent takes in when it follows."""
        return (*self.left, self.first, *self.middle)

    @property
    def tail(self) -> Word:
        """D Y' R, which the resolvent takes in when it precedes."""
        return (*self.middle, self.second, *self.right)

    @property
    def has_scalar_penalty(self) -> bool:
        return not any(self.penalty.terms)


@lru_cache(maxsize=1024)
def as_resolvent(letter: MatrixInverse, design: str) -> Resolvent:
    """The parts of an inverse that holds the design."""
    words = inverted(letter)
    if any(is_vector(atom) for atom in letter.atoms(MatrixAtom)):
        raise OutsideCalculus.because(letter, "a vector stands inside the inverse")
    random = [(w, c) for w, c in words if any(design in designs_in(x) for x in w)]
    word, weight = random[0]
    places = [k for k, x in enumerate(word) if design in designs_in(x)]
    ends = tuple(word[k] for k in places)
    is_pair = len(ends) == 2 and has_role(ends[0], Role.DESIGN) and ends == reverse(ends)
    if len(random) > 1 or not is_pair:
        reason = f"an inverse may hold {design} in one term only, as in {design}.T*{design} + M"
        raise OutsideCalculus.because(letter, reason)
    first, second = places
    return Resolvent(
        letter=letter,
        weight=weight,
        left=word[:first],
        first=word[first],
        middle=word[first + 1 : second],
        second=word[second],
        right=word[second + 1 :],
        penalty=Words((w, c / weight) for w, c in words if w != word),
    )


def resolvents_of(expression: sp.Basic) -> list[MatrixInverse]:
    """The inverses that hold a design, as letters."""
    inverses = sorted(expression.atoms(MatrixInverse), key=sp.default_sort_key)
    letters = (x for inverse in inverses for word, _ in Words.of(inverse) for x in word)
    return list(dict.fromkeys(x for x in letters if isinstance(x, MatrixInverse) and designs_in(x)))


def positivity(resolvent: Resolvent) -> list[sp.Basic]:
    """Conditions on scalars under which the resolvent is that of a positive matrix.

    Only then has its fixed point one positive root. A scalar penalty also allows a product of
    two positive matrices, which has the spectrum of a positive one.
    """
    around = Words.word(resolvent.right) * Words.word(resolvent.left)
    balanced = resolvent.left == reverse(resolvent.right) or (
        resolvent.has_scalar_penalty and all(is_positive(word) for word, _ in around)
    )
    conditions = [coefficient >= 0 for _, coefficient in resolvent.penalty]
    words = [resolvent.middle, *resolvent.penalty.terms]
    if not (balanced and all(map(is_positive, words))) or sp.false in conditions:
        reason = "its terms are not all known to be positive semi-definite"
        raise OutsideCalculus.because(resolvent.letter, reason)
    return [condition for condition in conditions if condition is not sp.true]


def full_rank(letter: MatrixInverse) -> sp.Basic:
    """The condition on sizes under which a sum of Gram matrices alone has an inverse."""
    size, ranks = rows(letter), []
    for word, _ in inverted(letter):
        sides = {side for x in word if has_role(x, Role.DESIGN) for side in x.shape}
        if not sides:
            return sp.true
        ranks.append(Min(*(sides - {size} or sides)))
    return sp.Add(*ranks) > size


def is_positive(word: Word) -> bool:
    """Whether the word reads B' A B with a positive A, or B' B."""
    if word != reverse(word):
        return False
    if len(word) % 2 == 0:
        return True
    centre = word[len(word) // 2]
    if isinstance(centre, MatrixAtom):
        return False
    if isinstance(centre, MatrixFunction) and not centre.args[0].is_nonnegative:
        return False
    inside = Words.of(centre.args[-1])
    return bool(base_of(centre)) or all(c.is_nonnegative and is_positive(w) for w, c in inside)


@dataclass(frozen=True)
class Corner:
    """A resolvent with the neighbours it has taken in: one block of a 2 x 2 inverse."""

    resolvent: Resolvent
    has_tail: bool
    has_head: bool


# A letter free of the design, the design or its transpose, or a resolvent of it.
Piece: TypeAlias = sp.Expr | Corner


def pieces(word: Word, design: str) -> list[Piece]:
    """The word, with each resolvent joined to the factors of its own Gram matrix beside it.

    G X' stays finite as the ridge tends to 0 where G does not, and so does its equivalent.
    """
    found: list[Piece] = []
    place = 0
    while place < len(word):
        letter = word[place]
        place += 1
        if not (isinstance(letter, MatrixInverse) and design in designs_in(letter)):
            found.append(letter)
            continue
        resolvent = as_resolvent(letter, design)
        head, tail = resolvent.head, resolvent.tail
        has_tail, has_head = tuple(found[-len(tail) :]) == tail, word[place:][: len(head)] == head
        if has_tail:
            del found[-len(tail) :]
        # With both, the block would be the resolvent plus a constant; one side is enough.
        has_head = has_head and not has_tail
        place += len(head) * has_head
        found.append(Corner(resolvent, has_tail, has_head))
    return found


def loose_designs(word: Word, design: str) -> int:
    """How often the design stands in the word without a resolvent to take it in."""
    return sum(isinstance(p, MatrixAtom) and p.name == design for p in pieces(word, design))


def pushed_through(word: Word, wanted: frozenset[MatrixAtom]) -> Word:
    """The word with (Y Y' + c)^-1 Y as Y (Y'Y + c)^-1, for each Y that is `wanted`."""
    for place, (letter, following) in enumerate(pairwise(word)):
        if not (isinstance(letter, MatrixInverse) and has_role(following, Role.DESIGN)):
            continue
        gram, words = (following, transpose(following)), inverted(letter)
        if following in wanted and gram in words.terms and words.terms.keys() <= {gram, ()}:
            other = MatrixInverse(Words((w[::-1], c) for w, c in words).matrix)
            return pushed_through((*word[:place], following, other, *word[place + 2 :]), wanted)
    return word


def shortened(word: Word, design: str, *, always: bool = False) -> Words:
    """The word, with (S + M)^-1 S written as 1 - (S + M)^-1 M, from either side.

    Unless `always`, an S between two resolvents stays, because they take it in.
    """
    # A resolvent with no other neighbour to take in goes first: it needs its M to stay finite.
    for _, before, letter, middle, after in sorted(_cancellations(word, design), key=itemgetter(0)):
        if always or loose_designs((*before, letter, *after), design) < loose_designs(word, design):
            words = Words.word(before) * middle * Words.word(after)
            return total(shortened(w, design, always=always).times(c) for w, c in words)
    return Words.word(word)


def _cancellations(word: Word, design: str) -> Iterator[tuple[bool, Word, sp.Expr, Words, Word]]:
    """Each resolvent beside its own Gram matrix, with their product and what surrounds the two.

    The flag says whether the resolvent has a design on its other side as well.
    """
    for place, letter in enumerate(word):
        if not (isinstance(letter, MatrixInverse) and design in designs_in(letter)):
            continue
        resolvent, before, after = as_resolvent(letter, design), word[:place], word[place + 1 :]
        gram, head, tail = resolvent.gram, resolvent.head, resolvent.tail
        one, negative = Words.word((), 1 / resolvent.weight), Words.word((letter,), -sp.S.One)
        if before[-len(gram) :] == gram:
            middle = one + resolvent.penalty * negative
            yield after[: len(head)] == head, before[: -len(gram)], letter, middle, after
        if after[: len(gram)] == gram:
            middle = one + negative * resolvent.penalty
            yield before[-len(tail) :] == tail, before, letter, middle, after[len(gram) :]
