"""Inputs on which sympy, mpmath or a careless use of Arb gives a wrong answer."""

import pytest
import sympy as sp
from flint import arb

from numeric.balls.digits import digits, truth
from numeric.balls.enclosure import enclose
from proofs_checks.kernel.checks import Verdict
from symbolic.meaning.reading import read_expression
from tests.deciding import decided

x = sp.Symbol("x", real=True)
TWO_MODES = "limit((a*exp(-a*x) + b*exp(-b*x))*exp(b*x), x, oo)"
KAPPA = "limit((lam + g - 1 + sqrt((lam + g - 1)^2 + 4*lam))/2, lam, 0)"
ROOTS = "integrate(sqrt(2 - x)*sqrt(1/(2 - x)), x, 0, 1)"


@pytest.mark.parametrize(
    ("claim", "assume", "expected"),
    [
        # sympy's limit is oo whatever the sign of a - b.
        (f"{TWO_MODES} == oo", ["a > 0", "b > 0"], Verdict.REFUTED),
        (f"{TWO_MODES} == oo", ["0 < a < b"], Verdict.PROVED),
        (f"{TWO_MODES} == b", ["0 < b < a"], Verdict.PROVED),
        # sympy's limit ignores g > 1.
        (f"{KAPPA} == g - 1", ["g > 1"], Verdict.PROVED),
        (f"{KAPPA} == g - 1", ["g > 0"], Verdict.REFUTED),
        # sympy integrates this to -1.
        (f"{ROOTS} == 1", [], Verdict.PROVED),
        (f"{ROOTS} == -1", [], Verdict.REFUTED),
        # sympy takes O(x - y) for O(x + y).
        ("x + y == O(x - y) as x -> y", ["y > 0"], Verdict.REFUTED),
        ("x^2 - y^2 == O(x - y) as x -> y", ["y > 0"], Verdict.PROVED),
    ],
)
def test_limits_integrals_and_rates(claim, assume, expected):
    assert decided(claim, assume=assume).verdict is expected


def test_a_sum_that_looks_constant_at_first():
    """nsum gives 148.9."""
    total = read_expression("sum(1/(1 + k^2/10^6), k, 1, oo)")
    assert digits(total, {}, 30) == digits((1000 * sp.pi * sp.coth(1000 * sp.pi) - 1) / 2, {}, 30)


def test_a_sum_with_a_slow_tail():
    """nsum gives 4.53."""
    total = read_expression("sum(k^-1.1, k, 1, oo)")
    assert digits(total, {}, 30) == digits(sp.zeta(sp.Rational(11, 10)), {}, 30)


def test_hurwitz_zeta_has_relative_accuracy_for_large_s():
    total = read_expression("sum(k^-200.5, k, 1000, oo)")
    assert digits(sp.zeta(x, 1000), {x: sp.Rational(401, 2)}, 30) == digits(total, {}, 30)


def test_a_comparison_of_balls_that_cannot_tell_is_not_false():
    assert truth(x > 0, {x: arb(0, 1)}) is None
    assert truth(x > 2, {x: arb(0, 1)}) is False


def test_the_square_of_a_ball_around_zero():
    square = enclose(x**2, {x: arb(0, 1)}, bits=53)
    assert square >= 0
    assert square < 1.001


@pytest.mark.parametrize(("x", "verdict"), [("1/2", "proved"), ("1", "undecided")])
def test_a_series_has_no_derivative_at_the_edge_of_where_it_converges(x, verdict):
    claim = "diff(sum(x^k/k^3, k, 1, oo), x) > 0"
    assert decided(claim, let={"x": x}, searching=False).verdict == verdict
