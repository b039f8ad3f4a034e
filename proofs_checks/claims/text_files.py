"""Reading the text of a claims file, a snapshot or a file of macros."""

import codecs
import os
import re
from pathlib import Path

from symbolic.core.errors import InputError

MAX_FILE_BYTES = 20_000_000


def read_text(path: Path, *, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that Windows marks, with any line endings."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read it: {error.strerror}.", "Check the path.", str(path)
        ) from None
    if len(raw) > MAX_FILE_BYTES:
        limit = f"The file is larger than {MAX_FILE_BYTES // 10**6} MB."
        raise InputError(limit, "Split it, or keep long spectra in .npy files.", str(path))
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if wide else "utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(
            "The file is not UTF-8.", "Save it as UTF-8.", f"{path}, line {line}"
        ) from None
    if "\0" in text:
        raise InputError("The file is not UTF-8.", "Save it as UTF-8.", str(path))
    return re.sub(r"\r\n?", "\n", text)


def macros_file(given: object, folder: Path) -> Path | None:
    """The file that `macros` names, or None if it holds the definitions themselves."""
    if not isinstance(given, str | os.PathLike):
        return None
    path = folder / os.path.expanduser(given)
    if not isinstance(given, str) or os.path.isfile(path):
        return path
    # A definition has a backslash, and braces unless it is a \let. A Windows path has the first.
    is_latex = re.search(r"[{%\n]|^\s*\\|^\s*$", given)
    return None if is_latex else path
