"""The spectrum of a table of features, and the labels' projection on their span.

Only the smaller Gram matrix is formed, a block of features at a time, so that the whole table
of features is never held.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from numeric.progress import Progress
from numeric.spectra.spectrum import Array

# A block of the table of features: these rows, these columns.
Block = Callable[[slice, slice], Array]

_ENTRIES_A_BLOCK = 4_000_000
_ALL = slice(None)


@dataclass(frozen=True, kw_only=True, eq=False)
class Projection:
    """For M rows Phi: the positive eigenvalues of Phi Phi'/M, falling, and <u_k, y>/sqrt(M).

    `signal` is the part of the labels y that lies in the span of the eigenvectors u_k.
    """

    eigenvalues: Array
    coefficients: Array
    signal: Array


def project(
    block: Block, columns: int, labels: Array, *, progress: Progress | None = None
) -> Projection:
    """Diagonalise the table that `block` gives, which has a row for each label.

    >>> table = np.array([[2.0], [0.0], [0.0], [0.0]])
    >>> found = project(lambda rows, columns: table[rows, columns], 1, np.ones(4))
    >>> found.eigenvalues.tolist(), found.signal.tolist()
    ([1.0], [1.0, 0.0, 0.0, 0.0])
    """
    route = _by_covariance if columns < len(labels) else _by_kernel
    return route(block, columns, labels, progress)


def _by_covariance(
    block: Block, columns: int, labels: Array, progress: Progress | None
) -> Projection:
    count = len(labels)
    gram, moments = np.zeros((columns, columns)), np.zeros(columns)
    for rows in _slices(count, columns, progress):
        features = block(rows, _ALL)
        gram += features.T @ features
        moments += labels[rows] @ features
    eigenvalues, vectors = _positive_part(gram / count)
    coefficients = (moments / count) @ vectors / np.sqrt(eigenvalues)
    least_squares = vectors @ (coefficients / np.sqrt(eigenvalues))
    signal = np.concatenate([block(rows, _ALL) @ least_squares for rows in _slices(count, columns)])
    return Projection(eigenvalues=eigenvalues, coefficients=coefficients, signal=signal)


def _by_kernel(block: Block, columns: int, labels: Array, progress: Progress | None) -> Projection:
    count = len(labels)
    gram = np.zeros((count, count))
    for some_columns in _slices(columns, count, progress):
        features = block(_ALL, some_columns)
        gram += features @ features.T
    eigenvalues, vectors = _positive_part(gram / count)
    overlaps = labels @ vectors
    signal = labels if len(eigenvalues) == count else vectors @ overlaps
    return Projection(
        eigenvalues=eigenvalues, coefficients=overlaps / np.sqrt(count), signal=signal
    )


def _slices(length: int, breadth: int, progress: Progress | None = None) -> Iterator[slice]:
    step = max(1, _ENTRIES_A_BLOCK // breadth)
    for start in range(0, length, step):
        yield slice(start, start + step)
        if progress is not None:
            progress(min(start + step, length), length)


def _positive_part(gram: Array) -> tuple[Array, Array]:
    """The eigenpairs that stand clear of rounding, by the rule of `numpy.linalg.matrix_rank`."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(eigenvalues > len(gram) * np.finfo(float).eps * eigenvalues[-1])[::-1]
    return eigenvalues[kept], vectors[:, kept]
