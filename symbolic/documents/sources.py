"""The files of a paper, from a .tex file, a folder or an archive. Nothing is ever written."""

import gzip
import io
import os
import posixpath
import re
import tarfile
import zlib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from symbolic.core.errors import InputError

MAX_SOURCE_BYTES = 20_000_000  # of LaTeX that is read; a file counts each time it is included
MAX_ARCHIVE_BYTES = 200_000_000  # unpacked
MAX_ARCHIVE_FILES = 10_000
_NOT_TEXT = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps", ".zip", ".docx")
_DOCUMENT = re.compile(r"^[^%\n]*\\document(class|style)(?![^\n]*\{(standalone|subfiles)\})", re.M)
_USUAL_MAIN = ("main", "ms", "paper", "master")


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class File:
    """`name` is relative to the root. Offsets from `start` on, through all files, are its own."""

    name: str
    text: str
    start: int

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]


class Sources:
    """The files below one root, and those of them that have been opened."""

    def __init__(self, path: Path) -> None:
        if not os.path.exists(path):
            raise InputError("There is no such file or folder.", "Check the path.", str(path))
        self.path, self.files = path, list[File]()
        self._root = (path if path.is_dir() else path.parent).resolve()
        is_archive = not path.is_dir() and path.name.lower().endswith((".gz", ".tgz", ".tar"))
        self._packed = _unpacked(path) if is_archive else None
        if path.suffix.lower() in _NOT_TEXT and not path.is_dir():
            raise InputError("This is not LaTeX.", "Give a .tex, a folder or a .tar.gz.", str(path))
        self.main = self._main() if is_archive or path.is_dir() else path.name

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        return [self.path, *(self._root / file.name for file in self.files)]

    def open(self, name: str) -> File | None:
        """The file at a path from the root. None if there is none."""
        content = self._content(posixpath.normpath(name))
        if content is None:
            return None
        start = self.files[-1].start + len(self.files[-1].text) if self.files else 0
        if start + len(content) > MAX_SOURCE_BYTES:
            limit = f"The LaTeX is larger than {MAX_SOURCE_BYTES // 10**6} MB."
            raise InputError(limit, "Check its chapters one by one.", name)
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "replace")) + "\n"
        self.files.append(File(posixpath.normpath(name), text, start))
        return self.files[-1]

    def file_at(self, offset: int) -> File:
        return self.files[bisect_right(self.files, offset, key=lambda file: file.start) - 1]

    def location(self, offset: int) -> Location:
        file = self.file_at(offset)
        name = posixpath.relpath(f"/{file.name}", f"/{posixpath.dirname(self.main)}")
        return Location(name, bisect_right(file.line_starts, offset - file.start))

    def _content(self, name: str) -> bytes | None:
        if _leaves(name):
            raise _outside(name)
        if self._packed is not None:
            return self._packed.get(name)
        path = self._root / name
        if not os.path.isfile(path):
            return None
        # The user may name a link; the paper may not.
        if not path.resolve().is_relative_to(self._root) and name != self.path.name:
            raise _outside(name)
        try:
            with path.open("rb") as file:
                return file.read(MAX_SOURCE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read it: {error.strerror}.", "Check it.", name) from None

    def _main(self) -> str:
        """A whole document: the one nearest the root, with a usual name, or else the longest."""
        on_disk = (path.relative_to(self._root).as_posix() for path in self._root.rglob("*.tex"))
        names = on_disk if self._packed is None else self._packed
        texts = {
            name: (self._content(name) or b"").decode(errors="replace")
            for name in sorted(names)
            if name.endswith(".tex") and not posixpath.basename(name).startswith(".")
        }
        whole = [name for name, text in texts.items() if _DOCUMENT.search(text)]
        if not whole and len(texts) != 1:
            raise InputError(
                r"No .tex file here has a \documentclass.", "Name the main file.", str(self.path)
            )

        def rank(name: str) -> tuple[int, bool, int]:
            length = len(texts[name]) + 5000 * len(re.findall(r"\\in(put|clude)\{", texts[name]))
            return name.count("/"), Path(name).stem not in _USUAL_MAIN, -length

        return min(whole or texts, key=rank)


def _leaves(name: str) -> bool:
    return name.startswith(("/", "~")) or posixpath.normpath(name).split("/")[0] == ".."


def _outside(name: str) -> InputError:
    return InputError(
        f"'{name}' leads out of the paper's folder.",
        "Copy the file into it, or give a folder that holds both.",
    )


def _unpacked(path: Path) -> dict[str, bytes]:
    """An archive's text files, in memory. arXiv packs a paper of one file without tar."""
    too_large = InputError(
        f"An archive may unpack to {MAX_ARCHIVE_BYTES // 10**6} MB in {MAX_ARCHIVE_FILES:,} files.",
        "Unpack it, and give the folder.",
        str(path),
    )
    try:
        with (open if path.suffix.lower() == ".tar" else gzip.open)(path, "rb") as packed:
            content = packed.read(MAX_ARCHIVE_BYTES + 1)
        if len(content) > MAX_ARCHIVE_BYTES:
            raise too_large
        if content[257:262] != b"ustar":
            return {"main.tex": content}
        files, links, size = {}, {}, 0
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for count, member in enumerate(archive):
                name, size = posixpath.normpath(member.name), size + member.size
                if count >= MAX_ARCHIVE_FILES or size > MAX_ARCHIVE_BYTES:
                    raise too_large
                beside = posixpath.dirname(name) if member.issym() else ""
                links[name] = posixpath.normpath(posixpath.join(beside, member.linkname or name))
                if _leaves(name) or _leaves(links[name]):
                    raise _outside(member.name).inside(str(path))
                if member.isfile() and not name.lower().endswith(_NOT_TEXT):
                    files[name] = (archive.extractfile(member) or io.BytesIO()).read()
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise InputError(
            f"This archive cannot be read: {error}.", "Download it again.", str(path)
        ) from None
    return {name: files[target] for name, target in links.items() if target in files}
