"""Rigorous integrals: Gauss-Legendre quadrature between the integrand's singularities.

A singular or infinite end is moved to infinity, where an envelope encloses the tail and the
rest is integrated in the logarithm of the variable.
"""

from collections.abc import Callable
from functools import cmp_to_key, lru_cache
from itertools import pairwise

import sympy as sp
from flint import acb, arb

from numeric.balls import balls
from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Divergent, Encloser, Undefined
from numeric.balls.gauss_legendre import Quadrature
from numeric.balls.holomorphic import continuation
from numeric.balls.tails import cut_off
from symbolic.totals.breakpoints import breakpoints

_SAMPLES = 12


class Integrand:
    """A function of one variable, on real balls and continued to complex ones."""

    def __init__(self, expression: sp.Expr, variable: sp.Symbol, of: Encloser) -> None:
        self.expression, self.variable, self.of = expression, variable, of
        self.complex = continuation(expression, variable, of)
        self._nested = any(variable in i.free_symbols for i in expression.atoms(sp.Integral))

    def real(self, x: arb) -> arb:
        """The value on a real ball. An inner integral is computed in full only at a point."""
        if not self._nested or balls.is_wide(x):
            value = self.complex(acb(x))
            if value.is_finite() and value.imag.is_zero():
                return value.real
            if self._nested:
                return UNKNOWN
        return self.of.at({self.variable: x})(self.expression)

    def size_at(self, x: arb) -> arb:
        """A lower estimate of the size at a point, from which tolerances are set."""
        try:
            value = self.real(x)
        except Undefined:
            return arb(0)
        return value.abs_lower() if value.is_finite() else arb(0)

    def integral(self, low: arb, high: arb, *, logarithmic: bool = False) -> arb:
        """The integral between finite ends, which are positive if `logarithmic`."""

        def real(x: arb) -> arb:
            try:
                return self.real(x)
            except Undefined:
                # Being undefined at one point does no harm to an integral.
                if x.is_exact():
                    return UNKNOWN
                raise

        if not logarithmic:
            return Quadrature(real, self.complex, self.of.bits).between(low, high)
        in_logarithm = Quadrature(
            lambda u: real(x := balls.exp(u)) * x,
            lambda u: self.complex(x := u.exp()) * x,
            self.of.bits,
        )
        return in_logarithm.between(low.log(), high.log())


def integrate(body: sp.Expr, variable: sp.Symbol, low: sp.Expr, high: sp.Expr, of: Encloser) -> arb:
    """Enclose an integral, improper or not. Raises `Divergent` if it certainly diverges."""
    order = of.signs(high, low)
    # Shifts and reflections reuse the variable, so it must carry no assumption on its sign.
    body, variable = _with_real_variable(body, variable)
    if order == {0}:
        return arb(0)
    if order is None:
        return UNKNOWN
    if len(order) > 1:
        return Integrand(body, variable, of).integral(of(low), of(high))
    if order == {-1}:
        body, low, high = -body, high, low
    total, signs = arb(0), set()
    for left, right in pairwise([low, *_cuts(body, variable, low, high, of), high]):
        for piece in _pieces(body, variable, left, right, of):
            try:
                total += piece()
            except Divergent as error:
                if error.total is not None:
                    raise
                signs.add(error.sign)
    if signs:
        sign = signs.pop() if len(signs) == 1 and total.is_finite() else 0
        raise Divergent("a divergent integral", sign)
    return total


@lru_cache(maxsize=128)
def _with_real_variable(body: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, sp.Symbol]:
    real = sp.Dummy(variable.name, real=True)
    return body.xreplace({variable: real}), real


def _cuts(
    body: sp.Expr, variable: sp.Symbol, low: sp.Expr, high: sp.Expr, of: Encloser
) -> list[sp.Expr]:
    """Distinct points strictly inside the range, in order, where the integrand may be singular."""
    inside: list[sp.Expr] = []
    for point in (*breakpoints(body, variable), *([sp.S.Zero] if low == -high == -sp.oo else [])):
        try:
            apart = all(of.signs(point, other) in ({1}, {-1}) for other in inside)
            if apart and of.signs(point, low) == of.signs(high, point) == {1}:
                inside.append(point)
        except Undefined:
            continue
    return sorted(inside, key=cmp_to_key(lambda a, b: 1 if of(a) > of(b) else -1))


def _pieces(
    body: sp.Expr, variable: sp.Symbol, left: sp.Expr, right: sp.Expr, of: Encloser
) -> list[Callable[[], arb]]:
    """The two halves of a range, each measured from its own end."""
    if left is -sp.oo or right is sp.oo:
        end, direction = (right, -1) if left is -sp.oo else (left, 1)
        shifted = _measured_from(body, variable, end, direction)
        return [
            lambda: _from_zero(shifted, variable, arb(1), of),
            lambda: _from_one(shifted, variable, of),
        ]
    whole = Integrand(body, variable, of)
    if all(whole.complex(acb(_nearby(of(end)))).is_finite() for end in (left, right)):
        return [lambda: whole.integral(of(left), of(right))]
    half = (of(right) - of(left)) / 2
    return [
        lambda: _from_zero(_measured_from(body, variable, left, 1), variable, half, of),
        lambda: _from_zero(_measured_from(body, variable, right, -1), variable, half, of),
    ]


def _nearby(x: arb) -> arb:
    return x + arb(0, 2.0**-40)


@lru_cache(maxsize=128)
def _measured_from(body: sp.Expr, variable: sp.Symbol, end: sp.Expr, direction: int) -> sp.Expr:
    """The integrand by the distance from an end, with polynomials expanded so that roots cancel."""

    def expanded(part: sp.Expr) -> sp.Expr:
        return sp.expand(part) if sp.expand(part.xreplace({variable: sp.S.Zero})) == 0 else part

    shifted = body.xreplace({variable: end + direction * variable})
    return shifted.replace(
        lambda p: p.is_Add and p.has(variable) and p.is_polynomial(variable), expanded
    )


def _from_zero(body: sp.Expr, variable: sp.Symbol, length: arb, of: Encloser) -> arb:
    integrand = Integrand(body, variable, of)
    if integrand.complex(acb(_nearby(arb(0)))).is_finite():
        return integrand.integral(arb(0), length)
    width = sp.Dummy("width", positive=True)
    inverted = body.xreplace({variable: width / variable}) * width / variable**2
    return _from_one(inverted, variable, of.at({width: length}))


def _from_one(body: sp.Expr, variable: sp.Symbol, of: Encloser) -> arb:
    integrand = Integrand(body, variable, of)
    # Raises if the integrand is undefined on a whole stretch.
    integrand.real(_nearby(arb(2)))

    def tolerance(start: int) -> arb:
        step = 1 + start.bit_length() // _SAMPLES
        nodes = (arb(2) ** power for power in range(0, start.bit_length(), step))
        return max((integrand.size_at(x) * x).mid() for x in nodes) / 2**of.bits

    start, tail = cut_off(body, variable, 1, of, tolerance=tolerance, discrete=False)
    if not tail.is_finite():
        return UNKNOWN
    return integrand.integral(arb(1), arb(start), logarithmic=True) + tail
