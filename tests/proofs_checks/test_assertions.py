"""Assertions for users' own tests."""

import re

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from phicurve import InputError, assert_holds, assert_matches
from phicurve.strategies import model_inputs, reals

FIXED_POINT = "(a + sqrt(a^2 + 4*lam))/2"


def naive(a, lam):
    return (a + np.sqrt(a * a + 4 * lam)) / 2


def test_sympy_objects_are_claims():
    x = sp.Symbol("x")
    assert_holds(sp.exp(x) >= 1 + x)
    with pytest.raises(AssertionError, match="witness     x = 0"):
        assert_holds(sp.exp(x) > 1 + x)


def test_the_sign_of_a_sympy_symbol_is_an_assumption():
    t, n = sp.Symbol("t", positive=True), sp.Symbol("n", integer=True)
    assert_holds(t + 1 / t >= 2, expect="proved")
    assert_holds(n**2 >= n, expect="proved")


def test_undecided_is_not_a_pass():
    with pytest.raises(AssertionError, match="undecided"):
        assert_holds("x/x == 1")


@pytest.mark.parametrize("seed", range(3))
def test_cancellation_is_caught_and_shrunk_to_the_worst_input(seed):
    with pytest.raises(AssertionError) as failure:
        assert_matches(naive, FIXED_POINT, domain={"a": (-10, 10), "lam": (1e-18, 1)}, seed=seed)
    lost, a, lam = re.search(r"loses (\S+) .* a=(\S+), lam=(\S+)", str(failure.value)).groups()
    assert float(lost) > 15
    assert float(a) < 0 < float(lam) < 1e-12


def test_the_same_function_passes_where_it_does_not_cancel():
    domain = {"a": (-10, 10), "lam": (1e-18, 1)}
    accuracy = assert_matches(naive, FIXED_POINT, domain=domain, assume="a > 0")
    assert accuracy.digits_lost < 1 < accuracy.examples


@pytest.mark.parametrize("wrong", [lambda x: x * (1 + 1e-9), lambda x: np.nan, lambda x: 1 // 0])
def test_a_wrong_value_a_nan_and_an_exception_all_fail(wrong):
    with pytest.raises(AssertionError, match="loses"):
        assert_matches(wrong, "x", domain={"x": (1, 2)}, examples=20)


def test_no_compared_input_is_not_a_pass():
    with pytest.raises(AssertionError, match="could be compared"):
        assert_matches(np.sqrt, "sqrt(x)", domain={"x": (-2, -1)}, examples=20)


def test_a_model_supplies_spectra():
    def trace(eigenvalues, lam, power=1):
        return np.sum(eigenvalues / (eigenvalues + lam) ** power)

    options = {"model": "ridge", "examples": 40}
    assert_matches(trace, "tr(Sigma*(Sigma + lam)^-1)", let={"d": 7}, **options)
    with pytest.raises(AssertionError, match="eigenvalues="):
        assert_matches(trace, "tr(Sigma*(Sigma + lam)^-2)", **options)


def test_a_missing_range_is_bad_input():
    with pytest.raises(InputError, match="no range for lam"):
        assert_matches(naive, FIXED_POINT, domain={"a": (0, 1)})


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.data())
def test_strategies_stay_in_their_domains(data):
    assert -3 <= data.draw(reals(-3, 1e-5)) <= 1e-5
    inputs = data.draw(model_inputs("features"))
    assert inputs["d"] == len(inputs["eigenvalues"]) == len(inputs["coefficients"])
    assert min(inputs["n"], inputs["p"], inputs["lam"], *inputs["eigenvalues"]) > 0
