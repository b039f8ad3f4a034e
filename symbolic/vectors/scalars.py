"""Conditions on vectors as conditions on real numbers, with a symbol for each inner product."""

from collections.abc import Iterator

import sympy as sp

from symbolic.algebra.polynomials import Intractable, factored
from symbolic.core.definedness import obligations_of
from symbolic.core.evident import BINDERS, evident_signs
from symbolic.core.nodes import Abs
from symbolic.matrices.declared import (
    Declared,
    DeclaredMatrix,
    Entry,
    PowerNorm,
    has_sorts,
    traits_node,
)
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, OperatorNorm, transpose
from symbolic.vectors.combinations import (
    Combination,
    Word,
    as_column,
    as_expression,
    combination,
    cut,
    is_column,
    product,
    reversed_word,
    rows,
    shape,
    summed,
    transposed,
)

_UNIT = "unit"  # the trait of a vector of the standard basis
BRANCHING = (sp.Piecewise, sp.Or, sp.Not, sp.ITE)


def is_plain_operation(node: sp.Basic) -> bool:
    """Whether it acts on the values of its parts, and binds no variable."""
    kinds = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Min, sp.Max, sp.Rel, sp.And, sp.Tuple)
    return isinstance(node, (*kinds, *BRANCHING))


def rebuilt(node: sp.Basic, parts: tuple[sp.Basic, ...]) -> sp.Basic:
    """The node with new parts. Deciding a relation is slow, and left to the provers."""
    if parts == node.args:
        return node
    return node.func(*parts, evaluate=False) if node.is_Relational else node.func(*parts)


def is_unit(letter: sp.Expr) -> bool:
    return isinstance(letter, Declared) and letter.is_any(_UNIT)


