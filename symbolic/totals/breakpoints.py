"""The points at which an expression may stop being smooth."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import sympy as sp


def switches(expression: sp.Expr) -> Iterator[sp.Expr]:
    """The quantities whose sign selects a branch of abs, sign, min, max or cases."""
    for node in sp.preorder_traversal(expression):
        if isinstance(node, sp.Abs | sp.sign | sp.Heaviside):
            yield node.args[0]
        elif isinstance(node, sp.Max | sp.Min):
            yield from (a - b for a, b in combinations(node.args, 2))
        elif isinstance(node, sp.Rel):
            yield node.lhs - node.rhs


def real_roots(quantity: sp.Expr, variable: sp.Symbol) -> Iterator[sp.Expr]:
    """Roots of the linear and quadratic factors. For some parameters they may not be real."""
    for factor in sp.Mul.make_args(sp.factor_terms(quantity)):
        base = factor.as_base_exp()[0]
        polynomial = base.as_poly(variable) if base.has(variable) else None
        if polynomial is not None and polynomial.degree() <= 2:
            yield from (root for root in sp.roots(polynomial) if not root.has(sp.I))


@lru_cache(maxsize=128)
def breakpoints(expression: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, ...]:
    """Kinks, poles and branch points that are easy to find. There may be others.

    >>> x = sp.Symbol("x", real=True)
    >>> breakpoints(sp.Max(x, 1) / (x - 3), x)
    (1, 3)
    """
    powers = expression.atoms(sp.Pow)
    quantities = {
        *switches(expression),
        *(power.base for power in powers if not (power.exp.is_Integer and power.exp > 0)),
        *(logarithm.args[0] for logarithm in expression.atoms(sp.log)),
    }
    found = {root for quantity in quantities for root in real_roots(quantity, variable)}
    outer = (root for root in found if root.free_symbols <= expression.free_symbols)
    return tuple(sorted(outer, key=sp.default_sort_key))
