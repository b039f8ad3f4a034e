"""Inequalities on sums and integrals: term by term, and by comparing a sum with an integral."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import sympy as sp

from proofs_checks.methods.totals.induction import Evaluate
from proofs_checks.methods.totals.side_goals import all_of, lemma, linear_parts, outermost_totals
from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, Constraint, brief
from symbolic.asymptotics.cases import TOTALS, Case, Split
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.jumps import jumps
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Integral
from symbolic.core.proofs import Rule, Step
from symbolic.totals.breakpoints import switches
from symbolic.totals.series_tables import UNROLLED_TERMS

_MOST_COMBINATIONS = 12


def term_by_term(goal: Constraint, case: Case, _: Evaluate) -> Step | None:
    """Totals over one range are one total; what stands outside is spread evenly over it."""
    gap = _in_logarithms(goal.expr, case)
    totals = outermost_totals(gap)
    parts = linear_parts(gap, totals)
    if parts is None or goal.signs == NONZERO or gap.has(sp.Product):
        return None
    first, *others = map(Total.of, totals)
    if any((t.low, t.high, t.discrete) != (first.low, first.high, first.discrete) for t in others):
        return None
    size = first.high - first.low + int(first.discrete)
    if size is not sp.oo and not case.knows(size > 0):
        return None
    body = sp.Add(*(weight * Total.of(t).term(first.index) for t, weight in parts[0].items()))
    each = Constraint(body if size is sp.oo else body + parts[1] / size, goal.signs)
    needs = [(Constraint(parts[1], goal.signs | {0}), case)] if size is sp.oo else []
    needs.append((each, first.inside(case)))
    premises = all_of(lemma(need, where.conditions, case.budget) for need, where in needs)
    how = f"Throughout the range, {each}"
    return Step(Rule.MONOTONE, None, how, premises, "comparison term by term") if premises else None


def _in_logarithms(gap: sp.Expr, case: Case) -> sp.Expr:
    """For a difference of two positive products, the difference of their logarithms."""

    def logarithm(factor: sp.Expr) -> sp.Expr | None:
        if isinstance(factor, sp.exp):
            return factor.args[0]
        if isinstance(factor, sp.Product):
            total = Total.of(factor)
            positive = total.inside(case).knows(total.body > 0)
            return replace(total, body=sp.log(total.body)).node if positive else None
        return sp.log(factor) if not factor.has(*TOTALS) and case.knows(factor > 0) else None

    terms = sorted(sp.Add.make_args(gap), key=lambda term: term.could_extract_minus_sign())
    if len(terms) != 2 or not gap.has(sp.Product):
        return gap
    sides = [[logarithm(f) for f in sp.Mul.make_args(side)] for side in (terms[0], -terms[1])]
    if any(part is None for side in sides for part in side):
        return gap
    return sp.Add(*sides[0]) - sp.Add(*sides[1])


def by_integrals(goal: Constraint, case: Case, evaluate: Evaluate) -> Step | None:
    """Replace each total of monotone terms by a bound on the side that makes the gap smaller."""
    totals = outermost_totals(goal.expr)
    if goal.signs not in (POSITIVE, NONNEGATIVE) or goal.expr.has(sp.Product):
        return None
    linear = linear_parts(goal.expr, totals) is not None
    if not linear and any(case.signs(total) != POSITIVE for total in totals):
        return None
    slopes, options = [], []
    for total in totals:
        if (worst := _worst_side(goal.expr, total, totals, case)) is None:
            return None
        slopes.append(replace(worst[1], data=""))
        options.append(list(_bounds(Total.of(total), worst[0], case, evaluate)))
    for found in islice(product(*options), _MOST_COMBINATIONS):
        chosen = {total: bound for total, (bound, _) in zip(totals, found, strict=True)}
        weaker = Constraint(goal.expr.xreplace(chosen), goal.signs)
        needs = (*(Constraint(bound, POSITIVE) for bound in chosen.values() if not linear), weaker)
        if proofs := all_of(lemma(need, case.conditions, case.budget) for need in needs):
            premises = (*slopes, *(step for _, step in found), *proofs)
            how = f"With a bound for each total, it remains that {weaker}"
            return Step(Rule.MONOTONE, None, how, premises, "comparison with an integral")
    return None


def _worst_side(
    gap: sp.Expr, total: sp.Expr, totals: list[sp.Expr], case: Case
) -> tuple[int, Step] | None:
    """1 if an upper bound on `total` is needed, -1 if a lower one, and the proof of that."""
    names = {t: sp.Dummy(positive=True) for t in totals}
    plain = gap.xreplace(names)
    for side in () if jumps(plain, names[total]) else (1, -1):
        slope = Constraint(-side * plain.diff(names[total]), NONNEGATIVE)
        if proof := lemma(slope, case.conditions, case.budget):
            return side, proof
    return None


def _bounds(
    total: Total, side: int, case: Case, evaluate: Evaluate
) -> Iterator[tuple[sp.Expr, Step]]:
    """Upper bounds if `side` is 1, lower ones if it is -1, each with its proof."""
    if total.body.has(*TOTALS):
        yield from _bounds_within(total, side, case, evaluate)
        return
    if total.low.is_infinite or any(switches(total.body)) or jumps(total.body, total.index):
        return
    if total.high is not sp.oo and total.discrete and side > 0:
        endless = replace(total, high=sp.oo)
        if endless.inside(case).knows(total.body >= 0):
            yield from _bounds(endless, side, case, evaluate)
    for candidate, low, high, direction in _candidates(total, side):
        x = sp.Dummy("x", real=True)
        span = Total(total.term(x), x, low, high, discrete=False)
        slope, inside = Constraint(direction * span.body.diff(x), NONNEGATIVE), span.inside(case)
        ordered = high is sp.oo or case.knows(high >= low)
        if ordered and (monotone := lemma(slope, inside.conditions, case.budget)):
            with suppress(OutOfReach, Split):
                bound = evaluate(candidate, case)
                finite = not bound.has(*TOTALS, sp.oo, -sp.oo) and case.is_defined(bound)
                if finite and inside.is_defined(span.body):
                    how = f"Being monotone, {brief(total.node)} is bounded by {brief(bound)}"
                    yield bound, Step(Rule.MONOTONE, None, how, (monotone,))


def _bounds_within(
    series: Total, side: int, case: Case, evaluate: Evaluate
) -> Iterator[tuple[sp.Expr, Step]]:
    """For a series whose terms hold a total: its first terms, and in the rest a bound for that."""
    inner = outermost_totals(series.body)
    parts = linear_parts(series.body, inner)
    if not (series.discrete and series.high is sp.oo and series.low.is_Integer):
        return
    if parts is None or len(inner) != 1 or isinstance(inner[0], sp.Product):
        return
    tail = replace(series, low=series.low + UNROLLED_TERMS)
    if len(signs := tail.inside(case).signs(parts[0][inner[0]]) - {0}) == 1:
        head = evaluate(replace(series, high=tail.low - 1).node, case)
        found = _bounds(Total.of(inner[0]), side * min(signs), tail.inside(case), evaluate)
        for bound, step in found:
            yield head + replace(tail, body=tail.body.xreplace({inner[0]: bound})).node, step


def _candidates(total: Total, side: int) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr, int]]:
    """Each bound, the range on which the body must be monotone for it, and in which direction."""
    a, b, x = total.low, total.high, sp.Dummy("x", real=True)

    def area(low: sp.Expr, high: sp.Expr) -> sp.Expr:
        return Integral(total.term(x), (x, low, high))

    if total.discrete:
        yield area(a - 1, b), a - 1, b, -side
        yield area(a, b + 1), a, b + 1, side
        yield total.term(a) + area(a, b), a, b, -side
    if b is not sp.oo:
        count = b - a + int(total.discrete)
        if total.discrete:
            yield total.term(b) + area(a, b), a, b, side
        yield count * total.term(a), a, b, -side
        yield count * total.term(b), a, b, side
