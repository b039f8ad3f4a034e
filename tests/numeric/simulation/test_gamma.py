import numpy as np
import pytest
from scipy import stats

from numeric.simulation.gamma import GammaSampler
from numeric.simulation.streams import Stream

COUNT = 200_000
LEVEL = 1e-3


def generators(count):
    return [Stream("gamma").generator(number) for number in range(count)]


@pytest.mark.parametrize("shape", [0.5, 1, 1.5, 2, 7.5, 500, 1e6])
def test_the_law_is_gamma(shape):
    sample = GammaSampler(np.full(COUNT // 4, shape)).draw(generators(4)).ravel()
    assert stats.kstest(sample, stats.gamma(shape).cdf).pvalue > LEVEL
    assert stats.kstest(sample, stats.gamma(shape + 0.03 * shape**0.5).cdf).pvalue < LEVEL


@pytest.mark.parametrize("shape", [1, 1.5, 4, 50])
def test_a_first_attempt_stands_exactly_when_marsaglia_and_tsang_accept_it(shape):
    (rng,), scale = generators(1), shape - 1 / 3
    normal, uniform = rng.standard_normal(COUNT), rng.random(COUNT)
    cube = (1 + normal / np.sqrt(9 * scale)) ** 3
    with np.errstate(invalid="ignore"):
        accepted = np.log1p(-uniform) < normal**2 / 2 + scale * (1 - cube + np.log(cube))
    (sample,) = GammaSampler(np.full(COUNT, shape)).draw(generators(1))
    assert not accepted.all()
    assert np.array_equal(np.isclose(sample, scale * cube, rtol=1e-10, atol=0), accepted)


def test_each_column_has_its_own_shape():
    shapes = np.array([3, 0.5, 0, 1, 40])
    sample = GammaSampler(shapes).draw(generators(4000))
    assert (np.abs(sample.mean(axis=0) - shapes) <= 4 * np.sqrt(shapes / 4000)).all()
