"""Outcomes of earlier runs, in the user's cache folder. Without one, all is judged again."""

import json
import os
import sqlite3
import time
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from hashlib import sha256
from pathlib import Path

from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Outcome

_SECONDS_KEPT = 30 * 86_400


@cache
def _code_stamp() -> str:
    """It changes with any file of the program."""
    root = Path(__file__).parents[2]
    files = (
        f for name in ("symbolic", "numeric", "proofs_checks") for f in (root / name).rglob("*.py")
    )
    return str(sorted((f.name, (stat := f.stat()).st_size, stat.st_mtime_ns) for f in files))


class Cache:
    def __init__(self, *, is_used: bool) -> None:
        self._stamp = sha256(_code_stamp().encode())
        self._store: sqlite3.Connection | None = None
        with suppress(OSError, RuntimeError, sqlite3.Error):
            if is_used:
                self._store = _opened()

    def _key(self, question: object) -> str:
        digest = self._stamp.copy()
        digest.update(repr(question).encode(errors="replace"))
        return digest.hexdigest()

    def get(self, question: object) -> Outcome | None:
        with suppress(sqlite3.Error, ValueError, TypeError, KeyError):
            query = "SELECT outcome FROM outcomes WHERE key = ?"
            for (text,) in self._store.execute(query, [self._key(question)]) if self._store else ():
                fields = json.loads(text)
                return Outcome(
                    **fields | {"status": Status(fields["status"]), "used": tuple(fields["used"])}
                )
        return None

    def put(self, question: object, outcome: Outcome) -> None:
        row = self._key(question), json.dumps(asdict(outcome)), time.time()
        with suppress(sqlite3.Error):
            if self._store:
                self._store.execute("REPLACE INTO outcomes VALUES (?, ?, ?)", row)

    def close(self) -> None:
        if self._store:
            self._store.close()


def _opened() -> sqlite3.Connection:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "phicurve"
    folder.mkdir(parents=True, exist_ok=True)
    store = sqlite3.connect(folder / "steps.sqlite", isolation_level=None)
    store.execute("PRAGMA synchronous = OFF")
    store.execute("CREATE TABLE IF NOT EXISTS outcomes (key PRIMARY KEY, outcome, written)")
    store.execute("DELETE FROM outcomes WHERE written < ?", [time.time() - _SECONDS_KEPT])
    return store
