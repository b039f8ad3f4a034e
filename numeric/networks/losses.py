"""Labelled examples, and the derivative of a loss in the network's outputs."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from numeric.networks.network import Array, Network, real_array
from symbolic.core.errors import InputError


class Loss(StrEnum):
    SQUARED = "squared"  # |f - y|^2 / 2
    CROSS_ENTROPY = "cross-entropy"  # of softmax(f), or of sigmoid(f) for a single output


@dataclass(frozen=True)
class Examples:
    """One row for each example. Class labels have been turned into one-hot `targets`."""

    inputs: Array
    targets: Array
    loss: Loss = Loss.SQUARED

    def slopes(self, outputs: Array) -> Array:
        """The derivative of each example's loss in each output."""
        if self.loss is Loss.CROSS_ENTROPY:
            outputs = expit(outputs) if outputs.shape[1] == 1 else softmax(outputs, axis=1)
        return outputs - self.targets


def examples_for(network: Network, x: ArrayLike, y: ArrayLike, loss: Loss | None) -> Examples:
    """Check data against a network. Class labels default to cross-entropy, values to squared."""
    inputs, targets = real_array(x, "X"), real_array(y, "y")
    width, outputs = network.widths[0], network.widths[-1]
    if inputs.ndim != 2 or inputs.shape[1] != width:
        raise InputError(
            f"The shape is {inputs.shape}, but the network takes {width} inputs.",
            "Give one row for each example.",
            "X",
        )
    rows = len(inputs)
    if targets.shape not in ((rows,), (rows, 1), (rows, outputs)):
        raise InputError(
            f"The shape is {targets.shape}, for {rows} rows of X and {outputs} outputs.",
            "Give one class label, or one row of targets, for each example.",
            "y",
        )
    targets = targets.reshape(rows, -1)
    if targets.shape[1] != outputs:
        return Examples(inputs, _one_hot(targets[:, 0], outputs), loss or Loss.CROSS_ENTROPY)
    if loss is Loss.CROSS_ENTROPY:
        targets = _probabilities(targets)
    return Examples(inputs, targets, loss or Loss.SQUARED)


def _one_hot(labels: Array, classes: int) -> Array:
    wrong = np.flatnonzero(~np.isin(labels, np.arange(classes)))
    if wrong.size:
        raise InputError(
            f"Row {wrong[0]} has the label {labels[wrong[0]]:g}.",
            f"With {classes} outputs, labels are whole numbers from 0 to {classes - 1}.",
            "y",
        )
    return np.asarray(labels[:, None] == np.arange(classes), dtype=np.float64)


def _probabilities(targets: Array) -> Array:
    single = targets.shape[1] == 1
    if single and np.isin(targets, (-1, 1)).all():
        return (targets + 1) / 2
    # Soft labels are often stored in half precision, which keeps three digits.
    adds_up = single or np.allclose(targets.sum(axis=1), 1, atol=1e-3)
    if targets.min() < 0 or targets.max() > 1 or not adds_up:
        raise InputError(
            "Cross-entropy needs class labels or probabilities.", "Use the squared loss.", "y"
        )
    return targets
