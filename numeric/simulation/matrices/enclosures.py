"""Matrix expressions on one draw in ball arithmetic, so that rounding cannot fake a violation.

All is enclosed rigorously but an irrational function of a full matrix. Eigenvalues of a draw may
repeat, so that comes from LAPACK, with a radius a thousand times its backward error.
"""

from collections.abc import Mapping

import numpy as np
import sympy as sp
from flint import arb, arb_mat

from numeric.balls.enclosure import Encloser, Rules
from numeric.balls.matrices import MatrixEncloser, ScalarFunction, midpoints
from numeric.equivalents.enclosures import distinct_entries
from numeric.simulation.experiment import UndefinedOnDraw, Unmeasurable
from numeric.simulation.matrices import operations
from numeric.simulation.matrices.atoms import fixed_value, scale_of, shape_of, upright
from numeric.simulation.settings import Theory
from numeric.spectra.spectrum import Array
from symbolic.matrices.declared import PseudoInverse
from symbolic.matrices.nodes import (
    MatrixAtom,
    Role,
    transpose,
)

_LAPACK_ERROR = 1e-13


def draw_rules(theory: Theory, entries: Mapping[MatrixAtom, Array]) -> Rules:
    """Rules for `enclose` on the draw with these standard entries, for one precision."""
    return {**theory.rules, **_Draw(theory, entries).rules}


class _Draw(MatrixEncloser):
    def __init__(self, theory: Theory, entries: Mapping[MatrixAtom, Array]) -> None:
        super().__init__()
        self._theory, self._entries = theory, entries

    def atom(self, node: sp.Expr, of: Encloser) -> arb_mat:
        if isinstance(node, PseudoInverse):
            return self._of_full_rank(node.args[0], of)
        if not isinstance(node, MatrixAtom):
            raise Unmeasurable(f"A simulation cannot take the {type(node).__name__} of a matrix.")
        if node.transposed:
            return self(upright(node), of).transpose()
        if node.is_random:
            entries = arb_mat(self._entries[node].tolist())
            scale = self._theory.model.expand(scale_of(node, self._theory.model))
            return entries * (of(scale) if scale.is_commutative else self(scale, of))
        if node.role is Role.GIVEN:
            return arb_mat(fixed_value(node, self._theory).tolist())
        values = self._sequence(node, of)
        return (
            arb_mat(len(values), 1, values) if node.role is Role.TARGET else self.diagonal(values)
        )

    def _of_full_rank(self, node: sp.Expr, of: Encloser) -> arb_mat:
        """A pseudo-inverse. Balls can show that a rank is full, but never that it is not."""
        if node.is_Mul and len(node.args) == 2 and node.args[0] == transpose(node.args[1]):
            half = self._of_full_rank(node.args[1], of)
            return half * half.transpose()
        matrix = self(node, of)
        turned = matrix.transpose()
        try:
            if matrix.nrows() < matrix.ncols():
                return turned * (matrix * turned).inv()
            return (turned * matrix).inv() * turned
        except ZeroDivisionError:
            raise Unmeasurable("The rank of a matrix under pinv cannot be certified.") from None

    def _sequence(self, atom: MatrixAtom, of: Encloser) -> list[arb]:
        size, spectrum = shape_of(atom, self._theory)[0], self._theory.setting.spectrum
        if spectrum is None:
            norm = sp.S(self._theory.model.target_norm)
            return [of(sp.sqrt(norm / size)) if atom.role is Role.TARGET else arb(1)] * size
        distinct = distinct_entries(atom, spectrum, size // spectrum.copies, of)
        return [value for value in distinct for _ in range(spectrum.copies)]

    def inverse(self, matrix: arb_mat) -> arb_mat:
        try:
            return matrix.inv()
        except ZeroDivisionError:
            raise UndefinedOnDraw(operations.SINGULAR) from None

    def by_eigenvectors(self, function: ScalarFunction, matrix: arb_mat) -> arb_mat:
        size = matrix.nrows()
        eigenvalues, vectors = operations.eigensystem(midpoints(matrix))
        radius = max(float(ball.rad()) for ball in matrix.entries())
        blur = size * (radius + _LAPACK_ERROR * np.abs(eigenvalues).max())
        # An eigenvalue that is 0 up to rounding is taken to be that of a semidefinite matrix.
        zero = arb(blur / 2, blur / 2).nonnegative_part()
        values = [function(arb(x, blur) if x else zero) for x in eigenvalues]
        if not all(value.is_finite() for value in values):
            raise UndefinedOnDraw("A function of a matrix is undefined at one of its eigenvalues.")
        centres = np.array([float(value) for value in values])
        error = size * (max(float(v.rad()) for v in values) + _LAPACK_ERROR * np.abs(centres).max())
        result = (vectors * centres) @ vectors.T
        return arb_mat(size, size, [arb(entry, error) for entry in result.ravel().tolist()])
