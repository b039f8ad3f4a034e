"""The notation of papers: the per-sample convention, sums over eigenvalues, and cautions."""

import mpmath
import numpy as np
import pytest

import phicurve
from phicurve import InputError, Verdict
from proofs_checks.claims.claim import Claim, Run
from proofs_checks.claims.setup import Setup
from proofs_checks.engine.examination import examine
from proofs_checks.formulas.values import certify
from proofs_checks.studies.opening import open_study
from symbolic.printing.text import to_text
from tests.deciding import decided

ISOTROPIC = {"model": "isotropic", "convention": "per-sample"}
RIDGE = {"model": "ridge", "convention": "per-sample"}
CUT = {"model": "ridge", "assume": "0 <= k <= d"}
BIAS = r"\mathcal{B}^{LS}_{\mathcal{N},\lambda}"


def value(text, **setup):
    return next(certify([text], Setup.of(setup), 25, 0))[0][text]


@pytest.mark.parametrize(
    "sizes", [{"gamma": 2}, {"gamma": 2, "n": 50}, {"gamma": 2, "p": 30}, {"p": 8, "n": 4}]
)
def test_any_way_to_give_the_ratio_matches_the_total_ridge(sizes):
    total = value("R", model="isotropic", let={"n": 10, "d": 20, "lam": 5, "b": 1, "s2": 1})
    assert value("R", let={**sizes, "lam": 0.5, "b": 1, "s2": 1}, **ISOTROPIC) == total


def test_the_transforms_and_the_risk_match_a_draw():
    n, d, lam = 100, 200, 0.5
    eigenvalues = np.linspace(3, 0.5, d)
    x = np.random.default_rng(0).standard_normal((n, d)) * np.sqrt(eigenvalues)
    wide, tall = (np.linalg.eigvalsh(gram / n) + lam for gram in (x.T @ x, x @ x.T))
    setup = {**RIDGE, "spectrum": eigenvalues, "let": {"n": n, "lam": lam}}
    drawn = {"m(-lam)": 1 / wide, "m'(-lam)": wide**-2, "v(-lam)": 1 / tall}
    for text, terms in drawn.items():
        # One draw of a normalised trace is within O(1/n).
        assert float(value(text, **setup)) == pytest.approx(terms.mean(), rel=5 / n)
    let = {"n": n, "gamma": 2, "lam": lam, "b": 1, "s2": 1}
    risk = phicurve.simulate(let=let, jobs=1, **ISOTROPIC).estimates["R"]
    assert risk.mean == pytest.approx(risk.theory, rel=5 / n)


def test_a_snapshot_keeps_its_convention(tmp_path):
    path, formulas = tmp_path / "a.snapshot.toml", {"f": "gamma*m'(-lam)"}
    phicurve.snapshot(path, formulas=formulas, update=True, **ISOTROPIC)
    assert all(e.passed for e in phicurve.snapshot(path, formulas=formulas, **ISOTROPIC).entries)
    assert "per-sample" in path.read_text()


@pytest.mark.parametrize(
    ("text", "setup", "rule"),
    [
        ("R", {"model": "flow", "convention": "per-sample"}, "does not take"),
        ("1", {"convention": "per-sample"}, "does not take"),
        ("R", {"model": "ridge", "convention": "per sample"}, "no convention"),
        ("R", {**RIDGE, "estimator": "X.T*y"}, "takes no convention"),
        ("R", {**RIDGE, "let": {"gamma": 3, "n": 10, "p": 20}}, "which is 2"),
        ("diff(R, n)", {**RIDGE, "let": {"gamma": 3}}, "cannot move on its own"),
        ("R", {**ISOTROPIC, "let": {"gamma": 4, "n": 10, "lam": -2}}, r"at -1\.0000"),
        ("m(-lam)", {"model": "ridge"}, "--convention per-sample"),
        (r"$\mathcal{B}^{RFM}_{\mathcal{N},\lambda}$", {"model": "ridge"}, "part of a name"),
    ],
)
def test_refusals(text, setup, rule):
    with pytest.raises(InputError, match=rule):
        open_study([text], Setup.of(setup))


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (r"\sum_{i>k} \lambda_i/\lambda_1", "sum(Sigma[i, i]/Sigma[1, 1], i, k + 1, d)"),
        (r"\sum_{i \le k} \lambda \beta_i^2", "sum(lam*beta[i]^2, i, 1, k)"),
        (r"\lambda_1 + \lambda_2", "lambda_1 + lambda_2"),
        (rf"{BIAS} \le N", "B_N <= N"),
        (rf"{BIAS} \le \|X\beta\|^2", "measured(B_N) <= norm(X*beta)^2"),
        (rf"{BIAS} \sim \mathsf{{B}}_{{N}}", "measured(B_N) ~ B_N"),
    ],
)
def test_readings(text, read):
    assert to_text(open_study([f"${text}$"], Setup(model="ridge")).trees[0]) == read


