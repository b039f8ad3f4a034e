import json
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

from numeric.balls.digits import digits
from numeric.fast import evaluation
from numeric.fast.arithmetic import Paired, Rounded
from numeric.fast.evaluation import decimal_of, evaluate_floats
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import INDEX as k
from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.models.features.theory import features
from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.theory import ridge
from symbolic.core.errors import InputError
from symbolic.matrices.nodes import EIGENVALUE as x
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace, TargetForm
from symbolic.modelling.parameters import b, d, lam, n, p, s2

R, oo = sp.Rational, sp.oo
MODELS = {"ridge": ridge, "features": features}
ROWS = [
    json.loads(line)
    for line in (Path(__file__).parents[2] / "cases/values.jsonl").read_text().splitlines()
]
SPECTRUM, TARGET = k ** R(-3, 2), k ** R(-11, 10)
ELEVEN_DIGITS = 5e-12


def setting(eigenvalues=SPECTRUM, target=TARGET, **values):
    values = {"n": 100, "p": 200, "d": 800, "lam": "1/1000", "s2": "1/100", "b": 1} | values
    return Setting(
        values={
            s: oo if values[s.name] in (oo, "oo") else R(values[s.name])
            for s in (n, p, d, lam, s2, b)
        },
        spectrum=Spectrum(eigenvalues=eigenvalues, target=target, label="test"),
    )


def certified(formulas, where, **moved):
    point = {
        s: decimal_of(moved[s.name]) if s.name in moved else v for s, v in where.values.items()
    }
    rules = spectral_rules(Setting(values=point, spectrum=where.spectrum))
    return [float(digits(formula, point, 17, rules=rules)) for formula in formulas]


