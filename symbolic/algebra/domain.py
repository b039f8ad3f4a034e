"""A set of points given by constraints, and the signs that are evident on it."""

from collections.abc import Iterable, Mapping
from functools import cached_property, reduce
from typing import Self

import sympy as sp
from flint import ctx

from symbolic.algebra.constraints import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Constraint,
    Signs,
    by_name,
    conjuncts,
    declared_signs,
    flipped,
    substituted,
    times,
)
from symbolic.algebra.isolation import Bound, SignsOf, isolate
from symbolic.core.intervals import INFINITY, LINE, MINUS_INFINITY, Interval, interval_of
from symbolic.core.nodes import Sign

BITS = 128
_SAME_SIGN_AS_ARGUMENT = (sp.sign, sp.sinh, sp.tanh, sp.atan, sp.asin, sp.erf)
_ALWAYS_POSITIVE = (sp.exp, sp.cosh, sp.erfc)
_PROPAGATION_ROUNDS = 3


class Domain:
    """The points at which all `constraints` and all `choices` (conditions with `or`) hold.

    Whatever is said of an expression on a domain is said of the points where it is defined.

    >>> x, y = sp.symbols("x y", real=True)
    >>> Domain.of([x > 1, y > x]).signs(y * sp.log(x)) == POSITIVE
    True
    """

    def __init__(
        self, constraints: Iterable[Constraint] = (), choices: Iterable[sp.Basic] = ()
    ) -> None:
        kept = (_tightened(c.upright()) for c in constraints if not _always_true(c))
        self.constraints = tuple(dict.fromkeys(kept))
        self.choices = tuple(dict.fromkeys(choices))

    @classmethod
    def of(cls, conditions: Iterable[sp.Basic], symbols: Iterable[sp.Symbol] = ()) -> Self:
        """The domain of sympy conditions, with the signs that the symbols themselves declare."""
        parts = list(conjuncts(conditions))
        everyone = by_name({*symbols, *(s for part in parts for s in part.free_symbols)})
        declared = [Constraint(s, declared_signs(s)) for s in everyone]
        relations = [Constraint.of(part) for part in parts if part.is_Relational]
        return cls(declared + relations, (part for part in parts if not part.is_Relational))

    def where(self, *constraints: Constraint) -> "Domain":
        return Domain((*self.constraints, *constraints), self.choices)

    def assuming(self, *conditions: sp.Basic) -> "Domain":
        more = Domain.of(conditions)
        return Domain(self.constraints + more.constraints, self.choices + more.choices)

    def substitute(self, values: Mapping[sp.Expr, sp.Expr]) -> "Domain":
        """The domain in terms of `values`, less any condition that then has no value."""
        constraints = (c.substitute(values) for c in self.constraints)
        kept = Domain(c for c in constraints if not c.expr.has(sp.nan, sp.zoo))
        return kept.assuming(*(substituted(choice, values, sp.true) for choice in self.choices))

    def about(self, symbols: Iterable[sp.Symbol]) -> "Domain":
        """Only the conditions linked to `symbols`, directly or through others."""
        groups = [c.expr.free_symbols for c in self.constraints]
        groups += [choice.free_symbols for choice in self.choices]
        linked = set(symbols)
        while grown := [group for group in groups if group & linked and group - linked]:
            linked = linked.union(*grown)
        constraints = [c for c in self.constraints if c.expr.free_symbols & linked]
        choices = [choice for choice in self.choices if choice.free_symbols & linked]
        return (
            self if len(constraints) + len(choices) == len(groups) else Domain(constraints, choices)
        )

    @cached_property
    def key(self) -> frozenset[object]:
        return frozenset((*self.constraints, *self.choices))

    @cached_property
    def symbols(self) -> list[sp.Symbol]:
        parts = (*(c.expr for c in self.constraints), *self.choices)
        return by_name({symbol for part in parts for symbol in part.free_symbols})

    @cached_property
    def evidently_empty(self) -> bool:
        return sp.false in self.choices or any(not self.signs(c.expr) for c in self.constraints)

    @property
    def box(self) -> Mapping[sp.Expr, Interval]:
        """A range for each symbol."""
        return self._knowledge.box

    def signs(self, expr: sp.Expr) -> Signs:
        """The signs that `expr` may take, from its structure, the constraints and intervals."""
        return self._knowledge.signs(expr)

    def interval(self, expr: sp.Expr) -> Interval:
        with ctx.workprec(BITS):
            return interval_of(expr, self.box)

    @cached_property
    def _knowledge(self) -> "_Knowledge":
        knowledge = _Knowledge(self.constraints)
        coupled = [c for c in self.constraints if len(c.expr.free_symbols) > 1]
        knowledge.learn(c for c in self.constraints if c not in coupled)
        for _ in range(min(len(coupled), _PROPAGATION_ROUNDS)):
            knowledge.learn(coupled)
        return knowledge


