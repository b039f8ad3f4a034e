"""A spectrum and its target, each given as a formula, a file or an array."""

import os
import re
from pathlib import Path
from typing import TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from numeric.data.files import read_tables
from numeric.data.table import plain_name
from numeric.data.vectors import Vector, array_name, choose_vector, read_vector, vector_of
from numeric.spectra.spectrum import Array, Spectrum
from symbolic.core.errors import InputError

Given: TypeAlias = sp.Expr | str | os.PathLike[str] | ArrayLike

EIGENVALUE_NAMES = (
    *("eigenvalue", "eigenvalues", "eig", "eigs", "eigval", "eigvals", "evals"),
    *("spectrum", "lambda", "lambdak", "λ", "sigma"),
)
TARGET_NAMES = (
    *("target", "beta", "betak", "β", "theta", "thetak", "θ"),
    *("coef", "coefs", "coefficient", "coefficients"),
)

_FILE = re.compile(r".*[^.]\.[A-Za-z]{3,7}(:[^/\\]*)?|.*\.gz|(\.{0,2}|~)/.*")
# An eigensolver's error is a modest multiple of the rounding unit times the largest eigenvalue.
# Text does not say whether it was computed in single precision, so allow that much everywhere.
_ROUNDING = 4 * float(np.finfo(np.float32).eps)


def names_a_file(text: str) -> bool:
    """Whether the text of a spectrum or a target is a path, with or without `:column`.

    >>> [names_a_file(text) for text in ("k^-1.5", "1/k", "eigs.csv", "out/fit.npz:beta")]
    [False, False, True, True]
    """
    return _FILE.fullmatch(text.strip()) is not None


def spectrum_from(
    eigenvalues: Given,
    target: Given | None,
    *,
    label: str,
    folder: Path | None = None,
    default_target: sp.Expr | None = None,
) -> Spectrum:
    """The spectrum, with eigenvalues that were listed now falling and each still with its target.

    Text is a path, relative to `folder`. Two lists are paired row by row; beside a list of
    eigenvalues, the k of a formula is the rank. Without a `target`, it is the column of the
    spectrum's file that is named as one, or else `default_target`.

    >>> spectrum = spectrum_from([0.5, -1e-17, 2.0], [1, 2, 3], label="by hand")
    >>> spectrum.eigenvalues.tolist(), spectrum.target.tolist()
    ([2.0, 0.5, 0.0], [3.0, 1.0, 2.0])
    """
    values = _part(eigenvalues, "spectrum", EIGENVALUE_NAMES, folder)
    if target is not None:
        weights = _part(target, "target", TARGET_NAMES, folder)
    else:
        weights = _target_beside(eigenvalues, folder) or default_target
    if weights is None:
        raise InputError("The spectrum has no target.", "Give one, as a formula in k or a file.")
    coefficients = weights.values if isinstance(weights, Vector) else weights
    if not isinstance(values, Vector):
        return Spectrum(eigenvalues=values, target=coefficients, label=label)
    clipped = _without_rounding(values)
    falling = np.argsort(-clipped, kind="stable")
    if isinstance(weights, Vector):
        _require_pairs(values, weights)
        coefficients = coefficients[falling]
    return Spectrum(eigenvalues=clipped[falling], target=coefficients, label=label)


def _located(given: str | os.PathLike[str], folder: Path | None) -> tuple[Path, str | None]:
    """The path, and the column named after its last colon."""
    whole = (folder or Path()) / os.path.expanduser(given)
    name, colon, column = whole.name.rpartition(":")
    if not (name and colon) or os.path.exists(whole):
        return whole, None
    return whole.with_name(name), column


def _part(given: Given, role: str, names: tuple[str, ...], folder: Path | None) -> sp.Expr | Vector:
    if isinstance(given, sp.Expr):
        return given
    if not isinstance(given, str | os.PathLike):
        return vector_of(given, role)
    path, column = _located(given, folder)
    return read_vector(path, column=column, names=names)


def _target_beside(eigenvalues: Given, folder: Path | None) -> Vector | None:
    if not isinstance(eigenvalues, str | os.PathLike):
        return None
    tables = read_tables(_located(eigenvalues, folder)[0])
    names = tables[0].names if len(tables) == 1 else tuple(map(array_name, tables))
    if len(names) > 1 and any(plain_name(name) in TARGET_NAMES for name in names):
        return choose_vector(tables, names=TARGET_NAMES)
    return None


def _without_rounding(eigenvalues: Vector) -> Array:
    values = eigenvalues.values
    lowest = int(values.argmin())
    if values[lowest] < -max(_ROUNDING, eigenvalues.table.precision) * max(values.max(), 0):
        raise InputError(
            f"The eigenvalue {values[lowest]:g} is negative, by more than rounding explains.",
            "A covariance has none; check that this is the right column.",
            eigenvalues.place(lowest),
        )
    if values.max() <= 0:
        fix = "At least one must be positive."
        raise InputError("Every eigenvalue is zero.", fix, eigenvalues.table.source)
    return np.maximum(values, 0.0)


def _require_pairs(eigenvalues: Vector, target: Vector) -> None:
    counts = len(eigenvalues.order), len(target.order)
    if counts[0] != counts[1]:
        longer = eigenvalues if counts[0] > counts[1] else target
        raise InputError(
            f"The lengths differ: {eigenvalues.table.source} has {counts[0]} eigenvalues and "
            f"{target.table.source} has {counts[1]} coefficients, so this row has no partner.",
            "Give one coefficient for each eigenvalue, in the same order.",
            longer.place(min(counts)),
        )
