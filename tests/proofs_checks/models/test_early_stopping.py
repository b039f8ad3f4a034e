"""Models flow and descent: certified values, floats, the simulator and the calculus."""

import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from flint import arb, ctx
from scipy.integrate import solve_ivp

import phicurve
from numeric.balls.enclosure import Encloser
from numeric.fast.filters import sweep_filtered
from numeric.simulation.designs import draw_entries
from numeric.simulation.experiment import Request
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from proofs_checks.models.registry import model_kit
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.equivalents.equivalent import equivalent
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.matrices.filters import Filtered, FilteredForm
from symbolic.meaning.reading import read_expression
from tests.deciding import decided

PARTS = ("B_R", "V_R", "B_N", "V_N")
LINES = (Path(__file__).parents[2] / "cases" / "filters.jsonl").read_text().splitlines()
ROWS = [row for row in map(json.loads, LINES) if row["model"] != "ridge"]
WITH_ZEROS = np.array([2.0, 1.0, 1.0, 0.5, 0.125, 0.0, 0.0, 0.0])


def setting_of(model, eigenvalues, **values):
    point = {s: sp.nsimplify(values[s.name]) for s in model.symbols if s.name in values}
    return Setting(
        values=point, spectrum=Spectrum(eigenvalues=eigenvalues, target=1 / INDEX, label="")
    )


def ball(formula, setting):
    with ctx.workprec(80):
        return Encloser(setting.values, bits=80, rules=spectral_rules(setting))(formula)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["model"])
def test_both_routes_give_the_known_digits(row):
    setup = {key: row[key] for key in ("model", "spectrum", "target", "let")}
    found = phicurve.evaluate(*PARTS, **setup)
    assert [Decimal(found.values[part]) for part in PARTS] == [
        Decimal(row["values"][part]) for part in PARTS
    ]
    assert set(found.routes.values()) == {("mpmath", "arb")}


@pytest.mark.parametrize("eigenvalues", [1 / INDEX, WITH_ZEROS], ids=["power", "zeros"])
@pytest.mark.parametrize("n", [3, 20])
@pytest.mark.parametrize("name", ["flow", "descent"])
def test_after_a_long_time_the_fit_is_that_of_least_norm(name, n, eigenvalues):
    model, ridge = model_kit(name).theory, model_kit("ridge").theory
    values = {"n": n, "d": 8, "s2": 0.5, "t": 10**6, "eta": 0.25, "lam": 0}
    for part in PARTS:
        late = ball(model.quantities[part], setting_of(model, eigenvalues, **values))
        limit = ball(ridge.quantities[part], setting_of(ridge, eigenvalues, **values))
        assert abs(late - limit) < arb(10) ** -18


@pytest.mark.parametrize(("n", "d"), [(5, 8), (8, 8), (30, 8), (40, 120)])
@pytest.mark.parametrize("name", ["flow", "descent"])
def test_floats_alone_agree_with_balls_at_every_time(name, n, d):
    model = model_kit(name).theory
    eigenvalues = 1 + INDEX / 100 if d > 8 else 1 / INDEX
    time, times = model.symbols[-2], np.array([1.0, 30.0, 1e6][: 2 if d > 8 else 3])
    values = {"n": n, "d": d, "eta": 0.125}
    for node in model.quantities["R"].atoms(Filtered):
        setting = setting_of(model, eigenvalues, **values)
        fast = sweep_filtered(node, setting, {time: times}, len(times), lambda *_: None)
        for at, value in zip(times, fast.value, strict=True):
            exact = ball(node, setting_of(model, eigenvalues, t=int(at), **values))
            assert value == pytest.approx(float(exact), rel=1e-11, abs=1e-290)


def by_descent(gradient, start):
    for _ in range(7):
        start = start - 0.3 * gradient(start)
    return start


def by_flow(gradient, start):
    def slope(_, w):
        return -gradient(w.reshape(start.shape)).ravel()

    return (
        solve_ivp(slope, (0, 7), start.ravel(), rtol=1e-11, atol=1e-13)
        .y[:, -1]
        .reshape(start.shape)
    )


@pytest.mark.parametrize(("name", "train"), [("descent", by_descent), ("flow", by_flow)])
@pytest.mark.parametrize("n", [4, 9])
def test_the_simulator_measures_what_training_gives(name, train, n):
    kit, d = model_kit(name), 6
    values = {"n": n, "d": d, "s2": 0.5, "t": 7, "eta": 0.3}
    variants = {key: np.array([float(value)]) for key, value in values.items()}
    request = Request(
        setting=setting_of(kit.theory, 1 / INDEX, **values), variants=variants, averaged=False
    )
    measured = kit.experiment.prepare(request)(np.random.default_rng(0))
    spectrum = beta = 1 / np.arange(1, d + 1)
    design = draw_entries(np.random.default_rng(0), (n, d), "gaussian") * np.sqrt(spectrum)
    gain = train(lambda w: design.T @ (design @ w - np.eye(n)) / n, np.zeros((d, n)))
    fit = gain @ design @ beta
    expected = (spectrum @ (fit - beta) ** 2, spectrum @ (gain**2).sum(axis=1) / 2, fit @ fit)
    assert [measured[part][0] for part in PARTS[:3]] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("power", [1, 2])
def test_polynomial_filters_agree_with_the_calculus_of_words(power):
    model, x = model_kit("ridge").theory, EIGENVALUE
    setting = setting_of(model, 1 / INDEX, n=4, d=6)
    word = f"dot(beta, Sigma*X.T*X*Sigma^{power}*(X.T*X)^2*beta)"
    by_pairings = equivalent(read_expression(word, model=model), model).expression
    by_loop = FilteredForm(*model.symbols[:2], x, x, x, x**power, x**2)
    assert abs(ball(by_pairings, setting) - ball(by_loop, setting)) < arb(10) ** -18


@pytest.mark.parametrize(
    "word",
    [
        "tr(exp(-X.T*X/n)*(X.T*X + n)^-1)",
        "tr(sqrt(X.T*X))",
        "tr((exp(-X.T*X/n)*Sigma)^3)",
        "tr(exp(-X.T*X/n - Sigma))",
    ],
)
def test_a_word_beyond_cauchys_formula_is_refused(word):
    model = model_kit("ridge").theory
    with pytest.raises(OutsideCalculus, match="random matrix"):
        equivalent(read_expression(word, model=model), model)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("diff(V_N, t) >= 0", "proved"),
        ("diff(B_R, t) >= 0", "undecided"),
        ("V_N <= 0", "undecided"),
    ],
)
def test_algebra_knows_only_the_evident_signs(claim, verdict):
    found = decided(claim, model="flow", searching=False, let={"d": "2"})
    assert found.verdict == verdict


def test_the_best_stopping_time_beats_its_neighbours():
    setup = {"spectrum": "1", "target": "1/3", "let": {"d": 9, "s2": 1}, "model": "flow"}
    found = phicurve.curve("R", sweep="n=9:10:2", each="t=1,2,1000", best_lam=True, **setup)
    assert (found.columns["R_at_best_t"] < found.columns["R"]).all()
