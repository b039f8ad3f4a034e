"""The inequalities that hold between the measures of the words that occur in a claim."""

from collections.abc import Iterator
from itertools import pairwise, permutations, product

import sympy as sp

from proofs_checks.sorts.matrices.order import Order
from symbolic.core.nodes import Max
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace, OperatorNorm, transpose
from symbolic.matrices.traits import Definite, has_trait, measures_in, reverse
from symbolic.matrices.words import (
    Shape,
    Word,
    columns,
    factors_of,
    rotations,
    rows,
    shape_of,
    spread,
)
from symbolic.matrix_algebra.definiteness import SEMI, STRICTLY

# The name of a rule, and what it gives.
Fact = tuple[str, sp.Basic]
_PRODUCT, _TRIANGLE, _SCHWARZ = "submultiplicativity", "the triangle inequality", "Cauchy-Schwarz"
_RAYLEIGH, _WEYL, _SPECTRUM = "Rayleigh's bounds", "Weyl's inequality", "sums of eigenvalues"
_POSITIVE, _VOLUME = "products of positive matrices", "products of eigenvalues"


def trace(matrix: sp.Expr, size: sp.Expr | None = None) -> sp.Expr:
    return MatrixTrace(matrix, size if matrix.is_commutative else rows(matrix))


def squared(matrix: sp.Expr, size: sp.Expr | None = None) -> sp.Expr:
    """The square of the Frobenius norm. The `size` is for a multiple of the identity."""
    return trace(transpose(matrix) * matrix, size)


def largest(matrix: sp.Expr) -> sp.Expr:
    return -LeastEigenvalue(spread(-matrix))


def norm(matrix: sp.Expr) -> sp.Expr:
    is_vector = not matrix.is_commutative and 1 in shape_of(matrix)
    return sp.sqrt(squared(matrix)) if is_vector else OperatorNorm(matrix)


def cuts(matrix: sp.Expr) -> Iterator[tuple[Word, Word]]:
    """Each (U, V) for which tr(UV) is the trace of the matrix's word. U may be empty."""
    turns = dict.fromkeys(rotations(factors_of(matrix)[1]))
    return ((turn[:k], turn[k:]) for turn in turns for k in range(len(turn)))


def _stated(left: sp.Expr, operator: str, right: sp.Expr | int) -> sp.Basic:
    """It is left as it stands: most facts are never used, and signs take time to find."""
    return sp.Rel(left, right, operator, evaluate=False)


def _at_most(name: str, *chain: sp.Expr) -> Iterator[Fact]:
    return ((name, _stated(low, "<=", high)) for low, high in pairwise(chain))


