"""Regions of the parameters in which every sign that a computation asks for is known.

A computation asks its `Case` for signs. When one is not constant, `explore` starts the
computation again in each of the regions where it is.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import sympy as sp

from symbolic.algebra.constraints import ANY, NONZERO, SIGNS_OF, ZERO, Constraint, Signs, brief
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import Algebra, without_equations
from symbolic.algebra.polynomials import Intractable, factorise
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Sign
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation

T = TypeVar("T")

TOTALS = (sp.Sum, sp.Product, sp.Integral)
MAX_CASES = 60
_SOLVER_SECONDS = 0.15


class NoValue(OutOfReach):
    """The expression is undefined throughout the case."""


class Split(Exception):
    """The sign of `quantity` varies: each of `parts` is a set of signs to treat separately."""

    def __init__(self, quantity: sp.Expr, parts: Iterable[Signs]) -> None:
        self.quantity, self.parts = quantity, tuple(parts)


@dataclass(frozen=True, kw_only=True)
class Case:
    """The points that meet `conditions`, of which `splits` were added by `explore`.

    Only `parameters` may be split on. A sign that involves a symbol of `moving` is the one it
    has eventually, as told by that symbol's function. `used` is shared with every case made from
    this one: it lists the signs and tables that were asked for, which are a result's premises.
    """

    conditions: tuple[sp.Basic, ...]
    parameters: frozenset[sp.Symbol]
    budget: Budget
    splits: tuple[sp.Basic, ...] = ()
    local: frozenset[sp.Symbol] = frozenset()
    moving: Mapping[sp.Symbol, Callable[[sp.Expr], int]] = field(default_factory=dict)
    used: list[Step] = field(default_factory=list, compare=False, repr=False)
    _signs: dict[sp.Expr, tuple[Signs, list[Step]]] = field(default_factory=dict, init=False)

    @cached_property
    def _solved(self) -> tuple[Constraint, Algebra, Mapping[sp.Symbol, sp.Expr]]:
        domain = Domain.of(self.conditions, self.parameters | self.local)
        return without_equations(Constraint(sp.S.Zero, ANY), domain)

    @property
    def _algebra(self) -> Algebra:
        return self._solved[1]

    @property
    def is_empty(self) -> bool:
        return self._algebra.is_empty(self.budget, _SOLVER_SECONDS)

    @property
    def readable_splits(self) -> list[sp.Basic]:
        """The splits as a reader would write them: a > b, not a - b > 0."""
        return [_solved_for_reading(relation) for relation in self.splits]

    def specialise(self, expression: sp.Basic) -> sp.Basic:
        """The expression without the parameters that this case's equations fix."""
        special = expression.xreplace(self._solved[2])
        if special.has(sp.zoo, sp.nan):
            raise NoValue("a division by zero")
        return special

    def narrowed(self, relation: sp.Basic) -> "Case":
        # A later split on the same quantity is a part of the earlier one.
        splits = (*(split for split in self.splits if split.lhs != relation.lhs), relation)
        return replace(self, conditions=(*self.conditions, relation), splits=splits)

    def within(self, symbol: sp.Symbol, *conditions: sp.Basic) -> "Case":
        """The case as seen from inside a sum or an integral over `symbol`."""
        conditions = (*self.conditions, *conditions)
        return replace(self, conditions=conditions, local=self.local | {symbol})

    def signs(self, quantity: sp.Expr) -> Signs:
        """The signs that were not ruled out."""
        if quantity not in self._signs:
            if self.budget.spent:
                raise OutOfReach("more than the time allowed")
            start = len(self.used)
            found = self._find_signs(self.specialise(quantity))
            step = Step(Rule.SIGNS, Constraint(quantity, found), "", self.used_since(start))
            self._signs[quantity] = found, [] if found == ANY or quantity.is_Rational else [step]
        found, steps = self._signs[quantity]
        self.used.extend(steps)
        return found

    def trust(self, oracle: str) -> None:
        self.used.append(Step(Rule.ORACLE, None, oracle=oracle))

    def used_since(self, start: int) -> tuple[Step, ...]:
        """Take out what was used since the list had this length."""
        steps, self.used[start:] = self.used[start:], []
        return tuple({id(step): step for step in steps}.values())

    def _find_signs(self, quantity: sp.Expr) -> Signs:
        found = self._algebra.domain.signs(quantity)
        if len(found) > 1 and (stand_ins := self._stand_ins(quantity)):
            found &= self._algebra.signs(quantity.xreplace(stand_ins))
        if len(found) > 1 and 0 in found and self.vanishes(quantity):
            return ZERO
        if len(found) > 1:
            found &= self._algebra.signs(self._algebra.normal(quantity))
        for sign in sorted(found):
            goal = Constraint(quantity, ANY - {sign}).upright()
            if (
                len(found) > 1
                and self._algebra.by_solver(goal, self.budget, _SOLVER_SECONDS).proved
            ):
                found -= {sign}
                self.trust("Z3")
        return found

    def _stand_ins(self, quantity: sp.Expr) -> dict[sp.Expr, sp.Expr]:
        """A signed symbol for each part whose sign is known here but not to plain algebra."""
        parts = quantity.atoms(sp.Sum, sp.Integral, sp.sin, sp.gamma, sp.zeta)
        free = (part for part in parts if part.free_symbols <= quantity.free_symbols)
        signs = {part: self._evident_sign(part) for part in free}
        return {part: sign * sp.Dummy(positive=True) for part, sign in signs.items() if sign}

    def _evident_sign(self, part: sp.Expr) -> int:
        u = part.args[0]
        match part:
            case sp.sin():
                return int(self.knows((u / sp.pi > 0) & (u / sp.pi < 1)))
            case sp.gamma():
                return int(self.knows(u > 0))
            case sp.zeta() if part.args == (u,) and self.knows((u >= 0) & (u < 1)):
                return -1
            case sp.zeta():
                return int(self.knows(u > 1) and self.knows((*part.args, sp.S.One)[1] > 0))
        (variable, low, high), *others = part.limits
        whole = isinstance(part, sp.Sum)
        if others or not (high is sp.oo or self.knows(relation(high, ">=" if whole else ">", low))):
            return 0
        signs = self.inside(variable, low, high, closed=whole).signs(u)
        return min(signs) if len(signs) == 1 else 0

    def inside(self, variable: sp.Symbol, low: sp.Expr, high: sp.Expr, *, closed: bool) -> "Case":
        operator = "<=" if closed else "<"
        ends = ((low, variable), (variable, high))
        finite = (pair for pair in ends if not any(end.is_infinite for end in pair))
        return self.within(variable, *(relation(a, operator, b) for a, b in finite))

    def vanishes(self, quantity: sp.Expr) -> bool:
        """Whether normal forms show that the quantity is zero wherever it is defined."""
        goal = Constraint(self.specialise(quantity), ZERO)
        return self._algebra.by_normal_form(goal) is not None

    def _settle(self, quantity: sp.Expr, *parts: Signs) -> Signs:
        """The one of `parts` that holds the sign."""
        signs = self.signs(quantity)
        possible = [part for part in parts if part & signs]
        if len(possible) == 1:
            return possible[0]
        symbols = quantity.free_symbols
        if possible and symbols and symbols <= self.parameters and not quantity.has(*TOTALS):
            raise self._split(quantity, [part & signs for part in possible])
        for symbol, eventual_sign in reversed(list(self.moving.items())):
            if symbol in symbols and symbols <= self.parameters | set(self.moving):
                return next(part for part in parts if eventual_sign(quantity) in part)
        raise OutOfReach(f"the sign of {brief(quantity)}")

    def _split(self, quantity: sp.Expr, parts: list[Signs]) -> Split:
        """Split on d - n rather than on b (d - n)^2/d, if it is the only factor in doubt."""
        factors = (factor.as_base_exp() for factor in sp.Mul.make_args(tidy(quantity)))
        doubtful = [(base, count) for base, count in factors if len(self.signs(base)) != 1]
        if len(doubtful) != 1 or not doubtful[0][1].is_Integer or doubtful[0][0] == quantity:
            return Split(quantity, parts)
        signs = self.signs(doubtful[0][0])
        singly = [frozenset({sign}) for sign in sorted(signs, reverse=True)]
        return Split(doubtful[0][0], (NONZERO, ZERO) if NONZERO in parts and 0 in signs else singly)

    def sign(self, quantity: sp.Expr) -> int:
        if quantity.is_Rational or quantity in (sp.oo, -sp.oo):
            return int(Sign(quantity))
        return min(self._settle(quantity, *(frozenset({sign}) for sign in (1, -1, 0))))

    def is_zero(self, quantity: sp.Expr) -> bool:
        return quantity == 0 or self._settle(quantity, NONZERO, ZERO) == ZERO

    def holds(self, condition: sp.Basic) -> bool:
        """Whether the condition is true throughout the case, rather than false throughout."""
        if isinstance(condition, sp.And | sp.Or):
            if self.knows(condition):
                return True
            parts = sorted(
                condition.args, key=lambda part: (part.has(sp.floor), sp.count_ops(part))
            )
            return (all if isinstance(condition, sp.And) else any)(map(self.holds, parts))
        if condition.is_Relational:
            claim = Constraint.of(condition)
            return self._settle(claim.expr, claim.signs, ANY - claim.signs) == claim.signs
        if condition in (sp.true, sp.false):
            return bool(condition)
        return self.holds(condition.to_nnf())

    def knows(self, condition: sp.Basic) -> bool:
        """Whether the condition is proved, without splitting."""
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self.knows, condition.args))
        if condition.is_Relational and not condition.has(sp.oo, -sp.oo):
            return self.signs(condition.lhs - condition.rhs) <= SIGNS_OF[condition.rel_op]
        return condition is sp.true

    def is_defined(self, expression: sp.Expr) -> bool:
        """Whether the expression has a value at every point. It may split on parameters."""
        for obligation in obligations_of(expression):
            case = self
            for symbol in obligation.bound:
                case = case.within(symbol)
            if obligation.given:
                case = replace(case, conditions=(*case.conditions, *obligation.given))
            try:
                if obligation.near or not case.holds(obligation.condition):
                    return False
            except OutOfReach:
                return False
        return True

    def power(self, positive: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        """A power of a positive quantity, taken factor by factor: sqrt((g - 1)^2) is g - 1."""
        if exponent.is_Integer or positive.is_Rational:
            return positive**exponent
        result, rest = sp.S.One, sp.S.One
        for factor in sp.Mul.make_args(tidy(positive)):
            base, count = factor.as_base_exp()
            exact_root = count.is_even and (count * exponent).is_Integer
            signs = {self.sign(base)} if exact_root else self.signs(base)
            if signs == {1} or (signs == {-1} and count.is_Integer):
                result *= (min(signs) * base) ** (count * exponent)
                rest *= min(signs) ** count
            else:
                rest *= factor
        return result * rest**exponent


def _solved_for_reading(relation: sp.Rel) -> sp.Basic:
    number, rest = sp.expand(
        sp.numer(relation.lhs) if relation.rel_op in ("==", "!=") else relation.lhs
    ).as_coeff_Add()
    below = sp.Add(*(term for term in sp.Add.make_args(rest) if term.could_extract_minus_sign()))
    if below == rest:
        left, right, operator = -rest, number, relation.reversed.rel_op
    else:
        left, right, operator = rest - below, -below - number, relation.rel_op
    scale, left = (1, left) if right.free_symbols else left.as_content_primitive()
    return sp.Rel(left, right / scale, operator, evaluate=False)


def tidy(expression: sp.Expr) -> sp.Expr:
    """The expression as a product of powers of irreducible factors, so that zero shows."""
    if expression.is_Atom:
        return expression
    with suppress(Intractable):
        constant, factors = factorise(expression)
        return sp.Mul(constant, *(factor**count for factor, count in factors))
    return expression


def explore(
    root: Case, work: Callable[[Case], T], most: int = MAX_CASES
) -> Iterator[tuple[Case, T | OutOfReach]]:
    """Cases that cover `root`, each with the result of `work` there, or why there is none.

    >>> a = sp.Symbol("a", positive=True)
    >>> root = Case(conditions=(), parameters=frozenset({a}), budget=Budget.of(5))
    >>> [(case.splits, sign) for case, sign in explore(root, lambda case: case.sign(a - 1))]
    [((a - 1 > 0,), 1), ((a - 1 < 0,), -1), ((Eq(a - 1, 0),), 0)]
    """
    pending, started = [root], 0
    while pending:
        case, started = pending.pop(), started + 1
        try:
            if started > most:
                raise OutOfReach("too many cases")
            result: T | OutOfReach = work(case)
        except OutOfReach as obstacle:
            result = obstacle
        except Split as split:
            relations = [Constraint(split.quantity, signs).relation for signs in split.parts]
            if set(relations).isdisjoint(case.splits):
                children = (case.narrowed(relation) for relation in reversed(relations))
                pending += (child for child in children if not child.is_empty)
                continue
            result = OutOfReach(f"the sign of {brief(split.quantity)}")
        yield case, result
