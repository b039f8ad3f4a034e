"""Norm-based capacity measures of a ReLU network.

The Frobenius and spectral measures are of the weight matrices alone. The path norms and the
Fisher-Rao norm count a bias as the weight of an edge from a unit that is constantly 1.
"""

from dataclasses import dataclass

import numpy as np

from numeric.networks.losses import Examples
from numeric.networks.network import Layer, Network
from symbolic.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Measures:
    """The measures of one network; None where the initial weights or the data were not given."""

    squared_frobenius: float
    squared_distance: float | None
    spectral_complexity: float
    spectral_complexity_from_initial: float | None
    squared_fisher_rao: float | None
    squared_l2_path_norm: float
    l1_path_norm: float


TITLES = {
    "squared_frobenius": "squared Frobenius norm",
    "squared_distance": "squared distance to initialisation",
    "spectral_complexity": "spectral complexity",
    "spectral_complexity_from_initial": "spectral complexity from initialisation",
    "squared_fisher_rao": "squared Fisher-Rao norm",
    "squared_l2_path_norm": "squared l2 path norm",
    "l1_path_norm": "l1 path norm",
}


def measure(
    network: Network, *, initial: Network | None = None, examples: Examples | None = None
) -> Measures:
    """Every measure that the arguments allow."""
    moved = _displacement(network, initial) if initial else None
    try:
        with np.errstate(over="raise", invalid="raise"):
            return Measures(
                squared_frobenius=squared_frobenius(network),
                squared_distance=squared_frobenius(moved) if moved else None,
                spectral_complexity=spectral_complexity(network, network),
                spectral_complexity_from_initial=(
                    spectral_complexity(network, moved) if moved else None
                ),
                squared_fisher_rao=squared_fisher_rao(network, examples) if examples else None,
                squared_l2_path_norm=path_sum(network, 2),
                l1_path_norm=path_sum(network, 1),
            )
    except FloatingPointError:
        raise InputError(
            "A measure is too large for double precision.", "Scale the weights down."
        ) from None


def _displacement(network: Network, initial: Network) -> Network:
    if initial.widths != network.widths:
        raise InputError(
            f"Its widths are {initial.widths}, but the network's are {network.widths}.",
            "Give the same network before training.",
            "initial",
        )
    pairs = zip(network.layers, initial.layers, strict=True)
    return Network(tuple(Layer(a.weight - b.weight, a.bias - b.bias) for a, b in pairs))


def squared_frobenius(network: Network) -> float:
    """The sum of the squared entries of all weight matrices.

    >>> squared_frobenius(Network((Layer(np.array([[3.0, 4.0]]), np.zeros(1)),)))
    25.0
    """
    return float(np.sum([np.sum(layer.weight**2) for layer in network.layers]))


def path_sum(network: Network, power: int) -> float:
    """The sum over paths to an output of the product of |weight|^power along the path.

    Power 1 is the l1 path norm, power 2 the squared l2 path norm. A factor 1/m in front of the
    network belongs in its last layer. Source: Neyshabur, Tomioka and Srebro (2015).

    >>> hidden = Layer(np.array([[1.0, -2.0]]), np.zeros(1))
    >>> path_sum(Network((hidden, Layer(np.array([[-3.0]]), np.zeros(1)))), 1)
    9.0
    """
    reaching = np.ones(network.widths[0])
    for layer in network.layers:
        reaching = np.abs(layer.weight) ** power @ reaching + np.abs(layer.bias) ** power
    return float(reaching.sum())


def spectral_complexity(network: Network, displacement: Network) -> float:
    """prod_i |W_i| (sum_i (|W_i' - M_i'|_(2,1) / |W_i|)^(2/3))^(3/2), with |.| the spectral norm.

    `displacement` holds W_i - M_i. The (2,1) norm adds up the lengths of the units' incoming
    weights. Source: Bartlett, Foster and Telgarsky (2017).

    >>> identity = Network((Layer(np.eye(3), np.zeros(3)),))
    >>> round(spectral_complexity(identity, identity), 12)
    3.0
    """
    norms = np.array([np.linalg.norm(layer.weight, 2) for layer in network.layers])
    # Each ratio is multiplied out, so that a layer of zeros divides nothing by zero.
    terms = np.array(
        [
            np.linalg.norm(layer.weight, axis=1).sum() * np.delete(norms, index).prod()
            for index, layer in enumerate(displacement.layers)
        ]
    )
    return float(np.sum(terms ** (2 / 3)) ** (3 / 2))


def squared_fisher_rao(network: Network, examples: Examples) -> float:
    """theta' I theta, the mean over the examples of <theta, grad loss>^2.

    I is the empirical Fisher matrix. Without biases this is L^2 times the mean of
    <dloss/df, f>^2 for L layers. Source: Liang, Poggio, Rakhlin and Stokes (2019).

    >>> doubling = Network((Layer(np.array([[2.0]]), np.zeros(1)),))
    >>> squared_fisher_rao(doubling, Examples(np.ones((1, 1)), np.zeros((1, 1))))
    16.0
    """
    # `rates` are the derivatives of `values` as all parameters are scaled up together.
    values = rates = network.layers[0](examples.inputs)
    for layer in network.layers[1:]:
        active = values > 0
        values = layer(values * active)
        rates = values + (rates * active) @ layer.weight.T
    return float(np.mean(np.sum(examples.slopes(values) * rates, axis=1) ** 2))
