import math
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import log_softmax

from numeric.networks.capacity import measure, path_sum, squared_fisher_rao
from numeric.networks.losses import Loss, examples_for
from numeric.networks.network import Layer, Network
from symbolic.core.errors import InputError


def random_network(widths, *, biases):
    rng = np.random.default_rng(1)
    return Network(
        tuple(
            Layer(rng.normal(size=(units, inputs)), rng.normal(size=units) * biases)
            for inputs, units in pairwise(widths)
        )
    )


def path_products(network):
    """Every path to an output, from an input or from a bias."""
    for depth, layer in enumerate(network.layers):
        later = network.layers[depth + 1 :]
        for units in product(*(range(width) for width in network.widths[depth + 1 :])):
            edges = zip(later, pairwise(units), strict=True)
            onward = math.prod(each.weight[end, start] for each, (start, end) in edges)
            yield layer.bias[units[0]] * onward
            if depth == 0:
                yield from layer.weight[units[0]] * onward


@pytest.mark.parametrize("biases", [False, True])
@pytest.mark.parametrize("widths", [(3, 4, 1), (2, 3, 4, 2)])
@pytest.mark.parametrize("power", [1, 2])
def test_path_norms_match_enumeration(widths, biases, power):
    network = random_network(widths, biases=biases)
    expected = sum(abs(value) ** power for value in path_products(network))
    assert path_sum(network, power) == pytest.approx(expected, rel=1e-12)


def losses_of(network, x, y, loss):
    outputs = network(x)
    if loss is Loss.SQUARED:
        return np.sum((outputs - y) ** 2, axis=1) / 2
    if outputs.shape[1] == 1:
        return np.log1p(np.exp(-y * outputs[:, 0]))
    return -log_softmax(outputs, axis=1)[np.arange(len(y)), y]


@pytest.mark.parametrize("biases", [False, True])
@pytest.mark.parametrize(
    ("outputs", "y", "loss"),
    [
        (2, np.arange(12.0).reshape(6, 2), Loss.SQUARED),
        (3, np.array([0, 1, 2, 2, 1, 0]), Loss.CROSS_ENTROPY),
        (1, np.array([1, -1, 1, 1, -1, -1]), Loss.CROSS_ENTROPY),
    ],
)
def test_fisher_rao_matches_finite_differences(outputs, y, loss, biases):
    network = random_network((3, 5, 4, outputs), biases=biases)
    x, step = np.random.default_rng(2).normal(size=(6, 3)), 1e-6
    inner = np.zeros(len(x))
    for array in (part for layer in network.layers for part in (layer.weight, layer.bias)):
        for index in np.ndindex(array.shape):
            value, sides = array[index], []
            for moved in (value + step, value - step, value):
                array[index] = moved
                sides.append(losses_of(network, x, y, loss))
            inner += value * (sides[0] - sides[1]) / (2 * step)
    found = squared_fisher_rao(network, examples_for(network, x, y, loss))
    assert found == pytest.approx(np.mean(inner**2), rel=1e-6)  # rounding is 1e-16 / step


def test_rescaling_units_moves_only_the_frobenius_norm():
    network = random_network((3, 4, 2), biases=True)
    (first, second), c = network.layers, np.array([0.1, 2, 5, 30])
    scaled = Network(
        (Layer(first.weight * c[:, None], first.bias * c), Layer(second.weight / c, second.bias))
    )
    before, after = measure(network), measure(scaled)
    assert after.l1_path_norm == pytest.approx(before.l1_path_norm)
    assert after.squared_l2_path_norm == pytest.approx(before.squared_l2_path_norm)
    assert after.squared_frobenius > 10 * before.squared_frobenius


def without_biases(*weights):
    return Network(tuple(Layer(np.array(w, dtype=float), np.zeros(len(w))) for w in weights))


def test_spectral_complexity_and_distance_by_hand():
    network = without_biases([[3, 0], [0, 4]], [[3, 4]])
    found = measure(network, initial=without_biases([[3, 0], [0, 4]], [[3, 0]]))
    assert found.spectral_complexity == pytest.approx(4 * 5 * ((7 / 4) ** (2 / 3) + 1) ** 1.5)
    assert found.spectral_complexity_from_initial == pytest.approx(4 * 5 * (4 / 5))
    assert (found.squared_frobenius, found.squared_distance) == (50, 16)


def test_a_layer_of_zeros_has_no_complexity():
    assert measure(without_biases([[0, 0]], [[2]])).spectral_complexity == 0


def test_overflow_is_refused():
    with pytest.raises(InputError, match="too large"):
        measure(without_biases([[1e200]], [[1e200]]))


@pytest.mark.parametrize("m", [4, 64])
def test_maurey_identity_for_resampled_neurons(m):
    """m times the squared error of m neurons, drawn by path norm, is the variance of one."""
    rng = np.random.default_rng(3)
    hidden, output = random_network((6, 30, 1), biases=False).layers
    lengths = np.abs(hidden.weight).sum(axis=1)
    masses = np.abs(output.weight[0]) * lengths
    chances = masses / masses.sum()
    x = rng.choice([-1.0, 1.0], size=(200, 6))
    neurons = np.maximum(hidden(x), 0) * np.sign(output.weight[0]) / lengths
    target = Network((hidden, output))(x) / masses.sum()
    exact = np.mean(neurons**2 @ chances) - np.mean(target**2)
    resampled = neurons @ rng.multinomial(m, chances, size=4000).T / m
    errors = m * np.mean((resampled - target) ** 2, axis=0)
    assert abs(errors.mean() - exact) < 4 * errors.std() / np.sqrt(len(errors)) < exact / 10
