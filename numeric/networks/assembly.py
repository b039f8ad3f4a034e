"""Put saved arrays together into a network, in the order and orientation that fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise, permutations
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from numeric.networks.files import read_arrays
from numeric.networks.naming import SavedLayer, chosen_order, numbered_order, pair_arrays, words
from numeric.networks.network import Layer, Network, real_array
from symbolic.core.errors import InputError

# A file, arrays by name (a state dict), or the weights in order from the input.
Weights = str | PathLike[str] | Mapping[str, ArrayLike] | Sequence[ArrayLike]

_MOST_LAYERS_TO_PERMUTE = 6
_NAME_THE_ORDER = "List the weights from input to output with --layers."


class Layout(StrEnum):
    OUT_IN = "out-in"  # one row for each unit, as in W @ x and in PyTorch
    IN_OUT = "in-out"  # one column for each unit, as in Keras, Flax and scikit-learn


@dataclass(frozen=True, kw_only=True)
class Assembly:
    """A network and how it was read. `notes` tell of any choice that the shapes left open."""

    network: Network
    names: tuple[str, ...]
    layout: Layout
    notes: tuple[str, ...] = ()


def assemble(
    weights: Weights,
    *,
    biases: Sequence[ArrayLike | None] | None = None,
    layout: Layout | None = None,
    order: Sequence[str] = (),
) -> Assembly:
    """Read a network. Without `layout` and `order`, the names and shapes must settle them.

    >>> assemble([np.ones((3, 5)), np.ones((5, 1))]).network.widths
    (3, 5, 1)
    """
    if isinstance(weights, str | PathLike):
        arrays = read_arrays(Path(weights))
        try:
            return assemble(arrays, biases=biases, layout=layout, order=order)
        except InputError as error:
            raise error.inside(str(weights)) from None
    saved = _saved_layers(weights, biases)
    saved = chosen_order(saved, order) if order else saved
    _require_dense(saved)
    known_order = saved if order else numbered_order(saved)
    if known_order is not None:
        return _orient(known_order, layout)
    return _order_by_shapes(saved, layout or _customary_layout(saved))


def _saved_layers(
    weights: Mapping[str, ArrayLike] | Sequence[ArrayLike],
    biases: Sequence[ArrayLike | None] | None,
) -> list[SavedLayer]:
    if isinstance(weights, Mapping):
        if biases is not None:
            raise InputError("Named arrays bring their own biases.", "Leave this out.", "biases")
        return pair_arrays({name: real_array(array, name) for name, array in weights.items()})
    if not isinstance(weights, Sequence):
        raise InputError(
            f"Cannot read a network from a {type(weights).__name__}.",
            "Pass a path, a mapping of names to arrays, or a list of weight matrices.",
        )
    biases = [None] * len(weights) if biases is None else biases
    if len(biases) != len(weights):
        raise InputError(
            f"There are {len(weights)} weights but {len(biases)} biases.",
            "Give one for each layer, with None where a layer has none.",
        )
    return [
        SavedLayer(
            f"W{number}",
            real_array(weight, f"W{number}"),
            None if bias is None else real_array(bias, f"b{number}").ravel(),
        )
        for number, (weight, bias) in enumerate(zip(weights, biases, strict=True), start=1)
    ]


def _require_dense(saved: Sequence[SavedLayer]) -> None:
    if not any(layer.weight.ndim == 2 for layer in saved):
        raise InputError("There is no weight matrix.", "Give one matrix for each linear layer.")
    for layer in saved:
        if layer.weight.ndim not in (1, 2):
            raise InputError(
                f"An array of shape {layer.weight.shape} is not a fully connected layer.",
                f"Convolutions are not measured. To skip other arrays: {_NAME_THE_ORDER}",
                layer.name,
            )


def _customary_layout(saved: Iterable[SavedLayer]) -> Layout:
    used = {word for layer in saved for word in words(layer.name)}
    return Layout.OUT_IN if used.isdisjoint({"kernel", "coef", "coefs"}) else Layout.IN_OUT


def _sizes(layer: SavedLayer, layout: Layout) -> tuple[int, int]:
    """The numbers of outputs and of inputs. A vector is the weights of a single unit."""
    if layer.weight.ndim == 1:
        return 1, len(layer.weight)
    rows, columns = layer.weight.shape
    return (rows, columns) if layout is Layout.OUT_IN else (columns, rows)


def _misfit(saved: Sequence[SavedLayer], layout: Layout) -> str | None:
    """Why the layers cannot follow one another in this layout, if they cannot."""
    for before, after in pairwise(saved):
        given, taken = _sizes(before, layout)[0], _sizes(after, layout)[1]
        if before.weight.ndim == 1:
            return f"{before.name} is a vector, which only the last weight may be"
        if given != taken:
            return f"{before.name} gives {given} values but {after.name} takes {taken}"
    for layer in saved:
        units = _sizes(layer, layout)[0]
        if layer.bias is not None and len(layer.bias) != units:
            return f"{layer.name} has {units} units but {len(layer.bias)} biases"
    return None


def _orient(saved: Sequence[SavedLayer], layout: Layout | None) -> Assembly:
    misfits = {option: _misfit(saved, option) for option in ([layout] if layout else Layout)}
    fitting = [option for option, misfit in misfits.items() if misfit is None]
    if not fitting:
        reasons = "; ".join(f"as {option}, {misfit}" for option, misfit in misfits.items())
        raise InputError(f"The layers do not fit together: {reasons}.", _NAME_THE_ORDER)
    if len(fitting) == 1:
        return _build(saved, fitting[0])
    customary = _customary_layout(saved)
    note = f"The shapes fit either layout, so {customary} was assumed; --layout sets it."
    return _build(saved, customary, note)


def _order_by_shapes(saved: Sequence[SavedLayer], layout: Layout) -> Assembly:
    """Names such as `hidden` and `head` give no order, so just one order may fit.

    Any chain also fits backwards in the other layout, so the layout cannot be left open here.
    """
    orders = permutations(saved) if len(saved) <= _MOST_LAYERS_TO_PERMUTE else ()
    fitting = [order for order in orders if _misfit(order, layout) is None]
    if len(fitting) != 1:
        shapes = ", ".join(f"{layer.name} {layer.weight.shape}" for layer in saved)
        raise InputError(
            f"Neither names nor shapes (as {layout}) settle the order of {shapes}.", _NAME_THE_ORDER
        )
    note = f"The names give no order, so it is the one that fits the layout {layout}."
    return _build(fitting[0], layout, note)


def _build(saved: Sequence[SavedLayer], layout: Layout, *notes: str) -> Assembly:
    layers = []
    for layer in saved:
        weight = np.atleast_2d(layer.weight if layout is Layout.OUT_IN else layer.weight.T)
        layers.append(Layer(weight, np.zeros(len(weight)) if layer.bias is None else layer.bias))
    names = tuple(layer.name for layer in saved)
    return Assembly(network=Network(tuple(layers)), names=names, layout=layout, notes=notes)
