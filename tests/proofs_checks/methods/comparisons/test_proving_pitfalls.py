"""Each way in which a library misleads a prover, and the verdict that is given instead."""

import pytest
import sympy as sp
from flint import arb

from proofs_checks.kernel.checks import Layer, Verdict
from proofs_checks.methods.comparisons.side_conditions import proves
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.intervals import Interval, interval_of
from tests.deciding import by_layer, decided

x = sp.Symbol("x", real=True)


def checks(text, *assume):
    return by_layer(text, assume=assume)


def test_an_assumption_that_equals_and_ask_would_ignore_is_used():
    claim = "(g - 1 + sqrt(g^2 - 2*g + 1))/2 == g - 1"
    assert checks(claim, "g > 1")[Layer.SYMBOLIC].verdict is Verdict.PROVED
    witness = checks(claim, "g > 0")[Layer.PRECISION].witness
    assert 0 < sp.Rational(witness["g"]) < 1


@pytest.mark.parametrize(
    "identity",
    [
        "(7 + 5*sqrt(2))^(1/3) == 1 + sqrt(2)",
        "sqrt(x + 2*sqrt(x - 1)) == 1 + sqrt(x - 1)",
        "gamma(2*x) == 2^(2*x - 1)*gamma(x)*gamma(x + 1/2)/sqrt(pi)",
    ],
)
def test_an_identity_that_simplification_misses_is_never_refuted(identity):
    found = decided(identity, assume=["x > 1"], seconds=1)
    assert found.verdict in (Verdict.PROVED, Verdict.SUPPORTED)


def test_the_root_that_solve_drops_refutes():
    found = checks("x == 3", "sqrt(x - 2) == (x - 2)^2")
    assert found[Layer.PRECISION].witness == {"x": "2"}


@pytest.mark.parametrize("assume", [("x > 1", "x < 0"), ("x^2 + y^2 < 2*x*y",), ("exp(x) < x",)])
def test_contradictory_assumptions_prove_nothing(assume):
    with pytest.raises(InputError, match="contradict"):
        checks("x > 5", *assume)


@pytest.mark.parametrize(
    ("claim", "outside"),
    [("0*(1/x) == 0", lambda v: v == 0), ("sqrt(x)^2 == x", lambda v: v < 0)],
)
def test_a_division_or_a_root_is_not_taken_for_granted(claim, outside):
    found = decided(claim)
    assert found.verdict is Verdict.UNDECIDED
    assert outside(sp.Rational(found.undefined_at["x"]))
    assert checks(claim, "x > 0")[Layer.SYMBOLIC].verdict is Verdict.PROVED


def test_a_side_condition_must_be_defined():
    assert proves(sp.sqrt(x) + 1 > x / (1 + x**2), [x >= 0], Budget.of(5))
    assert not proves(sp.sqrt(x) + 1 > x / (1 + x**2), [], Budget.of(5))


def test_a_comparison_that_arb_cannot_tell_does_not_refute():
    assert not arb(2).log() + arb(3).log() >= arb(6).log()
    found = checks("log(2*x) + log(3) >= log(6*x)", "x > 0")
    assert found[Layer.PRECISION].verdict is Verdict.SUPPORTED


def test_a_square_of_a_range_around_zero_is_bounded():
    square = interval_of(x**2, {x: Interval(arb(-1), arb(1))})
    assert (square.low, square.high) == (0, 1)
