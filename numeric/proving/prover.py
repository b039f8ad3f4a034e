"""The proof search."""

from numeric.proving.goals import Goal
from symbolic.budget import Budget
from symbolic.proving.constraints import Proof
from symbolic.proving.exact import without_equations
from symbolic.statements import Point


class Prover:
    def __init__(self) -> None:
        self.leads: list[Point] = []

    def quickly(self, goal: Goal, budget: Budget, seconds: float = 0.1) -> Proof | None:
        claim, algebra, fixed = without_equations(goal.claim, goal.domain)
        if proof := algebra.by_normal_form(claim):
            return proof
        outcome = algebra.by_solver(claim, budget, seconds)
        if outcome.candidate is not None:
            self.leads.append(
                {
                    **outcome.candidate,
                    **{x: v.xreplace(outcome.candidate) for x, v in fixed.items()},
                }
            )
        return outcome.proof

    def prove(self, goal: Goal, budget: Budget) -> Proof | None:
        return self.quickly(goal, budget, 1.5)
