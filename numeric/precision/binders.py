"""Enclosures of sums, products and integrals."""

import math

import sympy as sp
from flint import arb

from numeric.precision.balls import UNKNOWN
from numeric.precision.enclosure import Encloser


def enclose_binder(node: sp.Expr, of: Encloser) -> arb:
    index, low, high = node.limits[0]
    if isinstance(node, sp.Integral) or len(node.limits) > 1 or not of(high - low) < 5000:
        return UNKNOWN
    first, last = of.sharp(low).ceil().unique_fmpz(), of.sharp(high).floor().unique_fmpz()
    if first is None or last is None:
        return UNKNOWN
    terms = [of.at({index: k})(node.function) for k in range(int(first), int(last) + 1)]
    return sum(terms, arb(0)) if isinstance(node, sp.Sum) else math.prod(terms, start=arb(1))
