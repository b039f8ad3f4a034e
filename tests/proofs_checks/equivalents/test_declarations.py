"""Designs, matrices and estimators, through the public functions."""

import numpy as np
import pytest

import phicurve
from proofs_checks.models.ridge.theory import ridge
from proofs_checks.studies.extensions import declare
from symbolic.core.errors import InputError

RIDGE = "(X.T*X + lam)^-1*X.T*y"
WEIGHTED = "(X.T*X + lam*A)^-1*X.T*y"
LET = {"n": 8, "d": 12, "lam": "1/2", "s2": "1/10"}
SETUP = {"spectrum": "1/k", "target": "1/sqrt(k)"}


def growth(declared):
    return {parameter.name: parameter.growth for parameter in declared.model.parameters}


def test_a_claim_that_needs_nothing_keeps_its_model():
    assert declare(ridge(), ["tr(X.T*X*(X.T*X + lam)^-1) ~ df1"]).model is ridge()
    assert declare(None, ["X > 0"]).model is None


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        ("(X.T*X/n + lam)^-1*X.T*y/n", {"lam": 0}),
        ("t*(X.T*X + lam)^-1*X.T*y + (1 - t)*(X.T*X + mu)^-1*X.T*y", {"lam": 1, "mu": 1, "t": 0}),
        ("eta*X.T*y", {"eta": -1}),
        ("(X.T*X + lam*Sigma^a)^-1*X.T*y", {"lam": 1, "a": 0}),
    ],
)
def test_parameters_grow_so_that_the_estimator_stays_the_same(estimator, expected):
    assert expected.items() <= growth(declare(None, [], estimator=estimator)).items()


def test_a_design_brings_its_size_and_labels():
    model = declare(None, [], designs={"X2": "n2, Sigma^2", "W": "2*n"}).model
    assert {"X2", "y2", "noise2", "W", "y_W"} <= model.matrices.keys()
    assert [p.name for p in model.parameters if p.is_size] == ["n", "d", "n2"]


@pytest.mark.parametrize("lam", ["1/2", "0"])
def test_an_estimator_is_a_model_for_every_command(lam):
    setup = {**SETUP, "let": {**LET, "lam": lam}}
    own = phicurve.evaluate("R", "N", "df2", estimator=RIDGE, digits=30, **setup)
    assert (
        own.values == phicurve.evaluate("R", "N", "df2", model="ridge", digits=30, **setup).values
    )


def test_an_estimator_outside_the_calculus_can_still_be_simulated():
    setup = {"estimator": "(sqrt(X.T*X) + lam)^-1*X.T*y", "let": {**LET, "n": 20}, **SETUP}
    with pytest.raises(InputError, match=r"sqrt\(X.T\*X\).* is outside"):
        phicurve.evaluate("R", **setup)
    assert phicurve.simulate("R", trials=3, **setup).estimates["R"].mean > 0


def test_a_given_matrix_is_the_same_from_a_formula_an_array_and_a_file(tmp_path):
    matrix = 0.5 ** np.abs(np.subtract.outer(np.arange(12), np.arange(12)))
    np.save(tmp_path / "a.npy", matrix)
    np.savetxt(tmp_path / "a.csv", matrix, delimiter=",")
    values = [
        phicurve.evaluate("R", estimator=WEIGHTED, matrices={"A": given}, let=LET, **SETUP).values
        for given in ("0.5^abs(i - j)", matrix, str(tmp_path / "a.npy"), tmp_path / "a.csv")
    ]
    assert all(value == values[0] for value in values)


@pytest.mark.parametrize("lam", ["1/2", "0"])
@pytest.mark.parametrize("samples", [8, 20])
def test_a_diagonal_given_matrix_agrees_with_the_spectral_route(lam, samples):
    setup = {**SETUP, "let": {**LET, "lam": lam, "n": samples}, "digits": 40}
    given = {"A": "cases(1/i^2, i == j, 0)"}
    dense = phicurve.evaluate("R", "N", estimator=WEIGHTED, matrices=given, **setup)
    spectral = phicurve.evaluate("R", "N", estimator=WEIGHTED.replace("A", "Sigma^2"), **setup)
    assert dense.values == spectral.values


@pytest.mark.parametrize("ridges", [{"lam": "1/2", "mu": "0"}, {"lam": "0", "mu": "1/2"}])
def test_distilling_through_an_interpolator_changes_nothing(ridges):
    student = "(X.T*X + mu)^-1*X.T*X*" + RIDGE
    found = phicurve.evaluate("R", "N", estimator=student, let={**LET, **ridges}, **SETUP)
    assert found.values == phicurve.evaluate("R", "N", model="ridge", let=LET, **SETUP).values


def test_pooling_two_samples_of_one_law_is_ridge_regression_on_both():
    pooled = "(X.T*X + X2.T*X2 + lam)^-1*(X.T*y + X2.T*y2)"
    split = {**LET, "n": 3, "n2": 5}
    found = phicurve.evaluate("R", estimator=pooled, designs={"X2": "n2"}, let=split, **SETUP)
    assert found.values == phicurve.evaluate("R", model="ridge", let=LET, **SETUP).values


@pytest.mark.parametrize(
    ("options", "where"),
    [
        ({"estimator": "beta"}, "estimator"),
        ({"estimator": "X.T*y + beta"}, "estimator"),
        ({"estimator": "dot(y, y)*X.T*y"}, "estimator"),
        ({"estimator": "X.T*X"}, "estimator"),
        ({"estimator": "X.T*("}, "estimator"),
        ({"designs": {"X2": "100"}}, "design X2"),
        ({"designs": {"X2": "n, -Sigma"}}, "design X2"),
        ({"designs": {"X2": "n, X.T*X"}}, "design X2"),
        ({"designs": {"X2": "n, Sigma/d"}}, "design X2"),
        ({"designs": {"X": "n"}}, "design X"),
        ({"matrices": {"R": ""}}, "matrix R"),
        ({"matrices": {"A": "r^abs(i - j)"}}, "matrix A"),
        ({"matrices": {"2A": ""}}, "matrix 2A"),
        ({"matrices": {"A": "missing.npy"}}, "matrix A"),
        ({"matrices": {"A": [[1, 2], [0, 1]]}}, "matrix A"),
        ({"matrices": {"A": [[1, 2], [2, 1]]}}, "matrix A"),
        ({"matrices": {"A": [[1, 2, 3], [2, 1, 5]]}}, "matrix A"),
    ],
)
def test_a_bad_declaration_is_refused_at_its_place(options, where):
    with pytest.raises(InputError) as refusal:
        declare(None, [], **options)
    assert refusal.value.where.startswith(where)
