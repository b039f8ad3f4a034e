"""Witnesses among declared names: found for false claims, and refused where they are unfit."""

import tomllib
from pathlib import Path

import pytest
import sympy as sp
from flint import fmpq

import phicurve
from numeric.candidates.layout import Subject
from numeric.instances.values import TERM_INDEX, Profile, Random, Separable, Table, Terms, exact
from numeric.sampling.trial import Truth
from proofs_checks.sorts.witnesses.samples import judged
from proofs_checks.sorts.witnesses.search import InstanceSearch
from symbolic.core.budget import Budget
from symbolic.meaning.reading import read_problem
from tests.deciding import decided

CASES = tomllib.loads((Path(__file__).parents[1] / "cases/witnesses.toml").read_text())["claim"]
FALSE = [case for case in CASES if "expect" in case]
TRUE = [case for case in CASES if "expect" not in case]
HALF = fmpq(1, 2)


def setup_of(case):
    return {key: case[key] for key in ("declare", "assume") if key in case}


@pytest.mark.parametrize("case", FALSE, ids=lambda case: case["name"])
def test_a_false_claim_is_refuted_by_both_evaluators(case, monkeypatch):
    from proofs_checks.engine import driver

    monkeypatch.setattr(driver, "METHODS", [m for m in driver.METHODS if "witnesses" in m.run])
    finding = decided(case["claim"], **setup_of(case))
    assert finding.verdict == "refuted"
    assert finding.checks[-1].routes == ("mpmath", "arb")


@pytest.mark.parametrize("case", TRUE, ids=lambda case: case["name"])
def test_a_true_claim_has_instances_and_no_witness(case):
    search = InstanceSearch(Subject(read_problem(case["claim"], **setup_of(case))), Budget.of(30))
    for _ in range(3):
        search.step()
    assert search.passed
    assert (search.witness, search.hole) == (None, None)


def truth(claim, declare, instance, assume=(), **numbers):
    problem = read_problem(claim, declare=[declare], assume=assume)
    return judged(problem, {x: sp.S(numbers[x.name]) for x in problem.symbols}, instance)[0]


@pytest.mark.parametrize(
    ("kind", "fit", "unfit"),
    [
        ("symmetric", [[1, 2], [2, 1]], [[1, 2], [3, 1]]),
        ("psd", [[1, 1], [1, 1]], [[1, 2], [2, 1]]),
        ("pd", [[2, 1], [1, 1]], [[1, 1], [1, 1]]),
        ("invertible", [[0, 1], [2, 0]], [[1, 2], [2, 4]]),
        ("orthogonal", [[0, 1], [-1, 0]], [[1, 1], [-1, 1]]),
        ("projection", [[HALF, HALF], [HALF, HALF]], [[1, 1], [0, 0]]),
        ("diagonal", [[1, 0], [0, 2]], [[1, 1], [1, 2]]),
    ],
)
def test_a_matrix_must_be_of_its_kind(kind, fit, unfit):
    found = [truth("tr(A) > 9", f"A: {kind}", {"A": exact(a)}, size=2) for a in (fit, unfit)]
    assert found == [Truth.FAILS, Truth.UNKNOWN]


def table(*rows):
    return Table(tuple(tuple(map(exact, row)) for row in rows))


def profile(curvature, *knots):
    knots = tuple(tuple(map(exact, knot)) for knot in knots)
    return Separable(fmpq(0), (Profile(fmpq(0), exact(curvature), knots),))


@pytest.mark.parametrize(
    ("traits", "fit", "unfit"),
    [
        ("convex", profile(0, (0, 0, 1)), profile(0, (0, 0, -1))),
        ("smooth(1)", profile(0, (0, 1, 0)), profile(HALF, (0, 1, 0))),
        ("smooth(1)", profile(-1), profile(0, (0, 0, 1))),
        ("strongly_convex(1)", profile(2, (0, 1, 0)), profile(1, (0, HALF, 0))),
        (
            "lipschitz(1)",
            profile(0, (-1, HALF, 0), (1, -HALF, 0)),
            profile(0, (-1, 1, 0), (1, -1, 0)),
        ),
        ("convex", table((0, 0, 0), (1, 1, 1)), table((0, 0, 0), (1, 2, 1))),
        ("convex, smooth(1)", table((0, 0, 0), (1, HALF, 1)), table((0, 0, 0), (1, 1, 1))),
        ("function", table((0, 0, 0), (1, 5, 1)), table((0, 0, 0), (0, 5, 1))),
    ],
)
def test_a_function_must_be_of_its_class(traits, fit, unfit):
    found = [truth("f(0) > 9", f"f: {traits}", {"f": f}) for f in (fit, unfit)]
    assert found == [Truth.FAILS, Truth.UNKNOWN]


@pytest.mark.parametrize(
    ("tail", "is_witness"),
    [(1 / TERM_INDEX, True), (1 - TERM_INDEX / 10**9, False), (sp.S.Zero, False)],
)
def test_for_all_covers_the_whole_tail(tail, is_witness):
    instance = {"a": Terms(1, (fmpq(1),), after=tail)}
    found = truth("a[1] > 9", "a: sequence", instance, ["a[t] > 0 for all t >= 1"])
    assert (found is Truth.FAILS) == is_witness


@pytest.mark.parametrize(("source", "is_witness"), [("second", True), ("first", False)])
def test_independence_needs_separate_sources(source, is_witness):
    x, y = (Random(s, (HALF, HALF), (fmpq(0), fmpq(1))) for s in ("first", source))
    found = truth("mean(X*Y) > 9", "X, Y: random", {"X": x, "Y": y}, ["independent(X, Y)"])
    assert (found is Truth.FAILS) == is_witness


def test_a_root_with_a_repeated_irrational_eigenvalue_is_enclosed():
    instance = {"A": exact([[2, 0], [0, 2]])}
    claims = ("tr(sqrt(sqrt(A))) > 2.378", "tr(sqrt(sqrt(A))) > 2.379")
    assert [truth(c, "A: pd", instance, size=2) for c in claims] == [Truth.HOLDS, Truth.FAILS]


def test_a_missing_inverse_names_the_singular_matrix():
    finding = decided("A*A^-1 == 1", declare=["A: matrix"], seconds=1)
    assert finding.verdict == "undecided"
    assert "A = [[0]]" in finding.detail


def test_a_relation_between_matrices_shows_both_and_gets_a_repair():
    result = phicurve.check("(A + B)^2 == A^2 + A*B - B*A + B^2", declare=["A, B: matrix"])
    assert (result.checks[-1].left, result.checks[-1].right) == ("[[4]]", "[[2]]")
    assert result.hints == ("One change repairs it (proved): (A + B)^2 == A^2 + A*B + B*A + B^2",)


def test_assumptions_that_nothing_meets_are_bad_input():
    with pytest.raises(phicurve.InputError):
        decided("dot(u, v) > 1", declare=["u, v: vector"], assume=["norm(u)^2 + 1 <= 0"])


def test_a_declared_name_has_no_value_to_print():
    with pytest.raises(phicurve.InputError, match="depends on the declared u"):
        phicurve.evaluate("norm(u)", declare=["u: vector"])
