"""Step by exact algebra: normal forms, signs of factors, then Z3 in several encodings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from symbolic.algebra import smt
from symbolic.algebra.constraints import NONZERO, ZERO, Constraint, by_name
from symbolic.algebra.domain import Domain
from symbolic.algebra.encodings import ENCODINGS
from symbolic.algebra.isolation import isolate
from symbolic.algebra.lemmas import lemmas, transcendental_atoms
from symbolic.algebra.normal_form import Normaliser
from symbolic.algebra.polynomials import Intractable
from symbolic.algebra.signs import SignFinder
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step, no_points
from symbolic.core.statements import Point, Problem

ALGEBRA, SOLVER = "exact algebra", "Z3"
UNSATISFIABLE = "Z3's answer that no point exists"
_SOLVER_SECONDS = (0.1, 1.5)


@dataclass(frozen=True, kw_only=True)
class ProofOrLead:
    """A proof, or else perhaps a point where the claim may fail, which is only a lead."""

    proof: Step | None = None
    candidate: Point | None = None

    @property
    def proved(self) -> bool:
        return self.proof is not None


class Algebra:
    """The exact methods on one domain. They show that a goal holds wherever it is defined."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.finder = SignFinder(domain)
        self._normaliser = Normaliser(self.finder)
        self.normal = self._normaliser.normal
        self.signs = self.finder.signs

    def by_normal_form(self, goal: Constraint) -> Step | None:
        if self.domain.evidently_empty:
            return no_points()
        if self.domain.signs(goal.expr) <= goal.signs:
            return Step(Rule.SIGNS, goal, "by the signs and ranges of its parts", method=ALGEBRA)
        with suppress(Intractable):
            if 0 in goal.signs and self._normaliser.vanishes(goal.expr):
                return Step(Rule.RING, goal, "the difference has the normal form 0", method=ALGEBRA)
        if self.signs(self.normal(goal.expr)) <= goal.signs:
            return Step(
                Rule.SIGNS, goal, "by the signs of the factors of its normal form", method=ALGEBRA
            )
        return None

    def by_solver(self, goal: Constraint, budget: Budget, seconds: float) -> ProofOrLead:
        """Ask Z3 for a point that breaks the goal, giving each encoding `seconds` of work."""
        denial = Constraint(self.normal(goal.expr), goal.signs).negated()
        for name, encode in ENCODINGS.items():
            try:
                encoding = encode(denial, self.finder)
            except Intractable:
                continue
            if encoding is None:
                continue
            constraints, back = encoding
            for answer in self._answers(constraints, budget, seconds):
                if answer.impossible:
                    how = f"Z3 finds that no point breaks it ({name})"
                    step = Step(Rule.ORACLE, goal, how, method=SOLVER, oracle=UNSATISFIABLE)
                    return ProofOrLead(proof=step)
                if answer.model is None:
                    break
            if answer.model is not None:
                restored = {x: value.xreplace(answer.model) for x, value in back.items()}
                return ProofOrLead(candidate={**answer.model, **restored})
        return ProofOrLead()

    def _answers(
        self, constraints: list[Constraint], budget: Budget, seconds: float
    ) -> Iterator[smt.Answer]:
        expressions = sp.Tuple(*(c.expr for c in constraints))
        facts = lemmas(transcendental_atoms(expressions), self.domain)
        conditions = [*constraints, *self.domain.choices, *facts]
        yield smt.solve(conditions, budget, seconds=seconds)
        whole = any(x.is_integer for x in expressions.free_symbols)
        if whole or expressions.has(sp.floor, sp.ceiling):
            yield smt.solve(conditions, budget, seconds=seconds / 4, integers=True)

    def is_empty(self, budget: Budget, seconds: float) -> bool:
        impossible = Constraint(sp.S.Zero, NONZERO)
        return self.domain.evidently_empty or self.by_solver(impossible, budget, seconds).proved

    @cached_property
    def definition(self) -> tuple[sp.Symbol, sp.Expr] | None:
        """A variable that an equation of the domain fixes, and its value."""
        options = [
            (x, bound.value)
            for constraint in self.domain.constraints
            if constraint.signs == ZERO
            for x in by_name(constraint.expr.free_symbols)
            for bound in isolate(constraint, x, self.signs) or ()
            if bound.signs == ZERO
        ]
        return min(options, key=_awkwardness, default=None)


def _awkwardness(definition: tuple[sp.Symbol, sp.Expr]) -> tuple[int, ...]:
    x, value = definition
    forgets_wholeness = bool(x.is_integer and not value.is_integer)
    return forgets_wholeness, not value.is_rational_function(), sp.count_ops(value)


def without_equations(goal: Constraint, domain: Domain) -> tuple[Constraint, Algebra, Point]:
    """Eliminate each variable that an equation fixes; also gives their values."""
    algebra, fixed = Algebra(domain), dict[sp.Symbol, sp.Expr]()
    while algebra.definition is not None:
        value = dict([algebra.definition])
        goal, algebra = goal.substitute(value), Algebra(algebra.domain.substitute(value))
        fixed = {x: earlier.xreplace(value) for x, earlier in fixed.items()} | value
    return goal, algebra, fixed


def prove_exactly(problem: Problem, budget: Budget) -> ProofOrLead:
    """Prove that a comparison holds at each point of its domain where it is defined.

    Whether it is defined, and whether the domain has a point, is left to the caller.

    >>> from symbolic.core.statements import Comparison
    >>> x = sp.Symbol("x", positive=True)
    >>> prove_exactly(Problem(statement=Comparison(x + 1 / x, sp.S(2), ">=")), Budget.of(5)).proved
    True
    """
    domain = Domain.of(problem.assumptions, problem.symbols)
    goal, algebra, fixed = without_equations(Constraint.of(problem.statement), domain)
    outcome = ProofOrLead(proof=algebra.by_normal_form(goal))
    for seconds in _SOLVER_SECONDS:
        if outcome.proof is None and outcome.candidate is None:
            outcome = algebra.by_solver(goal, budget, seconds)
    if outcome.candidate is None:
        return outcome
    restored = {x: value.xreplace(outcome.candidate) for x, value in fixed.items()}
    return ProofOrLead(candidate={**outcome.candidate, **restored})
