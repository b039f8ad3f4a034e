"""What the provers are asked: one statement on one domain, in sympy terms.

Conventions that every method relies on:

- Symbols are real, or `integer=True`. A sign assumption on a symbol is also in `assumptions`.
- Values are real. A complex value means undefined; a power of a negative base needs a whole
  exponent; 0^0 is 1.
- `Sum`, `Product`, `Integral` and `Limit` are unevaluated, each over a `Dummy` of its own.
  A sum with hi < lo is 0 (sympy's `doit` says otherwise). A limit at a finite point is from
  the right.
- sympy turns `x/x` into 1, so what the text needs to be defined travels in `obligations`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import sympy as sp

Operator = Literal["==", "!=", "<", "<=", ">", ">="]
RateKind = Literal["~", "O", "o", "Omega", "Theta"]
# Whether the ratio of a rate's sides may grow (1), keep its order (0) or vanish (-1).
TRENDS_OF = {"~": {0}, "Theta": {0}, "O": {0, -1}, "o": {-1}, "Omega": {0, 1}}

# Exact values for symbols: sympy rationals, or other exact constants such as sqrt(2).
Point = Mapping[sp.Symbol, sp.Expr]
Rewrite = Callable[[sp.Basic], sp.Basic]


@dataclass(frozen=True)
class _TwoSided:
    left: sp.Expr
    right: sp.Expr

    def map(self, rewrite: Rewrite) -> Self:
        return replace(self, left=rewrite(self.left), right=rewrite(self.right))

    def has(self, *patterns: object) -> bool:
        return bool(self.left.has(*patterns) or self.right.has(*patterns))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self.left.free_symbols | self.right.free_symbols)


@dataclass(frozen=True)
class Comparison(_TwoSided):
    """`left operator right` at every point of the domain."""

    operator: Operator


@dataclass(frozen=True)
class Rate(_TwoSided):
    """`left ~ right` or `left == kind(right)` as `variable -> point`, other symbols fixed.

    `O`, `Omega` and `Theta` compare absolute values. A finite point is approached from the right.
    """

    kind: RateKind
    variable: sp.Symbol
    point: sp.Expr


@dataclass(frozen=True)
class Equivalence(_TwoSided):
    """`random ~ formula`: the ratio tends to 1 as the problem grows."""


Statement = Comparison | Rate | Equivalence

# The variable of a rate along the size ladder: `... as size -> oo`.
SIZE = sp.Symbol("size", positive=True)


@dataclass(frozen=True, kw_only=True)
class Obligation:
    """A condition without which part of the text is undefined.

    `condition` must hold wherever `given` does (the range of a sum or integral, the branch of
    a `cases`), for every value of the `bound` variables. Inside a limit or a rate it need only
    hold eventually, as each `(variable, point)` of `near` is approached. Inside an integral
    (`almost_everywhere`) it may fail at isolated points.
    """

    condition: sp.Basic
    reason: str
    given: tuple[sp.Basic, ...] = ()
    bound: tuple[sp.Symbol, ...] = ()
    near: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()
    almost_everywhere: bool = False

    @property
    def outright(self) -> sp.Basic:
        """The obligation as one condition on the free symbols; true if it is about bound ones."""
        if self.bound or self.near:
            return sp.true
        return sp.Or(*(~given for given in self.given), self.condition)

    def map(self, rewrite: Rewrite) -> "Obligation":
        return replace(
            self,
            condition=rewrite(self.condition),
            given=tuple(rewrite(g) for g in self.given),
            near=tuple((variable, rewrite(point)) for variable, point in self.near),
        )


@dataclass(frozen=True)
class OpenObligation:
    """An obligation that was not proved, and a point that breaks it if one was found."""

    obligation: Obligation
    point: Point | None = None


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A statement, claimed wherever all `assumptions` (sympy Booleans) are defined and true.

    A proof may treat the `sizes` as real, but a witness gives them whole values.
    Once `is_reduced`, the totals that are left count as plain terms. One that `is_lemma`
    need only hold wherever it is defined, and its domain may be empty.
    """

    statement: Statement
    assumptions: tuple[sp.Basic, ...] = ()
    obligations: tuple[Obligation, ...] = ()
    sizes: frozenset[sp.Symbol] = frozenset()
    is_reduced: bool = False
    is_lemma: bool = False

    @property
    def symbols(self) -> tuple[sp.Symbol, ...]:
        """The free symbols of the statement, its domain and its obligations, by name."""
        found = self.statement.free_symbols
        if isinstance(self.statement, Rate):
            found |= {self.statement.variable, *self.statement.point.free_symbols}
        for assumption in self.assumptions:
            found |= assumption.free_symbols
        for obligation in self.obligations:
            local = {*obligation.bound, *(variable for variable, _ in obligation.near)}
            found |= sp.Tuple(obligation.condition, *obligation.given).free_symbols - local
        return tuple(sorted(found, key=sp.default_sort_key))

    @property
    def parts(self) -> sp.Tuple:
        """Both sides, and every condition of the domain and the obligations."""
        conditions = (part for o in self.obligations for part in (o.condition, *o.given))
        return sp.Tuple(self.statement.left, self.statement.right, *self.assumptions, *conditions)

    def map(self, rewrite: Rewrite) -> "Problem":
        """The problem with `rewrite` applied to each of its expressions and conditions."""
        statement = self.statement.map(rewrite)
        if isinstance(statement, Rate):
            statement = replace(statement, point=rewrite(statement.point))
        assumptions = (rewrite(a) for a in self.assumptions)
        obligations = (o.map(rewrite) for o in self.obligations)
        return replace(
            self,
            statement=statement,
            assumptions=tuple(dict.fromkeys(a for a in assumptions if a is not sp.true)),
            obligations=tuple(dict.fromkeys(o for o in obligations if o.condition is not sp.true)),
        )
