"""What text means: lets, binders, obligations, shapes and guards."""

import pytest
import sympy as sp

from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.theory import ridge
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.core.nodes import for_sympy
from symbolic.matrices.nodes import MatrixTrace
from symbolic.matrices.spectral import SpectralTrace, TargetForm
from symbolic.meaning.reading import read_expression, read_problem, read_question
from symbolic.modelling.parameters import b, d, lam, s2

x, y = sp.symbols("x y", real=True)


def conditions(text, **options):
    return [obligation.condition for obligation in read_problem(text, **options).obligations]


@pytest.mark.parametrize("name", ["N", "S", "E", "I", "beta", "gamma", "lambda"])
def test_any_name_is_a_real_symbol(name):
    assert read_expression(name) == sp.Symbol(name, real=True)


def test_decimals_are_exact():
    assert read_expression("0.1 + 0.2 - 0.3") == 0


def test_cancelled_parts_still_have_to_be_defined():
    assert conditions("0*(1/x) == 0") == [sp.Ne(x, 0)]
    assert conditions("sqrt(x)^2 == x") == [x >= 0]
    assert conditions("exp(log(x)) == x") == [x > 0]
    assert conditions("x^2 >= 0") == []


def test_a_derivative_is_undefined_at_a_kink():
    assert sp.Ne(x, 0) in conditions("diff(abs(x), x) <= 1")
    assert (x > 0) in conditions("diff(sqrt(x), x) > 0")


def test_a_case_needs_to_be_defined_only_where_it_applies():
    (obligation,) = read_problem("cases(log(x), x > 0, 0) <= x^2").obligations
    assert obligation.given == (x > 0,)


def test_diff_acts_through_abbreviations_and_before_a_let():
    assert read_expression("diff(f, x)", let={"f": "g^2", "g": "3*x"}) == 18 * x
    assert read_expression("diff(f, x)", let={"f": "x^2", "x": "y + 1"}) == 2 * y + 2


def test_a_fixed_parameter_stays_put_in_a_derivative():
    question = read_question("diff(lam*b, b) == 0", isotropic(), let={"lam": "d*s2/b"})
    assert question.theory(question.problem.statement.left) == d * s2 / b


def test_a_let_of_zero_is_not_taken_for_positive():
    assert read_expression("sign(lam)", model=isotropic(), let={"lam": "0"}) == 0
    assert read_expression("sign(lam)", model=isotropic()) == 1


def test_a_bound_parameter_is_not_taken_for_positive():
    integral = read_expression("integrate(abs(lam), lam, -1, 1)", model=isotropic())
    assert for_sympy(integral).doit() == 1


def test_the_bound_of_a_sum_is_an_integer():
    assert [s.is_integer for s in read_problem("sum(k, k, 1, n) >= 0").symbols] == [True]
    assert [s.is_integer for s in read_problem("sum(k, k, 1, floor(t)) >= 0").symbols] == [None]


def test_deterministic_words_become_spectral_sums():
    model, g = ridge(), 1 / (EIGENVALUE + lam)
    assert read_expression("tr(Sigma*(Sigma + lam)^-1)", model=model) == SpectralTrace(
        EIGENVALUE * g, d
    )
    split = read_expression("tr(beta*beta.T*Sigma*beta*beta.T)", model=model)
    assert split == TargetForm(EIGENVALUE, d) * TargetForm(1, d)
    assert read_expression("norm(beta)^2 + tr(Sigma)", model=isotropic()) == b + d
    assert isinstance(read_expression("tr(X*X.T)", model=model), MatrixTrace)


def test_rates_move_what_is_not_the_rate_to_the_left():
    rate = read_problem("exp(x) == 1 + x + O(x^2) as x -> 0").statement
    assert (rate.left, rate.kind, rate.right) == (sp.exp(x) - 1 - x, "O", x**2)


@pytest.mark.parametrize(
    ("text", "options", "rule"),
    [
        ("a == 1", {"let": {"a": "b", "b": "a + 1"}}, "circular"),
        ("R > 0", {"let": {"lam": "kappa"}, "model": ridge()}, "circular"),
        ("R > 0", {"let": {"R": "1"}, "model": ridge()}, "already has a meaning"),
        ("R > 0", {"let": {"s2": "-1"}, "model": ridge()}, "must be finite and >= 0"),
        ("R > 0", {"let": {"d": "oo"}, "model": isotropic()}, "must be finite"),
        ("tr(X*X) > 0", {"model": ridge()}, "Cannot multiply"),
        ("tr(X + 1) > 0", {"model": ridge()}, "Cannot add"),
        ("2^Sigma > 0", {"model": ridge()}, "where a number is needed"),
        ("mean(R) > 0", {"model": ridge()}, "deterministic equivalent"),
        ("tr(A) > 0", {}, "needs a vector, a matrix"),
        ("x ~ y", {}, "needs a variable that moves"),
        ("x == o(y)", {}, "needs a variable that moves"),
        ("x + 1", {}, "needs a relation"),
        ("1/0 == 1", {}, "never has a value"),
        ("9^9^9^9 > 1", {}, "digits"),
        ("factorial(10^9) > 1", {}, "digits"),
        ("exp(10^12*log(3)) > 1", {}, "digits"),
        ("x > 0", {"assume": ["1 > 2"]}, "never hold"),
    ],
)
def test_bad_input_names_its_rule(text, options, rule):
    with pytest.raises(InputError, match=rule):
        read_problem(text, **options)


def test_lets_that_double_in_size_are_refused():
    doubling = {f"a{i + 1}": f"a{i}*(a{i} + 1)" for i in range(40)}
    with pytest.raises(InputError, match="parts"):
        read_problem("a40 > 0", let=doubling)
