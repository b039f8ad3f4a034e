"""The kinds of panel."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from numeric.figures.data import Line, Plot
from numeric.figures.marks import (
    COLOURS,
    GREY,
    draw_line,
    needs_logarithm,
    typeset,
    use_logarithm,
)

Panel = Callable[[Axes, Plot], None]

_TITLES = {"R": "risk $R$", "N": "squared norm $N$"}
_REFERENCE_STROKES = ("-", "-.", ":")
_MOST_RIDGE_LABELS = 7
# Labels closer than this share of the panel would overlap.
_LABEL_DISTANCE = 0.13


def panels_of(kind: str, plot: Plot) -> list[Panel]:
    choices: dict[str, list[Panel]] = {
        "risk": [partial(_along_axis, name="R")],
        "norm": [partial(_along_axis, name="N")],
        "phi": [_risk_against_norm],
        "parts": [partial(_parts, name=name, line=line) for line in plot.lines for name in "RN"],
        "l-curve": [_l_curve],
        "cubics": [_cubics],
        "values": [partial(_along_axis, name=name) for name in plot.expressions],
    }
    return choices[kind]


def coloured(plot: Plot) -> Iterator[tuple[Line, str | None]]:
    """A family is coloured by member; a single curve leaves colour to its regimes."""
    colours = palette(len(plot.lines))
    return zip(plot.lines, colours if plot.lines[0].label else [None], strict=False)


def palette(count: int) -> Sequence[str]:
    """At least `count` different colours."""
    if count <= len(COLOURS):
        return COLOURS
    return [to_hex(colour) for colour in colormaps["viridis"](np.linspace(0, 0.9, count))]


def draw_together(axes: Axes, plot: Plot) -> None:
    """All expressions of all the curves in one panel, each in its own colour."""
    drawn = [(name, line) for name in plot.expressions for line in plot.lines]
    several = len(plot.expressions) > 1
    taken = {to_hex(line.get_color()).upper() for line in axes.lines}
    free = [c for c in palette(len(drawn) + len(taken)) if c.upper() not in taken]
    for (name, line), colour in zip(drawn, free, strict=False):
        first = len(axes.lines)
        draw_line(axes, line, None, name, colour)
        parts = [name] * (several or not line.label) + [line.label] * bool(line.label)
        axes.lines[first].set_label(", ".join(map(typeset, parts)))
    columns = [line.theory[name] for name, line in drawn]
    _finish_along_axis(axes, plot, "value" if several else plot.expressions[0], columns)
    if len(drawn) > 1:
        axes.legend()


def _along_axis(axes: Axes, plot: Plot, name: str) -> None:
    for line, colour in coloured(plot):
        draw_line(axes, line, None, name, colour)
    _finish_along_axis(axes, plot, name, [line.theory[name] for line in plot.lines])


def _finish_along_axis(axes: Axes, plot: Plot, name: str, columns: list[np.ndarray]) -> None:
    axes.set(xlabel=typeset(plot.axis.name), ylabel=_TITLES.get(name) or typeset(name))
    for line in plot.lines:
        if line.regimes.min() < 0 < line.regimes.max() and plot.axis.name.endswith("/n"):
            under, over = line.places[line.regimes < 0], line.places[line.regimes > 0]
            if under.max() < 1 < over.min():
                axes.axvline(1, color="0.8", linewidth=0.7, zorder=0)
    if plot.axis.is_logarithmic:
        use_logarithm(axes, "x")
    if needs_logarithm(columns):
        use_logarithm(axes, "y")


def _parts(axes: Axes, plot: Plot, name: str, line: Line) -> None:
    parts = {"total": (name, "black"), "bias": (f"B_{name}", COLOURS[2])}
    parts["variance"] = (f"V_{name}", COLOURS[3])
    for label, (quantity, colour) in parts.items():
        draw_line(axes, line, None, quantity, colour)
        axes.plot([], [], color=colour, label=f"{label} {typeset(quantity)}")
    _finish_along_axis(axes, plot, name, [line.theory[quantity] for quantity, _ in parts.values()])
    axes.legend(title=typeset(line.label) or None)


def _risk_against_norm(axes: Axes, plot: Plot) -> None:
    _draw_in_plane(axes, plot)
    for side, name in (("x", "N"), ("y", "R")):
        if needs_logarithm([line.theory[name] for line in plot.lines]):
            use_logarithm(axes, side)


def _draw_in_plane(axes: Axes, plot: Plot) -> None:
    for line, colour in coloured(plot):
        draw_line(axes, line, "N", "R", colour)
    axes.set(xlabel=_TITLES["N"], ylabel=_TITLES["R"])


def _l_curve(axes: Axes, plot: Plot) -> None:
    """Risk against norm as lam moves, with some ridges written along the first curve."""
    _risk_against_norm(axes, plot)
    line = plot.lines[0]
    points = np.column_stack([line.theory["N"], line.theory["R"]])
    rows = np.flatnonzero(np.isfinite(points).all(axis=1) & (points > 0).all(axis=1))
    if not len(rows):
        return
    axes.autoscale_view()
    on_panel = (axes.transData + axes.transAxes.inverted()).transform(points[rows])
    written: list[np.ndarray] = []
    best = int(points[rows, 1].argmin())
    for index in [best, *_roundest(line.places[rows])]:
        far = all(np.hypot(*(on_panel[index] - other)) > _LABEL_DISTANCE for other in written)
        if far and len(written) < _MOST_RIDGE_LABELS:
            written.append(on_panel[index])
            _write_ridge(axes, points[rows[index]], line.places[rows[index]], on_panel[index])
    axes.plot(*points[rows[best]], "*", color="black", markersize=7, zorder=4)


def _roundest(ridges: np.ndarray) -> list[int]:
    """The rows nearest to the powers of ten."""
    with np.errstate(divide="ignore"):
        decades = np.log10(ridges)
    whole = np.unique(decades[np.isfinite(decades)].round())[::-1]
    return [int(abs(decades - decade).argmin()) for decade in whole]


def _write_ridge(axes: Axes, point: np.ndarray, ridge: float, on_panel: np.ndarray) -> None:
    # The curve falls from the top left and rises again at the right, which leaves these free.
    offset = (2, -11) if on_panel[0] < 0.25 else (-3, 6) if on_panel[0] > 0.9 else (-7, -4)
    axes.plot(*point, ".", color="black", markersize=3, zorder=4)
    axes.annotate(
        typeset(f"lam = {float(f'{ridge:.1g}'):g}"),
        (point[0], point[1]),
        xytext=offset,
        textcoords="offset points",
        horizontalalignment="right" if offset[0] < 0 else "left",
        fontsize=7,
        color=GREY,
    )


def _cubics(axes: Axes, plot: Plot) -> None:
    """Each ridge's cubic among the limiting curves, in a window scaled to the signal b."""
    for reference, stroke in zip(plot.references, _REFERENCE_STROKES, strict=False):
        label = typeset(reference.label).replace("best lam", r"best $\lambda$")
        norm = np.where(np.isfinite(reference.norm), reference.norm, np.nan)
        axes.plot(norm, reference.risk, stroke, color=GREY, linewidth=0.9, label=label)
    _draw_in_plane(axes, plot)
    signal = plot.references[0].risk[0]
    reach = max(np.max(np.nan_to_num(line.theory["N"], posinf=0)) for line in plot.lines)
    window = np.clip(1.05 * reach, 1.5 * signal, 3 * signal)
    axes.set(xlim=(0, window), ylim=(0, 0.75 * window))
    axes.legend(loc="upper left")
