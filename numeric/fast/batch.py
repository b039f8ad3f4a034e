"""Expressions with spectral nodes at a batch of points, with an estimate of each value's error."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import sympy as sp

from numeric.fast.arithmetic import EPSILON, UNKNOWN, Floats, Paired, Rounded
from numeric.fast.fixed_point import Equation, FloatRoot
from numeric.fast.formulas import Formulas
from numeric.fast.tables import TARGET, TRACE, NodeTable, table_of
from numeric.spectra.functions import mentions, outer_roots, with_roots
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum, TargetForm, at_eigenvalue

_NOTHING = Paired.of(UNKNOWN)


class Batch:
    """`size` points, at which symbols have `values` and `table(dimension)` gives the spectrum.

    `coarse` marks the points at which a table could not follow some summand.
    """

    def __init__(
        self, size: int, values: Mapping[sp.Symbol, Paired], table: Callable[[sp.Expr], NodeTable]
    ) -> None:
        self._size, self._values, self._table = size, values, table
        self._solutions: dict[EffectiveRidge, FloatRoot] = {}
        self._formulas = Formulas(Paired, self._leaf)
        self.coarse = np.zeros(size, dtype=bool)

    def __call__(self, expression: sp.Expr) -> Rounded:
        return self._spread(self._formulas(expression).rounded())

    def _spread(self, number: Rounded) -> Rounded:
        return Rounded(*(np.broadcast_to(a, self._size) for a in (number.value, number.error)))

    def _leaf(self, node: sp.Expr) -> Paired | None:
        if isinstance(node, EffectiveRidge):
            return Paired.of(self._solution(node).root)
        if isinstance(node, SpectralSum):
            return self._sum(node)
        return self._values.get(node)

    def _at_nodes(self, summand: sp.Expr, table: NodeTable) -> Rounded:
        def leaf(node: sp.Expr) -> Rounded | None:
            if mentions(node, EIGENVALUE):
                return table.nodes if node == EIGENVALUE else None
            constant = self._formulas(node).rounded()
            return Rounded(*(np.reshape(a, (-1, 1)) for a in (constant.value, constant.error)))

        return Formulas(Rounded, leaf)(summand)

    def _over_positive(self, summand: sp.Expr, table: NodeTable, row: int) -> Paired:
        total, coarse = table.total(self._at_nodes(summand, table), row)
        # A formula such as 2 + (-1)^k has no value between the integers, where a quadrature looks.
        has_gaps = np.isnan(table.eigenvalues + table.weights[:, row]).any(axis=-1)
        self.coarse |= has_gaps | (coarse & ~np.isnan(total.value))
        return Paired.of(total)

    def _sum(self, node: SpectralSum) -> Paired:
        row = TARGET if isinstance(node, TargetForm) else TRACE
        if row == TRACE and not mentions(node.summand, EIGENVALUE):
            return self._formulas(node.dimension) * self._formulas(node.summand)
        table = self._table(node.dimension)
        total = self._over_positive(node.summand, table, row)
        if row == TRACE:
            total = total.or_better(self._by_complement(node.summand, table, total))
        if (zeros := table.zero_weights[:, row]).any():
            at_zero = self._formulas(at_eigenvalue(node.summand, sp.S.Zero))
            weight = Paired.of(Rounded(zeros, zeros * 8 * EPSILON * (row == TARGET)))
            total = (total + weight * at_zero).where(zeros > 0, total)
        for root in outer_roots(node.summand):
            if node == root.degrees_of_freedom(root):
                total = total.or_better(self._solution(root).freedom)
        return total

    def _by_complement(self, summand: sp.Expr, table: NodeTable, direct: Paired) -> Paired:
        """A trace whose terms tend to a constant with the ridge, as that limit less the rest."""
        limit = with_roots(summand, dict.fromkeys(outer_roots(summand), sp.S.Zero))
        if mentions(limit, EIGENVALUE) or limit == 0:
            return _NOTHING
        whole = Paired.exactly(table.rank) * self._formulas(limit)
        if not (abs(whole.high - direct.high) < abs(direct.high)).any():
            return _NOTHING
        return whole - self._over_positive(_without_cancellation(limit - summand), table, TRACE)

    def _solution(self, node: EffectiveRidge) -> FloatRoot:
        if node not in self._solutions:
            self._solutions[node] = self._solve(node)
            self.coarse |= self._solutions[node].coarse
        return self._solutions[node]

    def _solve(self, node: EffectiveRidge) -> FloatRoot:
        lam, n, p, dimension, shape = node.args
        sizes = [self._formulas(size) for size in (n, p) if size is not sp.oo]
        if not sizes:
            return FloatRoot(root=Rounded.exactly(0), freedom=_NOTHING, coarse=False)
        gap = (sizes[0] - sizes[-1]).rounded()
        limit = sizes[0].where(gap.value <= 0, sizes[-1])
        table, values, rank = self._covariance(dimension, shape)
        excess = (limit - rank).rounded()
        unbounded = np.isinf(rank.high)
        return Equation(
            # Infinitely many samples outweigh any ridge.
            lam=self(sp.S.Zero if n is sp.oo else lam),
            limit=limit,
            excess=self._spread(
                Rounded(
                    np.where(unbounded, -np.inf, excess.value), np.where(unbounded, 0, excess.error)
                )
            ),
            width=sizes[1].rounded() if sizes[1:] else None,
            gap=Rounded(abs(gap.value), gap.error),
            table=table,
            values=values,
        ).solve()

    def _covariance(self, dimension: sp.Expr, shape: sp.Expr) -> tuple[NodeTable, Rounded, Paired]:
        """The table, the values of shape(Sigma) (nan unless positive), and its rank."""
        if mentions(shape, EIGENVALUE):
            table = self._table(dimension)
            rank = Paired.exactly(table.rank)
            if table.zero_weights[:, TRACE].any() and at_eigenvalue(shape, sp.S.Zero) != 0:
                rank = _NOTHING
        else:
            rank = self._formulas(dimension)
            table = _single_node(self(dimension).value)
        values = self._at_nodes(shape, table)
        positive = np.where((values.value > 0) & ~np.isnan(rank.high)[..., None], 1, np.nan)
        return table, Rounded(values.value * positive, values.error), rank


def _single_node(multiplicities: Floats) -> NodeTable:
    table = table_of(Rounded.exactly([1]), np.ones((2, 1)), 0)
    return replace(table, weights=table.weights * multiplicities[:, None, None])


@lru_cache(maxsize=256)
def _without_cancellation(difference: sp.Expr) -> sp.Expr:
    """1 - x^2/(x + k)^2 as k (2 x + k)/(x + k)^2."""
    stand_ins = {node: sp.Dummy() for node in difference.atoms(EffectiveRidge, SpectralSum)}
    above, below = difference.xreplace(stand_ins).as_numer_denom()
    return (above.expand() / below).xreplace({dummy: node for node, dummy in stand_ins.items()})
