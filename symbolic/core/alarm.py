"""A limit in processor time on a call into sympy, which may never return."""

import signal
import threading
from collections.abc import Callable
from typing import NoReturn, TypeVar

T = TypeVar("T")

# sympy has bare `except` clauses, so an alarm that was swallowed rings again.
_REPEAT_SECONDS = 0.05


class _Expired(BaseException):
    pass


def attempt(work: Callable[[], T], seconds: float) -> T | None:
    """The result of `work`, or None if it takes more than `seconds` of processor time.

    Calls may nest. Outside the main thread, or without interval timers, there is no limit.

    >>> attempt(lambda: sum(1 for _ in iter(int, 1)), 0.01) is None
    True
    """
    if seconds <= 0:
        return None
    if threading.current_thread() is not threading.main_thread() or not hasattr(signal, "SIGPROF"):
        return work()
    outer, outer_repeat = signal.getitimer(signal.ITIMER_PROF)
    if 0 < outer <= seconds:
        return work()
    expired = _Expired()

    def ring(*_: object) -> NoReturn:
        raise expired

    previous = signal.signal(signal.SIGPROF, ring)
    left = 0.0
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds, _REPEAT_SECONDS)
            return work()
        finally:
            left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
    except _Expired:
        left = 0.0
        return None
    finally:
        signal.signal(signal.SIGPROF, previous)
        if outer:
            remaining = max(outer - (seconds - left), _REPEAT_SECONDS)
            signal.setitimer(signal.ITIMER_PROF, remaining, outer_repeat)
