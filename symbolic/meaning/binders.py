"""The functions of the language that bind a variable: diff, limit, at, sum, product, integrate.

Each reads its body with the variable bound, so it acts through abbreviations, and before a
`let` gives that variable a value.
"""

from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.constraints import Constraint
from symbolic.algebra.domain import Domain
from symbolic.core import definedness
from symbolic.core.errors import InputError
from symbolic.core.evident import evident_signs
from symbolic.core.guards import guarded
from symbolic.core.nodes import Integral, Limit, Product, Sum
from symbolic.core.statements import Obligation
from symbolic.language.tree import Call, Name, Node, names
from symbolic.matrices.declared import MatrixSum
from symbolic.meaning.derivatives import derivative
from symbolic.meaning.eigenvalues import has_eigenvalues, over_all_eigenvalues
from symbolic.meaning.scope import CONSTANTS
from symbolic.meaning.values import Value

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader

_MAX_ORDER = 32


def read_binder(reader: "Reader", node: Call) -> Value:
    body, variable, *rest = node.arguments
    (name,) = names(variable)
    require_movable(reader, name, is_index=node.function in ("sum", "product", "integrate"))
    values = [reader.scalar(argument) for argument in rest]
    is_declared = name in reader.scope.declarations and name not in reader.bound
    if node.function in ("at", "limit") and is_declared and reader.value(variable).shape:
        raise InputError(f"{name} is not a number, so it cannot move to one.", "Write it out.")
    if node.function == "diff":
        return _derivative(reader, body, name, values[0] if values else sp.S.One)
    if node.function == "limit":
        return Value(_limit(reader, body, name, values[0]))
    if node.function == "at":
        return reader.value_at(body, {name: Value(values[0])})
    return _over_range(reader, body, name, node.function, *values)


def require_movable(reader: "Reader", name: str, *, is_index: bool = False) -> None:
    model = reader.scope.model
    is_derived = model is not None and (name in model.quantities or name in model.matrices)
    if name in CONSTANTS or (is_derived and not is_index and name not in reader.bound):
        raise InputError(
            f"'{name}' is not a free variable, so it cannot move on its own.",
            "Move a parameter; for a derivative write diff(f, lam)/diff(kappa, lam).",
        )


def approaching(reader: "Reader", name: str, point: sp.Expr) -> sp.Symbol:
    """A fresh variable that tends to `point`, with what is true of it on the way."""
    is_integer = name in reader.scope.integers or reader.scope.symbol(name).is_integer
    facts = {"integer": True} if is_integer else {"real": True}
    if "integer" in facts and not point.is_infinite:
        raise InputError(
            f"The integer {name} cannot approach {point}.",
            f"Let it tend to oo, or do not declare {name} an integer.",
        )
    return sp.Dummy(name, **facts, **({"positive": True} if -1 not in evident_signs(point) else {}))


def _limit(reader: "Reader", body: Node, name: str, point: sp.Expr) -> sp.Expr:
    variable = approaching(reader, name, point)
    inner = reader.binding({name: variable})
    value = inner.scalar(body)
    for obligation in inner.obligations:
        reader.require(definedness.near(obligation, variable, point))
    return Limit(value, variable, point) if value.has(variable) else value


def _derivative(reader: "Reader", body: Node, name: str, order: sp.Expr) -> Value:
    if not (order.is_Integer and 0 <= order <= _MAX_ORDER):
        raise InputError(f"The order of a derivative is a whole number up to {_MAX_ORDER}.")
    at = reader.scalar(Name(name))
    signs = evident_signs(at)
    facts = {"positive": True} if signs == {1} else {"negative": True} if signs == {-1} else {}
    variable = sp.Dummy(name, real=True, **facts)
    inner = reader.binding({name: variable})
    moving = inner.value(body)
    value, obligations = derivative(moving.expression, variable, int(order))
    around = (definedness.all_around(o, variable) if order else o for o in inner.obligations)
    for obligation in (*around, *obligations):
        reader.require(obligation.map(lambda part: part.xreplace({variable: at})))
    # A derivative that sympy cannot write out, such as zeta's, must keep its variable.
    kept = {part: part.subs(variable, at) for part in value.atoms(sp.Derivative)}
    return Value(value.xreplace({**kept, variable: at}), moving.shape)


def _over_range(
    reader: "Reader", body: Node, name: str, function: str, low: sp.Expr, high: sp.Expr
) -> Value:
    facts = {"real": True} if function == "integrate" else {"integer": True}
    if evident_signs(low) == {1} and (function != "integrate" or evident_signs(high) == {1}):
        facts["positive"] = True
    variable = sp.Dummy(name, **facts)
    inner = reader.binding({name: variable})
    kind = {"sum": Sum, "product": Product, "integrate": Integral}[function]
    term = inner.value(body) if function == "sum" else Value(inner.scalar(body))
    if function == "sum" and term.shape is None and has_eigenvalues(reader):
        total = over_all_eigenvalues(reader, inner, term.expression, (variable, low, high))
        if total is not None:
            return Value(total)
    outline = kind(sp.Dummy(), (variable, low, high))
    for obligation in inner.obligations:
        reader.require(definedness.over_range(obligation, outline))
    if function != "integrate":
        for bound in (low, high):
            is_endless = bound.is_infinite or reader.is_infinite(bound)
            whole = sp.true if is_endless else definedness.is_whole(bound)
            reader.require(
                Obligation(condition=whole, reason=f"a {function} to a fractional bound")
            )
    if term.shape is not None and not term.expression.is_commutative:
        return Value(MatrixSum(term.expression, sp.Tuple(variable, low, high)), term.shape)
    plain = Domain.of(definedness.inside_of(outline)) if inner.obligations else Domain()
    doubtful = (o for o in inner.obligations if not _evident(o.condition, plain))
    body_value = guarded(term.expression, doubtful, variable)
    return Value(kind(body_value, (variable, low, high)), term.shape)


def _evident(condition: sp.Basic, domain: Domain) -> bool:
    if isinstance(condition, sp.And | sp.Or):
        parts = (_evident(part, domain) for part in condition.args)
        return all(parts) if isinstance(condition, sp.And) else any(parts)
    if not condition.is_Relational:
        return False
    constraint = Constraint.of(condition)
    return domain.signs(constraint.expr) <= constraint.signs
