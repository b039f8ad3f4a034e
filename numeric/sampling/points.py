"""Where to look in a domain: simple values, edges, slivers beside them, and extreme scales."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice, product
from random import Random

import sympy as sp

from numeric.sampling.region import Coordinates, Region
from symbolic.algebra import smt
from symbolic.algebra.cells import Axis
from symbolic.algebra.constraints import NONZERO, ZERO, Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.lemmas import lemmas, transcendental_atoms
from symbolic.core.budget import Budget
from symbolic.core.statements import Point, Problem

Wishes = Mapping[sp.Symbol, Sequence[sp.Expr]]

SIMPLE = tuple(map(sp.Rational, (1, 2, "1/2", 3, "3/2", "1/3", 5, 10, "1/10", "2/3", 4, "1/4")))
_DECADES = (1, 2, 3, 4, 6, 9, 12, 20, 40, 100, 320)
_SOLVER_SECONDS = 0.3
# After this many misses in a row, chance has had its turn and Z3 is asked.
_PATIENCE = 25
_EDGE_PROBES = 18
_MOST_MISSES = 600


def power_of_ten(exponent: int) -> sp.Rational:
    return sp.Integer(10) ** exponent


def _is_free(axis: Axis) -> bool:
    return not (axis.lower or axis.upper)


def _landmarks(axis: Axis, decades: Iterable[int]) -> list[sp.Expr]:
    sizes = [power_of_ten(side * k) for k in decades for side in (-1, 1)]
    if _is_free(axis):
        return [sp.S.Zero, *(side * size for size in sizes for side in (1, -1))]
    closed_ends = [
        end
        for end, bounds in (
            (sp.S.Zero, axis.lower or axis.upper),
            (sp.oo, axis.lower and axis.upper),
        )
        if bounds and (axis.symbol.is_integer or not any(bound.strict for bound in bounds))
    ]
    return closed_ends + sizes


def _random_coordinate(axis: Axis, rng: Random, wildness: float) -> sp.Expr:
    kind = rng.random()
    if kind < wildness / 2:
        return rng.choice(_landmarks(axis, [rng.choice(_DECADES)]))
    if kind < wildness:
        size = rng.randint(1, 99) * power_of_ten(rng.randint(-8, 6))
    elif kind < (1 + wildness) / 2:
        size = rng.choice(SIMPLE)
    else:
        size = sp.Rational(round(10 ** rng.uniform(0.3, 3.7)), 100)
    return -size if _is_free(axis) and rng.random() < 0.5 else size


def _systematic(region: Region, decades: Sequence[int]) -> Iterator[Coordinates]:
    """Ordinary points, then each variable alone at its extremes, then all of them together."""
    size = len(region.axes)
    plain = tuple(SIMPLE[k % len(SIMPLE)] for k in range(size))
    yield (sp.S.One,) * size
    yield plain
    yield plain[::-1]
    for index, axis in enumerate(region.axes):
        for coordinate in _landmarks(axis, decades):
            yield (*plain[:index], coordinate, *plain[index + 1 :])
    yield from islice(product(*(_landmarks(axis, decades[-1:]) for axis in region.axes)), 32)


def probes(region: Region, seed: int, *, wildness: float = 0.5) -> Iterator[Point | None]:
    """An endless stream of points of the region, with None for each miss or repeat.

    `wildness` is the share of coordinates at an extreme scale or a sliver from a simple value.
    """
    rng, seen = Random(seed), set()
    systematic = _systematic(region, (1, 3, 9) if wildness else (1,))
    for turn in count():
        coordinates = next(systematic, None) if turn % 3 != 2 else None
        wishes: Wishes = {}
        if coordinates is None:
            coordinates = tuple(_random_coordinate(axis, rng, wildness) for axis in region.axes)
            if turn % 4 == 0:
                wishes = _coincidences(region, rng, wildness)
        point = region.place(coordinates, wishes)
        key = point and tuple(point.values())
        yield None if point is None or (key or ()) in seen else point
        if point is not None:
            seen.add(key or ())


def _coincidences(region: Region, rng: Random, wildness: float) -> Wishes:
    """Variables at, or a sliver from, one shared simple value, where equality tends to hold."""
    shared = rng.choice((sp.S.Zero, sp.S.One, sp.S.One, sp.S.Half, -sp.S.One, *SIMPLE[:4]))
    sliver = power_of_ten(-rng.choice(_DECADES)) if rng.random() < wildness else 0
    return {
        x: [shared + sliver * rng.randint(-3, 3)] for x in region.symbols if rng.random() < 0.75
    }


def solver_point(region: Region, wishes: Wishes, budget: Budget) -> Point | None:
    """A point from Z3, with as many variables as possible at their first wish that can be had."""
    domain = region.domain
    facts = lemmas(transcendental_atoms(c.expr for c in domain.constraints), domain)
    conditions: list[smt.Condition] = [*domain.constraints, *domain.choices, *facts]
    whole = {x: sp.Dummy(integer=True) for x in region.symbols if x in region.whole}
    conditions += [Constraint(x - copy, ZERO) for x, copy in whole.items()]

    def ask(*more: Constraint) -> Point | None:
        answer = smt.solve(
            [*conditions, *more], budget, seconds=_SOLVER_SECONDS, integers=bool(whole)
        )
        if answer.model is None:
            return None
        return {x: answer.model.get(x, sp.S.One) for x in region.symbols}

    found = [ask()]
    for x, values in wishes.items() if found[0] is not None else ():
        for value in values:
            if point := ask(Constraint(x - value, ZERO)):
                conditions.append(Constraint(x - value, ZERO))
                found.append({**point, x: value})
                break
    return next((p for p in reversed(found) if p is not None and region.contains(p)), None)


def points_of(
    region: Region, budget: Budget, *, wildness: float = 0.5, prefer: Wishes | None = None
) -> Iterator[Point]:
    """Distinct points of the region, until the budget or the luck runs out."""
    rng, seen = Random(budget.seed), set[object]()
    stream = probes(region, budget.seed, wildness=wildness)
    misses = 0
    while misses < _MOST_MISSES and not budget.spent:
        point = _preferred(region, prefer, rng, first=not seen) if prefer else next(stream)
        misses += 1
        scarce = misses % _PATIENCE == 0 and (misses <= 4 * _PATIENCE and _is_thin(region))
        if point is None and scarce:
            point = solver_point(region, _wishes(region, prefer or {}, rng), budget)
        key = None if point is None else tuple(point[x] for x in region.symbols)
        if point is not None and key not in seen:
            seen.add(key)
            misses = 0
            yield point
        if not region.symbols:
            return


def _is_thin(region: Region) -> bool:
    """Whether the axes may miss most of the region."""
    coupled = any(len(c.expr.free_symbols) > 1 for c in region.domain.constraints)
    unsolved = any(c.signs != NONZERO for axis in region.axes for c in axis.unsolved)
    return bool(region.domain.choices) or coupled or unsolved


def _wishes(region: Region, prefer: Wishes, rng: Random) -> Wishes:
    order = rng.sample(region.symbols, len(region.symbols))
    order.sort(key=lambda x: x not in prefer)
    lists = {x: list(prefer.get(x) or SIMPLE) for x in order}
    return {x: rng.sample(values, min(2, len(values))) for x, values in lists.items()}


def _preferred(region: Region, prefer: Wishes, rng: Random, *, first: bool) -> Point | None:
    coordinates = tuple(_random_coordinate(axis, rng, 0) for axis in region.axes)
    point = region.place(coordinates, prefer) if first else None
    shuffled = {x: rng.sample(list(values), len(values)) for x, values in prefer.items()}
    # A wish for an early variable can rule out every value of a later one.
    fewer = {x: values for x, values in shuffled.items() if rng.random() < 0.7}
    return point or region.place(coordinates, shuffled) or region.place(coordinates, fewer)


def feasible_points(
    assumptions: Iterable[sp.Basic],
    symbols: Iterable[sp.Symbol],
    budget: Budget,
    *,
    sizes: Iterable[sp.Symbol] = (),
    prefer: Wishes | None = None,
) -> Iterator[Point]:
    """Distinct exact points of ordinary size that certainly meet the assumptions.

    Integers and `sizes` get whole values. A symbol takes one of its `prefer` values when the
    assumptions allow, the earliest in the first point.

    >>> n, d = sp.symbols("n d", positive=True)
    >>> wanted = {n: [sp.S(30)], d: [sp.S(20), sp.S(60)]}
    >>> point = next(feasible_points([d > n], [n, d], Budget.of(5), prefer=wanted))
    >>> point[d] > point[n]
    True
    """
    symbols = list(symbols)
    region = Region(Domain.of(assumptions, symbols), symbols, list(sizes))
    return points_of(region, budget, wildness=0, prefer=prefer)


def edge_points(problem: Problem, budget: Budget) -> Iterator[Point]:
    """A few points of a problem's domain: its closed ends, 0, 1 and other simple values."""
    domain = Domain.of(problem.assumptions, problem.symbols)
    region = Region(domain, problem.symbols, problem.sizes, hasty=True)
    tried = islice(probes(region, budget.seed, wildness=0), _EDGE_PROBES if region.symbols else 1)
    return (point for point in tried if point is not None)
