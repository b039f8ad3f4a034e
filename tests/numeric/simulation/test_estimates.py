import numpy as np
import pytest
import sympy as sp

from numeric.simulation.estimates import estimate
from numeric.simulation.streams import Stream
from numeric.simulation.tails import has_heavy_tails
from numeric.simulation.trials import spread_by
from numeric.spectra.spectrum import INDEX
from proofs_checks.models.isotropic.experiment import ISOTROPIC_EXPERIMENT
from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.experiment import RIDGE_EXPERIMENT
from proofs_checks.models.ridge.theory import ridge
from proofs_checks.running.spreading import workers
from symbolic.core.errors import InputError
from symbolic.modelling.parameters import d, lam, n


def test_draws_do_not_depend_on_the_workers(setting_of):
    setting, reports = setting_of(ridge()), []
    alone = estimate(ridge(), RIDGE_EXPERIMENT, setting, trials=30)
    with workers() as spread, spread_by(spread):
        shared = estimate(
            ridge(),
            RIDGE_EXPERIMENT,
            setting,
            trials=30,
            jobs=2,
            progress=lambda *r: reports.append(r),
        )
    assert alone.mean["R"] == shared.mean["R"]
    assert len(reports) > 1 and reports[-1] == (30, 30)


@pytest.mark.parametrize(("symbol", "points"), [(lam, [0, 0.5, 8]), (n, [5, 40, 5])])
@pytest.mark.parametrize(
    ("model", "experiment"), [(ridge(), RIDGE_EXPERIMENT), (isotropic(), ISOTROPIC_EXPERIMENT)]
)
def test_a_sweep_is_its_points_one_by_one(setting_of, model, experiment, symbol, points):
    swept = estimate(model, experiment, setting_of(model), sweep={symbol: np.array(points, float)})
    for index, point in enumerate(points):
        single = estimate(model, experiment, setting_of(model, **{symbol.name: sp.Rational(point)}))
        assert swept.mean["N"][index] == pytest.approx(single.mean["N"][0], rel=1e-9)


def test_only_the_points_near_the_threshold_lose_their_error_bar(setting_of):
    setting, sweep = setting_of(isotropic(), n=20, d=20), {lam: np.array([0, 1e-8, 5])}
    found = estimate(isotropic(), ISOTROPIC_EXPERIMENT, setting, sweep=sweep)
    assert np.isnan(found.stderr["R"]).tolist() == [True, True, False]
    assert len(found.warnings) == 1


def test_an_infinite_spectrum_is_truncated_openly(setting_of):
    found = estimate(ridge(), RIDGE_EXPERIMENT, setting_of(ridge(), d=sp.oo, eigenvalues=INDEX**-2))
    assert found.setting.values[d].is_finite and found.warnings


@pytest.mark.parametrize(
    ("values", "options", "complaint"),
    [
        ({"n": 10**7, "d": 10**7}, {}, "GB of memory"),
        ({}, {"trials": 10**13}, "fewer trials"),
        ({"n": "5/2"}, {}, "whole n"),
        ({"design": "cauchy"}, {}, "no design"),
        ({}, {"trials": 0}, "trials"),
        ({}, {"jobs": 0}, "workers"),
        ({}, {"seed": -1}, "negative"),
    ],
)
def test_bad_requests_are_refused(setting_of, values, options, complaint):
    with pytest.raises(InputError, match=complaint):
        estimate(ridge(), RIDGE_EXPERIMENT, setting_of(ridge(), **values), **options)


def test_generators_and_their_children_all_differ():
    generators = [Stream("a").branch(rung).generator(k) for rung in (1, 2) for k in range(50)]
    generators += [child for generator in generators for child in generator.spawn(2)]
    assert len({generator.random() for generator in generators}) == 300


@pytest.mark.parametrize(
    ("draw", "count", "lowest", "highest"),
    [
        (lambda rng, count: rng.normal(size=count), 20, 0, 0.01),
        (lambda rng, count: rng.chisquare(1, count), 2000, 0, 0.01),
        (lambda rng, count: np.ones(count), 100, 0, 0),
        (lambda rng, count: 1 / rng.chisquare(3, count), 2000, 0.95, 1),
    ],
)
def test_how_often_tails_are_called_heavy(draw, count, lowest, highest):
    rng = np.random.default_rng(0)
    assert lowest <= np.mean([has_heavy_tails(draw(rng, count)) for _ in range(400)]) <= highest
