"""How the two sides of a claim differ along the size ladder, and at its infinite end."""

from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from numeric.spectra.spectrum import Array
from proofs_checks.kernel.checks import Measurement
from proofs_checks.methods.simulation.gaps import extrapolation

_STYLE = {"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "phicurve"}
_SIMULATED, _EXTRAPOLATED = "#0b5cad", "#b5431c"
# A side within this many standard errors of 0 is nothing to be relative to.
_CLEAR_OF_ZERO = 5


def ladder_svg(measurement: Measurement, is_rate: bool) -> bytes:
    image = BytesIO()
    with rc_context(_STYLE):  # type: ignore[arg-type]
        ladder_figure(measurement, is_rate).savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()


def ladder_figure(measurement: Measurement, is_rate: bool) -> Figure:
    rungs = sorted(measurement.rungs, key=lambda rung: rung.growth)
    growth = [rung.growth for rung in rungs]
    left, errors, right = np.array([(r.measured, r.stderr, r.predicted) for r in rungs]).T
    figure = Figure(figsize=(2.9, 2.2), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="growth of the problem")
    axes.set_xticks(growth, [f"{m:,}" for m in growth])
    if is_rate:
        _draw_simulated(axes, growth, left / abs(right), errors / abs(right))
        axes.set_ylabel("simulated side / rate")
        axes.update_datalim([(growth[0], 0)])
        slope = f"moves like growth^({measurement.gap:.2f} ± {2 * measurement.stderr:.2f})"
        axes.plot([], [], " ", label=slope)
    else:
        _draw_gaps(axes, measurement, growth, left - right, errors, right)
    axes.minorticks_off()
    axes.margins(0.12)
    axes.ticklabel_format(axis="y", useOffset=False, scilimits=(-3, 4))
    axes.locator_params(axis="y", nbins=4)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", frameon=False, labelspacing=0.2, borderpad=0)
    return figure


def _draw_simulated(axes: Axes, growth: list[int], values: Array, errors: Array) -> None:
    label = "simulated ± 2 s.e."
    axes.errorbar(growth, values, 2 * errors, fmt="o", ms=3, color=_SIMULATED, label=label)


def _draw_gaps(
    axes: Axes,
    measurement: Measurement,
    growth: list[int],
    gaps: Array,
    errors: Array,
    right: Array,
) -> None:
    is_relative = bool((abs(right) > _CLEAR_OF_ZERO * errors).all())
    unit = abs(right) / 100 if is_relative else 1
    gaps, errors = gaps / unit, errors / unit
    axes.set_ylabel("gap between the sides (%)" if is_relative else "gap between the sides")
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.update_datalim([(growth[0], 0)])
    _draw_simulated(axes, growth, gaps, errors)
    if len(growth) == 1:
        return
    if is_relative and (right > 0).all():
        limit, error = 100 * measurement.gap, 100 * measurement.stderr
    else:  # the measurement's own gap has another unit or sign
        weights = extrapolation(growth, range(1, len(growth)))
        limit, error = float(weights @ gaps), float(np.linalg.norm(weights * errors))
    # A gap far below what the run could resolve, such as rounding error, must not fill the plot.
    if measurement.stderr > 0 and abs(measurement.gap) < measurement.resolution / 2:
        reach = measurement.resolution * error / measurement.stderr
        axes.update_datalim([(growth[0], -reach), (growth[0], reach)])
    end = growth[-1] * (growth[-1] / growth[0]) ** 0.5
    label = f"extrapolated: {limit:.3g} ± {2 * error:.2g}{'%' * is_relative}".replace("-", "−")
    axes.plot([growth[-1], end], [gaps[-1], limit], ":", color=_EXTRAPOLATED, linewidth=0.8)
    axes.errorbar(end, limit, 2 * error, fmt="D", ms=4, color=_EXTRAPOLATED, label=label)
    axes.set_xticks([*growth, end], [*(f"{m:,}" for m in growth), "∞"])
