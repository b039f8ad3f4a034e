"""Families of definite integrals, each with the conditions under which it holds."""

from dataclasses import dataclass

import sympy as sp

from symbolic.asymptotics.cases import Case, tidy
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.core.nodes import Binomial


def monomial(term: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """c and p with term = c x^p, for a positive x."""
    scale, rest = sp.expand_power_base(term).as_independent(x, as_Add=False)
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(rest) if factor != 1]
    if all(base == x and not exponent.has(x) for base, exponent in powers):
        return scale, sp.Add(*(exponent for _, exponent in powers))
    return None


@dataclass
class Shape:
    """scale x^(s - 1) log(x)^logs, times exp(q x^b) (if m is None) or (p + q x^b)^m."""

    scale: sp.Expr = sp.S.One
    s: sp.Expr = sp.S.One
    logs: int = 0
    kernel: tuple[sp.Expr, sp.Expr, sp.Expr, sp.Expr | None] | None = None

    def absorb(self, factor: sp.Expr, x: sp.Symbol, case: Case) -> bool:
        base, exponent = factor.as_base_exp()
        if (plain := monomial(factor, x)) is not None:
            self.scale, self.s = self.scale * plain[0], self.s + plain[1]
        elif base == sp.log(x) and exponent.is_Integer and exponent > 0:
            self.logs += int(exponent)
        elif exponent.has(x):
            return not base.has(x) and self._exponential(exponent * sp.log(base), x)
        elif (inner := monomial(base, x)) is not None and case.holds(inner[0] > 0):
            self.scale *= inner[0] ** exponent
            self.s += inner[1] * exponent
        else:
            return self.binomial(base, exponent, x)
        return True

    def _exponential(self, exponent: sp.Expr, x: sp.Symbol) -> bool:
        fixed, moving = sp.expand_mul(exponent).as_independent(x, as_Add=True)
        power = monomial(sp.factor_terms(moving), x)
        if power is None or (self.kernel and self.kernel[2:] != (power[1], None)):
            return False
        self.scale *= sp.exp(fixed)
        self.kernel = sp.S.Zero, power[0] + (self.kernel[1] if self.kernel else 0), power[1], None
        return True

    def binomial(self, base: sp.Expr, exponent: sp.Expr, x: sp.Symbol) -> bool:
        grouped: dict[sp.Expr, sp.Expr] = {}
        for term in sp.Add.make_args(sp.expand_mul(base)):
            if (power := monomial(term, x)) is None:
                return False
            grouped[power[1]] = grouped.get(power[1], sp.S.Zero) + power[0]
        if self.kernel or len(grouped) != 2:
            return False
        first, second = sorted(grouped, key=lambda power: (power != 0, sp.default_sort_key(power)))
        self.s += first * exponent
        self.kernel = grouped[first], grouped[second], second - first, exponent
        return True


def euler_integral(total: Total, case: Case) -> sp.Expr | None:
    """Integrals that a power substitution turns into the gamma or the beta function."""
    x, s, shape = sp.Dummy("x", positive=True), sp.Dummy("s", real=True), Shape()
    if total.low.is_infinite and total.high.is_infinite:
        return None
    body = total.term(total.high - x if total.low.is_infinite else total.low + x)
    if total.low == 0 and not total.high.is_infinite and _has_root_of_logarithm(body, x):
        # With x = high exp(-u), a power of log(high/x) becomes a power of u.
        body = total.term(total.high * sp.exp(-x)) * total.high * sp.exp(-x)
        return euler_integral(Total(sp.expand_log(body), x, sp.S.Zero, sp.oo, discrete=False), case)
    if not all(shape.absorb(factor, x, case) for factor in sp.Mul.make_args(body)):
        return None
    value = _mellin_transform(shape, s, total.high - total.low, case)
    return None if value is None else shape.scale * value.diff(s, shape.logs).subs(s, shape.s)


