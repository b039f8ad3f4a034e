"""Any number of eigenvalues reduced to sixteen nodes an octave.

A summand such as x/(x + kappa) is analytic in log x within a strip of half-width pi, so over
one octave a polynomial of degree 15 in log x matches it to rounding. The sum of a polynomial
needs only the Chebyshev moments of the eigenvalues, which one pass gives.
"""

from dataclasses import replace

import numpy as np

from numeric.fast.arithmetic import EPSILON, Rounded
from numeric.fast.tables import (
    LEFT_OUT,
    PANEL,
    POINTS,
    TO_COEFFICIENTS,
    NodeTable,
    joined,
    table_of,
)
from numeric.spectra.spectrum import Array

# Short enough for the recurrence to stay in the processor's cache.
_BATCH = 1 << 13


def compress(eigenvalues: Rounded, weights: Rounded) -> NodeTable:
    """The table for eigenvalues in any order, with `weights` the target's squares.

    >>> from numeric.fast.tables import TRACE
    >>> x = np.arange(1.0, 100_001) ** -2
    >>> table = compress(Rounded.exactly(x), Rounded.exactly(x))
    >>> table.eigenvalues.size < 600
    True
    >>> nodes = table.eigenvalues
    >>> short = table.plain_total(nodes / (nodes + 1e-6), TRACE)[0]
    >>> bool(abs(short / (x / (x + 1e-6)).sum() - 1) < 1e-14)
    True
    """
    values = eigenvalues.value
    errors, weight_errors = (np.broadcast_to(a.error, values.shape) for a in (eigenvalues, weights))
    octaves = np.frexp(values)[1].astype(np.int16)
    octaves[values == 0] = np.iinfo(np.int16).min
    order = np.argsort(octaves, kind="stable")
    parts, few = [], []
    for members in np.split(order, np.flatnonzero(np.diff(octaves[order])) + 1):
        if len(members) <= PANEL:
            few.append(members)
        else:
            parts.append(
                _octave(
                    Rounded(values[members], errors[members]),
                    Rounded(weights.value[members], weight_errors[members]),
                )
            )
    if few:
        kept = np.concatenate(few)
        parts.append(
            uncompressed(
                Rounded(values[kept], errors[kept]),
                Rounded(weights.value[kept], weight_errors[kept]),
            )
        )
    return joined(parts)


def uncompressed(eigenvalues: Rounded, weights: Rounded) -> NodeTable:
    """The table with one node for each eigenvalue."""
    rows = np.stack([np.ones_like(weights.value), weights.value])
    return table_of(eigenvalues, rows, relative_error(weights))


def relative_error(number: Rounded) -> Array:
    return np.asarray(number.error / np.where(number.error == 0, 1, abs(number.value)))


def _octave(eigenvalues: Rounded, weights: Rounded) -> NodeTable:
    count, mass = len(weights.value), weights.value.sum()
    weight_error = relative_error(Rounded(mass, weights.error.sum())) + 4 * EPSILON
    if not eigenvalues.value.any():
        return table_of(Rounded.exactly([0]), np.array([[count], [mass]]), weight_error)
    mantissas, exponents = np.frexp(eigenvalues.value)
    batches = [slice(start, start + _BATCH) for start in range(0, count, _BATCH)]
    moments = np.stack([_moments(mantissas[b], weights.value[b]) for b in batches], axis=-1)
    nodes = np.ldexp(np.exp2((POINTS - 1) / 2), exponents[0])
    node_error = relative_error(eigenvalues).max() + 2 * EPSILON
    table = table_of(
        Rounded(nodes, nodes * node_error),
        moments.sum(axis=-1) @ TO_COEFFICIENTS.T,
        weight_error,
        checks=np.outer([count, mass], LEFT_OUT),
    )
    return replace(table, rank=np.array([float(count)]))


def _moments(mantissas: Array, weights: Array) -> Array:
    """Sums of T_j(position in the octave): plain in the first row, and weighted in the second."""
    doubled = 4 * np.log2(mantissas) + 2
    previous = np.stack([np.ones_like(weights), weights])
    current = previous * (doubled / 2)
    moments = np.empty((2, PANEL))
    for degree in range(PANEL):
        moments[:, degree] = previous.sum(axis=-1)
        previous, current = current, np.subtract(doubled * current, previous, out=previous)
    return moments
