"""Families of sums, each with the conditions under which it holds. The sum is known to converge."""

from collections.abc import Iterator

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling

from symbolic.asymptotics.cases import Case, tidy
from symbolic.asymptotics.convergence import Total
from symbolic.core.nodes import Binomial, Ceiling

UNROLLED_TERMS = 12
_SHIFTS = (0, 1, -1, 2, -2, 3, -3)


def geometric_part(
    term: sp.Expr, k: sp.Symbol, case: Case
) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """c, q and g with term = c q^k g(k)."""
    scale, moving = term.as_independent(k, as_Add=False)
    ratio, rest = sp.S.One, sp.S.One
    for factor in sp.Mul.make_args(moving):
        base, exponent = factor.as_base_exp()
        line = None if base.has(k) or not exponent.has(k) else exponent.as_poly(k)
        if line is None or line.degree() != 1:
            rest *= factor
        elif all(c.is_integer for c in line.all_coeffs()) or case.knows(base > 0):
            scale, ratio = scale * base ** line.nth(0), ratio * base ** line.nth(1)
        else:
            return None
    parts = sp.Tuple(scale, ratio)
    return None if parts.has(sp.zoo, sp.nan) or not case.is_defined(parts) else (scale, ratio, rest)


def fractions(term: sp.Expr, k: sp.Symbol) -> tuple[sp.Expr, ...]:
    """The partial fractions of a rational function; any other term as it is."""
    plain = term.is_rational_function(k) and not term.atoms(sp.Function)
    plain = plain and all(power.exp.is_Integer for power in term.atoms(sp.Pow))
    return tuple(sp.Add.make_args(sp.apart(term, k))) if plain else (term,)


def zeta_series(total: Total, case: Case) -> sp.Expr | None:
    """Sums of (a k + b)^-s and of rational functions, also with alternating signs."""
    k, low = total.index, total.low
    split = geometric_part(total.body, k, case) if total.high is sp.oo else None
    if split is None or split[1] not in (1, -1):
        return None
    scale, ratio, rest = split
    value = sp.S.Zero
    for term in fractions(sp.powsimp(rest), k):
        weight, power = term.as_independent(k, as_Add=False)
        base, exponent = power.as_base_exp()
        line = None if exponent.has(k) else base.as_poly(k)
        if line is None or not case.knows(line.LC() > 0):
            return None
        start, weight = (
            sp.expand(base.xreplace({k: low}) / line.LC()),
            weight * line.LC() ** exponent,
        )
        if line.degree() == 1 and case.knows(start > 0):
            starts = (start,) if ratio == 1 else (start / 2, (start + 1) / 2)
            parts = (ratio**i * _hurwitz(-exponent, a, case) for i, a in enumerate(starts))
            value += weight * ratio**low * len(starts) ** exponent * sp.Add(*parts)
        elif (line.degree(), line.nth(1), exponent, ratio) == (2, 0, -1, 1) and low in (0, 1):
            if case.moving or not case.knows((square := line.nth(0) / line.LC()) > 0):
                return None
            angle = sp.pi * case.power(square, sp.S.Half)
            value += weight * (angle / sp.tanh(angle) + 1 - 2 * low) / (2 * square)
        else:
            return None
    return scale * value if case.is_defined(value) else None


def _hurwitz(s: sp.Expr, start: sp.Expr, case: Case) -> sp.Expr:
    """At s = 1 the finite part: the poles of a convergent sum cancel."""
    if case.is_zero(s - 1):
        return -sp.expand_func(sp.polygamma(0, start))
    if not (start.is_Rational and start <= UNROLLED_TERMS and start.q <= 2):
        return sp.zeta(s, start)
    head = sp.Add(*((start - k) ** -s for k in range(1, Ceiling(start))))
    return sp.zeta(s) * (2**s - 1 if start.q == 2 else 1) - head


