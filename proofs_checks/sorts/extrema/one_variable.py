"""The value of an extremum over one number, by cases of the parameters.

Sample values of the parameters say which candidate wins where. A winner is then proved: it is in
the range, and no point of the range does better.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import sympy as sp

from numeric.extrema.leads import height, profile
from proofs_checks.methods.totals.closed_forms import closed_form
from proofs_checks.sorts.extrema.premises import QUICK, Premises, holds_at, joined, quiet
from symbolic.algebra import candidates
from symbolic.algebra.cells import axis_of
from symbolic.algebra.constraints import brief, substituted
from symbolic.algebra.regularity import regularity
from symbolic.core.definedness import is_whole, obligations_of
from symbolic.core.errors import InputError
from symbolic.core.nodes import Cases, Limit, own
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.core.statements import Point
from symbolic.extrema.nodes import Extremum

_SAMPLES, _DEEPEST, _MOST_TRIED = 10, 5, 2
_TIE = 1e-12

Valued = tuple[sp.Expr, Step]


@dataclass(frozen=True)
class _Candidate:
    """Where it is `valid`, the body has the `value` at `place`, or tends to it along that path."""

    place: sp.Expr
    value: sp.Expr
    valid: sp.Basic
    is_path: bool = False


class Optimiser:
    def __init__(self, node: Extremum, premises: Premises, leads: Sequence[sp.Expr] = ()) -> None:
        self.node, self.x, self._root = node, node.variable, premises
        self._t = sp.Dummy("t", positive=True, **({"integer": True} if self.x.is_integer else {}))
        self._ends = candidates.edges(node, premises.domain)
        places = dict.fromkeys((*candidates.points(node, self._ends, premises.domain), *leads))
        self.points = [c for place in places if (c := self._at(place))]
        self._at_most = "<=" if node.side > 0 else ">="

    def _in_range(self, place: sp.Expr) -> sp.Basic:
        inside = substituted(self.node.guard, {self.x: place}, sp.false)
        return inside & is_whole(place) if self.x.is_integer else inside

    def _at(self, place: sp.Expr) -> _Candidate | None:
        value = substituted(self.node.body, {self.x: place}, sp.nan)
        needs = (o.outright for o in obligations_of(place))
        valid = sp.And(*needs, self._in_range(place))
        if valid is sp.false or sp.Tuple(value, valid).has(sp.nan, sp.zoo):
            return None
        return _Candidate(place, value, valid)

    @cached_property
    def _paths(self) -> list[_Candidate]:
        found, seen, premises = [], set(), self._root
        samples = premises.points(self.node.free_symbols, _SAMPLES)
        for path in candidates.paths(self.x, self._ends, self._t):
            inside = sp.And(*(self._in_range(path.subs(self._t, t)) for t in (2, 1000)))
            meets = tuple(holds_at(inside, point) for point in samples)
            if not any(meets):
                continue
            # Paths that reach the same place from the same side have the same limit.
            slope = height(path.diff(self._t), {**samples[0], self._t: sp.S(2)}) or 0
            goal = meets, slope > 0, path.subs(1 / self._t, 0) if path.has(1 / self._t) else None
            if goal in seen:
                continue
            seen.add(goal)
            with suppress(InputError):
                limit = closed_form(self._limit(path), premises.plain, premises.within(0.2).budget)
                earlier = sp.true
                for value, where in _branches(limit[0]) if limit else ():
                    found.append(_Candidate(path, value, inside & earlier & where, is_path=True))
                    earlier &= ~where
        return found

    def _limit(self, path: sp.Expr) -> sp.Expr:
        along = self.node.moved(self.node.body, path)
        return Limit(along, self._t, sp.oo) if along.has(self._t) else along

    def solve(self, case: Premises, depth: int = _DEEPEST) -> Valued | None:
        samples = case.points(self.node.free_symbols, _SAMPLES)
        if not samples:
            return (sp.S.Zero, step) if (step := case.prove(sp.false)) else None
        tried: list[_Candidate] = []
        # Limits are dear, so points alone go first.
        for with_paths in (False, True):
            known = self.points + self._paths if with_paths else self.points
            tests = self._tests([c.valid for c in known])
            samples += (p for test in tests for p in self._other_side(case, test, samples))
            winners = [self._winners(known, point) for point in samples]
            always = [c for c in known if all(c in each for each in winners)]
            for best in [c for c in always if c not in tried][:_MOST_TRIED]:
                tried.append(best)
                if found := self._proved(case, best, always):
                    return found
        if not any(winners) and (step := case.where(self.node.guard).prove(sp.false)):
            value = sp.oo if self.node.is_point else -self.node.side * sp.oo
            return value, Step(Rule.SPLIT, None, "The range is empty", (step,))
        rivals = [c for c in known if any(c in each for each in winners)]
        orders = (relation(a.value, ">=", b.value) for a, b in combinations(rivals, 2))
        tests += self._tests([order for order in orders if not order.has(sp.oo, -sp.oo)])
        splits = [(_purity(test, samples, winners), test) for test in tests]
        purity, test = max(splits, key=lambda split: split[0], default=(0, sp.true))
        return self._split(case, test, depth - 1) if purity and depth else None

    def _split(self, case: Premises, test: sp.Basic, depth: int) -> Valued | None:
        # Where the test has no value, neither it nor its opposite would hold.
        needs = (o.outright for o in obligations_of(test))
        test = next((n for n in needs if not case.prove(n, QUICK)), test)
        first = self.solve(case.where(test), depth)
        second = first and self.solve(case.where(~test), depth)
        if first is None or second is None:
            return None
        sides = ((test, first[1]), (~test, second[1]))
        steps = tuple(Step(Rule.SPLIT, None, f"Where {brief(c)}", (step,)) for c, step in sides)
        value = first[0] if first[0] == second[0] else Cases((first[0], test), (second[0], True))
        return value, Step(Rule.SPLIT, None, "", steps)

    @staticmethod
    def _tests(conditions: Sequence[sp.Basic]) -> list[sp.Basic]:
        atoms = (a for c in conditions for a in sp.ordered(c.atoms(sp.Rel)) if a.free_symbols)
        return list(dict.fromkeys(atoms))

    def _other_side(self, case: Premises, test: sp.Basic, samples: list[Point]) -> list[Point]:
        if len(found := {holds_at(test, point) for point in samples}) > 1:
            return []
        other = case.where(~test if True in found else test)
        return [] if other.domain.evidently_empty else other.points(self.node.free_symbols, 2)

    def _winners(self, known: Sequence[_Candidate], point: Point) -> list[_Candidate]:
        valid = (c for c in known if holds_at(c.valid, point))
        scores = {c: self.node.side * h for c in valid if (h := height(c.value, point)) is not None}
        top = max(scores.values(), default=0.0)
        return [c for c, h in scores.items() if h == top or top - h <= _TIE * abs(h) < math.inf]

    def _proved(self, case: Premises, best: _Candidate, ties: list[_Candidate]) -> Valued | None:
        node = self.node
        if self._is_beaten(best):
            return None
        value = candidates.tidied(best.value, case.domain)
        reached = self.reaches(case, best, value)
        if reached is None and value != best.value:
            reached = self.reaches(case, best, value := best.value)
        if reached is None:
            return None
        if value == node.side * sp.oo:
            return sp.oo if node.is_point else value, reached
        # With a second point, or none, there is no argmax.
        rival = next((c for c in ties if c != best and self._differ(case, best, c, value)), None)
        strict = node.is_point and rival is None
        bound = self._bound(case, best, value, strict=strict)
        if bound is None:
            return None
        result = value if not node.is_point else sp.oo if rival or best.is_path else best.place
        steps = (
            reached,
            bound,
            *filter(None, [self.reaches(case, rival, value) if rival else None]),
        )
        return result, Step(Rule.SPLIT, None, "", steps)

    @cached_property
    def _highest_seen(self) -> float:
        node = self.node
        if node.free_symbols:
            return -math.inf
        heights = profile(node.side * node.body, self.x, node.guard, self._ends)
        return max(heights.values(), default=-math.inf)

    def _is_beaten(self, candidate: _Candidate) -> bool:
        found = height(self.node.side * candidate.value, {}) if not self.node.free_symbols else None
        return found is not None and found + 1e-9 * abs(found) < self._highest_seen

    def _differ(self, case: Premises, one: _Candidate, two: _Candidate, value: sp.Expr) -> bool:
        if not self.node.is_point or one.is_path or two.is_path:
            return False
        apart = case.prove(relation(one.place, "!=", two.place), QUICK)
        return bool(apart and self.reaches(case, two, value))

    def reaches(self, case: Premises, candidate: _Candidate, value: sp.Expr) -> Step | None:
        place = candidate.place
        along = case.where(relation(self._t, ">=", 2)) if candidate.is_path else case
        found = self._limit(place) if candidate.is_path else candidate.value

        def proofs() -> Iterator[Step | None]:
            yield along.defined(sp.Tuple(place, value, self.node.moved(self.node.body, place)))
            yield along.defined(self._in_range(place))
            yield along.prove(self._in_range(place))
            yield case.prove(sp.true if found == value else relation(found, "==", value))

        words = f"At {self.x.name} = {brief(place)} the value is {brief(value)}"
        if candidate.is_path:
            words = f"Along {self.x.name} = {brief(place)} it tends to {brief(value)} as t grows"
        return joined(words, map(quiet, proofs()))

    def _bound(
        self, case: Premises, best: _Candidate, value: sp.Expr, *, strict: bool
    ) -> Step | None:
        inside = case.where(self.node.guard)
        operator = self._at_most[0] if strict else self._at_most
        if strict and not best.is_path:
            inside = inside.where(relation(self.x, "!=", best.place))
        claim = relation(self.node.body, operator, value)
        step = inside.prove(claim, QUICK)
        if step is None and not best.is_path:
            step = self._unimodal(case, best.place, strict=strict)
        words = "No other point does as well" if strict else "No point does better"
        return joined(words, [step or inside.prove(claim)])

    def _unimodal(self, case: Premises, peak: sp.Expr, *, strict: bool) -> Step | None:
        """The slope points to the peak, all the way from each point of the range."""
        node, y = self.node, sp.Dummy(self.x.name, real=True)
        body = node.moved(node.body, y)
        smooth, continuous = (regularity(body, {y}, smooth=s) for s in (True, False))
        if smooth is None or continuous is None:
            return None
        slope, inside = node.side * own(body.diff(y)), case.where(node.guard)
        axis = axis_of(self.x, inside.domain.constraints, inside.domain)

        def proofs() -> Iterator[Step | None]:
            for sign, before, ends in ((">", "<", axis.lower), ("<", ">", axis.upper)):
                if inside.prove(~relation(self.x, before, peak), QUICK / 4):
                    continue
                side = case.where(relation(y, before, peak))
                # Each point between x and the peak meets these, as x does.
                for end in ends:
                    yield inside.prove(relation(self.x, f"{sign}=", end.value), QUICK)
                    side = side.where(relation(y, sign, end.value))
                yield side.prove(sp.And(*(need.relation for need in smooth)))
                yield side.prove(relation(slope, sign if strict else f"{sign}=", 0))
            at_ends = sp.And(*(need.relation for need in continuous))
            yield inside.prove(at_ends.xreplace({y: self.x}))
            yield case.prove(substituted(at_ends, {y: peak}, sp.false))

        return joined("By the sign of the derivative", proofs(), Rule.MONOTONE)


def _branches(value: sp.Expr) -> Sequence[tuple[sp.Expr, sp.Basic]]:
    return [tuple(b) for b in value.args] if isinstance(value, sp.Piecewise) else [(value, sp.true)]


def _purity(test: sp.Basic, samples: list[Point], winners: list[list[_Candidate]]) -> int:
    """At how many samples the commonest winner on their side of the test wins; 0 for no split."""
    sides: dict[bool, list[list[_Candidate]]] = {True: [], False: []}
    for point, each in zip(samples, winners, strict=True):
        sides[holds_at(test, point)].append(each)
    if not all(sides.values()):
        return 0
    return 1 + sum(
        max((sum(c in each for each in side) for some in side for c in some), default=len(side))
        for side in sides.values()
    )
