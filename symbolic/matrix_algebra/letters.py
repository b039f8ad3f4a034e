"""Matrix expressions as sums of words, and the relations that each new letter brings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import product

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.relations import relation
from symbolic.matrices.declared import PseudoInverse
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, transpose
from symbolic.matrices.traits import has_trait, reverse
from symbolic.matrices.words import Word, WordSum, columns, factors_of, rows, square_blocks
from symbolic.matrix_algebra.definiteness import PlainSigns
from symbolic.matrix_algebra.rules import Rules

ONE = WordSum.word()
_HIGHEST_ROOT = 8


class Letters(ABC):
    """A letter is a name, an inverse, a pseudo-inverse, a function, or a node of another kind."""

    def __init__(self, assumed: list[sp.Rel], holds: Callable[[sp.Basic], bool]) -> None:
        self._holds = holds
        self.rules = Rules(lambda scalar: self.is_(scalar, "!="), self.form)
        self.signs = PlainSigns(assumed, self.is_)
        self._expansions: dict[sp.Expr, WordSum] = {}
        self._letters: list[sp.Expr] = []
        self._settled = 0

    @abstractmethod
    def scalar(self, expression: sp.Basic) -> sp.Basic: ...

    @abstractmethod
    def form(self, word: Word) -> sp.Expr: ...

    def is_(self, scalar: sp.Expr, operator: str) -> bool:
        """Whether the scalar is known to stand so to 0."""
        condition = relation(scalar, operator, 0)
        return condition is sp.true or (condition is not sp.false and self._holds(condition))

    def of(self, matrix: sp.Expr) -> WordSum:
        """The matrix, reduced by the rules that are known so far."""
        if matrix.is_commutative:
            return self.rules.reduced(WordSum.word((), self.scalar(matrix)))
        if matrix.is_Add:
            return self.rules.reduced(WordSum(t for part in matrix.args for t in self.of(part)))
        scalar, word = factors_of(matrix)
        if word != (matrix,):
            return self.product(map(self.of, (scalar, *word)))
        if matrix not in self._expansions:
            self._expansions[matrix] = self._expanded(matrix)
        return self.rules.reduced(self._expansions[matrix])

    def product(self, factors: Iterable[WordSum]) -> WordSum:
        result = ONE
        for factor in factors:
            result = self.rules.reduced(result * factor)
        return result

    def transposed(self, words: WordSum) -> WordSum:
        """It is not reduced."""
        terms: list[tuple[Word, sp.Expr]] = []
        for word, coefficient in words:
            term = WordSum.word((), coefficient)
            for letter in reverse(word):
                term *= WordSum.word((letter,)) if letter in self._letters else self.of(letter)
            terms += term
        return WordSum(terms)

    def relate(self, zero: WordSum) -> None:
        self.rules.add(zero)
        self.rules.add(self.transposed(zero))

    def settle(self) -> None:
        """Draw the consequences of the relations. If L M = N L, then L f(M) = f(N) L."""
        self.rules.complete()
        if self._settled == len(self._letters):
            return
        self._settled = len(self._letters)
        functions = [x for x in self._letters if isinstance(x, MatrixFunction | MatrixInverse)]
        for right, left in product(functions, repeat=2):
            if (type(left), left.args[:-1]) != (type(right), right.args[:-1]):
                continue
            for link in list(self._letters):
                if (rows(link), columns(link)) == (rows(left), rows(right)):
                    before = self.of(link * right.args[-1] - left.args[-1] * link)
                    if not before:
                        self.relate(self.of(link * right - left * link))
        self.rules.complete()

    def inverse(self, words: WordSum) -> WordSum:
        """The inverse of a sum that has one."""
        if len(words) == 1:
            ((word, coefficient),) = words
            blocks = map(self._inverse_of_block, reversed(square_blocks(word)))
            return self.product(blocks).times(1 / coefficient)
        return self._by_smaller_inverse(words) or self._inverse_letter(words)

    def _inverse_of_block(self, word: Word) -> WordSum:
        if len(word) == 1 and isinstance(word[0], MatrixInverse):
            return self.of(word[0].args[0])
        return self._inverse_letter(WordSum.word(word))

    def _by_smaller_inverse(self, words: WordSum) -> WordSum | None:
        """(P + UV)^-1 = P^-1 - P^-1 U (1 + V P^-1 U)^-1 V P^-1, where VU is simpler than UV."""
        for word in sorted(words.terms, key=self.rules.key, reverse=True):
            rest = words - WordSum.word(word, words.terms[word])
            cuts = [k for k in range(1, len(word)) if rows(word[k]) == 1]
            if len(word) == 2 and set(rest.terms) == {()} and rows(word[0]) != rows(word[1]):
                cuts += [1] if self.rules.key(word[::-1]) < self.rules.key(word) else []
            if cuts and self.signs.is_invertible(rest.matrix):
                u, v = (
                    WordSum.word(word[: cuts[0]], words.terms[word]),
                    WordSum.word(word[cuts[0] :]),
                )
                outer = self.inverse(rest)
                inner = self.inverse(self.rules.reduced(ONE + v * outer * u))
                return self.rules.reduced(outer - self.product([outer, u, inner, v, outer]))
        return None

    def _inverse_letter(self, words: WordSum) -> WordSum:
        scale = words.terms.get(self.rules.leading(words), sp.S.One)
        scale = scale if self.is_(scale, "!=") else sp.S.One
        words = self.rules.reduced(words.times(1 / scale))
        letter = self._letter(MatrixInverse(words.matrix), lambda x: [x * words, words * x], ONE)
        return letter.times(1 / scale)

    def _letter(
        self,
        letter: sp.Expr,
        sides: Callable[[WordSum], list[WordSum]] = lambda _: [],
        value: WordSum | None = None,
    ) -> WordSum:
        """The letter. When it is new, each of its `sides` is made equal to `value`, or to 0."""
        word = WordSum.word((letter,))
        if letter not in self._letters:
            self._letters.append(letter)
            self._expansions[letter] = word
            for side in sides(word):
                self.rules.add(side - (value or WordSum()))
        return word

    def _expanded(self, node: sp.Expr) -> WordSum:
        if isinstance(node, MatrixInverse):
            scalar, word = factors_of(node.args[0])
            blocks = [self.inverse(self.of(sp.Mul(*block))) for block in square_blocks(word)]
            return self.product([*reversed(blocks), self.of(1 / scalar)])
        if isinstance(node, MatrixFunction):
            return self._function(node.args[0], self.of(node.args[1]))
        if isinstance(node, PseudoInverse) and self.rules.leading(words := self.of(node.args[0])):
            return self._pseudo_inverse(words)
        return self._letter(node, lambda word: self._by_traits(node, word))

    def _by_traits(self, name: sp.Expr, word: WordSum) -> list[WordSum]:
        zeros = [word * word - word] if has_trait(name, "projection") else []
        if has_trait(name, "orthogonal"):
            other = self.of(transpose(name))
            zeros += [word * other - ONE, other * word - ONE]
        for letter in self._letters if has_trait(name, "diagonal") else ():
            if has_trait(letter, "diagonal") and rows(letter) == rows(name):
                zeros.append(WordSum.word((name, letter)) - WordSum.word((letter, name)))
        return zeros

    def _function(self, function: sp.Expr, words: WordSum) -> WordSum:
        if not (head := self.rules.leading(words)):
            return self.of(MatrixFunction(function, words.matrix))
        constant, function = function.as_independent(EIGENVALUE, as_Add=False)
        if constant != 1:
            return self.product([self.of(constant), self._function(function, words)])
        base, power = function.as_base_exp()
        if base != EIGENVALUE or not power.is_Rational or max(abs(power), power.q) > _HIGHEST_ROOT:
            letter = MatrixFunction(function, words.matrix)
            return self._letter(letter, lambda x: [x * words - words * x])
        if isinstance(head[0], MatrixInverse) and words.matrix == head[0]:
            return self._function(EIGENVALUE**-power, self.of(head[0].args[0]))
        letter = MatrixFunction(sp.root(EIGENVALUE, power.q), words.matrix)
        root = words
        if power.q > 1:
            root = self._letter(letter, lambda _: [WordSum.word((letter,) * power.q)], words)
        if power < 0:
            root = self.product([self.inverse(words), *[root] * (power.q - 1)])
        return self.product([root] * abs(power.p))

    def _pseudo_inverse(self, m: WordSum) -> WordSum:
        if self.signs.is_invertible(m.matrix):
            return self.inverse(m)

        def penrose(p: WordSum) -> list[WordSum]:
            projections = (side - self.transposed(side) for side in (m * p, p * m))
            return [m * p * m - m, p * m * p - p, *projections]

        return self._letter(PseudoInverse(m.matrix), penrose)
