"""Worker processes that can be ended, since sympy can hang and threads cannot be stopped."""

import atexit
import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, cast

import cloudpickle

from proofs_checks.running import worker

# One BLAS thread each, so that workers do not oversubscribe the cores, and one hash seed, so
# that sets are walked in the same order: results then do not depend on the number of workers.
_THREAD_VARIABLES = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
_ENVIRONMENT = {f"{name}_THREADS": "1" for name in _THREAD_VARIABLES} | {"PYTHONHASHSEED": "0"}
_START_SECONDS = 120
_SECONDS_BETWEEN_LOOKS = 0.1
_DIED = "died"

# In a thread that works for another: set once its results are no longer wanted.
cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


class OutOfTime(Exception):
    """The task ran past its limit, and its worker was ended."""


class WorkerDied(Exception):
    """The worker ended before its task did."""


class Cancelled(BaseException):
    """The task is no longer wanted, and its worker was ended."""


def _heed_cancellation() -> None:
    if (event := cancellation.get()) and event.is_set():
        raise Cancelled


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process started within is deaf to Ctrl-C from its first instruction."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Worker:
    def __init__(self, *preloaded: str) -> None:
        packages = str(Path(worker.__file__).parents[2])
        search_path = os.pathsep.join(filter(None, [packages, os.environ.get("PYTHONPATH")]))
        with _ctrl_c_held_back():
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", worker.__name__, *preloaded],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **_ENVIRONMENT, "PYTHONPATH": search_path},
            )
        self._replies: queue.SimpleQueue[tuple[object, str, Any]] = queue.SimpleQueue()
        self._request: object = None
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stdout) as replies, suppress(Exception):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put((None, _DIED, None))

    def start(self, task: str, arguments: tuple[object, ...]) -> None:
        """Hand over a task, and wait until the worker has loaded its code."""
        requests = cast(IO[bytes], self.process.stdin)
        sent_by_value: set[str] = set()
        while True:
            self._request = (os.getpid(), next(_request_numbers))
            with suppress(BrokenPipeError):
                packed = cloudpickle.dumps(arguments)
                requests.write(pickle.dumps((self._request, sys.path, os.getcwd(), task, packed)))
                requests.flush()
            kind, name = self.receive(time.monotonic() + _START_SECONDS)
            if kind == worker.READY:
                return
            if name in sent_by_value:
                raise ModuleNotFoundError(f"A worker cannot import {name}.", name=name)
            # A user's function from a module that has no importable name, as under pytest.
            sent_by_value.add(name)
            for module in [m for n, m in sys.modules.items() if f"{n}.".startswith(f"{name}.")]:
                cloudpickle.register_pickle_by_value(module)

    def receive(self, deadline: float) -> tuple[str, Any]:
        reply = None
        while reply is None:
            _heed_cancellation()
            left = max(0.0, deadline - time.monotonic())
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=min(left, _SECONDS_BETWEEN_LOOKS))
            if reply is None and not left:
                raise OutOfTime
        request, kind, content = reply
        # A worker that answers another request is as good as dead.
        if kind == _DIED or request != self._request:
            raise WorkerDied
        if kind == worker.RAISED:
            raise _TaskFailed from content
        return kind, content

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            cast(IO[bytes], self.process.stdin).close()


class _TaskFailed(Exception):
    """The task raised its `__cause__`; the worker itself is fine."""


_lock = threading.Lock()
_idle: list[_Worker] = []
_busy: set[_Worker] = set()
_request_numbers = itertools.count()
# Kept only so that collecting them does not flush or close the parent's pipes.
_inherited: list[_Worker] = []


def _disown_workers() -> None:
    """A forked child starts its own workers. The thread that held the lock is not in it."""
    global _lock
    _lock = threading.Lock()
    _inherited.extend([*_idle, *_busy])
    _idle.clear()
    _busy.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_workers)


def start_early(module: str) -> None:
    """Let a worker load a module while this process is still reading its command line."""
    with _lock:
        _idle.append(_Worker(module))


def _take_worker() -> _Worker:
    with _lock:
        while _idle and _idle[-1].process.poll() is not None:
            _idle.pop().end()
        taken = _idle.pop() if _idle else _Worker()
        _busy.add(taken)
    return taken


def stream(task: str, *arguments: object, seconds: float) -> Iterator[Any]:
    """Run the generator function at the path `task` in a worker, and yield what it yields.

    Raises `OutOfTime` after `seconds`, `WorkerDied`, or whatever the task raised.
    """
    _heed_cancellation()
    current = _take_worker()
    reusable = False
    try:
        current.start(task, arguments)
        deadline = time.monotonic() + seconds
        while (reply := current.receive(deadline))[0] != worker.DONE:
            yield reply[1]
        reusable = True
    except _TaskFailed as failure:
        reusable = True
        raise cast(Exception, failure.__cause__) from None
    finally:
        with _lock:
            _busy.discard(current)
            if reusable:
                _idle.append(current)
        if not reusable:
            current.end()


@atexit.register
def end_workers() -> None:
    with _lock:
        workers = [*_idle, *_busy]
        _idle.clear()
    for each in workers:
        each.end()
