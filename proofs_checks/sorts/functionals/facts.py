"""What is assumed, and how a claim follows once its sums, means and terms are mere numbers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import Any

import sympy as sp

from proofs_checks.sorts.functionals.simpler import Simpler
from symbolic.algebra.constraints import conjuncts
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Product
from symbolic.core.proofs import Step
from symbolic.core.relations import relation
from symbolic.functionals.chances import support, variables
from symbolic.functionals.expansion import expanded
from symbolic.functionals.functional import FUNCTIONALS, MEANS, RANGED, Functional, outermost
from symbolic.functionals.instances import indices_in, spans_of, values_for
from symbolic.functionals.linearity import normal_form
from symbolic.functionals.naming import eliminated, has_functionals
from symbolic.functionals.ranges import common_pieces
from symbolic.matrices.declared import ForAll, has_sorts
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse
from symbolic.meaning.chance import depends_on_chance

_DEEPEST_SIDE_CONDITION = 4
_TOTALS = (*FUNCTIONALS, Product)

Strategy = Callable[[sp.Basic, "Facts"], Step | None]


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one attempt shares. `oracles` are those that any side condition has rested on."""

    simpler: Simpler
    budget: Budget
    prove: Strategy
    oracles: set[str] = field(default_factory=set)
    asking: list[sp.Basic] = field(default_factory=list)


@dataclass(frozen=True)
class Facts:
    """The `conditions` hold, and have values. Those on random variables hold almost surely.

    `tried` names the strategies that led here, and may not be used again. `at_length`, the
    slower methods for simpler sorts are asked too.
    """

    conditions: tuple[sp.Basic, ...]
    work: Work
    tried: frozenset[str] = frozenset()
    at_length: bool = False
    values: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    _known: dict[sp.Basic, bool] = field(default_factory=dict, init=False)
    _normal: dict[sp.Basic, sp.Basic] = field(default_factory=dict, init=False)
    _signs: dict[sp.Expr, list[sp.Basic]] = field(default_factory=dict, init=False)
    _wider: dict[object, "Facts"] = field(default_factory=dict, init=False)

    def assuming(self, *conditions: sp.Basic) -> "Facts":
        more = tuple(c for c in conjuncts(conditions) if c not in self.conditions)
        if more and more not in self._wider:
            wider = self._wider[more] = replace(self, conditions=(*self.conditions, *more))
            wider._known.update((c, True) for c, holds in self._known.items() if holds)
            wider._signs.update((node, signs) for node, signs in self._signs.items() if signs)
        return self._wider[more] if more else self

    def after(self, strategy: str) -> "Facts":
        return self.changed(tried=self.tried | {strategy})

    def changed(self, **settings: Any) -> "Facts":
        """The same facts and all that is known of them, searched in another way."""
        other = replace(self, **settings)
        vars(other).update(_known=self._known, _normal=self._normal, _signs=self._signs)
        return other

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
        spans = spans_of({*indices_in(present), *also} or ({sp.S.One} if reach else set()), reach)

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

    def signs(self, node: sp.Expr) -> list[sp.Basic]:
        """A total has the sign of its terms."""
        if node not in self._signs:
            self._signs[node] = list(self._sign_of(node))
        return self._signs[node]

    def _sign_of(self, node: sp.Expr) -> Iterator[sp.Basic]:
        functional, body = Functional.apart(node)
        inside, is_product = self.assuming(*functional.inside), isinstance(node, Product)
        for strict, weak in ((">", ">="), ("<", "<="))[: 1 if is_product else 2]:
            if body.is_commutative and inside.knows(relation(body, weak, 0)):
                is_filled = is_product or self.knows(relation(functional.mass, ">", 0))
                is_strict = is_filled and inside.knows(relation(body, strict, 0))
                yield sp.Rel(node, 0, strict if is_strict else weak, evaluate=False)
                return

    def follows(
        self, goal: sp.Basic, *more: sp.Basic, reach: int = 0, is_side: bool = False
    ) -> Step | None:
        """By the methods for simpler sorts, from the facts, their instances and `more`."""
        if self.work.budget.spent:
            raise OutOfReach
        if is_side and not has_sorts(goal) and not goal.has(*RANGED):
            plain = [c for c in self.ground if not (has_sorts(c) or c.has(*RANGED))]
            return self.work.simpler.proof(goal, plain, at_length=False)
        totals = [*outermost(goal, _TOTALS)]
        is_local = is_side and not goal.has(*RANGED)
        given = [c for c in self.ground if not (is_local and c.has(*RANGED))]
        goal, given = self._aligned(goal, [*given, *more])
        present = [c for c in given if not is_side and (reach or c.has(*MEANS))]
        given += self.instances(sp.Tuple(goal, *given[len(given) - len(more) :], *present), reach)
        goal, given = self._aligned(goal, given)
        totals += outermost(sp.Tuple(goal, *(() if is_side else (*given, *self.values))), _TOTALS)
        given += (sign for node in dict.fromkeys(totals) for sign in self.signs(node))
        goal, given = self._aligned(goal, given)
        given += (c for v in variables(sp.Tuple(goal, *given)) for c in support(v))
        goal, given = eliminated(goal, list(conjuncts(given)))
        goal, *given = (self._opened(part) for part in (goal, *given))
        given += (c for c in self.conditions if isinstance(c, ForAll))
        return self.work.simpler.proof(goal, given, at_length=self.at_length and not is_side)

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
