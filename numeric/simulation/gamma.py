"""Exact gamma variates of many fixed shapes, in about 60% of the time that NumPy takes.

This is Marsaglia and Tsang's rejection method, with each first attempt made in arrays. With
m = shape - 1/3 and t normal of variance 1/(9m), it accepts m (1 + t)^3 with probability
exp(-3m r), where r is the integral of s^3 / (1 + s) from 0 to t.
"""

import math
from collections.abc import Sequence

import numpy as np

from numeric.spectra.spectrum import Array

# The method needs a shape of at least 1. NumPy draws the others.
_LEAST_SHAPE = 1.0


class GammaSampler:
    """Independent variates of unit scale, one for each shape. A shape of 0 gives 0.

    >>> GammaSampler(np.array([0, 1e12])).draw([np.random.default_rng(0)]).round(-9) / 1e12
    array([[0., 1.]])
    """

    def __init__(self, shapes: Array) -> None:
        self._shapes = shapes
        self._scales = np.maximum(shapes, _LEAST_SHAPE) - 1 / 3
        self._spreads = 1 / np.sqrt(9 * self._scales)
        self._squeezes = np.where(shapes < _LEAST_SHAPE, np.nan, 0.75 * self._scales)

    def draw(self, generators: Sequence[np.random.Generator]) -> Array:
        """A row for each generator, which depends on no other generator."""
        # One large block: the C allocator would return many small ones to the system after each
        # batch, and mapping them again doubles the time of a draw.
        steps, uniforms, *scratch = np.empty((4, len(generators), len(self._shapes)))
        for rng, step, uniform in zip(generators, steps, uniforms, strict=True):
            rng.standard_normal(out=step)
            rng.random(out=uniform)
        steps *= self._spreads
        doubtful = self._doubtful(steps, uniforms, *scratch)
        variates = steps + 1
        variates *= np.square(variates, out=scratch[0])
        variates *= self._scales
        for place in doubtful:
            row, column = divmod(place, len(self._shapes))
            shape = self._shapes.item(column)
            if not _accepts(shape, steps.item(place), uniforms.item(place)):
                # Attempts are independent, so any exact sampler may make the later ones.
                variates[row, column] = generators[row].standard_gamma(shape)
        return variates

    def _doubtful(self, steps: Array, uniforms: Array, bound: Array, shift: Array) -> list[int]:
        """Flat indices of the few attempts that r <= t^4 / (4 min(1, 1 + t)) does not accept."""
        np.square(steps, out=bound)
        bound *= bound
        bound *= self._squeezes
        # It must lie below both u and u (1 + t). The nan of a small shape lies below neither.
        accepted = bound < uniforms
        bound -= np.multiply(steps, uniforms, out=shift)
        accepted &= bound < uniforms
        places: list[int] = np.flatnonzero(~accepted).tolist()
        return places


def _accepts(shape: float, step: float, uniform: float) -> bool:
    if shape < _LEAST_SHAPE or step <= -1:
        return False
    remainder = step - step**2 / 2 + step**3 / 3 - math.log1p(step)
    return uniform > -math.expm1(-3 * (shape - 1 / 3) * remainder)
