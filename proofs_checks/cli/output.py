"""Writing to the terminal. Results go to standard output; progress and errors do not."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPED_WIDTH = 120
_SECONDS_BETWEEN_LOG_LINES = 5.0


def printable(text: str) -> str:
    """Text without the control characters by which it could command a terminal."""
    return _CONTROL.sub("\ufffd", text)


def console(*, errors: bool = False) -> "Console":
    """A console that prints text as it is, never as markup."""
    from rich.console import Console

    piped = not (sys.stderr if errors else sys.stdout).isatty()
    width = _PIPED_WIDTH if piped else None
    return Console(stderr=errors, markup=False, emoji=False, highlight=False, width=width)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_note(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for (done, total): a bar on a terminal, and now and then a line in a log."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last >= _SECONDS_BETWEEN_LOG_LINES:
                last = time.monotonic()
                print_note(f"{description}: {done}/{total}")

        yield log
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console(errors=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
