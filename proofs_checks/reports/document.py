"""A report as blocks of plain text and typeset formulas, which each format escapes its own way."""

import re
from dataclasses import dataclass

from proofs_checks.kernel.checks import Measurement, Verdict

# Control codes, the marks that reverse the direction of text, and what is no character at all.
_UNSHOWABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def showable(text: str) -> str:
    """The text, with a code in place of each character that could command a viewer.

    >>> showable("a\\x1b[31m")
    'a[U+001B][31m'
    """
    return _UNSHOWABLE.sub(lambda found: f"[U+{ord(found[0]):04X}]", text.replace("\r\n", "\n"))


@dataclass(frozen=True)
class Link:
    """Text that points to the heading with this `anchor`."""

    text: str
    anchor: str


Cell = str | Verdict | Link


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str = ""
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    label: str = ""
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Display:
    """A formula. `latex` comes from the project's printer, never from the user."""

    latex: str
    text: str
    label: str = ""
    is_main: bool = False


@dataclass(frozen=True)
class Table:
    titles: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Ladders:
    """A plot of theory against simulation, in formats that can hold one.

    For a claim about a rate, each measurement's gap is an exponent.
    """

    measurements: tuple[Measurement, ...]
    is_rate: bool = False


@dataclass(frozen=True)
class Aside:
    """Detail that a reader may skip; HTML folds it."""

    title: str
    blocks: tuple["Block", ...]


Block = Heading | Paragraph | Display | Table | Code | Ladders | Aside
