"""A limit in processor time on a call into sympy, which may never return."""

import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

# sympy has bare `except` clauses, so an alarm that was swallowed rings again.
_REPEAT_SECONDS = 0.05


class _Expired(BaseException):
    pass


def _is_expiry(error: BaseException | None) -> bool:
    """C code that calls back into Python may wrap the alarm in a SystemError."""
    while error is not None and not isinstance(error, _Expired):
        error = error.__cause__ or error.__context__
    return error is not None


def _can_unwind(frame: FrameType | None) -> bool:
    """Not in a destructor, in Z3's bindings or in this module: the alarm rings again after them.

    Z3 has its own limit, and a binding that is cut short can leave a freed object in use.
    """
    if frame is None:
        return True
    is_in_z3 = str(frame.f_globals.get("__name__")).partition(".")[0] == "z3"
    return not (is_in_z3 or frame.f_code.co_name == "__del__" or frame.f_globals is globals())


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

    def ring(_: int, frame: FrameType | None) -> None:
        if _can_unwind(frame):
            raise expired

    def unraisable(report: "sys.UnraisableHookArgs") -> None:
        if not _is_expiry(report.exc_value):
            previous_hook(report)

    previous_hook, sys.unraisablehook = sys.unraisablehook, unraisable
    previous = signal.signal(signal.SIGPROF, ring)
    left = 0.0
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds, _REPEAT_SECONDS)
            return work()
        finally:
            left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
    except (_Expired, SystemError) as error:
        if not _is_expiry(error):
            raise
        left = 0.0
        return None
    finally:
        signal.signal(signal.SIGPROF, previous)
        sys.unraisablehook = previous_hook
        if outer:
            remaining = max(outer - (seconds - left), _REPEAT_SECONDS)
            signal.setitimer(signal.ITIMER_PROF, remaining, outer_repeat)
