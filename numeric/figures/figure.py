"""Panels laid out as one figure, with its legend."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from numeric.figures.data import Plot
from numeric.figures.labelling import Labelling
from numeric.figures.marks import GREY, STROKES, regime_colour, regimes_of, typeset
from numeric.figures.panels import coloured, panels_of

_PANEL_INCHES = (3.2, 2.7)
_SINGLE_PANEL_INCHES = (4.8, 3.7)
_IN_THE_PLANE = ("phi", "l-curve", "cubics")


def draw(plot: Plot, kinds: Sequence[str], labelling: Labelling) -> Figure:
    """The horizontal label and scale are the sweep's, unless no panel runs along it."""
    along = set(kinds).difference(_IN_THE_PLANE) or kinds
    panels = [(panel, kind in along) for kind in kinds for panel in panels_of(kind, plot)]
    columns = 2 if len(panels) == 4 or set(kinds) == {"parts"} else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    width, height = _SINGLE_PANEL_INCHES if len(panels) == 1 else _PANEL_INCHES
    figure = Figure(figsize=(width * columns, height * rows))
    for number, (panel, across) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, number)
        panel(axes, plot)
        labelling.apply(axes, across=across)
    if keys := _legend(plot, in_colour=set(kinds) != {"parts"}):
        _add_legend(figure, keys)
    return figure


def _add_legend(figure: Figure, keys: list[Line2D]) -> None:
    """In as few rows as fit the width. The figure grows by their height."""
    for columns in sorted({math.ceil(len(keys) / rows) for rows in range(1, len(keys) + 1)})[::-1]:
        legend = figure.legend(handles=keys, loc="outside upper center", ncols=columns)
        box = legend.get_window_extent()
        if box.width <= 0.97 * figure.bbox.width or columns == 1:
            figure.set_figheight(figure.get_figheight() + box.height / figure.dpi + 0.1)
            return
        legend.remove()


def _legend(plot: Plot, *, in_colour: bool) -> list[Line2D]:
    members = [(line, colour) for line, colour in coloured(plot) if colour and in_colour]
    keys = [Line2D([], [], color=colour, label=typeset(line.label)) for line, colour in members]
    simulated = [line for line in plot.lines if line.mean]
    for regime in sorted({regime for line in plot.lines for regime in regimes_of(line)}):
        names = {-1: "under-parameterised", 0: "", 1: "over-parameterised"}
        colour = regime_colour(regime) if in_colour and not members else GREY
        label = ", ".join(filter(None, ["theory" if simulated else "", names[regime]]))
        if label:
            keys.append(Line2D([], [], color=colour, linestyle=STROKES[regime], label=label))
    if simulated:
        point: Any = {"color": GREY, "linestyle": "", "marker": "o", "markersize": 3.2}
        keys.append(Line2D([], [], label="simulation ± standard error", **point))
        bare = (np.isfinite(s.mean[k]) & np.isnan(s.stderr[k]) for s in simulated for k in s.mean)
        if any(rows.any() for rows in bare):
            keys.append(Line2D([], [], label="no error bar", markerfacecolor="white", **point))
    return keys
