"""Users' own claims about the models, each true one beside a near miss."""

import pytest

from phicurve import InputError, Verdict, check, evaluate
from proofs_checks.kernel.checks import Layer

G = {"g": "(Sigma + kappa)^-1"}
PAIRS = [
    ("isotropic", "V_R == V_N", "V_R == V_N*(1 + 1/10^30)", {}),
    ("isotropic", "kappa > lam/n", "kappa > (lam + d)/n", {}),
    ("isotropic", "B_R < b", "B_R < b*(1 - 1/10^12)", {}),
    ("ridge", "df2 < df1 < min(n, d)", "df2 < df1^2/d", {}),
    ("ridge", "df1^2 <= d*df2", "df1^2 < d*df2", {}),
    ("ridge", "df1 - df2 == kappa*tr(Sigma*g^2)", "df1 - df2 == kappa*tr(g^2)", {"let": G}),
    ("ridge", "diff(kappa, n) == -kappa/(n - df2)", "diff(kappa, n) == -kappa/(n - df1)", {}),
    ("ridge", "kappa == 0", "kappa > 0", {"let": {"lam": "0"}, "assume": ["n >= d"]}),
    ("ridge", "limit(kappa/lam, lam, oo) == 1/n", "limit(kappa/lam, lam, oo) == 1/d", {}),
    ("ridge", "df1 ~ n*tr(Sigma)/lam as lam -> oo", "df1 ~ n*d/lam as lam -> oo", {}),
    ("ridge", "V_R ~ s2*d/n as n -> oo", "V_R == o(1/n) as n -> oo", {}),
    ("features", "limit(nu1, p, oo) == at(nu2, p, oo)", "limit(nu1, p, oo) == nu2", {}),
]


@pytest.mark.parametrize(("model", "true", "false", "options"), PAIRS)
def test_a_true_claim_is_proved_and_its_near_miss_refuted(model, true, false, options):
    assert check(true, model=model, effort="quick", **options).verdict is Verdict.PROVED
    refuted = check(false, model=model, effort="quick", expect="refuted", **options)
    assert refuted.verdict is Verdict.REFUTED
    assert refuted.witness


def test_a_relation_of_observables_gets_all_three_layers():
    result = check("R == b - N", model="isotropic", let={"lam": "d*s2/b"})
    assert [(c.layer, c.verdict) for c in result.checks] == [
        (Layer.SYMBOLIC, Verdict.PROVED),
        (Layer.PRECISION, Verdict.SUPPORTED),
        (Layer.SIMULATION, Verdict.SUPPORTED),
    ]


def test_a_witness_can_be_put_back_in():
    witness = dict(check("V_N == V_R", model="ridge", effort="quick", expect="refuted").witness)
    spectrum, target = witness.pop("spectrum"), witness.pop("target")
    values = evaluate("V_N", "V_R", model="ridge", let=witness, spectrum=spectrum, target=target)
    assert values["V_N"] != values["V_R"]


def test_a_given_spectrum_narrows_the_claim():
    assert (
        check("V_N == V_R", model="ridge", spectrum="1", effort="quick").verdict is Verdict.PROVED
    )


@pytest.mark.parametrize("model", ["isotropic", "ridge"])
def test_the_threshold_is_named_not_proved_away(model):
    result = check("V_R > 0", model=model, let={"lam": "0"}, effort="quick")
    assert result.verdict is Verdict.UNDECIDED
    assert result.undefined_at["n"] == result.undefined_at["d"]


def test_zero_eigenvalues_move_the_threshold():
    options = {"model": "ridge", "let": {"lam": 0, "n": 3}, "effort": "quick"}
    assert check("kappa > 0", spectrum=[3, 2, 1, 1, 1], **options).verdict is Verdict.PROVED
    assert check("kappa > 0", spectrum=[3, 2, 0, 0, 0], **options).verdict is Verdict.REFUTED


@pytest.mark.parametrize("model", ["isotropic", "ridge"])
def test_contradictory_assumptions_are_bad_input(model):
    with pytest.raises(InputError, match="contradict"):
        check("R < 0", model=model, assume=["n > d", "d > n"])


def test_assumptions_that_no_spectrum_meets_prove_nothing():
    result = check("R < 0", model="ridge", assume=["df1 > n"], effort="quick")
    assert result.verdict is Verdict.UNDECIDED
