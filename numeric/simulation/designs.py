"""The laws of a design's entries, each with mean 0 and variance 1, and symmetric about 0."""

import numpy as np

from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError, suggest

DESIGNS = ("gaussian", "rademacher", "uniform")


def require_design(design: str) -> None:
    if design not in DESIGNS:
        raise InputError(f"There is no design '{design}'.", suggest(design, DESIGNS), "design")


def draw_entries(rng: np.random.Generator, shape: tuple[int, ...], design: str) -> Array:
    """Independent entries of the named law.

    >>> sorted(set(draw_entries(np.random.default_rng(0), (50,), "rademacher").tolist()))
    [-1.0, 1.0]
    """
    require_design(design)
    if design == "gaussian":
        return rng.standard_normal(shape)
    if design == "uniform":
        return rng.uniform(-np.sqrt(3), np.sqrt(3), shape)
    return 2.0 * rng.integers(0, 2, shape, dtype=np.int8) - 1
