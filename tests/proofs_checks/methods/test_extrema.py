"""Extrema and hidden constants: verdicts, places without a value, closed forms and digits."""

import tomllib
from pathlib import Path

import pytest

from phicurve import check, derive, evaluate
from symbolic.core.errors import InputError
from tests.deciding import decided

CASES = tomllib.loads((Path(__file__).parents[2] / "cases" / "extrema.toml").read_text())["claim"]
FALSE = [case for case in CASES if case["expect"] == "refuted"]
UNKNOWN = {"declare": "f: function"}


def _setup(case):
    return {key: value for key, value in case.items() if key not in ("name", "claim", "expect")}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_cases(case):
    assert decided(case["claim"], **_setup(case)).verdict == case["expect"]


@pytest.mark.parametrize("case", FALSE, ids=lambda case: case["name"])
def test_the_provers_alone_prove_no_false_case(case):
    found = decided(case["claim"], seconds=0.4, searching=False, **_setup(case))
    assert found.verdict != "proved"


@pytest.mark.parametrize(
    ("claim", "setup"),
    [
        ("sup(f(x), x) < oo", UNKNOWN),
        ("sup(f(x), x) + 1 > sup(f(x), x)", UNKNOWN),
        ("argmin(f(x), x)^2 >= 0", UNKNOWN),
        ("sup(f(x), x, 0 < x < 1) >= f(1)", UNKNOWN),
    ],
)
def test_an_extremum_is_not_taken_for_a_real_number_that_is_attained(claim, setup):
    assert decided(claim, seconds=2, **setup).verdict == "undecided"


@pytest.mark.parametrize(
    ("claim", "setup", "place"),
    [
        ("argmin((x^2 - 1)^2, x) == 1", {}, {}),
        ("argmin(exp(x), x) < 0", {}, {}),
        ("argmin(a*x^2, x) == 0", {"assume": "a >= 0"}, {"a": "0"}),
        ("S - S == 0", {"let": {"S": "sup(x, x)"}}, {}),
        ("sup(log(x), x, x <= 1) == 0", {}, {"x": "0"}),
    ],
)
def test_places_without_a_value(claim, setup, place):
    found = decided(claim, **setup)
    assert (found.verdict, found.undefined_at) == ("undecided", place)


def test_a_rate_needs_the_closed_form_only_near_its_point():
    claim = "inf(1/(n*h) + h^2, h, h > 0) == O(n^{}) as n -> oo"
    assert [decided(claim.format(p)).verdict for p in ("(-2/3)", "-1")] == ["proved", "refuted"]


def test_a_proof_names_its_constant_and_a_refutation_its_path():
    assert "2*|sqrt(d/n)|" in decided("sqrt(d/n) + d/n == O(sqrt(d/n))", assume="1<=d<=n").detail
    path = decided("d^2/n == O(d/n)", assume="1 <= d <= n").witness
    assert path == {"d": "t + 1", "n": "t + 1"}


@pytest.mark.parametrize("rate", ["o", "Otilde"])
def test_some_rates_need_a_variable(rate):
    with pytest.raises(InputError, match="needs a variable that moves"):
        decided(f"x == {rate}(x^2)")


def test_a_rate_says_what_its_constant_may_depend_on():
    (note,) = check("d/n == O(1/n) as n -> oo").notes
    assert "may depend on d" in note


def test_derive():
    found = derive("argmin(A/eta + B*eta, eta, eta > 0)", assume=["A > 0", "B > 0"])
    assert [line.formula for line in found.results] == ["f == sqrt(A/B)"]


def test_digits_without_a_closed_form():
    # The constant of Goemans and Williamson, and the real root of x^3 + x^2 + x = 1.
    cut, root = "inf(acos(r)/pi/((1-r)/2), r, -1 <= r < 1)", "argmax(x*exp(-x)/(1+x^2), x, x > 0)"
    found = evaluate(cut, root, digits=12)
    assert [found[cut], found[root]] == ["0.878567205785", "0.543689012692"]
    assert found.routes[cut] == ("mpmath", "arb")


