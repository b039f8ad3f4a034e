"""From coordinates to values that have their traits, and keep within their fences, by construction.

Every step is rational, so short coordinates give short entries.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp

from numeric.balls.enclosure import Unsupported
from numeric.candidates.arrays import Array, Arrays, Bound, flipped, times, whole
from numeric.candidates.fences import Fence
from numeric.candidates.layout import Layout
from numeric.instances.values import DISCRETE_LAWS
from symbolic.language.declarations import FUNCTION_CLASSES, KINDS_OF_MATRIX, LAWS
from symbolic.matrices.declared import GRADIENT
from symbolic.matrices.nodes import transpose

Limits = list[tuple[Fence, Array]]


class _Circular(Exception):
    pass


def between(raw: Array, low: Array | None, high: Array | None, is_strict: bool = False) -> Array:
    """0 gives an end, where a claim is most often tight, and 1 gives the other."""
    size = np.abs(raw)
    if low is None or high is None:
        return raw if low is high else low + size if high is None else high - size
    return high - (high - low) * (size / (1 + size) if is_strict else np.minimum(size, 1))


class Builder(Arrays):
    """`coordinates` has a row for each candidate. Without any, it only fills an open layout."""

    def __init__(self, layout: Layout, coordinates: Array | None = None) -> None:
        super().__init__(is_exact=coordinates is not None and coordinates.dtype == object)
        self.layout, self._coordinates = layout, coordinates
        self.masses: dict[Any, Array] = {}
        self.terms: dict[tuple[str, int | None], Array] = {}
        self.profiles: dict[str, list[Array]] = {}
        self._pending: set[object] = set()

    def _take(self, key: tuple[str, Any], *shape: int) -> Array:
        columns = self.layout.place(key, math.prod(shape))
        if self._coordinates is None:
            return np.ones((1, *shape))
        return self._coordinates[:, columns].reshape(-1, *shape)

    def weights(self) -> Array:
        for node in self.layout.subject.nodes.values() if not self.layout.is_open else ():
            self.value_of(node)
        sources = self.layout.sources.items()
        factors = (
            self.masses[s][:, self.layout.picks(s, n)] for s, n in sources if s in self.masses
        )
        return reduce(times, factors, self.constant(1))

    def value_of(self, node: Any) -> list[Array]:
        """The value of a name, or of each of its listed terms."""
        if node.is_any(*FUNCTION_CLASSES):
            return []
        indices = (self.layout.window or ()) if node.arguments else [None]
        return [
            self._term(node, index) for index in indices if (node.name, index) not in self._pending
        ]

    def named(self, node: Any, bound: Bound) -> Array:
        if node.is_Symbol:
            return self._take((node.name, None), 1)
        if not node.is_commutative and node.transposed:
            return flipped(self(transpose(node), bound))
        if node.is_any(*FUNCTION_CLASSES):
            return self._applied(node, bound)
        if not node.arguments:
            return self._term(node, None)
        index, window = whole(node.arguments[0], bound), self.layout.window
        if window is None:
            self.layout.indices.add(index)
            return self._term(node, 0)
        return self._term(node, min(max(index, window[0]), window[-1]))

    def _term(self, node: Any, index: int | None) -> Array:
        key = node.name, index
        if key in self._pending:
            raise _Circular
        if key not in self.terms:
            sizes = () if node.is_commutative else node.args[2:4]
            shape = tuple(whole(size, self.layout.wholes) for size in sizes)
            if min(shape, default=1) < 1:
                raise Unsupported("an empty matrix")
            self._pending.add(key)
            limits = list(self._limits(node, index))
            self._pending.remove(key)
            make = self._with_law if node.is_any(*LAWS) else self._fenced
            self.terms[key] = make(node, index, shape, limits)
        return self.terms[key]

    def _limits(self, node: Any, index: int | None) -> Iterator[tuple[Fence, Array]]:
        layout = self.layout
        for fence in layout.subject.fences if layout.window else ():
            if fence.atom.name != node.name:
                continue
            bound = dict(layout.wholes)
            if fence.variable is not None and index is not None:
                bound[fence.variable] = index - int(fence.atom.arguments[0] - fence.variable)
            elif index is not None and index != whole(fence.atom.arguments[0], bound):
                continue
            if layout.covers(fence.guard, bound) and layout.fits(fence.limit, bound):
                with suppress(_Circular):
                    yield fence, self(fence.limit, bound)

    def _with_law(self, node: Any, index: int | None, shape: tuple[int, ...], _: Limits) -> Array:
        (law,) = node.traits.keys() & LAWS
        if law not in DISCRETE_LAWS:
            raise Unsupported(f"a {law} law has no finite list of outcomes")
        wholes, given = self.layout.wholes, node.traits[law]
        trials = whole(given[0], wholes) if law == "binomial" else 1
        p = self(given[-1] if given else sp.S.Half, wholes)
        masses = [math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)]
        sources = [(node.name, index, entry) for entry in range(math.prod(shape))]
        self.masses |= dict.fromkeys(sources, np.concatenate(masses, axis=1))
        counts = np.stack([self.layout.picks(source, trials + 1) for source in sources], axis=-1)
        counts = 2 * counts - 1 if law == "rademacher" else counts
        return times(self.constant(1), counts.reshape(1, -1, *shape))

    def _raw(self, node: Any, index: int | None, count: int) -> Array:
        """Coordinates with the axes (candidate, outcome, count)."""
        if not node.is_chance:
            return self._take((node.name, index), 1, count)
        points, is_drawn = self.layout.points, self.layout.subject.is_drawn(node)
        source = (node.name, index) if is_drawn else self.layout.source_of(node.name)
        if is_drawn or isinstance(source, str):
            weights = np.abs(
                self._take((f"prob({node.name if is_drawn else source})", None), points)
            )
            self.masses[source] = weights / weights.sum(axis=1, keepdims=True)
        raw = self._take((node.name, None if is_drawn else index), points, count)
        return raw[:, self.layout.picks(source, points)]

    def _fenced(
        self, node: Any, index: int | None, shape: tuple[int, ...], limits: Limits
    ) -> Array:
        for fence, limit in limits:
            if fence.side == 0 and not fence.of_norm:
                return self.plus(0 * self.identity(*shape), limit) if shape else limit
        count, is_strict = math.prod(shape), any(fence.is_strict for fence, _ in limits)
        if radii := [(fence, limit) for fence, limit in limits if fence.of_norm]:
            raw, (fence, radius) = self._raw(node, index, count + 1), radii[0]
            radius = between(raw[..., -1], 0 * radius, radius, is_strict) if fence.side else radius
            direction = self._reflection(raw[..., :-1])[..., 0]
            return times(radius, direction.reshape(*direction.shape[:2], *shape))
        lows, highs = ([x for f, x in limits if f.side == side and x.ndim == 2] for side in (1, -1))
        lows += [self.constant(0)] if node.is_any("psd", "pd") else []
        low = reduce(np.maximum, lows) if lows else None
        high = reduce(np.minimum, highs) if highs else None
        if not shape:
            return between(self._raw(node, index, 1)[..., 0], low, high, is_strict)
        if not node.is_any(*KINDS_OF_MATRIX) or node.traits.keys() & KINDS_OF_MATRIX == {
            "invertible"
        }:
            raw = self._raw(node, index, count)
            return raw.reshape(*raw.shape[:2], *shape)
        raw = self._raw(node, index, count + shape[0])
        square, values = raw[..., :count].reshape(*raw.shape[:2], *shape), raw[..., count:]
        least, most = (None if end is None else end[..., None] for end in (low, high))
        values = between(values, least, most, is_strict)
        beside = [(fence.side, x) for fence, x in limits if x.ndim == 4]
        if node.is_any("diagonal", "projection", "orthogonal") or (lows and highs):
            return self._with_eigenvalues(node, square, values)
        ends_in_order = [*(b for b in beside if b[0] == 1), (1, low), *beside, (-1, high)]
        for side, end in (each for each in ends_in_order if each[1] is not None):
            weights = np.abs(raw[..., None, count:])
            return self.plus(end, side * (square * weights) @ flipped(square))
        return np.triu(square) + flipped(np.triu(square, 1))

    def _with_eigenvalues(self, node: Any, square: Array, values: Array) -> Array:
        size = square.shape[-1]
        turns = [] if node.is_any("diagonal") else np.moveaxis(square, -1, 0)[: max(size - 1, 1)]
        turn = reduce(np.matmul, map(self._reflection, turns), self.identity(size))
        if node.is_any("projection"):
            values = np.where(values > 0, 1, 0)
        if node.is_any("orthogonal"):
            values = np.where(values >= 0, 1, -1)
        scaled = turn * values[..., None, :]
        return scaled @ flipped(turn) if node.is_symmetric else scaled

    def _reflection(self, normal: Array) -> Array:
        square = (normal * normal).sum(axis=-1)[..., None, None]
        outer = normal[..., :, None] * normal[..., None, :]
        return self.identity(normal.shape[-1]) - 2 * outer / np.where(square == 0, 1, square)

    def _applied(self, node: Any, bound: Bound) -> Array:
        points = [self(argument, bound) for argument in node.arguments]
        parts = [x for p in points for x in (np.moveaxis(p[..., 0], -1, 0) if p.ndim == 4 else [p])]
        if node.name not in self.profiles:
            size = 1 if node.is_commutative else whole(node.args[2], self.layout.wholes)
            self.profiles[node.name] = self.new_profiles(node, max(size, len(parts)))
        constant, slope, curvature, *knots = self.profiles[node.name]
        x = np.stack(np.broadcast_arrays(*parts), axis=-1)
        value, gradient = slope * x + curvature * x * x / 2, slope + curvature * x
        for place, bend, kink in (knots[:3], knots[3:]):
            offset = x - place
            value = value + (bend * offset / 2 + kink) * np.abs(offset)
            gradient = gradient + bend * np.abs(offset) + kink * np.sign(offset)
        if GRADIENT not in node.traits:
            return constant + value.sum(axis=-1)
        return gradient[..., 0] if node.is_commutative else gradient[..., None]

    def new_profiles(self, node: Any, size: int) -> list[Array]:
        """The constant, and the fields of a `Profile` with two knots for each entry."""
        traits = self.layout.subject.nodes[node.name].traits
        given = {t: self(p[0], self.layout.wholes)[..., None] for t, p in traits.items() if p}
        most, steepest = given.get("smooth"), given.get("lipschitz")
        least = (
            self.constant(0)[..., None] if "convex" in traits else None if most is None else -most
        )
        least = given.get("strongly_convex", least)
        constant = self._take((f"{node.name}(0)", None), 1)
        slope, place, width, kink, *raws = (self._take((node.name, k), 1, size) for k in range(7))
        width, zero = np.abs(width), 0 * slope
        if steepest is None:
            left, middle, right = (between(raw, least, most) for raw in raws)
            may_kink = most is None and (least is not None or GRADIENT not in traits)
            kink = zero if not may_kink else kink if least is None else np.abs(kink)
        else:
            steepest = steepest * np.eye(1, size, dtype=int)
            end = between(raws[0], -steepest, steepest)
            rise = end - between(slope, -steepest, steepest if "convex" not in traits else end)
            width = width if most is None else width + np.abs(rise) / most
            slope, kink = end - rise / 2, np.where(width == 0, rise / 2, zero)
            left, middle, right = (
                zero,
                np.where(width == 0, zero, rise) / np.where(width == 0, 1, width),
                zero,
            )
        knots = place, (middle - left) / 2, kink, place + width, (right - middle) / 2, zero
        return [constant, slope, (left + right) / 2, *knots]
