"""sympy's floats must not decide the form of an expression."""

import pytest
import sympy as sp

from numeric.balls.constants import certified_constants
from numeric.balls.digits import truth
from symbolic.meaning.reading import read_problem

_PEAK = "integrate(exp(-(x - 1000)^2), x, 0, oo)"


@pytest.mark.parametrize(
    "claim",
    [
        "floor(cos(10^-200)) == 0",
        "ceil(exp(10^-200)) == 2",
        "sign(log(cos(10^-200))) == -1",
        "sign(acos(1 - exp(-1000))) == 1",
        f"max({_PEAK}, 1) > 1.7",
        f"cases(1, {_PEAK} > 1, 0) == 1",
    ],
)
def test_a_constant_is_not_judged_by_a_float(claim):
    sp.core.cache.clear_cache()
    with certified_constants():
        assert truth(read_problem(claim).statement, {}) is True


def test_plain_and_complex_constants_still_simplify():
    with certified_constants():
        assert sp.Abs(sp.sqrt(11) - sp.log(29)) == sp.log(29) - sp.sqrt(11)
        assert sp.floor(sp.pi + sp.I * sp.E) == 3 + 2 * sp.I
        assert sp.Max(sp.sqrt(13), sp.oo) is sp.oo
