"""The user's own labels and scales for a panel's axes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from symbolic.core.errors import InputError, suggest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCALES = ("linear", "log")


@dataclass(frozen=True, kw_only=True)
class Labelling:
    """None leaves the choice to the figure. A label may hold mathematics between dollar signs."""

    xlabel: str | None = None
    ylabel: str | None = None
    xscale: str | None = None
    yscale: str | None = None

    def __post_init__(self) -> None:
        for where, scale in {"xscale": self.xscale, "yscale": self.yscale}.items():
            if scale is not None and scale not in _SCALES:
                raise InputError(
                    f"There is no scale '{scale}'.", suggest(str(scale), _SCALES), where
                )
        for where, label in {"xlabel": self.xlabel, "ylabel": self.ylabel}.items():
            if label is not None:
                _require_drawable(label, where)

    def apply(self, axes: "Axes", *, across: bool = True) -> None:
        """Without `across`, the horizontal axis is left alone."""
        from numeric.figures.marks import use_logarithm

        sides = {"y": (self.ylabel, self.yscale)}
        if across:
            sides["x"] = (self.xlabel, self.xscale)
        for side, (label, scale) in sides.items():
            if label is not None:
                axes.set(**{f"{side}label": label})
            if scale == "log":
                use_logarithm(axes, side)
            elif scale:
                axes.set(**{f"{side}scale": scale})


def _require_drawable(label: str, where: str) -> None:
    from matplotlib.figure import Figure

    try:
        Figure().text(0, 0, label, usetex=False).get_window_extent()
    except ValueError as error:
        rule = f"matplotlib cannot typeset '{label}'."
        raise InputError(
            rule, r"Check the formula, or write a dollar sign as \$.", where
        ) from error
