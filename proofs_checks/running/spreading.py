"""Keeping several workers busy: those of the pool, each from a thread, or a Dask cluster's."""

import math
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from proofs_checks.running import pool
from symbolic.core.errors import InputError

DIED = "The worker process died, perhaps for want of memory."
ATTEMPTS = 2
_CONNECT_SECONDS = 10

Work = Callable[[range], Any]


def _count(jobs: int) -> int:
    if jobs > 0:
        return jobs
    from joblib import cpu_count  # it heeds a container's limit

    return int(cpu_count())


@contextmanager
def threads(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """Threads to wait on workers. Leaving ends their workers' tasks, and nobody else's."""
    left = threading.Event()
    executor = ThreadPoolExecutor(_count(jobs), initializer=pool.cancellation.set, initargs=(left,))
    try:
        yield executor
    finally:
        left.set()
        executor.shutdown(cancel_futures=True)


@contextmanager
def workers() -> Iterator[Callable[[Work, Sequence[range], int], Iterator[Any]]]:
    """A way to spread work over the pool. What is unfinished on leaving is ended."""
    with ExitStack() as begun:
        yield lambda *request: begun.enter_context(closing(_in_workers(*request)))


def _in_workers(work: Work, parts: Sequence[range], jobs: int) -> Generator[Any, None, None]:
    """The result of each part, in order. The work, which may hold data, goes once to a worker."""
    pending: deque[tuple[range, Future[Any]]] = deque((part, Future()) for part in parts)
    count = min(_count(jobs), len(parts))
    with threads(count) as executor:
        for first in range(count):
            executor.submit(_do_share, work, deque(list(pending)[first::count]))
        while pending:
            yield pending.popleft()[1].result()


def _do_share(work: Work, share: deque[tuple[range, Future[Any]]]) -> None:
    """If the worker dies, another takes up the parts that are left."""
    try:
        for _ in range(ATTEMPTS):
            with suppress(pool.WorkerDied):
                parts = [part for part, _ in share]
                for value in pool.stream("builtins:map", work, parts, seconds=math.inf):
                    share.popleft()[1].set_result(value)
                return
        raise InputError(DIED, "Try smaller sizes, or fewer jobs.")
    except Exception as error:
        for _, future in share:
            future.set_exception(error)


def on_cluster(work: Work, parts: Sequence[range], jobs: int) -> Iterator[Any]:
    """The result of each part, in order. Call it within `cluster`."""
    from joblib import Parallel, delayed

    yield from Parallel(jobs, return_as="generator")(delayed(work)(part) for part in parts)


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Direct joblib to the Dask cluster at this address."""
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask.", 'Install the extra: pip install ".[dask]".', "scheduler"
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {scheduler}.",
            "Give the address that `dask scheduler` prints, as in tcp://127.0.0.1:8786.",
            "scheduler",
        ) from None
    with client, parallel_config(backend="dask"):
        yield
