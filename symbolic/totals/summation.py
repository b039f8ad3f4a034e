"""Closed forms of sums. One that sympy suggests is kept only if it telescopes."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import sympy as sp
from sympy.concrete.gosper import gosper_term
from sympy.functions.combinatorial.numbers import stirling

from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.core.alarm import attempt
from symbolic.core.nodes import Binomial, Ceiling, for_sympy, own

T = TypeVar("T")

UNROLLED_TERMS = 12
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
    if total.low.is_infinite:
        return None
    for method in (_zeta_series, _binomial_series, _telescoped):
        if (value := method(total, case)) is not None:
            if method is not _telescoped:
                case.trust("table of series")
            return value
    terms = sp.Add.make_args(sp.expand_mul(total.body))
    if len(terms) == 1:
        return None
    parts = [replace(total, body=term) for term in terms]
    values = [None if part.divergence(case) else closed_sum(part, case) for part in parts]
    return None if any(value is None for value in values) else sp.Add(*values)


def _zeta_series(total: Total, case: Case) -> sp.Expr | None:
    """Sums of (a k + b)^-s."""
    scale, rest = total.body.as_independent(total.index, as_Add=False)
    base, exponent = sp.powsimp(rest).as_base_exp()
    slope = base.diff(total.index)
    if total.high is not sp.oo or exponent.has(total.index) or not slope.is_Rational or slope <= 0:
        return None
    start = base.xreplace({total.index: total.low}) / slope
    if not (start.is_Rational and 0 < start <= UNROLLED_TERMS and start.q <= 2):
        return (
            scale * slope**exponent * sp.zeta(-exponent, start)
            if start.free_symbols and case.knows(start > 0)
            else None
        )
    whole = sp.zeta(-exponent) * (2**-exponent - 1 if start.q == 2 else 1)
    head = sp.Add(*((start - k) ** exponent for k in range(1, Ceiling(start))))
    return scale * slope**exponent * (whole - head)


def _binomial_series(total: Total, case: Case) -> sp.Expr | None:
    """Moments of the binomial theorem and of the exponential series."""
    k, n = total.index, total.high
    weight = 1 / sp.factorial(k) if n is sp.oo else Binomial(n, k)
    factors = sp.Mul.make_args(total.body)
    if weight not in factors or total.low not in (0, 1):
        return None
    scale, up, down, polynomial = sp.S.One, sp.S.One, sp.S.One, sp.S.One
    for factor in (factor for factor in factors if factor != weight):
        base, exponent = factor.as_base_exp()
        slope = exponent.diff(k)
        if slope == 0:
            polynomial *= factor
            continue
        if base.has(k) or slope.has(k):
            return None
        falls = n is not sp.oo and slope.could_extract_minus_sign()
        offset = sp.expand(exponent.xreplace({k: n if falls else sp.S.Zero}))
        exact = slope.is_Integer and offset == 0 and (falls or slope > 0)
        if not exact and not case.holds(base > 0):
            return None
        scale *= base**offset
        up, down = (up, down * base**-slope) if falls else (up * base**slope, down)
    if not polynomial.is_polynomial(k):
        return None
    if n is not sp.oo and polynomial.has(k) and case.is_zero(up + down):
        return None

    def factorial_moment(r: int) -> sp.Expr:
        if n is sp.oo:
            return up**r * sp.exp(up)
        return sp.Mul(*(n - i for i in range(r))) * up**r * sp.expand(up + down) ** (n - r)

    terms = sp.Poly(polynomial, k).terms()
    moments = (c * stirling(p, r) * factorial_moment(r) for (p,), c in terms for r in range(p + 1))
    return scale * sp.Add(*moments) - total.low * total.term(sp.S.Zero)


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
