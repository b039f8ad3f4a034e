"""The figures of the two experiments."""

from operator import attrgetter

from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from numeric.figures.marks import COLOURS, use_logarithm
from numeric.networks.capacity import TITLES
from numeric.networks.neuron_experiment import NeuronExperiment
from numeric.networks.width_experiment import WidthExperiment

_COMPARED = ("squared_frobenius", "squared_l2_path_norm")


def draw_widths(result: WidthExperiment) -> Figure:
    figure = Figure(figsize=(10.5, 6.2))
    (losses, norms, ranks), scatters = figure.subplots(2, 3)
    _against_width(losses, result, {"train_loss": "training", "test_loss": "test"})
    losses.set(ylabel="squared loss")
    shown = (*_COMPARED, "l1_path_norm")
    _against_width(norms, result, {f"measures.{name}": TITLES[name] for name in shown})
    norms.set(ylabel="measure", yscale="log")
    _correlations(ranks, result)
    widths = [network.width for network in result.networks]
    test_losses = [network.test_loss for network in result.networks]
    for axes, name in zip(scatters, shown, strict=True):
        values = [getattr(network.measures, name) for network in result.networks]
        points = axes.scatter(values, test_losses, c=widths, norm=LogNorm(), s=16)
        axes.set(xlabel=TITLES[name], ylabel="test loss")
        use_logarithm(axes, "x")
        use_logarithm(axes, "y")
    figure.colorbar(points, ax=scatters[-1], label="width")
    figure.suptitle(
        f"Two-layer ReLU networks on {result.samples} digits with {result.noise:.0%} wrong "
        f"labels. {result.caveat}",
        fontsize="medium",
    )
    return figure


def _against_width(axes: Axes, result: WidthExperiment, fields: dict[str, str]) -> None:
    """Each network as a dot, and the medians as a line."""
    widths = [network.width for network in result.networks]
    for (field, label), colour in zip(fields.items(), COLOURS, strict=False):
        medians = result.medians(field)
        axes.plot(list(medians), list(medians.values()), color=colour, label=label)
        axes.plot(widths, list(map(attrgetter(field), result.networks)), ".", color=colour)
    axes.set(xlabel="width")
    use_logarithm(axes, "x")
    axes.legend()


def _correlations(axes: Axes, result: WidthExperiment) -> None:
    known = {
        c.measure: c.with_test_loss for c in result.correlations if c.with_test_loss is not None
    }
    for row, (name, tau) in enumerate(known.items()):
        axes.barh(row, tau, height=0.3, color=COLOURS[0])
        axes.text(-1, row - 0.25, f" {TITLES[name]}: {tau:+.2f}", fontsize="small")
    axes.set(xlabel="Kendall's rank correlation with test loss", xlim=(-1, 1), yticks=[])
    axes.set_ylim(len(known) - 0.5, -0.8)
    axes.spines["left"].set_visible(False)


def draw_neuron(result: NeuronExperiment) -> Figure:
    figure = Figure(figsize=(5.4, 3.9))
    axes = figure.subplots()
    dimensions = [each.d for each in result.errors]
    labels = {"kernel": "arc-cosine kernel", "network": f"network of width {result.width}"}
    for index, (learner, label) in enumerate(labels.items()):
        medians = [each.medians[index] for each in result.errors]
        axes.plot(dimensions, medians, color=COLOURS[index], label=label)
        runs = [getattr(each, learner) for each in result.errors]
        axes.plot(dimensions, runs, ".", color=COLOURS[index])
    axes.set(xlabel="dimension $d$", ylabel="relative test error", xscale="log", yscale="log")
    axes.set_xticks(dimensions, map(str, dimensions))
    axes.set_xticks([], minor=True)
    axes.legend()
    figure.suptitle(
        f"One ReLU neuron from {result.samples} samples: runs and their medians.\n{result.caveat}",
        fontsize="medium",
    )
    return figure
