"""The cases of the exponents of a power law, and how they are shown."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import TypeVar

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.asymptotics.cases import Case, explore
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Abs

Result = TypeVar("Result")
Conditions = tuple[sp.Rel, ...]

_UNIONS: dict[frozenset[str], str | None] = {
    frozenset({">", "=="}): ">=",
    frozenset({"<", "=="}): "<=",
    frozenset({">=", "<"}): None,
    frozenset({"<=", ">"}): None,
}
_MOST_CASES = 2000


class ExponentCase(Case):
    """Coefficients hold positive constants that cannot be split on, so signs go by factors."""

    @cached_property
    def _unsolved(self) -> Domain:
        """Putting in what an equation fixes can hide that a sum of coefficients is positive."""
        return Domain.of(self.conditions)

    def sign(self, quantity: sp.Expr) -> int:
        if self.budget.spent:
            raise OutOfReach("Time ran out among the cases. Assume more, or fix some exponents.")
        if quantity.is_Mul:
            return int(sp.prod(map(self.sign, quantity.args)))
        if quantity.is_Pow and (quantity.exp.is_Integer or self.sign(quantity.base) > 0):
            base = self.sign(quantity.base)
            if base != 0 or quantity.exp.is_positive:
                return base if quantity.exp.is_odd else Abs(base)
        if len(evident := self._unsolved.signs(quantity)) == 1:
            return min(evident)
        try:
            return super().sign(quantity)
        except OutOfReach:
            raise OutOfReach(
                "Leading terms may cancel, and the next order is not derived."
            ) from None


def whole_case(
    budget: Budget, conditions: Iterable[sp.Basic] = (), parameters: Iterable[sp.Symbol] = ()
) -> Case:
    return ExponentCase(
        conditions=tuple(conditions), parameters=frozenset(parameters), budget=budget
    )


def in_every_case(
    work: Callable[[Case], Result], case: Case
) -> Iterator[tuple[Case, Result | OutOfReach]]:
    return explore(case, work, most=_MOST_CASES)


def essential(conditions: Conditions, whole: Case) -> Conditions:
    """The conditions, without those that the later ones imply in the `whole` case."""
    return tuple(
        condition
        for index, condition in enumerate(conditions, 1)
        if not replace(whole, conditions=(*whole.conditions, *conditions[index:])).knows(condition)
    )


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
