"""The points at which floats lose their digits, done again in ball arithmetic."""

import math

import sympy as sp
from flint import arb, ctx

from numeric.balls.enclosure import Encloser, Rules, Undefined, Unsupported
from numeric.spectra.spectrum import Setting
from symbolic.core.errors import InputError
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Point
from symbolic.matrices.spectral import EffectiveRidge

_PRECISIONS = (128, 320, 800)
_WANTED_BITS = 45
# A value that the last precision cannot tell from 0 is reported as 0, if it is below this.
_ZERO = arb(2) ** -500
# At the threshold, the values at these two ridges show the limit from above.
_TINY_RIDGES = (sp.Rational(1, 10**60), sp.Rational(1, 10**120))
_CLEAR_TREND = 1e6


def certified_float(expression: sp.Expr, point: Point, rules: Rules) -> float:
    """The value as a float, or nan. Where lam = 0 divides by zero it is the limit, perhaps inf."""
    value = _value(expression, point, rules)
    if not math.isnan(value):
        return value
    with ctx.workprec(_PRECISIONS[0]):
        of = Encloser(point, bits=_PRECISIONS[0], rules=rules)
        ridges = {root.args[0] for root in expression.atoms(EffectiveRidge)}
        vanishing = {ridge for ridge in ridges if _is_zero(ridge, of)}
    if not vanishing:
        return value
    return _limit(*(_value(_lifted(expression, vanishing, t), point, rules) for t in _TINY_RIDGES))


def without_infinities(expression: sp.Expr, setting: Setting) -> sp.Expr:
    """Infinite sizes go into the expression, where 1/oo becomes 0."""
    return expression.xreplace({s: value for s, value in setting.values.items() if value is sp.oo})


def _is_zero(ridge: sp.Expr, of: Encloser) -> bool:
    try:
        return bool(of.sharp(ridge).is_zero())
    except Undefined:
        return False


def _value(expression: sp.Expr, point: Point, rules: Rules) -> float:
    for bits in _PRECISIONS:
        try:
            with ctx.workprec(bits):
                ball = Encloser(point, bits=bits, rules=rules)(expression)
        except Undefined:
            return math.nan
        except Unsupported as error:
            raise InputError(
                f"A quantity cannot be evaluated: {error}.",
                "Give every symbol a value, and use a formula without random matrices.",
            ) from None
        if ball.is_finite() and ball.rel_accuracy_bits() >= _WANTED_BITS:
            return float(ball)
    return 0.0 if abs(ball) < _ZERO else math.nan


def _lifted(expression: sp.Expr, vanishing: set[sp.Expr], ridge: sp.Expr) -> sp.Expr:
    moved = expression.xreplace({symbol: ridge for symbol in vanishing if symbol.is_Symbol})
    return rewrite_nodes(
        moved,
        EffectiveRidge,
        lambda root: root.func(ridge, *root.args[1:]) if root.args[0] in vanishing else root,
    )


def _limit(near: float, nearer: float) -> float:
    if math.isclose(near, nearer, rel_tol=1e-13):
        return nearer
    if abs(nearer) > _CLEAR_TREND * abs(near):
        return math.copysign(math.inf, nearer)
    return 0.0 if abs(nearer) * _CLEAR_TREND < abs(near) else math.nan
