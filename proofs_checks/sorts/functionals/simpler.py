"""Handing a claim on to the simpler sorts, with its sums, means and terms as unknowns."""

from dataclasses import dataclass, field

import sympy as sp

from proofs_checks.methods.comparisons.goals import Goal, goals_of
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.totals.side_goals import all_of
from proofs_checks.sorts.lemmas import lemma
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import Algebra
from symbolic.algebra.lemmas import is_algebraic
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step, no_points
from symbolic.functionals.expansion import expanded
from symbolic.functionals.functional import RANGED
from symbolic.functionals.naming import Names
from symbolic.matrices.declared import has_sorts

_SECONDS_FOR_TACTICS, _SECONDS_FOR_SORTS = 1.6, 2.0


@dataclass(frozen=True)
class Simpler:
    """It remembers its quick answers, since side conditions come up again and again."""

    inquiry: Inquiry
    budget: Budget
    _answers: dict[object, tuple[Step | None, bool]] = field(default_factory=dict)

    def proof(self, goal: sp.Basic, given: list[sp.Basic], *, at_length: bool) -> Step | None:
        """Inner products and values of functions are unknowns too, unless it goes on at length."""
        names = Names(everything=False)
        simpler, kept = names.of(goal), names.conditions(given) if at_length else []
        names = Names(everything=True)
        plain, conditions = names.of(goal), names.conditions(given)
        proof = self._of_numbers(plain, conditions, at_length and not has_sorts(simpler))
        if proof or not at_length:
            return proof
        share = self.budget.at_most(_SECONDS_FOR_SORTS * self.budget.scale)
        if has_sorts(simpler):
            return lemma(self.inquiry, simpler, kept, share)
        explicit = {name: node for node, name in names.nodes.items() if not has_sorts(node)}
        if (written := plain.xreplace(explicit)).has(*RANGED):
            return lemma(
                self.inquiry, written, (c for c in conditions if not c.has(*explicit)), share
            )
        return None

    def _of_numbers(self, goal: sp.Basic, given: list[sp.Basic], at_length: bool) -> Step | None:
        if sp.false in given:
            return no_points()
        goals = goals_of(goal, Domain.of(given, goal.free_symbols))
        proofs = all_of(self._of_goal(part, at_length) for part in goals)
        return None if proofs is None else Step(Rule.SPLIT, None, "", proofs)

    def _of_goal(self, goal: Goal, at_length: bool) -> Step | None:
        """First from the conditions on its own symbols alone, as Z3 slows with each further one."""
        symbols = expanded(goal.expr).free_symbols
        if symbols < goal.expr.free_symbols:
            goal = Goal(Constraint(expanded(goal.expr), goal.claim.signs), goal.domain)
        linked = goal.domain.about(symbols) if symbols else goal.domain
        own = Domain(c for c in linked.constraints if c.expr.free_symbols <= symbols)
        if at_length or len(linked.symbols) > len(symbols) + 2:
            proof, _ = self._quickly(Goal(goal.claim, own))
            if proof:
                return proof
        proof, is_false = self._quickly(Goal(goal.claim, linked))
        if proof or is_false or not at_length:
            return proof
        share = self.budget.at_most(_SECONDS_FOR_TACTICS * self.budget.scale)
        return Prover().prove(Goal(goal.claim, linked), share)

    def _quickly(self, goal: Goal) -> tuple[Step | None, bool]:
        """A proof, and whether Z3 has found a point that breaks the goal."""
        if goal.key not in self._answers:
            prover, normal = Prover(), Algebra(goal.domain).normal
            curved = [c for c in goal.domain.constraints if not is_algebraic(c.expr)]
            # Z3 sees the goal in normal form, so its powers and logarithms must be written alike.
            alike = goal.where(*(Constraint(normal(c.expr), c.signs) for c in curved))
            proof = prover.quickly(alike, self.budget)
            is_false = bool(prover.leads) and not curved and is_algebraic(goal.expr)
            self._answers[goal.key] = proof, is_false
        return self._answers[goal.key]
