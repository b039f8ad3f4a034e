"""Each tuned path against the plain dense computation, and against exact Gaussian means."""

import mpmath
import numpy as np
import pytest

from numeric.simulation.designs import DESIGNS, draw_entries
from numeric.simulation.estimates import estimate
from numeric.simulation.experiment import Request, tabulate
from numeric.simulation.regression import measure_design
from numeric.simulation.streams import Stream
from numeric.simulation.threshold import threshold_caution
from proofs_checks.models.isotropic.experiment import ISOTROPIC_EXPERIMENT, measure_bidiagonal
from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.experiment import RIDGE_EXPERIMENT
from proofs_checks.models.ridge.theory import ridge

PARTS = ("B_R", "V_R", "B_N", "V_N")
SHAPES = [(5, 9), (9, 5), (6, 6), (1, 4), (4, 1), (1, 1)]


def plain(design, eigenvalues, target, lam):
    """The four parts from the estimator's definition, at 80 digits; lam = 0 as a limit."""
    with mpmath.workdps(80):
        x, beta = mpmath.matrix(design.tolist()), mpmath.matrix(target.tolist())
        estimator = (x.T * x + (lam or mpmath.mpf(10) ** -45) * mpmath.eye(x.cols)) ** -1 * x.T
        root, fit = mpmath.diag([mpmath.sqrt(e) for e in eigenvalues]), estimator * x * beta
        matrices = (root * (fit - beta), root * estimator, fit, estimator)
        return np.array([float(mpmath.mnorm(matrix, "f") ** 2) for matrix in matrices])


def over_signs(design, eigenvalues, target, lam):
    """Averaging over signs leaves a sum over the target's coordinates in the biases."""
    parts = np.array([plain(design, eigenvalues, row, lam) for row in np.diag(target)])
    return np.where([True, False, True, False], parts.sum(axis=0), parts[0])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("averaged", [False, True])
@pytest.mark.parametrize("decay", [1, 12])
def test_one_factorisation_gives_every_ridge(shape, averaged, decay):
    rng = np.random.default_rng(0)
    eigenvalues, target = np.arange(1.0, shape[1] + 1) ** -decay, rng.normal(size=shape[1])
    design, ridges = rng.normal(size=shape) * eigenvalues**0.5, np.array([0, 1e-9, 0.7, 1e9])
    parts = measure_design(design, eigenvalues, target, ridges, averaged=averaged)
    for index, lam in enumerate(ridges.tolist()):
        expected = (over_signs if averaged else plain)(design, eigenvalues, target, lam)
        if shape[0] < shape[1] and expected[0] < 1e-5 * eigenvalues @ target**2:
            # The average would cancel here, so the draw's own bias stands in for it.
            expected[0] = plain(design, eigenvalues, target, lam)[0]
        assert [parts[name][index] for name in PARTS] == pytest.approx(expected, 1e-7, 1e-40)


def test_a_singular_design_gets_the_minimum_norm_fit():
    design, target = np.array([[1.0, 1, -1], [1, 1, -1], [1, -1, 1], [1, 1, -1]]), np.arange(3.0)
    parts = measure_design(design, np.ones(3), target, np.zeros(1), averaged=False)
    assert [parts[name][0] for name in PARTS] == pytest.approx(plain(design, [1] * 3, target, 0))


@pytest.mark.parametrize(("n", "d"), SHAPES)
@pytest.mark.parametrize("lam", [0, 1e-9, 0.7, 1e12])
@pytest.mark.parametrize("averaged", [False, True])
def test_the_recurrences_match_the_matrix(n, d, lam, averaged):
    rows = np.arange(min(n, d))
    diagonal, beside = np.random.default_rng(1).standard_gamma([n - rows, d - 1 - rows])
    matrix = np.zeros((n, d + 1))
    matrix[rows, rows], matrix[rows, rows + 1] = diagonal**0.5, beside**0.5
    reference, target = (over_signs, np.full(d, d**-0.5)) if averaged else (plain, np.eye(d)[0])
    expected = reference(matrix[:, :d], np.ones(d), target, lam)
    found = np.ravel(measure_bidiagonal(diagonal[None], beside[None], d, lam, averaged=averaged))
    assert found == pytest.approx(expected, rel=1e-8, abs=1e-40)


