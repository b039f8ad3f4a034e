"""Enclosures, certified digits and exact ties."""

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from numeric.balls.digits import Uncertified, digits, truth
from numeric.balls.enclosure import Divergent, Undefined, Unsupported, enclose
from symbolic.core.errors import InputError
from symbolic.meaning.reading import read_expression

x = sp.Symbol("x", real=True)
THIRD = {x: sp.Rational(1, 3)}
FUNCTIONS = [
    *(f(x) for f in (sp.exp, sp.log, sp.sqrt, sp.Abs, sp.sign, sp.floor, sp.ceiling)),
    *(f(x) for f in (sp.sin, sp.cos, sp.tan, sp.atan, sp.sinh, sp.cosh, sp.tanh)),
    *(f(x) for f in (sp.erf, sp.erfc, sp.gamma, sp.factorial, sp.loggamma, sp.harmonic)),
    *(sp.asin(x / 4), sp.acos(x / 4), sp.polygamma(2, x), sp.zeta(x + 1), sp.zeta(3, x)),
    *(sp.binomial(7, x), sp.Max(x, 1), sp.Min(x, 1), x**x, x**-2, (x - 1) ** 2, (x - 1) ** 3),
    sp.Piecewise((x**2, x < 1), (1 / x, True)),
]


def constant(text):
    return read_expression(text)


@pytest.mark.parametrize("function", FUNCTIONS, ids=str)
def test_a_function_agrees_with_mpmath(function):
    value = sp.Rational(7, 5)
    with mpmath.workdps(60):
        expected = mpmath.mpf(function.subs(x, value).evalf(60))
        assert abs(mpmath.mpf(digits(function, {x: value}, 40)) / expected - 1) < 1e-39


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(FUNCTIONS),
    st.integers(-256, 256),
    st.integers(1, 128),
    st.fractions(-1, 1, max_denominator=50),
)
def test_a_wide_ball_holds_the_value_at_each_of_its_points(function, middle, radius, offset):
    inside = (middle + radius * sp.Rational(offset)) / 64
    try:
        wide = enclose(function, {x: arb(middle / 64, radius / 64)}, bits=53)
    except Undefined:
        with pytest.raises(Undefined):
            enclose(function, {x: inside}, bits=200)
        return
    if wide.is_finite():
        assert wide.overlaps(enclose(function, {x: inside}, bits=200))


def test_derivatives_of_zeta():
    with mpmath.workdps(40):
        expected = mpmath.nstr(mpmath.zeta(mpmath.mpf(7) / 3, 1, 2), 25, strip_zeros=False)
    assert digits(sp.zeta(x + 2).diff(x, 2), THIRD, 25) == expected


@pytest.mark.parametrize(
    "expression", [1 / (3 * x - 1), sp.log(x - 1), sp.gamma(3 * x - 2), (-x) ** x]
)
def test_no_value_is_reported(expression):
    with pytest.raises(Undefined):
        enclose(expression, THIRD, bits=64)


def test_a_bounded_function_does_not_hide_an_undefined_argument():
    assert not enclose(sp.sin(sp.log(x)), {x: arb(0, 1)}, bits=64).is_finite()


def test_rules_add_kinds_of_nodes():
    twice = sp.Function("twice")
    with pytest.raises(Unsupported):
        enclose(twice(x), THIRD, bits=64)
    rules = {twice: lambda node, of: 2 * of(node.args[0])}
    assert digits(twice(x), THIRD, 3, rules=rules) == "0.667"


@pytest.mark.parametrize(
    ("expression", "count", "expected"),
    [
        (3 * x / 8, 2, "0.12"),
        (9 * x / 8, 2, "0.38"),
        (1 - x / 10**9, 3, "1.00"),
        (sp.floor(3 * x), 2, "1.0"),
        (sp.sqrt(3 * x - 1), 5, "0"),
        (sp.log(12 * x) - 2 * sp.log(2), 5, "0"),
        (sp.sqrt(6 * x) * sp.sqrt(9 * x) - sp.sqrt(6), 5, "0"),
        (sp.log(1 + sp.exp(-3000 * x)), 4, "5.076e-435"),
        (-(10**30) * x, 3, "-3.33e+29"),
    ],
)
def test_digits_are_correctly_rounded(expression, count, expected):
    assert digits(expression, THIRD, count) == expected


