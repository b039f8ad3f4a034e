"""Two-layer networks of growing width on scikit-learn's digits, with noisy training labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from scipy.stats import kendalltau
from sklearn.datasets import load_digits

from numeric.networks.capacity import TITLES, Measures, measure
from numeric.networks.losses import Examples
from numeric.networks.training import initial_network, squared_loss, train

CLASSES = 10


@dataclass(frozen=True, kw_only=True)
class TrainedNetwork:
    """Losses are against the noisy labels in training and the true labels in the test."""

    width: int
    train_loss: float
    test_loss: float
    test_error: float
    measures: Measures


@dataclass(frozen=True, kw_only=True)
class RankCorrelation:
    """Kendall's tau of a measure, over all trained networks, with the test loss and its gap."""

    measure: str
    with_test_loss: float | None
    with_gap: float | None


@dataclass(frozen=True, kw_only=True)
class WidthExperiment:
    samples: int
    noise: float
    steps: int
    seed: int
    networks: tuple[TrainedNetwork, ...]
    correlations: tuple[RankCorrelation, ...]
    caveat: str = "An illustration on one small data set, not a verdict."

    def medians(self, field: str) -> dict[int, float]:
        """For each width, the median of a field such as "measures.l1_path_norm"."""
        value = attrgetter(field)
        return {
            width: float(np.median([value(n) for n in self.networks if n.width == width]))
            for width in sorted({network.width for network in self.networks})
        }


def noisy_digits(samples: int, noise: float, rng: np.random.Generator) -> tuple[Examples, Examples]:
    """A random split, in which a share `noise` of the training labels is moved to a wrong class."""
    images, labels = load_digits(return_X_y=True)
    order = rng.permutation(len(labels))
    images, labels = images[order] / 16, labels[order]
    wrong = round(noise * samples)
    labels[:wrong] = (labels[:wrong] + rng.integers(1, CLASSES, size=wrong)) % CLASSES
    inputs = np.column_stack([images - images[:samples].mean(axis=0), np.ones(len(images))])
    targets = np.eye(CLASSES)[labels]
    return (
        Examples(inputs[:samples], targets[:samples]),
        Examples(inputs[samples:], targets[samples:]),
    )


def run_widths(
    widths: Sequence[int],
    *,
    samples: int,
    noise: float,
    repeats: int,
    steps: int,
    seed: int,
    progress: Callable[[int, int], None],
) -> WidthExperiment:
    """Train `repeats` networks of each width on one split, without weight decay."""
    rng = np.random.default_rng(seed)
    training, test = noisy_digits(samples, noise, rng)
    networks: list[TrainedNetwork] = []
    for width in [*widths] * repeats:
        initial = initial_network(training.inputs.shape[1], width, CLASSES, rng)
        network = train(initial, training, decay=0, steps=steps)
        mistakes = network(test.inputs).argmax(axis=1) != test.targets.argmax(axis=1)
        networks.append(
            TrainedNetwork(
                width=width,
                train_loss=squared_loss(network, training),
                test_loss=squared_loss(network, test),
                test_error=float(mistakes.mean()),
                measures=measure(network, initial=initial, examples=training),
            )
        )
        progress(len(networks), len(widths) * repeats)
    return WidthExperiment(
        samples=samples,
        noise=noise,
        steps=steps,
        seed=seed,
        networks=tuple(networks),
        correlations=tuple(rank_correlation(name, networks) for name in TITLES),
    )


def rank_correlation(name: str, networks: Sequence[TrainedNetwork]) -> RankCorrelation:
    values = [getattr(network.measures, name) for network in networks]
    losses = [network.test_loss for network in networks]
    gaps = [network.test_loss - network.train_loss for network in networks]
    return RankCorrelation(
        measure=name, with_test_loss=_tau(values, losses), with_gap=_tau(values, gaps)
    )


def _tau(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Kendall's tau, or None if one of the two is constant."""
    tau = float(kendalltau(first, second).statistic)
    return None if np.isnan(tau) else tau
