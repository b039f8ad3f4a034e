"""What `curve` returns."""

import csv
import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from numeric.figures.labelling import Labelling
from symbolic.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from numeric.spectra.spectrum import Array


@dataclass(frozen=True, kw_only=True)
class Landmark:
    """A notable point: `at` gives the place, and `values` the quantities there.

    `kind` is "minimum" or "maximum" (a turning point of the one quantity in `values`),
    "transition", "best lam", "best t" or "wanted norm".
    """

    kind: str
    at: Mapping[str, float]
    values: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class View:
    """What `Curve.plot` shows unless it is told otherwise."""

    names: tuple[str, ...] = ()
    against: str | None = None
    each: str | None = None
    is_logarithmic: bool = False
    labelling: Labelling = field(default_factory=Labelling)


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
    _view: View = field(default_factory=View)

    def __repr__(self) -> str:
        rows, names = len(self[self.sweep]), ", ".join(self.columns)
        counts = {"landmark": len(self.landmarks), "warning": len(self.warnings)}
        found = "".join(f"; {n} {what}{'s' * (n > 1)}" for what, n in counts.items() if n)
        return f"<Curve of {rows:,} row{'s' * (rows > 1)}: {names}{found}>"

    def __getitem__(self, name: str) -> "Array":
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def plot(
        self,
        *names: str,
        ax: "Axes | None" = None,
        against: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
        xscale: str | None = None,
        yscale: str | None = None,
    ) -> "Axes":
        """Draw columns against another in matplotlib axes, by default new ones, and return those.

        Whatever is not given here is as it was given to `curve`.
        """
        from numeric.figures.columns import plot_of_columns
        from numeric.figures.data import Axis
        from numeric.figures.panels import draw_together

        view = self._view
        given = {"xlabel": xlabel, "ylabel": ylabel, "xscale": xscale, "yscale": yscale}
        labelling = replace(view.labelling, **{k: v for k, v in given.items() if v is not None})
        axis = Axis(name=against or view.against or self.sweep, is_logarithmic=view.is_logarithmic)
        shown = plot_of_columns(self.columns, names or view.names, axis, view.each)
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(layout="constrained")[1]
        draw_together(ax, shown)
        labelling.apply(ax)
        return ax

    def to_pandas(self) -> "DataFrame":
        """A copy of the table. It needs pandas, which phicurve does not install by itself."""
        try:
            import pandas
        except ImportError:
            raise InputError("pandas is not installed.", "Run: pip install pandas") from None
        return pandas.DataFrame(dict(self.columns))

    def as_dict(self) -> dict[str, Any]:
        """Plain data for JSON, in which nan is None and infinity is the text "inf"."""
        columns = {name: column.tolist() for name, column in self.columns.items()}
        content: dict[str, Any] = _for_json(asdict(self) | {"columns": columns})
        del content["_view"]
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
