"""Claims and values at the edges of the models: limits, thresholds and given spectra."""

import pytest

from phicurve import InputError, Verdict, check, derive, evaluate

RIDGELESS = {"let": {"lam": "0"}}
ENDLESS = {"let": {"d": "oo"}}


def verdict(claim, model="ridge", **options):
    return check(claim, model=model, effort="quick", expect="refuted", **options).verdict


@pytest.mark.parametrize(
    ("true", "false", "options"),
    [
        ("kappa ~ lam/(n - d) as lam -> 0", "kappa ~ lam/n as lam -> 0", {"assume": ["n > d"]}),
        ("B_R == O(lam^2) as lam -> 0", "B_R == o(lam^2) as lam -> 0", {"assume": ["n > d"]}),
        (
            "kappa == Theta(sqrt(lam)) as lam -> 0",
            "kappa == O(lam) as lam -> 0",
            {"let": {"n": "d"}},
        ),
        ("V_R == o(1) as s2 -> 0", "R == o(1) as s2 -> 0", {}),
        ("limit(tr(Sigma*(Sigma + lam)^-1), lam, 0) == d", "limit(df1, lam, 0) == d", {}),
        ("B_R == O(V_R) as n -> oo", "V_R == O(B_R) as n -> oo", RIDGELESS),
        ("V_R == O((1 + c^2)/n) as n -> oo", "V_R == O(c/n) as n -> oo", {}),
        ("df1 == O((n + d)/lam) as lam -> oo", "df1 == O((n - d)/lam) as lam -> oo", {}),
        ("V_R <= O(1/n) as n -> oo", "V_R <= O(1/n^2) as n -> oo", {}),
        ("V_R == O(1/n) as n -> oo", "R == o(1) as n -> oo", {"let": {"lam": "n/3"}}),
        ("tr(Sigma) == d^2", "tr(Sigma) == d", {"spectrum": "d", "integers": ["d"]}),
        ("R + N == d", "R == N", {"spectrum": "1", "target": "1", "let": {"lam": "s2"}}),
        ("opnorm(Sigma - 3) > 1.9", "opnorm(Sigma - 3) > 2.1", {"spectrum": [1, 4, 2]}),
        ("B_R == 0", "B_N == 0", {**RIDGELESS, "assume": ["n >= d"]}),
        ("lam == n - df1", "lam == n - df2", {"assume": ["kappa == 1"]}),
        ("df1 == n", "df1 < n", {"let": {"lam": 0, "n": 3, "d": 10}, "spectrum": "1/k"}),
        ("tr(Sigma) == a*d", "tr(Sigma) == d", {"spectrum": "a", "assume": ["a > 0"]}),
        ("df1 <= df1", "df1 < df1", {"spectrum": "1/k"}),
        ("tr(Sigma) > 0", "tr(Sigma) < 10", {"spectrum": "1/k"}),
    ],
)
def test_a_true_claim_is_proved_and_its_near_miss_refuted(true, false, options):
    assert verdict(true, **options) is Verdict.PROVED
    assert verdict(false, **options) is Verdict.REFUTED


def test_the_search_visits_the_threshold():
    assert verdict("V_R < 1000*s2", "features") is Verdict.REFUTED


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("at(kappa, lam, lam - 1e-9) >= 0", {}),
        ("1/(df1 - 1) != 0", {}),
        ("df1 != n/2", {"spectrum": "1/k"}),
        ("1/(df1 - 1) > -10^100", {"spectrum": "1/k"}),
        ("df1 ~ n as n -> oo", {**RIDGELESS, "assume": ["d > n"]}),
        ("df1 < n", {"spectrum": "1000 - k"}),
        ("df1 < n", {"spectrum": "1/(k - 500)^2"}),
        ("df1 < n", {"spectrum": "a", "assume": ["a > -1e-9"]}),
        ("df1 < n", {**ENDLESS, "spectrum": "k^-a", "assume": ["a > 0.99"]}),
        ("tr(Sigma^(3/4)) > 0", ENDLESS),
        ("limit(V_R/s2, s2, 0) > 0", {**RIDGELESS, "model": "isotropic"}),
    ],
)
def test_a_claim_without_a_value_somewhere_is_undecided(claim, options):
    assert verdict(claim, **options) is Verdict.UNDECIDED


