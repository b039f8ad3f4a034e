"""Conditions in the one form that the provers use: an expression compared with zero."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.core.infinities import gap
from symbolic.core.statements import Comparison, Operator
from symbolic.printing.from_sympy import expression_text

# A set of the signs -1, 0 and 1.
Signs = frozenset[int]
POSITIVE, NEGATIVE, ZERO = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
ANY = NONZERO | ZERO

SIGNS_OF: dict[Operator, Signs] = {
    ">": POSITIVE,
    ">=": NONNEGATIVE,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    "==": ZERO,
    "!=": NONZERO,
}
OPERATOR_OF = {signs: operator for operator, signs in SIGNS_OF.items()}
_LONGEST_TEXT = 160


def times(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def flipped(signs: Signs) -> Signs:
    return times(signs, NEGATIVE)


@dataclass(frozen=True)
class Constraint:
    """`expr` has one of `signs`. Unlike a sympy relation, it never decides itself."""

    expr: sp.Expr
    signs: Signs

    @staticmethod
    def of(relation: sp.Basic | Comparison) -> "Constraint":
        """The constraint of a relation; `a < b` becomes `b - a > 0`."""
        if isinstance(relation, Comparison):
            left, right, operator = relation.left, relation.right, relation.operator
        else:
            left, right, operator = relation.lhs, relation.rhs, relation.rel_op
        return Constraint(gap(left, right), SIGNS_OF[operator]).upright()

    def upright(self) -> "Constraint":
        if self.signs in (NEGATIVE, NONPOSITIVE):
            return Constraint(-self.expr, flipped(self.signs))
        return self

    def negated(self) -> "Constraint":
        return Constraint(self.expr, ANY - self.signs).upright()

    def substitute(self, values: Mapping[sp.Expr, sp.Expr]) -> "Constraint":
        """The constraint at `values`; its expression is nan if sympy finds that it has no value."""
        return Constraint(substituted(self.expr, values, sp.nan), self.signs)

    @property
    def relation(self) -> sp.Basic:
        return sp.Rel(self.expr, 0, OPERATOR_OF[self.signs], evaluate=False)

    @property
    def comparison(self) -> Comparison:
        return Comparison(self.expr, sp.S.Zero, OPERATOR_OF[self.signs])

    @property
    def strict(self) -> bool:
        return 0 not in self.signs

    def __str__(self) -> str:
        return f"{brief(self.expr)} {OPERATOR_OF[self.signs]} 0"


def substituted(node: sp.Basic, values: Mapping[sp.Expr, sp.Expr], failure: sp.Basic) -> sp.Basic:
    """`xreplace`, or `failure` where sympy refuses to compare a non-number: max(1/0, 1)."""
    try:
        return node.xreplace(values)
    except (TypeError, ValueError):
        return failure


def brief(expr: sp.Basic) -> str:
    """The text of an expression for a step of a proof, cut short when it is long."""
    if sum(1 for _ in sp.preorder_traversal(expr)) > 3 * _LONGEST_TEXT:
        return "(a long expression)"
    try:
        text = expression_text(expr)
    except InputError:
        return "(an expression outside the claim language)"
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


def conjuncts(conditions: Iterable[sp.Basic]) -> Iterator[sp.Basic]:
    """The conditions, with `and` taken apart and `not` moved inwards."""
    for condition in conditions:
        if isinstance(condition, sp.Not):
            condition = condition.to_nnf(simplify=False)
        if isinstance(condition, sp.And):
            yield from conjuncts(condition.args)
        elif condition is not sp.true:
            yield condition


def declared_signs(symbol: sp.Symbol) -> Signs:
    """The signs that a symbol's own sympy assumptions leave open."""
    excluded = {1: symbol.is_positive, 0: symbol.is_zero, -1: symbol.is_negative}
    return frozenset(sign for sign, possible in excluded.items() if possible is not False)


def by_name(symbols: Iterable[sp.Symbol]) -> list[sp.Symbol]:
    return sorted(symbols, key=lambda s: (s.name, getattr(s, "dummy_index", 0)))