@pytest.mark.parametrize(
    ("claim", "variant", "setup"),
    [
        ("diff(V_R, gamma) > 0", "diff(V_R, gamma) == 0",
         {**ISOTROPIC, "let": {"lam": 0}, "assume": "gamma < 1"}),
        ("df1 <= k + sum(Sigma[i, i], i, k + 1, d)/kappa",
         "df1 <= k + sum(Sigma[i, i], i, k + 1, d)/kappa/2", CUT),
        ("sum(sum((Sigma[i, i] - Sigma[j, j])^2, j, 1, d), i, 1, d)"
         " == 2*d*tr(Sigma^2) - 2*tr(Sigma)^2",
         "sum(sum((Sigma[i, i] - Sigma[j, j])^2, j, 1, d), i, 1, d) == 0", {"model": "ridge"}),
        ("sum(Sigma[i, i], i, 1, k) <= tr(Sigma)", "sum(Sigma[i, i], i, 1, k) < tr(Sigma)", CUT),
        ("sum(Sigma[i, i], i, k + 1, d) <= 1/k", "sum(Sigma[i, i], i, k + 1, d) <= 1/(k + 1)",
         {"model": "ridge", "spectrum": "k^-2", "let": {"d": "oo"}, "assume": "k >= 1"}),
    ],
)  # fmt: skip
def test_claims_beside_their_variants(claim, variant, setup):
    assert decided(claim, **setup).verdict is Verdict.PROVED
    assert decided(variant, **setup).verdict is Verdict.REFUTED
    assert decided(variant, searching=False, seconds=1, **setup).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    "claim",
    [
        "sum(sum(abs(Sigma[i, i] - Sigma[j, j]), j, 1, d), i, 1, d) == 0",
        "sum(tr((Sigma - Sigma[i, i])^2), i, 1, k) == 0",
        "sum(sum(0/(1 + Sigma[i, i] - Sigma[j, j]), j, 1, d), i, 1, d) == 0",
    ],
)
def test_an_inner_sum_keeps_its_own_eigenvalue(claim):
    assert decided(claim, searching=False, seconds=1, **CUT).verdict is Verdict.UNDECIDED


def test_a_tail_of_an_array():
    given = {"spectrum": np.array([4.0, 2.0, 1.0]), "target": np.array([1.0, -1.0, 3.0])}
    found = value("sum(i*Sigma[i, i]*beta[i], i, 2, d)", model="ridge", **given)
    assert float(found) == -4 + 9


def test_a_spectrum_with_a_logarithm_has_certified_sums():
    endless = {"model": "ridge", "let": {"d": "oo"}}
    with mpmath.workdps(40):

        def term(k):
            return 1 / (k * mpmath.log(k + 1) ** 2)

        # Less a part that has an antiderivative, the integrand in u = log(k) falls quickly.
        def rest(u):
            return mpmath.exp(u) * term(mpmath.exp(u)) - u**-2

        start = mpmath.log(200)
        area = mpmath.quad(rest, mpmath.linspace(start, 100, 6)) + 1 / start
        tail = mpmath.sumem(term, [200, mpmath.inf], integral=area)
        expected = mpmath.nstr(mpmath.fsum(map(term, range(1, 200))) + tail, 25)
    assert value("tr(Sigma)", spectrum="1/(k*log(k + 1)^2)", **endless) == expected
    with pytest.raises(InputError, match="diverges"):
        value("tr(Sigma)", spectrum="1/(k*log(k + 1))", **endless)


@pytest.mark.parametrize(
    ("claim", "let", "cautions"),
    [
        ("R == b - N", {"lam": "d*s2/(n*b)"}, ["It holds in the other convention (proved)"]),
        (r"$\lambda^* = d\sigma^2/b$", {}, ["lambda_star was taken for kappa"]),
        ("R == b - N", {"lam": "d*sigma2/b"}, ["sigma2 is not a name"]),
        ("R == b + N", {}, []),
    ],
)
def test_a_refuted_claim_says_how_it_may_have_been_misread(claim, let, cautions):
    setup = Setup(model="isotropic", let=let)
    for result in examine(Claim(name="", steps=(claim,), setup=setup), Run()):
        if result["hints"] or (cautions and result["cautions"]):
            break
    assert result["verdict"] is Verdict.REFUTED
    assert all(map(str.startswith, result["cautions"], cautions))
    assert len(result["cautions"]) == len(cautions)


def test_the_search_gives_coefficients_both_signs():
    assert decided("beta[1] >= 0", model="ridge").verdict is Verdict.REFUTED
    assert decided("abs(beta[1]) >= beta[1]", model="ridge").verdict is Verdict.SUPPORTED


def test_a_synonym_cannot_be_an_index_beside_its_meaning():
    with pytest.raises(InputError, match="p is another name for d"):
        phicurve.check("sum(p*d, p, 1, 3) == 6*d", **RIDGE)
