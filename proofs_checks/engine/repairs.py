"""Help with a refuted claim: where it does hold, and which small repair makes it true."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, islice, product
from statistics import fmean

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported
from numeric.sampling.points import points_of
from numeric.sampling.search import Search
from numeric.sampling.trial import Trial, Truth, try_at
from proofs_checks.engine.driver import solve
from proofs_checks.kernel.evidence import (
    Evidence,
    Proof,
    Stuck,
    Support,
    strongest,
)
from proofs_checks.methods.comparisons.goals import Goal
from proofs_checks.methods.comparisons.scout import Scout
from symbolic.algebra.constraints import ZERO, Constraint
from symbolic.algebra.isolation import isolate
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import InputError
from symbolic.core.nodes import Ceiling
from symbolic.core.statements import Comparison, Point, Problem
from symbolic.printing.from_sympy import expression_text

_POINTS = 40
_SECONDS_A_CHECK = 1.5
_MOST_REGIONS_CHECKED = 6
_BISECTIONS = 60
_THRESHOLD_DIGITS = 4
_MOST_DECIMALS = 12
_LONGEST_CONDITION = 25
_SCREENING_BITS = (128,)
_WIDE_MARGIN = 0.99


@dataclass(frozen=True)
class Repair:
    """A variant of a refuted claim that was itself `proved` or `supported`."""

    text: str
    is_proved: bool


def _found(problem: Problem, budget: Budget) -> Evidence:
    share = replace(budget.at_most(_SECONDS_A_CHECK), effort=Effort.NORMAL)
    try:
        return strongest(solve(problem, share))
    except InputError as error:
        return Stuck(detail=str(error))


def _survey(problem: Problem, budget: Budget) -> tuple[Search, list[Trial]]:
    """The claim at a spread of points, of which at least one fails if any is found to."""
    search = Search(problem, budget)
    if search.sample(4 * _POINTS, budget) is None:
        search.refine(4, budget)
    points = [] if search.witness is None else [search.witness]
    points += islice(points_of(search.region, budget), _POINTS)
    return search, [search.visit(point) for point in points if not budget.spent]


def regions(problem: Problem, budget: Budget) -> tuple[str, ...]:
    """A sentence on a further assumption under which a refuted comparison is proved, if found.

    >>> from symbolic.meaning.reading import read_problem
    >>> regions(read_problem("sqrt((g - 1)^2) == g - 1", assume=["g > 0"]), Budget.of(10))
    ('It is proved for g >= 1.',)
    """
    if not isinstance(problem.statement, Comparison):
        return ()
    search, trials = _survey(problem, budget)
    failing = [trial.point for trial in trials if trial.finding is Truth.FAILS]
    holding = [t.point for t in trials if t.finding in (Truth.HOLDS, Truth.TIE)]
    ranked = []
    for condition in dict.fromkeys(_conditions(search, failing, holding)) if failing else ():
        if not any(_meets(condition, point) for point in failing):
            ranked.append((sum(_meets(condition, point) for point in holding), condition))
    ranked.sort(key=lambda entry: -entry[0])
    for covered, condition in ranked[:_MOST_REGIONS_CHECKED]:
        narrower = replace(problem, assumptions=(*problem.assumptions, condition), is_reduced=True)
        if covered and not budget.spent and isinstance(_found(narrower, budget), Proof):
            return (f"It is proved for {_condition_text(condition)}.",)
    return ()


def _condition_text(condition: sp.Basic) -> str:
    """A threshold that was rounded to a few digits reads best as a decimal."""
    value = condition.rhs
    if value.is_Rational and value.q > 10 and 10**_MOST_DECIMALS % value.q == 0:
        return f"{condition.lhs.name} {condition.rel_op} {Decimal(value.p) / value.q:f}"
    return expression_text(condition)


def _meets(condition: sp.Basic, point: Point) -> bool:
    try:
        return bool(truth(condition, point, max_bits=256))
    except (Undefined, Unsupported):
        return False


def _conditions(search: Search, failing: list[Point], holding: list[Point]) -> Iterator[sp.Basic]:
    for x, value in _boundaries(search, failing, holding):
        if sp.count_ops(value) <= _LONGEST_CONDITION:
            for operator in (">=", "<=", ">", "<", "!="):
                yield sp.Rel(x, value, operator, evaluate=False)


def _boundaries(
    search: Search, failing: list[Point], holding: list[Point]
) -> Iterator[tuple[sp.Symbol, sp.Expr]]:
    """Where truth may change: zeros of factors and of switches, simple values, and thresholds."""
    symbols = search.region.symbols
    goal = Goal(Constraint.of(search.comparison), search.region.domain)
    view = Scout(Budget.of(0)).view(goal)
    switches = [node.args[0] for node in view.goal.expr.atoms(sp.Abs, sp.sign)]
    switches += [node.args[0] - node.args[1] for node in goal.expr.atoms(sp.Min, sp.Max)]
    factors = [f.base if f.is_Pow else f for f in sp.Mul.make_args(view.core)]
    for expr, x in product((*switches, *factors), symbols):
        if expr.has(x):
            bounds = isolate(Constraint(expr, ZERO), x, view.algebra.signs) or ()
            yield from ((x, bound.value) for bound in bounds)
    yield from product(symbols, (sp.S.One, sp.S.Zero, sp.S(2), sp.S.Half))
    yield from combinations(symbols, 2)
    if len(symbols) == 1 and holding:
        yield from ((symbols[0], value) for value in _thresholds(search, failing, holding))


def _thresholds(search: Search, failing: list[Point], holding: list[Point]) -> Iterator[sp.Expr]:
    """Short numbers just past the outermost failures of a claim in one variable."""
    (x,) = search.region.symbols
    bad, good = ([p[x] for p in points if p[x].is_Rational] for points in (failing, holding))
    for side in (1, -1) if bad else ():
        fails = side * max(side * value for value in bad)
        beyond = [value for value in good if side * (value - fails) > 0]
        if beyond:
            holds = side * min(side * value for value in beyond)
            for _ in range(_BISECTIONS):
                middle = (fails + holds) // 2 if search.region.whole else (fails + holds) / 2
                fails, holds = (middle, holds) if search.fails_at({x: middle}) else (fails, middle)
            unit = sp.Integer(10) ** (
                len(str(abs(holds.p))) - len(str(holds.q)) - _THRESHOLD_DIGITS
            )
            yield holds if search.region.whole else side * Ceiling(side * holds / unit) * unit


def repairs(
    problem: Problem, candidates: Iterable[tuple[str, Problem]], budget: Budget, *, most: int = 2
) -> tuple[Repair, ...]:
    """The candidates that turn out true: proved ones first, and tight ones before slack ones.

    Each is first tried at points of the refuted `problem`, its witness first. An inequality
    with the same thing on both sides, or with a wide margin everywhere, is no repair.
    """
    if not isinstance(problem.statement, Comparison):
        return ()
    search, trials = _survey(problem, budget.at_most(budget.remaining / 4))
    trials.sort(key=lambda trial: trial.finding is not Truth.FAILS)
    points = [trial.point for trial in trials if trial.finding is not Truth.UNKNOWN]
    screening, survivors = budget.at_most(budget.remaining / 2), []
    for text, candidate in candidates:
        if screening.spent:
            break
        slack = _slack(candidate, points, search)
        if slack is not None:
            survivors.append((slack, text, replace(candidate, is_reduced=True)))
    return _confirmed(survivors, budget, most)


def repairs_at_instances(
    problem: Problem, candidates: Iterable[tuple[str, Problem]], budget: Budget
) -> tuple[Repair, ...]:
    """The same for a problem with declared names, which are screened at its instances."""
    from proofs_checks.sorts.witnesses.screening import slacks

    screening = budget.at_most(budget.remaining / 2)
    return _confirmed(list(slacks(problem, candidates, screening)), budget, most=1)


def _confirmed(
    survivors: list[tuple[float, str, Problem]], budget: Budget, most: int
) -> tuple[Repair, ...]:
    found: list[Repair] = []
    for _, text, candidate in sorted(
        survivors, key=lambda entry: (round(entry[0], 9), len(entry[1]))
    ):
        if len(found) == most or budget.spent:
            break
        if isinstance(evidence := _found(candidate, budget), Proof | Support):
            found.append(Repair(text, is_proved=isinstance(evidence, Proof)))
    return tuple(sorted(found, key=lambda repair: not repair.is_proved))


def _slack(candidate: Problem, points: list[Point], search: Search) -> float | None:
    """The mean relative margin at the points; None if it fails at one, or says nothing."""
    comparison = candidate.statement
    if not isinstance(comparison, Comparison) or not points:
        return None
    if search.comparison.free_symbols and not comparison.free_symbols:
        return None
    if comparison.left == comparison.right and comparison.operator != "==":
        return None
    margins = []
    for point in points:
        trial = try_at(comparison, point, _SCREENING_BITS)
        if trial.finding in (Truth.FAILS, Truth.UNDEFINED):
            return None
        if trial.finding is not Truth.UNKNOWN:
            margins.append(float(trial.relative))
    return fmean(margins) if margins and min(margins) < _WIDE_MARGIN else None
