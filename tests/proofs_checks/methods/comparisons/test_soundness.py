"""Random true claims and planted slips. mpmath, which no prover uses, is the judge."""

from itertools import product

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs_checks.kernel.checks import Verdict
from proofs_checks.methods.comparisons.goals import Goal
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.comparisons.scout import Scout
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.language.parser import parse
from symbolic.meaning.reading import read_expression, read_problem
from symbolic.meaning.slips import slips
from symbolic.printing.text import to_text
from tests.deciding import decided

# True whenever A and B are positive.
LAWS = (
    "(A + B)^2 == A^2 + 2*A*B + B^2",
    "1/A - 1/(A + B) == B/(A*(A + B))",
    "log(A^2*B) == 2*log(A) + log(B)",
    "sqrt(A^2 - 2*A*B + B^2) == abs(A - B)",
    "A + B >= 2*sqrt(A*B)",
    "log(1 + A) <= A",
    "exp(-A) <= 1/(1 + A)",
    "min(A, B) <= 2*A*B/(A + B)",
)
POSITIVES = ("x", "y", "(x + y)", "(x*y)", "(x/(1 + y))", "sqrt(x)", "(1 + x^2)", "(3/2)")
GRID = [sp.Rational(v) for v in ("1/1000", "1/3", "9/10", "1", "7/5", "4", "50")]
TINY = mpmath.mpf(10) ** -60

laws = st.builds(
    lambda law, a, b: law.replace("A", a).replace("B", b),
    st.sampled_from(LAWS),
    st.sampled_from(POSITIVES),
    st.sampled_from(POSITIVES),
)


def margin(problem, values):
    """How well the claim holds by mpmath: negative where it fails, None where undefined."""
    claim = problem.statement
    function = sp.lambdify(problem.symbols, claim.left - claim.right, "mpmath")
    for point in values:
        with mpmath.workdps(400):
            try:
                gap = mpmath.mpmathify(function(*(mpmath.mpf(v.p) / v.q for v in point)))
            except ZeroDivisionError:
                gap = None
            if not isinstance(gap, mpmath.mpf) or not mpmath.isfinite(gap):
                yield None
            else:
                yield {"==": -abs(gap), "<=": -gap, ">=": gap}[claim.operator]


def holds_on_grid(problem):
    margins = margin(problem, product(GRID, repeat=len(problem.symbols)))
    return all(value is not None and value > -TINY for value in margins)


def verdicts(text):
    problem = read_problem(text, assume=["x > 0", "y > 0"])
    return problem, decided(text, assume=["x > 0", "y > 0"], seconds=0.7).checks


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(laws)
def test_a_true_claim_is_never_refuted(text):
    problem, checks = verdicts(text)
    assert holds_on_grid(problem)
    assert {check.verdict for check in checks} & {Verdict.PROVED, Verdict.SUPPORTED}
    assert all(check.verdict is not Verdict.REFUTED for check in checks)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(laws, st.integers(0, 10**6))
def test_no_verdict_on_a_slip_is_unsound(text, choice):
    variants = [slip for slip in slips(parse(text)) if slip.kind != "relation"]
    try:
        problem, checks = verdicts(to_text(variants[choice % len(variants)].tree))
    except InputError:
        return  # the slip left text with no value, such as log(0)
    for check in checks:
        if check.verdict is Verdict.PROVED:
            assert holds_on_grid(problem)
        if check.verdict is Verdict.REFUTED:
            point = [read_expression(check.witness[x.name]) for x in problem.symbols]
            assert min(point) > 0
            assert next(margin(problem, [point])) < 0


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("log(1 + x) >= x - x^2/2", ["x > -1/10^6"]),
        ("1/(1 - x) + log(x + 1) >= 1", ["x >= 0", "x != 1"]),
        ("exp(x) > 1 + x", ["x >= 0"]),
        ("x*log(x) < 0", ["0 < x <= 1"]),
        ("tan(x) >= x", ["0 <= x <= 3"]),
        ("x^y <= x", ["0 <= x <= 1", "y >= 0"]),
        ("2^n >= n^2", ["n >= 2"]),
        ("(x - 2)^n >= 0", ["n >= 1", "x > 1"]),
        ("factorial(n) >= sqrt(2*pi*n)*(n/exp(1))^n*exp(1/(12*n))", ["n >= 1"]),
        ("sqrt(x^2*y) == x*sqrt(y)", ["y >= 0"]),
    ],
)
def test_the_prover_does_not_lean_on_its_sample_points(claim, assume, monkeypatch):
    """With every subgoal thought plausible, the tactics alone must refuse a false claim."""
    monkeypatch.setattr(Scout, "margin", lambda *_: 1.0)
    problem = read_problem(claim, assume=assume, integers=["n"])
    goal = Goal(Constraint.of(problem.statement), Domain.of(problem.assumptions, problem.symbols))
    assert Prover().prove(goal, Budget.of(0.6)) is None


def test_a_declared_sign_is_not_carried_out_of_its_range():
    x, y = sp.Symbol("x", positive=True), sp.Symbol("y", real=True)
    # It would follow if cosh rose all the way from x = y, as it does where x > 0.
    goal = Goal(Constraint.of(sp.cosh(x) >= sp.cosh(y)), Domain.of([x > y]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Scout, "margin", lambda *_: 1.0)
        assert Prover().prove(goal, Budget.of(0.6)) is None