def power_series(total: Total, case: Case) -> sp.Expr | None:
    """A classical power series with a polynomial factor; at its radius by Abel's theorem."""
    if total.high is not sp.oo or not total.low.is_Integer:
        return None
    k, y = sp.Dummy("k", integer=True), sp.Dummy("y", real=True)
    for shift in (s for s in _SHIFTS if 0 <= total.low - s <= UNROLLED_TERMS):
        if (split := geometric_part(total.term(k + shift), k, case)) is None:
            continue
        scale, ratio, rest = split
        for weight, closed, alternating in _generating_functions(rest, k, y):
            polynomial = sp.cancel(rest / weight)
            if not polynomial.is_polynomial(k) or rest.is_polynomial(k):
                continue
            head = sp.Add(
                *((ratio**k * rest).xreplace({k: j}) for j in map(sp.S, range(total.low - shift)))
            )
            if case.is_zero(ratio):
                value = rest.xreplace({k: sp.S.Zero})
            else:
                side = 0 if alternating is None else case.sign(ratio)
                moment: sp.Expr = alternating if side < 0 else closed
                value = sp.S.Zero
                for coefficient in reversed(sp.Poly(polynomial, k).all_coeffs()):
                    value, moment = value + coefficient * moment, y * moment.diff(y) / (1 + side**2)
                value = value.xreplace({y: case.power(side * ratio, sp.S.Half) if side else ratio})
            value = scale * (value - head)
            if not value.has(sp.zoo, sp.nan, sp.I) and case.is_defined(value):
                return tidy(value)
    return None


def _generating_functions(
    term: sp.Expr, k: sp.Symbol, y: sp.Symbol
) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr | None]]:
    """w(k) and the sum of w(k) y^k from 0; or w(k) and the sums at y^2 and at -y^2."""
    yield 1 / sp.factorial(k), sp.exp(y), None
    yield 1 / (k + 1), -sp.log(1 - y) / y, None
    yield 1 / sp.factorial(2 * k), sp.cosh(y), sp.cos(y)
    yield 1 / sp.factorial(2 * k + 1), sp.sinh(y) / y, sp.sin(y) / y
    yield 1 / (2 * k + 1), (sp.log(1 + y) - sp.log(1 - y)) / (2 * y), sp.atan(y) / y
    for choice in term.atoms(sp.binomial):
        top, bottom = choice.args
        if bottom == k and not top.has(k):
            yield choice, (1 + y) ** top, None
        elif bottom == k and not (top - k).has(k):
            yield choice, (1 - y) ** (k - top - 1), None
        elif (top, bottom) == (2 * k, k):
            yield choice, 1 / sp.sqrt(1 - 4 * y), None
            yield choice / (k + 1), 2 / (1 + sp.sqrt(1 - 4 * y)), None


def binomial_sum(total: Total, case: Case) -> sp.Expr | None:
    """Moments of the binomial theorem."""
    k, n = total.index, total.high
    factors = sp.Mul.make_args(total.body)
    if n is sp.oo or (weight := Binomial(n, k)) not in factors or total.low not in (0, 1):
        return None
    if not case.holds(n >= 0):
        return sp.S.Zero
    if 1 / (k + 1) in factors and total.low == 0:
        # C(n, k)/(k + 1) is C(n + 1, k + 1)/(n + 1).
        rest = (total.body * (k + 1) / weight).xreplace({k: k - 1})
        longer = Total(rest * Binomial(n + 1, k), k, sp.S.One, n + 1, discrete=True)
        value = binomial_sum(longer, case) if longer.inside(case).is_defined(rest) else None
        return None if value is None or not case.is_defined(value) else value / (n + 1)
    scale, up, down, polynomial = sp.S.One, sp.S.One, sp.S.One, sp.S.One
    for factor in (factor for factor in factors if factor != weight):
        base, exponent = factor.as_base_exp()
        slope = exponent.diff(k)
        if slope == 0:
            polynomial *= factor
            continue
        if base.has(k) or slope.has(k):
            return None
        falls = slope.could_extract_minus_sign()
        offset = sp.expand(exponent.xreplace({k: n if falls else sp.S.Zero}))
        if not (slope.is_Integer and offset == 0) and not case.holds(base > 0):
            return None
        scale *= base**offset
        up, down = (up, down * base**-slope) if falls else (up * base**slope, down)
    if not polynomial.is_polynomial(k) or (polynomial.has(k) and case.is_zero(up + down)):
        return None

    def factorial_moment(r: int) -> sp.Expr:
        return sp.Mul(*(n - i for i in range(r))) * up**r * sp.expand(up + down) ** (n - r)

    terms = sp.Poly(polynomial, k).terms()
    moments = (c * stirling(p, r) * factorial_moment(r) for (p,), c in terms for r in range(p + 1))
    return scale * sp.Add(*moments) - total.low * total.term(sp.S.Zero)
