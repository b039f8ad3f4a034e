"""What makes an expression smooth or continuous, which every argument by calculus needs."""

from collections.abc import Iterator

import sympy as sp

from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, Constraint

_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.atan, sp.sinh, sp.cosh, sp.tanh, sp.erf, sp.erfc)
_ON_POSITIVES = (sp.log, sp.gamma, sp.loggamma)


class _Irregular(Exception):
    pass


def regularity(
    expr: sp.Expr, variables: set[sp.Symbol], *, smooth: bool
) -> list[Constraint] | None:
    """Conditions for `expr` to be defined and smooth (or only continuous) in `variables`.

    None if it has a part, such as `floor`, for which none are known.

    >>> x = sp.Symbol("x", real=True)
    >>> [[str(c) for c in regularity(sp.sqrt(x), {x}, smooth=s)] for s in (True, False)]
    [['x > 0'], ['x >= 0']]
    """
    conditions: dict[Constraint, None] = {}
    waiting, seen = [expr], set()
    try:
        while waiting:
            node = waiting.pop()
            if node not in seen and node.free_symbols & variables:
                seen.add(node)
                conditions.update(dict.fromkeys(_own(node, NONZERO if smooth else NONNEGATIVE)))
                waiting += node.args
    except _Irregular:
        return None
    return list(conditions)


def _own(node: sp.Expr, edge: frozenset[int]) -> Iterator[Constraint]:
    """`edge` holds 0 if a point where the node is continuous, but not smooth, will do."""
    inside = POSITIVE | (edge & NONNEGATIVE)
    if node.is_Pow:
        base, exponent = node.args
        if not exponent.is_Integer:
            yield Constraint(base, inside if exponent.is_positive else POSITIVE)
        elif exponent < 0:
            yield Constraint(base, NONZERO)
    elif isinstance(node, _ON_POSITIVES):
        yield Constraint(node.args[0], POSITIVE)
    elif isinstance(node, sp.polygamma) and node.args[0].is_Integer:
        yield Constraint(node.args[1], POSITIVE)
    elif isinstance(node, sp.asin | sp.acos):
        yield Constraint(1 - node.args[0] ** 2, inside)
    elif isinstance(node, sp.tan):
        yield Constraint(sp.cos(node.args[0]), NONZERO)
    elif not (node.is_Symbol or node.is_Add or node.is_Mul or isinstance(node, _ENTIRE)):
        raise _Irregular
