import math

import pytest
import sympy as sp

from proofs_checks.claims.setup import Setup
from proofs_checks.kernel.checks import Layer, Verdict
from proofs_checks.methods.power_laws import methods as rates
from proofs_checks.methods.power_laws.asymptotics import expansion_of, sums_of
from proofs_checks.methods.power_laws.slopes import DECADES, Trend, trends
from proofs_checks.studies.opening import open_study
from symbolic.core.budget import Budget
from symbolic.modelling.parameters import n
from symbolic.spectral.power_laws.cases import whole_case
from tests.deciding import by_layer, decided

SOURCE = {"spectrum": "k^-alpha", "target": "k^((alpha - 1)/2 - alpha*r)"}
DOMAIN = ["alpha > 1", "r > 0"]


def setup_of(*, model="ridge", let=None, assume=(), **options):
    let = {"d": "oo", **(let or {"lam": "0"})}
    return {"model": model, "let": let, "assume": [*DOMAIN, *assume], **(options or SOURCE)}


def ask(text, **options):
    study = open_study([text], Setup.of(setup_of(**options)))
    (link,) = study.context.links(study.trees[0])
    return study.context.question(link.problem), study.spectrum


def by_exponents(text, **options):
    question, spectrum = ask(text, **options)
    assert rates.handles(question, spectrum)
    return decided(text, **setup_of(**options))


SCHEDULE = {"let": {"lam": "n^(1 - c)"}, "assume": ["c > 0"]}
WIDE = {"model": "features", "spectrum": "k^-alpha", "target": "k^(-1/2 - alpha*r)"}


@pytest.mark.parametrize(
    ("true", "false", "options"),
    [
        ("kappa == Theta(n^-min(c, alpha))", "kappa == Theta(n^-c)", SCHEDULE),
        ("V_N == Theta(kappa^(-1 - 1/alpha)/n)", "V_N == Theta(kappa^-1/n)", SCHEDULE),
        ("B_R == O(kappa^(2*r))", "B_R == o(kappa^(2*r))", {"assume": ["r < 1"]}),
        ("B_R == Omega(kappa^2)", "B_R == Theta(kappa^2)", {"assume": ["r >= 1"]}),
        ("B_N == Theta(log(n))", "B_N == O(1)", {"assume": ["r == 1/2"]}),
        ("V_R ~ s2*(alpha - 1)", "V_R ~ s2*(alpha - 1)*(1 + 1e-20)", {}),
        ("df1 ~ pi/2*sqrt(3/kappa)", "df1 ~ pi/2/sqrt(kappa)", {"spectrum": "3/(k + 1)^2"}),
        ("df1 ~ zeta(alpha)/n", "df1 ~ 1/n", {"let": {"lam": "n^2"}}),
        (
            "B_R == Theta(p^(-2*alpha*r))",
            "B_R == Theta(n^(-2*alpha*r))",
            {**WIDE, "let": {"lam": "0", "p": "sqrt(n)"}, "assume": ["r < 1/2"]},
        ),
    ],
)
def test_a_rate_is_proved_and_its_near_miss_refuted(true, false, options):
    assert by_exponents(f"{true} as n -> oo", **options).verdict is Verdict.PROVED
    assert by_exponents(f"{false} as n -> oo", **options).verdict is Verdict.REFUTED


def test_the_witness_lies_in_the_case_that_fails():
    check = by_exponents("B_R == Theta(kappa^(2*r)) as n -> oo", assume=["r <= 1"])
    assert check.witness["r"] == "1"


def test_limits():
    assert by_exponents("limit(V_R, n, oo) == s2*(alpha - 1)").verdict is Verdict.PROVED
    assert by_exponents("limit(V_N, n, oo) == oo").verdict is Verdict.PROVED
    assert by_exponents("limit(R, n, oo) == 0").verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("V_R == Theta(1)", {"spectrum": "k^-r", "target": "1/k"}),
        ("V_R/(r - 1)*(r - 1) == Theta(1)", {}),
        ("V_R == o(1)", {"assume": ["n < 10"]}),
    ],
    ids=["infinite trace", "undefined at r = 1", "limit outside the domain"],
)
def test_what_is_not_derived_is_undecided(text, options):
    assert by_exponents(f"{text} as n -> oo", **options).verdict is Verdict.UNDECIDED


def test_other_limits_are_left_to_other_methods():
    assert not rates.handles(*ask("R == O(1) as n -> oo", let={"d": "100", "lam": "1"}))
    assert not rates.handles(*ask("R == O(1) as lam -> 0", let={"n": "10"}))


def test_leading_terms_that_cancel_prove_nothing():
    setup = setup_of(let={"lam": "n^-2"}, spectrum="k^-2")
    found = by_layer("n - df1 == Theta(1) as n -> oo", seconds=2, **setup)
    assert found[Layer.SYMBOLIC].verdict is Verdict.UNDECIDED


def test_a_convergent_sum_in_an_assumption_restricts_the_exponent():
    def verdict(claim):
        return decided(claim, **setup_of(assume=["tr(Sigma^(1/2)) < oo"])).verdict

    assert (verdict("alpha > 2"), verdict("alpha > 2.001")) == (Verdict.PROVED, Verdict.REFUTED)


def test_slopes_support_but_never_refute():
    for exponent, verdict in {"-1/2": Verdict.SUPPORTED, "-0.5001": Verdict.UNDECIDED}.items():
        text = f"tr(Sigma*(Sigma + t)^-1) == Theta(t^({exponent})) as t -> 0"
        assert by_layer(text, **setup_of(spectrum="k^-2"))[Layer.PRECISION].verdict is verdict


@pytest.mark.parametrize("summand", ["(Sigma + 1/n)^-2", "(n*Sigma + 1)^-1", "(Sigma + n)^-1"])
@pytest.mark.parametrize("target", ["2*k^(-3/4)", "k^-3"])
def test_constants_match_certified_sums(summand, target):
    question, spectrum = ask(f"dot(beta, {summand}*beta) > 0", spectrum="3*k^-2", target=target)
    expression = question.theory(question.problem.statement.left)
    sums = sums_of(spectrum, whole_case(Budget.of(9)))
    term = expansion_of(spectrum, sums, n, sp.oo).leading(expression)
    leading = sums.spelled_out(term.coefficient) * term.order(n)
    (ratio,) = trends([expression / leading], spectrum, n, sp.oo, Budget.of(30))
    assert ratio.suggests("~")


def test_a_logarithm_is_not_mistaken_for_a_constant():
    trend = Trend(tuple(math.log(decade) for decade in DECADES), (1, 1, 1))
    assert trend.suggests("Omega")
    assert not (trend.suggests("Theta") or trend.suggests("O"))