class _Knowledge:
    """Ranges of symbols and signs of expressions, which grow as constraints are learnt."""

    def __init__(self, constraints: Iterable[Constraint]) -> None:
        self.box: dict[sp.Expr, Interval] = {}
        self._given: dict[sp.Expr, Signs] = {}
        self._found: dict[sp.Expr, Signs] = {}
        for constraint in constraints:
            self._record(constraint.expr, constraint.signs)

    def learn(self, constraints: Iterable[Constraint]) -> None:
        for constraint in constraints:
            for x in by_name(constraint.expr.free_symbols):
                for bound in isolate(constraint, x, self.signs) or ():
                    self._narrow(x, bound)
            self._found.clear()

    def signs(self, expr: sp.Expr) -> Signs:
        found = self._found.get(expr)
        if found is None:
            found = self._given.get(expr, ANY) & self._structural(expr)
            if len(found) > 1 and not expr.is_Mul:
                with ctx.workprec(BITS):
                    found &= signs_within(interval_of(expr, self.box))
            self._found[expr] = found
        return found

    def _record(self, expr: sp.Expr, signs: Signs) -> None:
        self._given[expr] = self._given.get(expr, ANY) & signs
        self._given[-expr] = self._given.get(-expr, ANY) & flipped(signs)

    def _narrow(self, x: sp.Symbol, bound: Bound) -> None:
        self._record(x - bound.value, bound.signs)
        self._record(x, _sum_signs(bound.signs, self.signs(bound.value)))
        with ctx.workprec(BITS):
            value = interval_of(bound.value, self.box)
        low = value.low if bound.signs <= NONNEGATIVE else MINUS_INFINITY
        high = value.high if bound.signs <= NONPOSITIVE else INFINITY
        self.box[x] = Interval(low, high).within(self.box.get(x, LINE))

    def _structural(self, expr: sp.Expr) -> Signs:
        if expr.is_Rational:
            return frozenset({(expr.p > 0) - (expr.p < 0)})
        if expr.is_Symbol:
            return declared_signs(expr)
        if expr.is_Mul:
            return reduce(times, map(self.signs, expr.args))
        if expr.is_Add:
            constant, rest = expr.as_coeff_Add()
            parts = (constant, rest) if constant and rest in self._given else expr.args
            return reduce(_sum_signs, map(self.signs, parts))
        return signs_of_application(expr, self.signs)


def signs_of_application(expr: sp.Expr, signs_of: SignsOf) -> Signs:
    """The signs of a power or a function, from those of its arguments."""
    if expr.is_Pow:
        return _power_signs(signs_of(expr.base), expr.exp, signs_of)
    if isinstance(expr, _ALWAYS_POSITIVE):
        return POSITIVE
    if isinstance(expr, _SAME_SIGN_AS_ARGUMENT):
        return signs_of(expr.args[0])
    if isinstance(expr, sp.log):
        return signs_of(expr.args[0] - 1)
    if isinstance(expr, sp.gamma) and signs_of(expr.args[0]) == POSITIVE:
        return POSITIVE
    if isinstance(expr, sp.sin | sp.cos):
        angle = expr.args[0] + (sp.pi / 2 if isinstance(expr, sp.cos) else 0)
        ends = signs_of(angle) | signs_of(sp.pi - angle)
        return ends | POSITIVE if ends <= NONNEGATIVE else ANY
    if isinstance(expr, sp.Abs):
        return frozenset(map(abs, signs_of(expr.args[0])))
    if isinstance(expr, sp.Min | sp.Max):
        choose = min if isinstance(expr, sp.Min) else max
        return reduce(
            lambda a, b: frozenset(choose(i, j) for i in a for j in b), map(signs_of, expr.args)
        )
    if isinstance(expr, sp.polygamma) and expr.args[0].is_Integer and expr.args[0] > 0:
        order, argument = expr.args
        if signs_of(argument) == POSITIVE:
            return POSITIVE if order % 2 else NEGATIVE
    return ANY


def signs_within(interval: Interval) -> Signs:
    low, high = interval.low, interval.high
    possible = {-1: low < 0, 0: low <= 0 <= high, 1: high > 0}
    return frozenset(sign for sign, met in possible.items() if met)


def _power_signs(base: Signs, exponent: sp.Expr, signs_of: SignsOf) -> Signs:
    found = set(base & POSITIVE)
    if 0 in base:
        found |= {0 if sign > 0 else 1 for sign in signs_of(exponent) & NONNEGATIVE}
    if -1 in base and not (exponent.is_Rational and not exponent.is_Integer):
        found |= {1} if exponent.is_even else {-1} if exponent.is_odd else {-1, 1}
    return frozenset(found)


def _sum_signs(first: Signs, second: Signs) -> Signs:
    if -1 in times(first, second):
        return ANY
    return frozenset(a or b for a in first for b in second)


def _always_true(constraint: Constraint) -> bool:
    expr = constraint.expr
    return constraint.signs == ANY or (expr.is_Rational and int(Sign(expr)) in constraint.signs)


def _tightened(constraint: Constraint) -> Constraint:
    """A positive whole number is at least 1, which a proof over the reals would forget."""
    if constraint.signs == POSITIVE and constraint.expr.is_integer:
        return Constraint(constraint.expr - 1, NONNEGATIVE)
    return constraint
