"""Each rule for matrices on a true claim, and on a near miss that no search stands before."""

import pytest

from phicurve import InputError, Verdict
from proofs_checks.sorts.matrices.methods import proof_of
from symbolic.core.budget import Budget
from symbolic.core.relations import relation
from symbolic.meaning.reading import read_problem
from tests.deciding import decided

DECLARE = [
    "A, B: matrix(d, d)",
    "P, Q: pd, matrix(d, d)",
    "H: psd, matrix(d, d)",
    "S, T: symmetric, matrix(d, d)",
    "X: matrix(n, d)",
    "u, v: vector(d)",
]
# What is assumed, a true claim, and a false one.
PAIRS = [
    ("", "(P*Q)^-1 == Q^-1*P^-1", "(P*Q)^-1 == P^-1*Q^-1"),
    ("", "(P + X.T*X)^-1*X.T == P^-1*X.T*(1 + X*P^-1*X.T)^-1", "(P + X.T*X)^-1*P == 1"),
    ("a > 0 and b > 0", "(H + a)^-1*(H + b)^-1*(b - a) == (H + a)^-1 - (H + b)^-1",
     "(H + a)^-1 == (H + b)^-1"),
    ("", "pinv(X) == pinv(X.T*X)*X.T", "pinv(X)*X == 1"),
    ("", "tr((X*X.T + 1)^-1) == tr((X.T*X + 1)^-1) + n - d",
     "tr((X*X.T + 1)^-1) == tr((X.T*X + 1)^-1)"),
    ("", "2^n*det(2 + X.T*X) == 2^d*det(2 + X*X.T)", "det(2 + X.T*X) == det(2 + X*X.T)"),
    ("", "det(P + u*v.T) == det(P)*(1 + dot(v, P^-1*u))", "det(P + u*v.T) >= det(P)"),
    ("", "det(1 + H*P) != 0", "det(1 + H*S) != 0"),
    ("", "det(t - A*B) == det(t - B*A)", "det(t - X*X.T) == det(t - X.T*X)"),
    ("0 < a and a <= S and S <= b", "norm((b - S)*u) <= (b - a)*norm(u)", "a < b"),
    ("A*u == c*u", "A^2*u == c^2*u", "A.T*u == c*u"),
    ("", "sqrt(H^2) == H", "sqrt(S^2) == S"),
    ("", "abs(S) >= S", "abs(S) == S"),
    ("X*X.T > 0", "X.T*(X*X.T)^-1*X <= 1", "X.T*(X*X.T)^-1*X >= 1"),
    ("P <= Q", "Q^-1 <= P^-1", "Q^-1 < P^-1"),
    ("P <= Q and S <= P and det(S) != 0", "sqrt(P) <= sqrt(Q)", "P^-1 <= S^-1"),
    ("P <= Q", "log(P) <= log(Q)", "P^(3/2) <= Q^(3/2)"),
    ("", "S*T + T*S <= S^2 + T^2", "P*Q + Q*P >= 0"),
    ("S <= T", "tr(S*H) <= tr(T*H)", "det(S) <= det(T)"),
    ("", "tr(H*P) >= 0", "tr(H*P*Q) >= 0"),
    ("", "opnorm(A*B) <= opnorm(A)*opnorm(B)", "opnorm(A^2) == opnorm(A)^2"),
    ("", "opnorm(H) == eigmax(H)", "opnorm(S) == eigmax(S)"),
    ("", "grad(dot(u, A*u), u) == (A + A.T)*u", "grad(dot(u, A*u), u) == 2*A*u"),
    ("", "grad(tr(B*A*B), A) == (B^2).T", "grad(tr(B*A*B), A) == B^2"),
    ("", "grad(log(det(P)) + tr(A*P), P) == P^-1 + (A + A.T)/2", "grad(tr(A*P), P) == A.T"),
    ("", "diff((A + t*B)^2, t) == A*B + B*A + 2*t*B^2", "diff((A + t*B)^2, t) == 2*(A + t*B)*B"),
]  # fmt: skip