@pytest.mark.parametrize(("n", "d"), [*SHAPES, (37, 50), (50, 37)])
@pytest.mark.parametrize("averaged", [False, True])
def test_a_draw_does_not_depend_on_its_batch(setting_of, n, d, averaged):
    # At lam = n, only some draws of a batch take the route that avoids cancellation.
    lams = np.array([0, n, n + d, 1e12])
    variants = {
        name: np.full(4, value) for name, value in {"n": n, "d": d, "b": 2, "s2": 3}.items()
    }
    setting = setting_of(isotropic(), n=n, d=d)
    request = Request(setting=setting, variants=variants | {"lam": lams}, averaged=averaged)
    draw, stream = ISOTROPIC_EXPERIMENT.prepare(request), Stream("batch")
    numbers = range(draw.size + 3)
    together = tabulate(draw, PARTS, [stream.generator(number) for number in numbers])
    alone = [[draw(stream.generator(number))[name] for name in PARTS] for number in numbers]
    assert np.array_equal(together, alone)


@pytest.mark.parametrize(("n", "d"), [(6, 11), (11, 6), (7, 7)])
def test_the_bidiagonal_law_is_that_of_a_gaussian_design(setting_of, n, d):
    values = {"n": n, "d": d, "eigenvalues": np.ones(d), "target": np.full(d, (2 / d) ** 0.5)}
    fast = estimate(
        isotropic(), ISOTROPIC_EXPERIMENT, setting_of(isotropic(), **values), trials=1500
    )
    dense = estimate(ridge(), RIDGE_EXPERIMENT, setting_of(ridge(), **values), trials=1500, seed=1)
    for name, mean in fast.mean.items():
        assert abs(mean - dense.mean[name]) < 4 * np.hypot(fast.stderr[name], dense.stderr[name])


def test_exact_gaussian_means_without_a_ridge(setting_of):
    setting = setting_of(isotropic(), n=10, d=25, lam=0, b=3, s2=2)
    found = estimate(isotropic(), ISOTROPIC_EXPERIMENT, setting, trials=3000)
    assert found.mean["B_R"] == pytest.approx(3 * (1 - 10 / 25))
    assert found.mean["B_N"] == pytest.approx(3 * 10 / 25)
    assert abs(found.mean["V_R"] - 2 * 10 / 14) < 4 * found.stderr["V_R"]
    assert abs(found.mean["V_R"] - 2 * 10 / 15) > 10 * found.stderr["V_R"]


@pytest.mark.parametrize(("design", "fourth"), list(zip(DESIGNS, (3, 1, 1.8), strict=True)))
def test_designs_are_standardised(design, fourth):
    entries = draw_entries(np.random.default_rng(0), (200_000,), design)
    moments = [np.mean(entries**power) for power in (1, 2, 4)]
    assert moments == pytest.approx([0, 1, fourth], rel=0.03, abs=0.01)


@pytest.mark.parametrize(
    ("rows", "eigenvalues", "lam", "warned"),
    [
        (20, np.ones(17), 0, True),
        (20, np.ones(16), 0, False),
        (20, np.ones(23), 0, True),
        (20, np.ones(24), 0, False),
        (2, np.ones(100), 0, False),
        (20, np.ones(20), 1e-6, True),
        (20, np.ones(20), 1, False),
        (20, np.repeat([1, 1e-9], 20), 0, True),
        (20, np.repeat([1, 0], [19, 30]), 0, True),
        (100, np.exp(-np.arange(200.0)), 0, True),
    ],
)
def test_known_heavy_tails(rows, eigenvalues, lam, warned):
    assert (threshold_caution(rows, eigenvalues, lam) is not None) == warned
