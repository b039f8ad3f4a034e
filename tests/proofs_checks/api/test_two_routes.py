"""`eval` by mpmath and by Arb. Faults are planted in this process, so no worker is used."""

import mpmath
import pytest

import phicurve
from numeric.balls.errors import Undefined
from numeric.direct import functions, models
from numeric.direct.interpreter import Valueless
from proofs_checks.claims.setup import Setup
from proofs_checks.formulas import values
from symbolic.core.errors import InputError

BOTH = ("mpmath", "arb")
LETS = {"n": 2, "lam": "1/10", "s2": 1}
SHORT = {"model": "ridge", "spectrum": [3.0, 2.0, 1.0], "target": [1.0, 0.5, 2.0], "let": LETS}
POWER_LAW = {"model": "ridge", "spectrum": "k^-1.5", "target": "1/k"}


def routes(*texts, digits=20, **setup):
    return set(next(values.certify(texts, Setup.of(setup), digits, 0))[1].values())


@pytest.mark.parametrize(
    ("texts", "setup"),
    [
        (["1/8", "0", "-oo", "exp(-10^9)", "sqrt(2)^2 - 2", "exp(pi*sqrt(163)) - 640320^3"], {}),
        (["sum(k^-1.1, k, 1, oo)", "sum(1/k!, k, 0, oo)", "integrate(exp(-x^2), x, 0, oo)"], {}),
        ([], {"model": "isotropic", "let": {"n": 3, "d": 5, "lam": 0, "b": 1, "s2": 1}}),
        ([], {"model": "entropy", "let": {"d": 6, "k": 4}}),
        ([], {**SHORT, "model": "features", "let": {**LETS, "p": 1, "lam": 0}}),
        (["diff(R, lam)", "at(R, lam, 0)", "norm(Sigma*beta)", "tr(log(Sigma + I))"], SHORT),
        (["tr(X.T*X*(X.T*X + lam)^-1)", "measured(R)", "beta.T*Sigma^-1*beta"], SHORT),
        (["R", "opnorm(Sigma)"], {**POWER_LAW, "let": {**LETS, "n": 100, "d": 10**6}}),
    ],
)
def test_both_routes_find_the_value(texts, setup):
    assert routes(*texts, **setup) == {BOTH}


def test_an_abstention_leaves_arb():
    assert routes("limit(sin(x)/x, x, 0)") == {("arb",)}


def test_mpf_carries_every_digit():
    found = phicurve.evaluate("1/3", digits=5000)
    assert found.routes == {"1/3": BOTH}
    third = found.mpf("1/3")
    assert isinstance(third, mpmath.mpf)
    with mpmath.workdps(5100):
        assert abs(3 * third - 1) < mpmath.mpf("1.1e-5000")


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def test_a_wrong_last_digit_from_arb_is_a_fault(monkeypatch):
    assert routes("log(2)", digits=10) == {BOTH}
    monkeypatch.setattr(values, "digits", lambda *_, **__: "0.6931471805")
    with pytest.raises(InputError, match="lies outside") as caught:
        routes("log(2)", digits=10)
    assert "693" not in str(caught.value)


def test_a_wrong_function_in_mpmath_is_a_fault(monkeypatch):
    monkeypatch.setitem(functions._OF_FINITE, "sin", functions._OF_FINITE["sinh"])
    with pytest.raises(InputError, match="lies outside"):
        routes("sin(1e-8)")


def test_a_wrong_fixed_point_in_mpmath_is_a_fault(monkeypatch):
    right = models.fixed_point
    monkeypatch.setattr(
        models, "fixed_point", lambda *given: right(*given) / 10**18 + right(*given)
    )
    with pytest.raises(InputError, match="lies outside"):
        routes("kappa", **SHORT)


def test_a_value_that_only_one_route_finds_is_a_fault(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(values, "digits", raising(Undefined("a pole")))
        with pytest.raises(InputError, match="Arb finds none"):
            routes("log(2)")
    monkeypatch.setitem(functions._OF_FINITE, "log", raising(Valueless("a pole")))
    with pytest.raises(InputError, match="mpmath meets a pole"):
        routes("log(2)")


def test_a_broken_assumption_is_no_fault():
    with pytest.raises(InputError, match="they break"):
        routes("tr(Sigma)", **SHORT, assume="kappa > 100")
