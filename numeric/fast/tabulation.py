"""From a spectrum to its table, by the quickest method that applies."""

from dataclasses import replace
from enum import IntEnum

import numpy as np
import sympy as sp
from flint import ctx

from numeric.fast.arithmetic import Paired, Rounded
from numeric.fast.compression import compress, relative_error, uncompressed
from numeric.fast.formulas import Formulas, Number
from numeric.fast.quadrature import integrated
from numeric.fast.tables import TARGET, NodeTable
from numeric.spectra.ball_sums import BallSpectrum
from numeric.spectra.spectrum import INDEX, Array, Spectrum

# The most terms of a formula that are ever held in memory.
MAX_TABULATED = 20_000_000
_COMPRESSED_FROM = 1 << 10
_INTEGRATED_FROM = 1 << 14
_BATCH = 1 << 15
# A term less accurate than this is computed again, with more digits.
_TERM_TOLERANCE = 2e-13
# An eigenvalue that underflows stands here, with no digit known, so that it still counts.
_SMALLEST = 1e-150
_CAREFUL_BITS = 256


class Tabulation(IntEnum):
    """From the quickest, which needs smooth formulas, to the one that needs nothing."""

    INTEGRATED = 0
    COMPRESSED = 1
    PLAIN = 2


def tabulate(spectrum: Spectrum, count: int | None, method: Tabulation) -> NodeTable:
    """The table of the first `count` distinct eigenvalues, by `method` or a later one."""
    long = count is None or count > (MAX_TABULATED if method else _INTEGRATED_FROM)
    if count is None or (long and spectrum.length is None):
        table = integrated(lambda indices: _terms(spectrum, indices), count)
    else:
        indices = np.arange(1.0, count + 1)
        eigenvalues, weights = _terms(spectrum, indices)
        eigenvalues = _repaired(eigenvalues, spectrum, "eigenvalues")
        weights = _repaired(weights, spectrum, "weights")
        short = method is Tabulation.PLAIN or count < _COMPRESSED_FROM
        table = (uncompressed if short else compress)(eigenvalues, weights)
    return _with_copies(table, spectrum.copies)


def _with_copies(table: NodeTable, copies: int) -> NodeTable:
    if copies == 1:
        return table
    factors = np.where(np.arange(2) == TARGET, 1, copies)
    return replace(
        table,
        weights=table.weights * factors[:, None],
        checks=table.checks * factors[:, None],
        tail=table.tail * factors[:, None],
        zero_weights=table.zero_weights * factors,
        rank=table.rank * copies,
    )


def _terms(spectrum: Spectrum, indices: Array) -> tuple[Rounded, Rounded]:
    eigenvalues = _column(spectrum.eigenvalues, indices)
    if isinstance(spectrum.target, np.ndarray):
        target = _column(spectrum.target, indices)
        weights = target * target
    else:
        weights = _column(spectrum.target**2, indices)
    if not isinstance(spectrum.eigenvalues, np.ndarray) and spectrum.eigenvalues.is_positive:
        eigenvalues = _kept_positive(eigenvalues, eigenvalues.value < _SMALLEST)
    return eigenvalues, weights


def _kept_positive(eigenvalues: Rounded, tiny: Array) -> Rounded:
    return Rounded(
        np.where(tiny, _SMALLEST, eigenvalues.value), np.where(tiny, _SMALLEST, eigenvalues.error)
    )


def _column(part: sp.Expr | Array, indices: Array) -> Rounded:
    if isinstance(part, np.ndarray):
        return Rounded.exactly(part[: len(indices)])
    values, errors = np.empty_like(indices), np.empty_like(indices)
    for start in range(0, len(indices), _BATCH):
        batch = slice(start, start + _BATCH)
        rough = _evaluate(Rounded, part, indices[batch])
        if not np.all(rough.is_accurate(_TERM_TOLERANCE)):
            rough = _evaluate(Paired, part, indices[batch])
        values[batch], errors[batch] = rough.value, rough.error
    return Rounded(values, errors)


def _evaluate(kind: type[Number], formula: sp.Expr, indices: Array) -> Rounded:
    index = kind.exactly(indices)
    return Formulas(kind, lambda node: index if node == INDEX else None)(formula).rounded()


def _repaired(column: Rounded, spectrum: Spectrum, name: str) -> Rounded:
    """Balls give the terms that floats cannot, and name an undefined or negative one."""
    accurate = (relative_error(column) <= _TERM_TOLERANCE) & np.isfinite(column.value)
    doubtful = ~(accurate | (column.value == _SMALLEST)) | (column.value < 0)
    if name == "eigenvalues" and not isinstance(spectrum.eigenvalues, np.ndarray):
        doubtful |= column.value < _SMALLEST
    if not doubtful.any():
        return column
    values, errors = column.value.copy(), column.error + np.zeros_like(column.value)
    with ctx.workprec(_CAREFUL_BITS):
        for run in _runs(np.flatnonzero(doubtful)):
            balls = getattr(BallSpectrum(spectrum, len(values)), name)(run.start + 1, run.stop)
            values[run] = [float(ball) for ball in balls]
            errors[run] = [float(abs(ball - float(ball)).upper()) for ball in balls]
            if name == "eigenvalues":
                underflows = (values[run] < _SMALLEST) & [not ball.is_zero() for ball in balls]
                values[run][underflows] = errors[run][underflows] = _SMALLEST
    return Rounded(values, errors)


def _runs(places: np.ndarray) -> list[slice]:
    groups = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    return [slice(int(group[0]), int(group[-1]) + 1) for group in groups]
