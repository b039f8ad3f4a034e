"""Writing results to files, so that a failed run never leaves half of one."""

import os
import shutil
import threading
from collections.abc import Iterable
from pathlib import Path

from symbolic.core.errors import InputError


def require_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or is one of the `inputs`."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder.", "Name a file in it.")
    if not os.path.isdir(path.parent):
        raise InputError(f"The folder {path.parent} does not exist.", "Create it first.")
    if not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written.", "Choose another place.")
    for given in inputs if os.path.isfile(path) else ():
        if os.path.isfile(given) and path.samefile(given):
            raise InputError(
                f"Writing {path} would overwrite the input {given}.", "Choose another name."
            )


def write_atomically(path: Path, content: bytes) -> None:
    """Write beside the file and then rename, keeping its mode. A device or a pipe is written to."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
            return
        destination = path.resolve()
        draft = destination.with_name(f".{os.getpid()}.{threading.get_ident()}.part")
        try:
            with draft.open("wb") as file:
                if destination.exists():
                    shutil.copymode(destination, draft)
                file.write(content)
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.", "Check the path.") from None
