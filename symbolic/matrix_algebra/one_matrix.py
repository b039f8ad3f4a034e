"""Expressions in one matrix, as functions of one of its eigenvalues or singular values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import sympy as sp

from symbolic.core.nodes import Cases, own
from symbolic.core.relations import relation
from symbolic.matrices.declared import PseudoInverse
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, MatrixInverse, transpose
from symbolic.matrices.spectral import at_eigenvalue
from symbolic.matrices.traits import has_trait
from symbolic.matrices.words import factors_of, shape_of

# With base = U S V', a matrix is U g U' (0, 0), U g V' (0, 1), V g U' (1, 0) or V g V' (1, 1).
Sides = tuple[int, int]


class _Foreign(Exception):
    """It is no function of the base."""


@dataclass(frozen=True)
class Direction:
    """An eigenvector of a symmetric `base`, or a pair of singular vectors of any other.

    The base stretches it by `x`. A base that is not square has `unpaired` singular vectors on its
    longer side, which it sends to 0.
    """

    base: sp.Expr
    x: sp.Expr
    is_symmetric: bool
    unpaired: int | None = None

    @property
    def conditions(self) -> list[sp.Basic]:
        if self.unpaired is not None:
            shape = shape_of(self.base)
            return [relation(shape[self.unpaired] - shape[1 - self.unpaired], ">=", 1)]
        ties = {"projection": self.x**2 - self.x, "orthogonal": self.x**2 - 1}
        return [relation(tie, "==", 0) for t, tie in ties.items() if has_trait(self.base, t)]

    def value(self, matrix: sp.Expr, *, square: bool = True) -> sp.Expr | None:
        """The matrix's eigenvalue here. Unless it is `square`, a singular value up to sign."""
        try:
            sides = self.sides(matrix)
        except _Foreign:
            return None
        if sides and ((square and sides[0] != sides[1]) or self.unpaired not in (None, *sides)):
            return None
        return own(self._value(matrix))

    def sides(self, matrix: sp.Expr) -> Sides | None:
        """None for a multiple of the identity."""
        if matrix.is_commutative:
            return None
        if self._multiple(matrix) is not None:
            return (0, 0) if self.is_symmetric else (0, 1)
        if matrix == transpose(self.base):
            return (0, 0) if self.is_symmetric else (1, 0)
        if matrix.is_Add:
            kinds = {self.sides(term) for term in matrix.args}
            known = [kind for kind in kinds if kind]
            if len(known) > 1 or (None in kinds and known[0][0] != known[0][1]):
                raise _Foreign
            return known[0]
        if (word := factors_of(matrix)[1]) != (matrix,):
            return reduce(_joined, filter(None, map(self.sides, word)))
        if isinstance(matrix, MatrixInverse | PseudoInverse | MatrixFunction):
            inner = self.sides(matrix.args[-1])
            if inner and (inner[0] == inner[1] or not isinstance(matrix, MatrixFunction)):
                return inner[1], inner[0]
        raise _Foreign

    def _multiple(self, matrix: sp.Expr) -> sp.Expr | None:
        """The matrix in `x`, if it is the base, or for a symmetric one the base plus a scalar."""
        shift = matrix - self.base
        return (
            self.x + shift if shift == 0 or (self.is_symmetric and shift.is_commutative) else None
        )

    def _value(self, matrix: sp.Expr) -> sp.Expr:
        if matrix.is_commutative:
            return matrix
        if self.unpaired is not None and self.sides(matrix) != (self.unpaired,) * 2:
            return sp.S.Zero
        if (value := self._multiple(matrix)) is not None or matrix == transpose(self.base):
            return self.x if value is None else value
        if isinstance(matrix, MatrixFunction):
            return at_eigenvalue(matrix.args[0], self._value(matrix.args[1]))
        parts = [self._value(part) for part in matrix.args]
        if isinstance(matrix, PseudoInverse):
            return Cases((0, relation(parts[0], "==", 0)), (1 / parts[0], True))
        if isinstance(matrix, MatrixInverse):
            return 1 / parts[0]
        if matrix.is_Pow:
            return parts[0] ** parts[1]
        return matrix.func(*parts)


def _joined(first: Sides, second: Sides) -> Sides:
    if first[1] != second[0]:
        raise _Foreign
    return first[0], second[1]


def bases_in(matrix: sp.Expr) -> Iterator[sp.Expr]:
    """Parts of which the matrix may be a function, innermost first."""
    if matrix.is_commutative:
        return
    if isinstance(matrix, MatrixAtom):
        yield transpose(matrix) if matrix.transposed else matrix
    elif matrix.is_Add or matrix.is_Mul or matrix.is_Pow:
        for part in matrix.args:
            yield from bases_in(part)
        if matrix.is_Add:
            yield sp.Add(*(term for term in matrix.args if not term.is_commutative))
        else:
            yield sp.Mul(*factors_of(matrix)[1])
    elif isinstance(matrix, MatrixInverse | PseudoInverse | MatrixFunction):
        yield from bases_in(matrix.args[-1])
    else:
        yield matrix
