"""Derived equivalents along a sweep, in floats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx

from numeric.balls.enclosure import Encloser, Undefined
from numeric.balls.matrices import ScalarFunction
from numeric.equivalents.enclosures import GivenEncloser, equivalent_rules
from numeric.equivalents.given import moved_to
from numeric.fast.certified import certified_float, without_infinities
from numeric.fast.evaluation import FloatEvaluator, Sweep, decimal_of
from numeric.progress import Progress
from numeric.spectra.spectrum import Array, Setting
from symbolic.matrices.nodes import MatrixTrace
from symbolic.matrices.spectral import FixedPoint

# A little more than a float holds, so that a search for a root stops at the floats' own noise.
_BITS = 60


class EquivalentEvaluator(FloatEvaluator):
    """A `FloatEvaluator` that also takes general fixed points and given matrices.

    Those go point by point. A trace of given matrices is as accurate as LAPACK leaves it.
    """

    def evaluate(
        self, expressions: Sequence[sp.Expr], sweep: Sweep, *, progress: Progress | None = None
    ) -> list[Array]:
        together = sp.Tuple(*expressions)
        if not together.has(FixedPoint, MatrixTrace):
            return super().evaluate(expressions, sweep, progress=progress)
        count = max(map(len, sweep.values()), default=1)
        results = np.empty((len(expressions), count))
        for place in range(count):
            moved = {symbol: decimal_of(values[place]) for symbol, values in sweep.items()}
            values = {s: value.xreplace(moved) for s, value in self.setting.values.items()}
            results[:, place] = _values(together, moved_to(self.setting, values | moved))
            if progress:
                progress(place + 1, count)
        return list(results)


class _Floats(GivenEncloser):
    """Fast, through LAPACK. The balls that it returns do not account for rounding."""

    is_rigorous = False

    def from_rows(self, rows: list[list[Any]]) -> Array:
        return np.asarray(rows, dtype=float)

    def diagonal(self, entries: Sequence[arb]) -> Array:
        return np.diag([float(entry) for entry in entries])

    def entries_if_diagonal(self, matrix: Array) -> None:
        return None

    def shifted(self, matrix: Array, scalar: arb) -> Array:
        return matrix + float(scalar) * np.eye(len(matrix))

    def scaled(self, matrix: Array, scalar: arb) -> Array:
        return matrix * float(scalar)

    def product(self, left: Array, right: Array) -> Array:
        return left @ right

    def inverse(self, matrix: Array) -> Any:
        try:
            return np.linalg.inv(matrix)
        except np.linalg.LinAlgError as error:
            raise ArithmeticError from error

    def trace(self, matrix: Array) -> arb:
        return arb(float(np.trace(matrix)))

    def by_eigenvectors(self, function: ScalarFunction, matrix: Array) -> Any:
        eigenvalues, vectors = np.linalg.eigh(matrix)
        return (vectors * [float(function(arb(max(x, 0.0)))) for x in eigenvalues]) @ vectors.T


def _values(expressions: sp.Tuple, setting: Setting) -> list[float]:
    rules = equivalent_rules(setting, matrices=_Floats(setting))
    formulas = [without_infinities(formula, setting) for formula in expressions]
    if not expressions.has(MatrixTrace):
        return [certified_float(formula, setting.values, rules) for formula in formulas]
    with ctx.workprec(_BITS):
        of = Encloser(setting.values, bits=_BITS, rules=rules)
        return [_midpoint(formula, of) for formula in formulas]


def _midpoint(formula: sp.Expr, of: Encloser) -> float:
    try:
        ball = of(formula)
    except Undefined:
        return np.nan
    return float(ball) if ball.is_finite() else np.nan
