"""Assumptions in force, with the lemmas that they give and points that meet them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported
from numeric.sampling.points import feasible_points
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import lemma
from symbolic.algebra.constraints import conjuncts
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.evident import BINDERS
from symbolic.core.proofs import Rule, Step, no_points
from symbolic.core.statements import Point
from symbolic.extrema.nodes import Extremum
from symbolic.matrices.declared import has_sorts

QUICK, USUAL = 0.4, 2.5
_SECONDS_FOR_POINTS, _BITS = 0.15, 256


@dataclass(frozen=True)
class Premises:
    inquiry: Inquiry
    assumed: tuple[sp.Basic, ...]
    budget: Budget

    def where(self, *conditions: sp.Basic) -> "Premises":
        parts = (part for part in conjuncts(conditions) if part is not sp.true)
        return replace(self, assumed=tuple(dict.fromkeys((*self.assumed, *parts))))

    def within(self, fraction: float) -> "Premises":
        return replace(self, budget=self.budget.at_most(fraction * self.budget.remaining))

    @cached_property
    def plain(self) -> list[sp.Basic]:
        return [a for a in self.assumed if not (has_sorts(a) or a.has(*BINDERS))]

    @cached_property
    def domain(self) -> Domain:
        return Domain.of(self.plain)

    def prove(self, condition: sp.Basic, seconds: float = USUAL) -> Step | None:
        """That it holds wherever it is defined. Assumptions about extrema are left out."""
        if sp.false in self.assumed:
            return no_points()
        if condition is sp.true:
            return Step(Rule.SIGNS, None)
        if self.budget.spent or condition.has(sp.nan, sp.zoo):
            return None
        share = self.budget.at_most(seconds * self.budget.scale)
        return lemma(
            self.inquiry, condition, (a for a in self.assumed if not a.has(Extremum)), share
        )

    def defined(self, expression: sp.Basic) -> Step | None:
        if expression.has(sp.nan, sp.zoo):
            return None
        needs = obligations_of(expression)
        return joined("", (self.where(*o.given).prove(o.condition) for o in needs))

    def points(self, symbols: Iterable[sp.Symbol], most: int) -> list[Point]:
        if sp.false in self.assumed:
            return []
        everything = {*symbols, *sp.Tuple(*self.plain).free_symbols}
        share = self.budget.at_most(_SECONDS_FOR_POINTS)
        return list(islice(feasible_points(self.plain, everything, share), most))


def joined(words: str, proofs: Iterable[Step | None], rule: Rule = Rule.SPLIT) -> Step | None:
    """One step from all the proofs. Those after a missing one are not attempted."""
    found = []
    for proof in proofs:
        if proof is None:
            return None
        found.append(proof)
    return Step(rule, None, words, tuple(found))


def quiet(step: Step | None) -> Step | None:
    """A side condition's proof, which is kept but not printed."""
    return step and replace(step, data="", premises=tuple(filter(None, map(quiet, step.premises))))


def holds_at(condition: sp.Basic, point: Point) -> bool:
    with suppress(Undefined, Unsupported):
        return bool(truth(condition, point, max_bits=_BITS))
    return False
