"""sup, inf, argmin and argmax in a tree, and what they need in order to have a value."""

from dataclasses import replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.constraints import conjuncts
from symbolic.core.divergence import may_diverge
from symbolic.core.errors import InputError
from symbolic.core.evident import BINDERS
from symbolic.core.infinities import takes_infinity
from symbolic.core.nodes import Abs
from symbolic.core.relations import relation
from symbolic.core.statements import Obligation
from symbolic.extrema import nodes
from symbolic.language.declarations import RANDOMNESS
from symbolic.language.tree import Node, names
from symbolic.matrices.declared import DeclaredMatrix
from symbolic.matrices.nodes import OperatorNorm
from symbolic.meaning.binders import require_movable
from symbolic.meaning.scope import names_that_count
from symbolic.meaning.sorts import declared_value
from symbolic.meaning.values import Value

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader

_OVER_VECTORS = {nodes.Maximiser: nodes.VectorMaximiser, nodes.Minimiser: nodes.VectorMinimiser}
_SERIAL = count()


def _extremum(
    kind: type[nodes.Extremum], reader: "Reader", body: Node, variable: Node, *condition: Node
) -> Value:
    (name,) = names(variable)
    bound = _bound_value(reader, name, body)
    within, inner = reader.binding({name: bound}), reader.binding({name: bound})
    # As in an assumption, a point at which the condition has no value is outside the range.
    stated = [*map(within.condition, condition), *(o.outright for o in within.obligations)]
    guard, value = sp.And(*stated), inner.scalar(body)
    if not kind.is_point:
        allow_infinite(inner, value)
    own = (bound.expression,) if bound.shape is None else ()
    for needed in inner.obligations:
        given = (*conjuncts([guard]), *needed.given)
        reader.require(replace(needed, given=given, bound=(*own, *needed.bound)))
    node = (_OVER_VECTORS.get(kind, kind) if bound.shape else kind)(value, bound.expression, guard)
    if not kind.is_point:
        reader.require(_finite(node, 1))
        reader.require(_finite(node, -1))
        return Value(node)
    exists = relation(OperatorNorm(node) if bound.shape else node, "<", sp.oo)
    reason = f"an {kind.word} that is not attained at exactly one point"
    reader.require(Obligation(condition=exists, reason=reason))
    return Value(node, bound.shape)


def _bound_value(reader: "Reader", name: str, body: Node) -> Value:
    scope = reader.scope
    if declared := scope.declarations.get(name):
        is_plain = not (declared.is_function or declared.is_sequence or declared.trait(*RANDOMNESS))
        if not is_plain or (vector := declared_value(reader, name)).shape is None:
            raise InputError(
                f"An extremum is over a number, an index or a vector, and {name} is none of these.",
                "Give the variable another name.",
            )
        traits = vector.expression.args[-2]
        own = DeclaredMatrix.of(f"{name}.{next(_SERIAL)}", vector.shape, traits)
        return Value(own, vector.shape)
    require_movable(reader, name)
    lets = scope.reached_from(names(body)) & scope.definitions.keys()
    inside = [body, *(scope.definitions[let] for let in lets)]
    if name in scope.counting - names_that_count(inside, scope.definitions):
        raise InputError(
            f"{name} counts elsewhere, so this extremum may be over whole or real numbers.",
            f"Give its variable another name, or add --integer {name}.",
        )
    is_whole = name in scope.integers or name in names_that_count([body], scope.definitions)
    return Value(sp.Dummy(name, **{"integer" if is_whole else "real": True}))


def _finite(node: nodes.Extremum, way: int) -> Obligation:
    cause = "that is infinite" if way == node.side else "over an empty range"
    condition = relation(node, "<", sp.oo) if way > 0 else relation(node, ">", -sp.oo)
    return Obligation(condition=condition, reason=f"arithmetic with {node.word}(...) {cause}")


def _may_diverge(value: sp.Expr) -> bool:
    totals = value.atoms(*BINDERS)
    return takes_infinity(value) or any(map(may_diverge, totals))


def require_finite(reader: "Reader", value: sp.Expr, reason: str) -> None:
    if _may_diverge(value):
        reader.require(Obligation(condition=relation(Abs(value), "<", sp.oo), reason=reason))


def require_merged(reader: "Reader", result: sp.Expr, operands: list[sp.Expr]) -> None:
    """An extremum must be finite if sympy has merged two uses of it, as in 2*S - S."""
    before = sp.Tuple(*operands)
    for node in nodes.outermost(before) if before.has(nodes.Extremum) else ():
        is_free = node.free_symbols <= before.free_symbols
        if is_free and not node.is_point and before.count(node) > result.count(node):
            for needed in (_finite(node, 1), _finite(node, -1)):
                reader.require(replace(needed, reason=f"cancelling in {needed.reason}"))


def allow_infinite(reader: "Reader", *sides: sp.Expr) -> None:
    """A side may be infinite if it adds extrema of one direction to numbers."""
    if not sp.Tuple(*sides).has(nodes.Extremum):
        return
    uses = list(sp.preorder_traversal(sp.Tuple(*sides)))
    for side in sides:
        terms = [t.as_coeff_Mul() for t in sp.Add.make_args(side) if t.has(nodes.Extremum)]
        if _may_diverge(side.as_independent(nodes.Extremum, as_Add=True)[0]) or not all(
            isinstance(node, nodes.Extremum) and not node.is_point and uses.count(node) == 1
            for _, node in terms
        ):
            continue
        if len({sp.sign(weight) * node.side for weight, node in terms}) == 1:
            ways = (1,) if terms[1:] else (1, -1)
            needless = [_finite(node, way * node.side) for _, node in terms for way in ways]
            reader.obligations[:] = [o for o in reader.obligations if o not in needless]


READINGS = {
    kind.word: partial(_extremum, kind)
    for kind in (nodes.Supremum, nodes.Infimum, nodes.Maximiser, nodes.Minimiser)
}
