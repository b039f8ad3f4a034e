"""Means, variances and probabilities of declared random variables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core import divergence
from symbolic.core.errors import InputError
from symbolic.core.nodes import Cases
from symbolic.core.relations import relation
from symbolic.core.statements import Obligation
from symbolic.language.tree import MEAN_WORDS, Call, Node, free_names
from symbolic.laws.variables import has_named_laws, is_tame
from symbolic.matrices.declared import (
    DeclaredMatrix,
    DeclaredNumber,
    Expectation,
    MatrixExpectation,
)
from symbolic.matrices.nodes import Mean, OperatorNorm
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


def require_no_capture(reader: "Reader", node: Call) -> None:
    """In F(X), with F(x) = prob(X <= x), the mean would take in the argument too."""
    if node.function not in MEAN_WORDS or not reader.bound:
        return
    used, declared = reader.scope.reached_from(free_names(node)), reader.scope.declarations
    others = [name for name in used - reader.bound.keys() if name in declared]
    for name in sorted(used & reader.bound.keys()):
        value = reader.bound[name]
        is_chance = depends_on_chance(value.expression if isinstance(value, Value) else value)
        if is_chance and any(declared[other].is_random for other in others):
            raise InputError(
                f"A name in this {node.function} gets a random value, which may be held fixed.",
                "Write the mean out. To hold the value fixed, use an independent copy inside it.",
            )


def keeping_cancelled(result: sp.Expr, operands: Sequence[sp.Expr]) -> sp.Expr:
    """With mean(f) + mean(-f) for each mean that is gone from `result` and may not exist."""
    means = (mean for operand in operands for mean in operand.atoms(Expectation))
    lost = {mean.args[0] for mean in means if not result.has(mean)}
    doubtful = (body for body in lost if has_named_laws(body) and not is_tame(body))
    result = sp.Add(result, *(Expectation(body) + Expectation(-body) for body in doubtful))
    return divergence.keeping_cancelled(result, operands)


def existence_of(mean: sp.Expr) -> Obligation | None:
    """For a mean that may not exist, a condition that holds exactly where it does."""
    if not isinstance(mean, Expectation | MatrixExpectation):
        return None
    if not has_named_laws(body := mean.args[0]) or is_tame(body):
        return None
    size = body if body.is_commutative else OperatorNorm(body)
    both = relation(Expectation(size) + Expectation(-size), "==", 0)
    return Obligation(condition=both, reason="a mean that does not exist")


def covariance(reader: "Reader", first: Value, second: Value) -> Value:
    left, right = (add(v, Value(-expectation(v).expression, v.shape)) for v in (first, second))
    result = expectation(multiply(left, transposed(right)))
    means = [expectation(v).expression for v in (first, second)]
    return result if result.shape else Value(keeping_cancelled(result.expression, means))


def probability(reader: "Reader", event: Node) -> Value:
    indicator = Cases((1, reader.condition(event)), (0, True))
    is_drawn = is_random(indicator) and not depends_on_chance(indicator)
    return Value(Mean(indicator)) if is_drawn else expectation(Value(indicator))
