"""Each kind of claim: a true one is supported, and its near miss is refuted."""

import numpy as np
import pytest
import sympy as sp

from numeric.spectra.spectrum import INDEX

OPTIMAL = {"lam": "13/2"}
TALL = {"n": 26, "d": 12}
SECOND_TERM = "lam*dot(beta, S*G^2*beta) ~ lam*dot(beta, {}*g^2*beta)/(n - df2)"
IDENTITY = "dot(beta, S^2*G^2*beta) == dot(beta, S*G*beta) - lam*dot(beta, S*G^2*beta) + {}"

# The model, the claim, what makes it true, what makes it false, and the setting.
PAIRS = [
    ("isotropic", "V_R == {}*s2*d/(n*(1 + kappa)^2 - d)", "1", "1.002", {}),
    ("isotropic", "(R - b + N)^2 == {}", "0", "1/100", OPTIMAL),
    ("isotropic", "sqrt(abs(V_R - s2*d/(n*(1 + kappa)^2 - d))) <= {}", "1/10", "-1/10", {}),
    ("isotropic", "R + N^2 >= at(R, lam, {}) + N^2", "d*s2/b", "lam/2", {"lam": 3}),
    ("isotropic", "diff(R, lam) == {}", "0", "1e-4", OPTIMAL),
    ("isotropic", "diff(V_N, lam, 2) {} 0", ">", "<", {}),
    ("isotropic", "limit(V_R, lam, 0) == s2*n/(d - n - {})", "0", "1", {}),
    ("isotropic", "at(B_R, n, n/4) == b*(1 - {}/d)", "n/4", "n/2", {"lam": 0}),
    ("isotropic", "measured(R) ~ {}*R", "1", "1.1", {"design": "rademacher"}),
    ("ridge", "V_R == s2*{}/(n - df2)", "df2", "df1", {"design": "uniform"}),
    ("ridge", "V_R == s2*{}/(n - df2)", "df2", "df1", {"d": sp.oo, "eigenvalues": INDEX**-2}),
    ("ridge", SECOND_TERM, "Sigma", "Sigma^2", {}),
    ("ridge", "tr(S*G) ~ {}*tr(Sigma*g) + 1000", "1", "1.1", {}),
    ("ridge", "tr(S*G) + 1000 ~ {}*tr(Sigma*g)", "1", "1.2", {}),
    ("ridge", "{}*tr(S*G) ~ tr(Sigma*g)", "1", "1/n", {}),
    ("ridge", "tr(S*G)/tr(G) ~ {}*df1/tr(g)", "lam/kappa", "1", {}),
    ("isotropic", "opnorm(S/n - Sigma) ~ 2*sqrt(d/n) + {}", "d/n", "0", {"effort": "normal"}),
    ("ridge", IDENTITY, "0", "1e-30", {}),
    ("ridge", IDENTITY, "0", "1e-3", {"n": 200, "d": 300}),
    ("ridge", "measured(B_N) == dot(beta, {}*G^2*beta)", "S^2", "lam*S", {}),
    ("ridge", "tr(S*G) <= {}", "n", "df1", {}),
    ("ridge", "opnorm(G) <= {}/lam", "1", "0.999999", {}),
    ("ridge", "sum(tr(S^j), j, 1, 2) == tr(S*(S + {}))", "1", "2", {}),
    ("isotropic", "mean(measured(V_R)) == s2*n/(d - n - {})", "1", "0", {"lam": 0}),
    ("isotropic", "var(tr(S)) == {}*n*d", "2", "3", {"effort": "normal"}),
    ("isotropic", "mean(tr(S*G + lam*G - I)) == {}", "0", "1e-6", {}),
    ("isotropic", "measured(R) - R == {} as size -> oo", "O(n^(-1/2))", "O(1/n)", {}),
    ("isotropic", "measured(V_R) - V_R == {}(1/n) as size -> oo", "Theta", "o", {}),
    ("isotropic", "mean(measured(V_R)) - V_R == O(n^-{}) as size -> oo", "1", "2", {}),
    ("isotropic", "opnorm(S/n - Sigma) == Theta(sqrt(d/n)) as {} -> oo", "n", "d", TALL),
]


