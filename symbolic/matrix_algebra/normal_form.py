"""The normal form of matrix expressions, and of their traces and determinants.

Whatever is put into a `MatrixAlgebra` must have a value: each inverse is taken to exist.
"""

from collections.abc import Callable, Iterable
from functools import reduce

import sympy as sp

from symbolic.algebra.constraints import conjuncts
from symbolic.algebra.polynomials import coefficients
from symbolic.core.relations import relation
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, OperatorNorm, transpose
from symbolic.matrices.traits import MEASURES, is_transparent, reverse
from symbolic.matrices.words import Word, WordSum, factors_of, rotations, rows
from symbolic.matrix_algebra.determinants import determinant
from symbolic.matrix_algebra.letters import Letters
from symbolic.matrix_algebra.rules import lowest_terms

_MOST_PASSES = 4


class MatrixAlgebra(Letters):
    """Matrices under some assumptions. `holds` may prove conditions on scalars from those.

    >>> from symbolic.matrices.nodes import MatrixInverse, Role
    >>> A, B = (MatrixAtom(name, Role.GIVEN, 3, 3) for name in "AB")
    >>> a, b = MatrixInverse(A), MatrixInverse(B)
    >>> normal = MatrixAlgebra().normal
    >>> normal(a - b - a * (B - A) * b), normal(MatrixTrace(A * B * a, sp.Integer(3)))
    (0, MatrixTrace(B, 3))
    """

    def __init__(
        self,
        assumptions: Iterable[sp.Basic] = (),
        holds: Callable[[sp.Basic], bool] = lambda _: False,
    ) -> None:
        assumed = [a for a in conjuncts(assumptions) if a.is_Relational]
        super().__init__(assumed, holds)
        self._values: dict[sp.Expr, sp.Expr] = {}
        self._known: dict[object, sp.Expr] = {}
        self._known_at = 0
        equations = [a.lhs - a.rhs for a in assumed if a.rel_op == "=="]
        self._zeros = [zero for zero in map(_vanishing_matrix, equations) if zero is not None]
        self._equations = [e for e in equations if e.has(MatrixTrace)]
        for zero in self._zeros:
            self._prefer_definition(zero)

    def normal(self, expression: sp.Basic) -> sp.Basic:
        """A matrix, a number or a condition in its normal form."""
        self.signs.note_inverses(expression)
        while self._zeros:
            self.relate(self.of(self._zeros.pop()))
        while self._equations:
            self._solve(self._equations.pop())
        for _ in range(_MOST_PASSES):
            changes = self.rules.changes
            result = self.scalar(expression)
            self.settle()
            if changes == self.rules.changes:
                break
        return result

    def words(self, matrix: sp.Expr) -> WordSum:
        """The normal form of a matrix, term by term."""
        self.normal(matrix)
        return self.of(matrix)

    def scalar(self, expression: sp.Basic) -> sp.Basic:
        if isinstance(expression, MEASURES):
            return self._remembered(expression, lambda: self._measure(expression))
        if isinstance(expression, sp.Expr) and expression.is_commutative is False:
            return self.of(expression).matrix
        if not is_transparent(expression):
            return expression
        parts = tuple(map(self.scalar, expression.args))
        if parts == expression.args:
            return expression
        if expression.is_Relational:
            return relation(parts[0], expression.rel_op, parts[1])
        return expression.func(*parts)

    def trace(self, words: WordSum, size: sp.Expr) -> sp.Expr:
        return sp.Add(*(c * (self.form(word) if word else size) for word, c in words))

    def form(self, word: Word) -> sp.Expr:
        """The trace of a word."""
        return self._remembered(word, lambda: self._trace_of_word(word))

    def _remembered(self, key: object, make: Callable[[], sp.Expr]) -> sp.Expr:
        if self._known_at != self.rules.changes:
            self._known, self._known_at = {}, self.rules.changes
        if (value := self._known.get(key)) is None:
            value = self._known[key] = make()
        return value

    def _trace_of_word(self, word: Word) -> sp.Expr:
        rules, turns = self.rules, rotations(word)
        if forms := [turn for turn in turns if rows(turn[0]) == 1]:
            if rows(word[0]) != 1 or len(forms) > 1:
                return self.trace(rules.reduced(WordSum.word(forms[0])), sp.S.One)
            turns = forms
        equal = [(WordSum.word(turn), rows(turn[0])) for turn in turns]
        equal += [(self.transposed(words), size) for words, size in equal]
        for words, size in list(equal):
            if len(words) == 1 and (lower := rules.step(*next(iter(words)))) is not None:
                equal.append((lower if forms else rules.reduced(lower), size))
        words, size = min(equal, key=lambda each: rules.key(rules.leading(each[0])))
        if rules.key(rules.leading(words)) < rules.key(word):
            return self.trace(words, size)
        atom = MatrixTrace(sp.Mul(*word), rows(word[0]))
        return self._values.get(atom, atom)

    def _measure(self, node: sp.Expr) -> sp.Expr:
        if isinstance(node, Determinant):
            return determinant(self, *node.args)
        words = self.of(node.args[0])
        if isinstance(node, MatrixTrace):
            return self.trace(words, node.args[1])
        if isinstance(node, OperatorNorm):
            return self._operator_norm(words)
        shift = words.terms.get((), sp.S.Zero)
        if not (words := words - WordSum.word((), shift)):
            return shift
        scale = words.terms[self.rules.leading(words)]
        sizes = (size for size in (scale, -scale) if self.is_(size, ">"))
        size = next(sizes, sp.S.One)
        return shift + size * LeastEigenvalue(self.rules.reduced(words.times(1 / size)).matrix)

    def _operator_norm(self, words: WordSum) -> sp.Expr:
        if not self.rules.leading(words):
            return OperatorNorm(words.matrix)
        other = self.rules.reduced(self.transposed(words))
        words = min(words, other, key=lambda each: sorted(map(self.rules.key, each.terms))[::-1])
        scale = words.terms.get(self.rules.leading(words), sp.S.One)
        if len(words) > 1 and not self.is_(scale, "!="):
            scale = sp.S.NegativeOne if scale.could_extract_minus_sign() else sp.S.One
        rest = self.rules.reduced(words.times(1 / scale))
        return OperatorNorm(scale) * OperatorNorm(rest.matrix)

    def _prefer_definition(self, zero: sp.Expr) -> None:
        """A name that an assumption gives a formula is heavier than that, and so is replaced."""
        terms = [factors_of(term)[1] for term in sp.Add.make_args(zero)]
        for word in terms:
            if len(word) == 1 and isinstance(word[0], MatrixAtom):
                others = [other for other in terms if other != word]
                if not sp.Tuple(*reduce(tuple.__add__, others, ())).has(*word, *reverse(word)):
                    weight = 1 + max((self.rules.key(other)[0] for other in others), default=0)
                    self.rules.weights |= dict.fromkeys((word[0], transpose(word[0])), weight)
                    return

    def _solve(self, zero: sp.Expr) -> None:
        """An equation such as norm(u) == 1 gives one trace its value."""
        roots = list(filter(_is_root, sp.Add.make_args(zero)))
        zero = self.normal(roots[0] ** 2 - (zero - roots[0]) ** 2 if roots else zero)
        for atom in reversed(list(sp.ordered(zero.atoms(MatrixTrace)))):
            parts = coefficients(zero, atom)
            if parts and len(parts) == 2 and self.is_(parts[1], "!="):
                value = {atom: lowest_terms(-parts[0] / parts[1])}
                self._values = {k: v.xreplace(value) for k, v in self._values.items()} | value
                self.rules.changes += 1
                return


def _is_root(term: sp.Expr) -> bool:
    return bool(term.as_coeff_Mul()[1].as_base_exp()[1] == sp.S.Half)


def _vanishing_matrix(zero: sp.Expr) -> sp.Expr | None:
    """The matrix that is 0 if this number is: the number is a norm of it."""
    base, power = zero.as_coeff_Mul()[1].as_base_exp()
    if not (power.is_Rational and power > 0):
        return None
    if isinstance(base, MatrixTrace):
        scalar, word = factors_of(base.args[0])
        if scalar.is_Rational and word == reverse(word) and len(word) % 2 == 0:
            return sp.Mul(*word[len(word) // 2 :])
    return base.args[0] if isinstance(base, OperatorNorm) else None