class Scalars:
    """Writes conditions in symbols, and keeps what each symbol stands for.

    `entries` are the products u'v and u'Av, `norms` the other norms of vectors, and `opaque` the
    numbers of other sorts, of which those in `certain` have a value in every branch. `written`
    holds the vectors that the text measures or multiplies. A letter in `rebased` gets new letters.
    """

    def __init__(self, rebased: dict[sp.Expr, Combination] | None = None) -> None:
        self.rebased = rebased or {}
        self.entries: dict[Word, sp.Symbol] = {}
        self.norms: dict[tuple[sp.Expr, sp.Expr], sp.Symbol] = {}
        self.opaque: dict[sp.Expr, sp.Symbol] = {}
        self.certain: dict[sp.Expr, None] = {}
        self.written: dict[sp.Expr, None] = {}
        self._done: dict[tuple[sp.Basic, bool], sp.Basic] = {}
        self._in_branch = False

    def of(self, node: sp.Basic) -> sp.Basic:
        key = node, self._in_branch
        if key not in self._done:
            self._in_branch |= isinstance(node, BRANCHING)
            try:
                self._done[key] = self._scalar(node)
            finally:
                self._in_branch = key[1]
        return self._done[key]

    def vector(self, column: sp.Expr) -> Combination:
        """A column as a combination, with scalars for coefficients, of words with one vector."""
        terms = []
        for word, coefficient in self._words(column).items():
            head, *numbers = cut(word)
            terms.append((head, sp.Mul(self.of(coefficient), *map(self.entry, numbers))))
        return summed(terms)

    def dot(self, left: Combination, right: Combination, form: sp.Expr = sp.S.One) -> sp.Expr:
        """left' form right, for vectors as `vector` gives them."""
        middle = {word: self.of(coefficient) for word, coefficient in self._words(form).items()}
        words = product(transposed(left), product(middle, right))
        return sp.Add(*(c * sp.Mul(*map(self.entry, cut(word))) for word, c in words.items()))

    def has_square(self, vector: Combination, form: sp.Expr) -> bool:
        """Whether vector' form vector needs no new symbol."""
        words = product(transposed(vector), product(self._words(form), vector))
        return all(word in self.entries or reversed_word(word) in self.entries for word in words)

    def entry(self, word: Word) -> sp.Expr:
        if len(word) == 1:
            return self._opaque(MatrixTrace(word[0], sp.S.One))
        if word not in self.entries and (word := reversed_word(word)) not in self.entries:
            if len(word) == 2 and all(map(is_unit, word)):
                signs = evident_signs(word[0].arguments[0] - word[1].arguments[0])
                if signs == {0} or 0 not in signs:
                    return sp.Integer(0 in signs)
            sign = "nonnegative" if word == reversed_word(word) and len(word) % 2 == 0 else "real"
            self.entries[word] = sp.Dummy("_".join(map(_name, word[::-1])), **{sign: True})
        return self.entries[word]

    def norm(self, vector: Combination, power: sp.Expr) -> sp.Expr:
        if power == 2 or all(len(vector) == len(word) == 1 and is_unit(*word) for word in vector):
            return sp.sqrt(self.dot(vector, vector))
        first = vector[min(vector, key=sp.default_sort_key)]
        # Only a factor of every coefficient comes out, so that nothing is divided by 0.
        factors = [set(sp.Mul.make_args(factored(c))) for c in vector.values()]
        shared = sp.Mul(*(f for f in set.intersection(*factors) if not f.is_Rational))
        scale = shared * factored(first).as_coeff_Mul()[0]
        if scale == 0:
            raise Intractable
        key = as_expression({word: factored(c / scale) for word, c in vector.items()}), power
        if key not in self.norms:
            self.norms[key] = sp.Dummy("norm", nonnegative=True)
        return Abs(scale) * self.norms[key]

    def _words(self, matrix: sp.Expr) -> Combination:
        words = combination(matrix)
        if not self.rebased:
            return words
        terms: list[tuple[Word, sp.Expr]] = []
        for word, coefficient in words.items():
            result: Combination = {(): coefficient}
            for letter in word:
                result = product(result, self.rebased.get(letter, {(letter,): sp.S.One}))
            terms += result.items()
        return summed(terms)

    def _scalar(self, node: sp.Basic) -> sp.Basic:
        if not node.args:
            return node
        if is_plain_operation(node):
            parts = tuple(map(self.of, node.args))
            return rebuilt(node, parts)
        if not has_sorts(node):
            return node
        if not isinstance(node, sp.Expr):
            raise Intractable
        known = isinstance(node, MatrixTrace | OperatorNorm | PowerNorm | Entry)
        found = self._measure(node) if known and self._can_open(node) else None
        return self._opaque(node) if found is None else found

    def _can_open(self, node: sp.Expr) -> bool:
        """In a branch that is not taken, an inverse or an entry need not exist."""
        letters = [letter for word in combination(node.args[0]) for letter in word]
        if self._in_branch:
            return isinstance(node, MatrixTrace | OperatorNorm) and all(
                isinstance(letter, MatrixAtom) for letter in letters
            )
        return all(map(shape, letters))

    def _measure(self, node: sp.Expr) -> sp.Expr | None:
        matrix = node.args[0]
        if isinstance(node, MatrixTrace):
            return self._trace(*node.args)
        if isinstance(node, Entry) and (size := shape(matrix)):
            left, right = (unit_vector(*pair) for pair in zip(size, node.args[1:], strict=True))
            return self._trace(transpose(left) * matrix * right, sp.S.One)
        if matrix.is_commutative:
            return sp.S.Zero if matrix == 0 else None
        if (column := as_column(matrix)) is None or () in combination(column):
            return None
        self._note(column)
        power = self.of(node.args[1]) if isinstance(node, PowerNorm) else sp.S(2)
        return self.norm(self.vector(column), power)

    def _trace(self, matrix: sp.Expr, size: sp.Expr) -> sp.Expr:
        for column in _factors_that_are_vectors(matrix):
            self._note(column)
        terms = []
        for word, coefficient in self._words(matrix).items():
            if pieces := cut(word):
                if not is_column(pieces[-1][-1]) and pieces[1:]:
                    pieces[0] = next(iter(product({pieces.pop(): 1}, {pieces[0]: 1})))
                if is_column(pieces[-1][-1]):
                    terms.append(sp.Mul(self.of(coefficient), *map(self.entry, pieces)))
                    continue
            rest = MatrixTrace(sp.Mul(*word), size)
            terms.append(self.of(coefficient) * (self._opaque(rest) if word else size))
        return sp.Add(*terms)

    def _note(self, column: sp.Expr) -> None:
        if not (self._in_branch and obligations_of(column)):
            self.written[column] = None

    def _opaque(self, node: sp.Expr) -> sp.Symbol:
        if not self._in_branch:
            self.certain[node] = None
        if node not in self.opaque:
            if any(_may_diverge(total) for total in node.atoms(*BINDERS)):
                raise Intractable
            signs = evident_signs(node)
            kind = "real" if -1 in signs else "nonnegative" if 0 in signs else "positive"
            self.opaque[node] = sp.Dummy(_name(node), **{kind: True})
        return self.opaque[node]


def _may_diverge(total: sp.Expr) -> bool:
    return not isinstance(total, sp.Sum | sp.Product) or bool(total.args[1].has(sp.oo, -sp.oo))


def unit_vector(size: sp.Expr, index: sp.Expr) -> sp.Expr:
    if size == 1:
        return sp.S.One
    return DeclaredMatrix.of("e", (size, sp.S.One), traits_node([(_UNIT, ())]), index)


def _factors_that_are_vectors(matrix: sp.Expr) -> Iterator[sp.Expr]:
    for term in sp.Add.make_args(matrix):
        factors = term.args_cnc()[1]
        if len(factors) > 1 and rows(factors[0]) == 1 and is_column(factors[-1]):
            for k in range(1, len(factors)):
                halves = transpose(sp.Mul(*factors[:k])), sp.Mul(*factors[k:])
                if rows(halves[1]) != 1:
                    yield from halves


def _name(node: sp.Expr) -> str:
    return str(getattr(node, "name", "t"))