def _root_of(node: sp.Expr) -> sp.Expr | None:
    """The matrix of which the node is the operator norm or the squared Frobenius norm."""
    word = factors_of(node.args[0])[1]
    if isinstance(node, MatrixTrace) and len(word) % 2 == 0 and word == reverse(word):
        return sp.Mul(*word[len(word) // 2 :])
    return node.args[0] if isinstance(node, OperatorNorm) else None


class Facts:
    """With `roots`, a bound on a squared norm is also given as one on the norm."""

    def __init__(self, order: Order, *, roots: bool) -> None:
        self._order, self._givens, self._signs = order, order.givens, order.givens.signs
        self._roots = roots
        self.known = list(order.known(self._givens.claim))

    def of(self, node: sp.Expr) -> Iterator[Fact]:
        scalar, word = factors_of(node.args[0])
        matrix = sp.Mul(*word)
        if isinstance(node, MatrixTrace):
            return self._of_trace(matrix)
        if isinstance(node, OperatorNorm):
            return self._of_norm(matrix, word)
        if isinstance(node, LeastEigenvalue):
            return self._of_eigenvalue(spread(scalar * matrix))
        return self._of_determinant(node.args[0], node.args[1])

    def between(self, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        a, b = first.args[0], second.args[0]
        kinds = {type(first), type(second)}
        if kinds == {LeastEigenvalue} and rows(a) == rows(b):
            for x, y in permutations((a, b)):
                yield from _at_most(
                    _WEYL, LeastEigenvalue(x) + LeastEigenvalue(y - x), LeastEigenvalue(y)
                )
            yield from _at_most(_WEYL, first + second, LeastEigenvalue(a + b))
        if kinds == {Determinant} and rows(a) == rows(b):
            yield from self._of_determinants(a, b, rows(a))
        if kinds == {MatrixTrace}:
            yield from self._weighted(a, b)
        if (u := _root_of(first)) is not None and (v := _root_of(second)) is not None:
            yield from self._of_norms(u, v, first, second)
        yield from self.triangles(first, second, None)

    def triangles(
        self, first: sp.Expr, second: sp.Expr, admitted: list[sp.Expr] | None
    ) -> Iterator[Fact]:
        """Those whose third side is among the `admitted` measures, if these are given."""
        u, v = first.args[0], second.args[0]
        if {type(first), type(second)} == {OperatorNorm} and shape_of(u) == shape_of(v):
            for third in (norm(u + v), norm(u - v)):
                if admitted is None or set(measures_in(self._givens.algebra.scalar(third))) <= set(
                    admitted
                ):
                    for x, y, z in rotations((first, second, third)):
                        yield from _at_most(_TRIANGLE, x, y + z)

    def _of_norms(self, u: sp.Expr, v: sp.Expr, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        are_operators = isinstance(first, OperatorNorm) and isinstance(second, OperatorNorm)
        for (x, of_x), (y, _) in permutations([(u, first), (v, second)]):
            for left, right in product({x, transpose(x)}, {y, transpose(y)}):
                if isinstance(of_x, OperatorNorm) and columns(left) == rows(right):
                    if are_operators:
                        yield from _at_most(_PRODUCT, norm(left * right), first * second)
                    else:
                        yield from self._bound(_PRODUCT, squared(left * right), of_x**2, squared(y))

    def _bound(self, name: str, square: sp.Expr, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        yield from _at_most(name, square, first * second)
        if self._roots:
            yield from _at_most(name, sp.sqrt(square), sp.sqrt(first) * sp.sqrt(second))

    def _of_trace(self, matrix: sp.Expr) -> Iterator[Fact]:
        whole = trace(matrix)
        if sign := self._signs.of_trace(matrix):
            yield _POSITIVE, _stated(whole, ">" if sign is STRICTLY else ">=", 0)
        for first, second in cuts(matrix):
            p, h, size = sp.Mul(*first), sp.Mul(*second), rows(second[0])
            yield from self._bound(_SCHWARZ, whole**2, squared(p, size), squared(h))
            if size == 1 or size != columns(second[-1]) or not self._signs.of_word(first):
                continue
            weight = trace(p, size)
            yield from _at_most(_RAYLEIGH, -norm(h) * weight, whole, norm(h) * weight)
            if self._givens.is_symmetric(h):
                yield from _at_most(
                    _RAYLEIGH, LeastEigenvalue(h) * weight, whole, largest(h) * weight
                )
            if self._signs.of_word(second) and first:
                yield from self._bound(_POSITIVE, whole, weight, trace(h))
            if (root := _root_of(trace(h))) is not None:
                yield from self._bound(_PRODUCT, whole, norm(root) ** 2, weight)
            for positive, strength, _ in self.known:
                if rows(positive) == size:
                    yield _POSITIVE, _stated(trace(p * positive), ">=", 0)
                    if strength is STRICTLY:
                        yield (
                            _POSITIVE,
                            _stated(trace(p * positive), ">", 0) | _stated(weight, "<=", 0),
                        )
        if (root := _root_of(whole)) is not None and root.is_Add:
            parts = [squared(term, rows(root)) for term in root.args]
            yield from _at_most(_TRIANGLE, sp.sqrt(whole), sp.Add(*map(sp.sqrt, parts)))

    def _weighted(self, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        """tr(U'HV)^2 <= tr(U'HU) tr(V'HV), also with H^-1 V in place of V."""
        for (u, h, shape), (v, k, other) in product(self._forms(first), self._forms(second)):
            if shape == other and (h == k or self._givens.algebra.normal(h * k) == 1):
                cross = trace(transpose(u) * (h if h == k else 1) * v, shape[1])
                sides = (trace(sp.Mul(*factors_of(each)[1])) for each in (first, second))
                yield from self._bound(_SCHWARZ, cross**2, *sides)

    def _forms(self, matrix: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr, Shape]]:
        """Each (U, H, shape of U) with H positive, for which tr(U'HU) is the trace of the word."""
        for word in dict.fromkeys(rotations(factors_of(matrix)[1])):
            for k in range(len(word) // 2 + 1):
                middle, u = word[k : len(word) - k], word[len(word) - k :]
                if word[:k] == reverse(u) and self._signs.of_word(middle):
                    yield sp.Mul(*u), sp.Mul(*middle), (rows(word[-k]), columns(word[-1]))

    def _of_norm(self, matrix: sp.Expr, word: Word) -> Iterator[Fact]:
        whole = norm(matrix)
        for k in range(1, len(word)):
            left, right = sp.Mul(*word[:k]), sp.Mul(*word[k:])
            is_tight = rows(right) == 1 or left == transpose(right)
            is_tight |= any(has_trait(side, "orthogonal") for side in (left, right))
            yield _PRODUCT, _stated(whole, "==" if is_tight else "<=", norm(left) * norm(right))
        if len(word) > 2:
            yield from _at_most(_PRODUCT, whole, sp.Mul(*map(norm, word)))
        for first, second in permutations(matrix.atoms(MatrixInverse), 2):
            if matrix == first - second:
                change = norm(second.args[0] - first.args[0])
                yield from _at_most(_PRODUCT, whole, norm(first) * change * norm(second))
        if matrix.is_Add:
            yield from _at_most(_TRIANGLE, whole, sp.Add(*map(norm, matrix.args)))
            for term in matrix.args:
                yield from _at_most(_TRIANGLE, norm(term), whole + norm(matrix - term))
        for size in set(shape_of(matrix)):
            yield from self._bound(_SPECTRUM, squared(matrix), size, whole**2)
        yield from self._bound(_SPECTRUM, whole**2, sp.S.One, squared(matrix))
        if self._givens.is_symmetric(matrix):
            yield _RAYLEIGH, _stated(whole, "==", Max(largest(matrix), largest(-matrix)))
            if self._signs.of(matrix):
                yield _RAYLEIGH, _stated(whole, "==", largest(matrix))
                yield from _at_most(_SPECTRUM, whole, trace(matrix))
        if isinstance(matrix, MatrixInverse):
            yield from _at_most(_PRODUCT, sp.S.One, whole * norm(matrix.args[0]))
            if self._signs.of(matrix):
                yield _RAYLEIGH, _stated(whole * LeastEigenvalue(matrix.args[0]), "==", 1)
            for unit, rest in self._perturbations(matrix.args[0]):
                yield from _at_most(_PRODUCT, whole, unit * (1 + rest * whole))

    def _perturbations(self, matrix: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
        """The norms of P^-1 and E, for each way to write the matrix as an invertible P plus E."""
        for term in matrix.args if matrix.is_Add else ():
            if self._signs.is_invertible(term):
                yield norm(MatrixInverse(term)), norm(matrix - term)

    def _of_eigenvalue(self, matrix: sp.Expr) -> Iterator[Fact]:
        least, size = LeastEigenvalue(matrix), rows(matrix)
        yield from _at_most(_RAYLEIGH, -norm(matrix), least, norm(matrix))
        yield from _at_most(_RAYLEIGH, least, largest(matrix))
        yield from _at_most(_SPECTRUM, size * least, trace(matrix))
        if self._order.positive(matrix, deep=False):
            yield _POSITIVE, _stated(least, ">" if self._signs.of(matrix) is STRICTLY else ">=", 0)
        if self._signs.of(-matrix):
            yield from _at_most(_SPECTRUM, trace(matrix), least)
        for term in matrix.args if matrix.is_Add else ():
            if self._givens.is_symmetric(term):
                own, rest = LeastEigenvalue(term), matrix - term
                yield from _at_most(_WEYL, own + LeastEigenvalue(rest), least, own + largest(rest))
        scalar, word = factors_of(matrix)
        if len(word) > 2 and word[:1] == reverse(word[-1:]):
            inner, outer = scalar * sp.Mul(*word[1:-1]), word[0] * word[-1]
            if self._givens.is_symmetric(inner):
                bound = LeastEigenvalue(inner)
                ends = (-bound * LeastEigenvalue(outer), -bound * largest(outer))
                yield from _at_most(_RAYLEIGH, -Max(*ends), least)

    def _is_positive(self, matrix: sp.Expr, sign: Definite = SEMI) -> bool:
        is_symmetric = self._givens.is_symmetric(matrix)
        return is_symmetric and self._order.positive(matrix, sign, deep=False) is not None

    def _of_determinant(self, matrix: sp.Expr, size: sp.Expr) -> Iterator[Fact]:
        whole = Determinant(matrix, size)
        for unit, rest in self._perturbations(matrix):
            yield _PRODUCT, _stated(whole, "!=", 0) | _stated(unit * rest, ">=", 1)
        if self._signs.is_invertible(matrix):
            yield _VOLUME, _stated(whole, "!=", 0)
        if (gram := self._givens.algebra.normal(transpose(matrix) * matrix)).is_commutative:
            yield _VOLUME, _stated(whole**2, "==", gram**size)
        yield from _at_most(_VOLUME, -(norm(matrix) ** size), whole, norm(matrix) ** size)
        if not self._is_positive(matrix):
            return
        mean = trace(matrix) / size
        yield _VOLUME, _stated(whole, ">" if self._is_positive(matrix, STRICTLY) else ">=", 0)
        yield from _at_most(_VOLUME, LeastEigenvalue(matrix) ** size, whole, mean**size)
        yield from _at_most(_VOLUME, whole, largest(matrix) ** size)
        yield from _at_most(_VOLUME, whole ** (1 / size), mean)
        if self._is_positive(matrix, STRICTLY):
            yield from _at_most(_VOLUME, sp.log(whole), size * sp.log(mean))
        for other in {sp.S.One, *(matrix.args if matrix.is_Add else ())}:
            yield from self._of_determinants(matrix, other, size)

    def _of_determinants(self, a: sp.Expr, b: sp.Expr, size: sp.Expr) -> Iterator[Fact]:
        """For M and N > 0, these compare the eigenvalues of N^-1 M with 1."""
        if not (self._is_positive(a) and self._is_positive(b)):
            return
        for m, n in permutations((a, b)):
            above, below = Determinant(m, size), Determinant(n, size)
            if grows := self._is_positive(m - n):
                yield from _at_most(_VOLUME, below, above)
                yield from _at_most(_VOLUME, below + Determinant(m - n, size), above)
            if self._is_positive(m, STRICTLY) and self._is_positive(n, STRICTLY):
                gain, excess = (
                    sp.log(above) - sp.log(below),
                    trace(MatrixInverse(n) * m, size) - size,
                )
                yield from _at_most(_VOLUME, *([sp.S.Zero] if grows else []), gain, excess)
                if grows:
                    yield from _at_most(_VOLUME, below * (1 + excess), above)
