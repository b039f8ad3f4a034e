"""The program of a worker process: it takes tasks on standard input and streams their progress.

A task is a generator function, named by path, and its arguments. Every value it yields goes to
the parent at once, so nothing that was found is lost if the worker has to be ended. Each
reply names the request that it answers.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pkgutil import resolve_name
from typing import BinaryIO

from symbolic.core.errors import InputError

READY, VALUE, DONE, RAISED, MISSING_MODULE = "ready", "value", "done", "raised", "missing module"
_RECURSION_LIMIT = 5000
# sympy makes many small objects that stay alive, so frequent collections find little.
ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def _leave_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    def reply(kind: str, content: object = None) -> None:
        replies.write(pickle.dumps((request, kind, content)))
        replies.flush()

    while True:
        try:
            request, sys.path[:], folder, path, packed = pickle.load(requests)
        except (EOFError, pickle.UnpicklingError):  # the parent has gone
            return
        try:
            os.chdir(folder)
            task = resolve_name(path)
            try:
                arguments = pickle.loads(packed)
            except ModuleNotFoundError as error:
                reply(MISSING_MODULE, error.name)
                continue
            reply(READY)
            for value in task(*arguments):
                reply(VALUE, value)
            reply(DONE)
        except Exception as error:
            if not isinstance(error, InputError):
                error.add_note(traceback.format_exc())
            reply(RAISED, error)


def main() -> None:
    # Ctrl-C is the parent's to handle. What a user's experiment prints must not reach the pipe.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    warnings.simplefilter("ignore")
    threading.Thread(target=_leave_with_parent, args=(os.getppid(),), daemon=True).start()
    # Before the parent's search path can put a user's file in their way.
    for module in ("numeric", *sys.argv[1:]):
        import_module(module)
    with suppress(BrokenPipeError):
        _serve(sys.stdin.buffer, replies)
    os._exit(0)


if __name__ == "__main__":
    main()
