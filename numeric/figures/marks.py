"""How theory, simulation, regimes and names look."""

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from numeric.figures.data import Line
from numeric.spectra.spectrum import Array
from symbolic.language.notation import GREEK_CHARACTERS

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "0.35"
# The regimes differ in more than colour, so that a grey print still shows them.
STROKES: dict[int, Any] = {-1: "-", 0: "-", 1: (0, (4, 1.3))}
MARKERS = {-1: "o", 0: "s", 1: "^"}
_MOST_MARKERS = 30
_LOGARITHMIC_FROM = 20
_TYPESET = {"lam": r"\lambda", "s2": r"\sigma^2", "oo": r"\infty", "->": r"\to"}
_TYPESET |= {name: f"\\{name}" for name in GREEK_CHARACTERS.values()}


def typeset(text: str) -> str:
    """A short name or assignment as mathematics; anything else as literal text.

    >>> print(typeset("lam = 0.1"), typeset("a$b"))
    $\\lambda = 0.1$ a\\$b
    """
    words = text.split()
    plain = r"[A-Za-z](_[A-Z]|/n)?|=|-?[0-9.]+(e[-+][0-9]+)?"
    if words and all(word in _TYPESET or re.fullmatch(plain, word) for word in words):
        formula = " ".join(_TYPESET.get(word, word) for word in words)
        return (
            "$"
            + re.sub(r"e\+?(-?)0*([0-9]+)", r"\\cdot 10^{\1\2}", formula).replace(r" 1\cdot", "")
            + "$"
        )
    return text.replace("$", r"\$")


def regime_colour(regime: int) -> str:
    return COLOURS[regime > 0]


def draw_line(axes: Axes, line: Line, x: str | None, y: str, colour: str | None) -> None:
    """Quantity `y` against `x`, or against the axis. Without a colour, each regime has its own."""
    across = line.places if x is None else line.theory[x]
    for regime in regimes_of(line):
        shown = _rows_of(line, regime) & np.isfinite(line.theory[y] + across)
        axes.plot(
            np.where(shown, across, np.nan),
            np.where(shown, line.theory[y], np.nan),
            linestyle=STROKES[regime],
            marker="." if len(across) == 1 else "",
            color=colour or regime_colour(regime),
        )
    if y in line.mean:
        _draw_points(axes, line, x, y, colour)


def regimes_of(line: Line) -> list[int]:
    return sorted({int(regime) for regime in line.regimes} - {0}) or [0]


def _rows_of(line: Line, regime: int) -> Array:
    """A regime's rows and the next one, so that the branches meet unless a pole parts them."""
    inside, between = line.regimes == regime, line.regimes == 0
    following, preceding = np.append(False, inside[:-1]), np.append(inside[1:], False)
    return np.asarray(
        inside | (following & (between | (not line.has_pole))) | (preceding & between)
    )


def _draw_points(axes: Axes, line: Line, x: str | None, y: str, colour: str | None) -> None:
    rows = np.flatnonzero(np.isfinite(line.mean[y]))
    if len(rows) > _MOST_MARKERS:
        rows = rows[np.linspace(0, len(rows) - 1, _MOST_MARKERS).round().astype(int)]
    for regime, marker in MARKERS.items():
        ink = colour or (regime_colour(regime) if regime or regimes_of(line) == [0] else GREY)
        for has_bar in (True, False):
            chosen = rows[
                (line.regimes[rows] == regime) & (np.isfinite(line.stderr[y][rows]) == has_bar)
            ]
            if len(chosen):
                axes.errorbar(
                    (line.places if x is None else line.mean[x])[chosen],
                    line.mean[y][chosen],
                    yerr=line.stderr[y][chosen] if has_bar else None,
                    xerr=np.nan_to_num(line.stderr[x][chosen]) if has_bar and x else None,
                    fmt=marker,
                    color=ink,
                    markerfacecolor=ink if has_bar else "white",
                    markersize=3.2,
                    elinewidth=0.7,
                    markeredgewidth=0.7,
                )


def needs_logarithm(columns: list[Array]) -> bool:
    values = np.concatenate(columns)
    values = values[np.isfinite(values) & (values != 0)]
    return bool(
        len(values) and values.min() > 0 and values.max() > _LOGARITHMIC_FROM * values.min()
    )


def use_logarithm(axes: Axes, side: str) -> None:
    """A logarithmic scale, with plain numbers at 1, 2 and 5 if it spans few decades."""
    (axes.set_xscale if side == "x" else axes.set_yscale)("log", nonpositive="mask")
    axis = axes.xaxis if side == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    if high < 1000 * low and low > 1e-4 and high < 1e5 and high > 3 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
