"""The fixed point of a resolvent, when it is more than ridge regression's kappa."""

import sympy as sp

from symbolic.algebra.polynomials import factored
from symbolic.matrices.spectral import EffectiveRidge


class FixedPoint(sp.Expr):
    """`FixedPoint(ridge, size, freedom, k)`: the root k of ridge = k (size - freedom).

    `freedom` is tr(A (A + k)^-1) for a positive matrix A, or the equivalent of that, which may
    hold fixed points of its own. It decreases in k, so size - freedom - ridge/k increases and
    the root is unique. At ridge 0 it is the limit from above. The symbol k is bound.
    """

    is_commutative = True
    is_nonnegative = True
    is_number = False

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(sp.Tuple(*self.args).free_symbols) - {self.args[3]}

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None

    def degrees_of_freedom(self, root: sp.Expr) -> sp.Expr:
        freedom, bound = self.args[2:]
        shields = {node: node for node in freedom.atoms(FixedPoint) if node.args[3] == bound}
        return freedom.xreplace({**shields, bound: root})

    def penalty(self, root: sp.Expr) -> sp.Expr:
        """The ridge at which the fixed point would be `root`."""
        return root * (self.args[1] - self.degrees_of_freedom(root))

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        root = sp.Dummy("root", positive=True)
        residual = self.penalty(root) - self.args[0]
        return (-residual.diff(symbol) / residual.diff(root)).xreplace({root: self})


ROOTS = (EffectiveRidge, FixedPoint)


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
