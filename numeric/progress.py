"""Progress callbacks, which take the number of parts done and their total."""

import time
from collections.abc import Callable

from symbolic.core.errors import InputError

Progress = Callable[[int, int], None]


def counting(progress: Progress | None, total: int) -> Callable[[object], None]:
    """A callback for single results that tells `progress` how many of `total` have come."""
    done = iter(range(1, total + 1))
    return lambda _: progress(next(done), total) if progress else None


def watched(progress: Progress | None, timeout: float | None) -> Progress:
    """The callback, which now also stops the work once `timeout` seconds have passed."""
    started = time.monotonic()

    def report(done: int, total: int) -> None:
        if timeout is not None and done < total and time.monotonic() - started > timeout:
            raise InputError(
                f"Only {done} of {total} parts finished within {timeout:g} s.",
                "Ask for fewer points or trials, or try a longer --timeout.",
            )
        if progress is not None:
            progress(done, total)

    return report
