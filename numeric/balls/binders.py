"""Enclosures of `Sum`, `Product` and `Integral` nodes."""

import math

import sympy as sp
from flint import arb, ctx

from numeric.balls import balls
from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Divergent, Encloser
from numeric.balls.quadrature import integrate
from numeric.balls.sums import DIRECT_TERMS, finite_sum, infinite_sum

# Limits beyond 2^this are not summed to.
_LARGEST_LIMIT_BITS = 4096
_LEADING_FACTORS = 100


def enclose_binder(node: sp.Expr, of: Encloser) -> arb:
    try:
        return _over_range(node, of)
    except Divergent as error:
        error.total = error.total or node
        raise


def _over_range(node: sp.Expr, of: Encloser) -> arb:
    *inner, (variable, low, high) = node.limits
    body = node.func(node.function, *inner) if inner else node.function
    low, high = (_infinite_or_same(end, of) for end in (low, high))
    # Far out, and near a singular end, terms cancel; the goal stays at `of.bits`.
    with ctx.workprec(2 * of.bits + 32):
        of = of.at({})
        if isinstance(node, sp.Integral):
            return integrate(body, variable, low, high, of)
        if low is -sp.oo:
            mirrored = body.xreplace({variable: -variable})
            if high is not sp.oo:
                return of(node.func(mirrored, (variable, -high, sp.oo)))
            halves = node.func(body, (variable, 0, high)), node.func(mirrored, (variable, 1, high))
            return of(sp.Add(*halves) if isinstance(node, sp.Sum) else sp.Mul(*halves))
        first = _whole(of.sharp(low).ceil())
        last = None if high is sp.oo else _whole(of.sharp(high).floor())
        if first is None or (last is None and high is not sp.oo):
            return UNKNOWN
        combine = _sum if isinstance(node, sp.Sum) else _product
        return combine(body, variable, first, last, of)


def _infinite_or_same(end: sp.Expr, of: Encloser) -> sp.Expr:
    return sp.oo if of.point.get(end) is sp.oo else end


def _whole(ball: arb) -> int | None:
    return (
        int(ball.unique_fmpz())
        if ball.is_integer() and abs(ball) < 2**_LARGEST_LIMIT_BITS
        else None
    )


def _sum(term: sp.Expr, index: sp.Symbol, first: int, last: int | None, of: Encloser) -> arb:
    if last is None:
        return infinite_sum(term, index, first, of)
    return finite_sum(term, index, first, last, of)


def _product(factor: sp.Expr, index: sp.Symbol, first: int, last: int | None, of: Encloser) -> arb:
    """The first factors directly, whatever their signs; the rest through their logarithms."""
    short = last is not None and last - first < DIRECT_TERMS
    stop = last + 1 if last is not None and short else first + _LEADING_FACTORS
    factors = (of.at({index: k}).sharp(factor) for k in range(first, stop))
    head = math.prod(factors, start=arb(1))
    if short:
        return head
    try:
        return head * balls.exp(_sum(sp.log(factor), index, stop, last, of))
    except Divergent as error:
        if error.total is not None:
            raise
        if error.sign < 0 or head.is_zero():
            return arb(0) if head.is_finite() and error.sign else UNKNOWN
        if sign := balls.sign_of(head):
            raise Divergent("a divergent product", sign * error.sign) from None
    except ArithmeticError:
        pass  # A factor is not positive, which says nothing about the product.
    return UNKNOWN