def _has_root_of_logarithm(body: sp.Expr, x: sp.Symbol) -> bool:
    roots = (power.base for power in body.atoms(sp.Pow) if not power.exp.is_Integer)
    return any(logarithm.has(x) for base in roots for logarithm in base.atoms(sp.log))


def _mellin_transform(shape: Shape, s: sp.Symbol, length: sp.Expr, case: Case) -> sp.Expr | None:
    if shape.kernel is None:
        return length**s / s if not length.is_infinite and case.holds(shape.s > 0) else None
    p, q, b, m = shape.kernel
    if case.is_zero(b) or not case.holds(shape.s / b > 0):
        return None
    r, width = s / b, case.sign(b) * b
    if m is None:
        return (
            sp.gamma(r) * (-q) ** -r / width if length.is_infinite and case.holds(q < 0) else None
        )
    if not case.holds(p > 0):
        return None
    if length.is_infinite:
        if case.holds((q > 0) & (shape.s / b + m < 0)):
            return p ** (m + r) * q**-r * sp.gamma(r) * sp.gamma(-m - r) / sp.gamma(-m) / width
    elif case.sign(b) > 0 and case.vanishes(p + q * length**b) and case.holds(m > -1):
        return p**m * length**s * sp.gamma(r) * sp.gamma(m + 1) / sp.gamma(r + m + 1) / b
    return None


def wallis_integral(total: Total, case: Case) -> sp.Expr | None:
    """Powers of the sine and the cosine over a quarter or a half turn, as on a sphere."""
    x = total.index
    scale, rest = total.body.as_independent(x, as_Add=False)
    powers = rest.as_powers_dict()
    p, q = (sp.S(powers.pop(wave, 0)) for wave in (sp.sin(x), sp.cos(x)))
    if powers or p.has(x) or q.has(x) or total.low != 0:
        return None
    quarters = 1 if total.high == sp.pi / 2 else 2 if total.high == sp.pi and q.is_even else 0
    if not (quarters and case.holds((p > -1) & (q > -1))):
        return None
    beta = sp.gamma((p + 1) / 2) * sp.gamma((q + 1) / 2) / sp.gamma((p + q) / 2 + 1)
    return scale * quarters * beta / 2


def gaussian_integral(total: Total, case: Case) -> sp.Expr | None:
    """A polynomial times the exponential of a quadratic, over any range."""
    x = total.index
    factors = sp.Mul.make_args(total.body)
    exponent = sp.Add(*(f.args[0] for f in factors if isinstance(f, sp.exp)))
    polynomial = sp.Mul(*(f for f in factors if not isinstance(f, sp.exp)))
    if not (polynomial.is_polynomial(x) and exponent.is_polynomial(x)):
        return None
    if sp.degree(exponent, x) not in (1, 2):
        return None
    a, b, c = (tidy(sp.Poly(exponent, x).nth(power)) for power in (2, 1, 0))
    flat = case.is_zero(a)
    if case.is_zero(b) if flat else case.sign(a) > 0:
        return None
    # Find R with R' + exponent' R = polynomial - rest, where rest is constant, from the top down.
    rest, reduced, slope = sp.expand(polynomial), sp.S.Zero, b if flat else 2 * a * x + b
    for power in range(sp.degree(rest, x), -1 if flat else 0, -1):
        step = sp.Poly(rest, x).nth(power) * (x**power / b if flat else x ** (power - 1) / (2 * a))
        reduced, rest = reduced + step, sp.expand(rest - step.diff(x) - slope * step)
    primitive = reduced * sp.exp(exponent)
    if not flat:
        root = case.power(-a, sp.S.Half)
        mass = sp.exp(tidy(c - b**2 / (4 * a))) * sp.sqrt(sp.pi) / root
        primitive += tidy(sp.Poly(rest, x).nth(0)) * mass * sp.erf(root * x - b / (2 * root)) / 2
    return between_ends(primitive, total, case)


