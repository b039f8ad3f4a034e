"""Closed forms of sums. One that sympy suggests is kept only if it telescopes."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import sympy as sp
from sympy.concrete.gosper import gosper_term

from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.jumps import jumps
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.core.alarm import attempt
from symbolic.core.nodes import Max, for_sympy, own
from symbolic.totals.series_tables import (
    binomial_sum,
    fractions,
    geometric_part,
    power_series,
    zeta_series,
)

T = TypeVar("T")

_SUGGESTION_SECONDS = 1.5


def suggestion(work: Callable[[], T], case: Case, seconds: float = _SUGGESTION_SECONDS) -> T | None:
    """sympy's answer, if it gives one in time. It fails with errors of many kinds."""
    try:
        return attempt(work, min(seconds, case.budget.remaining / 3))
    except Exception:
        return None


def closed_sum(total: Total, case: Case) -> sp.Expr | None:
    """The value of a sum that converges and has at least zero terms.

    >>> from symbolic.core.budget import Budget
    >>> k = sp.Dummy("k", integer=True)
    >>> case = Case(conditions=(), parameters=frozenset(), budget=Budget.of(9))
    >>> closed_sum(Total(k / 2**k, k, sp.S.One, sp.oo, discrete=True), case)
    2
    """
    k, count = total.index, total.high - total.low + 1
    if not total.body.has(k):
        return sp.S.Zero if count.is_infinite else total.body * count
    if total.low.is_infinite or any(not jump.is_Pow for jump in jumps(total.body, k)):
        return None
    for table in (zeta_series, binomial_sum, power_series):
        if (value := table(total, case)) is not None:
            case.trust("table of series")
            return value
    if (value := _telescoped(total, case)) is not None:
        return value
    terms = sp.Add.make_args(sp.expand_mul(total.body))
    if len(terms) == 1 and (split := geometric_part(total.body, k, case)) is not None:
        scale, ratio, rest = split
        terms = [scale * ratio**k * part for part in fractions(rest, k)]
    if len(terms) == 1:
        return None
    parts = [replace(total, body=term) for term in terms]
    values = [None if part.divergence(case) else closed_sum(part, case) for part in parts]
    return None if any(value is None for value in values) else sp.Add(*values)


def swapped(total: Total, case: Case) -> sp.Expr | None:
    """A series of partial sums, summed in the other order. Terms of one sign allow it."""
    sums = [f for f in sp.Mul.make_args(total.body) if isinstance(f, sp.Sum) and f.has(total.index)]
    if total.high is not sp.oo or total.low.is_infinite or len(sums) != 1:
        return None
    inner, k = Total.of(sums[0]), total.index
    lead, term = inner.high - k, total.body / sums[0] * inner.body
    if not (lead.is_Integer and inner.low.is_Integer):
        return None
    if {1, -1} <= inner.inside(total.inside(case)).signs(term):
        return None
    first = inner.index - lead
    first = first if case.knows(inner.low - lead >= total.low) else Max(total.low, first)
    return replace(inner, body=Total(term, k, first, sp.oo, discrete=True).node, high=sp.oo).node


def _telescoped(total: Total, case: Case) -> sp.Expr | None:
    k, top = total.index, total.high + 1
    partial = suggestion(lambda: _antidifference(total.body, k), case)
    if partial is None or not replace(total, high=top).inside(case).is_defined(partial):
        return None
    start = partial.xreplace({k: total.low})
    if total.high is not sp.oo:
        return partial.xreplace({k: top}) - start
    paths = Path.to(k, sp.oo).residues(partial, case)
    ends = {limit_along(partial, path, case) for path in paths}
    return ends.pop() - start if len(ends) == 1 else None


def _antidifference(term: sp.Expr, k: sp.Symbol) -> sp.Expr | None:
    """An F with F(k + 1) - F(k) = term wherever both are defined: Gosper's, checked here."""
    ratio, geometric, rest = sp.S.One, sp.S.One, sp.S.One
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if exponent.has(k) and not base.has(k) and not exponent.diff(k).has(k):
            ratio, geometric = ratio * base ** exponent.diff(k), geometric * factor
        else:
            rest *= factor
    # sympy recognises q^k as hypergeometric, but not exp(-2 a k).
    q = ratio if ratio.is_Rational else sp.Dummy("q", positive=True)
    if q == 1 and rest.is_polynomial(k):
        count = sp.Dummy(integer=True)
        partial = own(sp.summation(for_sympy(rest), (k, 0, count - 1))).xreplace({count: k})
    elif (multiple := gosper_term(q**k * rest, k)) is not None:
        partial = sp.factor(multiple * rest)
    else:
        return None
    residual = q * partial.xreplace({k: k + 1}) - partial - rest
    return (
        geometric * partial.xreplace({q: ratio})
        if sp.cancel(sp.expand_func(residual)) == 0
        else None
    )
