"""Sums over a spectrum and the fixed point of ridge regression, as sympy nodes.

They let a formula be written, differentiated and printed once for every spectrum.
"""

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder, EigenvalueSum
from symbolic.core.errors import InputError
from symbolic.core.relations import relation


def _refuse_dimension(dimension: sp.Expr, symbol: sp.Symbol) -> None:
    if dimension.has(symbol):
        raise InputError(
            f"A sum over a spectrum has no derivative in its length, {dimension}.",
            f"Compare two lengths with at(..., {symbol}, {symbol} + 1), or use model isotropic.",
        )


class SpectralSum(EigenvalueSum):
    """A weighted sum of `summand`, an expression in `EIGENVALUE`, over `dimension` eigenvalues."""

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, summand: sp.Expr, dimension: sp.Expr) -> sp.Expr:
        return sp.S.Zero if summand == 0 else super().__new__(cls, sp.S(summand), sp.S(dimension))

    @property
    def dimension(self) -> sp.Expr:
        return self.args[1]

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        _refuse_dimension(self.dimension, symbol)
        return self.linear(self.summand.diff(symbol), self.dimension)

    @classmethod
    def linear(cls, summand: sp.Expr, dimension: sp.Expr) -> sp.Expr:
        """The sum, split over terms, with factors free of the eigenvalue taken outside."""
        total = sp.S.Zero
        for term in sp.Add.make_args(summand):
            factors = sp.Mul.make_args(term)
            inside = sp.Mul(*(f for f in factors if EIGENVALUE in f.free_symbols))
            outside = sp.Mul(*(f for f in factors if EIGENVALUE not in f.free_symbols))
            total += outside * (cls.linear if inside.is_Add else cls)(inside, dimension)
        return total


class SpectralTrace(SpectralSum):
    """tr f(Sigma): every eigenvalue has weight 1."""


class OverTarget(EigenvalueBinder):
    """A node whose value depends on the target's coefficients."""


class TargetForm(SpectralSum, OverTarget):
    """<beta, f(Sigma) beta>: each eigenvalue has the square of the target's coefficient."""


class EffectiveRidge(EigenvalueBinder):
    """`EffectiveRidge(lam, n, p, d, shape)`: the root k of lam = k (n - df)(1 - df/p).

    Here df = tr(A (A + k)^-1) and A = shape(Sigma), on the branch df <= min(n, p). There the
    right side increases from 0 to infinity, so the root is unique. At lam = 0 it is the limit
    from above, which is 0 unless A has more than min(n, p) positive eigenvalues.
    Ridge regression's kappa has p = oo; the isotropic case has shape 1. With p = oo the branch goes
    on to a negative lam, for as long as n > df2: that is above minus the `SpectrumEdge`.
    """

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(
        cls, lam: sp.Expr, n: sp.Expr, p: sp.Expr, d: sp.Expr, shape: sp.Expr = EIGENVALUE
    ) -> sp.Expr:
        return super().__new__(cls, *(sp.S(part) for part in (lam, n, p, d, shape)))

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None

    def _eval_is_nonnegative(self) -> bool | None:
        return None if self.args[0].is_negative else True

    def within_edge(self) -> sp.Basic:
        """The condition on a negative lam under which the root exists."""
        lam, n, p, d, shape = self.args
        if p is not sp.oo:
            return sp.false
        is_flat = EIGENVALUE not in shape.free_symbols
        edge = shape * (sp.sqrt(n) - sp.sqrt(d)) ** 2 if is_flat else SpectrumEdge(n, d, shape)
        return relation(lam, ">", -edge)

    def degrees_of_freedom(self, root: sp.Expr) -> sp.Expr:
        dimension, shape = self.args[3:]
        if EIGENVALUE in shape.free_symbols:
            return SpectralTrace(shape / (shape + root), dimension)
        return dimension * shape / (shape + root)

    def penalty(self, root: sp.Expr) -> sp.Expr:
        """The lam at which the fixed point would be `root`."""
        n, p = self.args[1:3]
        freedom = self.degrees_of_freedom(root)
        return root * (n - freedom) * (1 if p is sp.oo else 1 - freedom / p)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        root = sp.Dummy("root", positive=True)
        residual = self.penalty(root) - self.args[0]
        return (-residual.diff(symbol) / residual.diff(root)).xreplace({root: self})


class SpectrumEdge(EigenvalueBinder):
    """`SpectrumEdge(n, d, shape)`: where the positive eigenvalues of X'X begin, in the limit."""

    is_commutative = True
    is_nonnegative = True
    is_number = False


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

    def degrees_of_freedom(self, root: sp.Expr) -> sp.Expr:
        freedom, bound = self.args[2:]
        shields = {node: node for node in freedom.atoms(FixedPoint) if node.args[3] == bound}
        return freedom.xreplace({**shields, bound: root})

    def penalty(self, root: sp.Expr) -> sp.Expr:
        """The ridge at which the fixed point would be `root`."""
        return root * (self.args[1] - self.degrees_of_freedom(root))

    _eval_is_positive = EffectiveRidge._eval_is_positive
    _eval_derivative = EffectiveRidge._eval_derivative


ROOTS = (EffectiveRidge, FixedPoint)


def at_eigenvalue(summand: sp.Expr, value: sp.Expr) -> sp.Expr:
    """The summand at one eigenvalue. Nested sums and fixed points keep their own."""
    shielded = {node: node for node in summand.atoms(EigenvalueBinder)}
    return summand.xreplace({**shielded, EIGENVALUE: value})