@pytest.mark.parametrize(
    "text",
    [
        "argmin(cos(x) + x^2/10, x)",
        "sup(log(x)*cos(x), x, x < 2)",
        "sqrt(sup(cos(x) + x*exp(x)/11 - 5, x, -1 <= x <= 1))^2",
    ],
)
def test_no_digits_where_there_is_no_value(text):
    with pytest.raises(InputError):
        evaluate(text, digits=5)


def test_a_refuted_claim_is_told_its_best_constant():
    hints = check("x*exp(-x) <= 1/3", assume="x > 0").hints
    assert "It holds with exp(-1) in place of 1/3 (proved): the best constant." in hints


@pytest.mark.parametrize(
    ("claim", "setup"),
    [
        (
            "sup(sum((-1)^i*dot(u, w), i, 1, n), w, norm(w) <= 1) == n*norm(u)",
            {"declare": "u, w: vector", "assume": "n >= 1"},
        ),
        (
            "sup(mean(dot(X, w)), w, norm(w) <= 1) == mean(norm(X))",
            {"declare": ["X: random, vector", "w: vector"], "assume": "norm(X) <= 1"},
        ),
        ("f(sup(n*x, x, 0 <= x <= 1)) == n", {"let": {"f(a)": "max(a, a + sum(a - n, k, 1, n))"}}),
        ("f(sum((-1)^k, k, 1, oo)) == 1", {"let": {"f(x)": "1"}}),
        ("at(1, x, sum((-1)^k, k, 1, oo)) == 1", {}),
        ("cases(1, sum((-1)^k, k, 1, oo) > 0, 1) == 1", {}),
        (
            "inf(mean(norm(w - X)^2), w) == 0",
            {"declare": ["X: random, vector", "w: vector"], "assume": "norm(X) <= 1"},
        ),
        ("2*S - S == oo", {"let": {"S": "sup(x, x)"}}),
        ("sup(x, x) - sum(1/k, k, 1, oo) >= 0", {}),
        ("S == O(S)", {"let": {"S": "sum(1/k, k, 1, oo)"}}),
    ],
)
def test_no_proof_moves_a_bound_name_or_cancels_an_infinity(claim, setup):
    assert decided(claim, seconds=1, searching=False, **setup).verdict == "undecided"


def test_a_name_that_counts_elsewhere_has_two_readings():
    with pytest.raises(InputError, match="whole or real"):
        decided("sum(1, k, 1, n) + sup(n*(1 - n), n) == n + 1/4")


def test_an_algebraic_witness_reads_back():
    root = {"t": decided("x < 1", assume="x^5 == x + 1").witness["x"]}
    verdicts = [decided(f"t^5 {sign} t + 1", let=root).verdict for sign in ("==", ">")]
    assert verdicts == ["proved", "refuted"]


def test_an_index_under_max_is_whole():
    claims = (rf"$\max_{{1 \le {x} \le 4}} {x} \cdot (5 - {x}) = 6$" for x in "kx")
    assert [decided(claim).verdict for claim in claims] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"$-n^2 \lesssim n$", "proved"),
        (r"$n^2 \gtrsim n$", "proved"),
        (r"$-n \gtrsim n$", "refuted"),
        (r"$-n \gtrsim n$ as n -> oo", "refuted"),
        (r"$1 \lesssim -n$", "undecided"),
        (r"$1/n^2 \gtrsim -1/n$ as n -> oo", "undecided"),
        (r"$1 - 2n \asymp -n$", "proved"),
        (r"$-n \asymp n$ as n -> oo", "undecided"),
    ],
)
def test_an_inequality_up_to_a_constant_keeps_its_signs(claim, verdict):
    assert decided(claim, assume="n >= 1").verdict == verdict
