"""Deciding that a constant is exactly zero, which a ball alone never shows."""

import math

import sympy as sp
from flint import arb

from numeric.balls.enclosure import Encloser
from symbolic.core.alarm import attempt

_REWRITE_SECONDS = 0.3
_LARGEST_ARGUMENT = 10**4


class _NotAlgebraic(Exception):
    pass


class _Separation:
    """The bound of Burnikel, Funke, Mehlhorn, Schirra and Schmitt for expressions in radicals.

    Such a number is a quotient of algebraic integers whose conjugates are at most u and l in
    size. Unless it is zero, it is at least 1/(l u^(D - 1)), with D the product of the indices
    of its radicals.
    """

    def __init__(self, of: Encloser) -> None:
        self._of = of
        self._known: dict[sp.Basic, tuple[arb, arb]] = {}
        self._radicals: set[tuple[sp.Expr, int]] = set()

    def smallest_nonzero(self, node: sp.Expr) -> arb:
        upper, lower = self._sizes(node)
        degree = math.prod(index for _, index in self._radicals)
        return 1 / (lower * upper.max(1) ** (degree - 1))

    def _sizes(self, node: sp.Expr) -> tuple[arb, arb]:
        if node not in self._known:
            self._known[node] = self._compute(node)
        return self._known[node]

    def _compute(self, node: sp.Expr) -> tuple[arb, arb]:
        if (exact := self._of.rational(node)) is not None:
            return arb(abs(exact.p)), arb(exact.q)
        if isinstance(value := self._of.point.get(node), sp.Basic):
            return self._sizes(value)
        if isinstance(node, sp.CRootOf):
            # Times the leading coefficient it is an algebraic integer; Cauchy bounds its size.
            leading, *others = (abs(int(c)) for c in node.poly.all_coeffs())
            self._radicals.add((node, len(others)))
            return arb(leading + max(others)), arb(leading)
        if isinstance(node, sp.Abs):
            return self._sizes(node.args[0])
        if node.is_Pow and (exponent := self._of.rational(node.exp)) is not None:
            upper, lower = self._sizes(node.base)
            if (index := int(exponent.q)) > 1:
                self._radicals.add((node.base, index))
                upper = (upper * lower ** (index - 1)) ** (arb(1) / index)
            count = abs(int(exponent.p))
            return (upper**count, lower**count) if exponent > 0 else (lower**count, upper**count)
        if not (node.is_Add or node.is_Mul):
            raise _NotAlgebraic
        upper, lower = self._sizes(node.args[0])
        for top, bottom in map(self._sizes, node.args[1:]):
            upper = upper * bottom + top * lower if node.is_Add else upper * top
            lower *= bottom
        return upper, lower


def separated_to_zero(node: sp.Expr, of: Encloser) -> bool:
    """Whether an expression in radicals is smaller than any such number but zero can be."""
    try:
        return bool(of(node).abs_upper() < _Separation(of).smallest_nonzero(node))
    except _NotAlgebraic:
        return False


def rewrites_to_zero(node: sp.Expr, of: Encloser) -> bool:
    """Whether identities such as log(4) = 2 log(2) and gamma(1/2)^2 = pi reduce it to zero."""
    values = {symbol: of.point.get(symbol) for symbol in node.free_symbols}
    if not all(isinstance(value, sp.Basic) for value in values.values()):
        return False
    if node.has(sp.Sum, sp.Product, sp.Integral, *of.rules) or _would_grow(node, of):
        return False

    def reduced() -> sp.Expr:
        constant = sp.expand_log(node.xreplace(values), factor=True)
        return sp.expand(sp.expand_func(constant.replace(sp.log, _log_by_primes)))

    return bool(attempt(reduced, _REWRITE_SECONDS) == 0)


def _would_grow(node: sp.Expr, of: Encloser) -> bool:
    """Whether sympy would compute a huge integer, which no alarm interrupts."""
    counts = [power.exp for power in node.atoms(sp.Pow)]
    growing = node.atoms(sp.gamma, sp.factorial, sp.binomial, sp.zeta, sp.harmonic, sp.polygamma)
    counts += [argument for call in growing for argument in call.args]
    return not all(abs(of(count)) < _LARGEST_ARGUMENT for count in counts)


def _log_by_primes(argument: sp.Expr) -> sp.Expr:
    if not (argument.is_Rational and argument > 0):
        return sp.log(argument)
    factors = sp.factorrat(argument, limit=1000)
    return sp.Add(*(count * sp.log(prime) for prime, count in factors.items()))