@pytest.mark.parametrize(("assumed", "true", "false"), PAIRS)
def test_a_rule_proves_its_claim_and_not_the_near_miss(assumed, true, false):
    setup = {"declare": DECLARE, "assume": [assumed] if assumed else []}
    assert decided(true, searching=False, **setup).verdict is Verdict.PROVED
    problem = read_problem(false, **setup)
    claim = relation(problem.statement.left, problem.statement.operator, problem.statement.right)
    assert proof_of(claim, problem.assumptions, Budget.of(0.4)) is None


@pytest.mark.parametrize(
    "claim",
    [
        "H*H^-1 == 1",
        "A^-1 - A^-1 == 0",
        "sqrt(S)^2 == S",
        "exp(log(H)) == H",
        "H^t*H^(-t) == 1",
        "grad(norm(u), u)*norm(u) == u",
        "grad(det(A), A)*A.T == det(A)",
    ],
)
def test_what_may_have_no_value_is_not_proved(claim):
    found = decided(claim, seconds=1, searching=False, declare=DECLARE)
    assert found.verdict is Verdict.UNDECIDED
    assert "definedness" in [check.method for check in found.checks]


@pytest.mark.parametrize(
    ("claim", "setup", "holds"),
    [
        ("tr(A*B) >= 0", {"matrices": {"A": "", "B": ""}}, True),
        ("(X.T*X + lam)^-1*X.T == X.T*(X*X.T + lam)^-1", {}, True),
        ("Sigma + lam > 0", {}, True),
        ("Sigma > 0", {}, False),
        ("tr(C*Sigma) <= opnorm(C)*tr(Sigma)", {"declare": ["C: matrix"]}, True),
        ("(X.T*X)^-1*X.T*X*u == u", {"declare": ["u: vector"]}, False),
    ],
)
def test_the_matrices_of_a_model(claim, setup, holds):
    found = decided(claim, seconds=20 if holds else 1, searching=False, model="ridge", **setup)
    assert (found.verdict is Verdict.PROVED) is holds


@pytest.mark.parametrize("claim", ["grad(opnorm(A), A) == A", "diff(eigmin(S + t*T), t) == 0"])
def test_a_derivative_that_is_not_known_is_refused(claim):
    with pytest.raises(InputError, match="Cannot"):
        read_problem(claim, declare=DECLARE)


@pytest.mark.parametrize(
    ("claim", "setup", "reason"),
    [
        ("norm(A, 2) == norm(A)", {}, "opnorm"),
        ("det(X.T*X + 2) >= det(2*I)", {}, "size of the identity"),
        ("at(tr(A), A, 1) == 1", {}, "not a number"),
        ("tr(A + 1) == tr(A) + d", {"let": {"d": "oo"}}, "finite"),
        ("tr(A + 1) == tr(A) + d", {"let": {"d": "oo"}, "model": "isotropic"}, "finite"),
    ],
)
def test_what_has_no_single_meaning_is_refused(claim, setup, reason):
    declare = ["A: matrix"] if "model" in setup else DECLARE
    with pytest.raises(InputError, match=reason):
        decided(claim, declare=declare, **setup)


@pytest.mark.parametrize(("factor", "verdict"), [(6, Verdict.PROVED), (3, Verdict.REFUTED)])
def test_the_lets_of_a_model_reach_declared_names(factor, verdict):
    setup = {"model": "ridge", "declare": ["C: matrix"], "let": {"d": "3", "lam": "2"}}
    assert decided(f"tr(C + lam) == tr(C) + {factor}", **setup).verdict is verdict


def test_an_entry_is_a_form_in_unit_vectors():
    setup = {"declare": ["H: psd, matrix(d, d)"], "assume": ["1 <= i <= d", "1 <= j <= d"]}
    true = decided("H[i, j]^2 <= H[i, i]*H[j, j]", searching=False, **setup)
    assert true.verdict is Verdict.PROVED
    false = decided("H[i, j] >= 0", seconds=0.5, searching=False, **setup)
    assert false.verdict is not Verdict.PROVED


def test_a_matrix_with_no_value_is_sampled_and_never_listed():
    setup = {"matrices": {"A": ""}, "spectrum": "1/k", "let": {"d": "2"}}
    assert decided("tr(A*Sigma) <= 1/100", **setup).verdict is Verdict.REFUTED
    assert decided("tr(A) >= 1/100", seconds=2, **setup).verdict is not Verdict.PROVED
