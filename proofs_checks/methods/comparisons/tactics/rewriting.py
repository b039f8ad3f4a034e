"""Replace a goal by an equivalent or stronger one: logarithms and scaling."""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp
from flint import arb

from numeric.balls.enclosure import Undefined, Unsupported, enclose
from proofs_checks.methods.comparisons.goals import Goal, Subgoals
from proofs_checks.methods.comparisons.scout import View
from symbolic.algebra.constraints import POSITIVE, brief, by_name
from symbolic.algebra.polynomials import expanded
from symbolic.core.proofs import Rule

_MOST_SCALED = 5
_MOST_TERMS_IN_LOGS = 12
_BITS = 64


def _grows_fast(factor: sp.Expr) -> bool:
    base, exponent = (factor.base, factor.exp) if factor.is_Pow else (factor, sp.S.One)
    if not base.free_symbols:
        return False
    high_root = exponent.is_Rational and exponent.q > 3
    high_log = isinstance(base, sp.log) and exponent != 1
    return isinstance(base, sp.exp | sp.gamma) or high_root or high_log


def logarithms(view: View) -> Iterator[Subgoals]:
    """Compare two positive products by their logarithms."""
    groups: dict[sp.Expr, sp.Expr] = {}
    terms = sp.Add.make_args(expanded(view.core))
    for term in terms:
        fast = sp.Mul(*filter(_grows_fast, sp.Mul.make_args(term)))
        groups[fast] = groups.get(fast, sp.S.Zero) + term / fast
    parts = [fast * slow for fast, slow in groups.items()]
    written = sp.Add.make_args(view.goal.expr)
    if len(parts) < 2:
        return
    pairs = [written] if len(written) == 2 else []
    pairs += [parts] if len(parts) == 2 and len(terms) <= _MOST_TERMS_IN_LOGS else []
    for larger, smaller in (order for pair in pairs for order in permutations(pair)):
        sides = (view.goal.about(larger, strict=True), view.goal.about(-smaller, strict=True))
        if all(map(view.scout.plausible, sides)):
            logs = view.goal.about(sp.log(larger) - sp.log(-smaller))
            step = f"Take logarithms in {brief(larger)} against {brief(-smaller)}"
            yield Subgoals(Rule.MONOTONE, "monotonicity", step, (*sides, logs), 0)
            return


def scalings(view: View) -> Iterator[Subgoals]:
    """Measure variables against one of them, when the claim then no longer depends on it."""
    goal = view.goal
    symbols = [x for x in goal.symbols if not x.is_integer]
    if not 2 <= len(symbols) <= _MOST_SCALED:
        return
    for unit in symbols:
        for values in _changes(view, unit, [x for x in symbols if x != unit]):
            if not _separates(goal.expr, unit, values):
                continue
            moved = goal.substitute(values)
            core = view.scout.view(moved).core
            if not core.has(unit):
                text = ", ".join(f"{x.name} -> {brief(value)}" for x, value in values.items())
                subgoal = Goal(moved.about(core).claim, moved.domain)
                yield Subgoals(
                    Rule.SUBSTITUTE, "exact algebra", f"Substitute {text}", (subgoal,), 0
                )
                return


def _separates(expr: sp.Expr, unit: sp.Symbol, values: dict[sp.Expr, sp.Expr]) -> bool:
    """Whether `values` may make `expr` a function of `unit` times one of the new variables."""
    old = {x: sp.Rational(k + 7, 5) for k, x in enumerate(by_name(expr.free_symbols))}
    new = by_name(sp.Tuple(*values.values()).free_symbols - {unit})

    def value(size: int, shift: int) -> arb:
        fresh = {x: sp.Rational(k + shift, 5) for k, x in enumerate(new)}
        return enclose(expr, {**old, **values, **fresh, unit: sp.Rational(size, 7)}, bits=_BITS)

    try:
        return bool((value(3, 7) * value(4, 8)).overlaps(value(3, 8) * value(4, 7)))
    except (Undefined, Unsupported):
        return True


def _changes(
    view: View, unit: sp.Symbol, others: list[sp.Symbol]
) -> Iterator[dict[sp.Expr, sp.Expr]]:
    fresh = {x: sp.Dummy(x.name, real=True) for x in others}
    groups = dict.fromkeys([*((x,) for x in others), tuple(others)])
    if view.algebra.signs(unit) == POSITIVE:
        for power in (1, -1):
            yield from ({x: fresh[x] * unit**power for x in group} for group in groups)
    yield {x: fresh[x] + unit for x in others}
