"""`phicurve experiment`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from proofs_checks.cli.options import JSON, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, progress_bar
from proofs_checks.cli.tables import print_table
from symbolic.core.errors import InputError

if TYPE_CHECKING:
    from numeric.networks.neuron_experiment import NeuronExperiment
    from numeric.networks.width_experiment import WidthExperiment


class Name(StrEnum):
    WIDTH = "width"
    NEURON = "neuron"


_OPTIONS_OF_THE_OTHER = {Name.WIDTH: ("dimensions", "width"), Name.NEURON: ("widths", "noise")}


@with_options(JSON)
def command(
    name: Annotated[
        Name,
        typer.Argument(
            help="width: growing networks on noisy digits. neuron: kernel against network."
        ),
    ],
    plot: Annotated[Path | None, typer.Option(help="The figure; by default NAME.png.")] = None,
    samples: Annotated[int | None, typer.Option(help="Training examples.")] = None,
    repeats: Annotated[int | None, typer.Option(help="Runs at each size.")] = None,
    steps: Annotated[int | None, typer.Option(help="Most L-BFGS iterations.")] = None,
    seed: Annotated[int, typer.Option(help="The seed of every random choice.")] = 0,
    widths: Annotated[str | None, typer.Option(metavar="M,M,...", help="For width.")] = None,
    noise: Annotated[float | None, typer.Option(help="For width: share of wrong labels.")] = None,
    dimensions: Annotated[str | None, typer.Option(metavar="D,D,...", help="For neuron.")] = None,
    width: Annotated[int | None, typer.Option(help="For neuron: the network's width.")] = None,
    *,
    shared: Shared,
) -> None:
    """Train small networks and draw the result: an illustration, not a verdict."""
    from proofs_checks.api.networks import neuron_experiment, width_experiment

    given: dict[str, Any] = {
        "samples": samples,
        "repeats": repeats,
        "steps": steps,
        "widths": _whole_numbers(widths, "widths"),
        "noise": noise,
        "dimensions": _whole_numbers(dimensions, "dimensions"),
        "width": width,
    }
    options = {key: value for key, value in given.items() if value is not None}
    for key in options.keys() & _OPTIONS_OF_THE_OTHER[name]:
        raise InputError(f"The experiment '{name}' does not take --{key}.", "Leave it out.")
    plot = plot or Path(f"{name}.png")
    run: Any = width_experiment if name is Name.WIDTH else neuron_experiment
    with progress_bar("Training") as progress:
        result = run(seed=seed, plot=plot, progress=progress, **options)
    if shared.as_json:
        print_json(asdict(result))
    else:
        (_show_widths if name is Name.WIDTH else _show_neuron)(result)
        print(f"note: {result.caveat}")
    print_note(f"wrote {plot}")


def _whole_numbers(text: str | None, where: str) -> list[int] | None:
    try:
        return None if text is None else [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(
            f"'{text}' is not a list of whole numbers.", "Write 4,8,16.", where
        ) from None


def _show_widths(result: "WidthExperiment") -> None:
    from numeric.networks.capacity import TITLES

    print(f"{result.samples} digits, {result.noise:.0%} wrong labels, seed {result.seed}; medians")
    columns = {
        "training loss": "train_loss",
        "test loss": "test_loss",
        "test error": "test_error",
        TITLES["squared_frobenius"]: "measures.squared_frobenius",
        TITLES["squared_l2_path_norm"]: "measures.squared_l2_path_norm",
    }
    medians = [result.medians(field) for field in columns.values()]
    rows = [(str(width), *(f"{each[width]:.4g}" for each in medians)) for width in medians[0]]
    print_table(("width", *columns), rows)
    print(f"Kendall's rank correlation over {len(result.networks)} networks")
    print_table(
        ("measure", "with test loss", "with test - training loss"),
        [
            (TITLES[each.measure], _signed(each.with_test_loss), _signed(each.with_gap))
            for each in result.correlations
        ],
    )


def _signed(correlation: float | None) -> str:
    return "undefined" if correlation is None else f"{correlation:+.2f}"


def _show_neuron(result: "NeuronExperiment") -> None:
    print(f"One ReLU neuron, {result.samples} samples, seed {result.seed}; relative test error")
    print_table(
        ("d", "kernel, median", f"network of width {result.width}, median", "network, worst"),
        [
            (str(each.d), *(f"{error:.2g}" for error in (*each.medians, max(each.network))))
            for each in result.errors
        ],
    )
