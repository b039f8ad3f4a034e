import json
from pathlib import Path

import pytest
import sympy as sp

from numeric.balls.digits import digits
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from phicurve import derive
from proofs_checks.models.features.theory import features
from proofs_checks.models.ridge.theory import ridge
from symbolic.modelling.parameters import d, lam, n, p, s2

LINES = (Path(__file__).parents[2] / "cases" / "values.jsonl").read_text().splitlines()
ROWS = [row for row in map(json.loads, LINES) if row["model"] == "features"]


def values_of(model, spectrum, point, names, count):
    rules = spectral_rules(Setting(values=point, spectrum=spectrum))
    formulas = {name: model.quantities[name].xreplace(point) for name in names}
    return {name: digits(formula, {}, count, rules=rules) for name, formula in formulas.items()}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: " ".join(row["let"].values()))
def test_reference_values_to_45_digits(row):
    eigenvalues, target = (
        INDEX ** sp.Rational(row[key].removeprefix("k^")) for key in ("spectrum", "target")
    )
    given = {k: sp.oo if v == "oo" else sp.Rational(v) for k, v in row["let"].items()}
    point = {symbol: given[symbol.name] for symbol in features().symbols}
    spectrum = Spectrum(eigenvalues=eigenvalues, target=target, label="")
    for name, value in values_of(features(), spectrum, point, row["values"], 47).items():
        assert abs(sp.Rational(value) / sp.Rational(row["values"][name]) - 1) < 1e-45, name


def test_infinite_width_is_kernel_ridge_regression():
    point = {n: sp.S(5), d: sp.S(9), lam: sp.S.Half, s2: sp.S(3)}
    kernel = Spectrum(eigenvalues=INDEX**-2, target=1 / (INDEX + 1), label="")
    linear = Spectrum(eigenvalues=INDEX**-2, target=INDEX / (INDEX + 1), label="")
    names = features().observables
    wide = values_of(features(), kernel, {**point, p: sp.oo}, names, 30)
    assert wide == values_of(ridge(), linear, point, names, 30)


def test_without_a_ridge_and_with_few_eigenvalues_it_is_least_squares():
    point = {n: sp.S(10), p: sp.S(6), d: sp.S(2), lam: sp.S.Zero, s2: sp.S.One}
    spectrum = Spectrum(eigenvalues=1 / INDEX, target=sp.S.One, label="")
    found = values_of(features(), spectrum, point, ["nu2", "B_R", "V_R", "B_N"], 5)
    # V_R = s2 d/(n - d), and B_N = <theta, Lambda^-1 theta> p/(p - d).
    assert {k: float(v) for k, v in found.items()} == {"nu2": 0, "B_R": 0, "V_R": 0.25, "B_N": 4.5}


@pytest.mark.parametrize("name", features().quantities)
def test_each_derivation_ends_in_its_quantity(name):
    assert f"\n\n{name} == " in str(derive(name, model="features"))
