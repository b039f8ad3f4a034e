"""The Loewner order: a matrix is positive if it is a sum of congruent copies of positive ones."""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp

from proofs_checks.sorts.matrices.eigenvalues import on_each_eigenvalue
from proofs_checks.sorts.matrices.givens import Givens
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import OutOfReach
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, MatrixInverse, transpose
from symbolic.matrices.traits import Definite, has_trait, parts_in, reverse
from symbolic.matrices.words import Word, WordSum, columns, factors_of, rows, spread
from symbolic.matrix_algebra.definiteness import SEMI, STRICTLY
from symbolic.printing.from_sympy import expression_text

LOEWNER_HEINZ = "the Loewner-Heinz theorem: log and powers up to 1 are operator monotone"
_DEEPEST, _MOST_VISITS = 6, 60
_PLAINLY = "is positive by its form or by an assumption"
# A positive matrix, how positive it is, and why.
Known = tuple[sp.Expr, Definite, Step]


class Order:
    def __init__(self, givens: Givens) -> None:
        self.givens, self._algebra, self._signs = givens, givens.algebra, givens.signs
        self._proofs: dict[object, Step | None] = {}
        self._visits = 0

    def positive(self, matrix: sp.Expr, sign: Definite = SEMI, *, deep: bool = True) -> Step | None:
        """A proof that a symmetric matrix is positive. Only a `deep` one takes long tactics."""
        key = (matrix := spread(matrix)), sign, deep
        if key not in self._proofs:
            self._proofs[key] = None
            self._proofs[key] = self._positive(matrix, sign, deep=deep)
        return self._proofs[key]

    def _positive(self, matrix: sp.Expr, sign: Definite, *, deep: bool) -> Step | None:
        givens, operator = self.givens, ">" if sign is STRICTLY else ">="
        if self._signs.of(matrix) >= sign:
            return self._step(matrix, _PLAINLY)
        words = self._algebra.words(matrix)
        if words.matrix.is_commutative:
            return givens.proof(givens.numbers(relation(words.matrix, operator, 0)))
        for form in dict.fromkeys([matrix, words.matrix]):
            step = on_each_eigenvalue(
                givens, form, lambda x: relation(x, operator, 0), seconds=1.5 if deep else 0
            )
            if step is not None:
                return step
        if deep and (step := self._by_complement(matrix, sign)):
            return step
        known = list(self.known(matrix, deep=deep))
        visits, self._visits = self._visits, 0
        steps = self._by_squares(words, sign, known, _DEEPEST if deep else 3)
        self._visits = visits
        return None if steps is None else self._step(matrix, "is a sum of positive terms", *steps)

    def known(self, matrix: sp.Expr, *, deep: bool = True) -> Iterator[Known]:
        """Positive matrices that the assumptions, and the inverses and functions in it, give."""
        for assumed, sign in self._signs.positive.items():
            yield assumed, sign, self._step(assumed, "is assumed to be positive")
            for root in parts_in(assumed, MatrixFunction):
                if root.args[0] == EIGENVALUE**-sp.S.Half and rows(root) == rows(assumed):
                    outer = MatrixFunction(sp.sqrt(EIGENVALUE), root.args[1])
                    yield outer * assumed * outer, sign, self._step(assumed, "is assumed positive")
        for name in parts_in(matrix, MatrixAtom):
            if has_trait(name, "projection"):
                yield 1 - name, SEMI, self._step(1 - name, "is a projection")
        parts = parts_in(matrix, (MatrixInverse, MatrixFunction)) if deep else []
        for first, second in permutations(parts, 2):
            if rows(first) == rows(second) and first.args[:-1] == second.args[:-1]:
                yield from self._compared(first, second)

    def _compared(self, first: sp.Expr, second: sp.Expr) -> Iterator[Known]:
        small, large = first.args[-1], second.args[-1]
        power = sp.S.NegativeOne
        if isinstance(first, MatrixFunction):
            base, power = first.args[0].as_base_exp()
            if first.args[0] == sp.log(EIGENVALUE):
                power = sp.S.One
            elif base != EIGENVALUE or not self._algebra.is_(1 - power**2, ">="):
                return
        if not (self.givens.is_symmetric(small) and self.givens.is_symmetric(large)):
            return
        if (below := self.positive(small, deep=False)) is None:
            return
        is_inverse = isinstance(first, MatrixInverse)
        rises = self._algebra.is_(power, ">=")
        if (rises or self._algebra.is_(power, "<=")) and (
            gap := self.positive(large - small, deep=False)
        ):
            theorem = () if is_inverse else (Step(Rule.ORACLE, None, oracle=LOEWNER_HEINZ),)
            change = second - first if rises else first - second
            strict = is_inverse and self._signs.of(large - small) is STRICTLY
            how = "is positive, by a monotone function"
            yield (
                change,
                STRICTLY if strict else SEMI,
                self._step(change, how, below, gap, *theorem),
            )
        elif is_inverse:
            tangent = (first - second) * small * (first - second)
            yield tangent, SEMI, self._step(tangent, "is positive by congruence", below)

    def _by_complement(self, matrix: sp.Expr, sign: Definite) -> Step | None:
        """K - U'N^-1 U and N - U K^-1 U' are Schur complements in one matrix, for K, N > 0."""
        for term in sp.Add.make_args(matrix):
            scalar, word = factors_of(-term)
            half, rest = len(word) // 2, matrix - term
            middle = word[half : len(word) - half]
            if not word or word != reverse(word) or self._signs.of(rest) is not STRICTLY:
                continue
            if self._signs.of(scalar) and all(isinstance(x, MatrixInverse) for x in middle):
                inner = middle[0].args[0] if middle else sp.S.One
                u = sp.Mul(*word[len(word) - half :])
                other = inner - scalar * u * MatrixInverse(rest) * transpose(u)
                if (first := self.positive(inner, deep=False)) and (
                    second := self.positive(other, sign, deep=False)
                ):
                    return self._step(matrix, "is a Schur complement", first, second)
        return None

    def _by_squares(
        self, words: WordSum, sign: Definite, known: list[Known], depth: int
    ) -> list[Step] | None:
        """Take positive terms away, until what is left is plainly positive."""
        if self.givens.budget.spent:
            raise OutOfReach
        if self._signs.of(words.matrix) >= sign:
            return [self._step(words.matrix, _PLAINLY)] if words else []
        self._visits += 1
        if not depth or self._visits > _MOST_VISITS:
            return None
        options = [*self._copies(words, known), *self._squares(words)]
        rests = [(self._algebra.rules.reduced(words - part), s, why) for part, s, why in options]
        for rest, strength, step in sorted(rests, key=lambda each: len(each[0])):
            needed = SEMI if strength is STRICTLY else sign
            if (steps := self._by_squares(rest, needed, known, depth - 1)) is not None:
                return [step, *steps]
        return None

    def _copies(
        self, words: WordSum, known: list[Known]
    ) -> Iterator[tuple[WordSum, Definite, Step]]:
        """Each c W'HW, for a known H, that cancels a term."""
        seen = set()
        for matrix, sign, step in known:
            positive = self._algebra.words(matrix)
            for word, coefficient in words:
                for inner, outer in self._sandwiches(word):
                    weight = positive.terms.get(inner)
                    share = weight and self._algebra.rules.quotient(coefficient, weight)
                    size = rows(outer[0]) if outer else self._size(words)
                    if not share or size != rows(matrix) or (matrix, outer, share) in seen:
                        continue
                    seen.add((matrix, outer, share))
                    if self._algebra.is_(share, ">="):
                        w = WordSum.word(outer)
                        kept = self._algebra.is_(share, ">") and self._signs.is_invertible(w.matrix)
                        copy = self._algebra.transposed(w) * positive * w
                        yield copy.times(share), sign if kept else SEMI, step

    def _squares(self, words: WordSum) -> Iterator[tuple[WordSum, Definite, Step]]:
        """For a term c W'HW, the square c (W + V)'H(W + V) that holds its cross terms."""
        algebra, found = self._algebra, 0
        for word in sorted(words.terms, key=algebra.rules.key, reverse=True):
            for inner, outer in reversed(list(self._sandwiches(word))):
                weight = words.terms[word]
                if not (word and self._signs.of_word(inner) and algebra.is_(weight, ">=")):
                    continue
                line = WordSum.word(outer) + self._cross_terms(words, word, inner, outer)
                if len(line) > 1 and found < 2:
                    found += 1
                    square = (algebra.transposed(line) * WordSum.word(inner) * line).times(weight)
                    shown = weight * transpose(line.matrix) * sp.Mul(*inner) * line.matrix
                    yield square, SEMI, self._step(shown, "is positive by congruence")

    def _cross_terms(self, words: WordSum, word: Word, inner: Word, outer: Word) -> WordSum:
        left, line = word[: len(word) - len(outer)], WordSum()
        starts = {left: WordSum.word()}
        if len(inner) == 1 and isinstance(inner[0], MatrixInverse) and outer:
            starts[left[:-1]] = self._algebra.of(inner[0].args[0])
        for other, coefficient in words:
            start = next((s for s in starts if other[: len(s)] == s), None)
            share = self._algebra.rules.quotient(coefficient, words.terms[word])
            if other != word and start is not None and share is not None:
                share /= 2 if other == reverse(other) else 1
                line += starts[start] * WordSum.word(other[len(start) :], share)
        return line

    def _sandwiches(self, word: Word) -> Iterator[tuple[Word, Word]]:
        """Each (H, W) with word = W'HW."""
        for k in range(len(word) // 2 + 1):
            left, outer = word[:k], word[len(word) - k :]
            mirrored = self._algebra.rules.reduced(self._algebra.transposed(WordSum.word(outer)))
            if left == reverse(outer) or mirrored.terms == {left: 1}:
                yield word[k : len(word) - k], outer

    @staticmethod
    def _size(words: WordSum) -> sp.Expr | None:
        return next((columns(word[-1]) for word in words.terms if word), None)

    def _step(self, matrix: sp.Expr, how: str, *premises: Step) -> Step:
        return Step(Rule.SQUARES, None, f"{expression_text(matrix)} {how}", premises)
