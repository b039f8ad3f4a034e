"""Claims about named laws: their proofs, their witnesses, and what sampling may say."""

from dataclasses import replace

import pytest

from calibration import LAWS, sample_laws
from phicurve import InputError, Verdict
from proofs_checks.claims.claim import Claim, Run
from proofs_checks.claims.setup import Setup
from proofs_checks.engine.examination import examine
from proofs_checks.formulas.derivations import derive_expressions
from proofs_checks.formulas.values import certify
from proofs_checks.kernel.evidence import Exclusion, Support
from symbolic.core.budget import Effort
from tests.deciding import decided

NORMALS = ["Z, W: normal(0, 1)"]
VECTORS = ["S: psd", "A: symmetric", "u: vector", "x: vector, normal(0, S)"]
TERMS = ["Z: sequence, normal(0, 1)"]
KERNEL = "mean(max(Z, 0)*max(r*Z + sqrt(1 - r^2)*W, 0)) == (sqrt(1 - r^2) + r*{})/(2*pi)"
POISSON_TAIL = "prob(X >= t) <= exp(-l)*(exp(1)*l/t)^t"

# Declarations, a claim with a gap, assumptions, and what fills the gap truly and falsely.
PAIRS = [
    (["Z: normal(m, v)"], "mean(exp(t*Z)) == exp(m*t + v*t^2{})", [], "/2", ""),
    (NORMALS, "prob({} >= t) <= exp(-t^2/2)/2", ["t >= 0"], "Z", "abs(Z)"),
    (NORMALS, KERNEL, ["-1 < r < 1"], "(pi - acos(r))", "acos(r)"),
    (VECTORS, "mean(x*x.T*A*x*x.T) == 2*S*A*S + {}", [], "tr(A*S)*S", "S*A*S"),
    (VECTORS, "mean(abs(dot(u, x))) == sqrt({}*dot(u, S*u))", [], "2/pi", "1"),
    (["x: vector(d), normal(0, 1)"], "mean(1/norm(x)^2) == 1/(d - {})", ["d >= 3"], "2", "1"),
    (["X: binomial(n, p)"], "mean(1/(X + 1)) <= 1/(n*p + {})", ["p > 0"], "p", "1"),
    (["X: poisson(l)"], "prob(abs(X - l) >= t) <= {}/t^2", ["t > 0"], "l", "l^2"),
    (["X: exponential(a)", "Y: exponential(b)"], "prob(X < Y) == {}/(a + b)", [], "a", "b"),
    (["U: uniform(0, 1)"], "U^2 <= {}", [], "U", "U/2"),
    (TERMS, "mean(sum(Z[i], i, 1, n)^4) == {}", ["n >= 1"], "3*n^2", "3*n"),
]
# A claim that is true under the first assumptions, and false under the second.
SIDE_CONDITIONS = [
    (["X: poisson(l)"], POISSON_TAIL, ["t > l"], ["t > 0"]),
    (TERMS, "mean(Z[i]*Z[j]) == 0", ["i < j"], ["i <= j"]),
    (["u: vector", "x: vector, normal(0, 1)"], "prob(dot(u, x) > 0) == 1/2", ["norm(u) > 0"], []),
]
CASES = [
    *((d, (text.format(t), a), (text.format(f), a)) for d, text, a, t, f in PAIRS),
    *((d, (text, enough), (text, less)) for d, text, enough, less in SIDE_CONDITIONS),
]


@pytest.mark.parametrize(("declare", "true", "false"), CASES, ids=[case[1][0] for case in CASES])
def test_a_claim_is_proved_and_its_near_miss_refuted(declare, true, false):
    assert decided(true[0], declare=declare, assume=true[1]).verdict is Verdict.PROVED
    near_miss = {"declare": declare, "assume": false[1]}
    assert decided(false[0], seconds=6, **near_miss).verdict is Verdict.REFUTED
    unsearched = decided(false[0], seconds=0.5, searching=False, **near_miss)
    assert unsearched.verdict is not Verdict.PROVED


