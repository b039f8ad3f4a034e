"""Inequalities and identities from learning theory, each with a near miss."""

from itertools import islice

import pytest
import sympy as sp

from numeric.balls.digits import truth
from numeric.sampling.points import feasible_points
from proofs_checks.engine.driver import solve
from proofs_checks.kernel.checks import Layer, Verdict
from proofs_checks.kernel.evidence import strongest
from symbolic.core.budget import Budget
from symbolic.core.statements import Comparison, Problem
from symbolic.meaning.reading import read_expression, read_problem
from tests.deciding import by_layer, decided

KL = "p*log(p/q) + (1-p)*log((1-p)/(1-q))"
STIRLING = "sqrt(2*pi*n)*(n/exp(1))^n"

# The claim with a gap, its assumptions, the text that makes it true, and the near miss.
PAIRS = {
    "pinsker": (f"{KL} >= @*(p-q)^2", "0 < p < 1; 0 < q < 1", "2", "2.001"),
    "bennett": ("(1+u)*log(1+u) - u >= u^2/(2 + @*u)", "u >= 0", "2/3", "0.666"),
    "hoeffding": ("log(1 - p + p*exp(h)) - p*h <= h^2/@", "0 <= p <= 1", "8", "8.0001"),
    "cosh": ("cosh(x) <= exp(x^2/@)", "", "2", "2.00001"),
    "power mean": ("(a+b)^p <= 2^(p-1)*(a^p + b^p)", "a > 0; b > 0; p >= @", "1", "0.9999"),
    "bernoulli": ("(1+x)^r >= 1 + r*x", "x >= -1; r >= @", "1", "0.999"),
    "euler": ("(1 + 1/n)^n < @", "n >= 1", "exp(1)", "2.718281828"),
    "robbins": (f"factorial(n) <= {STIRLING}*exp(1/(12*n + @))", "n >= 1", "0", "1/1000"),
    "burn-in": ("2^n >= n^2", "n >= @", "4", "2"),
    "gaussian tail": ("erfc(x) <= exp(-@*x^2)", "x >= 0", "1", "1.001"),
    "chord": ("exp(-x) <= 1 - x/2", "0 <= x <= @", "1.59", "1.5937"),
    "rounding constant": ("acos(r)/pi >= @*(1-r)/2", "-1 <= r <= 1", "0.878", "0.8786"),
    "chernoff": ("exp(d)/(1+d)^(1+d) <= exp(-d^2/3)", "0 <= d <= @", "1", "1.82"),
    "sample size": (
        "2*exp(-2*m*t^2) <= d",
        "t > 0; 0 < d < 1; m >= log(@/d)/(2*t^2)",
        "2",
        "1.999",
    ),
    "circle": ("x*y <= 1/2 - @", "x^2 + y^2 == 1", "0", "1/10^30"),
    "tangent": ("exp(x) >= 1 + x + @", "", "0", "1/10^300"),
    "peak": ("x*exp(-x) <= @", "x > 0", "exp(-1)", "0.367879441171442"),
    "convexity": ("exp(t*x) <= (1-x)/2*exp(-t) + (1+x)/2*exp(t)", "-1 <= x <= @", "1", "1.000001"),
    "soft maximum": ("log(exp(a) + exp(b)) <= max(a, b) + @", "", "log(2)", "0.693147"),
    "halves": ("floor(n/2) + @(n/2) == n", "", "ceil", "floor"),
    "mills": ("(1 - erf(x/sqrt(2)))/2 >= exp(-x^2/2)/sqrt(2*pi)*x/(@ + x^2)", "x > 0", "1", "0.9"),
    "narrow bump": ("exp(-(x - 500)^2) <= @", "", "1", "1/2"),
    "pascal": (
        "binomial(n, k) == binomial(n-1, k) + binomial(n-1, k-@)",
        "n >= 1; k >= 0",
        "1",
        "2",
    ),
    "triple angle": ("sin(3*x) == 3*sin(x) - @*sin(x)^3", "", "4", "(4 + 1/10^40)"),
    "slow growth": (
        "(3*n+2)*(3/2)^(n/(n+2))*(2^(n+1)+1)^(2/(n+2)) <= @*n",
        "n >= 6",
        "18",
        "17.999",
    ),
}


