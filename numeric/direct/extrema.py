"""Extrema by trying points. Only a finite range gives a value that cannot miss a peak."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from numeric.direct.arithmetic import Valueless
from numeric.direct.rounded import Real, Rounded, finite, size_of
from symbolic.core.errors import OutOfReach
from symbolic.language.tree import Call, Chain, Name, Node, free_names, names
from symbolic.meaning.scope import names_that_count

if TYPE_CHECKING:
    from numeric.direct.frame import Frame

# A key of a world's objects: a search may stand in for the value, though it could miss a peak.
MAY_SEARCH = "may search"
_MOST_TERMS = 500
_GRID = sorted({w * Fraction(k, 8) * 8**e for w in (1, -1) for k in range(9) for e in range(-1, 4)})


def extremum(frame: "Frame", node: Call) -> Real:
    body, variable, *guard = node.arguments
    (name,) = names(variable)
    scope, is_point = frame.world.scope, node.function.startswith("arg")
    way = 1 if node.function in ("sup", "argmax") else -1

    def value(at: Fraction) -> Real | None:
        inner = frame.binding(name, at)
        with suppress(Valueless):
            if (inside := all(truths := [inner.truth(part) for part in guard])) or None in truths:
                if not inside:
                    raise OutOfReach("a tie at the edge of a range")
                return inner.number(body)
        return None

    if name in scope.declarations or is_point:
        raise OutOfReach("an extremum of this kind")
    if name in scope.integers or name in names_that_count([body], scope.definitions):
        values = [v for k in _wholes(frame, name, guard) if (v := value(Fraction(k))) is not None]
        best = frame.operate("max" if way > 0 else "min", -way * math.inf, *values)
        assert isinstance(best, Rounded | Fraction | float)
        return best
    if MAY_SEARCH not in frame.world.objects:
        raise OutOfReach("an extremum over real numbers")
    return _searched(frame, value, way)


def _wholes(frame: "Frame", name: str, guard: list[Node]) -> range:
    match guard:
        case [Chain((low, Name(middle), high), ("<" | "<=", "<" | "<="))] if middle == name:
            if name not in frame.world.scope.reached_from(free_names(low) | free_names(high)):
                first, last = (frame.arithmetic.floor(finite(frame.number(e))) for e in (low, high))
                if last - first < _MOST_TERMS:
                    return range(first, last + 1)
    raise OutOfReach("an extremum over many whole numbers")


def _searched(frame: "Frame", value: Callable[[Fraction], Real | None], way: int) -> Real:
    """From the best point of a grid, steps that halve until the value no longer changes."""
    of = frame.arithmetic
    found = [(at, height) for at in _GRID if (height := value(at)) is not None]
    if not found:
        raise OutOfReach("an extremum on a narrow range")
    at, best = found[0]
    for place, height in found:
        if of.order(height, best) == way:
            at, best = place, height
    step = max(abs(at), Fraction(1)) / 2
    for _ in range(of.bits // 2 + 8):
        for place in (at - step, at + step):
            if (near := value(place)) is not None and of.order(near, best) == way:
                at, best = place, near
        step /= 2
    return of.rounded(finite(best)).widened(size_of(finite(best) * step * step * 2**12))