def test_only_normal_entries_have_a_gaussian_fourth_moment():
    claim, signs = "mean(norm(e)^4) == d^2 + 2*d", ["e: vector(d), rademacher"]
    assert decided(claim, declare=["e: vector(d), normal(0, 1)"]).verdict is Verdict.PROVED
    assert decided(claim, declare=signs, seconds=1, searching=False).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    "claim",
    [
        "mean(exp(Z^2)) >= 1",
        "mean(exp(Z^2)) <= 5",
        "mean(exp(t*Z^2)) > 0",
        "mean(W/Z) == 0",
        "mean(1/Z) - mean(1/Z) == 0",
        "diff(mean(1/Z) + t, t) == 1",
        "cov(1/Z, 1) == 0",
        "mean(exp(Z^2/2)*sin(Z)/Z) == sqrt(pi/2)",
        "prob(sqrt(Z) >= 0) <= 1",
    ],
)
def test_a_mean_that_does_not_exist_decides_nothing(claim):
    assert decided(claim, declare=NORMALS, seconds=3).verdict is Verdict.UNDECIDED


@pytest.mark.parametrize("claim", ["prob(log(e) > 0) >= 0", "0*mean(log(e)) == 0"])
def test_a_sign_at_which_a_mean_has_no_value_decides_nothing(claim):
    found = decided(claim, declare=["e: rademacher"], seconds=2, searching=False)
    assert found.verdict is Verdict.UNDECIDED


def test_impossible_parameters_are_bad_input():
    with pytest.raises(InputError, match="outside its range"):
        decided("mean(X) >= 0", declare=["X: bernoulli(2)"])
    with pytest.raises(InputError, match="must be symmetric"):
        decided("mean(x) == 0", declare=["A: matrix", "x: vector, normal(0, A)"])


def test_a_covariance_is_positive_semi_definite():
    declare = ["A: symmetric", "u: vector", "x: vector, normal(0, A)"]
    assert decided("mean(dot(u, x)^2) >= 0", declare=declare).verdict is Verdict.PROVED


def test_the_entries_under_a_product_are_not_one_variable():
    found = decided(
        "mean(product(x[i], i, 1, 2*d)) > 0",
        declare=["x: vector(2*d), normal(0, 1)"],
        assume=["d >= 1"],
        integers=["d"],
        seconds=1,
        searching=False,
    )
    assert found.verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    ("declare", "claim"),
    [
        (TERMS, "prob(sum(abs(Z[i]), i, 1, n) >= t) <= 2*exp(-t^2/(2*n))"),
        (["e: rademacher", "Y: random"], "mean(abs(e + mean(Y*e))) == abs(1 + mean(Y))"),
        (NORMALS, "diff(mean(sign(Z - t)), t) == 0"),
    ],
)
def test_no_rule_reaches_through_a_binder(declare, claim):
    setup = {"declare": declare, "assume": ["t >= 0", "n >= 1"]}
    assert decided(claim, seconds=2, searching=False, **setup).verdict is Verdict.UNDECIDED


def test_a_note_says_that_a_variance_is_positive():
    found = in_model("prob(Z == 0) == 0", declare=["Z: normal(0, v)"], assume=["v >= 0"])
    assert "nothing is said about v = 0" in str(found)


def test_both_evaluators_recheck_a_witness():
    found = decided("mean(abs(Z)) == sqrt(v)", declare=["Z: normal(0, v)"])
    assert {check.routes for check in found.checks if check.routes} == {("mpmath", "arb")}


@pytest.mark.parametrize("family", LAWS, ids=lambda family: family.claim)
def test_sampling_alone_tells_a_claim_from_a_planted_error(family):
    assert isinstance(sample_laws(family, 0, effort=Effort.QUICK), Support)
    assert isinstance(sample_laws(family, 0, error=-0.3, effort=Effort.QUICK), Exclusion)


