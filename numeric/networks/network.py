"""A fully connected network with ReLU between its layers and none after the last."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symbolic.core.errors import InputError

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Layer:
    """The map x -> weight @ x + bias. A layer without a bias has a bias of zeros."""

    weight: Array
    bias: Array

    def __call__(self, rows: Array) -> Array:
        return rows @ self.weight.T + self.bias


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]

    @property
    def widths(self) -> tuple[int, ...]:
        """The number of inputs, then the number of units in each layer."""
        return (self.layers[0].weight.shape[1], *(len(layer.bias) for layer in self.layers))

    def __call__(self, rows: Array) -> Array:
        """The outputs, with one row for each row of inputs."""
        for layer in self.layers[:-1]:
            rows = np.maximum(layer(rows), 0)
        return self.layers[-1](rows)


def real_array(values: object, where: str) -> Array:
    """The values as finite doubles, or an error that says which entry is not one."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError):
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise InputError(
            "This is not a rectangular array of real numbers.", "Pass a NumPy array.", where
        )
    if array.size == 0:
        raise InputError(f"The array is empty (shape {array.shape}).", where=where)
    if not np.isfinite(array).all():
        index = [int(i) for i in np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]]
        raise InputError(f"Entry {index} is not finite.", "Check for a diverged run.", where)
    return array.astype(np.float64)
