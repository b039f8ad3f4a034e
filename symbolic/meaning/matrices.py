"""The functions of the language that take matrices or random quantities."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.core.nodes import Abs
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.nodes import Mean, OperatorNorm
from symbolic.meaning.values import Value, multiply, require_square, transposed
from symbolic.modelling.model import Measured, Quantity, is_random

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader


def _trace(reader: "Reader", matrix: Value) -> Value:
    if matrix.shape is None and reader.model:
        return matrix
    require_square(matrix, "the trace")
    return Value(reader.trace(matrix))


def _dot(reader: "Reader", left: Value, right: Value) -> Value:
    if reader.model and (left.shape is None or right.shape is None):
        raise InputError(f"dot needs two vectors, not {left} and {right}.", "Use * for numbers.")
    return _trace(reader, multiply(transposed(left), right))


def _norm(reader: "Reader", value: Value) -> Value:
    if value.shape is None and reader.model:
        return Value(Abs(value.expression))
    return Value(sp.sqrt(_dot(reader, value, value).expression))


def _operator_norm(reader: "Reader", value: Value) -> Value:
    if reader.model and value.shape and 1 in value.shape:
        return _norm(reader, value)
    return Value(OperatorNorm(value.expression))


def _mean(reader: "Reader", value: Value) -> Value:
    if reader.model and value.shape is not None:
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
    "mean": _mean,
    "var": _variance,
    "std": _deviation,
    "measured": _measured,
}
