"""Means, variances and probabilities of declared random variables."""

from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core.nodes import Cases
from symbolic.language.tree import Node
from symbolic.matrices.declared import (
    DeclaredMatrix,
    DeclaredNumber,
    Expectation,
    MatrixExpectation,
)
from symbolic.matrices.nodes import Mean
from symbolic.meaning.values import Value, add, multiply, transposed
from symbolic.modelling.model import is_random

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader


def depends_on_chance(expression: sp.Basic) -> bool:
    """Whether a declared random variable stands in it outside every mean."""
    if isinstance(expression, Expectation | MatrixExpectation):
        return False
    if isinstance(expression, DeclaredNumber | DeclaredMatrix) and expression.is_chance:
        return True
    return any(map(depends_on_chance, expression.args))


def expectation(value: Value) -> Value:
    if not depends_on_chance(value.expression):
        return value
    node = Expectation if value.shape is None else MatrixExpectation
    return Value(node(value.expression), value.shape)


def covariance(reader: "Reader", first: Value, second: Value) -> Value:
    left, right = (add(v, Value(-expectation(v).expression, v.shape)) for v in (first, second))
    return expectation(multiply(left, transposed(right)))


def probability(reader: "Reader", event: Node) -> Value:
    indicator = Cases((1, reader.condition(event)), (0, True))
    is_drawn = is_random(indicator) and not depends_on_chance(indicator)
    return Value(Mean(indicator)) if is_drawn else expectation(Value(indicator))
