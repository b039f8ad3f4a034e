"""sympy's floats must not decide the form of an expression."""

import pytest
import sympy as sp

from numeric.balls.digits import truth
from symbolic.meaning.reading import read_expression, read_problem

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
        "floor(tanh(1000)) == 0",
        "abs(log(cos(10^-200))) > 0",
        "sqrt(log(cos(10^-20))^2) > 0",
        "max(tanh(1000), 1) > tanh(1000)",
    ],
)
def test_a_constant_is_not_judged_by_a_float(claim):
    assert truth(read_problem(claim).statement, {}) is True


def test_plain_constants_still_simplify():
    assert read_expression("abs(sqrt(11) - log(29))") == sp.log(29) - sp.sqrt(11)
    assert read_expression("floor(pi) + ceil(-exp(1))") == 1
    assert read_expression("max(sqrt(13), oo)") is sp.oo
