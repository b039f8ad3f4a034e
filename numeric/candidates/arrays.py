"""Expressions at many candidates at once, in floats, or at one candidate in fractions.

A number has the axes (candidate, outcome), and a matrix two more. Either may have length 1.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp

from numeric.balls.enclosure import Undefined, Unsupported, enclose
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.nodes import with_nodes
from symbolic.matrices import declared
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, MatrixTrace, OperatorNorm

Array = Any
Bound = Mapping[sp.Basic, Any]  # whole numbers, or arrays

TOLERANCE = 1e-10
_MOST_TERMS = 400


def nearby_fraction(x: float) -> Fraction:
    """A short fraction that differs from x by rounding error alone."""
    for digits in (2, 4, 7, 15):
        if abs((near := Fraction(x).limit_denominator(10**digits)) - x) <= 2e-14 * abs(x):
            return near
    return Fraction(0) if abs(x) < 1e-14 else Fraction(x)


in_fractions: Any = np.frompyfunc(nearby_fraction, 1, 1)


def _elementwise(function: Callable[..., float]) -> Callable[..., Array]:
    def or_nan(*arguments: float) -> float:
        try:
            return float(function(*arguments))
        except (ValueError, ArithmeticError):
            return math.nan

    return np.vectorize(or_nan, otypes=[float])


def flipped(matrix: Array) -> Array:
    return matrix.swapaxes(-1, -2)


def _if_finite(operation: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """LAPACK refuses a whole batch for one matrix that is not finite."""

    def guarded(matrix: Array) -> Array:
        is_finite = np.isfinite(matrix).all(axis=(-1, -2), keepdims=True)
        result = operation(np.where(is_finite, matrix, 0))
        return np.where(is_finite.reshape(is_finite.shape[: result.ndim]), result, np.nan)

    return guarded


def _inverse(matrix: Array) -> Array:
    """No value if it is singular, or so nearly that the inverse would be noise."""
    is_regular = (np.linalg.slogdet(matrix)[0] != 0)[..., None, None]
    inverse = np.linalg.inv(np.where(is_regular, matrix, np.eye(matrix.shape[-1])))
    return np.where(
        is_regular & (size_of(inverse) * size_of(matrix) < 1e7)[..., None, None], inverse, np.nan
    )


def size_of(value: Array) -> Array:
    return np.abs(value) if value.ndim == 2 else np.abs(value).max(axis=(-1, -2))


def _snapped(eigenvalues: Array) -> Array:
    largest = np.abs(eigenvalues).max(axis=-1, keepdims=True)
    return np.where(np.abs(eigenvalues) < 1e-14 * largest, 0, eigenvalues)


least_eigenvalue = _if_finite(lambda matrix: _snapped(np.linalg.eigvalsh(matrix))[..., 0])
_OF_A_MATRIX = {
    MatrixInverse: _if_finite(_inverse),
    OperatorNorm: _if_finite(lambda matrix: np.linalg.svd(matrix, compute_uv=False)[..., 0]),
    declared.PseudoInverse: _if_finite(lambda matrix: np.linalg.pinv(matrix, rcond=1e-13)),
    declared.Determinant: _if_finite(np.linalg.det),
    declared.LeastEigenvalue: least_eigenvalue,
}
_SAME_NAME = "exp log sin cos tan asin acos atan sinh cosh tanh sign floor"
_OF_NUMBERS = with_nodes(
    {
        **{
            getattr(sp, n): getattr(np, n.replace("a", "arc", n[0] == "a"))
            for n in _SAME_NAME.split()
        },
        **{getattr(sp, n): _elementwise(getattr(math, n)) for n in ("erf", "erfc", "gamma")},
        sp.ceiling: np.ceil,
    }
)
_FOLDS = with_nodes({sp.Min: np.minimum, sp.Max: np.maximum})


@lru_cache(maxsize=4096)
def _variables(node: sp.Basic) -> frozenset[sp.Basic]:
    return frozenset(node.atoms(sp.Dummy, declared.DeclaredMatrix) | node.atoms(sp.Symbol))


@lru_cache(maxsize=65536)
def _with_values(node: sp.Basic, values: tuple[tuple[sp.Basic, int], ...]) -> sp.Basic:
    return node.xreplace({x: sp.Integer(value) for x, value in values})


def at_wholes(node: sp.Basic, wholes: Bound) -> sp.Basic:
    known = (x for x in _variables(node) if isinstance(wholes.get(x), int))
    return _with_values(node, tuple((x, wholes[x]) for x in known))


def whole(node: sp.Expr, wholes: Bound) -> int:
    if not (value := at_wholes(node, wholes)).is_Integer:
        raise Unsupported(f"{node} is not a whole number that is known in advance")
    return int(value)


class Arrays(ABC):
    """Evaluates each shared part once. Where a float has no value it is nan."""

    def __init__(self, *, is_exact: bool) -> None:
        self.is_exact = is_exact
        self._known: dict[object, Array] = {}

    @abstractmethod
    def named(self, node: Any, bound: Bound) -> Array:
        """A declared node, or a symbol that is not bound."""

    @abstractmethod
    def weights(self) -> Array:
        """The probability of each outcome."""

    def constant(self, value: Any) -> Array:
        return np.array([[Fraction(value) if self.is_exact else float(value)]])

    def identity(self, rows: int, columns: int | None = None) -> Array:
        return self.constant(1)[..., None, None] * np.eye(rows, columns, dtype=int)

    def in_floats(self, function: Callable[..., Array], *arguments: Array) -> Array:
        if not self.is_exact:
            return function(*arguments)
        return in_fractions(function(*(argument.astype(float) for argument in arguments)))

    def __call__(self, node: sp.Basic, bound: Bound) -> Array:
        if node in bound:
            value = bound[node]
            return self.constant(value) if isinstance(value, int) else value
        used = (value for x, value in bound.items() if x in _variables(node) or not x.is_Symbol)
        key = node, *(value if isinstance(value, int) else id(value) for value in used)
        if key not in self._known:
            # The entry holds `bound`, so that no other array gets the id of one in the key.
            self._known[key] = self._evaluate(node, bound), bound
        return self._known[key][0]

    def _evaluate(self, node: Any, bound: Bound) -> Array:
        kind = type(node)
        if node.is_Rational:
            return self.constant(Fraction(node.p, node.q))
        if node.is_Symbol or isinstance(node, declared.Declared):
            return self.named(node, bound)
        if node.is_Add or node.is_Mul:
            return reduce(self.plus if node.is_Add else times, (self(a, bound) for a in node.args))
        if node.is_Pow:
            return self._power(self(node.base, bound), node.exp, bound)
        if kind in _OF_A_MATRIX or kind in _OF_NUMBERS:
            return self.in_floats((_OF_A_MATRIX | _OF_NUMBERS)[kind], self(node.args[0], bound))
        if kind in _FOLDS:
            return reduce(_FOLDS[kind], (self(part, bound) for part in node.args))
        return self._evaluate_rarer(node, bound)

    def _evaluate_rarer(self, node: Any, bound: Bound) -> Array:
        match node:
            case sp.Abs():
                return np.abs(self(node.args[0], bound))
            case MatrixTrace():
                return np.trace(self(node.args[0], bound), axis1=-2, axis2=-1)
            case declared.Expectation() | declared.MatrixExpectation():
                return times(self.weights(), self(node.args[0], bound)).sum(axis=1, keepdims=True)
            case declared.Entry():
                return self._entry(node, bound)
            case declared.PowerNorm():
                return self._power_norm(node, bound)
            case MatrixFunction():
                return self._function(node.args[0], self(node.args[1], bound), bound)
            case sp.Piecewise():
                value: Any = None
                for branch, test in reversed(node.args):
                    other = self.constant(0 if self.is_exact else "nan") if value is None else value
                    value = np.where(self.slack(test, bound) >= 0, self(branch, bound), other)
                return value
            case sp.Sum() | sp.Product() | declared.MatrixSum() if declared.has_sorts(node):
                return self._total(node, bound)
        return self._by_arb(node, bound)

    def plus(self, left: Array, right: Array) -> Array:
        if left.ndim != right.ndim:
            number, matrix = (left, right) if left.ndim == 2 else (right, left)
            return matrix + times(number, self.identity(*matrix.shape[2:]))
        return left + right

    def _power(self, base: Array, exponent: sp.Expr, bound: Bound) -> Array:
        count = at_wholes(exponent, bound)
        if base.ndim == 4 and count.is_Integer and 0 < count <= _MOST_TERMS:
            return reduce(np.matmul, [base] * int(count))
        if base.ndim == 4:
            return self._function(EIGENVALUE**exponent, base, bound)
        if count.is_Integer and abs(count) <= _MOST_TERMS:
            power = base ** int(count)
            return power if self.is_exact or count >= 0 else np.where(base == 0, np.nan, power)
        return self.in_floats(np.power, base, self(exponent, bound))

    def _function(self, function: sp.Expr, matrix: Array, bound: Bound) -> Array:
        floats = matrix.astype(float)
        is_finite = np.isfinite(floats).all(axis=(-1, -2), keepdims=True)
        values, vectors = np.linalg.eigh(np.where(is_finite, floats, 0))
        columns = np.moveaxis(
            in_fractions(_snapped(values)) if self.is_exact else _snapped(values), -1, 0
        )
        images = np.stack([self(function, {**bound, EIGENVALUE: x}) + 0 * x for x in columns], -1)
        result = (vectors * images.astype(float)[..., None, :]) @ flipped(vectors)
        return in_fractions(result) if self.is_exact else np.where(is_finite, result, np.nan)

    def _entry(self, node: Any, bound: Bound) -> Array:
        matrix, (row, column) = self(node.args[0], bound), (whole(k, bound) for k in node.args[1:])
        if matrix.ndim == 2:
            return matrix * int(row == column)
        is_inside = 1 <= row <= matrix.shape[2] and 1 <= column <= matrix.shape[3]
        return matrix[:, :, row - 1, column - 1] if is_inside else np.array([[np.nan]])

    def _power_norm(self, node: Any, bound: Bound) -> Array:
        sizes = np.abs(self(node.args[0], bound))
        if node.args[1] is sp.oo or sizes.ndim == 2:
            return size_of(sizes)
        return self.in_floats(
            lambda x, p: (x ** p[..., None, None]).sum(axis=(-1, -2)) ** (1 / p),
            sizes,
            self(node.args[1], bound),
        )

    def _total(self, node: Any, bound: Bound) -> Array:
        body, (index, *ends) = node.args
        first, last = (whole(end, bound) for end in ends)
        if last - first > _MOST_TERMS:
            raise Unsupported("a sum is too long")
        terms = [self(body, {**bound, index: k}) for k in range(first, last + 1)]
        if isinstance(node, sp.Product):
            return reduce(times, terms, self.constant(1))
        if terms or node.is_commutative:
            return reduce(self.plus, terms or [self.constant(0)])
        return 0 * self(body, {**bound, index: first})

    def _by_arb(self, node: sp.Expr, bound: Bound) -> Array:
        """Slowly, for a rare function of numbers."""
        if declared.has_sorts(node) or not node.is_commutative:
            raise Unsupported(f"{type(node).__name__} cannot be evaluated numerically")
        if node.is_infinite:
            return np.array([[float(node)]])
        symbols = list(node.free_symbols)

        def value(_: float, *numbers: float) -> float:
            try:
                point = dict(zip(symbols, map(float, numbers), strict=True))
                return float(enclose(node, point, bits=53))
            except Undefined:
                return math.nan

        arguments = (self(symbol, bound) for symbol in symbols)
        return self.in_floats(_elementwise(value), self.constant(0), *arguments)

    def gap(self, left: sp.Expr, right: sp.Expr, bound: Bound) -> Array:
        """left - right against the size of its terms. It is 0 where it may be rounding error."""
        if isinstance(left, OperatorNorm | declared.LeastEigenvalue) and right == 0:
            terms = sp.Add.make_args(left.args[0])
        else:
            terms = (*sp.Add.make_args(left), *sp.Add.make_args(right))
        scale = sum(size_of(self(term, bound).astype(float)) for term in terms)
        gap = (self(left, bound) - self(right, bound)).astype(float)
        # One term against its own size would show no slope.
        scale = scale + (sum(term != 0 for term in terms) == 1)
        ratio = np.where(np.isinf(gap), np.sign(gap), gap / np.maximum(scale, 1e-300))
        return np.where((np.abs(ratio) < TOLERANCE) | (np.abs(gap) < 1e-14), 0, ratio)

    def slack(self, condition: Any, bound: Bound) -> Array:
        """Negative where the condition fails, and the more so the further it is from holding."""
        if condition.is_Relational:
            return signed_margin(self.gap(condition.lhs, condition.rhs, bound), condition.rel_op)
        if isinstance(condition, sp.And | sp.Or):
            fold = np.minimum if isinstance(condition, sp.And) else np.fmax
            return reduce(fold, (self.slack(part, bound) for part in condition.args))
        if isinstance(condition, sp.Not):
            return -self.slack(condition.args[0], bound) - TOLERANCE / 2
        return np.array([[-1.0 if condition is sp.false else 1.0]])


def signed_margin(gap: Array, operator: str) -> Array:
    margin: Any = {"==": -np.abs(gap), "!=": np.abs(gap)}.get(
        operator, gap if ">" in operator else -gap
    )
    return margin if operator in ("==", "<=", ">=") else margin - TOLERANCE


def times(left: Array, right: Array) -> Array:
    if left.ndim == right.ndim:
        return left @ right if left.ndim == 4 else left * right
    return left[..., None, None] * right if left.ndim == 2 else left * right[..., None, None]
