"""A claim keeps the form and the meaning that it was written with."""

import pickle
import sys

import pytest
import sympy as sp
from flint import acb

import phicurve
from numeric.balls.digits import digits, truth
from numeric.balls.enclosure import Undefined
from symbolic.core.alarm import attempt
from symbolic.meaning.reading import read_expression, read_problem


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("sum(k*sum(cases(1, j < k, 0), j, 1, 3), k, 1, 3)", "8.000"),
        ("product(-2, k, 3, 0)", "1.000"),
        ("2^product(2*k, k, 1, 2)", "256.0"),
        ("sum((-1)^k*max(k, 2)/k^3, k, 1, oo)", "-1.822"),
        ("sum((-1)^k*sign(k - 1), k, 1, 4000)", "1.000"),
        ("1 - 2*integrate(1/x, x, 0, 1)", "-oo"),
        ("max(3, sum(1/k, k, 1, oo))", "oo"),
    ],
)
def test_a_total_has_the_value_that_was_written(text, value):
    expression = read_expression(text)
    assert digits(expression, {}, 4) == value
    assert pickle.loads(pickle.dumps(expression)) == expression


@pytest.mark.parametrize(
    "text",
    [
        "sum(k/k, k, 0, 3)",
        "product(exp(log(k)), k, 0, 3)",
        "sum(sum((j - k)/(j - k), j, 1, 2), k, 1, 2)",
        "integrate(sqrt(x)^2, x, -1, 1)",
        "sum(1/k, k, 1, oo) - sum(1/sqrt(k), k, 1, oo)",
    ],
)
def test_what_cancels_inside_a_total_still_has_no_value(text):
    with pytest.raises(Undefined):
        digits(read_expression(text), {}, 4)


def test_a_divergent_total_inside_another_does_not_lend_it_its_sign():
    with pytest.raises(Undefined):
        truth(read_problem("sum(-sum(1/j, j, 1, oo), k, 1, 2) == oo").statement, {})


def test_sympy_takes_no_factor_out_of_a_product():
    assert digits(sp.factor_terms(read_expression("product(2*k, k, 1, 3)")), {}, 2) == "48"


@pytest.mark.parametrize("assumption", ["sum(k^-a, k, 1, oo) < oo", "limit(x^a, x, oo) < oo"])
def test_an_assumption_about_a_total_reaches_the_problem(assumption):
    (kept,) = read_problem("a > 1", assume=[assumption]).assumptions
    assert kept.rhs is sp.oo


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        ("2^sum(k, k, 1, 3) == 64", [], "proved"),
        ("2^sum(k, k, 1, 3) == 65", [], "refuted"),
        ("x^(log(8)/log(2)) == x^3", ["x > 0"], "proved"),
        ("x^(log(9)/log(2)) == x^3", ["x > 0"], "refuted"),
        ("x^0.33333333333333333333 <= 1", ["0 <= x <= 1"], "proved"),
        ("x^0.33333333333333333333 < 1", ["0 <= x <= 1"], "refuted"),
        ("cases(1/x, x > 0, oo) < oo", ["x > 0"], "proved"),
        ("cases(1/x, x > 0, oo) < oo", ["x >= 0"], "refuted"),
        ("(x - 1)*oo < oo", ["x < 1"], "proved"),
        ("max(x, cases(oo, x > 0, 0)) < oo", [], "refuted"),
        ("cases(oo, x > 0, 0) + 1 > cases(oo, x > 0, 0)", [], "refuted"),
        ("x*oo <= oo", [], "undecided"),
        ("0 < x < 1 or 1 < x < 2", ["0 < x < 2", "x != 1"], "proved"),
        ("0 < x < 1 or 1 < x < 2", ["0 < x < 2"], "refuted"),
        ("x > 0 or x < -1", ["x > 0"], "proved"),
        ("1/x^2 > 0 or x == 0", [], "proved"),
        ("1/x > 0 or x < 0", [], "undecided"),
        ("x^6 == x^2 + x", ["x^5 == x + 1"], "proved"),
        ("x > 0", ["x^5 == 3*x + 1"], "refuted"),
        ("diff(x^(3/2), x) >= 0", ["x > 0"], "proved"),
        ("diff(x^(3/2), x) >= 0", ["x >= 0"], "undecided"),
        ("diff(sqrt(x)^4, x) == 2*x", ["x >= 0"], "undecided"),
        ("sum(k/k*x, k, 1, 3) == 3*x", [], "proved"),
        ("sum(k/k*x, k, 0, 3) == 3*x", [], "undecided"),
        ("1/(1/limit(1 + 1/x, x, oo)) > 0", [], "proved"),
        ("1/(1/limit(x, x, oo)) > 0", [], "undecided"),
    ],
)
def test_verdicts(claim, assume, verdict):
    assert phicurve.check(claim, assume=assume).verdict == verdict


@pytest.mark.parametrize(("last", "verdict"), [(0, "undecided"), (3, "proved")])
def test_an_inverse_that_cancels_needs_a_spectrum_without_zeros(last, verdict):
    result = phicurve.check("tr(Sigma^-1*Sigma) == d", model="ridge", spectrum=[2, 1, last])
    assert result.verdict == verdict


def _forever(*_):
    while True:
        sum(range(10))


def test_an_alarm_inside_a_callback_or_a_destructor_leaks_nothing(monkeypatch):
    leaked = []
    monkeypatch.setattr(sys, "unraisablehook", leaked.append)

    class Slow:
        def __del__(self):
            _forever()

    assert attempt(lambda: acb.integral(_forever, 0, 1), 0.01) is None
    assert attempt(lambda: [bool(Slow()), _forever()], 0.01) is None
    assert not leaked
