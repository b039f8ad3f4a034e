"""The table of a spectrum given by a smooth formula, without visiting its d terms.

After the first few hundred terms the sum is an integral in log k, by Clenshaw-Curtis panels,
plus Gregory's corrections at its ends. So d = 10^9 and d = oo cost no more than d = 10^4.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from numeric.fast.arithmetic import EPSILON, Rounded
from numeric.fast.compression import relative_error, uncompressed
from numeric.fast.tables import (
    LEFT_OUT,
    PANEL,
    POINTS,
    TAIL_SPACING,
    TO_COEFFICIENTS,
    NodeTable,
    joined,
    table_of,
)
from numeric.spectra.spectrum import Array

# Eigenvalues and squared coefficients at real indices.
Terms = Callable[[Array], tuple[Rounded, Rounded]]

_HEAD = 15 * PANEL
_DIFFERENCES = 10
# Panels follow the eigenvalues down to exp(-_DEPTH) of the largest. A ridge smaller still shows
# in the panels' checks, and goes to the certified route.
_DEPTH = 140
# An infinite spectrum is cut off between these values of log k. By the first, a shift of the
# index no longer shows in a float.
_FIRST_CUT, _LAST_CUT = 48, 160
_MAX_PANELS = 2000
_STEPS: Array = np.arange(PANEL, dtype=float)
_INTEGRALS = np.array([0 if j % 2 else 2 / (1 - j * j) for j in range(PANEL)])


def integrated(terms: Terms, count: int | None) -> NodeTable:
    """The table of `count` terms, or of infinitely many if that is None."""
    head = uncompressed(*terms(np.arange(1.0, _HEAD + 1)))
    start = _HEAD + 1.0
    end = _cut(terms) if count is None else math.log(count)
    edges = _refined(terms, _refined(terms, _unit_steps(math.log(start), end)))
    centres, radii = (edges[1:] + edges[:-1])[:, None] / 2, np.diff(edges)[:, None] / 2
    indices = np.exp(centres + radii * POINTS)
    scale = radii * indices
    parts = [
        head,
        _weighted(terms, start + _STEPS, *_gregory_rule()),
        _weighted(terms, indices, scale * (TO_COEFFICIENTS @ _INTEGRALS), 2 * scale * LEFT_OUT),
        _tail(terms, end)
        if count is None
        else _weighted(terms, float(count) - _STEPS, *_gregory_rule()),
    ]
    rank = np.inf if count is None else float(count - _HEAD)
    return replace(joined(parts), rank=head.rank + rank)


def _unit_steps(start: float, end: float) -> Array:
    return np.linspace(start, end, math.ceil(end - start) + 1)


def _depths(values: Array) -> Array:
    """Logarithms below the largest value, as far down as they matter."""
    depths: Array = np.log(values / np.fmax.reduce(values)).clip(-_DEPTH, 0)
    return np.nan_to_num(depths, nan=-_DEPTH)


def _cut(terms: Terms) -> float:
    log_indices = np.arange(_LAST_CUT + 1.0)
    deep = _depths(terms(np.exp(log_indices))[0].value) <= -_DEPTH
    return float(max(_FIRST_CUT, deep.argmax() if deep.any() else _LAST_CUT))


def _refined(terms: Terms, edges: Array) -> Array:
    """Edges between which the eigenvalue changes e-fold at most, and the weight e^2-fold."""
    eigenvalues, weights = (_depths(part.value) for part in terms(np.exp(edges)))
    change = np.maximum(abs(np.diff(eigenvalues)), abs(np.diff(weights + edges)) / 2)
    pieces = np.ceil(change - 1e-6).clip(1).astype(int)
    if pieces.sum() > _MAX_PANELS:
        return edges
    places = np.concatenate([[0], pieces.cumsum()])
    return np.asarray(np.interp(np.arange(places[-1] + 1), places, edges))


def _weighted(terms: Terms, indices: Array, rule: Array, check: Array) -> NodeTable:
    eigenvalues, weights = terms(indices.ravel())
    rows = np.stack([np.ones_like(weights.value), weights.value])
    # An index exp(u) inherits the rounding of u.
    drift = EPSILON * np.log(indices.ravel())
    # The rule needs every node of its panel, so a zero eigenvalue here is not set apart.
    nodes = Rounded(
        np.where(eigenvalues.value == 0, np.nan, eigenvalues.value),
        eigenvalues.error + drift * eigenvalues.value,
    )
    errors = relative_error(weights) + drift
    return table_of(nodes, rows * rule.ravel(), errors, checks=rows * check.ravel())


def _tail(terms: Terms, end: float) -> NodeTable:
    indices = np.exp(end - TAIL_SPACING * _STEPS[::-1].clip(max=2))
    densities = _weighted(terms, indices, indices, np.zeros(PANEL))
    return replace(densities, weights=0 * densities.weights, tail=densities.weights[..., -3:])


@cache
def _gregory_rule() -> tuple[Array, Array]:
    """Weights on the terms from an end inwards that give sum less integral, and their check.

    The sum exceeds the integral by 1/log(1 + D) - 1/D, where D is the forward difference.
    """
    series = [Fraction(1)]
    for j in range(1, _DIFFERENCES + 2):
        series.append(
            -sum((series[j - i] * (-1) ** i / (i + 1) for i in range(1, j + 1)), Fraction())
        )
    differences = np.array(
        [
            [float(series[j + 1] * (-1) ** (j + i) * math.comb(j, i)) for i in range(PANEL)]
            for j in range(_DIFFERENCES + 1)
        ]
    )
    return differences.sum(axis=0), differences[-1]
