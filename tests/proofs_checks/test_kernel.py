"""The kernel believes no method: planted evidence must not become a wrong verdict."""

from dataclasses import replace
from pathlib import Path

import pytest
import sympy as sp

from phicurve import Verdict, check
from proofs_checks import methods
from proofs_checks.engine import driver
from proofs_checks.kernel.evidence import Proof, Sample, Witness
from proofs_checks.methods.listing import METHODS
from symbolic.core.errors import RAISE_FAULTS
from symbolic.core.proofs import Rule, Step
from tests.deciding import decided

x = sp.Symbol("x", real=True)
ARGUMENT = Step(Rule.SIGNS, None, "planted")


@pytest.fixture
def planted(monkeypatch):
    """The finding on a claim when the only method is `run`."""

    def finding(claim, run, **setup):
        method = replace(METHODS[0], applies=lambda _: True)
        monkeypatch.setattr(driver, "METHODS", (method,))
        monkeypatch.setattr(driver, "resolve_name", lambda _: lambda *_: run())
        return decided(claim, **setup)

    return finding


@pytest.mark.parametrize(
    ("claim", "assume"),
    [("x^2 > x", []), ("sqrt(x) > 0", ["x >= 0"]), ("x < 1", ["1/2 <= x <= 1"])],
)
def test_a_proof_that_fails_at_an_edge_is_a_conflict(planted, claim, assume):
    found = planted(claim, lambda: [Proof(ARGUMENT)], assume=assume)
    assert found.verdict is Verdict.UNDECIDED
    assert "CONFLICT" in found.detail


def test_a_proof_of_what_has_no_value_at_an_edge_is_not_one(planted):
    found = planted("x/x == 1", lambda: [Proof(ARGUMENT)])
    assert (found.verdict, found.undefined_at) == (Verdict.UNDECIDED, {"x": "0"})


def test_a_sampled_step_only_supports(planted):
    sampled = Step(Rule.SPLIT, None, "", (Step(Rule.SAMPLED, None, "a guess"),))
    assert planted("x^2 >= 0", lambda: [Proof(sampled)]).verdict is Verdict.SUPPORTED
    assert planted("x^2 >= 0", lambda: [Proof(ARGUMENT)]).verdict is Verdict.PROVED


@pytest.mark.parametrize("argument", [None, ARGUMENT])
@pytest.mark.parametrize(
    ("value", "verdict"),
    [(3, Verdict.REFUTED), (1, Verdict.UNDECIDED), (5, Verdict.UNDECIDED), (0, Verdict.UNDECIDED)],
    ids=["fails", "holds", "outside the domain", "no value"],
)
def test_a_witness_is_rechecked(planted, value, verdict, argument):
    witness = Witness(Sample({x: sp.Integer(value)}), argument)
    assert planted("x*(x/x) < 2", lambda: [witness], assume=["x < 4"]).verdict is verdict


def test_a_limit_is_refuted_only_by_an_argument(planted):
    claim, sample = "limit(1/t, t, oo) == 1", Sample({})
    assert planted(claim, lambda: [Witness(sample)]).verdict is Verdict.UNDECIDED
    assert planted(claim, lambda: [Witness(sample, ARGUMENT)]).verdict is Verdict.REFUTED


def test_a_fault_is_named_and_fails_the_tests(planted, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        planted("x^2 >= 0", lambda: 1 / 0)
    monkeypatch.delenv(RAISE_FAULTS)
    found = planted("x^2 >= 0", lambda: 1 / 0)
    assert found.verdict is Verdict.UNDECIDED
    assert "ZeroDivisionError" in found.detail


@pytest.mark.parametrize(
    ("claim", "setup"),
    [
        ("exp(x) <= 1 + x", {}),
        ("sum(1/k^2, k, 1, n) < 3/2", {}),
        ("df2 >= df1", {"model": "ridge"}),
        ("R == b + N", {"model": "isotropic"}),
    ],
)
def test_both_evaluators_recheck_a_witness(claim, setup):
    assert check(claim, expect="refuted", **setup).refutation.routes == ("mpmath", "arb")


def test_a_proof_lists_its_oracles():
    assert check("(x + 1)^2 == x^2 + 2*x + 1").as_dict()["trusts"] == []
    (oracle,) = check("x^4 + y^4 + 1 >= 2*x*y").as_dict()["trusts"]
    assert "Z3" in oracle


def test_no_method_makes_a_verdict():
    sources = Path(methods.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if "Verdict" in path.read_text()] == []


@pytest.mark.parametrize(
    ("claim", "setup"),
    [
        ("limit(floor(x)/floor(x), x, 0) == 1", {}),
        (
            "sum(-4/3 + 1/(k - 4) - 1/(k - 4), k, 2, n) != -8/3",
            {"assume": ["-1 <= n <= 3"], "integers": ["n"]},
        ),
    ],
)
def test_points_do_not_support_what_they_could_not_see(claim, setup):
    assert decided(claim, **setup).verdict == "undecided"
