"""A report as blocks of plain text and typeset formulas, which each format escapes its own way."""

from dataclasses import dataclass

from proofs_checks.kernel.checks import Measurement, Verdict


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
    """A plot of theory against simulation, in formats that can hold one."""

    measurements: tuple[Measurement, ...]


@dataclass(frozen=True)
class Aside:
    """Detail that a reader may skip; HTML folds it."""

    title: str
    blocks: tuple["Block", ...]


Block = Heading | Paragraph | Display | Table | Code | Ladders | Aside
