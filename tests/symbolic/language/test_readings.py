"""Readings that decide a verdict: cancelled series, derivatives of totals, one-sided rates."""

import pytest
import sympy as sp

from phicurve import check
from proofs_checks.kernel.checks import Verdict
from symbolic.core.errors import InputError
from symbolic.core.nodes import for_sympy
from symbolic.language.parser import parse
from symbolic.meaning.cautions import cautions
from symbolic.meaning.reading import read_expression
from symbolic.meaning.scope import Scope
from symbolic.printing.from_sympy import expression_text
from symbolic.printing.latex import to_latex


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("S - S == 0", "sum(k, k, 1, oo)"),
        ("S/S == 1", "integrate(1/x, x, 0, 1)"),
        ("0*S == 0", "limit(sin(x), x, oo)"),
        ("S + 1 == S + O(1) as n -> oo", "sum(k*n, k, 1, oo)"),
        ("S - limit(2*x, x, oo) == 0", "limit(x, x, oo)"),
        ("S/limit(x^2, x, oo) == 1", "limit(x, x, oo)"),
        ("S*limit(1/x, x, oo) == 0", "limit(x, x, oo)"),
        ("limit(1 + 1/x, x, oo)^S == 1", "limit(x, x, oo)"),
        ("diff(S, x) == 1", "sum(k + x/2^k, k, 1, oo)"),
    ],
)
def test_what_has_no_finite_value_does_not_cancel(claim, value):
    assert check(claim, let={"S": value}, effort="quick").verdict is Verdict.UNDECIDED


def test_a_parameter_that_is_zero_does_not_hide_an_infinity():
    assert check("a*limit(x, x, oo) == 0", assume="a == 0").verdict is Verdict.UNDECIDED


def test_one_over_infinity_is_zero_itself():
    assert check("sign(1/limit(x, x, oo)) == 0").verdict is Verdict.PROVED


def test_what_converges_cancels():
    assert check("S - S == 0", let={"S": "sum(1/k^2, k, 1, oo)"}).verdict is Verdict.PROVED
    assert read_expression("S - S", let={"S": "sum(1/k, k, 1, n)"}) == 0


@pytest.mark.parametrize(
    ("total", "assume", "slope"),
    [
        ("integrate(a^3*exp(-a^2*x), x, 0, oo)", "a == 0", 1),
        ("integrate(sign(x - a), x, 0, 1)", "0 < a < 1", -2),
    ],
)
def test_a_derivative_that_may_not_go_under_the_integral(total, assume, slope):
    assert check(f"diff({total}, a) == 0", assume=assume, expect="refuted").as_expected
    assert check(f"diff({total}, a) == {slope}", assume=assume).verdict is Verdict.PROVED


def test_convex_terms_are_differentiated_one_by_one():
    assert not read_expression("diff(sum(1/(1 + t*k^2), k, 1, oo), t)").has(sp.Limit)


def test_the_derivative_of_a_power_has_a_value_at_zero():
    result = check("diff(x^n, x) == n*x^(n - 1)", assume="n >= 1", integers="n")
    assert result.verdict is Verdict.PROVED


def test_a_far_shift_of_zeta_is_not_a_large_number():
    assert read_expression("zeta(1/2, 10^9 + 1)").func is sp.zeta


def test_one_alternative_of_an_assumption_may_be_undefined():
    assert check("x != 0", assume="x == 0 or 1/x > 1").witness == {"x": "0"}
    assert check("x < 1", assume="x == 0 or 1/x > 1").verdict is Verdict.PROVED


def test_infinity_has_no_zeroth_power():
    with pytest.raises(InputError, match="no value"):
        read_expression("at((1 + x)^(1/log(x)), x, oo)")


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("1/(n + 1) >= 1/n - O(1/n^2)", "1/(n + 1) >= 1/n - O(1/n^3)"),
        ("2/n >= (1 - o(1))/n", "1/(2*n) >= (1 - o(1))/n"),
        ("1 - 2/n <= 1 - Omega(1/n)", "1 + 2/n <= 1 - Omega(1/n)"),
        ("1 - 2/n == 1 - Theta(1/n)", "1 + 2/n == 1 - Theta(1/n)"),
        ("1/n^3 == O(1/n^2) == o(1/n)", "1/n^3 == O(1/n) == o(1/n)"),
        ("1/n^3 == o(1/n) == o(2/n)", "1/n^3 == o(1/n) == O(1/n^2)"),
        ("1 == 1 + O(1/n^2) == 1 + O(1/n)", "1 == 1 + O(1/n) == 1 + 1/n + O(1/n^2)"),
    ],
)
def test_one_sided_and_chained_rates(true, false):
    assert check(f"{true} as n -> oo").verdict is Verdict.PROVED
    assert check(f"{false} as n -> oo", expect="refuted").as_expected


@pytest.mark.parametrize(
    ("claim", "assumed", "words"),
    [
        ("x < e", [], "Euler"),
        ("gamma(1 + gamma) > 0", [], "is the function"),
        ("limit(abs(x)/x, x, 0) == 1", [], "from the right"),
        ("diff(y, x) == 0", ["y == x^2"], "ties y"),
        ("e*gamma(x) > limit(y/n, n, oo)", ["e > 0", "y == x^2"], None),
    ],
)
def test_a_surprising_reading_gets_a_note(claim, assumed, words):
    notes = list(cautions([parse(claim)], [parse(text) for text in assumed], Scope()))
    assert [words in note for note in notes] == ([True] if words else [])


def test_a_name_of_several_letters_is_set_apart():
    assert to_latex(parse("4*x*lam*y")) == r"4 x \, \mathit{lam} \, y"


@pytest.mark.parametrize("function", [sp.erfi, sp.Si, sp.Shi, sp.fresnels, sp.fresnelc])
def test_a_special_function_is_said_as_its_integral(function):
    value = function(sp.Rational(1, 2))
    assert float(for_sympy(read_expression(expression_text(value)))) == pytest.approx(float(value))
