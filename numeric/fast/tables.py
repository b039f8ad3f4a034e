"""A spectrum as a short table of weighted nodes, with which any smooth summand can be summed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from numeric.fast.arithmetic import EPSILON, Floats, Rounded
from numeric.spectra.spectrum import Array

# Nodes come in panels of Chebyshev points on [-1, 1], ends included.
PANEL = 16
POINTS = -np.cos(np.pi * np.arange(PANEL) / (PANEL - 1))
# Values at the points, times this, are the Chebyshev coefficients of their interpolant.
TO_COEFFICIENTS = np.linalg.inv(chebvander(POINTS, PANEL - 1)).T
# The last two coefficients stand for the ones that a panel leaves out.
LEFT_OUT = TO_COEFFICIENTS[:, -1] + TO_COEFFICIENTS[:, -2] / 8

TRACE, TARGET = 0, 1
TAIL_SPACING = 4
_NEGLIGIBLE_TAIL = 1e-200
_NEGLIGIBLE_SHARE = 1e-40


@dataclass(frozen=True, kw_only=True)
class NodeTable:
    """Positive nodes `eigenvalues`, with one row of `weights` for traces and one for the target.

    Every array has a first axis of length 1, or one entry for each point of a sweep. Within a
    panel, values times `checks` sum to the error of its rule. The errors of nodes and weights
    are relative. Zero eigenvalues are kept apart, as `zero_weights`. For d = oo the last three
    nodes lie `TAIL_SPACING` apart in log k, and `tail` holds the weight per unit of log k at each.
    """

    eigenvalues: Array  # (points, nodes)
    eigenvalue_errors: Array
    weight_errors: Array
    weights: Array  # (points, 2, nodes)
    checks: Array
    tail: Array  # (points, 2, 3)
    zero_weights: Array  # (points, 2)
    rank: Array  # (points,)

    @property
    def nodes(self) -> Rounded:
        return Rounded(self.eigenvalues, self.eigenvalues * self.eigenvalue_errors)

    def plain_total(self, values: Array, row: int) -> Floats:
        """The weighted sum of `values` at the positive nodes."""
        return (values * self.weights[:, row]).sum(axis=-1) + self._tail(values, row).value

    def total(self, terms: Rounded, row: int) -> tuple[Rounded, Floats]:
        """The weighted sum, and whether at each point the table is too coarse for the summand."""
        values = terms.value + np.zeros_like(self.eigenvalues)
        sizes = abs(self.weights[:, row])
        relative = 8 * EPSILON + (self.weight_errors if row == TARGET else 0)
        rounding = ((terms.error + relative * abs(values)) * sizes).sum(axis=-1)
        by_panel = (values * self.checks[:, row]).reshape(len(values), -1, PANEL).sum(axis=-1)
        truncation = abs(by_panel).sum(axis=-1)
        error = rounding + truncation + self._tail(values, row).error
        return Rounded(self.plain_total(values, row), error), ~(truncation <= 8 * rounding)

    def _tail(self, values: Array, row: int) -> Rounded:
        """Past the last node the terms follow a power of k, whose slope the last nodes give."""
        if not self.tail[:, row].any():
            return Rounded.exactly(0)
        first, second, last = (values[:, -3:] * self.tail[:, row]).T
        earlier, slope = np.log([first / second, second / last]) / TAIL_SPACING
        tail = np.where(slope > 0, last / slope, np.nan)
        error = abs(tail) * (abs(slope - earlier) + 64 * EPSILON) / slope
        # Eigenvalues that have underflowed are all held at one value, so they show no slope.
        underflowed = self.eigenvalue_errors[:, -1] >= 1
        share = abs(last / (values * self.weights[:, row]).sum(axis=-1))
        ended = (abs(last) < _NEGLIGIBLE_TAIL) | (underflowed & (share < _NEGLIGIBLE_SHARE))
        return Rounded(np.where(ended, 0, tail), np.where(ended, 0, error))


def table_of(
    eigenvalues: Rounded, weights: Array, weight_errors: Floats, checks: Array | None = None
) -> NodeTable:
    """The table of these nodes, padded to whole panels. `weights` has two rows."""
    values = eigenvalues.value
    zero = (values == 0) & (eigenvalues.error == 0)
    values = np.where(zero, 1, values)
    padding = -len(values) % PANEL

    def padded(array: Array, mode: str = "constant") -> Array:
        return _pad_front(array[None], padding, mode)

    return NodeTable(
        eigenvalues=padded(np.where(values > 0, values, np.nan), "edge"),
        eigenvalue_errors=padded(eigenvalues.error / values),
        weight_errors=padded(weight_errors + np.zeros(len(values))),
        weights=padded(weights * ~zero),
        checks=padded(np.zeros_like(weights) if checks is None else checks),
        tail=np.zeros((1, 2, 3)),
        zero_weights=weights[:, zero].sum(axis=-1)[None],
        rank=np.array([float((~zero).sum())]),
    )


_BY_NODE = ("eigenvalues", "eigenvalue_errors", "weight_errors", "weights", "checks")


def joined(parts: Sequence[NodeTable]) -> NodeTable:
    """One table for a spectrum that is given in parts."""
    columns = {}
    for field in fields(NodeTable):
        arrays = [getattr(part, field.name) for part in parts]
        by_node = field.name in _BY_NODE
        columns[field.name] = np.concatenate(arrays, axis=-1) if by_node else np.sum(arrays, axis=0)
    return NodeTable(**columns)


def stacked(tables: Sequence[NodeTable]) -> NodeTable:
    """One table whose first axis runs over the given ones."""
    longest = max(table.eigenvalues.shape[-1] for table in tables)
    columns = {}
    for field in fields(NodeTable):
        arrays = [getattr(table, field.name) for table in tables]
        if field.name in _BY_NODE:
            mode = "edge" if field.name == "eigenvalues" else "constant"
            arrays = [_pad_front(array, longest - array.shape[-1], mode) for array in arrays]
        columns[field.name] = np.concatenate(arrays)
    return NodeTable(**columns)


def _pad_front(array: Array, count: int, mode: str) -> Array:
    if count == 0:
        return array
    filler = array[..., :1] if mode == "edge" else np.zeros((*array.shape[:-1], 1))
    return np.concatenate([filler.repeat(count, axis=-1), array], axis=-1)
