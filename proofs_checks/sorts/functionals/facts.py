"""What is assumed, and how a claim follows once its sums, means and terms are mere numbers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

import sympy as sp

from proofs_checks.methods.comparisons.goals import Goal, goals_of
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.totals.side_goals import all_of
from proofs_checks.sorts.lemmas import lemma
from symbolic.algebra.constraints import conjuncts
from symbolic.algebra.domain import Domain
from symbolic.algebra.lemmas import is_algebraic
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Product
from symbolic.core.proofs import Rule, Step, no_points
from symbolic.core.relations import relation
from symbolic.functionals.chances import support, variables
from symbolic.functionals.expansion import expanded
from symbolic.functionals.functional import FUNCTIONALS, MEANS, RANGED, Functional, outermost
from symbolic.functionals.instances import indices_in, spans_of, values_for
from symbolic.functionals.linearity import normal_form
from symbolic.functionals.naming import Names, eliminated, has_functionals
from symbolic.functionals.ranges import common_pieces
from symbolic.matrices.declared import ForAll, has_sorts
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse
from symbolic.meaning.chance import depends_on_chance

_DEEPEST_SIDE_CONDITION = 4
_SECONDS_FOR_TACTICS, _SECONDS_FOR_SORTS = 1.5, 2.5

Strategy = Callable[[sp.Basic, "Facts"], Step | None]


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one attempt shares. `oracles` are those that any side condition has rested on."""

    inquiry: Inquiry
    budget: Budget
    prove: Strategy
    oracles: set[str] = field(default_factory=set)
    asking: list[sp.Basic] = field(default_factory=list)