@pytest.fixture
def floats_only(monkeypatch):
    monkeypatch.setattr(evaluation, "certified_float", lambda *_: pytest.fail("left the floats"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: " ".join(row["let"].values()))
def test_reference_values_to_45_digits_and_to_11_in_floats(row, floats_only):
    assert (row["spectrum"], row["target"]) == ("k^-1.5", "k^-1.1")
    where = setting(**row["let"])
    formulas = [MODELS[row["model"]]().quantities[name] for name in row["values"]]
    rules = spectral_rules(where)
    quick = evaluate_floats(formulas, where)
    with localcontext(prec=60):
        for formula, value, text in zip(formulas, quick, row["values"].values(), strict=True):
            exact = Decimal(digits(formula, where.values, 50, rules=rules))
            assert abs(exact - Decimal(text)) <= Decimal(text) * Decimal("1e-46")
            assert value[0] == pytest.approx(float(text), rel=ELEVEN_DIGITS, abs=0)


def test_a_compressed_array_agrees_with_dense_matrices(floats_only):
    rng = np.random.default_rng(0)
    eigenvalues, target = rng.lognormal(0, 3, 50_000), rng.normal(size=50_000)
    eigenvalues[::10] = 0
    ridges = np.geomspace(1e-6, 1e8, 5)
    formulas = [ridge().quantities[name] for name in ("kappa", "B_R", "V_N")]
    found = evaluate_floats(formulas, setting(eigenvalues, target, d=50_000), {lam: ridges})
    for penalty, *values in zip(ridges, *found, strict=True):
        kappa = brentq(
            lambda r, at=penalty: 100 - at / r - np.sum(eigenvalues / (eigenvalues + r)),
            1,
            1e9,
            rtol=1e-15,
        )
        spread = eigenvalues / (eigenvalues + kappa) ** 2
        room = 100 - spread @ eigenvalues
        plain = [kappa, 100 * kappa**2 * (target**2 @ spread) / room, spread.sum() / room / 100]
        assert values == pytest.approx(plain, rel=ELEVEN_DIGITS, abs=0)


@pytest.mark.parametrize(
    ("model", "where", "symbol", "values"),
    [
        (ridge, setting(n=10**6, d=10**6), lam, [1e-25, 1e3]),
        (ridge, setting(lam=0), d, [3, 99, 101, 5000, 10**9]),
        (ridge, setting(d=oo, lam=0), n, [2.5, 1e12]),
        (ridge, setting(2**-k, 1 / k, d=oo), lam, [1e-14, 1]),
        (ridge, setting(2**-k, 1 / k, d=1500), lam, [1e-14]),
        (ridge, setting(1 - k / d, 1 / k, d=20_000, n=19_999), lam, [1e-9]),
        (ridge, setting(k**-b, d=oo), b, [1.05, 4]),
        (features, setting(lam=0, d=50), p, [49, 51, 100]),
        (features, setting(p=100), lam, [1e-20, 1e9]),
        (isotropic, setting(n=800), lam, [1e-30, 1e30]),
    ],
)
def test_hard_sweeps_stay_in_floats_and_keep_11_digits(model, where, symbol, values, floats_only):
    formulas = [model().quantities[name] for name in ("R", "N")]
    found = np.array(evaluate_floats(formulas, where, {symbol: np.array(values, dtype=float)}))
    for column, value in zip(found.T, values, strict=True):
        expected = certified(formulas, where, **{symbol.name: value})
        assert column == pytest.approx(expected, rel=ELEVEN_DIGITS, abs=0)


def test_kinks_and_steps_are_not_smoothed_over(floats_only):
    index = np.arange(1.0, 30_001)
    eigenvalues = (2 + (-1) ** index) / index
    where = setting((2 + (-1) ** k) / k, 1 / (1 + sp.floor(k / 7)), d=30_000)
    found = evaluate_floats([SpectralTrace(abs(x - R(1, 999)), d), TargetForm(x, d)], where)
    expected = [abs(eigenvalues - 1 / 999).sum(), eigenvalues @ (1 + index // 7) ** -2]
    assert np.ravel(found) == pytest.approx(expected, rel=ELEVEN_DIGITS, abs=0)


def test_a_formula_that_cancels_is_redone_rather_than_wrong():
    where, kappa = setting(n=1600, lam="1e-20"), EffectiveRidge(lam, n, oo, d)
    lost = TargetForm(1, d) - TargetForm(x / (x + kappa), d)
    kept = TargetForm(kappa / (x + kappa), d)
    first, second = evaluate_floats([lost, kept], where)
    assert first == pytest.approx(second, rel=ELEVEN_DIGITS, abs=0)


def test_nested_roots_with_shapes_agree_with_balls(floats_only):
    inner = EffectiveRidge(lam, n, oo, d)
    outer = EffectiveRidge(2 * lam, n / 2, p, d, x / (x + inner))
    formulas = [outer, TargetForm(sp.sqrt(x) * sp.exp(-x / outer), d)]
    found = np.ravel(evaluate_floats(formulas, setting()))
    assert found == pytest.approx(certified(formulas, setting()), rel=ELEVEN_DIGITS, abs=0)


def test_the_threshold_gives_the_limit_from_above():
    formulas = [isotropic().quantities[name] for name in ("R", "B_R", "B_N")]
    found = np.ravel(evaluate_floats(formulas, setting(n=800, lam=0)))
    assert found.tolist() == [np.inf, 0, 1]


def test_an_undefined_point_is_nan_and_a_divergent_sum_is_refused():
    (found,) = evaluate_floats([sp.log(lam - 1)], setting(), {lam: np.array([0.5, 2])})
    assert np.isnan(found[0]) and found[1] == 0
    with pytest.raises(InputError, match="diverges"):
        evaluate_floats([SpectralTrace(sp.sqrt(x), oo)], setting())


NUMBERS = st.floats(1e-6, 1e6)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(NUMBERS, NUMBERS, NUMBERS, st.sampled_from([Rounded, Paired]))
def test_the_running_error_covers_the_true_error(first, second, third, kind):
    def formula(a, b, c):
        return ((a + b) * (a - b) - a * a + c) / (b / c + a)

    found = formula(*map(kind.exactly, (first, second, third)))
    parts = [found.value] if kind is Rounded else [found.high, found.low]
    true = formula(*map(Fraction, (first, second, third)))
    assert abs(sum(Fraction(float(part)) for part in parts) - true) <= float(found.error)
