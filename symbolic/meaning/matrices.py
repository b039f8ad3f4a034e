"""The functions of the language that take matrices or random quantities."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.core.nodes import Abs, Cases
from symbolic.core.relations import relation
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Obligation
from symbolic.matrices.declared import (
    Determinant,
    LeastEigenvalue,
    PowerNorm,
    PseudoInverse,
    has_sorts,
)
from symbolic.matrices.nodes import Mean, OperatorNorm
from symbolic.meaning.chance import covariance, expectation
from symbolic.meaning.sorts import size_of_identity
from symbolic.meaning.values import (
    ANY,
    Value,
    is_plainly_symmetric,
    multiply,
    require_square,
    transposed,
)
from symbolic.modelling.model import Measured, Quantity, is_random

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader


def _trace(reader: "Reader", matrix: Value) -> Value:
    if matrix.shape is None:
        return matrix
    require_square(matrix, "the trace")
    return Value(reader.trace(matrix))


def _dot(reader: "Reader", left: Value, right: Value) -> Value:
    if left.shape is None or right.shape is None:
        raise InputError(f"dot needs two vectors, not {left} and {right}.", "Use * for numbers.")
    return _trace(reader, multiply(transposed(left), right))


def _norm(reader: "Reader", value: Value, power: Value | None = None) -> Value:
    if power is not None and value.shape is not None:
        if power.shape is not None or 1 not in value.shape:
            raise InputError(
                "norm(v, p) needs a vector and a number.",
                "For a matrix, use opnorm(A), or norm(A) for the Frobenius norm.",
            )
        if power.expression == 2:
            return _norm(reader, value)
        at_least_one = relation(power.expression, ">=", sp.S.One)
        reader.require(Obligation(condition=at_least_one, reason="a norm with p < 1"))
        return Value(PowerNorm(value.expression, power.expression))
    if value.shape is None:
        return Value(Abs(value.expression))
    return Value(sp.sqrt(_dot(reader, value, value).expression))


def _operator_norm(reader: "Reader", value: Value) -> Value:
    if value.shape and 1 in value.shape:
        return _norm(reader, value)
    return Value(OperatorNorm(value.expression))


def _determinant(reader: "Reader", matrix: Value) -> Value:
    require_square(matrix, "the determinant")
    size = matrix.shape[0] if matrix.shape else sp.S.One
    return Value(Determinant(matrix.expression, size_of_identity(reader) if size == ANY else size))


def _extreme_eigenvalue(side: int, reader: "Reader", matrix: Value) -> Value:
    if not (matrix.is_square and is_plainly_symmetric(matrix)):
        raise InputError("eigmin and eigmax need a symmetric matrix.", "Declare it symmetric.")
    return Value(side * LeastEigenvalue(side * matrix.expression))


def _pseudo_inverse(reader: "Reader", matrix: Value) -> Value:
    if matrix.expression.is_commutative:
        value = matrix.expression
        return Value(Cases((0, relation(value, "==", sp.S.Zero)), (1 / value, True)), matrix.shape)
    return Value(PseudoInverse(matrix.expression), transposed(matrix).shape)


def _mean(reader: "Reader", value: Value) -> Value:
    if reader.scope.model is None or has_sorts(value.expression):
        reader.means.append((mean := expectation(value)).expression)
        return mean
    if value.shape is not None:
        raise InputError(f"mean needs a number, not {value}.", "Write mean(tr(A)).")
    if is_random(value.expression):
        return Value(Mean(value.expression))
    if value.expression.has(Quantity):
        raise InputError(
            "A named quantity is the deterministic equivalent, which has no mean of its own.",
            "Write mean(measured(R)) for the estimator's expectation.",
        )
    return value


def _variance(reader: "Reader", value: Value) -> Value:
    if has_sorts(value.expression):
        return covariance(reader, value, value)
    deviation = value.expression - _mean(reader, value).expression
    return _mean(reader, Value(deviation**2))


def _deviation(reader: "Reader", value: Value) -> Value:
    return Value(sp.sqrt(_variance(reader, value).expression))


def _measured(reader: "Reader", value: Value) -> Value:
    observables = reader.model.observables
    if not any(q.name in observables for q in value.expression.atoms(Quantity)):
        raise InputError(
            "measured needs a quantity that the simulator observes.",
            f"Model {reader.model.name} observes: {', '.join(observables) or 'nothing'}.",
        )
    return Value(
        rewrite_nodes(
            value.expression, Quantity, lambda q: Measured(*q.args) if q.name in observables else q
        ),
        value.shape,
    )


MATRIX_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "tr": _trace,
    "dot": _dot,
    "norm": _norm,
    "opnorm": _operator_norm,
    "det": _determinant,
    "eigmin": partial(_extreme_eigenvalue, 1),
    "eigmax": partial(_extreme_eigenvalue, -1),
    "pinv": _pseudo_inverse,
    "cov": covariance,
    "mean": _mean,
    "var": _variance,
    "std": _deviation,
    "measured": _measured,
}
