"""Tell from a sample that its tails are too heavy for an error bar."""

import math

import numpy as np

from numeric.spectra.spectrum import Array

HEAVY_TAILS = (
    "The draws have heavy tails (a few of them dominate the average, as when there is no "
    "variance), so an error bar would mean nothing."
)

_FEWEST_DRAWS = 8
# A variance exists if the tail falls faster than x^-2, where Hill's statistic is 1/2. The
# limit lies a little below, and rises for small samples, in which light tails score higher.
_HILL_LIMIT = 0.42
_HILL_SCATTER = 3.0
# A scatter this small against the values is rounding error.
_ROUNDING = 1e-9


def has_heavy_tails(sample: Array) -> bool:
    """Hill's test on the sqrt(count) draws farthest from the median.

    >>> rng = np.random.default_rng(0)
    >>> has_heavy_tails(rng.standard_cauchy(2000)), has_heavy_tails(rng.normal(size=2000))
    (True, False)
    """
    count = len(sample)
    if count < _FEWEST_DRAWS:
        return False
    centre = np.median(sample)
    farthest = np.sort(np.abs(sample - centre))[-math.isqrt(count) - 1 :]
    if farthest[0] <= _ROUNDING * abs(centre):
        return False
    hill = np.log(farthest[1:] / farthest[0]).mean()
    # Half the spread in one draw is the sign in samples too small for Hill's test alone.
    squares = (sample - centre) ** 2
    dominated = squares.max() > squares.sum() / 2 or count >= 100
    return bool(dominated and hill > _HILL_LIMIT + _HILL_SCATTER / math.sqrt(count))
