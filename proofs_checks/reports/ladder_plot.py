"""Theory against simulation along the size ladder."""

from io import BytesIO

from matplotlib import rc_context
from matplotlib.figure import Figure

from proofs_checks.kernel.checks import Measurement

_STYLE = {"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "phicurve"}


def ladder_svg(measurement: Measurement) -> bytes:
    rungs = sorted(measurement.rungs, key=lambda rung: rung.growth)
    growth = [rung.growth for rung in rungs]
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(2.9, 2.0))
        axes = figure.add_axes((0.23, 0.2, 0.73, 0.66))
        axes.plot(growth, [r.predicted for r in rungs], "_-", color="#b5431c", label="claimed")
        measured, errors = [r.measured for r in rungs], [2 * r.stderr for r in rungs]
        axes.errorbar(
            growth, measured, errors, fmt="o", ms=3, color="#0b5cad", label="simulated ± 2 s.e."
        )
        axes.set_xscale("log")
        axes.set_xticks(growth, [f"{m:,}" for m in growth])
        axes.minorticks_off()
        axes.margins(0.12)
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.locator_params(axis="y", nbins=4)
        axes.set_xlabel("growth of the problem")
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="upper right", ncols=2, frameon=False, columnspacing=1, handlelength=1.2)
        image = BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()
