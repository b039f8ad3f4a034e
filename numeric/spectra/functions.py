"""A formula in one variable, compiled for real balls, complex balls, power series and envelopes."""

from collections.abc import Callable
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any

import sympy as sp
from flint import acb, arb, arb_series

from numeric.balls.enclosure import Encloser, Unsupported
from numeric.spectra.envelopes import TailBound
from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.nodes import with_nodes
from symbolic.matrices.filters import Repeated
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum

# Maps an arb, acb, arb_series or TailBound to the same kind, or to an arb if it is constant.
# A finite result for a complex argument certifies that the function is analytic there.
BallFunction = Callable[[Any], Any]


class NotAnalytic(Unsupported):
    """The formula cannot be continued off the real axis here; it can still be tabulated."""


@lru_cache(maxsize=1 << 14)
def mentions(node: sp.Basic, variable: sp.Symbol) -> bool:
    """Whether `variable` is free in `node`. Unlike `free_symbols`, it visits shared parts once."""
    if variable == EIGENVALUE and isinstance(node, EigenvalueBinder):
        return False
    return node == variable or any(mentions(part, variable) for part in node.args)


@lru_cache(maxsize=1 << 10)
def outer_roots(summand: sp.Basic) -> frozenset[EffectiveRidge]:
    """The fixed points in a summand, but not those within a nested sum or fixed point."""
    if isinstance(summand, EffectiveRidge):
        return frozenset([summand])
    if isinstance(summand, SpectralSum):
        return frozenset()
    return frozenset().union(*map(outer_roots, summand.args))


def with_roots(summand: sp.Expr, roots: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """The summand with values for its outer fixed points."""
    shielded = {node: node for node in summand.atoms(SpectralSum, EffectiveRidge)}
    return summand.xreplace(shielded | roots)


def exact_values(of: Encloser) -> dict[sp.Symbol, sp.Expr]:
    """The symbols that the point fixes exactly, not by a ball."""
    return {symbol: value for symbol, value in of.point.items() if isinstance(value, sp.Basic)}


def compile_function(formula: sp.Expr, variable: sp.Symbol, of: Encloser) -> BallFunction:
    """`formula` as a function of `variable`. Its other parts are enclosed once, by `of`."""
    if not mentions(formula, variable):
        constant = of(formula)
        return lambda _: constant
    if formula == variable:
        return lambda value: value
    if isinstance(formula, sp.Pow | Repeated) and not mentions(formula.args[1], variable):
        return _power(compile_function(formula.args[0], variable, of), formula.args[1], of)
    if formula.is_Pow and not mentions(formula.base, variable) and of(formula.base) > 0:
        exponent, scale = compile_function(formula.exp, variable, of), of(formula.base).log()
        return lambda value: (exponent(value) * scale).exp()
    combine = _OPERATIONS.get(type(formula))
    if combine is None:
        return real_function(formula, variable, of)
    parts = [compile_function(part, variable, of) for part in formula.args]
    if len(parts) == 1:
        return lambda value: combine(parts[0](value))
    return reduce(lambda f, g: lambda value: combine(f(value), g(value)), parts)


def real_function(formula: sp.Expr, variable: sp.Symbol, of: Encloser) -> BallFunction:
    """The slow route, for any formula. It takes real values only, and may raise `Undefined`."""
    stand_ins = {node: sp.Dummy() for node in formula.atoms(EigenvalueBinder)}
    plain = formula.xreplace(stand_ins)
    known = {dummy: of(node) for node, dummy in stand_ins.items()}

    def function(value: Any) -> arb:
        if not isinstance(value, arb | sp.Expr):
            raise NotAnalytic
        return of.at({**known, variable: value})(plain)

    return function


def _power(base: BallFunction, exponent: sp.Expr, of: Encloser) -> BallFunction:
    exact = exponent if exponent.is_Rational else exponent.xreplace(exact_values(of))
    if exact.is_Integer:
        whole = int(exact)
        return lambda value: _whole_power(base(value), whole)
    ball, known = of(exponent), exact if exact.is_number else None

    def function(value: Any) -> Any:
        number = base(value)
        if isinstance(number, TailBound):
            return number.raised(known, ball)
        if isinstance(number, arb_series):
            return (number.log() * ball).exp()
        return number.pow(ball, analytic=True) if isinstance(number, acb) else number**ball

    return function


def _whole_power(number: Any, exponent: int) -> Any:
    if exponent < 0:
        # Inverting first keeps a wide box away from zero.
        return _whole_power(1 / number, -exponent)
    if exponent <= 1:
        return number if exponent else arb(1)
    half = _whole_power(number, exponent // 2)
    return half * half * number if exponent % 2 else half * half


def _log(number: Any) -> Any:
    return number.log(analytic=True) if isinstance(number, acb) else number.log()


def _larger(first: Any, second: Any) -> Any:
    """Away from a kink, the maximum continues as the branch that is the larger one."""
    gap = first + -1 * second
    if isinstance(gap, arb):
        return first.max(second) if gap.is_finite() else gap
    if isinstance(gap, arb_series):
        gap = gap[0]
    leading = gap.ball if isinstance(gap, TailBound) else gap
    if leading.is_finite() and not leading.real.contains(0):
        return first if leading.real > 0 else second
    return (first + second) * arb.nan()


_OPERATIONS: dict[type, Callable[..., Any]] = with_nodes(
    {
        sp.Add: add,
        sp.Mul: mul,
        sp.exp: lambda number: number.exp(),
        sp.log: _log,
        sp.Max: _larger,
        sp.Min: lambda first, second: -1 * _larger(-1 * first, -1 * second),
        sp.Abs: lambda number: _larger(number, -1 * number),
    }
)
