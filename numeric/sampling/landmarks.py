"""Points that the text of a claim singles out, and that no spread of samples would hit."""

from collections.abc import Iterator

import sympy as sp

from symbolic.algebra.constraints import by_name
from symbolic.algebra.polynomials import coefficients
from symbolic.core.statements import Comparison, Point

# Inside a logarithm, only numbers like these are large.
_ASTRONOMICAL = (sp.Integer(10) ** 4, sp.Integer(10) ** 9, sp.Integer(10) ** 30)
_MANY_DIGITS = (1_000, 10_000)


def landmarks(comparison: Comparison, start: Point) -> Iterator[Point]:
    """`start` with one variable moved: to a zero of a linear part or a wave, or very far out.

    The points need not lie in the claim's domain.

    >>> x = sp.Symbol("x", real=True)
    >>> next(landmarks(Comparison(sp.exp(-((x - 500) ** 2)), sp.S.Half, "<"), {x: sp.S.One}))
    {x: 500}
    """
    sides = sp.Tuple(comparison.left, comparison.right)
    sums = sorted(sides.atoms(sp.Add), key=sp.default_sort_key)
    waves = sorted(sides.atoms(sp.sin, sp.cos, sp.tan), key=sp.default_sort_key)
    for x in by_name(sides.free_symbols):
        for linear in (coefficients(part, x) for part in sums):
            if linear is not None and len(linear) == 2 and all(c.is_Rational for c in linear):
                yield {**start, x: -linear[0] / linear[1]}
        for linear in (coefficients(wave.args[0], x) for wave in waves):
            if linear is not None and len(linear) == 2 and all(c.is_number for c in linear):
                angles = (quarter * sp.pi / 2 for quarter in (1, 2, -1, 3, 4))
                yield from ({**start, x: (angle - linear[0]) / linear[1]} for angle in angles)
        if any(log.has(x) for log in sides.atoms(sp.log)):
            yield from ({**start, x: sp.Integer(10) ** digits} for digits in _MANY_DIGITS)
            yield from ({**start, x: sp.exp(s * size)} for size in _ASTRONOMICAL for s in (-1, 1))
