"""Keeping hypothesis's files out of the user's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from hypothesis.configuration import set_hypothesis_home_dir, storage_directory


@contextmanager
def passing_storage() -> Iterator[None]:
    """Even without a database, hypothesis caches the constants that it finds in source files."""
    before: Any = storage_directory(intent_to_write=False)
    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(getattr(before, "path", before))  # once it was a plain path
