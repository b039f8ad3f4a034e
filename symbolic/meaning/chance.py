"""Means, variances and probabilities of declared random variables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core import divergence
from symbolic.core.nodes import Cases
from symbolic.language.tree import Node
from symbolic.laws.variables import has_named_laws, is_tame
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


def keeping_cancelled(result: sp.Expr, operands: Sequence[sp.Expr]) -> sp.Expr:
    """With mean(f) + mean(-f) for each mean that is gone from `result` and may not exist."""
    means = (mean for operand in operands for mean in operand.atoms(Expectation))
    lost = {mean.args[0] for mean in means if not result.has(mean)}
    doubtful = (body for body in lost if has_named_laws(body) and not is_tame(body))
    result = sp.Add(result, *(Expectation(body) + Expectation(-body) for body in doubtful))
    return divergence.keeping_cancelled(result, operands)


def covariance(reader: "Reader", first: Value, second: Value) -> Value:
    left, right = (add(v, Value(-expectation(v).expression, v.shape)) for v in (first, second))
    return expectation(multiply(left, transposed(right)))


def probability(reader: "Reader", event: Node) -> Value:
    indicator = Cases((1, reader.condition(event)), (0, True))
    is_drawn = is_random(indicator) and not depends_on_chance(indicator)
    return Value(Mean(indicator)) if is_drawn else expectation(Value(indicator))
