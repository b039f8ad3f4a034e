import math

import pytest

from proofs_checks.api.entropy import entropy_bounds
from symbolic.core.errors import InputError

CONSTANTS = ["10^7*d", "30*d", "C_A"]


@pytest.mark.parametrize(
    ("d", "talk", "own"),
    [
        (6, "0.014786", "0.29468"),
        (10, "0.10481", "0.49737"),
        (100, "0.80943", "0.92157"),
        (1000, "0.97719", "0.98972"),
    ],
)
def test_thresholds_against_kernels(d, talk, own):
    found = entropy_bounds(d, 0.1, constants=CONSTANTS[:2], digits=5).by_constant
    assert [each.beats_kernel_samples for each in found.values()] == [talk, own]


@pytest.mark.parametrize(
    ("d", "gaussian", "plain"),
    [
        (6, [-11.68, -0.64, -7.17], [-14.77, -3.72, -10.25]),
        (10, [-17.94, -1.38, -11.71], [-22.57, -6.00, -16.34]),
    ],
)
def test_thresholds_against_the_plain_bound(d, gaussian, plain):
    found = entropy_bounds(d, 0.1, constants=CONSTANTS).by_constant.values()
    assert [round(math.log10(float(each.beats_gaussian)), 2) for each in found] == gaussian
    assert [round(math.log10(float(each.beats_plain)), 2) for each in found] == plain


def test_bounds_are_equal_at_their_thresholds():
    def at(eps):
        bounds = entropy_bounds(7, eps, constants=["C_B"], digits=15)
        return bounds, bounds.by_constant["C_B"]

    _, thresholds = at(0.5)
    bounds, own = at(thresholds.beats_kernel_samples)
    assert float(own.network_samples) == pytest.approx(float(bounds.kernel_samples))
    bounds, own = at(thresholds.beats_plain)
    assert float(own.entropy) == pytest.approx(float(bounds.plain_entropy))


def test_values_far_beyond_floats_and_their_figure(tmp_path):
    bounds = entropy_bounds("10^9", "1e-3", plot=tmp_path / "bounds.svg")
    assert bounds.kernel_samples == "1.00000e+3000000000"
    assert "<svg" in (tmp_path / "bounds.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "where"),
    [
        ({"d": 5}, "d"),
        ({"d": 6.5}, "d"),
        ({"eps": 0}, "eps"),
        ({"eps": 2}, "eps"),
        ({"eps": "x"}, "eps"),
        ({"constants": ["-d"]}, "constant"),
        ({"constants": ["D_k"]}, "constant"),
        ({"constants": []}, "constants"),
    ],
)
def test_bad_input_names_its_place(arguments, where):
    with pytest.raises(InputError) as raised:
        entropy_bounds(**{"d": 6, "eps": 0.1, **arguments})
    assert raised.value.where == where
