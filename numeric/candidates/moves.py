"""Where to look among the coordinates of a stage: patterns, descent, and then simpler numbers."""

import math
from collections import defaultdict

import numpy as np

from numeric.candidates.arrays import Array
from numeric.candidates.scores import Scores, Stage
from symbolic.core.budget import Budget

_ENTRIES_IN_A_BATCH = 60_000
_CHAINS = 8
_DENOMINATORS = np.array([1, 2, 4, 3, 5, 8, 10, 20, 100, 10**3, 10**4, 10**6])
_SHRINKING_ROUNDS = 60


def batch_size(stage: Stage, most: int) -> int:
    entries = stage.layout.width * stage.layout.outcomes * (1 + len(stage.solved_for))
    return max(4 * _CHAINS, min(most, _ENTRIES_IN_A_BATCH // max(entries, 1)))


def _blocks(stage: Stage) -> list[Array]:
    """For each declared name its columns, with a row for each term of the most usual length."""
    by_name = defaultdict(list)
    for (name, _), part in sorted(stage.layout.columns.items(), key=lambda item: item[0][1] or 0):
        if part.start >= len(stage.subject.real_symbols):
            by_name[name, part.stop - part.start].append(np.arange(part.start, part.stop))
    return [np.array(rows) for rows in by_name.values()]


def patterns(stage: Stage, numbers: Array, count: int, rng: np.random.Generator) -> Array:
    """The real symbols are rows of `numbers`, and each declared name follows a pattern."""
    coordinates = np.zeros((count, stage.layout.width))
    coordinates[:, : numbers.shape[1]] = numbers[rng.integers(len(numbers), size=count)]
    earlier: list[Array] = []
    for block in _blocks(stage):
        values = _pattern(count, len(block), len(block[0]), rng)
        for other in (each for each in earlier if each.shape == values.shape):
            near = other * rng.choice([1, 1, -1, 2], (count, 1, 1))
            near = near + values * rng.choice([0, 0, 0.1, 0.01], (count, 1, 1))
            values = np.where(rng.random((count, 1, 1)) < 0.12, near, values)
        earlier.append(values)
        coordinates[:, block] = values
    coordinates[:2, numbers.shape[1] :] = [[1], [0]]
    return coordinates


def _pattern(count: int, terms: int, width: int, rng: np.random.Generator) -> Array:
    def sometimes(share: float) -> Array:
        return rng.random((count, 1, 1)) < share

    shape, places, side = (count, terms, width), np.arange(width), math.isqrt(width)
    diagonal = (places % (side + 1) == 0) | (places >= side * side)
    kinds = [
        *(rng.integers(-2, 3, shape) for _ in range(2)),
        rng.integers(0, 2, shape),
        rng.integers(0, 4, shape),
        rng.choice([-1, 1], shape),
        rng.integers(-12, 13, shape) / 4,
        rng.normal(size=shape).round(2),
        rng.integers(-2, 3, shape) * 10.0 ** rng.integers(-2, 3, shape),
        places == rng.integers(width, size=(count, terms, 1)),
        places == np.arange(terms)[:, None] % width,
        diagonal * np.where(sometimes(0.5), 1, rng.integers(-2, 4, shape)),
        _signed_permutations(shape, rng),
        np.ones(shape),
        np.ones(shape) * rng.choice([0, 0, 1, -1], (count, 1, 1)),
    ]
    values = np.choose(rng.integers(len(kinds), size=(count, 1, 1)), kinds).astype(float)
    if terms > 1:
        steps = np.arange(terms)[:, None]
        ratios = rng.choice([1, 1, 1, -1, 0, 0.5, 2, 0.75, 1.5], (count, 1, 1))
        powers = (steps + 1.0) ** rng.choice([-1, 1, -2], (count, 1, 1))
        along = np.where(sometimes(0.8), ratios**steps, powers)
        values = np.where(sometimes(0.45), values[:, :1] * along, values)
    return values * np.where(
        sometimes(0.35), rng.choice([0.5, 0.25, 0.1, 0.01, 10, 100], (count, 1, 1)), 1
    )


def _signed_permutations(shape: tuple[int, int, int], rng: np.random.Generator) -> Array:
    """The orthogonal matrices with the shortest entries, which Newton's method seldom finds."""
    side = math.isqrt(shape[-1])
    ones = np.eye(side)[rng.random((*shape[:2], side)).argsort()].reshape(*shape[:2], -1)
    padded = np.pad(ones, [(0, 0), (0, 0), (0, shape[-1] - side**2)], constant_values=1)
    return padded * rng.choice([-1, 1], shape)


def descend(
    stage: Stage, start: Scores, generations: int, rng: np.random.Generator, budget: Budget
) -> Scores:
    """Several chains, each of which moves to the best of many mutations at all scales."""
    order = np.argsort(start.cost, kind="stable")
    spread = order[np.unique(start.cost[order].round(6), return_index=True)[1]]
    rows = spread[np.minimum(np.arange(_CHAINS) ** 2, len(spread) - 1)]
    best, cost, width = start.coordinates[rows], start.cost[rows], stage.layout.width
    brood = batch_size(stage, 320) // _CHAINS
    drift, reach, scores = np.zeros_like(best), np.full((_CHAINS, 1, 1), 0.3), start
    shape, each = (_CHAINS, brood, width), (_CHAINS, brood, 1)
    for _ in range(generations):
        moved = rng.random(shape) < rng.choice([1, 1, 0.4, 1.5 / width], each)
        typical = np.abs(best).mean(axis=1)[:, None, None] + 1e-3
        scale = np.where(rng.random(each) < 0.5, np.abs(best[:, None]), typical)
        steps = np.where(rng.random(each) < 0.7, reach, 0.3) * 10 ** rng.uniform(-1, 0.7, each)
        children = best[:, None] + moved * scale * steps * rng.normal(size=shape)
        children += drift[:, None] * rng.choice([0, 0, 0.5, 1, 2], each)
        children[rng.random(shape) < 0.08 / width] = 0
        scores = stage.score(children.clip(-1e6, 1e6).reshape(-1, width))
        if scores.fails_clearly.any() or budget.spent:
            break
        costs, chains = scores.cost.reshape(_CHAINS, brood), np.arange(_CHAINS)
        picked = costs.argmin(axis=1)
        is_better = costs[chains, picked] < cost
        found = np.where(
            is_better[:, None], scores.coordinates.reshape(shape)[chains, picked], best
        )
        drift, best, cost = 0.7 * drift + (found - best), found, np.minimum(cost, costs.min(axis=1))
        reach = np.where(
            is_better[:, None, None], np.sqrt(reach * steps[chains, picked, None]), reach / 2
        )
        reach = reach.clip(1e-5, 1)
    return scores


def length_of(coordinates: Array) -> Array:
    """About the number of digits that it takes to write each row."""
    scaled = coordinates[..., None] * _DENOMINATORS
    is_whole = np.abs(scaled - scaled.round()) <= 1e-12 * np.abs(scaled)
    denominators = np.where(is_whole, _DENOMINATORS, 1e14).min(axis=-1)
    digits = np.log10(denominators * (1 + np.abs(coordinates) * denominators))
    return np.nan_to_num((digits + 0.05 * (coordinates < 0)).sum(axis=-1), nan=np.inf)


def shrink(stage: Stage, failing: Array, budget: Budget) -> Array:
    """Shorter coordinates at which the statement still fails in floats."""
    best, blocks, width = failing, _blocks(stage), len(failing)
    is_clear = stage.score(failing[None]).fails_clearly[0]
    for _ in range(_SHRINKING_ROUNDS):
        rounded = [np.round(best * q) / q for q in _DENOMINATORS]
        wishes = np.array([0 * best, np.sign(best), np.abs(best), np.trunc(best / 2), *rounded])
        named = np.arange(width) >= len(stage.subject.real_symbols)
        groups = [named | True, named, *(np.isin(np.arange(width), block) for block in blocks)]
        halves = np.random.default_rng(0).random((6, width)) < np.array([[0.5], [0.2]] * 3)
        singles = np.eye(width, dtype=bool)[np.argsort(-length_of(best[:, None]))[:24]]
        options = [np.where(mask, wishes, best) for mask in (*groups, *halves, *singles)]
        largest = np.abs(best[named]).max(initial=1e-9)
        for top in (1, 2, 3, 5, 10, 30):
            options += [
                np.where(mask, np.round(best * top / largest), best)[None] for mask in groups[1:]
            ]
        rows = np.unique(np.vstack(options), axis=0)
        lengths, length = length_of(rows), length_of(best)
        rows = rows[np.argsort(lengths)[: (lengths < length - 1e-9).sum()]]
        if not len(rows):
            break
        scores = stage.score(rows[:: 1 + len(rows) // batch_size(stage, 600) // 4])
        lengths = np.where(
            scores.fails_clearly if is_clear else scores.fails,
            length_of(scores.coordinates),
            np.inf,
        )
        if lengths.min() >= length - 1e-9:
            break
        best = scores.coordinates[lengths.argmin()]
        if budget.spent:
            break
    return best
