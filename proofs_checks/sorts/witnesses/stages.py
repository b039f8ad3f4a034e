"""The sizes and lengths at which to search, smallest first, and the real symbols at each."""

from collections.abc import Iterator, Mapping
from itertools import islice, product

import numpy as np
import sympy as sp

from numeric.balls.enclosure import Unsupported
from numeric.candidates.arrays import Array
from numeric.candidates.layout import Subject
from numeric.candidates.scores import Stage
from numeric.sampling.points import points_of
from numeric.sampling.region import Region
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.evident import BINDERS
from symbolic.core.statements import Point
from symbolic.matrices.declared import has_sorts

_MOST_SMALL = 14
_LARGE = (4, 5, 6, 8, 10, 14, 20, 32, 50, 120)
_POINTS_OF_NUMBERS = 30
_SECONDS_FOR_NUMBERS = 0.5


class Stages:
    def __init__(self, subject: Subject, budget: Budget) -> None:
        self.subject, self._budget = subject, budget
        conditions = subject.problem.assumptions
        self._plain = [c for c in conditions if not (has_sorts(c) or c.has(*BINDERS))]
        self.region = Region(
            Domain.of(self._plain, subject.symbols), subject.symbols, subject.whole_symbols
        )
        self._made: dict[object, Stage | None] = {}
        self._numbers: dict[object, Array] = {}
        self._is_random = any(node.is_any("random", "iid") for node in subject.nodes.values())
        self.obstacle = ""

    def small(self) -> Iterator[Stage]:
        count = len(self.subject.whole_symbols)
        wishes = sorted(
            islice(product((1, 2, 3), repeat=count), 800), key=lambda w: (max(w, default=0), sum(w))
        )
        wishes = [*wishes[:_MOST_SMALL], (2,) * count, (3,) * count]
        lows = [
            tuple(low if j == k else 1 for j in range(count))
            for low in (0, -1)
            for k in range(count)
        ]
        return self._each([(w, points) for points in (2, 3) for w in (*wishes, *lows)])

    def large(self) -> Iterator[Stage]:
        count = len(self.subject.whole_symbols)
        wishes = [
            tuple(size if j == k else other for j in range(count))
            for size in _LARGE
            for other in (1, 2, size)[: 3 if size <= 10 else 1]
            for k in range(count)
        ]
        return self._each([((1,) * count, 4), ((2,) * count, 6), *((w, 2) for w in wishes)])

    def _each(self, wishes: list[tuple[tuple[int, ...], int]]) -> Iterator[Stage]:
        seen = set()
        for values, points in dict.fromkeys((w, p if self._is_random else 2) for w, p in wishes):
            stage = self.near(dict(zip(self.subject.whole_symbols, values, strict=True)), points)
            if stage is not None and stage not in seen:
                seen.add(stage)
                yield stage

    def near(self, wishes: Mapping[sp.Symbol, int], points: int) -> Stage | None:
        """The stage at these whole numbers, or at the next that the assumptions allow."""
        prefer = {
            x: [sp.Integer(k + step) for step in (0, 1, 2, -1, 3, 4)] for x, k in wishes.items()
        }
        point: Point | None = (
            self.region.place((sp.S.One,) * len(self.region.axes), prefer) if wishes else {}
        )
        if point is None:
            share = self._budget.at_most(_SECONDS_FOR_NUMBERS / 5)
            point = next(points_of(self.region, share, wildness=0, prefer=prefer), None)
        if point is None:
            return None
        wholes = {x: int(point[x]) for x in wishes}
        if (key := (points, *wholes.values())) not in self._made:
            try:
                self._made[key] = Stage(self.subject, wholes, points)
            except Unsupported as error:
                self._made[key], self.obstacle = None, self.obstacle or str(error)
        return self._made[key]

    def numbers(self, stage: Stage) -> Array:
        """Rows of values for the real symbols, which meet the assumptions on numbers alone."""
        wholes, symbols = (
            {x: sp.Integer(k) for x, k in stage.layout.wholes.items()},
            self.subject.real_symbols,
        )
        conditions = tuple(c.xreplace(wholes) for c in self._plain if c.has(*symbols))
        if conditions not in self._numbers:
            region = Region(Domain.of(conditions, symbols), symbols)
            points = points_of(region, self._budget.at_most(_SECONDS_FOR_NUMBERS), wildness=0)
            rows = [
                [float(point[x]) for x in symbols] for point in islice(points, _POINTS_OF_NUMBERS)
            ]
            self._numbers[conditions] = np.array(rows).reshape(len(rows), len(symbols))
        return self._numbers[conditions]
