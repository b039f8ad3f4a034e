from fractions import Fraction

import mpmath
import pytest

from numeric.direct.interpreter import Interpreter, Valueless
from symbolic.core.errors import OutOfReach
from symbolic.language.parser import parse
from symbolic.meaning.scope import Scope


def interpreter(let=None, seconds=2, **values):
    scope = Scope(definitions={name: parse(text) for name, text in (let or {}).items()})
    return Interpreter(scope, {name: parse(text) for name, text in values.items()}, seconds=seconds)


EXACT = {
    "sum(k*sum(cases(1, j < k, 0), j, 1, 3), k, 1, 3)": "8",
    "0^0 + sum(1/0, k, 1, 0) + product(0, k, 3, 1)": "2",
    "binomial(-2, 3) + binomial(2, 3) + binomial(-1, -1) + binomial(1/2, 2)": "-33/8",
    "(4/9)^(-3/2) + 1/oo + exp(-oo) + floor(-pi) + ceil(exp(-1000))": "3/8",
    "at(cases(1/x, x != 0, 7), x, 0) + min(oo, 2)": "9",
    "sum(binomial(40, k)/2^40, k, 0, oo)": "1",
    "sum(cases(1, k == 1000, 0), k, 1, oo)": "1",
    "sum(cases(1, (k - 700)^2 < 9, 0), k, 1, oo)": "5",
}
# Each closed form is evaluated by mpmath's own functions, with no sum or quadrature.
CLOSED = {
    "sum(1/k^2, k, 1, oo)": lambda m: m.pi**2 / 6,
    "sum(k^-1.1, k, 1, oo)": lambda m: m.zeta(m.mpf("1.1")),
    "sum(1/(1 + k^2/10^6), k, 1, oo)": lambda m: (1000 * m.pi * m.coth(1000 * m.pi) - 1) / 2,
    "sum((-1)^k*max(k, 2)/k^3, k, 1, oo)": lambda m: -1 - m.pi**2 / 12,
    "sum((-1)^k/(2*k + 1), k, 0, oo)": lambda m: m.pi / 4,
    "sum((-30)^k/k!, k, 0, oo)": lambda m: m.exp(-30),
    "sum(sin(k)/2^k, k, 1, oo)": lambda m: 2 * m.sin(1) / (5 - 4 * m.cos(1)),
    "sum(0.999^k, k, 0, oo)": lambda m: 1000,
    "sum(2^-abs(k), k, -oo, oo)": lambda m: 3,
    "sum(2^-k + exp(-1000*(k - 300)^2), k, 1, oo)": lambda m: 2 + 2 * m.exp(-1000),
    "sum(1/k, k, 1, 10^9)": lambda m: m.harmonic(10**9),
    "sum(log(k)/k^2, k, 1, oo)": lambda m: -m.zeta(2, 1, 1),
    "product(1 + 1/k^2, k, 1, oo)": lambda m: m.sinh(m.pi) / m.pi,
    "integrate(exp(-x^2), x, -oo, oo)": lambda m: m.sqrt(m.pi),
    "integrate(exp(-(x - 50)^2), x, -oo, oo)": lambda m: m.sqrt(m.pi),
    "integrate(1/sqrt(1 - x^2), x, -1, 1)": lambda m: m.pi,
    "integrate(log(x), x, 1, 0)": lambda m: 1,
    "integrate(x^3/(exp(x) - 1), x, 0, oo)": lambda m: m.pi**4 / 15,
    "integrate(exp(-x)*sin(x), x, 0, oo)": lambda m: 0.5,
    "integrate(abs(x^2 - 2), x, 0, 2)": lambda m: (8 * m.sqrt(2) - 4) / 3,
    "integrate(floor(x), x, 0, 3.5)": lambda m: 4.5,
    "integrate(abs(sin(x)), x, 0, 2*pi)": lambda m: 4,
    "integrate(cases(1, x^2 - 0.6*x + 0.089999 < 0, 0), x, 0, 1)": lambda m: m.mpf("0.002"),
    "integrate(sin(x)/x, x, -1, 1)": lambda m: 2 * m.si(1),
    "at(diff(zeta(s), s), s, 2)": lambda m: m.zeta(2, 1, 1),
    "at(diff(atan(x)*abs(x + 1), x, 2), x, 0)": lambda m: 2,
    "1 - tanh(100)": lambda m: 2 / (m.exp(200) + 1),
    "gamma(-1/3)*erfc(9)*asin(1/3)": lambda m: (
        m.gamma(m.mpf(-1) / 3) * m.erfc(9) * m.asin(m.mpf(1) / 3)
    ),
}