@pytest.mark.parametrize(("spectrum", "assume"), [("k^-a", "a > 1"), ("a^k", "0 < a < 1")])
def test_a_family_of_summable_spectra_is_admitted(spectrum, assume):
    assert verdict("df1 < n", spectrum=spectrum, assume=[assume], **ENDLESS) is Verdict.PROVED


def test_a_claim_about_draws_must_have_a_value_everywhere():
    assert verdict("tr(X.T*X)/(n - d) == tr(X*X.T)/(n - d)", "isotropic") is Verdict.UNDECIDED


@pytest.mark.parametrize("claim", ["tr(X.T*X) < 10^6*n*d", "tr((X.T*X)^2) < tr(X.T*X)^2 - 1/10^9"])
def test_huge_and_tiny_draws_count_among_every_draw(claim):
    assert verdict(claim, "isotropic") is Verdict.REFUTED


def test_a_refuted_equivalence_says_how_a_fixed_size_grows():
    result = check("tr(X.T*X) ~ 200", model="isotropic", let={"n": 20, "d": 10}, expect="refuted")
    assert result.verdict is Verdict.REFUTED
    assert any("m-fold" in hint for hint in result.hints)


def test_a_simulation_does_not_judge_a_step_of_a_quantity():
    let = {"lam": "0", "n": "2*d"}
    assert verdict("floor(V_R/s2) == 1", "isotropic", let=let) is Verdict.PROVED


def test_the_biases_have_their_limits_at_the_threshold():
    let = {"n": 3, "d": 3, "lam": 0, "b": 2, "s2": 1}
    values = evaluate("B_R", "B_N", model="isotropic", let=let)
    assert (float(values["B_R"]), float(values["B_N"])) == (0, 2)
    assert verdict("B_R == b*max(0, 1 - n/d)", "isotropic", **RIDGELESS) is Verdict.PROVED


@pytest.mark.parametrize("expression", ["V_R", "B_R*V_R", "B_R*(1 + V_R)"])
def test_a_variance_has_no_value_at_the_threshold(expression):
    with pytest.raises(InputError, match="threshold"):
        evaluate(expression, model="isotropic", let={"n": 3, "d": 3, "lam": 0, "b": 2, "s2": 1})


def test_a_zero_eigenvalue_is_not_counted_in_a_limit():
    with pytest.raises(InputError, match="beyond"):
        evaluate("limit(df1, n, oo)", model="ridge", let={"lam": 1}, spectrum=[1, 2, 0])
    with pytest.raises(InputError, match="positive eigenvalues"):
        derive(relation=("V_R", "df1"), eliminate="n", model="ridge", spectrum=[1, 0], **RIDGELESS)


def test_code_is_refused_for_a_sum_over_part_of_the_array():
    with pytest.raises(InputError, match="d cannot move"):
        derive("at(df1, d, d - 1)", model="ridge", to="numpy")


def test_a_regime_that_is_a_point_leaves_the_other_its_relation():
    found = derive(relation=("R", "N"), eliminate="n", model="isotropic", let={"lam": 0, "s2": 0})
    assert [line.formula for line in found.results] == ["R == b - N"]


@pytest.mark.parametrize("model", ["isotropic", "ridge"])
def test_closed_forms_are_written_with_positive_differences(model):
    found = derive("V_R", "B_R", model=model, assume=["n > d"], **RIDGELESS)
    assert [line.formula for line in found.results] == ["V_R == d*s2/(n - d)", "B_R == 0"]


def test_a_power_law_rate_with_a_pole_in_its_exponent_is_still_decided():
    options = {
        "model": "ridge",
        "let": {"d": "oo", "lam": 0},
        "spectrum": "k^-2",
        "assume": "0 < r < 1",
        "effort": "quick",
    }
    assert check("kappa == Theta(n^(-2/(1 - 4*r))) as n -> oo", **options).verdict == "refuted"
    cancelled = "kappa == Theta(n^-2*(1 - 4*r)/(1 - 4*r)) as n -> oo"
    assert check(cancelled, **options).verdict != "proved"


def test_a_negative_ridge_says_that_the_claim_stops_at_the_edge():
    def notes(lam):
        return " ".join(check("R > 0", model="isotropic", let={"lam": lam}).notes)

    assert "least positive eigenvalue" in notes(-1)
    assert "least positive eigenvalue" not in notes(1)
