import numpy as np
from scipy.optimize import minimize
from sklearn.datasets import load_digits

from numeric.networks import training
from numeric.networks.losses import Examples
from numeric.networks.neuron_experiment import arc_cosine_kernel, run_neuron
from numeric.networks.training import initial_network, squared_loss, train
from numeric.networks.width_experiment import noisy_digits, run_widths


def test_training_fits_a_network_that_it_can_represent():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 3))
    examples = Examples(x, initial_network(3, 2, 2, rng)(x))
    fitted = train(initial_network(3, 30, 2, rng), examples, decay=0, steps=500)
    assert squared_loss(fitted, examples) < 1e-5 * np.mean(examples.targets**2)


def test_scipys_own_limit_on_evaluations_does_not_cut_the_steps_short(monkeypatch):
    runs = []

    def with_a_low_default(*given, options, **others):
        runs.append(minimize(*given, options={"maxfun": 10} | options, **others))
        return runs[-1]

    monkeypatch.setattr(training, "minimize", with_a_low_default)
    rng = np.random.default_rng(0)
    examples = Examples(rng.normal(size=(40, 3)), rng.normal(size=(40, 2)))
    train(initial_network(3, 30, 2, rng), examples, decay=0, steps=30)
    assert runs[0].nit == 30


def test_arc_cosine_kernel_is_the_limit_of_random_features():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 3))
    features = np.maximum(x @ rng.normal(size=(3, 100_000)), 0)
    products = features[:, None] * features
    errors = products.mean(axis=2) - arc_cosine_kernel(x, x)
    assert np.all(np.abs(errors) <= 5 * products.std(axis=2) / np.sqrt(100_000) + 1e-12)


def test_exactly_the_asked_share_of_training_labels_is_wrong():
    noisy, clean = (noisy_digits(200, noise, np.random.default_rng(0)) for noise in (0.2, 0))
    assert np.any(noisy[0].targets != clean[0].targets, axis=1).sum() == 40
    np.testing.assert_array_equal(noisy[1].targets, clean[1].targets)
    assert len(noisy[1].inputs) == len(load_digits().target) - 200


def test_wide_networks_fit_the_noise_and_every_measure_is_correlated():
    calls = []
    result = run_widths(
        [2, 8, 64],
        samples=60,
        noise=0.2,
        repeats=1,
        steps=150,
        seed=0,
        progress=lambda *call: calls.append(call),
    )
    losses = result.medians("train_loss")
    assert losses[64] < 0.01 < losses[2]
    assert [abs(each.with_gap) <= 1 for each in result.correlations] == [True] * 7
    assert calls == [(1, 3), (2, 3), (3, 3)]


def test_the_kernel_falls_behind_as_the_dimension_grows():
    result = run_neuron(
        [2, 20], samples=200, width=8, repeats=1, steps=500, seed=0, progress=lambda *_: None
    )
    (easy_kernel, _), (kernel, network) = (each.medians for each in result.errors)
    assert max(easy_kernel, network) < kernel / 100
