"""Verdicts on limits, rates, sums and integrals, and what they say when a claim is false."""

import tomllib
from pathlib import Path

import pytest
import sympy as sp

from proofs_checks.kernel.checks import Layer, Verdict
from proofs_checks.methods.totals.closed_forms import closed_form
from symbolic.asymptotics import series
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.totals import elimination
from tests.deciding import by_layer, decided

CLAIMS = tomllib.loads((Path(__file__).parents[3] / "cases/analysis.toml").read_text())["claim"]


def checks_of(claim, assume=(), integers=()):
    return by_layer(claim, assume=assume, integers=integers)


def verdict_of(claim, assume=(), integers=()):
    return decided(claim, assume=assume, integers=integers).verdict


@pytest.mark.parametrize("case", CLAIMS, ids=lambda case: case["claim"][:60])
def test_a_true_claim_is_proved_and_its_near_miss_refuted(case):
    domain = case.get("assume", ()), case.get("integers", ())
    assert verdict_of(case["claim"], *domain) is Verdict.PROVED
    false = case["slip"][1].join(case["claim"].rsplit(case["slip"][0], 1))
    assert verdict_of(false, *domain) is Verdict.REFUTED
    unsearched = decided(false, assume=domain[0], integers=domain[1], seconds=0.5, searching=False)
    assert unsearched.verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("n^a == O(n) as n -> oo", ["a <= 1 + 1/10^9"]),
        ("limit(sqrt(x^2 + a*x) - x, x, oo) == a/2 + 1/10^30", []),
        ("limit(exp(-a*t), t, oo) == 0", ["a >= 0"]),
        ("limit(x - floor(x), x, oo) == 0", []),
        ("sum(cos(k*n*pi/17)^2, k, 1, n) < n - 1/10", ["n >= 2"]),
        ("limit(a*sin(x) + b, x, oo) == b", ["a == 1"]),
        ("1/n == O(a/n) as n -> oo", []),
        ("sum(1/sqrt(k), k, 1, n) == 2*sqrt(n) + o(1) as n -> oo", []),
        ("x^2*sin(x) == O(x) as x -> oo", []),
        ("limit(sum(n/(n^2 + k^2), k, 1, oo), n, oo) == 0", []),
        ("limit(integrate(n*exp(-n*x), x, 0, 1), n, oo) == 0", []),
        ("sum(k, k, 1, n) == n*(n + 1)/2", ["n >= -5"]),
        ("integrate(x^(-a), x, 1, oo) == 1/(a - 1)", ["a > 0", "a != 1"]),
        ("integrate(1/x^2, x, -1, 1) == -2", []),
    ],
)
def test_a_formal_manipulation_that_fails_is_refuted(claim, assume):
    assert verdict_of(claim, assume) is Verdict.REFUTED


@pytest.mark.parametrize(
    ("claim", "assume", "place"),
    [
        ("integrate(1/x, x, -1, 1) == 0", [], {}),
        ("limit(log(x - 5)*x, x, 0) == 0", [], {}),
        ("limit(sqrt(a - x)^2, x, 0) == a", ["a >= 0"], {"a": "0"}),
    ],
)
def test_a_claim_without_a_value_is_undecided(claim, assume, place):
    checks = checks_of(claim, assume)
    assert {check.verdict for check in checks.values()} == {Verdict.UNDECIDED}
    assert checks[Layer.SYMBOLIC].undefined_at == place


def test_a_refutation_says_what_the_limit_is_and_where_the_claim_holds():
    check = checks_of("limit(abs(g - 1 + x), x, 0) == g - 1", ["0 < g", "g != 1"])[Layer.SYMBOLIC]
    g = sp.Rational(check.witness["g"])
    assert g < 1
    assert sp.Rational(check.left) == 1 - g
    assert check.hints == ("It holds for g > 1.",)


def test_contradictory_assumptions_are_bad_input():
    with pytest.raises(InputError):
        checks_of("limit(a/x, x, oo) == 1", ["a > 2", "a < 1"])


def test_assumptions_that_fail_near_the_limit_prove_nothing():
    assert verdict_of("n == O(1) as n -> oo", ["n < 10"]) is Verdict.UNDECIDED


def test_values_alone_support_but_never_prove_or_refute():
    total = "sum(k^-2*(1 - k^-2)^t, k, 2, oo)"
    assert verdict_of(f"{total} ~ sqrt(pi/t)/2 as t -> oo") is Verdict.SUPPORTED
    assert verdict_of(f"{total} ~ sqrt(pi/t) as t -> oo") is Verdict.UNDECIDED


@pytest.mark.parametrize(
    "claim",
    [
        "limit(tan(x)/x, x, oo) == 0",
        "limit(sin(x)^(2*x), x, oo) == 0",
        "sin(x) + 1/x ~ sin(x) as x -> oo",
        "floor(x) + 1 - x == Theta(1) as x -> oo",
        "2^floor(log(n)/log(2)) ~ n as n -> oo",
    ],
)
def test_values_that_miss_the_spikes_of_an_oscillation_support_nothing(claim):
    assert verdict_of(claim) in {Verdict.UNDECIDED, Verdict.REFUTED}


def test_a_total_typed_twice_is_one_quantity():
    total = "sum(1/(k^a + 1), k, 1, oo)"
    assert verdict_of(f"{total}^2 + 1 >= 2*{total}", ["a > 1"]) is Verdict.PROVED


def test_a_wrong_expansion_is_caught_by_the_enclosures(monkeypatch):
    exp = series.SeriesAlgebra.exp
    monkeypatch.setattr(series.SeriesAlgebra, "exp", lambda *args: exp(*args).times(sp.S(2)))
    assert verdict_of("limit((1 + 1/n)^n, n, oo) == 2*exp(1)") is Verdict.UNDECIDED
    assert verdict_of("limit((1 + 1/n)^n, n, oo) == exp(1)") is Verdict.UNDECIDED


def test_a_wrong_closed_form_refutes_nothing(monkeypatch):
    monkeypatch.setattr(elimination, "closed_integral", lambda *_: sp.S(7))
    assert verdict_of("integrate(exp(-x), x, 0, oo) == 1") is Verdict.UNDECIDED


def test_a_closed_form_covers_every_case():
    t, a = sp.symbols("t a", real=True)
    value, _ = closed_form(sp.Limit(sp.tanh(a * t), t, sp.oo), [], Budget.of(30))
    assert [value.subs(a, at) for at in (-2, 0, 3)] == [-1, 0, 1]
    assert closed_form(sp.Integral(t**t, (t, 0, 1)), [], Budget.of(2)) is None
