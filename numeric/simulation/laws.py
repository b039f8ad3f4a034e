"""Draws of expressions in variables with named laws, by SciPy's samplers. No density is used."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from scipy import stats

from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.skeleton import Skeleton
from numeric.spectra.spectrum import Array
from symbolic.laws.variables import law_of, variables
from symbolic.matrices.declared import (
    Declared,
    DeclaredMatrix,
    DeclaredNumber,
    Determinant,
    Entry,
    LeastEigenvalue,
    PowerNorm,
)
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace, OperatorNorm

_LEAVES = (
    *(DeclaredNumber, MatrixTrace, OperatorNorm),
    *(Entry, PowerNorm, LeastEigenvalue, Determinant),
)
_LAWS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "normal": lambda mean, variance: (stats.norm, mean, math.sqrt(variance)),
    "uniform": lambda a, b: (stats.uniform, a, b - a),
    "bernoulli": lambda p: (stats.bernoulli, p),
    "rademacher": lambda: (stats.bernoulli, 0.5),
    "binomial": lambda n, p: (stats.binom, int(n), p),
    "poisson": lambda mean: (stats.poisson, mean),
    "exponential": lambda rate: (stats.expon, 0, 1 / rate),
    "chi2": lambda k: (stats.chi2, k),
    "laplace": lambda middle, width: (stats.laplace, middle, width),
}
# Nominal seconds for one entry or one operation of one draw, and the entries held at once.
_SECONDS_EACH = 1e-7
_ENTRIES_AT_ONCE = 10**6
# So many draws are computed again with other rounding errors, which may move them by this share.
_SHAKEN, _MOST_SHIFT = 1000, 1e-6
_EXACT = (sp.Rel, sp.sign, sp.floor, sp.ceiling, sp.Abs, sp.Max, sp.Min)


class LawSampler:
    """Draws of `bodies`, in which every size and index is a number.

    `fixed` gives the value of a part that is not random: a float, or a matrix.

    >>> from symbolic.laws.variables import new_variable
    >>> coin = new_variable("rademacher")
    >>> LawSampler([coin**2 + 1], float).draw(np.random.default_rng(0), 2).tolist()
    [[2.0], [2.0]]
    """

    def __init__(self, bodies: Sequence[sp.Expr], fixed: Callable[[sp.Expr], Any]) -> None:
        self._skeleton, self._fixed = Skeleton(bodies, _LEAVES), fixed
        self._constants = [fixed(constant) for constant in self._skeleton.constants]
        everything = sp.Tuple(*bodies)
        shapes = [getattr(variable, "shape", (1, 1)) for variable in variables(everything)]
        self._entries = sum(int(rows * columns) for rows, columns in shapes)
        self.seconds = _SECONDS_EACH * (3 * self._entries + sp.count_ops(everything) / 4 + 2)
        if self._entries > _ENTRIES_AT_ONCE:
            raise Unmeasurable("The random matrices are too large to draw many times.")

    def draw(self, rng: np.random.Generator, trials: int) -> Array:
        """A row for each trial, and a column for each body."""
        most, batches = _ENTRIES_AT_ONCE // max(1, self._entries), []
        for count in (min(most, trials - done) for done in range(0, trials, most)):
            batch = _Batch(rng, count, self._fixed)
            leaves = [np.broadcast_to(batch(leaf), count) for leaf in self._skeleton.leaves]
            batches.append(self._skeleton(leaves, self._constants).T)
        values = np.concatenate(batches)
        if not np.isfinite(values).all():
            raise Unmeasurable("A mean is of something that has no finite value on some draws.")
        self._require_stable([leaf[:_SHAKEN] for leaf in leaves], batches[-1][:_SHAKEN])
        return values

    def _require_stable(self, leaves: list[Array], values: Array) -> None:
        """Rounding must not decide a value, as it does in 10^30 log(1 + x/10^20)."""
        rng = np.random.default_rng(0)

        def shaken(value: Any, node: sp.Basic) -> Any:
            if isinstance(node, _EXACT):
                return value
            noise = rng.uniform(-1, 1, np.shape(value))
            underflow = 1e-300 * (1 + noise) if isinstance(node, sp.exp | sp.erfc) else 0
            return value * (1 + 2**-50 * noise) + underflow

        shifts = abs(self._skeleton(leaves, self._constants, shaken).T - values).sum(axis=0)
        if not (shifts <= _MOST_SHIFT * abs(values).sum(axis=0) + 1e-200).all():
            raise Unmeasurable("Rounding errors decide a part of the claim on some draws.")


class _Batch:
    """The values of numbers and matrices on some draws, which run along the first axis."""

    def __init__(
        self, rng: np.random.Generator, count: int, fixed: Callable[[sp.Expr], Any]
    ) -> None:
        self._rng, self._count, self._fixed = rng, count, fixed
        self._drawn: dict[object, Array] = {}

    def __call__(self, node: sp.Expr) -> Any:
        if not variables(node):
            return self._fixed(node)
        if isinstance(node, Declared):
            if (key := (node.name, node.arguments, law_of(node))) not in self._drawn:
                self._drawn[key] = self._variable(node)
            return self._drawn[key].mT if getattr(node, "transposed", False) else self._drawn[key]
        if not node.is_commutative:
            return self._matrix(node)
        if not isinstance(node, _LEAVES):
            skeleton = Skeleton([node], _LEAVES)
            leaves = [np.broadcast_to(self(leaf), self._count) for leaf in skeleton.leaves]
            return skeleton(leaves, list(map(self._fixed, skeleton.constants)))[0]
        return _measure(node, self(node.args[0]), self._fixed)

    def _variable(self, variable: Any) -> Array:
        name, parameters = law_of(variable)
        shape = tuple(map(int, variable.args[2:4])) if isinstance(variable, DeclaredMatrix) else ()
        values, size = list(map(self._fixed, parameters)), (self._count, *shape)
        if any(map(np.ndim, values)):
            if name != "normal" or shape[1:] != (1,):
                raise Unmeasurable("Only a normal vector takes a vector or a matrix in its law.")
            mean, covariance = values
            matrix = covariance if np.ndim(covariance) else covariance * np.eye(shape[0])
            eigenvalues, axes = np.linalg.eigh(matrix)
            root = axes * np.sqrt(np.maximum(eigenvalues, 0))
            return np.asarray(mean + root @ stats.norm.rvs(size=size, random_state=self._rng))
        try:
            law, *given = _LAWS[name](*values)
            drawn = np.asarray(law.rvs(*given, size=size, random_state=self._rng), float)
        except (ValueError, OverflowError, TypeError):
            raise Unmeasurable(
                f"SciPy cannot draw {variable.name} with these parameters."
            ) from None
        return 2 * drawn - 1 if name == "rademacher" else drawn

    def _matrix(self, node: sp.Expr) -> Array:
        numbers = [part for part in node.args if part.is_commutative]
        matrices = [self(part) for part in node.args if not part.is_commutative]
        if node.is_Pow and node.exp.is_Integer:
            return np.linalg.matrix_power(matrices[0], int(node.exp))
        if isinstance(node, MatrixInverse) or not (node.is_Add or node.is_Mul):
            raise Unmeasurable("Only sums and products of random matrices can be drawn.")
        number = np.reshape(self(node.func(*numbers)), (-1, 1, 1))
        if node.is_Mul:
            return np.asarray(number * reduce(np.matmul, matrices))
        return np.asarray(sum(matrices) + number * np.eye(*matrices[0].shape[-2:]))


def _measure(node: sp.Expr, matrix: Array, fixed: Callable[[sp.Expr], Any]) -> Any:
    match node:
        case MatrixTrace():
            return np.trace(matrix, axis1=1, axis2=2)
        case OperatorNorm():
            return np.linalg.norm(matrix, 2, axis=(1, 2))
        case LeastEigenvalue():
            return np.linalg.eigvalsh(matrix)[:, 0]
        case Determinant():
            return np.linalg.det(matrix)
        case PowerNorm():
            power = math.inf if node.args[1] is sp.oo else fixed(node.args[1])
            return np.linalg.norm(matrix.reshape(len(matrix), -1), power, axis=1)
    row, column = (int(fixed(index)) - 1 for index in node.args[1:])
    if not (0 <= row < matrix.shape[1] and 0 <= column < matrix.shape[2]):
        raise Unmeasurable("An entry lies outside its matrix.")
    return matrix[:, row, column]
