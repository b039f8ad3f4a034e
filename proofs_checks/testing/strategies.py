"""Hypothesis strategies for numbers of every scale, spectra, and a model's parameters."""

import math
import sys
from typing import Any

import numpy as np
from hypothesis import strategies as st

from numeric.precision_lock import sole_use_of_flint
from numeric.spectra.spectrum import Array
from proofs_checks.models.registry import model_kit
from symbolic.core.errors import InputError
from symbolic.modelling.model import Parameter

# A range that touches 0 is explored down to this many decades below its largest value.
_DECADES = 30
_LARGEST_SIZE = 10_000
_POSITIVE_RANGE = (1e-12, 1e6)


def reals(low: float, high: float) -> st.SearchStrategy[float]:
    """Floats in a range, on every scale and beside both ends. They shrink to round ones."""
    if not (math.isfinite(low) and math.isfinite(high) and low <= high):
        raise InputError(f"({low}, {high}) is not a range.", "Give finite ends, the lower first.")
    signed = [_magnitudes(max(low, 0.0), high)] if high > 0 else []
    if low < 0:
        signed.append(_magnitudes(max(-high, 0.0), -low).map(lambda size: -size))
    slivers = st.integers(1, 16).map(lambda decades: (high - low) * 10.0**-decades)
    beside_ends = slivers.map(lambda s: low + s) | slivers.map(lambda s: high - s)
    anywhere = st.floats(low, high, allow_subnormal=False)
    return st.one_of(*signed, beside_ends, anywhere).filter(lambda value: low <= value <= high)


def _magnitudes(low: float, high: float) -> st.SearchStrategy[float]:
    top = math.floor(math.log10(high))
    bottom = (
        math.floor(math.log10(low)) if low > 0 else max(top - _DECADES, sys.float_info.min_10_exp)
    )
    mantissas = st.integers(1, 9) | st.floats(1, 10)
    numbers = st.builds(lambda m, e: float(f"{m}e{e}"), mantissas, st.integers(bottom, top))
    return numbers.map(lambda value: min(max(value, low), high))


@st.composite
def spectra(draw: st.DrawFn, *, min_size: int = 1, max_size: int = 40) -> tuple[Array, Array]:
    """Falling positive eigenvalues, and a target: flat, power-law, geometric or irregular."""
    size = draw(st.integers(min_size, max_size))
    ranks = np.arange(1.0, size + 1)
    shapes = st.one_of(
        st.floats(0, 4).map(lambda power: ranks**-power),
        st.floats(0.5, 1).map(lambda ratio: ratio ** ((ranks - 1) * min(1, 40 / size))),
        st.lists(reals(1e-8, 1), min_size=size, max_size=size).map(np.array),
    )
    eigenvalues = draw(reals(1e-3, 1e3)) * np.sort(draw(shapes))[::-1]
    return eigenvalues, draw(shapes)


@st.composite
def model_inputs(draw: st.DrawFn, model: object) -> dict[str, Any]:
    """Values for a model's parameters, often at or beside a threshold such as n = d.

    A model with a spectrum also gets `eigenvalues` and the target's `coefficients`.
    """
    with sole_use_of_flint():
        theory = model_kit(model).theory
    inputs: dict[str, Any] = {}
    if theory.has_spectrum:
        inputs["eigenvalues"], inputs["coefficients"] = draw(spectra())
        inputs["d"] = len(inputs["eigenvalues"])
    for parameter in (p for p in theory.parameters if p.name not in inputs):
        sizes = [value for value in inputs.values() if isinstance(value, int)]
        inputs[parameter.name] = draw(_values(parameter, sizes))
    return inputs


def _values(parameter: Parameter, other_sizes: list[int]) -> st.SearchStrategy[Any]:
    if not (parameter.is_size or parameter.symbol.is_integer):
        return reals(*_POSITIVE_RANGE)
    least = parameter.minimum or 1
    nearby = (st.integers(max(least, size - 1), max(least, size + 1)) for size in other_sizes)
    return st.one_of(st.integers(least, least + 100), *nearby, st.integers(least, _LARGEST_SIZE))
