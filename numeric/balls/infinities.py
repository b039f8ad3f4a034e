"""Whether an expression is infinite at a point."""

import math

import sympy as sp

from numeric.balls.balls import sign_of
from numeric.balls.enclosure import Divergent, Encloser, Undefined
from symbolic.core.divergence import TOTALS
from symbolic.core.evident import may_be_infinite
from symbolic.core.relations import INFINITE


def infinite_sign(node: sp.Expr, of: Encloser) -> int | None:
    """1 for oo, -1 for -oo, 0 if it is finite; None if that is not certain."""
    if (value := of.point.get(node, node)) is sp.oo or value is -sp.oo:
        return INFINITE[value]
    if may_be_infinite(node) and (sign := _from_parts(node, of)):
        return sign
    try:
        return 0 if of(node).is_finite() else None
    except Divergent as error:
        if error.sign and isinstance(node, TOTALS) and error.total == node:
            return error.sign
        raise


def _from_parts(node: sp.Expr, of: Encloser) -> int | None:
    if isinstance(node, sp.Piecewise):
        for value, condition in node.args:
            if (holds := of.holds(condition)) is not False:
                return of.infinite_sign(value) if holds else None
    if isinstance(node, sp.Abs):
        return 1 if of.infinite_sign(node.args[0]) else None
    if not isinstance(node, sp.Add | sp.Mul | sp.Min | sp.Max):
        return None
    parts = [of.infinite_sign(part) for part in node.args]
    if None in parts or not any(parts):
        return None
    if isinstance(node, sp.Min | sp.Max):
        return int(node.func(*parts))
    if node.is_Add:
        if {-1, 1} <= set(parts):
            raise Undefined("oo - oo")
        return next(filter(None, parts))
    signs = [s or sign_of(of.sharp(part)) for s, part in zip(parts, node.args, strict=True)]
    if 0 in signs:
        raise Undefined("0 times oo")
    return None if None in signs else math.prod(filter(None, signs))
