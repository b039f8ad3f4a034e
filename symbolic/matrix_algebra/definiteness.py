"""Which matrices are positive or invertible by the way that they are written."""

from collections.abc import Callable

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.declared import Determinant, LeastEigenvalue, PseudoInverse
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, OperatorNorm, transpose
from symbolic.matrices.traits import Definite, has_trait, parts_in, reverse
from symbolic.matrices.words import (
    Word,
    columns,
    factors_of,
    rotations,
    rows,
    spread,
    square_blocks,
)

UNKNOWN, SEMI, STRICTLY = Definite


class PlainSigns:
    """`is_(scalar, operator)` compares a scalar with 0. `positive` is what is assumed."""

    def __init__(self, assumed: list[sp.Rel], is_: Callable[[sp.Expr, str], bool]) -> None:
        self._is = is_
        self.positive: dict[sp.Expr, Definite] = {}
        self._invertible: set[sp.Expr] = set()
        for condition in assumed:
            self.note_inverses(condition)
            self._assume(condition.reversed if "<" in condition.rel_op else condition)

    def note_inverses(self, defined: sp.Basic) -> None:
        """What is inverted in something that has a value is invertible."""
        for inverse in parts_in(defined, MatrixInverse):
            self._note_invertible(inverse.args[0])

    def _note_invertible(self, matrix: sp.Expr) -> None:
        blocks = [sp.Mul(*block) for block in square_blocks(factors_of(matrix)[1])]
        self._invertible |= {*blocks, *map(transpose, blocks)}

    def _assume(self, condition: sp.Rel) -> None:
        gap, operator = condition.lhs - condition.rhs, condition.rel_op
        if operator in ("!=", ">") and isinstance(node := gap.as_coeff_Mul()[1], Determinant):
            self._note_invertible(node.args[0])
        for term in sp.Add.make_args(gap) if ">" in operator and gap != 0 else ():
            scale, node = term.as_coeff_Mul()
            sign = STRICTLY if operator == ">" else SEMI
            for matrix in map(spread, _ordered_by(node, scale, (gap - term) / abs(scale))):
                self.positive[matrix] = max(sign, self.positive.get(matrix, UNKNOWN))

    def of(self, matrix: sp.Expr) -> Definite:
        """Anything but UNKNOWN also says that the matrix is symmetric."""
        if matrix.is_commutative:
            return STRICTLY if self._is(matrix, ">") else Definite(self._is(matrix, ">="))
        terms = spread(matrix)
        sign = max(self.positive.get(terms, UNKNOWN), self._by_form(matrix))
        if not sign and terms != matrix:
            sign = self._by_form(terms)
        return STRICTLY if sign and matrix in self._invertible else sign

    def _by_form(self, matrix: sp.Expr) -> Definite:
        if matrix.is_Add:
            signs = [self.of(term) for term in matrix.args]
            return max(signs) if all(signs) else UNKNOWN
        scalar, word = factors_of(matrix)
        if word != (matrix,):
            return (sign := self.of_word(word)) and min(sign, self.of(scalar))
        if isinstance(matrix, MatrixInverse):
            return STRICTLY if self.of(matrix.args[0]) else UNKNOWN
        if isinstance(matrix, PseudoInverse):
            return self.of(matrix.args[0])
        if isinstance(matrix, MatrixFunction):
            return self._of_function(*matrix.args)
        if has_trait(matrix, "pd", "psd", "projection"):
            return STRICTLY if has_trait(matrix, "pd", "invertible", "orthogonal") else SEMI
        return UNKNOWN

    def _of_function(self, function: sp.Expr, matrix: sp.Expr) -> Definite:
        if isinstance(function, sp.exp | sp.cosh):
            return STRICTLY
        base, power = function.as_base_exp()
        if base == EIGENVALUE and power.is_Rational and not power.is_Integer:
            return STRICTLY if power < 0 else max(SEMI, self.of(matrix))
        return self.of(matrix) if base == EIGENVALUE else Definite(isinstance(function, sp.Abs))

    def of_word(self, word: Word) -> Definite:
        """W'HW is positive with H, and strictly so if W is invertible too."""
        if len(word) <= 1:
            return self.of(word[0]) if word else STRICTLY
        whole = sp.Mul(*word)
        sign = self.positive.get(whole, UNKNOWN)
        if word[:1] == reverse(word[-1:]):
            kept = STRICTLY if self.is_invertible(word[0]) else SEMI
            sign = max(sign, min(kept, self.of_word(word[1:-1])))
        return STRICTLY if sign and whole in self._invertible else sign

    def of_trace(self, matrix: sp.Expr) -> Definite:
        """The trace of a product of two positive matrices is not negative."""
        scalar, word = factors_of(matrix)
        signs = (
            min(self.of_word(turn[:k]), self.of_word(turn[k:]))
            for turn in rotations(word)
            for k in range(len(word))
            if rows(turn[0]) == rows(turn[k])
        )
        return (sign := max(signs, default=STRICTLY)) and min(sign, self.of(scalar))

    def is_invertible(self, matrix: sp.Expr) -> bool:
        scalar, word = factors_of(matrix)
        if word and rows(word[0]) != columns(word[-1]):
            return False
        return all(map(self._is_invertible, square_blocks(word))) and self._is(scalar, "!=")

    def _is_invertible(self, block: Word) -> bool:
        matrix = sp.Mul(*block)
        return (
            matrix in self._invertible
            or isinstance(matrix, MatrixInverse)
            or has_trait(matrix, "pd", "invertible", "orthogonal")
            or self.of(matrix) is STRICTLY
            or self._is_shifted_product(matrix)
        )

    def _is_shifted_product(self, matrix: sp.Expr) -> bool:
        """Whether it is c + PQ with c > 0. Positive P and Q give PQ no negative eigenvalue."""
        terms = [term for term in sp.Add.make_args(matrix) if not term.is_commutative]
        is_shifted = matrix.is_Add and len(terms) == 1 and self._is(matrix - terms[0], ">")
        return bool(is_shifted and self.of_trace(terms[0]))


def _ordered_by(node: sp.Expr, scale: sp.Expr, rest: sp.Expr) -> list[sp.Expr]:
    """The matrices that are positive if rest + node is, or for a negative scale rest - node."""
    if scale > 0 and isinstance(node, LeastEigenvalue):
        return [rest + node.args[0]]
    if scale < 0 and isinstance(node, OperatorNorm):
        (matrix,) = node.args
        if matrix == (other := transpose(matrix)):
            return [rest + matrix, rest - matrix]
        return [rest**2 - other * matrix, rest**2 - matrix * other]
    return []
