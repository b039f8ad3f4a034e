"""What is given about the matrices of one claim, and the way from them to real numbers."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations

import sympy as sp

from proofs_checks.methods.comparisons.goals import goals_of
from proofs_checks.methods.comparisons.prover import Prover
from symbolic.algebra.constraints import conjuncts
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import own
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixTrace, transpose
from symbolic.matrices.traits import Definite, is_transparent, measures_in
from symbolic.matrices.words import columns, rows
from symbolic.matrix_algebra.normal_form import MatrixAlgebra


class Givens:
    """`assumed` and `claim` have values. `budget` is that of the method that is running."""

    def __init__(self, claim: sp.Basic, assumptions: Iterable[sp.Basic], budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        self.assumed = list(conjuncts(assumptions))
        self.symbols: dict[sp.Basic, sp.Symbol] = {}
        self._masks: dict[sp.Basic, sp.Basic] = {}
        self._prover = Prover()
        self._held: dict[sp.Basic, bool] = {}
        self._plain: list[sp.Basic] = []
        self.algebra = MatrixAlgebra(self.assumed, self._holds)
        self.signs = self.algebra.signs
        self.signs.note_inverses(claim)
        # If a <= H <= b, then a <= b.
        sums = (first + second for first, second in combinations(self.signs.positive, 2))
        self.assumed += [relation(gap, ">=", 0) for gap in sums if gap.is_commutative]
        self._plain = self._masked_all(a for a in self.assumed if not any(measures_in(a)))
        self._plain, self._held = self._masked_all(self.assumed), {}

    @cached_property
    def conditions(self) -> list[sp.Basic]:
        """The assumptions, in real numbers."""
        return self._masked_all(map(self.algebra.normal, self.assumed))

    def numbers(self, expression: sp.Basic) -> sp.Basic:
        """Its normal form, with a symbol for each part that is more than a formula in numbers."""
        if self.budget.spent:
            raise OutOfReach
        return self.masked(self.algebra.normal(expression))

    def fact(self, fact: sp.Basic) -> sp.Basic:
        """The same for a relation, or for alternatives that all have values. Nothing is decided."""
        if isinstance(fact, sp.Or):
            return sp.Or(*map(self.fact, fact.args))
        if not fact.is_Relational:
            return fact
        left, right = (self.masked(self.algebra.scalar(side)) for side in fact.args)
        is_plain = left == right or (left.is_Rational and right.is_Rational)
        return sp.Rel(left, right, fact.rel_op, evaluate=is_plain)

    def masked(self, part: sp.Basic) -> sp.Basic:
        if part not in self._masks:
            self._masks[part] = self._masked(part)
        return self._masks[part]

    def _masked(self, part: sp.Basic) -> sp.Basic:
        if part.is_Atom:
            return part
        if is_transparent(part) or isinstance(part, sp.Or | sp.Not):
            parts = [self.masked(each) for each in part.args]
            if part.is_Relational:
                return relation(parts[0], part.rel_op, parts[1])
            return own(part.func(*parts))
        if isinstance(part, sp.Piecewise):
            return part.func(*((self.masked(v), self.masked(c)) for v, c in part.args))
        if not isinstance(part, sp.Expr) or not part.is_finite:
            raise OutOfReach
        if part not in self.symbols:
            facts = ("real", "nonnegative", "positive")[self._sign(part)]
            self.symbols[part] = sp.Dummy(f"m{len(self.symbols)}", **{facts: True})
        return self.symbols[part]

    def is_symmetric(self, matrix: sp.Expr) -> bool:
        if matrix.is_commutative or transpose(matrix) == matrix:
            return True
        return rows(matrix) == columns(matrix) and not self.algebra.words(
            matrix - transpose(matrix)
        )

    def proof(
        self, claim: sp.Basic, facts: Iterable[sp.Basic] = (), seconds: float = 0
    ) -> Step | None:
        """Of a claim in real numbers: by exact algebra, and for some `seconds` by every tactic."""
        return self._proof(claim, [*self.conditions, *facts], seconds)

    def _proof(self, claim: sp.Basic, known: list[sp.Basic], seconds: float = 0) -> Step | None:
        if claim is sp.true or sp.false in known:
            return Step(Rule.SIGNS, None)
        parts = []
        for goal in goals_of(claim, Domain.of(known, claim.free_symbols)):
            part = self._prover.quickly(goal, self.budget)
            if part is None and seconds:
                part = self._prover.prove(goal, self.budget.at_most(seconds * self.budget.scale))
            if part is None:
                return None
            parts.append(part)
        return Step(Rule.SPLIT, None, "", tuple(parts))

    def _holds(self, condition: sp.Basic) -> bool:
        if condition not in self._held:
            self._held[condition] = False
            for claim in self._masked_all([condition]):
                self._held[condition] = self._proof(claim, self._plain) is not None
        return self._held[condition]

    def _masked_all(self, conditions: Iterable[sp.Basic]) -> list[sp.Basic]:
        """Those that can be put in real numbers."""
        masked = []
        for condition in conditions:
            try:
                masked.append(self.masked(condition))
            except OutOfReach:
                continue
        return masked

    def _sign(self, part: sp.Expr) -> Definite:
        if isinstance(part, MatrixTrace):
            return self.signs.of_trace(part.args[0])
        if isinstance(part, Determinant | LeastEigenvalue):
            return self.signs.of(part.args[0])
        return Definite(bool(part.is_nonnegative))
