"""Matrix expressions on one draw in ball arithmetic, so that rounding cannot fake a violation.

Sums, products, inverses and traces are enclosed rigorously. Operator norms and functions of a
full matrix come from LAPACK, with a radius a thousand times its backward error.
"""

import functools
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, arb_mat

from numeric.balls.enclosure import Encloser, Rules
from numeric.simulation.experiment import UndefinedOnDraw, Unmeasurable
from numeric.simulation.matrices import operations
from numeric.simulation.matrices.atoms import fixed_value, scale_of, shape_of, upright
from numeric.simulation.matrices.program import factors_of
from numeric.simulation.settings import Theory
from numeric.spectra.spectrum import INDEX, Array
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    MatrixTrace,
    OperatorNorm,
    Role,
)

_LAPACK_ERROR = 1e-13


def draw_rules(theory: Theory, entries: Mapping[MatrixAtom, Array]) -> Rules:
    """Rules for `enclose` on the draw with these standard entries, for one precision."""
    draw = _Draw(theory, entries)
    return {**theory.rules, MatrixTrace: draw.trace, OperatorNorm: draw.operator_norm}


class _Draw:
    def __init__(self, theory: Theory, entries: Mapping[MatrixAtom, Array]) -> None:
        self._theory, self._entries = theory, entries
        self._known: dict[Any, arb_mat] = {}

    def trace(self, node: MatrixTrace, of: Encloser) -> arb:
        return self._matrix(node.args[0], of).trace()

    def operator_norm(self, node: OperatorNorm, of: Encloser) -> arb:
        middle, radius = _split(self._matrix(node.args[0], of))
        norm = float(np.linalg.norm(middle, 2))
        return arb(norm, radius + _LAPACK_ERROR * norm * max(middle.shape)).nonnegative_part()

    def _matrix(self, node: sp.Expr, of: Encloser) -> arb_mat:
        if node not in self._known:
            self._known[node] = self._evaluate(node, of)
        return self._known[node]

    def _evaluate(self, node: sp.Expr, of: Encloser) -> arb_mat:
        if isinstance(node, MatrixAtom):
            return self._atom(node, of)
        scalars = [part for part in node.args if part.is_commutative]
        if node.is_Add:
            terms = [self._matrix(part, of) for part in node.args if not part.is_commutative]
            total = functools.reduce(operator.add, terms)
            return total + _diagonal([of(sp.Add(*scalars))] * total.nrows()) if scalars else total
        if node.is_Mul or node.is_Pow:
            product = self._product(tuple(factors_of(node, self._theory)), of)
            return product * of(sp.Mul(*scalars)) if node.is_Mul and scalars else product
        if isinstance(node, MatrixInverse):
            try:
                return self._matrix(node.args[0], of).inv()
            except ZeroDivisionError:
                raise UndefinedOnDraw(operations.SINGULAR) from None
        if isinstance(node, MatrixFunction):
            return _apply(node.args[0], self._matrix(node.args[1], of), of)
        raise Unmeasurable(f"A simulation cannot take the {type(node).__name__} of a matrix.")

    def _product(self, factors: tuple[sp.Expr, ...], of: Encloser) -> arb_mat:
        """From the right, where a vector usually stands."""
        if len(factors) == 1:
            return self._matrix(factors[0], of)
        if factors not in self._known:
            self._known[factors] = self._matrix(factors[0], of) * self._product(factors[1:], of)
        return self._known[factors]

    def _atom(self, atom: MatrixAtom, of: Encloser) -> arb_mat:
        if atom.transposed:
            return self._matrix(upright(atom), of).transpose()
        if atom.is_random:
            entries = arb_mat(self._entries[atom].tolist())
            scale = self._theory.model.expand(scale_of(atom, self._theory.model))
            return entries * (of(scale) if scale.is_commutative else self._matrix(scale, of))
        if atom.role is Role.GIVEN:
            return arb_mat(fixed_value(atom, self._theory).tolist())
        values = self._sequence(atom, of)
        return arb_mat(len(values), 1, values) if atom.role is Role.TARGET else _diagonal(values)

    def _sequence(self, atom: MatrixAtom, of: Encloser) -> list[arb]:
        """The very eigenvalues or coefficients that the theory's sums use, not their floats."""
        size, spectrum = shape_of(atom, self._theory)[0], self._theory.setting.spectrum
        is_target = atom.role is Role.TARGET
        if spectrum is None:
            square = sp.S(self._theory.model.target_norm) / size if is_target else sp.S.One
            return [of(sp.sqrt(square))] * size
        part, count = (
            spectrum.target if is_target else spectrum.eigenvalues,
            size // spectrum.copies,
        )
        if isinstance(part, np.ndarray):
            distinct = [arb(value) for value in part[:count].tolist()]
        else:
            distinct = [of.at({INDEX: sp.Integer(k + 1)})(part) for k in range(count)]
        divisor = arb(spectrum.copies).sqrt() if is_target else 1
        return [value / divisor for value in distinct for _ in range(spectrum.copies)]


def _diagonal(values: list[arb]) -> arb_mat:
    matrix = arb_mat(len(values), len(values))
    for index, value in enumerate(values):
        matrix[index, index] = value
    return matrix


def _split(matrix: arb_mat) -> tuple[Array, float]:
    """A matrix of floats, and a bound on the operator norm of what it leaves out."""
    balls = matrix.entries()
    middle = np.array([float(ball) for ball in balls]).reshape(matrix.nrows(), matrix.ncols())
    if not np.isfinite(middle).all():
        raise Unmeasurable("A matrix is too ill-conditioned to be enclosed.")
    return middle, max(float(ball.rad()) for ball in balls) * max(middle.shape)


def _apply(function: sp.Expr, matrix: arb_mat, of: Encloser) -> arb_mat:
    size, entries = matrix.nrows(), matrix.entries()
    if all(entry.is_zero() for index, entry in enumerate(entries) if index % (size + 1)):
        return _diagonal([of.at({EIGENVALUE: x})(function) for x in entries[:: size + 1]])
    middle, radius = _split(matrix)
    eigenvalues, vectors = operations.eigensystem(middle)
    blur = radius + _LAPACK_ERROR * size * np.abs(eigenvalues).max()
    # An eigenvalue that is 0 up to rounding is taken to be that of a semidefinite matrix.
    balls = [arb(x, blur) if x else arb(blur / 2, blur / 2).nonnegative_part() for x in eigenvalues]
    values = [of.at({EIGENVALUE: ball})(function) for ball in balls]
    if not all(value.is_finite() for value in values):
        raise UndefinedOnDraw("A function of a matrix is undefined at one of its eigenvalues.")
    centres = np.array([float(value) for value in values])
    error = size * (max(float(v.rad()) for v in values) + _LAPACK_ERROR * np.abs(centres).max())
    result = (vectors * centres) @ vectors.T
    return arb_mat(size, size, [arb(entry, error) for entry in result.ravel().tolist()])
