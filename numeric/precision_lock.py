"""FLINT has one precision for the whole process, so threads take turns at it."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def sole_use_of_flint() -> Iterator[None]:
    """Guard, or decorate, whatever may compute in the caller's process and not in a worker."""
    from flint import ctx

    with _lock:
        before = ctx.prec, ctx.cap
        try:
            yield
        finally:
            ctx.prec, ctx.cap = before


def _renew_lock() -> None:
    """The thread that held it is not in a forked child."""
    global _lock
    _lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)
