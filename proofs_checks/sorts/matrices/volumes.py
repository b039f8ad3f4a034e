"""The inequalities that hold of determinants."""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp

from proofs_checks.sorts.matrices.measures import (
    PRODUCT,
    VOLUME,
    Fact,
    at_most,
    largest,
    norm,
    perturbations,
    stated,
    trace,
)
from proofs_checks.sorts.matrices.order import Order
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixInverse, transpose
from symbolic.matrices.traits import Definite
from symbolic.matrix_algebra.definiteness import SEMI, STRICTLY


class Volumes:
    def __init__(self, order: Order) -> None:
        self._order, self._givens, self._signs = order, order.givens, order.givens.signs

    def _is_positive(self, matrix: sp.Expr, sign: Definite = SEMI) -> bool:
        is_symmetric = self._givens.is_symmetric(matrix)
        return is_symmetric and self._order.positive(matrix, sign, deep=False) is not None

    def of(self, matrix: sp.Expr, size: sp.Expr) -> Iterator[Fact]:
        whole = Determinant(matrix, size)
        for unit, rest in perturbations(self._signs, matrix):
            yield PRODUCT, stated(whole, "!=", 0) | stated(unit * rest, ">=", 1)
        if self._signs.is_invertible(matrix):
            yield VOLUME, stated(whole, "!=", 0)
        if (gram := self._givens.algebra.normal(transpose(matrix) * matrix)).is_commutative:
            yield VOLUME, stated(whole**2, "==", gram**size)
        yield from at_most(VOLUME, -(norm(matrix) ** size), whole, norm(matrix) ** size)
        if not self._is_positive(matrix):
            return
        mean = trace(matrix) / size
        yield VOLUME, stated(whole, ">" if self._is_positive(matrix, STRICTLY) else ">=", 0)
        yield from at_most(VOLUME, LeastEigenvalue(matrix) ** size, whole, mean**size)
        yield from at_most(VOLUME, whole, largest(matrix) ** size)
        yield from at_most(VOLUME, whole ** (1 / size), mean)
        if self._is_positive(matrix, STRICTLY):
            yield from at_most(VOLUME, sp.log(whole), size * sp.log(mean))
        for other in {sp.S.One, *(matrix.args if matrix.is_Add else ())}:
            yield from self.between(matrix, other, size)

    def between(self, a: sp.Expr, b: sp.Expr, size: sp.Expr) -> Iterator[Fact]:
        """For M and N > 0, these compare the eigenvalues of N^-1 M with 1."""
        if not (self._is_positive(a) and self._is_positive(b)):
            return
        for m, n in permutations((a, b)):
            above, below = Determinant(m, size), Determinant(n, size)
            if grows := self._is_positive(m - n):
                yield from at_most(VOLUME, below, above)
                yield from at_most(VOLUME, below + Determinant(m - n, size), above)
            if self._is_positive(m, STRICTLY) and self._is_positive(n, STRICTLY):
                gain, excess = (
                    sp.log(above) - sp.log(below),
                    trace(MatrixInverse(n) * m, size) - size,
                )
                yield from at_most(VOLUME, *([sp.S.Zero] if grows else []), gain, excess)
                if grows:
                    yield from at_most(VOLUME, below * (1 + excess), above)
