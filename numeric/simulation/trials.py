"""Run trials in one process or many, unless they cannot fit in memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

import numpy as np

from numeric.simulation.experiment import Cost
from numeric.simulation.streams import Stream
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError

Trial = Callable[[np.random.Generator], Array]
# Takes the work, its parts and the number of jobs, and gives each part's result in order.
Spread = Callable[[Callable[[range], Array], Sequence[range], int], Iterator[Array]]

# The rest is left to the interpreter and to other programs.
_USABLE_MEMORY = 0.8
# Asking the system costs more than a request of this size could.
_HARMLESS_BYTES = 1e8
# Long enough to outweigh sending a task, short enough for progress to move.
_SECONDS_A_TASK = 0.25
_TRIALS_BETWEEN_REPORTS = 6
# Starting workers takes a second or two.
_SECONDS_WORTH_WORKERS = 8

_spread: ContextVar[Spread | None] = ContextVar("spread", default=None)


@contextmanager
def spread_by(spread: Spread) -> Iterator[None]:
    """Lend workers to the trials within. Without any, they run in this process."""
    token = _spread.set(spread)
    try:
        yield
    finally:
        _spread.reset(token)


@dataclass(frozen=True)
class Trials:
    """`rows` makes a trial from each generator, and is fastest given `together` of them or more."""

    rows: Callable[[Sequence[np.random.Generator]], Array]
    together: int = 1

    def __call__(self, rng: np.random.Generator) -> Array:
        return np.asarray(self.rows([rng])[0])

    @staticmethod
    def one_by_one(trial: Trial) -> "Trials":
        return Trials(lambda generators: np.array([trial(rng) for rng in generators]))


def available_memory() -> float:
    """Bytes that a simulation may use: what is free, or a container's limit if that is less."""
    import psutil

    free = float(psutil.virtual_memory().available)
    try:
        with open("/sys/fs/cgroup/memory.max", encoding="ascii") as limit:
            free = min(free, float(limit.read()))
    except (OSError, ValueError):
        pass
    return _USABLE_MEMORY * free


def fits_in_memory(needed: float) -> bool:
    return needed < _HARMLESS_BYTES or needed <= available_memory()


def _require_memory(cost: Cost, *, workers: int, results: float) -> None:
    """Refuse draws that cannot fit in memory beside the bytes of their `results`."""
    needed = workers * cost.bytes + results
    if fits_in_memory(needed):
        return
    if not fits_in_memory(cost.bytes):
        fix = "Use smaller sizes."
    else:
        fix = "Use fewer jobs." if fits_in_memory(cost.bytes + results) else "Use fewer trials."
    raise InputError(
        f"This simulation needs about {needed / 1e9:,.1f} GB of memory, "
        f"and {available_memory() / 1e9:,.1f} GB can be used.",
        fix,
    )


def count_workers(jobs: int, trials: int) -> int:
    """How many draws are in this machine's memory at once."""
    return min(trials, jobs if jobs > 0 else os.cpu_count() or 1)


def choose_jobs(jobs: int | None, cost: Cost, trials: int, *, results: float) -> int:
    """The jobs to run, refusing what cannot fit. None means every core, if that would pay."""
    if jobs is None:
        pays = trials * cost.seconds > _SECONDS_WORTH_WORKERS
        fits = pays and fits_in_memory(count_workers(-1, trials) * cost.bytes + results)
        jobs = -1 if fits else 1
    _require_memory(cost, workers=count_workers(jobs, trials), results=results)
    return jobs


def run_trials(
    trials: Trials, stream: Stream, count: int, *, seconds_each: float, jobs: int = 1
) -> Iterator[Array]:
    """The trials' results in order, some rows at a time, whichever worker made them."""
    if jobs == 1:
        most = max(_TRIALS_BETWEEN_REPORTS, trials.together)
    else:
        most = count // (4 * count_workers(jobs, count))
    step = max(1, min(int(_SECONDS_A_TASK / seconds_each), most))
    ranges = (range(first, min(first + step, count)) for first in range(0, count, step))
    spread = _spread.get()
    if jobs == 1 or spread is None:
        yield from (_run(trials, stream, numbers) for numbers in ranges)
    else:
        yield from spread(partial(_run_on_one_thread, trials, stream), list(ranges), jobs)


def _run(trials: Trials, stream: Stream, numbers: range) -> Array:
    with np.errstate(all="ignore"):
        return trials.rows([stream.generator(number) for number in numbers])


def _run_on_one_thread(trials: Trials, stream: Stream, numbers: range) -> Array:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return _run(trials, stream, numbers)