@dataclass(frozen=True)
class Facts:
    """The `conditions` hold, and have values. Those on random variables hold almost surely.

    `tried` names the strategies that led here, and may not be used again.
    """

    conditions: tuple[sp.Basic, ...]
    work: Work
    tried: frozenset[str] = frozenset()
    values: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    _known: dict[sp.Basic, bool] = field(default_factory=dict, init=False)
    _normal: dict[sp.Basic, sp.Basic] = field(default_factory=dict, init=False)
    _wider: dict[object, "Facts"] = field(default_factory=dict, init=False)

    def assuming(self, *conditions: sp.Basic) -> "Facts":
        more = tuple(c for c in conjuncts(conditions) if c not in self.conditions)
        if more and more not in self._wider:
            self._wider[more] = replace(self, conditions=(*self.conditions, *more))
        return self._wider[more] if more else self

    def after(self, strategy: str) -> "Facts":
        return replace(self, tried=self.tried | {strategy})

    def with_values(self) -> "Facts":
        """With the value of each sum or mean that an equation gives outright."""
        values = {}
        for condition in self.conditions:
            if isinstance(condition, sp.Eq) and not depends_on_chance(condition):
                for node, value in permutations(map(self.normal, condition.args)):
                    if isinstance(node, FUNCTIONALS) and not has_functionals(value):
                        values[node] = value
        return replace(self, values=values)

    def normal(self, part: sp.Basic) -> sp.Basic:
        if part not in self._normal:
            self._normal[part] = normal_form(part, self)
        return self._normal[part]

    def knows(self, condition: sp.Basic) -> bool:
        """Whether a side condition is quickly proved, wherever it is defined."""
        if condition is sp.true or condition in self.conditions:
            return True
        if isinstance(condition, sp.And):
            return all(map(self.knows, condition.args))
        asking = self.work.asking
        if condition is sp.false or len(asking) >= _DEEPEST_SIDE_CONDITION:
            return False
        if condition not in self._known:
            self._known[condition] = False
            asking.append(condition)
            try:
                proof = self.follows(condition, is_side=True)
            finally:
                asking.pop()
            self._known[condition] = proof is not None
            self.work.oracles.update(proof.oracles if proof else ())
        return self._known[condition]

    def has_value(self, part: sp.Basic) -> bool:
        if part.has(sp.nan, sp.zoo, sp.I, MatrixInverse, MatrixFunction):
            return False
        return all(
            self.assuming(*(g for g in o.given if not depends_on_chance(g))).knows(o.condition)
            for o in obligations_of(part)
        )

    @cached_property
    def ground(self) -> list[sp.Basic]:
        return [c for c in self.conditions if not isinstance(c, ForAll)]

    def instances(
        self, present: sp.Basic, reach: int = 0, also: Iterable[sp.Expr] = ()
    ) -> list[sp.Basic]:
        """What is assumed for all, at the indices in `present`, where the guard is proved."""
        spans = spans_of({*indices_in(present), *also}, reach)

        def taken(assumption: sp.Basic) -> Iterator[sp.Basic]:
            if not isinstance(assumption, ForAll):
                yield assumption
                return
            variable, guard, condition = assumption.args
            for value in values_for(assumption, spans, present):
                if self.knows(guard.xreplace({variable: value})) and self.has_value(value):
                    for part in conjuncts([condition.xreplace({variable: value})]):
                        yield from taken(part)

        return [c for a in self.conditions if isinstance(a, ForAll) for c in taken(a)]

    def signs(self, node: sp.Expr) -> Iterator[sp.Basic]:
        """A total has the sign of its terms."""
        functional, body = Functional.apart(node)
        inside = self.assuming(*functional.inside)
        for strict, weak in ((">", ">="), ("<", "<="))[: 1 if isinstance(node, Product) else 2]:
            if body.is_commutative and inside.knows(relation(body, weak, 0)):
                is_filled = isinstance(node, Product) or self.knows(
                    relation(functional.mass, ">", 0)
                )
                is_strict = is_filled and inside.knows(relation(body, strict, 0))
                yield sp.Rel(node, 0, strict if is_strict else weak, evaluate=False)
                return

    def follows(
        self,
        goal: sp.Basic,
        *more: sp.Basic,
        reach: int = 0,
        is_side: bool = False,
        at_length: bool = False,
    ) -> Step | None:
        """By the methods for simpler sorts, from the facts, their instances and `more`."""
        if self.work.budget.spent:
            raise OutOfReach
        if is_side and not has_sorts(goal) and not goal.has(*RANGED):
            return self._of_numbers(goal, [c for c in self.ground if not has_sorts(c)], False)
        written, goal = goal, self.normal(goal)
        given = [*(c for c in self.ground if not (is_side and c.has(*RANGED))), *more]
        totals = [*outermost(written, (*FUNCTIONALS, Product))]
        goal, given = self._aligned(goal, given)
        present = [c for c in given if not is_side and (reach or c.has(*MEANS))]
        given += self.instances(sp.Tuple(goal, *map(self.normal, more), *present), reach)
        if is_side:
            given = [c for c in given if not c.has(*RANGED) or goal.has(*RANGED) or c.is_Equality]
        goal, given = self._aligned(goal, given)
        totals += outermost(sp.Tuple(goal, *(() if is_side else given)), (*FUNCTIONALS, Product))
        given += (sign for node in dict.fromkeys(totals) for sign in self.signs(node))
        goal, given = self._aligned(goal, given)
        given += (c for v in variables(sp.Tuple(goal, *given)) for c in support(v))
        goal, given = eliminated(goal, list(conjuncts(given)))
        goal, *given = (self._opened(part) for part in (goal, *given))
        names = Names(everything=True)
        plain = names.of(goal), [*map(names.condition, given), *names.signs]
        proof = self._of_numbers(*plain, at_length)
        names = Names(everything=False)
        if proof is None and at_length and has_sorts(simpler := names.of(goal)):
            kept = [c for c in self.conditions if isinstance(c, ForAll)]
            conditions = [*map(names.condition, (*given, *kept)), *names.signs]
            budget = self.work.budget.at_most(_SECONDS_FOR_SORTS)
            proof = lemma(self.work.inquiry, simpler, conditions, budget)
        return proof

    def _aligned(self, goal: sp.Basic, given: list[sp.Basic]) -> tuple[sp.Basic, list[sp.Basic]]:
        parts = sp.Tuple(*map(self.normal, (goal, *given)))
        if pieces := common_pieces(parts, self):
            parts = sp.Tuple(*(self.normal(part.xreplace(pieces)) for part in parts))
        return parts[0], list(parts[1:])

    def _opened(self, condition: sp.Basic) -> sp.Basic:
        """With equal powers and points written alike, as c*c^n for c^(n + 1)."""
        condition = self.normal(condition)
        powers = (p for p in outermost(condition, (sp.Pow,)) if p.exp.is_Add)
        return condition.xreplace({power: expanded(power, self.knows) for power in powers})

    def _of_numbers(self, goal: sp.Basic, given: list[sp.Basic], at_length: bool) -> Step | None:
        if sp.false in given:
            return no_points()
        domain, budget = Domain.of(given, goal.free_symbols), self.work.budget
        if goal.free_symbols and not at_length:
            domain = domain.about(goal.free_symbols)

        def proof_of(part: Goal) -> Step | None:
            prover = Prover()
            proof = prover.quickly(part, budget)
            parts = (part.expr, *(c.expr for c in domain.constraints))
            if proof or not at_length or (prover.leads and all(map(is_algebraic, parts))):
                return proof
            return prover.prove(part, budget.at_most(_SECONDS_FOR_TACTICS * budget.scale))

        proofs = all_of(map(proof_of, goals_of(goal, domain)))
        return None if proofs is None else Step(Rule.SPLIT, None, "", proofs)
