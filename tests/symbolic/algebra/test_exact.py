"""The exact methods, one at a time."""

from itertools import product

import mpmath
import pytest
import sympy as sp
from flint import arb

from symbolic.algebra import smt
from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.encodings import ENCODINGS
from symbolic.algebra.exact import Algebra, prove_exactly
from symbolic.algebra.polynomials import Intractable, is_zero
from symbolic.algebra.signs import SignFinder
from symbolic.core.budget import Budget
from symbolic.core.intervals import Interval, interval_of
from symbolic.meaning.reading import read_expression, read_problem

x, y = sp.symbols("x y", real=True)


def algebra_of(text, *assume):
    problem = read_problem(text, assume=assume)
    return Algebra(Domain.of(problem.assumptions, problem.symbols)), Constraint.of(
        problem.statement
    )


@pytest.mark.parametrize(
    ("identity", "enough", "too_little"),
    [
        ("sqrt(x^2*y) == x*sqrt(y)", ["x > 0", "y > 0"], ["y > 0"]),
        ("log(x^2) == 2*log(abs(x)) + sign(x) - 1", ["x > 0"], ["x != 0"]),
        ("(x^2)^y == x^(2*y) + abs(x) - x", ["x > 0"], []),
        ("max(x, y)*gamma(x) == gamma(x + 1)", ["x > y > 0"], ["x > 0"]),
    ],
)
def test_a_normal_form_uses_only_signs_that_are_known(identity, enough, too_little):
    for assume, provable in ((enough, True), (too_little, False)):
        algebra, goal = algebra_of(identity, *assume)
        assert (algebra.by_normal_form(goal) is not None) == provable


def test_exponents_over_different_denominators_add_up():
    algebra, goal = algebra_of("x^(1/a)*x^(1/(a + 1)) == x^((2*a + 1)/(a^2 + a))", "x > 0", "a > 0")
    assert algebra.by_normal_form(goal) is not None


@pytest.mark.parametrize(
    ("domain", "expr", "signs"),
    [
        ([x > y, y > 1], x**2 * y - x * y + y**2 - 1, POSITIVE),
        ([x >= 0, x <= 1], x - x**3, NONNEGATIVE),
        ([x > 0], sp.sqrt(x**2 + 1) - x, POSITIVE),
        ([x > 0], sp.sqrt(x + 2) - x, NONZERO | NONNEGATIVE),
    ],
)
def test_signs(domain, expr, signs):
    assert SignFinder(Domain.of(domain)).signs(expr) == signs


@pytest.mark.parametrize("name", ENCODINGS)
@pytest.mark.parametrize(("constant", "true"), [("2", True), ("2.001", False)])
def test_each_encoding_agrees(name, constant, true):
    algebra, goal = algebra_of(f"(2 + x)/sqrt(1 + x) >= {constant}", "x > -1")
    constraints, _ = ENCODINGS[name](goal.negated(), algebra.finder)
    assert smt.solve(constraints, Budget.of(5), seconds=1).impossible == true


def test_a_root_in_one_case_does_not_restrict_the_other():
    outcome = prove_exactly(read_problem("cases(sqrt(x), x >= 0, -1) >= 0"), Budget.of(5))
    assert not outcome.proved


def test_a_huge_expansion_is_refused():
    with pytest.raises(Intractable):
        is_zero(sum(sp.symbols("a:h")) ** 200)


@pytest.mark.parametrize(
    "text",
    ["x*y - x^2", "1/x + y^3", "exp(x*y)", "sin(x) + cos(3*y)", "abs(x)^y", "gamma(x)*erfc(y)"],
)
def test_intervals_hold_every_value(text):
    expr = read_expression(text).xreplace({s: sp.Symbol(s.name, real=True) for s in (x, y)})
    value = sp.lambdify((x, y), expr, "mpmath")
    ranges = [(-3, -0.5), (-1.5, 2), (0, 1), (0.25, 7), (1.25, float("inf"))]
    for sides in product(ranges, repeat=2):
        box = {
            s: Interval(arb(low), arb(high)) for s, (low, high) in zip((x, y), sides, strict=True)
        }
        found = interval_of(expr, box)
        inside = (
            [low + (min(high, 20) - low) * t for t in (0.01, 0.37, 0.99)] for low, high in sides
        )
        for point in product(*inside):
            assert float(found.low) <= value(*map(mpmath.mpf, point)) <= float(found.high)
