"""How lets, spectra and functions of a matrix meet in a model."""

import pytest

from phicurve import InputError, Verdict, check, evaluate


def test_the_spectrum_cannot_be_moved():
    with pytest.raises(InputError, match="cannot move"):
        check("diff(df1, a) == 0", model="ridge", spectrum="k^-a")


def test_a_parameter_may_be_defined_by_the_spectrum():
    options = {"model": "ridge", "let": {"lam": "tr(Sigma)"}, "effort": "quick"}
    assert check("kappa < 2*tr(Sigma)/n", **options).verdict is Verdict.PROVED
    assert check("kappa < tr(Sigma)/n", expect="refuted", **options).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("model", "let"), [("ridge", {"d": "tr(Sigma)"}), ("isotropic", {"b": "dot(beta, beta)"})]
)
def test_a_let_that_is_circular_through_a_matrix_is_refused(model, let):
    with pytest.raises(InputError, match="circular"):
        check("R > 0", model=model, let=let)


def test_abs_of_a_matrix_acts_on_its_eigenvalues():
    values = evaluate("tr(abs(Sigma - 2))", model="ridge", spectrum=[1, 5])
    assert float(values["tr(abs(Sigma - 2))"]) == 4


def test_a_quantity_that_cancels_must_still_have_a_value():
    options = {"model": "ridge", "let": {"lam": 0}, "effort": "quick"}
    assert check("V_R - V_R == 0", **options).undefined_at
    assert check("V_R - V_R == 0", assume="d > n", **options).verdict is Verdict.PROVED
