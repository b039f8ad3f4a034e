"""The proof search: direct methods on a goal, then tactics that reduce it to other goals.

The search deepens step by step, and drops any reduction with a subgoal that fails at a sample
point. Each goal says that a claim holds wherever it is defined.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import tee

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported
from proofs_checks.methods.comparisons.boxes import by_boxes
from proofs_checks.methods.comparisons.goals import Goal, Subgoals
from proofs_checks.methods.comparisons.scout import Scout, View
from proofs_checks.methods.comparisons.tactics import (
    calculus,
    cases,
    cuts,
    ends,
    gammas,
    integers,
    rewriting,
)
from symbolic.algebra.constraints import ANY, NONNEGATIVE, POSITIVE, by_name, declared_signs
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import without_equations
from symbolic.algebra.lemmas import is_algebraic
from symbolic.algebra.polynomials import Intractable
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step, no_points
from symbolic.core.statements import Point

Tactic = Callable[[View], Iterator[Subgoals]]

_FOR_ANY_RELATION: tuple[Tactic, ...] = (
    cases.branches,
    integers.residues,
    integers.binomials,
    cases.relations,
)
_FOR_INEQUALITIES: tuple[Tactic, ...] = (
    integers.roundings,
    cases.factors,
    rewriting.scalings,
    integers.relaxation,
    calculus.plainly_monotone,
    rewriting.logarithms,
    gammas.log_convexity,
    gammas.stirling_bounds,
    cuts.at_touches,
    ends.ends,
    calculus.monotone,
    cuts.between_bounds,
    cuts.at_turns,
    calculus.concave,
    cuts.near_ends,
    cases.roots,
    integers.induction,
)
_FOR_ALGEBRAIC_INEQUALITIES: tuple[Tactic, ...] = (cases.roots, *_FOR_INEQUALITIES)
_DEPTHS = (3, 5, 8, 12)
# Steps that cost no depth still end here.
_LONGEST_CHAIN = 40
_QUICK_SECONDS, _SUBGOAL_SECONDS, _LONG_SECONDS = 0.1, 0.03, 1.0
_FEW_BOXES, _MANY_BOXES = 100, 4000
_LARGEST_GOAL = 1500
_GRACE = 1.2
# Below this relative margin the sides probably touch somewhere, which no boxes can cover.
_TOUCHING = 1e-8


class Prover:
    """Proves goals, and gathers `leads`: points at which a solver suspects a goal to fail.

    >>> from symbolic.algebra.constraints import Constraint
    >>> x = sp.Symbol("x", real=True)
    >>> goal = Goal(Constraint.of(sp.log(1 + x) >= x - x**2 / 2), Domain.of([x >= 0]))
    >>> Prover().prove(goal, Budget.of(5)).method
    'monotonicity'
    """

    def __init__(self) -> None:
        self.leads: list[Point] = []
        self._scout = Scout(Budget.of(0))
        self._proofs: dict[object, Step | None] = {}
        self._plain: dict[sp.Symbol, sp.Symbol] = {}
        self._failed_at: dict[object, int] = {}
        self._reductions: dict[object, Iterator[Subgoals]] = {}

    def quickly(self, goal: Goal, budget: Budget) -> Step | None:
        """By exact algebra, or a short run of Z3."""
        return attempt(lambda: self._exactly(goal, budget, _QUICK_SECONDS), budget.remaining)

    def prove(self, goal: Goal, budget: Budget) -> Step | None:
        """By every method, until the budget is spent."""
        self._scout.budget = budget
        self._failed_at.clear()
        # The search stops by itself and can be resumed; the alarm is for a call that is stuck.
        return attempt(lambda: self._deepen(goal, budget), budget.remaining * _GRACE)

    def _deepen(self, goal: Goal, budget: Budget) -> Step | None:
        proof = self._exactly(goal, budget, _QUICK_SECONDS)
        if proof is not None or (budget.searching and not self._scout.plausible(goal)):
            return proof
        plain = self._without_declared_signs(goal)
        for depth in _DEPTHS:
            proof = proof or self._search(plain, depth, 0)
            if proof is None and depth == _DEPTHS[1] and budget.remaining > _LONG_SECONDS:
                proof = self._at_length(goal, budget.at_most(budget.remaining / 2))
        return proof

    def _without_declared_signs(self, goal: Goal) -> Goal:
        """A tactic may move a variable out of its range, where a declared sign would mislead."""
        signed = [x for x in {*goal.symbols, *goal.domain.symbols} if declared_signs(x) != ANY]
        for x in by_name(set(signed) - set(self._plain)):
            self._plain[x] = sp.Dummy(x.name, **{"integer" if x.is_integer else "real": True})
        stated = goal.where(*Domain.of((), signed).constraints)
        return stated.substitute({x: self._plain[x] for x in signed})

    def _exactly(self, goal: Goal, budget: Budget, seconds: float) -> Step | None:
        key = goal.key, seconds
        if key not in self._proofs:
            claim, algebra, fixed = without_equations(goal.claim, goal.domain)
            proof = algebra.by_normal_form(claim)
            if proof is None:
                outcome = algebra.by_solver(claim, budget, seconds)
                proof, lead = outcome.proof, outcome.candidate
                if lead is not None:
                    self.leads.append({**lead, **{x: v.xreplace(lead) for x, v in fixed.items()}})
            self._proofs[key] = proof
        return self._proofs[key]

    def _at_length(self, goal: Goal, budget: Budget) -> Step | None:
        if is_algebraic(goal.expr):
            return self._exactly(goal, budget, _LONG_SECONDS)
        return (
            by_boxes(goal, budget.at_most(_LONG_SECONDS), _MANY_BOXES) if _is_order(goal) else None
        )

    def _search(self, goal: Goal, depth: int, chain: int) -> Step | None:
        key = goal.key
        if key not in self._proofs:
            self._proofs[key] = self._begin(goal)
        proof = self._proofs[key]
        if proof is not None or self._failed_at.get(key, -1) >= depth or chain > _LONGEST_CHAIN:
            return proof
        # Set first, so that a goal that leads back to itself fails there.
        self._failed_at[key] = depth
        for reduction in copy(self._reductions.get(key, iter(()))) if depth else ():
            if self._scout.budget.spent:
                return None
            if reduction.cost <= depth and all(map(self._scout.plausible, reduction.subgoals)):
                proof = self._follow(reduction, depth - reduction.cost, chain + 1)
                if proof is not None:
                    self._proofs[key] = proof
                    return proof
        return None

    def _follow(self, reduction: Subgoals, depth: int, chain: int) -> Step | None:
        parts = []
        for subgoal in reduction.subgoals:
            proof = self._search(subgoal, depth, chain)
            if proof is None:
                return None
            parts.append(replace(proof, data="") if subgoal.expr.is_Rational else proof)
        method = reduction.method
        if method == cases.CASES:
            method = max(parts, key=lambda part: sum(1 for _ in part.walk())).method
        return Step(reduction.rule, None, reduction.step, tuple(parts), method, reduction.oracle)

    def _begin(self, goal: Goal) -> Step | None:
        """Try the direct methods, and if they fail line up the goal's reductions."""
        simple = self._scout.simplified(goal)
        claim, domain = simple.claim, self._scout.tidied(simple.domain)
        if self._scout.algebra(domain).domain.evidently_empty:
            return no_points()
        if claim.expr.has(sp.nan, sp.zoo) or sp.count_ops(claim.expr) > _LARGEST_GOAL:
            return None
        reduced = Goal(claim, domain)
        if self._scout.points(simple):
            reduced = Goal(claim, domain.about(claim.expr.free_symbols))
        view = self._scout.view(reduced)
        proof = self._directly(reduced, view)
        if proof is None:
            self._reductions[goal.key] = tee(_reductions(view), 1)[0]
        return proof

    def _directly(self, goal: Goal, view: View) -> Step | None:
        budget = self._scout.budget
        proof = view.algebra.by_normal_form(goal.claim)
        if proof is None and not goal.symbols:
            with suppress(Undefined, Unsupported):
                if truth(goal.claim.relation, {}):
                    proof = Step(Rule.ENUMERATE, goal.claim, "by its value", method="enclosures")
        if proof is None:
            seconds = _QUICK_SECONDS if is_algebraic(view.core) else _SUBGOAL_SECONDS
            proof = view.algebra.by_solver(goal.claim, budget, seconds).proof
        if proof is None and _is_order(goal) and self._suits_boxes(goal):
            proof = by_boxes(goal, budget, _FEW_BOXES * (4 if len(goal.symbols) == 1 else 1))
        return proof

    def _suits_boxes(self, goal: Goal) -> bool:
        box = goal.domain.box
        return all(x in box and box[x].bounded for x in goal.symbols) and (
            all(x.is_integer for x in goal.symbols) or self._scout.margin(goal) > _TOUCHING
        )


def _reductions(view: View) -> Iterator[Subgoals]:
    tactics = _FOR_ALGEBRAIC_INEQUALITIES if is_algebraic(view.core) else _FOR_INEQUALITIES
    for tactic in dict.fromkeys((*_FOR_ANY_RELATION, *(tactics if _is_order(view.goal) else ()))):
        with suppress(Intractable):
            yield from tactic(view)


def _is_order(goal: Goal) -> bool:
    return goal.claim.signs in (POSITIVE, NONNEGATIVE)
