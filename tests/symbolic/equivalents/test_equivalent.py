import pytest
import sympy as sp

from proofs_checks.models.features.theory import features
from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.theory import ridge
from proofs_checks.studies.extensions import declare
from symbolic.equivalents.equivalent import equivalent
from symbolic.equivalents.identities import vanishes
from symbolic.equivalents.naming import named
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.meaning.reading import read_expression
from symbolic.modelling.parameters import d, lam, n, s2

LET = {"S": "X.T*X", "G": "(S + lam)^-1", "g": "(Sigma + kappa)^-1"}
RIDGE_FORMULAS = {
    "B_R": "kappa^2*dot(beta, Sigma*g^2*beta)/(1 - df2/n)",
    "V_R": "s2*df2/(n - df2)",
    "B_N": "dot(beta, Sigma^2*g^2*beta) + tr(Sigma*g^2)*B_R/n",
    "V_N": "s2*tr(Sigma*g^2)/(n - df2)",
}
FEATURES_LET = {
    "g": "(Lambda + nu2)^-1",
    "q0": "dot(theta, g^2*theta)",
    "q1": "dot(theta, Lambda*g^2*theta)",
    "ups": "(p/n)*((1 - nu1/nu2)^2 + (nu1/nu2)^2*df2/(p - df2))",
    "c": "tr(Lambda*g^2)/(p - df2)",
    "bias": "nu2^2*(q0 + c*q1)/(1 - ups)",
    "primal": "(Z.T*Z + lam)^-1*Z.T",
    "dual": "Z.T*(Z*Z.T + lam)^-1",
}
FEATURES_FORMULAS = {
    "norm(theta - F.T*{fit}*U*theta/sqrt(p))^2": "bias",
    "norm(F.T*{fit}*noise)^2/p": "s2*ups/(1 - ups)",
    "norm({fit}*U*theta)^2": "p*q1/(p - df2) + (p*c/n)*bias",
    "norm({fit}*noise)^2": "s2*(p*c/n)/(1 - ups)",
}


def read(text, model=None, let=LET):
    model = model or ridge()
    return model.expand(read_expression(text, model=model, let=let))


def derived(text, model=None, let=LET):
    return equivalent(read(text, model, let), model or ridge())


@pytest.mark.parametrize("estimator", ["(X.T*X + lam)^-1*X.T*y", "X.T*(X*X.T + lam)^-1*y"])
@pytest.mark.parametrize("name", RIDGE_FORMULAS)
def test_the_estimator_alone_gives_the_ridge_formulas(estimator, name):
    formula = declare(None, [], estimator=estimator).model.quantities[name]
    published = read(RIDGE_FORMULAS[name])
    assert vanishes(formula - published, ridge())
    assert not vanishes(formula - published.xreplace({read("df2"): read("df1")}), ridge())


@pytest.mark.parametrize("fit", ["primal", "dual"])
@pytest.mark.parametrize("random", FEATURES_FORMULAS)
def test_two_substitutions_give_the_random_feature_formulas(fit, random):
    model = features()
    formula = derived(random.format(fit=fit), model, FEATURES_LET).expression
    published = read(FEATURES_FORMULAS[random], model, FEATURES_LET)
    assert vanishes(formula - published, model)
    slip = {model.quantities["df2"]: model.quantities["df1"]}
    assert not vanishes(formula - published.xreplace(slip), model)


@pytest.mark.parametrize(
    ("random", "formula"),
    [
        ("tr(S*G)", "df1"),
        ("d - lam*tr(G)", "df1"),
        ("tr((X*X.T + lam)^-1)", "1/kappa"),
        ("tr(S*G^2)", "tr(Sigma*g^2)/(n - df2)"),
        ("lam*dot(beta, S*G^2*beta)", "lam*dot(beta, Sigma*g^2*beta)/(n - df2)"),
        ("mean(tr(S^2))", "n*(n*tr(Sigma^2) + tr(Sigma)^2)"),
    ],
)
def test_results_come_in_the_form_of_a_paper(random, formula):
    assert derived(random).expression == read(formula)


def test_two_ridges_may_coincide():
    model = declare(ridge(), ["tr(Sigma*G*S*(S + mu)^-1)"], let=LET).model
    formula = derived("tr(Sigma*G*S*(S + mu)^-1)", model).expression
    assert vanishes(formula.xreplace({model.symbols[-1]: lam}) - read("df2/(n - df2)"), model)


def test_an_inverse_without_a_ridge_carries_its_condition():
    found = derived("tr((X.T*X)^-1)", isotropic(), {})
    assert (found.expression, found.conditions) == (d / (n - d), (n > d,))
    assert found.guarded.subs({n: 3, d: 5}) is sp.nan
    assert derived("tr((X*X.T)^-1)").conditions == (d > n,)
    assert derived("tr(S*S^-1)").conditions == (n > d,)


def test_least_squares_has_no_bias():
    model = declare(isotropic(), [], estimator="(X.T*X)^-1*X.T*y").model
    assert model.quantities["R"].args == ((s2 * d / (n - d), n > d),)


def test_names_come_with_their_equations():
    paper = named(derived("tr(S*G^2)").expression, ridge())
    assert set(map(str, paper.expression.free_symbols)) == {"T1", "df2", "n"}
    assert [str(equation.lhs) for equation in paper.equations] == ["lam", "df1", "T1", "df2"]


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("tr(G) + tr(sqrt(S))", "sqrt(X.T*X)"),
        ("2*opnorm(S)", "opnorm(X.T*X)"),
        ("tr((S - lam)^-1)", "(X.T*X - lam)^-1"),
        ("tr((S + G)^-1)", "^-1"),
        ("tr((S + lam + beta*beta.T)^-1)", "beta"),
        ("tr((S + Sigma*S*Sigma + lam)^-1)", "Sigma"),
        ("floor(tr(G)) + 1", "floor("),
        ("exp(tr(S))", "exp("),
        ("var(tr(G))", "mean("),
        ("mean(dot(noise, X*beta)^2)", "noise"),
        ("tr(S) - n*tr(Sigma) + 1", "tr(X.T*X)"),
        ("1/(tr(S*G) - df1)", "tr("),
        ("tr(S^30)", "X.T"),
    ],
)
def test_what_is_outside_is_refused_by_name(text, part):
    with pytest.raises(OutsideCalculus) as refusal:
        derived(text)
    assert part in refusal.value.rule.partition(" is outside")[0]
