"""The search: floats give leads, and each is made exact and judged by Arb before it counts."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from numeric.balls.enclosure import Unsupported
from numeric.candidates.arrays import Array
from numeric.candidates.instances import instances_at
from numeric.candidates.layout import Subject
from numeric.candidates.moves import batch_size, descend, length_of, patterns, shrink
from numeric.candidates.scores import Scores, Stage
from numeric.sampling.trial import Truth
from proofs_checks.kernel.evidence import Sample
from proofs_checks.sorts.witnesses.samples import holds_everywhere, judged
from proofs_checks.sorts.witnesses.stages import Stages
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget

_CANDIDATES = 300
_LEADS = 3
_SECONDS_TO_JUDGE, _SECONDS_TO_SHRINK, _SECONDS_FOR_LEADS = 0.6, 0.25, 0.3
_MOST_ROUNDS, _MOST_CONFIRMED = 12, 5
_HOLDING = (Truth.HOLDS, Truth.TIE)


class InstanceSearch:
    """It goes on where it stopped. `passed` has the exact instances at which the claim holds."""

    def __init__(self, subject: Subject, budget: Budget) -> None:
        self.subject, self.stages = subject, Stages(subject, budget)
        self.witness: Sample | None = None
        self.hole: Sample | None = None
        self.passed: list[Sample] = []
        self.screened, self.signs = 0, set[float]()
        self.largest = dict.fromkeys(subject.whole_symbols, -np.inf)
        self._rng, self._budget = np.random.default_rng(budget.seed), budget
        self._steps, self._confirmed = self._schedule(), set[Stage]()
        self._continuation, self._false_holes = 0, 0
        self.is_finished = False
        # Whether a clear failure in floats could be neither confirmed nor dismissed.
        self.has_doubts = False

    def step(self) -> None:
        self.is_finished = not next(self._steps, False) or self.witness is not None

    def _schedule(self) -> Iterator[bool]:
        """Patterns at the small sizes; then those at larger ones, in turn with descents."""
        small, large, visited = list[Stage](), self.stages.large(), list[Stage]()
        for stage in self.stages.small():
            small.append(stage)
            self._visit(stage, 0)
            yield True
        for turn in range(int(_MOST_ROUNDS * self._budget.scale) + 1):
            for stage in (*small[: 4 * (turn + 1)], *visited[: 3 * turn]):
                for larger in islice(large, 5):
                    visited.append(larger)
                    self._visit(larger, 0)
                    yield True
                self._visit(stage, min(20 * (turn + 1), 100))
                yield True
            if not small:
                small += islice(large, 4)

    def screen(self, stage: Stage) -> Scores | None:
        if not len(numbers := self.stages.numbers(stage)):
            return None
        return stage.score(patterns(stage, numbers, batch_size(stage, _CANDIDATES), self._rng))

    def _visit(self, stage: Stage, generations: int) -> None:
        if (scores := self.screen(stage)) is None:
            return
        self._follow(stage, scores)
        if generations and self.witness is None and stage.layout.width:
            share = self._budget.at_most(generations / 200)
            self._follow(stage, descend(stage, scores, generations, self._rng, share))
        if self.witness is not None:
            self._shorten(stage)

    def _follow(self, stage: Stage, scores: Scores) -> None:
        has_value = scores.is_inside & ~np.isnan(scores.margin)
        self.screened += int(has_value.sum())
        self.signs |= set(np.sign(scores.gap[has_value])) - {0}
        if self._refute(stage, scores):
            return
        if self.hole is None and self._false_holes < 2 * _LEADS:
            for row in _shortest(scores, scores.is_inside & ~has_value)[:1]:
                self._false_holes += self.judge(stage, row) is not Truth.UNDEFINED
        if has_value.any() and self.witness is None:
            for x, value in stage.layout.wholes.items():
                self.largest[x] = max(self.largest[x], value)
            if stage not in self._confirmed and len(self.passed) < _MOST_CONFIRMED:
                rows = _shortest(scores, has_value)
                for row in (rows[len(rows) // 8], rows[0], rows[len(rows) // 2]):
                    if self.judge(stage, row) in _HOLDING:
                        self._confirmed.add(stage)
                        break

    def _refute(self, stage: Stage, scores: Scores) -> bool:
        """The shortest lead first, and then the clearest."""
        clear = scores.fails_clearly
        rows = _shortest(scores, clear if clear.any() else scores.fails)
        if not len(rows):
            return False
        clearest = scores.coordinates[np.where(scores.fails, scores.margin, np.inf).argmin()]
        share = self._budget.at_most(_SECONDS_FOR_LEADS)
        # Floats try an assumption about every point at only a few.
        is_probed = any(not every.args[0].is_integer for every in self.subject.quantified)
        for row in [rows[0], clearest, rows[len(rows) // 2]][: len(rows)]:
            shorter = shrink(stage, row, self._budget.at_most(_SECONDS_TO_SHRINK))
            for lead in (shorter, row)[: 1 + (length_of(shorter) < length_of(row))]:
                if (truth := self.judge(stage, lead)) is Truth.FAILS:
                    return True
                self.has_doubts |= truth is Truth.UNKNOWN and bool(clear.any()) and not is_probed
            if share.spent:
                break
        return False

    def _shorten(self, stage: Stage) -> None:
        """The ladder of sizes has gaps, and a smaller size may need a descent."""
        for x in self.subject.whole_symbols:
            while (size := stage.layout.wholes[x]) > 1:
                wishes = ({**stage.layout.wholes, x: k} for k in {size * 7 // 8: 0, size - 1: 0})
                lowers = (self.stages.near(wholes, stage.layout.points) for wholes in wishes)
                smaller = (s for s in lowers if s is not None and s.layout.wholes[x] < size)
                if (lower := next(filter(self._fails_somewhere, smaller), None)) is None:
                    break
                stage = lower

    def _fails_somewhere(self, stage: Stage) -> bool:
        if (scores := self.screen(stage)) is None:
            return False
        if not scores.fails.any() and stage.layout.width:
            scores = descend(stage, scores, 20, self._rng, self._budget.at_most(0.05))
        return self._refute(stage, scores)

    def exact_at(self, stage: Stage, row: Array) -> tuple[Truth, Sample] | None:
        """The candidate made exact, with sequences that go on as the assumptions allow."""
        problem = self.subject.problem
        with suppress(Unsupported):
            point, instances = instances_at(stage, row)
            point = self.stages.region.completed(point) or point
            for k in sorted(range(len(instances)), key=lambda k: k != self._continuation):
                if len(instances) == 1 or holds_everywhere(problem, point, instances[k]):
                    self._continuation = k
                    return judged(problem, point, instances[k])
        return None

    def judge(self, stage: Stage, row: Array) -> Truth:
        found = attempt(lambda: self.exact_at(stage, row), _SECONDS_TO_JUDGE)
        if found is None:
            return Truth.UNKNOWN
        truth, sample = found
        if truth is Truth.FAILS:
            self.witness = sample
        elif truth is Truth.UNDEFINED:
            self.hole = self.hole or sample
        elif truth in _HOLDING:
            self.passed.append(sample)
        return truth


def _shortest(scores: Scores, wanted: Array) -> Array:
    rows = scores.coordinates[wanted]
    return rows[np.argsort(length_of(rows), kind="stable")]
