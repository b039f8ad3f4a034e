"""What `curve` returns."""

import csv
import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numeric.spectra.spectrum import Array


@dataclass(frozen=True, kw_only=True)
class Landmark:
    """A notable point: `at` gives the place, and `values` the quantities there.

    `kind` is "minimum" or "maximum" (a turning point of the one quantity in `values`),
    "transition", "best lam" or "wanted norm".
    """

    kind: str
    at: Mapping[str, float]
    values: Mapping[str, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Curve:
    """A table with a row for each point of the sweep, and what was found along it.

    `columns` holds the swept name, the name that tells the curves of a family apart, each
    quantity, and for a simulated quantity `R` also `R_sim` and `R_stderr`. An entry is nan
    where there is no value.
    """

    sweep: str
    columns: Mapping[str, "Array"]
    landmarks: tuple[Landmark, ...] = ()
    trials: int | None = None
    seed: int | None = None
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> "Array":
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def as_dict(self) -> dict[str, Any]:
        """Plain data for JSON, in which nan is None and infinity is the text "inf"."""
        columns = {name: column.tolist() for name, column in self.columns.items()}
        content: dict[str, Any] = _for_json(asdict(self) | {"columns": columns})
        return content

    def as_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(_title, self.columns))
        cells = (map(_cell, column.tolist()) for column in self.columns.values())
        writer.writerows(zip(*cells, strict=True))
        return text.getvalue()


def _title(name: str) -> str:
    """A spreadsheet would run a cell that starts like -R; (-R) means the same and is text."""
    return f"({name})" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def _cell(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


def _for_json(content: Any) -> Any:
    if isinstance(content, Mapping):
        return {key: _for_json(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_for_json(value) for value in content]
    if isinstance(content, float) and not math.isfinite(content):
        return None if math.isnan(content) else str(content)
    return content
