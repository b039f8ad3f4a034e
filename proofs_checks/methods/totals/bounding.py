"""Inequalities on sums and integrals: term by term, and by comparing a sum with an integral."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import sympy as sp

from proofs_checks.methods.totals.induction import Evaluate
from proofs_checks.methods.totals.side_goals import linear_parts, outermost_totals, provable
from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, Constraint, brief
from symbolic.asymptotics.cases import TOTALS, Case, Split
from symbolic.asymptotics.convergence import Total
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Integral
from symbolic.core.proofs import Rule, Step
from symbolic.totals.breakpoints import switches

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
    if not (size.is_infinite or case.knows(size > 0)):
        return None
    body = sp.Add(*(weight * Total.of(t).term(first.index) for t, weight in parts[0].items()))
    if not size.is_infinite:
        body += parts[1] / size
    elif not provable(Constraint(parts[1], goal.signs | {0}), case.conditions, case.budget):
        return None
    each = Constraint(body, goal.signs)
    if not provable(each, first.inside(case).conditions, case.budget):
        return None
    how = f"Throughout the range, {each} is proved."
    return Step(Rule.MONOTONE, None, how, method="comparison term by term")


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
    options = []
    for total in totals:
        side = _worst_side(goal.expr, total, totals, case)
        options.append(list(_bounds(Total.of(total), side, case, evaluate)) if side else [])
    for bounds in islice(product(*options), _MOST_COMBINATIONS):
        chosen = dict(zip(totals, bounds, strict=True))
        weaker = Constraint(goal.expr.xreplace(chosen), goal.signs)
        linear = linear_parts(goal.expr, totals) is not None
        in_range = linear or all(
            provable(Constraint(b, POSITIVE), case.conditions, case.budget) for b in bounds
        )
        if in_range and provable(weaker, case.conditions, case.budget):
            steps = (
                f"As its terms are monotone, {brief(t)} is bounded by {brief(b)}."
                for t, b in chosen.items()
            )
            how = " ".join((*steps, f"Then {weaker} is proved."))
            return Step(Rule.MONOTONE, None, how, method="comparison with an integral")
    return None


def _worst_side(gap: sp.Expr, total: sp.Expr, totals: list[sp.Expr], case: Case) -> int:
    """1 if an upper bound on `total` is needed, -1 if a lower one, 0 if neither will do."""
    if linear_parts(gap, totals) is None and any(case.signs(t) != POSITIVE for t in totals):
        return 0
    names = {t: sp.Dummy(positive=True) for t in totals}
    slope = gap.xreplace(names).diff(names[total])
    sides = (
        s
        for s in (1, -1)
        if provable(Constraint(-s * slope, NONNEGATIVE), case.conditions, case.budget)
    )
    return next(sides, 0)


def _bounds(total: Total, side: int, case: Case, evaluate: Evaluate) -> Iterator[sp.Expr]:
    """Upper bounds if `side` is 1, lower ones if it is -1."""
    if (
        total.low.is_infinite
        or any(switches(total.body))
        or total.body.has(sp.floor, sp.ceiling, *TOTALS)
    ):
        return
    if total.high is not sp.oo and total.discrete and side > 0:
        endless = replace(total, high=sp.oo)
        if endless.inside(case).knows(total.body >= 0):
            yield from _bounds(endless, side, case, evaluate)
    for candidate, low, high, direction in _candidates(total, side):
        x = sp.Dummy("x", real=True)
        span = Total(total.term(x), x, low, high, discrete=False)
        slope = Constraint(direction * span.body.diff(x), NONNEGATIVE)
        ordered = high is sp.oo or case.knows(high >= low)
        if ordered and provable(slope, span.inside(case).conditions, case.budget):
            with suppress(OutOfReach, Split):
                bound = evaluate(candidate, case)
                if not bound.has(*TOTALS, sp.oo, -sp.oo) and case.is_defined(bound):
                    yield bound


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
