"""`capacity` and `experiment`: measures of a ReLU network, and two illustrations."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from numeric.data.datasets import Data, load_dataset
from numeric.figures.saving import image_format, save_figure
from numeric.networks.assembly import Layout, Weights, assemble
from numeric.networks.capacity import Measures, measure
from numeric.networks.files import read_arrays
from numeric.networks.losses import Loss, examples_for
from numeric.progress import Progress
from symbolic.core.errors import InputError, suggest

if TYPE_CHECKING:
    from numeric.networks.neuron_experiment import NeuronExperiment
    from numeric.networks.width_experiment import WidthExperiment

Choice = TypeVar("Choice", bound=StrEnum)

WIDTHS = (4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512)
DIMENSIONS = (2, 5, 10, 20, 40, 80, 160)
_MOST_UNITS = 10_000
_MOST_REPEATS = 1000
_MOST_STEPS = 10**6
_MOST_DIGIT_IMAGES = 1500
_MOST_KERNEL_SAMPLES = 5000


@dataclass(frozen=True, kw_only=True)
class Capacity:
    """The measures, and how the network was read. `loss` is that of the Fisher-Rao norm."""

    measures: Measures
    layers: tuple[str, ...]
    widths: tuple[int, ...]
    layout: str
    loss: str | None
    notes: tuple[str, ...]


def capacity(
    weights: Weights,
    *,
    biases: Sequence[ArrayLike | None] | None = None,
    initial: Weights | None = None,
    data: Data | None = None,
    target_column: str | None = None,
    loss: str | None = None,
    layout: str | None = None,
    layers: Sequence[str] = (),
) -> Capacity:
    """Norm-based capacity measures of a fully connected ReLU network.

    `weights` and `initial` are each a .npz or .safetensors file, arrays by name, or a list of
    matrices from the input on. `data`, for the Fisher-Rao norm, is (X, y), a file with arrays X
    and y, or a table with a `target_column`. `layout` is "out-in" or "in-out", and `layers`
    names the weights in order; both are needed only where names and shapes leave them open.

    >>> capacity([[[1, -2], [0, 3], [1, 1]], [[1, 1, -1]]]).measures.l1_path_norm
    8.0
    """
    if data is None and (loss or target_column):
        raise InputError("A loss or a target column needs data.", "Add --data.")
    order = [layers] if isinstance(layers, str) else layers
    found = assemble(weights, biases=biases, layout=_choice(Layout, layout, "layout"), order=order)
    start = None if initial is None else assemble(initial, layout=found.layout, order=order).network
    examples, notes = None, found.notes
    if data is not None:
        x, y, data_notes = _read_data(data, target_column)
        examples = examples_for(found.network, x, y, _choice(Loss, loss, "loss"))
        notes += data_notes
    return Capacity(
        measures=measure(found.network, initial=start, examples=examples),
        layers=found.names,
        widths=found.network.widths,
        layout=found.layout.value,
        loss=examples.loss.value if examples else None,
        notes=notes,
    )


def _choice(kind: type[Choice], text: str | None, where: str) -> Choice | None:
    if text is not None and text not in list(kind):
        raise InputError(f"There is no {where} '{text}'.", suggest(str(text), kind), where)
    return None if text is None else kind(text)


def _read_data(data: Data, column: str | None) -> tuple[ArrayLike, ArrayLike, tuple[str, ...]]:
    if isinstance(data, tuple | list) and len(data) == 2:
        return data[0], data[1], ()
    is_path = isinstance(data, str | PathLike)
    if column is None and is_path and str(data).lower().endswith((".npz", ".safetensors")):
        arrays = {name.lower(): array for name, array in read_arrays(Path(str(data))).items()}
        if not {"x", "y"} <= arrays.keys():
            fix = "Save it with numpy.savez(file, X=..., y=...), or give --target-column."
            raise InputError("There are no arrays named X and y.", fix, str(data))
        return arrays["x"], arrays["y"], ()
    table = load_dataset(data, target_column=column)
    return table.inputs, table.labels, table.notes


def width_experiment(
    *,
    widths: Sequence[int] = WIDTHS,
    samples: int = 300,
    noise: float = 0.2,
    repeats: int = 2,
    steps: int = 1000,
    seed: int = 0,
    plot: str | PathLike[str] | None = None,
    progress: Progress = lambda done, total: None,
) -> "WidthExperiment":
    """Train two-layer networks of growing width on the digits; `noise` of the labels are wrong.

    An illustration of how the capacity measures track the test loss, not a verdict.
    """
    from numeric.networks import figures
    from numeric.networks.width_experiment import run_widths

    _require_series("widths", widths)
    _require_whole("samples", samples, 10, _MOST_DIGIT_IMAGES)
    _require_run(repeats, steps, seed, plot)
    if not 0 <= noise <= 1:
        raise InputError(f"{noise} is not a share.", "For 20% wrong labels, give 0.2.", "noise")
    with threadpool_limits(1):  # the matrices are too small to gain from more threads
        result = run_widths(
            sorted(set(widths)),
            samples=samples,
            noise=noise,
            repeats=repeats,
            steps=steps,
            seed=seed,
            progress=progress,
        )
    if plot is not None:
        save_figure(lambda: figures.draw_widths(result), Path(plot))
    return result


def neuron_experiment(
    *,
    dimensions: Sequence[int] = DIMENSIONS,
    samples: int = 512,
    width: int = 8,
    repeats: int = 5,
    steps: int = 2000,
    seed: int = 0,
    plot: str | PathLike[str] | None = None,
    progress: Progress = lambda done, total: None,
) -> "NeuronExperiment":
    """Fit a kernel and a small network to one ReLU neuron, in each dimension.

    An illustration of their separation, not a verdict; it does not show the rate eps^-d.
    """
    from numeric.networks import figures
    from numeric.networks.neuron_experiment import run_neuron

    _require_series("dimensions", dimensions)
    _require_whole("samples", samples, 2, _MOST_KERNEL_SAMPLES)
    _require_whole("width", width, 1, _MOST_UNITS)
    _require_run(repeats, steps, seed, plot)
    with threadpool_limits(1):
        result = run_neuron(
            sorted(set(dimensions)),
            samples=samples,
            width=width,
            repeats=repeats,
            steps=steps,
            seed=seed,
            progress=progress,
        )
    if plot is not None:
        save_figure(lambda: figures.draw_neuron(result), Path(plot))
    return result


def _require_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        fix = f"Give a whole number from {least} to {most:,}."
        raise InputError(f"{value!r} is out of range.", fix, name)


def _require_series(name: str, values: Sequence[int]) -> None:
    if len(set(values)) < 2:
        raise InputError("There is nothing to compare.", "Give at least two values.", name)
    for value in values:
        _require_whole(name, value, 1, _MOST_UNITS)


def _require_run(repeats: int, steps: int, seed: int, plot: str | PathLike[str] | None) -> None:
    _require_whole("repeats", repeats, 1, _MOST_REPEATS)
    _require_whole("steps", steps, 1, _MOST_STEPS)
    _require_whole("seed", seed, 0, 2**63)
    if plot is not None:
        image_format(Path(plot))  # before the training, not after it
