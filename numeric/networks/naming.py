"""What the names of saved arrays say: which are weights, whose bias is whose, and in what order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from numeric.networks.network import Array
from symbolic.core.errors import InputError, suggest

_BIAS_WORDS = {"b", "bias", "biases", "intercept", "intercepts"}
_WEIGHT_WORDS = {"w", "weight", "weights", "kernel", "coef", "coefs"}
_NORMALISATION_WORDS = {"bn", "ln", "norm", "batchnorm", "layernorm", "running", "moving"}


@dataclass(frozen=True)
class SavedLayer:
    """A weight array as it was saved, in either orientation, with its bias if it has one."""

    name: str
    weight: Array
    bias: Array | None = None


def words(name: str) -> list[str]:
    """The runs of letters and of digits in a name.

    >>> words("layers.10.Weight")
    ['layers', '10', 'weight']
    """
    return re.findall(r"[^\W\d_]+|[0-9]+", name.lower())


def pair_arrays(arrays: Mapping[str, Array]) -> list[SavedLayer]:
    """The layers in the order of the mapping, each weight with its bias."""
    for name in arrays:
        if _NORMALISATION_WORDS.intersection(words(name)):
            raise InputError(
                "This belongs to a normalisation layer; only linear layers and ReLU are measured.",
                "Fold it into the linear layer next to it.",
                name,
            )
    if all(re.fullmatch(r"arr_[0-9]+", name) for name in arrays):
        return _pair_by_position(arrays)
    biases = [name for name, array in arrays.items() if _is_bias(name, array)]
    layers = {name: SavedLayer(name, arrays[name]) for name in arrays if name not in biases}
    for name in biases:
        owners = [other for other in layers if _stem(other) == _stem(name)]
        if len(owners) != 1 or layers[owners[0]].bias is not None:
            raise InputError(
                "Cannot tell which weight this bias belongs to.",
                "Name them alike, as in W1 and b1, or fc1.weight and fc1.bias.",
                name,
            )
        layers[owners[0]] = replace(layers[owners[0]], bias=arrays[name].ravel())
    return list(layers.values())


def _is_bias(name: str, array: Array) -> bool:
    is_vector = array.size == max(array.shape, default=1)
    return is_vector and not _BIAS_WORDS.isdisjoint(words(name)) and not _is_named_weight(name)


def _is_named_weight(name: str) -> bool:
    return not _WEIGHT_WORDS.isdisjoint(words(name)[-1:])


def _stem(name: str) -> list[str]:
    return [word for word in words(name) if word not in _BIAS_WORDS | _WEIGHT_WORDS]


def _pair_by_position(arrays: Mapping[str, Array]) -> list[SavedLayer]:
    """Unnamed arrays: a vector is the bias of the matrix before it, unless it must be an output."""
    layers: list[SavedLayer] = []
    for position, (name, array) in enumerate(arrays.items(), start=1):
        ends_first_layer = len(layers) == 1 and position == len(arrays)
        if array.ndim <= 1 and layers and layers[-1].bias is None and not ends_first_layer:
            layers[-1] = replace(layers[-1], bias=array.ravel())
        else:
            layers.append(SavedLayer(name, array))
    return layers


def numbered_order(layers: Sequence[SavedLayer]) -> list[SavedLayer] | None:
    """The layers by number (2 before 10), or None if their names differ in more than numbers."""
    letters = {tuple(w for w in words(layer.name) if not w.isdecimal()) for layer in layers}
    if len(letters) > 1:
        return None
    return sorted(layers, key=lambda layer: [int(w) for w in words(layer.name) if w.isdecimal()])


def chosen_order(layers: Sequence[SavedLayer], names: Sequence[str]) -> list[SavedLayer]:
    """The layers that the user named, by the weight's name or by that name without its role."""
    chosen = []
    for name in names:
        matches = [layer for layer in layers if layer.name == name] or [
            layer for layer in layers if _stem(layer.name) == words(name)
        ]
        if len(matches) != 1:
            fix = suggest(name, (layer.name for layer in layers))
            raise InputError(f"'{name}' does not name one weight array.", fix, "layers")
        chosen.append(matches[0])
    return chosen
