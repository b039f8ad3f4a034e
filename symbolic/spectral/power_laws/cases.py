"""Signs of exponents that depend on parameters, and the split into cases that settles them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import TypeVar

import sympy as sp

from symbolic.algebra.exact import prove_exactly
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Sign
from symbolic.core.statements import Comparison, Operator, Problem

Result = TypeVar("Result")
Conditions = tuple[sp.Rel, ...]

_OPERATORS: dict[int, Operator] = {1: ">", -1: "<", 0: "=="}
_DENIALS: dict[int, Operator] = {1: "<=", -1: ">=", 0: "!="}
_UNIONS: dict[frozenset[str], str | None] = {
    frozenset({">", "=="}): ">=",
    frozenset({"<", "=="}): "<=",
    frozenset({">=", "<"}): None,
    frozenset({"<=", ">"}): None,
}
_SECONDS_A_SIGN = 1.0


class _Undetermined(Exception):
    def __init__(self, expression: sp.Expr, signs: list[int]) -> None:
        self.expression, self.signs = expression, signs


@dataclass(frozen=True, kw_only=True)
class Case:
    """The part of the domain `assumptions` in which the further `conditions` hold."""

    assumptions: tuple[sp.Basic, ...]
    budget: Budget
    conditions: Conditions = ()
    _signs: dict[sp.Expr, int] = field(default_factory=dict)

    @property
    def domain(self) -> tuple[sp.Basic, ...]:
        return (*self.assumptions, *self.conditions)

    def sign(self, expression: sp.Expr) -> int:
        """The sign throughout this case. If it has none, `in_every_case` splits the case."""
        if expression.is_Rational:
            return int(Sign(expression))
        if expression not in self._signs:
            self._signs[expression] = self._new_sign(expression)
        return self._signs[expression]

    def _new_sign(self, expression: sp.Expr) -> int:
        if self.budget.spent:
            raise OutOfReach("Time ran out among the cases. Assume more, or fix some exponents.")
        if expression.is_positive:
            return 1
        if expression.is_Mul:
            return int(sp.prod(self.sign(factor) for factor in expression.args))
        if expression.is_Pow and (expression.exp.is_Integer or self.sign(expression.base) > 0):
            base = self.sign(expression.base)
            if base != 0 or expression.exp.is_positive:
                return base if expression.exp.is_odd else abs(base)
        signs = [sign for sign in _OPERATORS if not self._proves(expression, _DENIALS[sign])]
        if len(signs) == 1:
            return signs[0]
        if expression.has(sp.Dummy) or not expression.free_symbols:
            raise OutOfReach("Leading terms may cancel, and the next order is not derived.")
        raise _Undetermined(expression, signs)

    def _proves(self, expression: sp.Expr, operator: Operator) -> bool:
        problem = Problem(
            statement=Comparison(expression, sp.S.Zero, operator), assumptions=self.domain
        )
        return prove_exactly(problem, self.budget.at_most(_SECONDS_A_SIGN)).proved

    def essential(self, conditions: Conditions) -> Conditions:
        """The conditions, without those that the later ones imply in this case."""
        return tuple(
            condition
            for index, condition in enumerate(conditions)
            if not replace(self, conditions=conditions[index + 1 :])._proves(
                condition.lhs - condition.rhs, condition.rel_op
            )
        )

    def narrowed(self, expression: sp.Expr, sign: int) -> "Case":
        return Case(
            assumptions=self.assumptions,
            budget=self.budget,
            conditions=(*self.conditions, self._condition(expression, sign)),
            _signs={**self._signs, expression: sign},
        )

    def _condition(self, expression: sp.Expr, sign: int) -> sp.Basic:
        """The condition as a reader would write it: r < 1 rather than (2 - 2 r)/alpha > 0."""
        kept = []
        for factor in sp.Mul.make_args(sp.factor(expression)):
            if self._proves(factor, "<"):
                sign = -sign
            elif not self._proves(factor, ">"):
                kept.append(factor)
        terms = sp.Add.make_args(sp.Mul(*kept))
        right = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
        scale, left = (sp.Add(*terms) + right).as_content_primitive()
        return sp.Rel(left, right / scale, _OPERATORS[sign], evaluate=False)


def in_every_case(
    work: Callable[[Case], Result], case: Case
) -> Iterator[tuple[Case, Result | OutOfReach]]:
    """Run `work`, splitting the case whenever it asks for a sign that varies. The parts cover it.

    >>> r = sp.Symbol("r", positive=True)
    >>> whole = Case(assumptions=(r <= 1,), budget=Budget.of(9))
    >>> [(case.conditions, sign) for case, sign in in_every_case(lambda c: c.sign(r - 1), whole)]
    [((r < 1,), -1), ((Eq(r, 1),), 0)]
    """
    try:
        yield case, work(case)
    except OutOfReach as reason:
        yield case, reason
    except _Undetermined as split:
        for sign in split.signs:
            yield from in_every_case(work, case.narrowed(split.expression, sign))


def merged(parts: Iterable[tuple[Conditions, Result]]) -> list[tuple[Conditions, Result]]:
    """The same partition, with neighbouring parts that have one result joined.

    >>> r = sp.Symbol("r")
    >>> merged([((r > 1,), "flat"), ((r < 1,), "steep"), ((sp.Eq(r, 1),), "flat")])
    [((r >= 1,), 'flat'), ((r < 1,), 'steep')]
    """
    listed = list(parts)
    for (i, (first, result)), (j, (second, other)) in combinations(enumerate(listed), 2):
        if result == other and (union := _union(first, second)) is not None:
            return merged([*listed[:i], (union, result), *listed[i + 1 : j], *listed[j + 1 :]])
    return listed


def _union(first: Conditions, second: Conditions) -> Conditions | None:
    differing = set(first) ^ set(second)
    operators = frozenset(condition.rel_op for condition in differing)
    if len(first) != len(second) or len(differing) != 2 or operators not in _UNIONS:
        return None
    if len({condition.args for condition in differing}) > 1:
        return None
    operator = _UNIONS[operators]
    return tuple(
        sp.Rel(*condition.args, operator, evaluate=False) if condition in differing else condition
        for condition in first
        if operator or condition not in differing
    )
