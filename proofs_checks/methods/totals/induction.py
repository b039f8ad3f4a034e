"""Claims about sums and products, by induction on an integer in their limits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import sympy as sp

from proofs_checks.methods.totals.side_goals import all_of, lemma, linear_parts, outermost_totals
from symbolic.algebra.constraints import (
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Constraint,
    brief,
    by_name,
    conjuncts,
)
from symbolic.asymptotics.cases import Case, Split
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.asymptotics.separation import separated_terms
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Ceiling, Floor
from symbolic.core.proofs import Rule, Step

METHOD = "induction"
# The step may start this far after the first value; the values before it are checked one by one.
_HEAD_STARTS = (0, 1, 3, 10)
_LONGEST_STRIDE = 4

Evaluate = Callable[[sp.Expr, Case], sp.Expr]


def by_induction(goal: Constraint, case: Case, evaluate: Evaluate) -> Step | None:
    """`evaluate` gives the value of an expression whose sums have become short."""
    if goal.signs == NONZERO:
        return None
    limits = sp.Tuple(*(total.limits[-1][1:] for total in outermost_totals(goal.expr)))
    for n in (symbol for symbol in by_name(limits.free_symbols) if symbol.is_integer):
        for ladder in _ladders(n, case):
            try:
                if proof := _climb(goal, ladder, evaluate):
                    return proof
            except (OutOfReach, Split):
                continue
    return None


@dataclass(frozen=True)
class _Ascent:
    """A superset of the case: n from `first` up to the `ceilings`, under `others`, free of n."""

    n: sp.Symbol
    first: sp.Expr
    others: tuple[sp.Basic, ...]
    ceilings: tuple[sp.Basic, ...]
    case: Case

    def at(self, value: sp.Expr) -> tuple[sp.Basic, ...]:
        return (*self.others, *(ceiling.xreplace({self.n: value}) for ceiling in self.ceilings))

    def beyond(self, skip: int) -> tuple[sp.Basic, ...]:
        return (*self.at(self.n + 1), self.n >= self.first + skip)

    def where(self, conditions: tuple[sp.Basic, ...]) -> Case:
        return replace(self.case, conditions=conditions)


def _ladders(n: sp.Symbol, case: Case) -> Iterator[_Ascent]:
    least = sp.Integer(bool(n.is_positive))
    floors, ceilings, others = [least] if n.is_nonnegative else [], [], []
    for condition in conjuncts(case.conditions):
        if n not in condition.free_symbols:
            others.append(condition)
        elif condition.is_Relational:
            bound = Constraint.of(condition)
            slope = bound.expr.diff(n)
            if (
                bound.signs in (POSITIVE, NONNEGATIVE)
                and slope.is_Rational
                and bound.expr.is_polynomial(n)
            ):
                edge = sp.expand(n - bound.expr / slope)
                if slope < 0:
                    ceilings.append(condition)
                elif edge.is_number or edge.is_integer:
                    floors.append(Floor(edge) + 1 if bound.strict else Ceiling(edge))
    numbers = [floor for floor in floors if floor.is_number]
    for first in (*(f for f in floors if not f.is_number), *sorted(numbers)[-1:]):
        # A step is proved only where n has its declared sign, so the ascent must stay there.
        below = replace(case, conditions=tuple(others))
        if not n.is_nonpositive and (not n.is_nonnegative or below.knows(first >= least)):
            yield _Ascent(n, first, tuple(others), tuple(ceilings), case)


def _climb(goal: Constraint, ladder: _Ascent, evaluate: Evaluate) -> Step | None:
    n, budget = ladder.n, ladder.case.budget
    whole = ladder.where((*ladder.at(n), n >= ladder.first))
    if (found := _step(_with_fixed_terms(goal.expr, n, whole), n, whole)) is None:
        return None
    gap, step = found

    def base(value: sp.Expr) -> Step | None:
        conditions = ladder.at(value)
        there = evaluate(goal.expr.xreplace({n: value}), ladder.where(conditions))
        return lemma(Constraint(there, goal.signs), conditions, budget)

    def after_bases(count: int, *others: Step | None) -> tuple[Step, ...] | None:
        return all_of(chain(others, (base(ladder.first + k) for k in range(count))))

    rises = Constraint(step, ZERO if goal.signs == ZERO else NONNEGATIVE)
    falls = Constraint(-step, goal.signs)
    for skip in _HEAD_STARTS:
        start = brief(ladder.first + skip)
        if premises := after_bases(skip + 1, lemma(rises, ladder.beyond(skip), budget)):
            how = f"It holds up to {n} = {start}. From there on, the step needs {rises}"
            return Step(Rule.INDUCTION, None, how, premises, METHOD)
        endless = (*ladder.others, n >= ladder.first + skip)
        if gap is not None and not ladder.ceilings and (shrinks := lemma(falls, endless, budget)):
            case = ladder.where(ladder.others)
            limit = evaluate(limit_along(gap, Path.to(n, sp.oo), case), case)
            tail = Constraint(limit, goal.signs | ZERO)
            ends = None if limit.is_infinite else lemma(tail, ladder.others, budget)
            if premises := after_bases(skip, shrinks, ends):
                how = (
                    f"From {n} = {start} on the gap shrinks, as {falls}. "
                    f"Its limit is {brief(limit)}, so it never changes sign"
                )
                return Step(Rule.INDUCTION, None, how, premises, METHOD)
    return None


def _with_fixed_terms(expression: sp.Expr, n: sp.Symbol, case: Case) -> sp.Expr:
    """The expression with every factor that depends on n taken out of its sums."""
    outside = {}
    for node in outermost_totals(expression):
        total = Total.of(node)
        if n in total.body.free_symbols:
            terms = separated_terms(total.body, n, total.index, total.inside(case))
            if terms is None or not isinstance(node, sp.Sum) or total.high is sp.oo:
                raise OutOfReach("terms that change with the step")
            outside[node] = sp.Add(*(a * replace(total, body=g).node for a, g in terms))
    return expression.xreplace(outside)


def _step(gap: sp.Expr, n: sp.Symbol, case: Case) -> tuple[sp.Expr | None, sp.Expr] | None:
    """A positive multiple of the gap, and its increase from n to n + 1, free of the sums.

    For a product, the second is what remains after using the hypothesis, and the first is None.
    """
    totals = [total for total in outermost_totals(gap) if n in total.free_symbols]
    if (parts := linear_parts(gap, totals)) is None:
        return None
    scale = parts[0][totals[0]]
    scale = scale * case.sign(scale) if scale.has(n) else sp.S.One
    weights = {total: sp.cancel(weight / scale) for total, weight in parts[0].items()}
    if any(weight.has(n) for weight in weights.values()):
        return None
    rest = parts[1] / scale
    following = rest.xreplace({n: n + 1})
    if len(totals) == 1 and isinstance(totals[0], sp.Product):
        gained, lost = _changed_terms(Total.of(totals[0]), n, case)
        factor = sp.Mul(*gained) / sp.Mul(*lost)
        positive = all(case.knows(part > 0) for part in (*gained, *lost))
        return (None, following - factor * rest) if positive else None
    if not all(isinstance(total, sp.Sum) for total in totals):
        return None
    step = following - rest
    for total, weight in weights.items():
        gained, lost = _changed_terms(Total.of(total), n, case)
        step += weight * (sp.Add(*gained) - sp.Add(*lost))
    return rest + sp.Add(*(weight * total for total, weight in weights.items())), step


def _changed_terms(total: Total, n: sp.Symbol, case: Case) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """The terms that join and that leave from n to n + 1."""
    rise, drop = (
        sp.expand(end.xreplace({n: n + 1}) - end) if end.has(n) else sp.S.Zero
        for end in (total.high, total.low)
    )
    if not all(stride.is_Integer and 0 <= stride <= _LONGEST_STRIDE for stride in (rise, drop)):
        raise OutOfReach("limits that do not move in small steps")
    if total.high is not sp.oo and not case.knows(total.high - total.low + 1 >= 0):
        raise OutOfReach("a range that may be reversed")
    gained = [total.term(total.high + 1 + k) for k in range(rise)]
    return gained, [total.term(total.low + k) for k in range(drop)]