@pytest.mark.parametrize(("model", "claim", "true", "false", "options"), PAIRS)
def test_a_claim_and_its_near_miss(ask, model, claim, true, false, options):
    assert ask(model, claim.format(true), **options).verdict == "supported"
    refuted = ask(model, claim.format(false), **options)
    assert refuted.verdict == "refuted"
    assert {"n", "d", "lam"} <= set(refuted.witness)


@pytest.mark.parametrize(
    "claim",
    ["kappa > 0", "diff(R, n) < 0", "limit(R, lam, oo) == b", "limit(B_R/lam, lam, 0) >= 0"],
)
def test_what_cannot_be_measured_is_left_to_other_layers(ask, claim):
    assert ask("isotropic", claim) is None


@pytest.mark.parametrize(
    ("model", "claim", "options"),
    [
        ("isotropic", "mean(tr(S^-1)) == d/(n - d - 1)", {"n": 20, "d": 18}),
        ("ridge", "measured(N) ~ N", {"n": 20, "d": 20, "lam": "1e-12"}),
    ],
)
def test_heavy_tails_give_a_warning_and_no_error_bar(ask, model, claim, options):
    check = ask(model, claim, **options)
    assert (check.verdict, check.measurements) == ("undecided", ())
    assert "heavy tails" in check.detail


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("measured(R) ~ R", {"n": 12, "d": 13, "lam": 0}),
        ("measured(V_N) ~ V_N", {"n": 12, "d": 12, "lam": "1/100"}),
        ("measured(R) ~ R", {"eigenvalues": np.repeat([1e3, 1e-3], 13), "lam": "1e-6"}),
        ("tr((S + 10^5)^-1) ~ tr(Sigma^-1)/(n - d)", TALL),
        ("tr(log(S + lam)) ~ d*log(n)", {}),
        ("tr(S)/n^2 ~ zeta(2)/n", {"d": sp.oo, "eigenvalues": INDEX**-2}),
    ],
)
def test_sizes_too_small_for_the_limit_never_refute(ask, claim, options):
    assert ask("ridge", claim, **options).verdict != "refuted"


def test_a_mean_alone_is_no_equivalent(ask):
    claim = "dot(noise, X*beta)^2 ~ s2*n*b"
    assert ask("isotropic", claim).verdict == "undecided"


def test_a_singular_matrix_makes_a_claim_undefined(ask):
    for claim in ("tr(S^-1) > 0", "tr(S^-1) ~ 1"):
        check = ask("ridge", claim)
        assert check.verdict == "undecided"
        assert check.undefined_at["d"] == "26"


def test_a_tie_does_not_support_a_strict_claim_about_every_draw(ask):
    assert ask("ridge", "tr(S*G) < d - lam*tr(G)").verdict == "undecided"


def test_an_assumption_on_the_draw_is_honoured(ask):
    claim = "tr(S) <= 2*n*d"
    assert ask("isotropic", claim).verdict == "refuted"
    assert ask("isotropic", claim, assume=["opnorm(S) <= 2*n"]).verdict == "supported"


def test_the_evidence_is_reproducible_and_its_resolution_is_real(ask):
    first, again, other = (ask("ridge", "measured(R) ~ R", seed=seed) for seed in (3, 3, 4))
    assert first.measurements == again.measurements != other.measurements
    (measurement,) = first.measurements
    assert measurement.seed == 3 and len(measurement.rungs) == 3
    planted = f"measured(R) ~ (1 + {measurement.resolution:.6f})*R"
    assert ask("ridge", planted, seed=5).verdict == "refuted"


def test_limits_of_size_and_time_are_undecided(ask):
    assert ask("ridge", "tr(S*G) ~ df1", n=10**6, d=10**6).verdict == "undecided"
    assert ask("ridge", "tr(S*G) == n", n=10**6, d=10**6).verdict == "undecided"
    assert ask("ridge", "tr(S*G) ~ df1", seconds=0).verdict == "undecided"
