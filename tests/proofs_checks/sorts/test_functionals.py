"""Sums, means and recursions. The search is off, so that no witness hides an unsound rule."""

import tomllib
from pathlib import Path

import pytest

from proofs_checks.kernel.checks import Verdict
from symbolic.core.errors import InputError
from tests.deciding import decided

CASES = tomllib.loads((Path(__file__).parents[2] / "cases/functionals.toml").read_text())["claim"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_rule_proves_its_claim_and_not_the_variant(case):
    is_true = "expect" not in case
    setup = {"declare": case["declare"], "assume": case.get("assume", [])}
    finding = decided(case["claim"], seconds=20 if is_true else 1.5, searching=False, **setup)
    assert (finding.verdict is Verdict.PROVED) == is_true


def test_assumptions_that_no_sequence_meets_are_bad_input():
    assume = ["a[t] > 0 for all t", "a[t + 1] <= -a[t] for all t"]
    with pytest.raises(InputError, match="contradict"):
        decided("a[n] > 0", searching=False, declare=["a: sequence"], assume=assume)


@pytest.mark.parametrize("total", ["abs(sum(X[{}], i, 1, n))", "product(X[{}], i, 1, n)"])
@pytest.mark.parametrize(("indices", "is_true"), [("i; i + 1", False), ("2*i; 2*i + 1", True)])
def test_totals_are_independent_only_if_they_share_no_term(total, indices, is_true):
    claim = "cov({}, {}) == 0".format(*map(total.format, indices.split(";")))
    finding = decided(claim, seconds=20 if is_true else 1, searching=False, declare=["X: iid"])
    assert (finding.verdict is Verdict.PROVED) == is_true


@pytest.mark.parametrize("kind", ["convex", "lipschitz(G)", "smooth(L)"])
def test_a_function_of_a_class_takes_one_argument(kind):
    with pytest.raises(InputError, match="takes one number or one vector"):
        decided("f(x, 1) == f(x, 2)", declare=[f"f: {kind}"])


@pytest.mark.parametrize("step", ["a[t + k] <= a[t]", "a[k] <= a[t] for all t"])
def test_a_delay_or_a_chosen_index_is_not_every_index(step):
    setup = {"declare": ["a: sequence"], "assume": [step, "k >= 1"]}
    assert (
        decided("a[1] <= a[0]", seconds=1, searching=False, **setup).verdict is not Verdict.PROVED
    )


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("f(X) <= mean(X^2)", ["f(x) <= mean(x*X) for all x"]),
        ("mean(Y[floor(X)]) == 0", ["mean(Y[i]) == 0 for all i"]),
        ("sum(mean(Y[i]), i, floor(X), floor(X)) == mean(Y[floor(X)])", []),
        ("sup(prob(X == x), x, x == X) >= 1", []),
    ],
)
def test_a_mean_does_not_take_in_a_random_point(claim, assume):
    declare = ["X: random", "Y: sequence, random", "f: function"]
    finding = decided(claim, seconds=1, searching=False, declare=declare, assume=assume)
    assert finding.verdict is not Verdict.PROVED


def test_a_random_argument_beside_other_chance_has_two_readings():
    lets = {"F(x)": "prob(X <= x)", "v(x)": "var(x)"}
    assert decided("v(X) >= 0", declare=["X: random"], let=lets).verdict is Verdict.PROVED
    with pytest.raises(InputError, match="held fixed"):
        decided("mean(F(X)) == 1", declare=["X: random"], let=lets)


def test_iterates_that_noise_drives_must_be_declared_random():
    setup = {"declare": ["x: sequence", "g: iid"], "assume": ["x[t + 1] == x[t] - g[t] for all t"]}
    with pytest.raises(InputError, match="x is not random"):
        decided("mean(x[1]^2) == (x[0] - mean(g[0]))^2", **setup)


@pytest.mark.parametrize(("bound", "verdict"), [("u[1]", "proved"), ("d*u[1]", "refuted")])
def test_an_index_of_entries_runs_over_those_that_there_are(bound, verdict):
    setup = {"declare": ["u: vector(d)"], "assume": ["u[i] >= 0 for all i"]}
    assert decided(f"sum(u[i], i, 1, d) >= {bound}", **setup).verdict == verdict


def test_a_mean_that_does_not_exist_is_not_cancelled():
    claim = "mean(exp(Z^2) + 1) == mean(exp(Z^2)) + 1"
    finding = decided(claim, seconds=3, searching=False, declare=["Z: normal(0, 1)"])
    assert finding.verdict is not Verdict.PROVED


def test_a_branch_is_an_event_and_says_nothing_of_a_mean():
    claim = "cases(0*log(mean(X)), X > 0, 0) == 0"
    finding = decided(claim, seconds=3, searching=False, declare=["X: random"])
    assert finding.verdict is not Verdict.PROVED
