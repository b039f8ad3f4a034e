import pytest
import sympy as sp

from proofs_checks.models.ridge.theory import ridge
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace, TargetForm
from symbolic.meaning.reading import read_expression
from symbolic.printing.from_sympy import expression_text

x, y, k, lam, n, d = sp.symbols("x y k lam n d", real=True)
INDEX = sp.Dummy("k", integer=True)
KAPPA = EffectiveRidge(lam, n, sp.oo, d)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (1 - x / 2, "1 - x/2"),
        (-3 * x / (4 * sp.sqrt(y)), "-3*x/(4*sqrt(y))"),
        (x**-y, "x^(-y)"),
        (sp.Float(0.1) * sp.E, "0.1*exp(1)"),
        (~((x > 0) & sp.Ne(y, 1)), "y == 1 or x <= 0"),
        (sp.Piecewise((x, x > 0), (0, True)), "cases(x, x > 0, 0)"),
        (sp.Sum(INDEX * x, (INDEX, 1, n)), "sum(k*x, k, 1, n)"),
        (sp.Sum(INDEX * k, (INDEX, 1, n)), "sum(k_1*k, k_1, 1, n)"),
        (sp.Integral(x * y, (x, 0, y), (y, 0, 1)), "integrate(integrate(x*y, x, 0, y), y, 0, 1)"),
        (sp.Limit(1 / x, x, 0, "-"), "limit(-1/x, x, 0)"),
        (sp.Limit(1 / x, x, sp.oo), "limit(1/x, x, oo)"),
        (sp.zeta(x).diff(x).subs(x, 2), "at(diff(zeta(x), x), x, 2)"),
        (
            SpectralTrace(EIGENVALUE**2 / (EIGENVALUE + KAPPA) ** 2, d),
            "tr(Sigma^2*(Sigma + kappa)^-2)",
        ),
        (TargetForm(1 / (EIGENVALUE + lam), d), "dot(beta, (Sigma + lam)^-1*beta)"),
        (
            KAPPA.subs(lam, 2 * n).subs(n, n + 1),
            "at(at(at(kappa, lam, lam_1), n, n + 1), lam_1, 2*n + 2)",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sympy_forms(expression, text):
    assert expression_text(expression) == text


@pytest.mark.parametrize(
    "function",
    [sp.cot, sp.sech, sp.asinh, sp.atanh, sp.loggamma, sp.frac, sp.Heaviside, sp.digamma],
)
def test_other_functions_keep_their_value(function):
    point = {x: sp.Rational(3, 7)}
    read_back = read_expression(expression_text(function(x))).doit()
    assert abs(sp.N(read_back.subs(point) - function(x).subs(point), 30)) < 1e-25


@pytest.mark.parametrize(
    "text",
    [
        "at(diff(R, lam), lam, 2*n) + measured(N)",
        "mean(tr(X.T*X*(X.T*X + lam)^-2)) + opnorm(X.T*X/n - Sigma)",
        "dot(beta, X.T*X*Sigma*beta) + tr(log(X.T*X + lam))",
    ],
)
def test_a_models_expressions_read_back(text):
    expression = read_expression(text, model=ridge())
    assert read_expression(expression_text(expression, model=ridge()), model=ridge()) == expression


def test_parts_and_matrices_can_be_named():
    form = TargetForm(EIGENVALUE * KAPPA, d)
    text = expression_text(form, named={KAPPA: "nu"}, covariance="Lambda", target="theta")
    assert text == "dot(theta, nu*Lambda*theta)"


@pytest.mark.parametrize(
    "expression",
    [
        *(sp.I, sp.zoo, sp.nan, sp.besselj(0, x), sp.Function("f")(x), sp.Symbol("pi")),
        *(sp.Symbol("a+b"), sp.Integral(x, x), sp.Limit(1 / x, x, 0, "+-"), sp.Order(x)),
    ],
    ids=str,
)
def test_what_the_language_cannot_say_is_refused(expression):
    with pytest.raises(InputError):
        expression_text(expression)
