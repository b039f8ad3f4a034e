"""Seeded trials, in one process or many. A draw depends only on (seed, setting, rung, trial)."""

import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from numeric.simulation.experiment import Cost
from numeric.spectra.spectrum import Array, Setting
from symbolic.errors import InputError

Progress = Callable[[int, int], None]
Trial = Callable[[np.random.Generator], Array]

# The rest is left to the interpreter and to other programs.
_USABLE_MEMORY = 0.8
# Asking the system costs more than a request of this size could.
_HARMLESS_BYTES = 1e8
# Long enough to outweigh sending a task, short enough for progress to move.
_SECONDS_A_TASK = 0.25


@dataclass(frozen=True)
class Stream:
    """A family of independent generators, one for each trial."""

    seed: int
    key: tuple[int, ...]

    @staticmethod
    def of(seed: int, setting: Setting) -> "Stream":
        if seed < 0:
            raise InputError(f"The seed {seed} is negative.", "Use 0, 1, 2, ...", "seed")
        name = repr((sorted(setting.describe().items()), setting.design))
        return Stream(seed, (zlib.crc32(name.encode()),))

    def branch(self, *key: int) -> "Stream":
        return Stream(self.seed, self.key + key)

    def generator(self, trial: int) -> np.random.Generator:
        entropy = np.random.SeedSequence(self.seed, spawn_key=(*self.key, trial))
        return np.random.Generator(np.random.PCG64(entropy))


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


def require_memory(cost: Cost, *, workers: int = 1, results: float = 0) -> None:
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
    cores = os.cpu_count() or 1
    return max(1, min(trials, jobs if jobs > 0 else cores + 1 + jobs))


def run_trials(
    trial: Trial, stream: Stream, count: int, *, seconds_each: float, jobs: int = 1
) -> Iterator[Array]:
    """The trials' results in order, some rows at a time, whichever worker made them."""
    step = max(
        1, min(int(_SECONDS_A_TASK / seconds_each), count // (4 * count_workers(jobs, count)))
    )
    ranges = [range(first, min(first + step, count)) for first in range(0, count, step)]
    if jobs == 1:
        yield from (_run(trial, stream, numbers) for numbers in ranges)
        return
    from joblib import Parallel, delayed

    tasks = (delayed(_run_on_one_thread)(trial, stream, numbers) for numbers in ranges)
    yield from Parallel(n_jobs=jobs, return_as="generator")(tasks)


def _run(trial: Trial, stream: Stream, numbers: range) -> Array:
    with np.errstate(all="ignore"):
        return np.array([trial(stream.generator(number)) for number in numbers])


def _run_on_one_thread(trial: Trial, stream: Stream, numbers: range) -> Array:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return _run(trial, stream, numbers)
