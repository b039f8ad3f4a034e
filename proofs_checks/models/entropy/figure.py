"""The calculator's bounds against eps. Both axes are logarithms, which floats can hold."""

import math
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from numeric.figures.marks import COLOURS, GREY
from proofs_checks.models.entropy.calculator import EntropyBounds

_MARGIN = 1.2
_WIDE = Context(prec=6, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _log10(text: str) -> float:
    number = Decimal(text)
    _, figures, _ = number.as_tuple()
    return number.adjusted() + math.log10(float(Decimal((0, figures, 1 - len(figures)))))


@dataclass(frozen=True)
class _Line:
    """A power law of eps, through `value` at the calculator's eps."""

    label: str
    value: str
    exponent: float
    colour: str
    stroke: str = "-"
    crossing: str | None = None


def draw_bounds(bounds: EntropyBounds) -> Figure:
    figure = Figure(figsize=(8.2, 3.9))
    left, right = figure.subplots(1, 2)
    p, sample_exponent = float(bounds.entropy_exponent), float(bounds.sample_exponent)
    entropy, samples = [], []
    for index, (name, own) in enumerate(bounds.by_constant.items()):
        label, colour = "C = " + name.replace("$", r"\$"), COLOURS[index % len(COLOURS)]
        entropy.append(_Line(label, own.entropy, p, colour, crossing=own.beats_gaussian))
        beats = own.beats_kernel_samples
        samples.append(_Line(label, own.network_samples, sample_exponent, colour, crossing=beats))
    plain = r"\log(2d)/\varepsilon^2$"
    entropy.append(_Line(rf"$16\pi\,\log(2)\,{plain}", bounds.gaussian_entropy, 2, "black", "--"))
    entropy.append(_Line(f"${plain}", bounds.plain_entropy, 2, GREY, ":"))
    kernel = r"kernel: $\varepsilon^{-d}$"
    samples.append(_Line(kernel, bounds.kernel_samples, bounds.d, "black", "--"))
    # The exponents p and 2 are close, so their lines part visibly only relative to eps^-2.
    _panel(left, entropy, _log10(bounds.eps), relative_to=2)
    left.set(xlabel=r"radius $\varepsilon$", ylabel=r"$\varepsilon^2\,\times$ bound on $\log N$")
    _panel(right, samples, _log10(bounds.eps), relative_to=0)
    right.set(xlabel=r"excess risk $\varepsilon$", ylabel="samples (unknown constants set to 1)")
    figure.suptitle(
        rf"$d = {bounds.d}$. Dots: where a bound starts to beat the dashed one. "
        rf"Upright line: $\varepsilon$ = {Decimal(bounds.eps).normalize(_WIDE):g}.",
        fontsize="medium",
    )
    return figure


def _panel(axes: Axes, lines: list[_Line], given: float, *, relative_to: float) -> None:
    def height(line: _Line, x: float) -> float:
        return _log10(line.value) + line.exponent * (given - x) + relative_to * x

    crossings = {line: _log10(line.crossing) for line in lines if line.crossing}
    ends = (_MARGIN * min(given, -1, *crossings.values()), 0.0)
    for line in lines:
        heights = [height(line, x) for x in ends]
        axes.plot(ends, heights, line.stroke, color=line.colour, label=line.label)
    for line, x in crossings.items():
        axes.plot(x, height(line, x), "o", color=line.colour, markersize=4.5, zorder=3)
    axes.axvline(given, color=GREY, linewidth=0.5)
    # The kernel's line is so steep that it would flatten the others.
    highest = max(height(line, x) for line in crossings for x in ends)
    lowest = min(height(line, x) for line in lines for x in ends)
    axes.set(xlim=ends, ylim=(lowest - 0.5, lowest + 1.5 * max(highest - lowest, 2)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
        axis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{power:.0f}}}$"))
    axes.legend(
        loc="upper right",
        ncols=1 + len(lines) // 5,
        columnspacing=1,
        frameon=True,
        edgecolor="none",
        framealpha=1,
    )
