"""Recognise, before any draw, the settings near the interpolation threshold."""

import numpy as np

from numeric.spectra.spectrum import Array

# tr (X'X)^-1 of a Gaussian n x d design has a finite variance only if |n - d| >= 4.
_LEAST_SLACK = 4
_DEVIATION = 1.0
# Singular values are good to about 1e-16 of the largest, so their squares to this.
_SMALLEST_RATIO = 1e-22


def threshold_caution(rows: int, eigenvalues: Array, ridge: float, copies: int = 1) -> str | None:
    """A warning if (X'X + ridge)^-1 has heavy tails, or is beyond double precision.

    X has `rows` rows, and each eigenvalue of its covariance occurs `copies` times.

    >>> threshold_caution(20, np.ones(18), 0.0) is None, threshold_caution(20, np.ones(18), 5.0)
    (False, None)
    """
    descending = np.sort(eigenvalues[eigenvalues > 0])[::-1]
    if not len(descending):
        return None
    if ridge < 0:
        return _negative_caution(rows, descending.repeat(copies), ridge)
    edge = descending[min((rows - 1) // copies, len(descending) - 1)]
    if edge + ridge / rows < _SMALLEST_RATIO * descending[0]:
        return "The spectrum falls so steeply that double precision cannot fit this small a ridge."
    if ridge < edge and _slack(rows, descending, ridge, copies, edge) < _LEAST_SLACK:
        return (
            "So near the interpolation threshold and with so small a ridge the draws have "
            "heavy tails (no variance, or no mean), and an error bar would mean nothing."
        )
    return None


def _negative_caution(rows: int, descending: Array, ridge: float) -> str | None:
    """X'X + ridge is singular on rare draws. They are too rare to meet only far from the edge."""
    gaps = np.sqrt(np.arange(1, len(descending) + 1)) - np.sqrt(rows)
    usable = slice(rows, None) if len(descending) > rows else slice(-1, None)
    # The least singular value is within about this of its limit, in units of the eigenvalue.
    margins = (abs(gaps[usable]) - _DEVIATION).clip(0)
    if -ridge < (descending[usable] * margins**2).max() / 2:
        return None
    return "Some draws may come near a singular X'X + lam, and an error bar would mean nothing."


def _slack(rows: int, descending: Array, ridge: float, copies: int, edge: float) -> float:
    """|n - d| made soft: a ridge, or eigenvalues near the cut between large and small, add to it.

    The least over all cuts also finds the threshold of a spectrum that falls off a cliff.
    """
    slacks = []
    for cut in edge * 0.5 ** np.arange(1, 80, 2):
        large = np.count_nonzero(descending > cut)
        near = np.minimum(descending / cut, cut / descending).sum()
        slacks.append(abs(rows - copies * large) + copies * near + ridge / cut)
    # Rounding up a little keeps a whole |n - d| on its own side of the limit.
    return float(min(slacks)) + 1e-9
