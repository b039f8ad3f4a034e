"""The search: floats give leads, and each is made exact and judged by Arb before it counts."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import numpy as np

from numeric.balls.enclosure import Unsupported
from numeric.candidates.arrays import Array
from numeric.candidates.instances import instances_at
from numeric.candidates.layout import Subject
from numeric.candidates.moves import batch_size, descend, length_of, patterns, shrink
from numeric.candidates.scores import Scores, Stage
from numeric.sampling.trial import Truth
from proofs_checks.kernel.evidence import Sample
from proofs_checks.sorts.witnesses.samples import judged
from proofs_checks.sorts.witnesses.stages import Stages
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget

_CANDIDATES = 300
_LEADS = 3
_SECONDS_TO_JUDGE, _SECONDS_TO_SHRINK = 0.6, 0.25
_MOST_ROUNDS = 12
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

    def step(self) -> None:
        self.is_finished = not next(self._steps, False) or self.witness is not None

    def _schedule(self) -> Iterator[bool]:
        small, large = list[Stage](), list[Stage]()
        for stages, source in ((small, self.stages.small()), (large, self.stages.large())):
            for stage in source:
                stages.append(stage)
                self._visit(stage, 0)
                yield True
            for stage in small[:4] if stages is small else ():
                self._visit(stage, 12)
                yield True
        for turn in range(int(_MOST_ROUNDS * self._budget.scale) + 1):
            for stage in (*small, *large[: 4 * (turn + 1)]):
                self._visit(stage, 40 if turn < 2 else 100)
                yield True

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
        self._refute(stage, scores)
        if self.hole is None and self._false_holes < 2 * _LEADS:
            for row in _shortest(scores, scores.is_inside & ~has_value)[:1]:
                self._false_holes += self.judge(stage, row) is not Truth.UNDEFINED
        if has_value.any() and self.witness is None:
            for x, value in stage.layout.wholes.items():
                self.largest[x] = max(self.largest[x], value)
            if stage not in self._confirmed and (len(self.passed) < 2 or stage.layout.width < 30):
                rows = _shortest(scores, has_value)
                for row in (rows[len(rows) // 8], rows[0], rows[len(rows) // 2]):
                    if self.judge(stage, row) in _HOLDING:
                        self._confirmed.add(stage)
                        break

    def _refute(self, stage: Stage, scores: Scores) -> bool:
        """The shortest lead first, and then the clearest."""
        rows = _shortest(scores, scores.fails)
        clearest = scores.coordinates[np.where(scores.fails, scores.margin, np.inf).argmin()]
        for row in [rows[0], clearest, rows[len(rows) // 2]][: len(rows)] if len(rows) else ():
            shorter = shrink(stage, row, self._budget.at_most(_SECONDS_TO_SHRINK))
            for lead in (shorter, row)[: 1 + (length_of(shorter) < length_of(row))]:
                if self.judge(stage, lead) is Truth.FAILS:
                    return True
        return False

    def _shorten(self, stage: Stage) -> None:
        """The ladder of sizes has gaps."""
        for x in self.subject.whole_symbols:
            for _ in count():
                wholes = stage.layout.wholes
                if wholes[x] <= 4:
                    break
                for size in dict.fromkeys([wholes[x] * 7 // 8, wholes[x] - 1]):
                    lower = self.stages.near({**wholes, x: size}, stage.layout.points)
                    scores = lower and lower.layout.wholes[x] < wholes[x] and self.screen(lower)
                    if lower and scores and self._refute(lower, scores):
                        stage = lower
                        break
                else:
                    break

    def samples(self, stage: Stage, row: Array) -> Iterator[tuple[Truth, Sample]]:
        """The candidate made exact, with sequences that go on as the assumptions allow."""
        with suppress(Unsupported):
            point, instances = instances_at(stage, row)
            point = self.stages.region.completed(point) or point
            for k in sorted(range(len(instances)), key=lambda k: k != self._continuation):
                truth, sample = judged(self.subject.problem, point, instances[k])
                if truth not in (Truth.OUTSIDE, Truth.UNKNOWN):
                    self._continuation = k
                    yield truth, sample

    def judge(self, stage: Stage, row: Array) -> Truth:
        found = attempt(lambda: next(self.samples(stage, row), None), _SECONDS_TO_JUDGE)
        if found is None:
            return Truth.UNKNOWN
        truth, sample = found
        if truth is Truth.FAILS:
            self.witness = sample
        elif truth is Truth.UNDEFINED:
            self.hole = self.hole or sample
        else:
            self.passed.append(sample)
        return truth


def _shortest(scores: Scores, wanted: Array) -> Array:
    rows = scores.coordinates[wanted]
    return rows[np.argsort(length_of(rows), kind="stable")]
