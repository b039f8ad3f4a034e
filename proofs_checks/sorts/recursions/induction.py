"""Induction up to a length or an index. The assumptions stay about the last value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from proofs_checks.sorts.functionals.facts import Facts
from proofs_checks.sorts.recursions.strengthening import stronger_gaps
from symbolic.algebra.constraints import (
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Constraint,
    brief,
    by_name,
)
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.functionals.functional import RANGED, distributed, outermost
from symbolic.functionals.instances import indices_in
from symbolic.functionals.naming import has_functionals
from symbolic.functionals.ranges import one_further
from symbolic.matrices.declared import Declared, has_sorts

INDUCTION = "induction"


def by_induction(goal: sp.Basic, facts: Facts) -> Step | None:
    claim, facts = Constraint.of(goal), facts.after("by_induction")
    ends = sp.Tuple(*(node.args[1][2] for node in outermost(goal, RANGED)), *indices_in(goal))
    # A size, or a parameter of a law, cannot move without changing the thing that has it.
    fixed = sp.Tuple(*(part for node in goal.atoms(Declared) for part in node.args[:-1]))
    counters = [n for n in by_name(ends.free_symbols - fixed.free_symbols) if n.is_integer]
    ascents = [Ascent(n, first, facts) for n in counters for first in _firsts(n, facts)]
    proofs = (ascent.strengthened(claim) for ascent in ascents if claim.signs != NONZERO)
    return next(filter(None, proofs), None)


def _firsts(n: sp.Symbol, facts: Facts) -> list[sp.Expr]:
    """The lower bounds of n: those with other names, and the greatest plain number."""
    floors = [sp.S.One] if n.is_positive else []
    for condition in facts.ground:
        if condition.is_Relational and not has_sorts(condition):
            margin = Constraint.of(condition)
            floor = sp.expand(n - margin.expr) + int(margin.strict)
            if margin.signs in (POSITIVE, NONNEGATIVE) and floor.is_integer and not floor.has(n):
                floors.append(floor)
    return [f for f in floors if not f.is_number] + sorted(f for f in floors if f.is_number)[-1:]


@dataclass(frozen=True)
class Ascent:
    """From `first` up to `last`, which the facts show to be no smaller."""

    last: sp.Symbol
    first: sp.Expr
    facts: Facts

    @cached_property
    def k(self) -> sp.Symbol:
        return sp.Dummy(self.last.name, integer=True)

    @cached_property
    def stepping(self) -> Facts:
        return self.facts.assuming(self.k >= self.first, self.k + 1 <= self.last)

    def strengthened(self, claim: Constraint) -> Step | None:
        for gap in stronger_gaps(claim, self.last, self.facts):
            stronger = Constraint(gap, claim.signs)
            link = None
            if stronger != claim:
                link = self.facts.changed(at_length=False).follows(
                    claim.relation, stronger.relation
                )
                if link is None or not self.facts.has_value(gap):
                    continue
            if proof := self.climb(stronger):
                how = f"By induction on {self.last.name} from {brief(self.first)}, {stronger}"
                return Step(Rule.INDUCTION, None, how, (*proof, *filter(None, [link])), INDUCTION)
        return None

    def climb(self, claim: Constraint) -> tuple[Step, Step] | None:
        """The base and the step. The claim must have a value on the way, to serve as hypothesis."""
        here = claim.substitute({self.last: self.k})
        start = claim.substitute({self.last: self.first})
        if not (self.facts.has_value(start.expr) and self.stepping.has_value(here.expr)):
            return None
        step = self._step(here)
        facts = self.facts.changed(at_length=True)
        base = step and (facts.follows(start.relation) or facts.follows(start.relation, reach=1))
        if step is None or base is None:
            return None
        return Step(Rule.SPLIT, None, "The base", (base,)), Step(
            Rule.SPLIT, None, "The step", (step,)
        )

    def _step(self, here: Constraint) -> Step | None:
        facts = self.stepping
        before = facts.normal(here.expr)
        after = one_further(here.expr, self.k, facts)
        for ratio in self._ratios(here.expr) if here.expr != 0 else ():
            if facts.has_value(ratio) and facts.knows(
                relation(ratio, ">" if here.strict else ">=", 0)
            ):
                rise = distributed(facts.normal(after) - ratio * before)
                gains = Constraint(rise, here.signs | ZERO).relation
                if proof := facts.follows(gains):
                    return proof
        return facts.follows(Constraint(after, here.signs).relation, here.relation)

    def _ratios(self, gap: sp.Expr) -> Iterator[sp.Expr]:
        """Multiples of the hypothesis that cancel its sums or its first terms in the step."""
        ratios = []
        for term in sp.Add.make_args(distributed(gap)):
            factors = sp.Mul.make_args(term)
            weight = sp.Mul(*(f for f in factors if not has_functionals(f)))
            rest = term / weight
            if rest != 1 and (isinstance(rest, RANGED) or not rest.has(self.k)):
                ratio = weight.xreplace({self.k: self.k + 1}) / weight
                ratios.append(sp.powsimp(ratio, combine="exp"))
        return iter(dict.fromkeys(ratios or [sp.S.One]))
