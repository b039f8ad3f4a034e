import pytest

from proofs_checks.engine.driver import solve
from proofs_checks.kernel.checks import Verdict
from proofs_checks.kernel.evidence import Proof
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.integers.methods import certificates
from symbolic.core.budget import Budget
from symbolic.meaning.reading import read_problem
from tests.deciding import decided


def about_entropy(text, *assume):
    return decided(text, model="entropy", assume=assume, seconds=60)


def about_n(text, *assume):
    return decided(text, assume=assume, integers=["n"])


def by_certificates(text, *assume):
    """What this method alone finds."""
    problem, budget = read_problem(text, assume=assume, integers=["n"]), Budget.of(30)
    return list(certificates(Inquiry(problem=problem, budget=budget, solve=solve), budget))


@pytest.mark.parametrize(
    "claim",
    [
        ("C_B < 128/3*log(2)*d",),
        ("C_B < C_A",),
        ("C_B != C_A",),
        ("C_B <= factorial(d)",),
        ("C_B <= 30*d + log(d + 10^6)",),
        ("C_B <= 29.574*d", "d <= 50000"),
        ("C_B <= 30*d", "d == 10^9"),
        ("C_B <= c*d", "c >= 30"),
        ("C_B/eps^2 <= 30*d/eps^2", "eps > 0"),
        ("at(C_B, d, d + 1) > C_B",),
        ("D_k < D_inf",),
        ("D_inf == 1 + sum(128*(1 + log(1 + j^(3*d + 2)))/j^2, j, 2, oo)",),
        ("limit(C_B, d, oo) == oo",),
        ("D_k == Theta(d) as d -> oo", "k >= 2"),
    ],
    ids=lambda claim: claim[0],
)
def test_true_claims_are_proved(claim):
    assert about_entropy(*claim).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("claim", "witness"),
    [
        (("C_B <= 29*d",), {"d": "19"}),
        (("C_B <= 29*d", "d != 19"), {"d": "20"}),
        (("C_B <= 29.574*d",), {"d": "53987"}),
        (("C_A <= 195280*d",), {"d": "3903834"}),
        (("C_B <= d^2 + 200",), {"d": "12"}),
        (("C_B >= 28.757*d",), {"d": "8"}),
        (("C_B <= c*d", "c >= 29"), {"d": "19", "c": "29"}),
        (("C_B == 30*d",), {"d": "6"}),
        (("D_k >= 60*d",), {"d": "6", "k": "1"}),
        (("D_k == Theta(d) as d -> oo",), {"k": "1"}),
        (("C_B == o(d) as d -> oo",), None),
        (("C_B ~ 29.574*d as d -> oo",), None),
        (("limit(C_B/d, d, oo) == 128*log(2)/3 + 10^-40",), None),
    ],
    ids=str,
)
def test_near_misses_are_refuted_at_their_first_failure(claim, witness):
    check = about_entropy(*claim)
    assert (check.verdict, check.witness or None) == (Verdict.REFUTED, witness)


@pytest.mark.parametrize(
    ("claim", "best"),
    [
        ("C_B <= 40*d", "29.5743*d; it is tightest as d -> oo"),
        ("C_B >= 28*d", "28.7569*d; it is tightest at d = 8"),
        ("C_A <= 100*sqrt(d)", "No multiple of sqrt(d)"),
    ],
)
def test_the_best_constant_is_reported(claim, best):
    (hint,) = {hint for check in about_entropy(claim).checks for hint in check.hints}
    assert best in hint


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("sum(1/j^n, j, 1, oo) <= 1 + 3/2^n", "sum(1/j^n, j, 1, oo) <= 1 + 1/2^n + 1/3^n"),
        ("sum(j/n^j, j, 1, oo) == n/(n - 1)^2", "sum(j/n^j, j, 1, oo) == 1/(n - 1)"),
        ("sum(1/j^2, j, n + 1, oo) < 1/n", "sum(1/j^2, j, n + 1, oo) < 0.9999/n"),
        ("sum(1/(j^n + 1), j, 1, oo) > 1/2", "sum(1/(j^n + 1), j, 1, oo) > 1/2 + 10^-9"),
        ("n^3 <= 4*2^n", "n^3 < 4*2^n"),
    ],
)
def test_series_outside_the_model(true, false):
    assert about_n(true, "n >= 2").verdict is Verdict.PROVED
    assert about_n(false, "n >= 2").verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    "claim",
    [
        ("2^n*(n - 7)/(n - 7) >= 1", "n >= 1"),  # undefined at 7
        ("2^n < 0", "n >= 5", "n^2 < 9"),  # an empty domain
        ("sum(n/j, j, 1, oo) + n >= sum(n/j, j, 1, oo)", "n >= 1"),  # a divergent series
        ("sum(1/j^n, j, 1, oo) >= 1", "n >= 1"),  # divergent at the first point only
        ("2^n*sin(n) + 2^n*0.999999 >= 0", "1 <= n", "n != 11"),  # fails rarely and late
    ],
    ids=lambda claim: claim[0],
)
def test_no_proof_where_none_exists(claim):
    assert not any(isinstance(found, Proof) for found in by_certificates(*claim))


def test_a_small_box_is_decided_case_by_case():
    def on_box(text):
        assume = ["1 <= n <= 8", "0 <= m <= 8", "m <= n"]
        return decided(text, assume=assume, integers=["n", "m"])

    assert on_box("sum(binomial(n, j), j, 0, m) <= 2^n").verdict is Verdict.PROVED
    assert on_box("sum(binomial(n, j), j, 0, m) < 2^n").witness == {"m": "1", "n": "1"}


def test_a_witness_is_never_an_excluded_end():
    assert about_entropy("C_B <= c*d", "c > 0").witness["c"] != "0"


def test_a_double_sum_too_long_to_enclose_is_left_to_other_methods():
    claim = "sum(sum(min(i, j), i, 1, n), j, 1, n) == n*(n + 1)*(2*n + 1)/6"
    assert by_certificates(claim, "n >= 0") == []
