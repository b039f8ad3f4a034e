"""Choose the sizes and the numbers of trials of one stage, and draw them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Cost, Unmeasurable
from numeric.simulation.sampler import Sampler
from numeric.simulation.streams import Stream
from numeric.simulation.trials import fits_in_memory
from numeric.spectra.spectrum import Array
from proofs_checks.methods.simulation.stages import HeavyTails, OutOfTime, Stage

_FEWEST_TRIALS = 8
# The parts of a stage's time, from the top rung down, and the most trials against the top's.
_SHARES = (0.7, 0.22, 0.08)
_MOST_TRIALS_BELOW = 6
_MOST_BYTES = 4e8
# An opaque experiment may well factorise a matrix of its largest size.
_LARGEST_OPAQUE = 1500
_OPAQUE_SECONDS = 1.5e-4
_LATEST_START = 4096
_JUMPS = (sp.Piecewise, sp.floor, sp.ceiling, sp.sign, sp.Heaviside, sp.Max, sp.Min)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """The draws of one rung, a row a trial. `slack` bounds each column's systematic error."""

    growth: int
    values: Array
    slack: Array
    seconds: float = 0

    @property
    def trials(self) -> int:
        return len(self.values)

    @cached_property
    def mean(self) -> Array:
        return np.asarray(self.values.mean(axis=0))


class SizeLadder:
    """The samplers of one setting at each growth."""

    def __init__(self, build: Callable[[int], Sampler], stream: Stream, *, opaque: bool) -> None:
        self.sampler = cache(build)
        self._stream, self._opaque = stream, opaque
        self._more_trials = 1

    def prefer_trials(self) -> None:
        """Spend the next stage's extra time on more draws, not larger ones."""
        self._more_trials *= 6

    def at_base(self, stage: Stage) -> Sample:
        """Draws at the given size, and no other."""
        self._require_affordable([1], stage)
        if caution := self.sampler(1).caution:
            raise HeavyTails(caution)
        return self._draw(1, max(3 * _FEWEST_TRIALS, self._trials(1, stage.seconds)), stage)

    def climb(self, stage: Stage, *, trials: int, span: int) -> list[Sample]:
        """Three rungs, lowest first, or two if no more can be afforded.

        The top is as high as leaves it about `trials` draws, and at most `span` times the lowest.
        """
        first = self._first_rung(stage)
        if not self._affordable([first, 2 * first, 4 * first], stage):
            growths = [first, 2 * first]
        else:
            top = (
                self._top(first, _SHARES[0] * stage.seconds / (trials * self._more_trials)) // first
            )
            low = max(1, top // span)
            growths = [first * low, first * round(math.sqrt(low * top)), first * top]
        counts = [max(_FEWEST_TRIALS, self._trials(growths[-1], _SHARES[0] * stage.seconds))]
        for growth, share in zip(growths[-2::-1], _SHARES[1:], strict=False):
            affordable = self._trials(growth, share * stage.seconds)
            counts.insert(0, min(max(counts[0], affordable), _MOST_TRIALS_BELOW * counts[-1]))
        return [self._draw(m, count, stage) for m, count in zip(growths, counts, strict=True)]

    def _cost(self, growth: int) -> Cost:
        cost = self.sampler(growth).cost
        if not self._opaque:
            return cost
        # Its cost is a guess from its sizes, which must not be the reason to refuse it.
        return Cost(seconds=min(cost.seconds, _OPAQUE_SECONDS * growth**2), bytes=cost.bytes)

    def _trials(self, growth: int, seconds: float) -> int:
        return int(seconds / self._cost(growth).seconds)

    def _affordable(self, growths: Sequence[int], stage: Stage) -> bool:
        seconds = _FEWEST_TRIALS * sum(self._cost(growth).seconds for growth in growths)
        return seconds <= stage.longest and fits_in_memory(self._cost(growths[-1]).bytes)

    def _require_affordable(self, growths: Sequence[int], stage: Stage) -> None:
        if not self._affordable(growths, stage):
            cost = self._cost(growths[-1])
            raise Unmeasurable(
                f"One draw would take about {cost.seconds:,.1f} s and {cost.bytes / 1e9:,.1f} GB, "
                "too much to repeat. Try smaller sizes or a higher effort."
            )

    def _first_rung(self, stage: Stage) -> int:
        """The least power of 2 at which sizes are whole and the threshold is far enough."""
        growth = 1
        obstacle: Unmeasurable | None = None
        while growth <= _LATEST_START:
            try:
                if obstacle is None:
                    self._require_affordable([growth, 2 * growth], stage)
                elif not self._affordable([growth, 2 * growth, 4 * growth], stage):
                    break
                caution = self.sampler(growth).caution
                if caution is None:
                    return growth
                obstacle = obstacle or HeavyTails(caution)
            except Unmeasurable as error:
                obstacle = obstacle or error
                if growth > 2:
                    break
            growth *= 2
        raise obstacle or Unmeasurable("No size can be drawn.")

    def _top(self, first: int, seconds_a_draw: float) -> int:
        def excess(growth: int) -> float:
            cost = self._cost(growth)
            size = self.sampler(growth).theory.largest_size / _LARGEST_OPAQUE * self._opaque
            return math.log(max(cost.seconds / seconds_a_draw, cost.bytes / _MOST_BYTES, size))

        top = 4 * first
        if excess(top) >= 0:
            return top
        # The bound ends the search if the cost does not depend on the size.
        while top < first * 4**12 and excess(4 * top) < 0:
            top *= 4
        below, above = excess(top), excess(4 * top)
        return int(top * 4 ** (below / (below - above))) if above > 0 else top

    def _draw(self, growth: int, trials: int, stage: Stage) -> Sample:
        sampler, stream = self.sampler(growth), self._stream.branch(stage.number, growth)
        # Draws far slower than their nominal cost must leave time for the other rungs.
        share, batches, done = stage.budget.at_most(stage.budget.remaining / 3), [], 0
        for batch in sampler.batches(stream, trials):
            if stage.budget.spent:
                raise OutOfTime("Time ran out during the simulation. Try a longer timeout.")
            batches.append(batch)
            done += len(batch)
            if share.spent and done >= _FEWEST_TRIALS:
                break
        leaves = np.concatenate(batches)
        values = sampler.columns(leaves)
        slack = sampler.rounding(stream, leaves)
        if self._opaque or sampler.has(*_JUMPS):
            slack += [_unseen_events(column, stage.risk) for column in values.T]
        # A stage that was cut short has no successor to count on.
        seconds = trials * self._cost(growth).seconds if done == trials else stage.longest
        return Sample(growth=growth, values=values, slack=slack, seconds=seconds)


def _unseen_events(column: Array, risk: float) -> float:
    """If draws nearly all agree, events too rare to have been seen can still move the mean."""
    others = np.count_nonzero(column != np.median(column))
    if others > 100 or 2 * others > len(column):
        return 0.0
    return float(np.ptp(column) or np.abs(column[0]) or 1) * -math.log(risk) / len(column)
