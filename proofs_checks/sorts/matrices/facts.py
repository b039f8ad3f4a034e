"""The inequalities that hold between the measures of the words that occur in a claim."""

from collections.abc import Iterator
from itertools import permutations, product

import sympy as sp

from proofs_checks.sorts.matrices.measures import (
    POSITIVE,
    PRODUCT,
    RAYLEIGH,
    SCHWARZ,
    SPECTRUM,
    TRIANGLE,
    WEYL,
    Fact,
    at_most,
    cuts,
    largest,
    norm,
    perturbations,
    root_of,
    squared,
    stated,
    trace,
)
from proofs_checks.sorts.matrices.order import Order
from proofs_checks.sorts.matrices.volumes import Volumes
from symbolic.core.nodes import Max
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace, OperatorNorm, transpose
from symbolic.matrices.traits import has_trait, measures_in, reverse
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
from symbolic.matrix_algebra.definiteness import STRICTLY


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
        return Volumes(self._order).of(node.args[0], node.args[1])

    def between(self, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        a, b = first.args[0], second.args[0]
        kinds = {type(first), type(second)}
        if kinds == {LeastEigenvalue} and rows(a) == rows(b):
            for x, y in permutations((a, b)):
                yield from at_most(
                    WEYL, LeastEigenvalue(x) + LeastEigenvalue(y - x), LeastEigenvalue(y)
                )
            yield from at_most(WEYL, first + second, LeastEigenvalue(a + b))
        if kinds == {Determinant} and rows(a) == rows(b):
            yield from Volumes(self._order).between(a, b, rows(a))
        if kinds == {MatrixTrace}:
            yield from self._weighted(a, b)
        if (u := root_of(first)) is not None and (v := root_of(second)) is not None:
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
                        yield from at_most(TRIANGLE, x, y + z)

    def _of_norms(self, u: sp.Expr, v: sp.Expr, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        are_operators = isinstance(first, OperatorNorm) and isinstance(second, OperatorNorm)
        for (x, of_x), (y, _) in permutations([(u, first), (v, second)]):
            for left, right in product({x, transpose(x)}, {y, transpose(y)}):
                if isinstance(of_x, OperatorNorm) and columns(left) == rows(right):
                    if are_operators:
                        yield from at_most(PRODUCT, norm(left * right), first * second)
                    else:
                        yield from self._bound(PRODUCT, squared(left * right), of_x**2, squared(y))

    def _bound(self, name: str, square: sp.Expr, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        yield from at_most(name, square, first * second)
        if self._roots:
            yield from at_most(name, sp.sqrt(square), sp.sqrt(first) * sp.sqrt(second))

    def _of_trace(self, matrix: sp.Expr) -> Iterator[Fact]:
        whole = trace(matrix)
        if sign := self._signs.of_trace(matrix):
            yield POSITIVE, stated(whole, ">" if sign is STRICTLY else ">=", 0)
        for first, second in cuts(matrix):
            p, h, size = sp.Mul(*first), sp.Mul(*second), rows(second[0])
            yield from self._bound(SCHWARZ, whole**2, squared(p, size), squared(h))
            if size == 1 or size != columns(second[-1]) or not self._signs.of_word(first):
                continue
            weight = trace(p, size)
            yield from at_most(RAYLEIGH, -norm(h) * weight, whole, norm(h) * weight)
            if self._givens.is_symmetric(h):
                yield from at_most(
                    RAYLEIGH, LeastEigenvalue(h) * weight, whole, largest(h) * weight
                )
            if self._signs.of_word(second) and first:
                yield from self._bound(POSITIVE, whole, weight, trace(h))
            if (root := root_of(trace(h))) is not None:
                yield from self._bound(PRODUCT, whole, norm(root) ** 2, weight)
            for positive, strength, _ in self.known:
                if rows(positive) == size:
                    yield POSITIVE, stated(trace(p * positive), ">=", 0)
                    if strength is STRICTLY:
                        yield (
                            POSITIVE,
                            stated(trace(p * positive), ">", 0) | stated(weight, "<=", 0),
                        )
        if (root := root_of(whole)) is not None and root.is_Add:
            parts = [squared(term, rows(root)) for term in root.args]
            yield from at_most(TRIANGLE, sp.sqrt(whole), sp.Add(*map(sp.sqrt, parts)))

    def _weighted(self, first: sp.Expr, second: sp.Expr) -> Iterator[Fact]:
        """tr(U'HV)^2 <= tr(U'HU) tr(V'HV), also with H^-1 V in place of V."""
        for (u, h, shape), (v, k, other) in product(self._forms(first), self._forms(second)):
            if shape == other and (h == k or self._givens.algebra.normal(h * k) == 1):
                cross = trace(transpose(u) * (h if h == k else 1) * v, shape[1])
                sides = (trace(sp.Mul(*factors_of(each)[1])) for each in (first, second))
                yield from self._bound(SCHWARZ, cross**2, *sides)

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
            yield PRODUCT, stated(whole, "==" if is_tight else "<=", norm(left) * norm(right))
        if has_trait(matrix, "orthogonal", "projection"):
            yield SPECTRUM, stated(whole, "==" if has_trait(matrix, "orthogonal") else "<=", 1)
        if len(word) > 2:
            yield from at_most(PRODUCT, whole, sp.Mul(*map(norm, word)))
        for first, second in permutations(matrix.atoms(MatrixInverse), 2):
            if matrix == first - second:
                change = norm(second.args[0] - first.args[0])
                yield from at_most(PRODUCT, whole, norm(first) * change * norm(second))
        if matrix.is_Add:
            yield from at_most(TRIANGLE, whole, sp.Add(*map(norm, matrix.args)))
            for term in matrix.args:
                yield from at_most(TRIANGLE, norm(term), whole + norm(matrix - term))
        for size in set(shape_of(matrix)):
            yield from self._bound(SPECTRUM, squared(matrix), size, whole**2)
        yield from self._bound(SPECTRUM, whole**2, sp.S.One, squared(matrix))
        if self._givens.is_symmetric(matrix):
            yield RAYLEIGH, stated(whole, "==", Max(largest(matrix), largest(-matrix)))
            if self._signs.of(matrix):
                yield RAYLEIGH, stated(whole, "==", largest(matrix))
                yield from at_most(SPECTRUM, whole, trace(matrix))
        if isinstance(matrix, MatrixInverse):
            yield from at_most(PRODUCT, sp.S.One, whole * norm(matrix.args[0]))
            if self._signs.of(matrix):
                yield RAYLEIGH, stated(whole * LeastEigenvalue(matrix.args[0]), "==", 1)
            for unit, rest in perturbations(self._signs, matrix.args[0]):
                yield from at_most(PRODUCT, whole, unit * (1 + rest * whole))

    def _of_eigenvalue(self, matrix: sp.Expr) -> Iterator[Fact]:
        least, size = LeastEigenvalue(matrix), rows(matrix)
        yield from at_most(RAYLEIGH, -norm(matrix), least, norm(matrix))
        yield from at_most(RAYLEIGH, least, largest(matrix))
        yield from at_most(SPECTRUM, size * least, trace(matrix))
        if self._order.positive(matrix, deep=False):
            yield POSITIVE, stated(least, ">" if self._signs.of(matrix) is STRICTLY else ">=", 0)
        if self._signs.of(-matrix):
            yield from at_most(SPECTRUM, trace(matrix), least)
        for term in matrix.args if matrix.is_Add else ():
            if self._givens.is_symmetric(term):
                own, rest = LeastEigenvalue(term), matrix - term
                yield from at_most(WEYL, own + LeastEigenvalue(rest), least, own + largest(rest))
        scalar, word = factors_of(matrix)
        if len(word) > 2 and word[:1] == reverse(word[-1:]):
            inner, outer = scalar * sp.Mul(*word[1:-1]), word[0] * word[-1]
            if self._givens.is_symmetric(inner):
                bound = LeastEigenvalue(inner)
                ends = (-bound * LeastEigenvalue(outer), -bound * largest(outer))
                yield from at_most(RAYLEIGH, -Max(*ends), least)
