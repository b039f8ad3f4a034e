"""The fixed point of a resolvent, when it is more than ridge regression's kappa."""

import sympy as sp

from symbolic.algebra.polynomials import factored
from symbolic.matrices.spectral import EffectiveRidge, FixedPoint


def fixed_point(ridge: sp.Expr, size: sp.Expr, freedom: sp.Expr, unknown: sp.Symbol) -> sp.Expr:
    """The root of ridge = unknown (size - freedom).

    The bound symbol is named after the depth of nesting, so that equal roots are equal nodes.
    """
    depth = len({node.args[3] for node in freedom.atoms(FixedPoint) if node.has(unknown)})
    bound = sp.Symbol(f"_k{depth}", positive=True)
    return FixedPoint(ridge, size, freedom.xreplace({unknown: bound}), bound)


def join_chains(expression: sp.Expr) -> sp.Expr:
    """Write two fixed points that share their degrees of freedom as one.

    Random features give lam = k (n - df) and c k = nu (p - df), with df at nu. So nu is the
    root of c lam / p = nu (n - df)(1 - df/p), and k follows from it.
    """
    joined: dict[sp.Expr, sp.Expr] = {}
    for node in expression.atoms(FixedPoint):
        ridge, size, freedom, unknown = node.args
        for inner in freedom.atoms(EffectiveRidge):
            inner_ridge, width, no_width, dimension, shape = inner.args
            rate = factored(inner_ridge / unknown)
            if no_width is not sp.oo or sp.Tuple(rate, shape).has(unknown):
                continue
            if factored(freedom - inner.degrees_of_freedom(inner)) == 0:
                root = EffectiveRidge(ridge * rate / width, size, width, dimension, shape)
                joined[inner.xreplace({unknown: node})] = root
                joined[node] = root * (width - root.degrees_of_freedom(root)) / rate
    return expression.xreplace(joined)
