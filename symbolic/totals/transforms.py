"""Fourier integrals and integrals that a series gives. Each is known to converge."""

from functools import partial

import sympy as sp

from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.harmonics import harmonics
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.totals.integral_tables import Shape, monomial
from symbolic.totals.summation import closed_sum


def fourier_integral(total: Total, case: Case) -> sp.Expr | None:
    """Sines and cosines over (0, oo), against a power and exp(-x), exp(-x^2) or 1/(1 + x^2)."""
    x, s, shape = sp.Dummy("x", positive=True), sp.Dummy("s", real=True), Shape()
    if (total.low, total.high) != (0, sp.oo) or not total.body.has(sp.sin, sp.cos):
        return None
    factors = sp.Mul.make_args(total.term(x))
    waves, others = sp.sift(factors, lambda f: f.has(sp.sin, sp.cos) and f.has(x), binary=True)
    terms = harmonics(sp.Mul(*waves), x)
    if terms is None or not all(shape.absorb(f, x, case) for f in others) or shape.logs:
        return None
    phases = [
        (sp.S.Zero, None) if w == 1 else monomial(sp.factor_terms(w.args[0]), x) for _, w in terms
    ]
    powers = {phase[1] for phase in phases if phase and phase[1] is not None}
    if None in phases or len(powers) != 1 or not case.holds((b := powers.pop()) > 0):
        return None
    p, q, inner, m = shape.kernel or (0, sp.S.Zero, b, None)
    if m is None and inner == b and (q == 0 or case.holds(q < 0)):
        transform = partial(_damped, -q, s / b)
    elif (b, inner) != (1, 2) or not (shape.s.is_Integer and shape.s > 0):
        return None
    elif m is None and case.holds(q < 0):
        bell = sp.sqrt(sp.pi) * sp.exp(s**2 / (4 * q)) / (2 * case.power(-q, sp.S.Half))
        transform = partial(_derived, bell, s, shape.s - 1)
    elif m == -1 and shape.s <= 2 and case.holds((p > 0) & (q > 0)):
        width = case.power(p / q, sp.S.Half)
        transform = partial(_derived, sp.pi * sp.exp(-s * width) / (2 * q * width), s, shape.s - 1)
    else:
        return None
    value = sp.S.Zero
    for (weight, wave), speed in zip(terms, (phase[0] for phase in phases if phase), strict=True):
        side, odd = case.sign(speed), isinstance(wave, sp.sin)
        if (part := transform(side * speed, odd=odd) if side or not odd else 0) is None:
            return None
        value += weight * (side if odd else 1) * part / b
    # The terms may have poles in s that cancel, as their sum converges.
    at_pole = value.has(s) and not case.holds(shape.s > 0)
    value = limit_along(value, Path.to(s, shape.s), case) if at_pole else value.subs(s, shape.s)
    return None if value.is_infinite else shape.scale * sp.expand_trig(value)


def _damped(rate: sp.Expr, r: sp.Expr, speed: sp.Expr, *, odd: bool) -> sp.Expr:
    """Of x^(r - 1) exp(-rate x) times the wave, continued analytically in r."""
    if rate == 0 and speed == 0:
        return sp.S.Zero
    angle, size = (
        (sp.pi / 2, speed**-r)
        if rate == 0
        else (sp.atan(speed / rate), (rate**2 + speed**2) ** (-r / 2))
    )
    return sp.gamma(r) * size * (sp.sin if odd else sp.cos)(r * angle)


def _derived(
    transform: sp.Expr, s: sp.Symbol, power: sp.Expr, speed: sp.Expr, *, odd: bool
) -> sp.Expr | None:
    """Of x^power times the wave, from the cosine transform, if the product is even."""
    if power % 2 != int(odd):
        return None
    return (-1) ** ((power + 1) // 2) * transform.diff(s, power).subs(s, speed)


def series_integral(total: Total, case: Case) -> sp.Expr | None:
    """Powers of y and log(y) over (0, 1), against 1/(1 - c y^b) or log(1 - c y^b), term by term.

    For |c| <= 1 the partial sums are dominated. Over (0, oo), y is exp(-x).
    """
    y, u, k = (
        sp.Dummy("y", positive=True),
        sp.Dummy("u", positive=True),
        sp.Dummy("k", integer=True),
    )
    if (total.low, total.high) == (0, 1):
        body = sp.expand_log(total.term(y)).xreplace({sp.log(y): -u})
    elif (total.low, total.high) == (0, sp.oo) and total.body.has(sp.exp, sp.sinh, sp.cosh):
        body = total.term(u).rewrite([sp.sinh, sp.cosh], sp.exp) / y
        body = body.replace(
            sp.exp, lambda e: sp.exp(e) if not e.has(u) or (e / u).has(u) else y ** (-e / u)
        )
    else:
        return None
    body, rest = body.as_independent(u, as_Add=False)
    logs, others = sp.sift(
        sp.Mul.make_args(body), lambda f: isinstance(f, sp.log) and f.has(y), binary=True
    )
    shape, power = Shape(), monomial(rest, u)
    if logs and not (len(logs) == 1 and shape.binomial(logs[0].args[0], sp.S.Zero, y)):
        return None
    if power is None or rest.has(y) or not all(shape.absorb(f, y, case) for f in others):
        return None
    if shape.kernel is None or shape.logs or shape.kernel[3] != (0 if logs else -1):
        return None
    (p, q, b, _), start, order = shape.kernel, shape.s, power[1] + 1
    if logs and sp.expand(logs[0].args[0] - 1 - q * y**b) != 0:
        return None
    if not logs and case.sign(b) < 0:
        p, q, b, start = q, p, -b, start - b
    low = sp.Integer(len(logs))
    if not case.knows((b > 0) & (order > 0) & (start + low * b > 0) & (q**2 <= p**2) & (p**2 > 0)):
        return None
    term = (-q / p) ** k * (k + start / b) ** -order * (-1 / k if logs else 1 / p)
    series = Total(term, k, low, sp.oo, discrete=True)
    value = None if series.divergence(case) else closed_sum(series, case)
    return None if value is None else shape.scale * power[0] * sp.gamma(order) * b**-order * value
