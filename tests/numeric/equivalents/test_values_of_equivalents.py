"""Balls, floats, generated code and the experiment are four routes to one number."""

import inspect

import numpy as np
import pytest
import sympy as sp

from numeric.balls.digits import digits
from numeric.equivalents.enclosures import equivalent_rules
from numeric.equivalents.floats import EquivalentEvaluator
from numeric.simulation.estimates import estimate
from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from proofs_checks.studies.extensions import declare
from symbolic.modelling.parameters import lam
from symbolic.printing.code import to_code

VALUES = {"n": 6, "n2": 5, "d": 8, "lam": 2, "mu": 3, "s2": sp.Rational(1, 4)}
SPECTRUM = Spectrum(eigenvalues=3 / INDEX, target=1 / sp.sqrt(INDEX), label="test")
ESTIMATORS = [
    "(X.T*X + lam*A)^-1*X.T*y",
    "(X.T*X + lam*sqrt(A))^-1*X.T*y",
    "(X.T*X + X2.T*X2 + lam)^-1*(X.T*y + X2.T*y2)",
    "(X.T*X + mu)^-1*X.T*X*(X.T*X + lam)^-1*X.T*y",
]


@pytest.fixture(scope="module", params=ESTIMATORS)
def case(request):
    declared = declare(
        None,
        [],
        estimator=request.param,
        designs={"X2": "n2, Sigma^2"},
        matrices={"A": "0.3^abs(i - j)"},
    )
    values = {symbol: sp.S(VALUES[symbol.name]) for symbol in declared.model.symbols}
    return declared, declared.fill(Setting(values=values, spectrum=SPECTRUM))


def certified(formula, setting):
    return digits(formula, setting.values, 20, rules=equivalent_rules(setting))


def test_floats_and_generated_code_agree_with_the_enclosure(case):
    declared, setting = case
    risk = declared.model.quantities["R"]
    exact = float(certified(risk, setting))
    (swept,) = EquivalentEvaluator(setting).evaluate([risk], {lam: np.array([1.0, 2.0])})
    assert swept[1] == pytest.approx(exact, rel=1e-11) != swept[0]

    scope = {}
    exec(to_code({"R": risk}, "numpy"), scope)
    eigenvalues, target = SPECTRUM.arrays(8)
    inputs = {"eigenvalues": eigenvalues, "coefficients": target, **setting.matrices}
    inputs |= {name: float(value) for name, value in VALUES.items()}
    wanted = inspect.signature(scope["R"]).parameters
    assert scope["R"](*(inputs[name] for name in wanted)) == pytest.approx(exact, rel=1e-11)


def test_the_experiment_measures_what_the_theory_predicts(case):
    declared, setting = case
    model, grown = declared.model, setting.grown(declared.model, 16)
    found = estimate(model, declared.experiment, grown, trials=30)
    for name in ("V_R", "R", "N", "train"):
        predicted = float(certified(model.quantities[name], grown))
        # The mean differs from its equivalent by a few times 1/n, and n is 96.
        allowed = 4 * found.stderr[name][0] + 0.02 * predicted
        assert abs(found.mean[name][0] - predicted) < allowed < 0.2 * predicted


def test_a_derivative_respects_the_order_of_matrices():
    declared = declare(None, [], estimator=ESTIMATORS[0], matrices={"A": "0.3^abs(i - j)"})
    values = {symbol: sp.S(VALUES[symbol.name]) for symbol in declared.model.symbols}
    setting = declared.fill(Setting(values=values, spectrum=SPECTRUM))
    norm, step = declared.model.quantities["N"], sp.Rational(1, 10**15)
    difference = (norm.xreplace({lam: lam + step}) - norm.xreplace({lam: lam - step})) / (2 * step)
    assert certified(norm.diff(lam), setting) == certified(difference, setting)
