import math

import numpy as np
import pytest

from numeric.fitting.laws import fit_classical_law, fit_norm_law
from symbolic.core.errors import InputError

SAMPLES, OTHER = (grid.ravel() for grid in np.meshgrid(*[np.geomspace(1e2, 1e6, 6)] * 2))
LAWS = {
    "norm": (fit_norm_law, {"A": 3, "a": 0.6, "b": -0.3}, 3 * SAMPLES**-0.6 * OTHER**0.3),
    "classical": (
        fit_classical_law,
        {"A": 40, "a": 0.5, "B": 9, "b": 0.3, "C": 0.7},
        40 * SAMPLES**-0.5 + 9 * OTHER**-0.3 + 0.7,
    ),
}


@pytest.mark.parametrize(("fit", "truth", "loss"), LAWS.values(), ids=LAWS)
def test_an_exact_law_is_recovered(fit, truth, loss):
    found = fit(loss, SAMPLES, OTHER)
    assert {name: i.value for name, i in found.parameters.items()} == pytest.approx(truth)
    assert found.separable


@pytest.mark.parametrize(("fit", "truth", "loss"), LAWS.values(), ids=LAWS)
def test_intervals_cover_the_truth_as_often_as_they_say(fit, truth, loss):
    noise = np.exp(0.02 * np.random.default_rng(0).standard_normal((100, len(loss))))
    fits = [fit(loss * factors, SAMPLES, OTHER, confidence=0.8) for factors in noise]
    for name, value in truth.items():
        # Binomial(100, 0.8) has a standard deviation of 4.
        assert 68 <= sum(found.parameters[name].contains(value) for found in fits) <= 92, name


def test_one_schedule_gives_only_a_combination():
    samples = np.geomspace(1e2, 1e6, 20)
    norm = samples**1.5 + 50
    found = fit_norm_law(samples**-0.6 * norm**0.3, samples, norm)
    (combination,) = set(found.parameters) - {"A", "a", "b"}
    assert not found.separable
    assert math.isnan(found.parameters["a"].value)
    assert found.parameters[combination].value == pytest.approx(0.6 - 1.5 * 0.3, abs=0.002)
    assert not fit_classical_law(samples**-0.5 + norm**-0.2, samples, norm).separable


def test_a_constant_size_leaves_its_exponent_unknown():
    width = np.geomspace(10, 1e4, 9)
    found = fit_classical_law(2 * width**-0.7 + 0.1, np.ones(9), width)
    assert not found.separable
    assert found.parameters["a"].high == math.inf
    assert found.parameters["b"].value == pytest.approx(0.7)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="at least 4"):
        fit_norm_law(np.ones(3), np.array([1.0, 2, 3]), np.array([3.0, 1, 2]))