def test_a_zero_that_cannot_be_shown_is_not_printed():
    machin = 4 * sp.atan(sp.Rational(1, 5)) - sp.atan(sp.Rational(1, 239)) - sp.pi / 4
    with pytest.raises(Uncertified):
        digits(machin, {}, 10)
    assert truth(sp.Eq(machin, 0, evaluate=False), {}) is None


def test_an_absurd_number_of_digits_is_refused():
    with pytest.raises(InputError):
        digits(x, THIRD, 10**9)


def test_radicals_are_compared_exactly():
    left, right, point = sp.sqrt(3 + 2 * sp.sqrt(x)), 1 + sp.sqrt(x), {x: sp.Integer(2)}
    assert truth(sp.Eq(left, right), point) is True
    assert truth(left > right, point) is False
    assert truth(sp.Eq(left, right + sp.Rational(1, 10**300)), point) is False


@pytest.mark.parametrize(
    ("total", "value"),
    [
        ("sum(1/sqrt(k), k, 1, 10^9)", "zeta(1/2) + 2*10^4.5 + 10^-4.5/2 - 10^-13.5/24"),
        ("sum((-1)^k/sqrt(k), k, 1, oo)", "(sqrt(2) - 1)*zeta(1/2)"),
        ("sum((-1)^k*k, k, 1, 10^6 + 1)", "-500001"),
        ("sum(k*0.999^k, k, 1, oo)", "999000"),
        ("sum(3^k/factorial(k), k, 0, oo)", "exp(3)"),
        ("sum(log(k)/k^2, k, 1, oo)", "-at(diff(zeta(s), s), s, 2)"),
        ("sum(exp(-k^2/10^4), k, -oo, oo)", "100*sqrt(pi)"),
        ("sum(min(1, 10^4/k^2), k, 1, oo)", "100 + 10^4*(pi^2/6 - sum(1/k^2, k, 1, 100))"),
        ("product(1 - 1/(4*k^2), k, 1, oo)", "2/pi"),
        ("integrate(sqrt(8 - (x - 3)^2)/x, x, 3 - sqrt(8), 3 + sqrt(8))", "2*pi"),
        ("integrate(1/(1 + x^1.01), x, 0, oo)", "pi/1.01/sin(pi/1.01)"),
        ("integrate(exp(-(x - 1000)^2), x, -oo, oo)", "sqrt(pi)"),
        ("integrate(log(x)^2/sqrt(x), x, 0, 1)", "16"),
        ("integrate(1/sqrt(abs(x)), x, 1, -1)", "-4"),
        ("integrate(x/(exp(x) - 1), x, 0, oo)", "pi^2/6"),
        ("integrate(abs(sin(x)), x, 0, 5)", "3 + cos(5)"),
        ("integrate(erfc(x), x, 0, oo)", "1/sqrt(pi)"),
        ("integrate(integrate(exp(x + y), y, 0, x), x, 0, 1)", "(exp(1) - 1)^2/2"),
    ],
)
def test_totals_are_enclosed_tightly(total, value):
    ball = enclose(constant(total), {}, bits=64)
    with ctx.workprec(200):
        assert ball.overlaps(enclose(constant(value), {}, bits=200))
    assert ball.rel_accuracy_bits() > 45


@pytest.mark.parametrize(
    ("total", "sign"),
    [
        ("sum(1/(k*log(k)), k, 2, oo)", 1),
        ("sum(-1/sqrt(k), k, 1, oo)", -1),
        ("sum((-1)^k, k, 0, oo)", 0),
        ("integrate(1/x^2, x, -1, 1)", 1),
        ("integrate(1/x, x, -1, 1)", 0),
    ],
)
def test_divergence_is_detected(total, sign):
    with pytest.raises(Divergent) as caught:
        enclose(constant(total), {}, bits=64)
    assert caught.value.sign == sign


def test_a_vanishingly_small_argument_does_not_abort_flint():
    x = sp.Symbol("x")
    tiny = sp.exp(-sp.exp(x))
    assert truth(sp.Eq(sp.ceiling(tiny, evaluate=False), 1, evaluate=False), {x: sp.Integer(100)})