def between_ends(primitive: sp.Expr, total: Total, case: Case) -> sp.Expr | None:
    """The change of an antiderivative over the range, by its limits from inside."""
    ends = ((total.low, 1), (total.high, -1))
    low, high = (limit_along(primitive, Path.to(total.index, *end), case) for end in ends)
    return None if low.is_infinite or high.is_infinite else high - low


def arcsine_integral(total: Total, case: Case) -> sp.Expr | None:
    """A rational function over sqrt((high - x)(x - low)): the Marchenko-Pastur family."""
    x, low, high = total.index, sp.Dummy("low", real=True), sp.Dummy("high", real=True)
    if total.low.is_infinite or total.high.is_infinite:
        return None
    rational, orders = sp.S.One, [sp.S.Half, sp.S.Half]
    for factor in sp.Mul.make_args(total.body):
        base, exponent = factor.as_base_exp()
        if factor.is_rational_function(x):
            rational *= factor
        elif exponent.is_Rational and (roots := _end_orders(base, total, case)) is not None:
            rational *= case.power(roots[0], exponent)
            orders = [order + n * exponent for order, n in zip(orders, roots[1:], strict=True)]
        else:
            return None
    if not all(order.is_Integer for order in orders):
        return None
    scale, rational = rational.as_independent(x, as_Add=False)
    poles = list(sp.roots(sp.denom(sp.together(rational)), x))
    if any(pole.has(sp.I) for pole in poles):
        return None
    # A pole at an end must cancel, so that end cannot stay a symbol.
    low = next((pole for pole in poles if case.is_zero(total.low - pole)), low)
    high = next((pole for pole in poles if case.is_zero(total.high - pole)), high)
    fractions = sp.apart(sp.cancel(rational * (x - low) ** orders[0] * (high - x) ** orders[1]), x)
    actual = fractions.xreplace(
        {e: v for e, v in ((low, total.low), (high, total.high)) if e.is_Dummy}
    )
    means = [_arcsine_mean(term, total, case) for term in sp.Add.make_args(actual)]
    return None if any(mean is None for mean in means) else scale * sp.pi * tidy(sp.Add(*means))


def _end_orders(base: sp.Expr, total: Total, case: Case) -> tuple[sp.Expr, int, int] | None:
    """c > 0, i and j with base = c (x - low)^i (high - x)^j."""
    x = total.index
    if not base.is_rational_function(x):
        return None
    middle = (total.low + total.high) / 2
    for i, j in ((1, 1), (1, 0), (0, 1), (-1, 1), (1, -1)):
        ratio = base / ((x - total.low) ** i * (total.high - x) ** j)
        scale = tidy(sp.cancel(sp.expand(ratio.xreplace({x: middle}))))
        if total.inside(case).vanishes(ratio - scale) and case.holds(scale > 0):
            return scale, i, j
    return None


def _arcsine_mean(term: sp.Expr, total: Total, case: Case) -> sp.Expr | None:
    """The mean of a polynomial or a partial fraction at x = middle + radius cos(angle)."""
    x = total.index
    if term.is_polynomial(x):
        middle, radius = (total.low + total.high) / 2, (total.high - total.low) / 2
        powers = sp.Poly(term.xreplace({x: middle + radius * x}), x).terms()
        return sp.Add(*(c * Binomial(n, n // 2) / 2**n for (n,), c in powers if n % 2 == 0))
    scale, rest = term.as_independent(x, as_Add=False)
    base, exponent = rest.as_base_exp()
    if base.diff(x).has(x):
        return None
    first, last = (base.xreplace({x: end}) for end in (total.low, total.high))
    side = case.sign(first)
    if side == 0 or case.sign(last) != side:
        return None
    # Laplace's integral for the Legendre polynomials.
    root = case.power(sp.expand(first * last), sp.S.Half)
    legendre = sp.legendre(-exponent - 1, side * (first + last) / (2 * root))
    return scale * (side * root) ** exponent * legendre
