"""The goals of the proof search, and the steps that lead from one to others."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.constraints import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    Constraint,
    by_name,
    conjuncts,
)
from symbolic.algebra.domain import Domain
from symbolic.core.proofs import Rule


@dataclass(frozen=True)
class Goal:
    """`claim` holds at every point of `domain` where it is defined."""

    claim: Constraint
    domain: Domain

    @property
    def expr(self) -> sp.Expr:
        return self.claim.expr

    @property
    def symbols(self) -> list[sp.Symbol]:
        return by_name(self.expr.free_symbols)

    @property
    def key(self) -> tuple[Constraint, frozenset[object]]:
        return self.claim, self.domain.key

    def about(self, expr: sp.Expr, *, strict: bool | None = None) -> "Goal":
        """The goal that `expr` is positive or not negative: as this one, unless `strict` says."""
        signs = self.claim.signs if strict is None else POSITIVE if strict else NONNEGATIVE
        return Goal(Constraint(expr, signs), self.domain)

    def where(self, *constraints: Constraint) -> "Goal":
        return Goal(self.claim, self.domain.where(*constraints))

    def substitute(self, values: dict[sp.Expr, sp.Expr]) -> "Goal":
        return Goal(self.claim.substitute(values), self.domain.substitute(values))


@dataclass(frozen=True)
class Subgoals:
    """The goal follows from `subgoals`. `step` says how.

    `cost` is how much of the prover's depth the step uses; a step that cannot loop is free.
    """

    rule: Rule
    method: str
    step: str
    subgoals: tuple[Goal, ...]
    cost: int = 1
    oracle: str = ""


def goals_of(condition: sp.Basic, domain: Domain) -> Iterator[Goal]:
    """Goals that together give a condition: `a or b` is `a` where `b` is false."""
    for part in conjuncts([condition]):
        if part.is_Relational:
            yield Goal(Constraint.of(part), domain)
        elif isinstance(part, sp.Or):
            first, *others = sorted(part.args, key=_unwieldiness)
            yield from goals_of(first, domain.assuming(*map(sp.Not, others)))
        else:
            yield Goal(Constraint(sp.S.Zero, ANY - {0}), domain.assuming(sp.Not(part)))


def _unwieldiness(condition: sp.Basic) -> tuple[bool, bool]:
    return not condition.is_Relational, isinstance(condition, sp.Eq | sp.Ne)
