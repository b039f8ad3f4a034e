from dataclasses import replace

import numpy as np
import pytest
import sympy as sp

from numeric.estimation.problem import estimate_problem
from numeric.fast.evaluation import evaluate_floats
from numeric.simulation.estimates import estimate
from numeric.simulation.experiment import Request, Unmeasurable
from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from proofs_checks.models.features.experiment import FEATURES_EXPERIMENT
from proofs_checks.models.features.theory import features
from proofs_checks.models.registry import model_kit
from proofs_checks.models.ridge.theory import ridge
from symbolic.core.errors import InputError
from symbolic.modelling.parameters import d, lam, n, p, s2

POWER_LAW = Spectrum(eigenvalues=1 / INDEX, target=1 / INDEX, label="1/k")


def request(*, averaged=False, **values):
    variants = {name: np.array([float(value)]) for name, value in values.items()}
    return Request(
        setting=Setting(values={}, spectrum=POWER_LAW), variants=variants, averaged=averaged
    )


def setting(spectrum, values):
    return Setting(values={s: sp.nsimplify(v) for s, v in values.items()}, spectrum=spectrum)


@pytest.mark.parametrize(("width", "ridge_value"), [(4, 0.3), (9, 0.3), (4, 0), (9, 0)])
def test_one_draw_is_the_estimator_written_out(width, ridge_value):
    draw = FEATURES_EXPERIMENT.prepare(request(n=6, p=width, d=12, lam=ridge_value, s2=0.5))
    measured = draw(np.random.default_rng(1))
    rng, theta = np.random.default_rng(1), 1 / np.arange(1, 13)
    inputs = rng.standard_normal((6, 12))
    weights = rng.standard_normal((width, 12)) * np.sqrt(theta / width)
    z = inputs @ weights.T
    solver = np.linalg.pinv(z.T @ z + ridge_value * np.eye(width), rtol=1e-12) @ z.T
    fit = solver @ inputs @ theta
    expected = {
        "B_R": np.sum((theta - weights.T @ fit) ** 2),
        "V_R": 0.5 * np.sum((weights.T @ solver) ** 2),
        "B_N": fit @ fit,
        "V_N": 0.5 * np.sum(solver**2),
    }
    assert {name: measured[name][0] for name in expected} == pytest.approx(expected)


def assert_agree(model, experiment, where, *, trials, finite_size):
    found = estimate(model, experiment, where, trials=trials)
    theory = evaluate_floats([model.quantities[name] for name in model.observables], where)
    for name, predicted in zip(model.observables, theory, strict=True):
        allowed = 4 * found.stderr[name] + finite_size * predicted + 1e-12
        assert abs(found.mean[name] - predicted) < allowed, name


@pytest.mark.parametrize(
    ("width", "length", "ridge_value"),
    [(30, 150, 0), (180, 150, 0), (120, 20, 0), (sp.oo, 150, 0.5)],
)
def test_the_means_meet_the_theory_in_every_regime(width, length, ridge_value):
    where = setting(POWER_LAW, {n: 80, p: width, d: length, lam: ridge_value, s2: 0.25})
    # The means differ from the equivalents by a few parts in n.
    assert_agree(features(), FEATURES_EXPERIMENT, where, trials=40, finite_size=0.04)


def test_only_the_threshold_gets_a_caution():
    def caution(width, ridge_value):
        return FEATURES_EXPERIMENT.caution(request(n=50, p=width, d=400, lam=ridge_value, s2=1))

    assert caution(50, 0) and caution(52, 1e-9)
    assert not (caution(25, 0) or caution(100, 0) or caution(50, 1.0))


@pytest.mark.parametrize(("model", "options"), [(ridge, {}), (features, {"activation": "linear"})])
def test_resampling_a_gaussian_table_meets_the_theory(model, options):
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((4000, 60)) / np.sqrt(np.arange(1, 61))
    labels = inputs.sum(axis=1) / 4 + rng.standard_normal(4000) / 2
    pool = {"pool": 1500} if options else {}
    found = estimate_problem(model(), (inputs, labels), **options, **pool)
    values = {n: 100, d: 60, lam: 0.5, s2: found.residual + 0.25, **({p: 30} if options else {})}
    assert found.residual == pytest.approx(0.25, rel=0.1)
    assert_agree(
        model(), found.experiment, setting(found.spectrum, values), trials=60, finite_size=0.05
    )


def test_a_table_cannot_be_grown():
    found = estimate_problem(model_kit("ridge").theory, (np.eye(3), np.ones(3)))
    grown = Setting(values={}, spectrum=found.spectrum).grown(ridge(), 2)
    with pytest.raises(Unmeasurable):
        found.experiment.cost(replace(request(n=4, d=6, lam=1, s2=0), setting=grown))


def test_real_features_need_a_finite_width():
    found = estimate_problem(
        model_kit("features").theory, (np.eye(3), np.ones(3)), activation=np.abs, pool=5
    )
    with pytest.raises(InputError, match="finite width"):
        found.experiment.cost(request(n=2, p=np.inf, d=3, lam=1, s2=0))
