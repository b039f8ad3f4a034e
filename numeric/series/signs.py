"""Signs and monotonicity that follow from the shape of an expression alone."""

from collections.abc import Mapping
from functools import lru_cache

import sympy as sp

from numeric.balls.balls import sign_of
from numeric.balls.enclosure import enclose
from symbolic.algebra.constraints import NEGATIVE, NONNEGATIVE, POSITIVE, Constraint, by_name
from symbolic.algebra.domain import Domain
from symbolic.algebra.signs import SignFinder

# The least value of each symbol that has one.
Floors = Mapping[sp.Symbol, sp.Expr]


def evident_sign(expression: sp.Expr, floors: Floors) -> int | None:
    """1 or -1 if the expression plainly has that sign wherever the symbols are above their floors.

    >>> x = sp.Symbol("x")
    >>> evident_sign(3 - x * sp.log(2), {x: sp.Integer(6)})
    -1
    """
    opaque = {node: _stand_in(node, floors) for node in expression.atoms(sp.Sum, sp.Subs)}
    plain = expression.xreplace(opaque)
    bounds = tuple((s, floors.get(s)) for s in by_name(plain.free_symbols))
    signs = _finder(bounds).signs(plain)
    return min(signs) if signs in (POSITIVE, NEGATIVE) else None


@lru_cache(maxsize=256)
def _finder(bounds: tuple[tuple[sp.Symbol, sp.Expr | None], ...]) -> SignFinder:
    above = (Constraint(symbol - low, NONNEGATIVE) for symbol, low in bounds if low is not None)
    return SignFinder(Domain.of((), dict(bounds)).where(*above))


def _stand_in(node: sp.Expr, floors: Floors) -> sp.Dummy:
    """A symbol with the sign of a node whose sign plain algebra would not find."""
    if isinstance(node, sp.Sum) and has_positive_terms(node, floors):
        return sp.Dummy(nonnegative=True)
    sign = None if node.free_symbols else sign_of(enclose(node, {}, bits=64))
    return sp.Dummy(positive=True) * sign if sign else sp.Dummy()


def has_positive_terms(series: sp.Sum, floors: Floors) -> bool:
    (index, low, _), *inner = series.limits
    plain = not inner and low.is_Integer
    return plain and evident_sign(series.function, {**floors, index: low}) == 1


def direction(node: sp.Expr, variable: sp.Symbol, floors: Floors) -> int | None:
    """1 if the expression plainly rises strictly with the variable, -1 if it falls strictly."""
    if node == variable:
        return 1
    moving = [part for part in node.args if variable in part.free_symbols]
    if isinstance(node, sp.Sum):
        return 1 if _gains_positive_terms(node, variable, floors) else None
    found = {direction(part, variable, floors) for part in moving}
    trend = found.pop() if len(found) == 1 else None
    if trend is None or isinstance(node, sp.Add | sp.exp):
        return trend
    if isinstance(node, sp.Mul):
        if len(moving) > 1 and any(evident_sign(part, floors) != 1 for part in moving):
            return None
        sign = evident_sign(sp.Mul(*(part for part in node.args if part not in moving)), floors)
        return sign and sign * trend
    if moving != [node.args[0]] or evident_sign(moving[0], floors) != 1:
        return None
    if isinstance(node, sp.Pow):
        sign = evident_sign(node.exp, floors)
        return sign and sign * trend
    return trend if isinstance(node, sp.log) else None


def _gains_positive_terms(series: sp.Sum, variable: sp.Symbol, floors: Floors) -> bool:
    """Whether each step of the variable adds one more positive term, and changes no other."""
    _, low, high = series.limits[0]
    return bool(
        variable.is_integer
        and variable in floors
        and variable not in series.function.free_symbols
        and (high - variable).is_Integer
        and has_positive_terms(series, floors)
        and high.xreplace(floors) >= low - 1
    )
