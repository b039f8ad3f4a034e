"""The entropy constants against their tables, and the written arguments' finite parts."""

import math
from fractions import Fraction

import mpmath as mp
import pytest
import sympy as sp

from numeric.balls.digits import digits
from numeric.series.values import SERIES_RULES
from proofs_checks.models.entropy.theory import d, entropy, k

NAMES = ("bracket", "D_inf", "C_A", "T", "C_B")
TABLE = {
    6: "3.3701360049114556798 2483.6751221267827906 332619.54539551595098 "
    "37.892888390043616048 173.09063953257448907",
    10: "3.5638848196702108945 3923.7492102417195873 836604.04016009777000 "
    "57.603718509819100971 287.81730020392972602",
    100: "3.9460032843835063541 36325.416879389829127 17653581.295468032987 "
    "501.21788775992382086 2943.2184252603335955",
    10**3: "3.9944697173046815104 360342.09357094543041 193282334.41755255478 "
    "4937.3598433435738011 29559.269224188732845",
    10**6: "3.9999944548374894601 360018853.22119766285 195278502836.63278369 "
    "4929054.9305411950519 29574264.602004703462",
}


def value(name, dimension, count=20, stage=1):
    point = {d: sp.Integer(dimension), k: sp.Integer(stage)}
    return digits(entropy().quantities[name], point, count, rules=SERIES_RULES)


@pytest.mark.parametrize("dimension", TABLE)
def test_twenty_digit_tables(dimension):
    assert [value(name, dimension) for name in NAMES] == TABLE[dimension].split()


def test_limit_of_the_radius():
    assert value("C_inf", 6) == "11.644934066848226436"


def test_many_digits_in_a_billion_dimensions():
    # The series left in D_inf is below 2^-(3 * 10^9) here.
    with mp.workdps(320):
        expected = 1 + 128 * (mp.zeta(2) - 1 - (3 * 10**9 + 2) * mp.zeta(2, 1, 1))
        assert abs(mp.mpf(value("D_inf", 10**9, 300)) / expected - 1) < mp.mpf(10) ** -299


def test_partial_sums_follow_the_textbook_recursion():
    volume, q, radius, count = 7, 21, 11.0, 1.0
    for stage in range(2, 6):
        radius += 1 / stage**2
        spread = stage ** (2 * q / volume - 4)
        count += 2 ** (2 * q / volume + 1) * (1 + math.log(1 + spread * stage**q)) / spread
        assert float(value("C_k", volume, stage=stage)) == pytest.approx(radius, rel=1e-14)
        assert float(value("D_k", volume, stage=stage)) == pytest.approx(count, rel=1e-14)


@pytest.mark.parametrize("name", entropy().quantities)
def test_each_derivation_ends_in_its_quantity(name):
    last = entropy().derivation(name)[-1].result
    assert (last.lhs.name, last.rhs) == (name, entropy().quantities[name])


def lattice_points(dimension, m):
    """The integer points of the l1 ball, counted one coordinate at a time."""
    counts = [1] * (m + 1)
    for _ in range(dimension):
        counts = [counts[r] + 2 * sum(counts[:r]) for r in range(m + 1)]
    return counts[m]


def nets_are_small_enough(dimension, m):
    squared = min(Fraction(m - 1, m**2), Fraction(dimension, (m - 1) ** 2)) if m > 1 else 1
    size = 2 * lattice_points(dimension, m) - 1
    return size**2 * squared**dimension <= (2 ** (dimension + 1) + 1) ** 2


def test_covering_condition_holds_from_six_dimensions_on():
    assert all(nets_are_small_enough(n, m) for n in range(6, 30) for m in range(1, 40))
    assert [m for m in range(1, 40) if not nets_are_small_enough(5, m)] == [7, 8, 9, 10]
    assert not any(all(nets_are_small_enough(n, m) for m in range(1, 40)) for n in (3, 4))


@pytest.mark.parametrize("dimension", [6, 10, 100])
@pytest.mark.parametrize("eps", ["0.99", "0.1", "1e-6"])
def test_multi_level_plan_meets_its_radius_and_its_count(dimension, eps):
    """Build the plan of the written argument in whole numbers, and count its outcomes exactly."""
    with mp.workdps(200):
        eps, p = mp.mpf(eps), mp.mpf(2 * dimension) / (dimension + 2)
        scale = mp.root(2 ** (dimension + 1) + 1, dimension)
        n = (mp.sqrt(1.5) * scale / eps) ** p
        delta = scale / mp.root(n, dimension)
        last = next(j for j in range(999) if n * mp.mpf(4) ** -j <= 1)
        squared_error, log_count = (delta / 4**last) ** 2, 0
        for j in range(last, -999, -1):
            if delta * mp.mpf(4) ** -j >= 1:
                break
            draws = mp.ceil(n * mp.mpf(4) ** (1 - j) if j >= 1 else 192 * 32**-j * n)
            points = mp.floor(n * mp.mpf(4) ** (j * dimension))
            squared_error += (delta * mp.mpf(4) ** (1 - j)) ** 2 / draws
            with mp.extraprec(2 * max(j, 0) * dimension):
                log_count += (
                    mp.loggamma(points + draws) - mp.loggamma(points) - mp.loggamma(draws + 1)
                )
        assert squared_error <= eps**2
        assert 0 < log_count <= mp.mpf(value("C_B", dimension)) * eps**-p
