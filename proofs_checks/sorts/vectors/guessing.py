"""Multipliers that may prove a linear Gram problem. Nothing here is trusted."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

import sympy as sp

from numeric.sampling.points import points_of
from numeric.sampling.region import Region
from numeric.semidefinite.rounding import TIGHT, rational_points, simplest
from numeric.semidefinite.solving import Solution, deepest
from symbolic.algebra.polynomials import Intractable, factored, factorise
from symbolic.core.budget import Budget
from symbolic.core.statements import Point
from symbolic.vectors.linear import Form, Multipliers, Program, linear_form
from symbolic.vectors.psd import Square, principal_minors, schur_complement, without_zero_rows

_SAMPLES = 5
_LARGEST_MULTIPLIER = 1e5
_MOST_BLOCKS, _MOST_FREE, _LARGEST_MINOR = 90, 12, 3


def by_scaling(program: Program) -> Iterator[Multipliers] | None:
    """If the parameters only set units, the multipliers are numbers times powers of them."""
    rows = [{m: c.as_coeff_Mul() for m, c in row.items()} for row in program.balance]
    units, waiting = {sp.S.One: sp.S.One}, list(rows)
    while waiting:
        row = next((row for row in waiting if not units.keys().isdisjoint(row)), waiting[0])
        waiting.remove(row)
        unit = next((units[m] * rest for m, (_, rest) in row.items() if m in units), sp.S.One)
        for m, (_, rest) in row.items():
            if units.setdefault(m, unit / rest) * rest != unit:
                return None
    equations = [{m: number for m, (number, _) in row.items()} for row in rows]
    points = rational_points(equations, program.cones)
    return ({m: value * units.get(m, 1) for m, value in point.items()} for point in points)


def generic_points(program: Program, budget: Budget) -> list[Point]:
    """Values of the parameters of ordinary size, with no coincidence among them."""
    symbols, rng = [*program.parameters, *program.domain.symbols], Random(budget.seed)
    prefer = {}
    for place, x in enumerate(sp.ordered(set(symbols))):
        below = sp.prime(26 + place)
        sizes = [sp.Rational(round(below * 1.13**k) + 1, below) for k in range(-20, 12)]
        values = list(map(sp.Integer, range(2, 9))) if x.is_integer else sizes
        prefer[x] = rng.sample([*values, *(-v for v in values[::3])], len(values))
    region = Region(program.domain, list(prefer))
    points = islice(points_of(region, budget, wildness=0, prefer=prefer), 2 * _SAMPLES)
    return sorted(points, key=lambda point: len(point) - len({*point.values()}))


def workable(program: Program, points: Iterable[Point]) -> list[Point]:
    """A few points at which there are multipliers; none if at one there plainly are not."""
    kept = []
    for point in points:
        found = deepest(at_point(program.balance, point), program.cones)
        if found is not None and found.depth < -1000 * TIGHT:
            return []
        kept += [point] if _is_feasible(found, TIGHT / 10) else []
        if len(kept) == _SAMPLES:
            break
    return kept


def _is_feasible(found: Solution | None, tolerance: float = TIGHT) -> bool:
    if found is None or found.depth < -tolerance:
        return False
    return found.depth > TIGHT or max(map(abs, found.values.values())) < _LARGEST_MULTIPLIER


def at_point(forms: Iterable[Form], point: Point) -> list[dict[sp.Expr, float]]:
    try:
        return [{x: float(c.xreplace(point)) for x, c in form.items()} for form in forms]
    except TypeError:
        raise Intractable from None


class Guess:
    """Multipliers as rational functions, which work at the first `count` points of the parameters.

    Equations that keep the programs at all points feasible are added until nothing is free:
    that a multiplier is 0, that a minor is 0 or at its largest, or that something is constant.
    """

    def __init__(
        self, program: Program, points: Sequence[Point], count: int, budget: Budget
    ) -> None:
        self._is_all, points = count == len(points), points[:count]
        self._program, self._points, self._budget = program, points, budget
        self._equations = [at_point(program.balance, point) for point in points]
        self._cones: Sequence[Square] = program.cones
        names = [m for cone in reversed(program.cones) for row in cone for m in row]
        names += [m for row in program.balance for m in row if m != 1]
        self._values = {m: m for m in names}
        self._solutions: list[Solution] = []

    def multipliers(self) -> Multipliers | None:
        if len(self._cones) > _MOST_BLOCKS or not self._points or not self._admits([], self._cones):
            return None
        self._drop_unneeded_rows()
        kept = {m for cone in self._cones for row in cone for m in row}
        every = (m for cone in self._program.cones for row in cone for m in row)
        self._values |= {m: sp.S.Zero for m in every if m not in kept}
        for row in self._program.balance:
            self._impose(row)
        while free := self._free:
            if len(free) > _MOST_FREE or self._budget.spent:
                return None
            form = next((f for f in self._candidates(free) if self._admits([f], self._cones)), None)
            if form is None:
                return None
            self._impose(form)
        return self._values

    @property
    def _free(self) -> list[sp.Symbol]:
        return [m for m, value in self._values.items() if m == value]

    def _admits(self, forms: Sequence[Form], cones: Sequence[Square]) -> bool:
        """Adds the equations if the programs stay feasible with them."""
        equations, solutions = [], []
        for known, point in zip(self._equations, self._points, strict=True):
            equations.append([*known, *at_point(forms, point)])
            found = None if self._budget.spent else deepest(equations[-1], cones)
            if found is None or not _is_feasible(found):
                return False
            solutions.append(found)
        self._equations, self._solutions, self._cones = equations, solutions, cones
        return True

    def _drop_unneeded_rows(self) -> None:
        """Assumptions go first, the most complicated and least used before the others."""
        weights = {}
        for cone, block in zip(self._program.cones, self._program.blocks, strict=True):
            for k, row in enumerate(cone):
                is_used = any(s.values[row[k]] > 1000 * TIGHT for s in self._solutions)
                weights[row[k]] = len(cone) > 1, is_used, -len(block[k][k])
        kept = {self._program.cones[0][0][0]} if self._program.is_strict else set()
        for diagonal in sorted(weights.keys() - kept, key=lambda m: (weights[m], m.dummy_index)):
            cones, zeros = [], []
            for cone in self._cones:
                others = [k for k, row in enumerate(cone) if row[k] != diagonal]
                zeros += [m for k, row in enumerate(cone) if k not in others for m in row]
                cones += [[[cone[i][j] for j in others] for i in others]] if others else []
            self._admits([{m: sp.S.One} for m in zeros], cones)

    def _impose(self, form: Form) -> None:
        total = sp.Add(*(c * self._values.get(m, m) for m, c in form.items()))
        terms = {m: factored(c) for m, c in linear_form(total, self._values.keys()).items()}
        if free := [m for m in self._values if terms.get(m, 0) != 0]:
            pivot = min(free, key=lambda m: sp.count_ops(terms[m]))
            value = {
                pivot: sp.Add(*(-c * m for m, c in terms.items() if m != pivot)) / terms[pivot]
            }
            self._values = {
                m: factored(old.xreplace(value)) if old.has(pivot) else old
                for m, old in self._values.items()
            }

    def _candidates(self, free: list[sp.Symbol]) -> Iterator[Form]:
        seen = set()
        for value in self._vanishing(free):
            for factor, power in factorise(value)[1]:
                if power > 0 and factor.has(*free) and factor not in seen:
                    seen.add(factor)
                    try:
                        yield linear_form(factor, free)
                    except Intractable:
                        continue

    def _vanishing(self, free: list[sp.Symbol]) -> Iterator[sp.Expr]:
        minors = []
        yield from free
        for cone in self._cones:
            matrix: Square = [[self._values[m] for m in row] for row in cone]
            while matrix := without_zero_rows(matrix):
                yield from (matrix[i][i] for i in range(len(matrix)))
                minors += list(principal_minors(matrix[: 2 * _LARGEST_MINOR], 2))[len(matrix) :]
                fixed = (i for i, row in enumerate(matrix) if row[i] != 0 and not row[i].has(*free))
                if (pivot := next(fixed, None)) is None:
                    if len(matrix) == _LARGEST_MINOR:
                        minors += list(principal_minors(matrix, _LARGEST_MINOR))[-1:]
                    break
                matrix = schur_complement(matrix, pivot)
        yield from reversed(minors)
        yield from (minor.diff(m) for minor in reversed(minors) for m in free)
        yield from (self._values[m] for cone in self._cones for row in cone for m in row)
        # A constant that suits one or two points is likely to serve only near them.
        for tolerance in (0.3, 1e-2, 1e-5) if self._is_all else ():
            for m, value in self._values.items():
                if value.has(*free):
                    yield value - simplest(self._solutions[0].values.get(m, 0), tolerance)
