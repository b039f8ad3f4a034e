"""For an inequality that was refuted: the constant with which it does hold."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, Context

import sympy as sp

from numeric.extrema.leads import height
from proofs_checks.methods.inquiry import Inquiry, Solve
from proofs_checks.sorts.extrema.enclosures import core_of
from proofs_checks.sorts.extrema.premises import QUICK, Premises, holds_at
from proofs_checks.sorts.extrema.values import Values
from symbolic.algebra.constraints import brief
from symbolic.core.budget import Budget
from symbolic.core.evident import BINDERS
from symbolic.core.relations import relation
from symbolic.core.statements import Comparison, Problem
from symbolic.extrema.nodes import Extremum, Supremum
from symbolic.matrices.declared import has_sorts

_DIGITS, _STARTS, _EVALUATIONS = 4, 12, 120
_SIMPLE_DENOMINATOR, _CLOSE = 24, 1e-3


def best_constant_hints(problem: Problem, solve: Solve, budget: Budget) -> Iterator[str]:
    """At most one hint. The constant is that of the only term with one, or of the right side."""
    statement = problem.statement
    if not isinstance(statement, Comparison) or statement.operator in ("==", "!="):
        return
    if has_sorts(problem.parts) or problem.parts.has(*BINDERS, sp.oo, -sp.oo):
        return
    sides = (statement.left, statement.right)
    terms = [(side, t) for side in sides for t in sp.Add.make_args(_with_content(side))]
    scaled = [(side, t) for side, t in terms if abs(t.as_coeff_Mul()[0]) not in (0, 1)]
    alone = [(side, term) for side, term in scaled if _with_content(side) == term]
    if not statement.free_symbols or not (scaled := alone[-1:] or scaled) or scaled[1:]:
        return
    ((side, term),) = scaled
    written, shape = term.as_coeff_Mul()
    way = 1 if "<" in statement.operator else -1
    gap = way * (statement.right - statement.left)
    way *= 1 if side == statement.right else -1
    premises = Premises(Inquiry(problem=problem, budget=budget, solve=solve), (), budget)
    premises = premises.where(*problem.assumptions)
    if not premises.prove(relation(shape, ">=", 0), QUICK):
        return
    # The gap is rest + way*c*shape, so way*c must be at least the ratio everywhere.
    rest = gap - way * written * shape
    for least, is_exact in _suprema(-rest / shape, premises.where(relation(shape, ">", 0))):
        is_like = (height(way * least / written, {}) or 0) > 0
        if is_like and premises.prove(relation(rest + least * shape, ">=", 0)):
            shown = brief(way * least) if is_exact or least.q < 100 else f"{float(way * least):g}"
            standing = "the best constant" if is_exact else "within 0.1% of the best"
            sign = f", with {statement.operator}=" if "=" not in statement.operator else ""
            yield f"It holds with {shown} in place of {written}{sign} (proved): {standing}."
            return


def _with_content(side: sp.Expr) -> sp.Expr:
    """sympy multiplies 2*(a + b) out."""
    weights = {abs(term.as_coeff_Mul()[0]) for term in sp.Add.make_args(side)}
    if not side.is_Add or len(weights) > 1 or weights == {1}:
        return side
    return sp.Mul(*side.primitive(), evaluate=False)


def _suprema(ratio: sp.Expr, premises: Premises) -> Iterator[tuple[sp.Expr, bool]]:
    """The exact supremum, or numbers just above a value that the ratio takes."""
    symbols, top = sorted(sp.Tuple(ratio, *premises.plain).free_symbols, key=str), None
    if len(symbols) == 1 and not symbols[0].is_integer:
        x = sp.Dummy(real=True)
        body, guard = sp.Tuple(ratio, sp.And(*premises.plain)).xreplace({symbols[0]: x})
        node = Supremum(body, x, guard & (x > 0) if symbols[0].is_positive else guard)
        bare = Premises(premises.inquiry, (), premises.budget)
        if not (value := Values().of(node, bare.within(0.4))).has(Extremum):
            yield from [] if value.has(sp.oo, -sp.oo) else [(value, True)]
            return
        if core := core_of(node, bare.within(0.5)):
            top = float(core.enclose(40))
    top = _climbed(ratio, symbols, premises) if top is None else top
    if math.isfinite(top) and top:
        simple = sp.Rational(top).limit_denominator(_SIMPLE_DENOMINATOR)
        if -1e-9 <= (simple - top) / abs(top) < _CLOSE:
            yield simple, False
        rounded = Context(prec=_DIGITS, rounding=ROUND_CEILING).create_decimal(repr(top))
        yield sp.Rational(*rounded.as_integer_ratio()), False


def _climbed(ratio: sp.Expr, symbols: list[sp.Symbol], premises: Premises) -> float:
    from scipy.optimize import minimize

    inside = sp.And(*premises.plain)

    def depth(values: list[float]) -> float:
        rounded = (round(v) if x.is_integer else v for x, v in zip(symbols, values, strict=True))
        point = dict(zip(symbols, map(sp.Rational, rounded), strict=True))
        is_inside = all(v > 0 for x, v in point.items() if x.is_positive) and holds_at(
            inside, point
        )
        found = height(ratio, point) if is_inside else None
        return 1e300 if found is None else -found

    starts = [[float(p[x]) for x in symbols] for p in premises.points(symbols, _STARTS)]
    if not starts:
        return math.nan
    options = {"maxfev": _EVALUATIONS * len(symbols), "xatol": 1e-9, "fatol": 1e-9}
    return -float(
        minimize(depth, min(starts, key=depth), method="Nelder-Mead", options=options).fun
    )
