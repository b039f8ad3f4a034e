import pytest

from proofs_checks.kernel.checks import Layer, Verdict
from proofs_checks.methods.equivalents.methods import check_equivalence
from proofs_checks.methods.spectra.settings import SettingSource
from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.theory import ridge
from proofs_checks.sorts.matrices.models import proof_for_every_draw
from proofs_checks.studies.extensions import declare
from symbolic.core.budget import Budget
from symbolic.meaning.reading import read_question
from tests.deciding import as_check

LET = {"S": "X.T*X", "G": "(S + lam)^-1", "H": "(S + mu)^-1", "K": "(X*X.T + lam)^-1"}


def question(claim, model, let, assume):
    let = {**LET, **let}
    declared = declare(model, [claim], let=let, matrices={"A": ""} if "A" in claim else {})
    return read_question(claim, declared.model, let=let, assume=assume)


def check(claim, model=None, assume=(), **let):
    asked, budget = question(claim, model or ridge(), let, assume), Budget.of(20)
    open_parts = ("spectrum", "target") if asked.model.has_spectrum else ()
    settings = SettingSource(question=asked, open_parts=open_parts).mild(3, budget)
    return as_check(check_equivalence(asked, budget, settings), Layer.SYMBOLIC)


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("d/(n - d)", Verdict.PROVED),
        ("d/(n - d - 1)", Verdict.PROVED),
        ("(n + d)/(n - d) - n/(n - d + 2) + 1/sqrt(n)", Verdict.PROVED),
        ("n*d*(1/(n - d) - 1/(n - d + 1))*(n - d)/n", Verdict.PROVED),
        ("n/(n - d)", Verdict.REFUTED),
        ("1/(n - d)", Verdict.REFUTED),
        ("d/(n - d)*(1 + 10^-30)", Verdict.REFUTED),
        ("0", Verdict.REFUTED),
    ],
)
def test_only_the_leading_order_counts(formula, verdict):
    assert check(f"tr(S^-1) ~ {formula}", isotropic(), ["n > d + 1"]).verdict is verdict


@pytest.mark.parametrize(
    ("claim", "let"),
    [
        ("tr(S*G) ~ n - lam/kappa", {}),
        ("df1 ~ tr(S*G)", {}),
        ("tr(S*G) ~ tr(X*X.T*K)", {}),
        ("tr(S*H) ~ at(df1, lam, mu)", {"mu": "7"}),
        ("tr((S/n + lam)^-1) ~ at(kappa*tr((Sigma + kappa)^-1), lam, n*lam)/lam", {}),
        ("sqrt(tr(S*G)) ~ sqrt(df1)", {}),
        ("tr(A*S*Sigma*S) ~ n^2*tr(A*Sigma^3) + n*tr(A*Sigma)*tr(Sigma^2)", {}),
        ("tr(S*G) ~ df1", {"n": "2*d", "lam": "d/3"}),
        ("measured(V_R) ~ s2*df2/(n - df2 - 1)", {}),
    ],
)
def test_true_equivalents_are_proved(claim, let):
    assert check(claim, **let).verdict is Verdict.PROVED


def test_the_minimum_norm_regime_is_proved_under_its_assumption():
    assert check("tr(K) ~ n/(d - n - 1)", isotropic(), ["d > n + 1"], lam="0").verdict == "proved"
    assert check("tr(K) ~ d/(d - n - 1)", isotropic(), ["d > n + 1"], lam="0").verdict == "refuted"


@pytest.mark.parametrize("formula", ["df2", "tr(Sigma*(Sigma + lam)^-1)"])
def test_a_mismatch_names_the_right_formula(formula):
    found = check(f"tr(S*G) ~ {formula}")
    assert found.verdict is Verdict.REFUTED
    assert found.witness and found.left != found.right
    assert "equivalent df1," in found.hints[0]


def test_a_witness_names_the_matrix_that_was_left_open():
    assert "A" in check("tr(A*S) ~ n*tr(A)*tr(Sigma)/d").witness


@pytest.mark.parametrize(
    "claim",
    [
        "tr(S^2) - n^2*tr(Sigma^2) - n*tr(Sigma)^2 ~ n*tr(Sigma^2)",
        "tr(S) - n*tr(Sigma) + 1 ~ 1",
        "tr(S*G) - n + lam/kappa + 1/n ~ 1/n",
        "var(tr(G)) ~ 1/n^2",
        "tr(S^-1) ~ tr(Sigma^-1)/(n - d)",
        "tr(sqrt(S)) ~ n",
        "tr((S + 1)^-1) ~ d",
    ],
)
def test_what_first_order_cannot_settle_is_undecided(claim):
    assert check(claim).verdict is Verdict.UNDECIDED


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("dot(beta, S^2*G^2*beta) == dot(beta, S*G*beta) - lam*dot(beta, S*G^2*beta)", True),
        ("dot(beta, S^2*G^2*beta) == dot(beta, S*G*beta) + lam*dot(beta, S*G^2*beta)", False),
        ("tr(K) - tr(G) == (n - d)/lam", True),
        ("tr(K) == tr(G)", False),
        ("dot(beta, G*X.T*y) == dot(beta, X.T*K*y)", True),
        ("norm(y - X*G*X.T*y)^2 == lam^2*norm(K*y)^2", True),
        ("tr(A*G) - tr(A*H) == (mu - lam)*tr(G*A*H)", True),
        ("tr(A*G) - tr(A*H) == (lam - mu)*tr(G*A*H)", False),
        ("tr(Sigma*G*A*H) == tr(Sigma*H*A*G)", True),
        ("tr(Sigma*G*A*S) == tr(Sigma*A*G*S)", False),
        ("tr(S*G) == df1", False),
        ("tr(S*S^-1) == d", False),
        ("tr(S*(S + lam*A)^-1) + lam*tr(A*(S + lam*A)^-1) == d", False),
        ("tr(S*G)/dot(noise, X*beta) == (d - lam*tr(G))/dot(noise, X*beta)", False),
        ("tr(S*G) < d - lam*tr(G)", False),
    ],
)
def test_identities_for_every_draw(claim, holds):
    proof = proof_for_every_draw(question(claim, ridge(), {}, ()), Budget.of(10 if holds else 0.5))
    assert (proof is not None) is holds
