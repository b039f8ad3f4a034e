"""Turn a witness into the simplest one that can be found, so that it can be checked by hand."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from random import Random

import sympy as sp

from numeric.sampling.points import SIMPLE, power_of_ten
from numeric.sampling.search import Search
from symbolic.core.budget import Budget
from symbolic.core.nodes import Ceiling, Floor, Sign, for_sympy
from symbolic.core.statements import Point

_SIMPLEST = (sp.S.One, sp.S.Zero, *SIMPLE[1:3], -sp.S.One, *SIMPLE[3:8], -SIMPLE[1], -sp.S.Half)
# A value with no more digits than this, above and below the line together, is simple enough.
_SIMPLE_DIGITS = 4
_LONGEST = power_of_ten(400)
_INDEX_BITS = 6
_EXAMPLES = 150


def shrink(search: Search, witness: Point, budget: Budget) -> Point:
    """A point that `search` also finds to fail, with values as short as the budget allows."""
    moving = [axis.symbol for axis in search.region.axes if axis.value is None]
    if all(_length(witness[x]) <= 2 for x in moving):
        return witness

    @cache
    def completed(values: tuple[sp.Expr, ...]) -> Point | None:
        """The failing point with these values, and others as the domain's equations demand."""
        if budget.spent:
            return None
        point = search.region.completed(dict(zip(moving, values, strict=True)))
        return point if point is not None and search.fails_at(point) else None

    def fails(values: Sequence[sp.Expr]) -> bool:
        return tuple(values) == start or completed(tuple(values)) is not None

    start = tuple(witness[x] for x in moving)
    values = _one_at_a_time(list(start), fails)
    if len(values) > 1 and any(_length(v) > _SIMPLE_DIGITS for v in values) and not budget.spent:
        values = _one_at_a_time(_together(values, fails, budget.seed), fails)
    return completed(tuple(values)) or witness


def _length(value: sp.Expr) -> float:
    """About the number of digits; a run of zeros counts for little."""
    if not value.is_Rational:
        return float("inf")
    parts = [(abs(n), sp.multiplicity(10, n) if n else 0) for n in (value.p, value.q)]
    return float(sum((n // 10**zeros).bit_length() * 0.3 + zeros**0.5 for n, zeros in parts))


def _simpler(value: sp.Expr) -> list[sp.Expr]:
    """Simple numbers and roundings of `value`, shortest first, ending with `value` itself."""
    if value != 0 and not _LONGEST**-1 < abs(value) < _LONGEST:
        return [*_SIMPLEST, value]
    close = value if value.is_Rational else sp.Rational(for_sympy(value).evalf(60))
    options = set(_SIMPLEST)
    if close:
        size = (abs(close.p).bit_length() - close.q.bit_length()) * 30103 // 100000
        for digits in (*range(-1, 8), 10, 13, 16, 20, 26, 32, 45, 64, 100, 200):
            unit = power_of_ten(size - digits)
            options |= {Floor(close / unit) * unit, Ceiling(close / unit) * unit}
        fraction = Fraction(close.p, close.q)
        options |= {sp.Rational(fraction.limit_denominator(limit)) for limit in (4, 12, 100)}
        centre = sp.Rational(fraction.limit_denominator(4))
        centre = sp.S.Zero if abs(centre) > 4 else centre
        side = Sign(close - centre)
        for decades in (1, 2, 3, 4, 6, 9, 12, 20, 40, 100):
            options.add(centre + side * power_of_ten(decades if size > 0 else -decades))
    shorter = [option for option in options if _length(option) < _length(value)]
    return [*sorted(shorter, key=lambda v: (_length(v), v.p < 0, abs(v)))[: 2**_INDEX_BITS], value]


def _one_at_a_time(
    values: list[sp.Expr], fails: Callable[[Sequence[sp.Expr]], bool]
) -> list[sp.Expr]:
    for index in [*range(len(values))] * 2:
        trials = ([*values[:index], v, *values[index + 1 :]] for v in _simpler(values[index]))
        values = next(filter(fails, trials), values)
    return values


def _together(
    values: list[sp.Expr], fails: Callable[[Sequence[sp.Expr]], bool], seed: int
) -> list[sp.Expr]:
    """Let hypothesis simplify several values at once, as a narrow failing region demands.

    It draws only booleans: for any other kind of value it scans the source of every imported
    module for constants, and writes them to a folder.
    """
    from hypothesis import HealthCheck, Phase, Verbosity, find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import NoSuchExample

    def among(options: list[sp.Expr]) -> st.SearchStrategy[sp.Expr]:
        # Two leading bits more than needed: most draws overshoot, and keep the value as it is.
        bits = st.tuples(*[st.booleans()] * (len(options).bit_length() + 2))
        indices = bits.map(lambda drawn: sum(bit << k for k, bit in enumerate(reversed(drawn))))
        return indices.map(lambda index: options[min(index, len(options) - 1)])

    quiet = settings(
        database=None,
        deadline=None,
        max_examples=_EXAMPLES,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    strategy = st.tuples(*(among(_simpler(value)) for value in values))
    try:
        return list(find(strategy, fails, settings=quiet, random=Random(seed)))
    except NoSuchExample:
        return values
