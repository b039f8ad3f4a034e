"""A kernel and a small network learn one ReLU neuron from Gaussian inputs, as d grows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from numeric.networks.losses import Examples
from numeric.networks.network import Array
from numeric.networks.training import initial_network, train

TEST_SAMPLES = 2000
WEIGHT_DECAY = 1e-4
# Relative to the kernel's mean diagonal. The labels have no noise, so small ridges do best.
RIDGES = np.logspace(-10, 0, 11)


@dataclass(frozen=True, kw_only=True)
class NeuronErrors:
    """Test mean squared errors, over the target's mean square, with one for each repeat."""

    d: int
    kernel: tuple[float, ...]
    network: tuple[float, ...]

    @property
    def medians(self) -> tuple[float, float]:
        return median(self.kernel), median(self.network)


@dataclass(frozen=True, kw_only=True)
class NeuronExperiment:
    samples: int
    width: int
    steps: int
    seed: int
    errors: tuple[NeuronErrors, ...]
    caveat: str = "An illustration, not a verdict: it does not show the rate eps^-d."


def arc_cosine_kernel(left: Array, right: Array) -> Array:
    """E relu(w.x) relu(w.x') for standard Gaussian w: infinitely many random ReLU features.

    Domain: non-zero rows. Source: Cho and Saul (2009), order 1, halved.

    >>> arc_cosine_kernel(np.array([[1.0, 0.0]]), np.array([[2.0, 0.0]]))
    array([[1.]])
    """
    lengths = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
    cosine = np.clip(left @ right.T / lengths, -1, 1)
    shape = np.sqrt(1 - cosine**2) + (np.pi - np.arccos(cosine)) * cosine
    return np.asarray(lengths * shape / (2 * np.pi))


def _relative_error(predictions: Array, test: Examples) -> float:
    return float(np.mean((predictions - test.targets) ** 2) / np.mean(test.targets**2))


def _kernel_error(training: Examples, test: Examples) -> float:
    """Kernel ridge regression at the ridge that is best on the test set, which favours it."""
    eigenvalues, vectors = np.linalg.eigh(arc_cosine_kernel(training.inputs, training.inputs))
    across = arc_cosine_kernel(test.inputs, training.inputs) @ vectors
    rotated = vectors.T @ training.targets
    return min(
        _relative_error(across @ (rotated / (eigenvalues[:, None] + ridge)), test)
        for ridge in RIDGES * eigenvalues.mean()
    )


def _neuron_data(d: int, samples: int, rng: np.random.Generator) -> tuple[Examples, Examples]:
    direction = rng.normal(size=(d, 1))
    inputs = rng.normal(size=(samples + TEST_SAMPLES, d))
    targets = np.maximum(inputs @ direction / np.linalg.norm(direction), 0)
    return (
        Examples(inputs[:samples], targets[:samples]),
        Examples(inputs[samples:], targets[samples:]),
    )


def run_neuron(
    dimensions: Sequence[int],
    *,
    samples: int,
    width: int,
    repeats: int,
    steps: int,
    seed: int,
    progress: Callable[[int, int], None],
) -> NeuronExperiment:
    """Both learners see the same data; each repeat draws a new neuron and new data."""
    rng = np.random.default_rng(seed)
    errors: list[NeuronErrors] = []
    for d in dimensions:
        kernel, network = [], []
        for _ in range(repeats):
            training, test = _neuron_data(d, samples, rng)
            initial = initial_network(d, width, 1, rng)
            fitted = train(initial, training, decay=WEIGHT_DECAY, steps=steps)
            kernel.append(_kernel_error(training, test))
            network.append(_relative_error(fitted(test.inputs), test))
            progress(len(errors) * repeats + len(kernel), len(dimensions) * repeats)
        errors.append(NeuronErrors(d=d, kernel=tuple(kernel), network=tuple(network)))
    return NeuronExperiment(
        samples=samples, width=width, steps=steps, seed=seed, errors=tuple(errors)
    )
