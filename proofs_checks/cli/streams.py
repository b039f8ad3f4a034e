"""Standard streams that may be closed, full or without a reader, and stop no command."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from symbolic.core.errors import InputError

_STDOUT, _STDERR = 1, 2


class _Outlet(io.FileIO):
    """After a failure it takes everything and writes nothing."""

    failure: OSError | None = None

    def write(self, content: Any, /) -> int:
        if self.failure is None:
            try:
                return super().write(content)
            except OSError as error:
                self.failure = error
        return len(content)


@contextmanager
def _forgiving(stream: Any, original: Any, number: int) -> Iterator[Any]:
    if stream is not original or (stream is not None and stream.isatty()):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
        yield stream
        return
    outlet, encoding = _Outlet(number, "w", closefd=False), getattr(stream, "encoding", None)
    text = io.TextIOWrapper(io.BufferedWriter(outlet), encoding, "replace", line_buffering=True)
    try:
        yield text
    finally:
        text.flush()
        # A reader that has left, as `head` does, has what it wanted.
        failure = None if isinstance(outlet.failure, BrokenPipeError) else outlet.failure
        if failure and number == _STDOUT:
            rule = f"Cannot write to standard output: {failure.strerror}."
            raise InputError(rule, "Send it somewhere else.")


@contextmanager
def forgiving_stderr() -> Iterator[None]:
    # Were a standard descriptor left closed, the next file or pipe would take its number.
    while (number := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        os.set_inheritable(number, True)
    os.close(number)
    with _forgiving(sys.stderr, sys.__stderr__, _STDERR) as stream, redirect_stderr(stream):
        yield


@contextmanager
def forgiving_stdout() -> Iterator[None]:
    """On leaving, raises `InputError` if results were lost."""
    with _forgiving(sys.stdout, sys.__stdout__, _STDOUT) as stream, redirect_stdout(stream):
        yield