def filled(name, text):
    claim, assume, *_ = (part.replace("@", text) for part in PAIRS[name])
    integers = ["n", "k"] if "n >=" in assume or name == "halves" else []
    return claim, {"assume": [a for a in assume.split(";") if a], "integers": integers}


@pytest.mark.parametrize("name", PAIRS)
def test_the_true_form_is_proved(name):
    claim, domain = filled(name, PAIRS[name][2])
    finding = decided(claim, **domain)
    assert finding.verdict is Verdict.PROVED
    assert all(
        check.steps if check.verdict is Verdict.PROVED else check.points for check in finding.checks
    )


@pytest.mark.parametrize("name", PAIRS)
def test_the_near_miss_fails_at_the_printed_witness(name):
    claim, domain = filled(name, PAIRS[name][3])
    problem, finding = read_problem(claim, **domain), decided(claim, **domain)
    assert finding.verdict is Verdict.REFUTED
    assert decided(claim, **domain, seconds=0.5, searching=False).verdict is not Verdict.PROVED
    point = {x: read_expression(finding.witness[x.name]) for x in problem.symbols}
    assert all(truth(assumption, point) for assumption in problem.assumptions)
    assert all(point[x].is_Integer for x in point if x.is_integer)
    assert truth(problem.statement, point) is False


def test_a_witness_gives_sizes_whole_values():
    n, d = sp.symbols("n d", positive=True)
    problem = Problem(
        statement=Comparison(d / n, sp.Rational(101, 100), ">="),
        assumptions=(d > n,),
        sizes=frozenset({n, d}),
    )
    witness = strongest(solve(problem, Budget.of(30))).sample.point
    assert witness[n].is_Integer and witness[d].is_Integer


def test_shrinking_writes_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = by_layer("(x - 1.23457)^2 + (y - x^2)^2 > 1/10^10")
    assert found[Layer.PRECISION].verdict is Verdict.REFUTED
    assert not list(tmp_path.iterdir())


def test_a_domain_without_a_known_point_is_not_proved():
    found = by_layer("x < 1", assume=["exp(x) + x == 2"])
    assert {check.verdict for check in found.values()} == {Verdict.UNDECIDED}


def test_feasible_points_are_distinct_and_meet_equations():
    n, d, lam = sp.symbols("n d lam", positive=True)
    stream = feasible_points([d > n, sp.Eq(lam * n, d)], [n, d, lam], Budget.of(5), sizes=[n, d])
    points = list(islice(stream, 6))
    assert len({(p[n], p[d]) for p in points}) == 6
    assert all(p[d] > p[n] and p[lam] * p[n] == p[d] and p[n].is_Integer for p in points)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("(1 - erf(x/sqrt(2)))/2 >= exp(-x^2/2)/sqrt(2*pi)*x/(0.99999 + x^2)", "x > 0"),
        ("log(1/x)/10^6 <= sqrt(log(1/x))/10^3", "0 < x < 1/2"),
        ("log(1 + exp(x)) == x", "x >= 10^6"),
    ],
)
def test_a_failure_beyond_ordinary_precision_or_scale_refutes(claim, assume):
    found = by_layer(claim, assume=[assume]).values()
    assert any(check.verdict is Verdict.REFUTED and check.witness for check in found)


@pytest.mark.parametrize("claim", ["exp(x) != 3*x", "log(log(log(x^2 + 20))) <= 100"])
def test_a_false_claim_without_a_witness_is_not_supported(claim):
    found = by_layer(claim)
    assert {check.verdict for check in found.values()} == {Verdict.UNDECIDED}


def test_a_pole_at_a_right_angle_is_named():
    assert decided("tan(y)*cos(y) == sin(y)").undefined_at
