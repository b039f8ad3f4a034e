"""Lets that define functions and sequences, and digamma, Phi and Otilde."""

from fractions import Fraction

import pytest

from numeric.direct.interpreter import Interpreter
from phicurve import check, evaluate
from symbolic.core.errors import InputError
from symbolic.core.nodes import for_sympy
from symbolic.meaning.reading import Context, parse_in, read_expression, read_problem


@pytest.mark.parametrize(
    ("let", "text", "value"),
    [
        ({"f(a, b)": "a - 2*b", "a": "5", "b": "1"}, "f(b, a)", -9),
        ({"g(x)": "sum(x*k, k, 1, 3)"}, "sum(g(k), k, 1, 2)", 18),
        ({"f(x)": "x + g(1)", "g(y)": "x*y", "x": "10"}, "f(2)", 12),
        ({"m": "(x + 4)/2", "f(x)": "(x - m)^2", "x": "0"}, "f(5)", 9),
        ({"p": "x^2", "f(x)": "p + 1"}, "f(3)", 10),
        ({"f(x)": "x^2"}, "f(f(3))", 81),
        ({"eta[t]": "1/t"}, "sum(eta[t + 1], t, 1, 2)", Fraction(5, 6)),
        ({"gamma(x)": "x + 1", "Phi": "2"}, "gamma(Phi)", 3),
    ],
)
def test_both_evaluators_capture_no_name(let, text, value):
    tree = parse_in(text, None, "", let)
    assert Interpreter(Context.of([tree], let=let).scope, {}).value(tree).value == value
    assert for_sympy(read_expression(text, let=let)).doit() == value


def test_diff_acts_through_a_function():
    assert str(read_expression("diff(f(2*y), y)", let={"f(x)": "x^3"})) == "24*y**2"


def test_an_argument_may_be_a_vector():
    given = {"declare": ["u: vector"], "let": {"q(w)": "dot(w, w)"}}
    assert read_problem("q(u) > 0", **given) == read_problem("dot(u, u) > 0", **given)


@pytest.mark.parametrize(
    ("let", "text", "message"),
    [
        ({"f(x)": "g(x)", "g(x)": "f(x - 1)"}, "f(1)", "circular"),
        ({"a[t]": "a[t - 1]/2"}, "a[1]", "circular"),
        ({"f(x, x)": "x"}, "1", "different name"),
        ({"f(2)": "x"}, "1", "different name"),
        ({"f(x)": "x"}, "f(1, 2)", r"defined as f\(x\)"),
        ({"f(x)": "x"}, "f + 1", r"defined as f\(x\)"),
        ({"a[t]": "t"}, "a[1/2]", "fractional index"),
    ],
)
def test_bad_definitions(let, text, message):
    with pytest.raises(InputError, match=message):
        read_expression(text, let=let)


@pytest.mark.parametrize(
    ("true", "false", "options"),
    [
        ("2*f(2*lam) >= f(lam)", "f(2*lam) >= f(lam)",
         {"model": "ridge", "let": {"f(z)": "tr(Sigma*(Sigma + z)^-1)"}}),
        ("eta[t + 1] < eta[t]", "eta[t + 1] < eta[t]/2",
         {"let": {"eta[t]": "1/sqrt(t)"}, "assume": "t >= 1"}),
        ("H(n) >= 1", "H(n) > 1", {"let": {"H(m)": "sum(1/k, k, 1, m)"}, "assume": "n >= 1"}),
        ("digamma(x) < log(x)", "digamma(x + 1) < log(x)", {"assume": "x > 0"}),
        ("Phi(x) + Phi(-x) == 1", "Phi(x) == Phi(-x)", {}),
        ("log(n)^2/n == Otilde(1/n) as n -> oo", "exp(sqrt(log(n))) == Otilde(1) as n -> oo", {}),
        ("x*log(x)^3 == Otilde(x) as x -> 0", "x^0.99 == Otilde(x) as x -> 0", {}),
    ],
)  # fmt: skip
def test_verdicts(true, false, options):
    assert [check(text, **options).verdict for text in (true, false)] == ["proved", "refuted"]


def test_a_definition_shows_in_the_conditions():
    shown = check("f(x, 1) > x", let={"f(a,b)": "a + b"}).conditions
    assert [condition.text for condition in shown] == ["f(a, b) = a + b"]


def test_known_values():
    found = evaluate("digamma(1)", "Phi(1)", digits=8)
    assert [found["digamma(1)"], found["Phi(1)"]] == ["-0.57721566", "0.84134475"]