@pytest.mark.parametrize("text", EXACT)
def test_exact_values(text):
    assert interpreter().value(parse(text)) == (Fraction(EXACT[text]), 0)


@pytest.mark.parametrize("text", CLOSED)
def test_the_error_is_small_and_covers_the_truth(text):
    value, error = interpreter().value(parse(text))
    context = mpmath.MPContext()
    context.dps = 400
    truth = CLOSED[text](context)
    assert abs(context.mpf(value) - truth) <= error <= abs(truth) * 1e-29


@pytest.mark.parametrize(
    "text",
    [
        *("sum(k/k, k, 0, 3)", "0*(1/0)", "oo - oo", "0*oo", "(-8)^(1/3)", "log(0)", "gamma(-2)"),
        *("sum(1, k, 1, 5/2)", "cases(1, 1 < 0)", "binomial(-1, 1/2)", "zeta(1)", "asin(pi)"),
        *("sum(2^-k/(k - 300), k, 1, oo)", "integrate(sqrt(x), x, -1, 1)"),
    ],
)
def test_no_value(text):
    with pytest.raises(Valueless):
        interpreter().value(parse(text))


@pytest.mark.parametrize(
    "text",
    [
        *("floor(sqrt(2)^2)", "1/sin(pi)", "limit(x, x, 0)", "at(diff(abs(x), x), x, 0)"),
        *("sum(1/k, k, 1, oo)", "sum((-1)^k, k, 0, oo)", "sum((-1)^k*(1 + 1/k), k, 1, oo)"),
        *("sum(2^-k + 1e-60/k, k, 1, oo)", "sum(2^-k/(k - 10^9), k, 1, oo)"),
        *("sum(cos(2*pi*k)*0.999^k, k, 1, oo)", "sum(sin(k), k, 1, 10^9)", "9^9^9^9^9"),
        *("integrate(1/x, x, -1, 2)", "integrate(1/(x^2 - 2), x, 0, 2)"),
        *("integrate(sin(x), x, 0, oo)", "at(diff(x*exp(-10^100*x^2), x), x, 0)"),
    ],
)
def test_it_abstains(text):
    with pytest.raises(OutOfReach):
        interpreter(seconds=0.3).value(parse(text))


def test_binders_act_before_lets():
    at_three = interpreter({"f": "x^2", "x": "3"})
    assert at_three.value(parse("f + at(f, x, 1) + sum(f, x, 1, 2)")).value == 15
    assert at_three.holds(parse("5.999 < diff(f, x) < 6.001"))


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("x == 0 or 1/x > 1", True),
        ("1/x > 1 or x == 0", True),
        ("x < 1 < oo and oo == oo", True),
        ("r^2 == 2", None),
        ("r^2 == 2 and x > 0", False),
        ("r^2 == 2 + 1e-40", False),
        ("sqrt(x) == 0 or 1/x > 1", None),
        ("n ~ n + 1 as n -> oo", None),
    ],
)
def test_truth(text, truth):
    assert interpreter(x="0", r="sqrt(2)").holds(parse(text)) is truth


@pytest.mark.parametrize("text", ["x > 0 and 1/x > 1", "x > 0 or 1/x > 1"])
def test_a_condition_without_a_value(text):
    with pytest.raises(Valueless):
        interpreter(x="0").holds(parse(text))


def test_the_global_precision_plays_no_part():
    tree = parse("integrate(gamma(x), x, 1, 2)")
    usual = interpreter().value(tree)
    with mpmath.workprec(5):
        assert interpreter().value(tree) == usual