@pytest.mark.parametrize(
    ("declare", "claim"),
    [
        (NORMALS, "mean(Z^2 + 10^9*max(Z - 5, 0)) >= 50"),
        (NORMALS, "mean(Z^2 + exp(10*Z)/10^20) >= 50"),
        (NORMALS, "mean(10^20*exp(-1000*(Z - 6)^2)) >= 1"),
        (NORMALS, "prob(10^30*log(1 + Z^2/10^20) > 1) > 1/2"),
        (NORMALS, "prob(sign(exp(-1000*Z^2) - exp(-2000*Z^2)) > 1/2) == 1"),
        (NORMALS, "mean(10^17*log(1 + Z^2/10^17)) >= 0.99"),
        (["x: vector(3), bernoulli(1/10^9)"], "mean(10^12*norm(x)) >= 1"),
        (["X: poisson(l)"], "sum(mean(X), l, 1, 3) == 6"),
        (["X: bernoulli(1/10^9)"], "mean(10^9*X) == 1"),
        (["X: binomial(10, 1/2)"], "prob(X/10 + 1/10 <= 3/10) == 56/1024"),
    ],
)
def test_rare_events_and_ties_do_not_mislead_sampling(declare, claim):
    family = replace(LAWS[0], declare=declare, claim=claim, assume=[])
    assert not isinstance(sample_laws(family, 0, effort=Effort.QUICK), Exclusion)


def in_model(text, **setup):
    claim = Claim(name="claim", steps=(text,), setup=Setup.of(setup))
    *_, result = examine(claim, Run(effort=Effort.QUICK, hints=False))
    return result


def test_a_polynomial_in_a_gaussian_design_has_an_exact_mean():
    claim = "mean(tr((X.T*X)^2)) == n*(n + {})*tr(Sigma^2) + n*tr(Sigma)^2"
    assert in_model(claim.format(1), model="ridge")["verdict"] is Verdict.PROVED
    assert in_model(claim.format(0), model="ridge")["verdict"] is Verdict.REFUTED
    signs = in_model(claim.format(1), model="ridge", design="rademacher")
    assert signs["verdict"] is not Verdict.PROVED


def test_a_probability_in_a_model_is_judged_by_counts():
    claim, setup = "prob(opnorm(X) >= {} + t) <= exp(-t^2/2)", {"assume": ["t >= 0"]}
    true = in_model(claim.format("sqrt(n) + sqrt(d)"), model="isotropic", **setup)
    false = in_model(claim.format("sqrt(n)"), model="isotropic", **setup)
    assert (true["verdict"], false["verdict"]) == (Verdict.SUPPORTED, Verdict.REFUTED)
    assert "smallest probability" in true["detail"]
    assert "exact binomial bound" in false["detail"]


def test_derive_and_eval_take_means():
    (derived,) = derive_expressions(["mean(x*x.T*A*x*x.T)"], Setup.of({"declare": VECTORS}), "text")
    assert derived.results[0].formula == "f == tr(A*S)*S + 2*S*A*S"
    ((values, routes, _),) = certify(["prob(Z >= 3)"], Setup.of({"declare": NORMALS}), 10, 0)
    assert values == {"prob(Z >= 3)": "0.001349898032"}
    assert routes == {"prob(Z >= 3)": ("mpmath", "arb")}
    with pytest.raises(InputError, match="does not exist"):
        next(certify(["mean(1/Z)"], Setup.of({"declare": NORMALS}), 10, 0))


@pytest.mark.parametrize(("body", "verdict"), [("1/Z", "undecided"), ("exp(Z^2/4)", "proved")])
def test_a_mean_that_an_event_cancels_must_exist(body, verdict):
    claim = f"prob(mean({body}) >= mean({body})) == 1"
    assert decided(claim, declare=["Z: normal(0, 1)"]).verdict == verdict
