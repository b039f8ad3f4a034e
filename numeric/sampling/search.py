"""Look for a point that breaks a comparison: by sampling, then by walking down its margin."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice, product
from random import Random

import sympy as sp
from flint import arb

from numeric.sampling.landmarks import landmarks
from numeric.sampling.points import points_of, power_of_ten
from numeric.sampling.region import Coordinates, Region
from numeric.sampling.trial import (
    BITS,
    BITS_WITH_BINDERS,
    Trial,
    Truth,
    defined_at,
    has_binders,
    try_at,
)
from symbolic.algebra.domain import Domain
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.statements import Comparison, Point, Problem

Score = Callable[[Trial], arb]

_SECONDS_A_POINT = 0.6
_MOST_COUNTED_WITH_TOTALS = 25
_LONG_SUM = 100
_STEPS_A_DESCENT = 160
_SMALLEST_STEP = power_of_ten(-45)
_LARGEST_STEP = power_of_ten(40)
_SLIVERS = (2, 4, 8, 16, 40, 160)
_LARGEST_COORDINATE_BITS = 4000
_SCORES: tuple[Score, ...] = (lambda trial: trial.relative, lambda trial: trial.margin)


class Search:
    """A search that can be resumed. It ends at the first `witness`, which is certain.

    >>> x = sp.Symbol("x", positive=True)
    >>> search = Search(Problem(statement=Comparison(sp.log(x), x - 1, "<")), Budget.of(5))
    >>> search.sample(10, Budget.of(5))
    {x: 1}
    """

    def __init__(self, problem: Problem, budget: Budget, region: Region | None = None) -> None:
        if not isinstance(problem.statement, Comparison):
            raise TypeError("Only a comparison can be tried at points.")
        self.comparison = problem.statement
        self.region = region or Region(
            Domain.of(problem.assumptions, problem.symbols), problem.symbols, problem.sizes
        )
        self.witness: Point | None = None
        self.undefined_at: Point | None = None
        self.inside: Point | None = None
        self.passed: list[Trial] = []
        self._obligations = problem.obligations
        self._costly = has_binders(self.comparison)
        self._points = points_of(self.region, budget, wildness=0.2 if self._costly else 0.5)
        self._rng = Random(budget.seed)
        self._tried: dict[tuple[sp.Expr, ...], Trial] = {}
        self._started: set[int] = set()
        sums = sp.Tuple(self.comparison.left, self.comparison.right).atoms(sp.Sum, sp.Product)
        tops = sp.Tuple(*(limit[2] for total in sums for limit in total.limits))
        self._lengths = tops.free_symbols & set(self.region.symbols)
        self._too_long: list[Point] = []

    def sample(self, count: int, budget: Budget) -> Point | None:
        """Try up to `count` further points, and return the witness if there is one."""
        for point in islice(self._points, 0 if self.witness is not None else count):
            self.visit(point)
            if self.witness is not None or budget.spent:
                break
        return self.witness

    def visit_landmarks(self, budget: Budget) -> Point | None:
        """Try the values that the claim's own text points to."""
        starts = [trial.point for trial in self.passed[:2]] if not self._costly else []
        for point in (p for start in starts for p in landmarks(self.comparison, start)):
            if self.witness is None and not budget.spent and self.region.contains(point):
                self.visit(point)
        return self.witness

    def tie(self) -> Point | None:
        """A point where the claim has a value and the sides seemed equal."""
        ties = (trial.point for trial in self.passed if trial.finding is Truth.TIE)
        return next((p for p in ties if defined_at(self._obligations, p)), None)

    def unseparated(self) -> Point | None:
        """A point of ordinary size where the sides must differ, and seemed equal."""
        unclear = (
            t for t in self._tried.values() if t.finding is Truth.UNKNOWN and t.is_strict_tie
        )
        return next((t.point for t in unclear if all(map(_is_ordinary, t.point.values()))), None)

    def count_up(self, count: int, budget: Budget) -> Point | None:
        """Try the smallest whole values one by one: among them a failure may stand alone."""
        size = len(self.region.symbols)
        if not 0 < size == len(self.region.whole):
            return self.witness
        count = min(count, _MOST_COUNTED_WITH_TOTALS) if self._costly else count
        for offsets in sorted(product(range(int(count ** (1 / size))), repeat=size), key=max):
            if self.witness is not None or budget.spent:
                break

            point = self.region.nth(offsets)
            if point is not None:
                self.visit(point)
        return self.witness

    def follow(self, lead: Point) -> Point | None:
        """Try a solver's model, which may be inexact, incomplete or not whole where it must be."""
        point = {x: lead.get(x, sp.S.One) for x in self.region.symbols}
        if not all(value.is_number and value.is_real for value in point.values()):
            return self.witness
        for candidate in (point, *self._made_whole(point)):
            if self.witness is None and self.region.contains(candidate):
                self.visit(candidate)
        return self.witness

    def refine(self, starts: int, budget: Budget) -> Point | None:
        """From the tightest points so far, look beside them and walk to where it is tighter."""
        if self.comparison.operator == "==":
            return self.witness
        ties = [trial for trial in self.passed if trial.margin == 0]
        for trial in ties[:starts]:
            if id(trial) not in self._started:
                self._started.add(id(trial))
                self._beside(trial, budget)
        for turn in range(starts):
            score = _SCORES[turn % len(_SCORES)]
            start = self._promising(score, extreme=turn % 4 >= 2)
            if start is not None:
                self._descend(start, score, budget)
        return self.witness

    def fails_at(self, point: Point) -> bool:
        """Whether the point is in the domain, the text is defined there, and the claim is false."""
        return self.region.contains(point) and self._trial(point).finding is Truth.FAILS

    def visit(self, point: Point) -> Trial:
        known = tuple(point[x] for x in self.region.symbols) in self._tried
        trial = self._trial(point)
        self.inside = point if self.inside is None else self.inside
        if trial.finding is Truth.FAILS:
            self.witness = point
        elif trial.finding is Truth.UNDEFINED and self.undefined_at is None:
            self.undefined_at = point
        elif trial.finding in (Truth.HOLDS, Truth.TIE) and not known:
            self.passed.append(trial)
        return trial

    def _trial(self, point: Point) -> Trial:
        key = tuple(point[x] for x in self.region.symbols)
        if key not in self._tried:
            trial = self._evaluate(point)
            if trial.finding is Truth.FAILS:
                defined = defined_at(self._obligations, point)
                if not defined:
                    finding = Truth.UNKNOWN if defined is None else Truth.UNDEFINED
                    trial = Trial(point=point, finding=finding)
            self._tried[key] = trial
        return self._tried[key]

    def _evaluate(self, point: Point) -> Trial:
        if any(all(point[x] >= slow[x] for x in self._lengths) for slow in self._too_long):
            return Trial(point=point, finding=Truth.UNKNOWN)
        precisions = BITS_WITH_BINDERS if self._costly else BITS
        trial = attempt(lambda: try_at(self.comparison, point, precisions), _SECONDS_A_POINT)
        if trial is None and self._costly:
            trial = attempt(
                lambda: try_at(self.comparison, point, precisions[:1]), _SECONDS_A_POINT
            )
        if trial is None and self._is_slow_for_length(point):
            self._too_long.append(point)
        return trial or Trial(point=point, finding=Truth.UNKNOWN)

    def _is_slow_for_length(self, point: Point) -> bool:
        """Whether only long sums can have made the point slow, so that longer ones are too."""
        others = (value for x, value in point.items() if x not in self._lengths)
        return any(point[x] >= _LONG_SUM for x in self._lengths) and all(map(_is_ordinary, others))

    def _made_whole(self, point: Point) -> Iterator[Point]:
        """Nearby points, and the point scaled up as a whole, with whole values where needed."""
        if not all(value.is_Rational for value in point.values()):
            return
        if (coordinates := self.region.locate(point)) and (near := self.region.place(coordinates)):
            yield near
        whole = self.region.whole
        for rounding in (sp.floor, sp.ceiling):
            yield {x: rounding(value) if x in whole else value for x, value in point.items()}
        scale = sp.ilcm(1, 1, *(point[x].q for x in whole))
        yield {x: value * scale for x, value in point.items()}
        yield {x: value * scale if x in whole else value for x, value in point.items()}

    def _promising(self, score: Score, *, extreme: bool) -> Trial | None:
        """The tightest point not yet started from; far-out points are apt to be tight in vain."""
        fresh = [t for t in self.passed if t.margin > 0 and id(t) not in self._started]
        ordinary = [t for t in fresh if extreme or all(map(_is_ordinary, t.point.values()))]
        start = min(ordinary or fresh, key=score, default=None)
        self._started.add(id(start))
        return start

    def _beside(self, trial: Trial, budget: Budget) -> None:
        """Where the sides touch, a constant that is slightly too good fails very close by."""
        centre = self.region.locate(trial.point)
        for decades in _SLIVERS if centre else ():
            for direction in islice(self._directions(), 8):
                if self.witness is None and not budget.spent and centre:
                    self._at(self._moved(centre, direction, power_of_ten(-decades)))

    def _descend(self, best: Trial, score: Score, budget: Budget) -> None:
        """A pattern search on the logarithms of the coordinates, so that it crosses scales."""
        centre, step = self.region.locate(best.point), sp.S.Half
        directions = list(islice(self._directions(), 4 * len(self.region.axes) + 4))
        left = _STEPS_A_DESCENT * min(len(self.region.axes), 3)
        while centre and step > _SMALLEST_STEP:
            for index, direction in enumerate(directions):
                left -= 1
                if self.witness is not None or budget.spent or left < 0:
                    return
                moved = self._moved(centre, direction, step)
                trial = self._at(moved)
                if trial is not None and trial.margin > 0 and score(trial) < score(best):
                    best, centre = trial, moved
                    self._started.add(id(trial))
                    directions.insert(0, directions.pop(index))
                    step = (
                        min(step * (step if step > 2 else 2), _LARGEST_STEP) if index == 0 else step
                    )
                    break
            else:
                step = sp.S.One if step > 4 else step / 4

    def _at(self, coordinates: Coordinates) -> Trial | None:
        sizes = (max(abs(c.p), c.q).bit_length() for c in coordinates if c.is_Rational)
        if max(sizes, default=0) > _LARGEST_COORDINATE_BITS:
            return None
        point = self.region.place(coordinates)
        return None if point is None else self.visit(point)

    def _directions(self) -> Iterator[dict[int, int]]:
        moving = [i for i, axis in enumerate(self.region.axes) if axis.value is None]
        pairs = list(combinations(moving, 2))
        self._rng.shuffle(pairs)
        yield from ({i: side} for i in moving for side in (1, -1))
        if len(moving) > 2:
            yield from (dict.fromkeys(moving, side) for side in (1, -1))
        yield from ({i: a, j: b} for i, j in pairs for a in (1, -1) for b in (a, -a))

    def _moved(self, centre: Coordinates, direction: dict[int, int], step: sp.Expr) -> Coordinates:
        moved = list(centre)
        for index, side in direction.items():
            axis, old = self.region.axes[index], centre[index]
            if old is sp.oo:
                moved[index] = 1 / step
            elif old == 0:
                moved[index] = step * (1 if axis.lower or axis.upper else side)
            else:
                moved[index] = _rounded(old * (1 + step) ** side, step)
        return tuple(moved)


def _rounded(value: sp.Rational, step: sp.Rational) -> sp.Rational:
    """`value` to a few more digits than a relative `step` needs, lest the numbers keep growing."""
    size = abs(value.p).bit_length() - value.q.bit_length()
    unit = power_of_ten((size - step.q.bit_length()) * 30103 // 100000 - 2)
    scaled = value / unit
    return sp.Integer((2 * scaled.p + scaled.q) // (2 * scaled.q)) * unit


def _is_ordinary(value: sp.Expr) -> bool:
    return bool(value.is_Rational and value.q <= 10**5 and abs(value.p) <= 10**3 * value.q)
