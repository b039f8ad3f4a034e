"""At and below the ridge 0: a negative ridge, and the pseudo-inverse."""

import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import phicurve
from numeric.fast import evaluation
from tests.deciding import decided

LINES = (Path(__file__).parents[2] / "cases" / "filters.jsonl").read_text().splitlines()
(ROW,) = [row for row in map(json.loads, LINES) if row["model"] == "ridge"]
SETUP = {"model": "ridge", "spectrum": "1/k", "target": "1/k"}


def test_both_routes_give_the_known_digits():
    found = phicurve.evaluate(*ROW["values"], let=ROW["let"], **SETUP)
    assert {name: Decimal(text) for name, text in found.values.items()} == {
        name: Decimal(text) for name, text in ROW["values"].items()
    }
    assert set(found.routes.values()) == {("mpmath", "arb")}


@pytest.mark.parametrize(("n", "d"), [(3, 30), (30, 3)])
def test_floats_alone_sweep_below_zero(n, d, monkeypatch):
    monkeypatch.delattr(evaluation, "certified_float")
    values = {"n": n, "d": d, "s2": 1}
    swept = phicurve.curve("R", sweep="lam=-1:-0.5:2", let=values, **SETUP).columns["R"]
    exact = phicurve.evaluate("R", let={**values, "lam": -1}, **SETUP).values["R"]
    assert swept[0] == pytest.approx(float(exact), rel=1e-11)


@pytest.mark.parametrize(("n", "d"), [(4, 25), (25, 4)])
@pytest.mark.parametrize("setup", [{"model": "isotropic"}, {"model": "ridge", "spectrum": "1"}])
def test_the_edge_is_that_of_marchenko_and_pastur(n, d, setup):
    assert phicurve.evaluate("kappa", let={"n": n, "d": d, "lam": "-8.999"}, **setup).values
    with pytest.raises(phicurve.InputError, match=r"beyond the edge .* -9\.0000"):
        phicurve.evaluate("kappa", let={"n": n, "d": d, "lam": "-9.001"}, **setup)
    with pytest.raises(phicurve.InputError, match="beyond the edge"):
        phicurve.curve("kappa", sweep="lam=-10:0:3", let={"n": n, "d": d}, **setup)


def test_a_simulation_meets_the_theory_below_zero():
    values = {"n": 40, "d": 400, "s2": 1, "b": 1}
    found = phicurve.curve(
        "N", sweep="lam=-50:-40:2", simulate=True, trials=40, model="isotropic", let=values
    ).columns
    assert (np.abs(found["N_sim"] - found["N"]) < 4 * found["N_stderr"] + found["N"] / 40).all()


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        ("n - lam/kappa == df1", [], "proved"),
        ("kappa > 0", ["d > n"], "proved"),
        ("abs(kappa) == kappa", [], "refuted"),
    ],
)
def test_kappa_has_no_sign_below_zero(claim, assume, verdict):
    setup = {"model": "isotropic", "let": {"lam": "-c"}, "assume": ["c > 0", *assume]}
    assert decided(claim, **setup).verdict == verdict


def test_a_sweep_below_zero_does_not_take_the_ridge_for_positive():
    with pytest.raises(phicurve.InputError, match="taken to be positive"):
        phicurve.curve("abs(lam)*V_R", sweep="lam=-1:0:2", let={"n": 3, "d": 30, "s2": 1}, **SETUP)


@pytest.mark.parametrize(
    ("claim", "setup", "verdict"),
    [
        ("X*pinv(X)*X == X", {}, "proved"),
        ("pinv(X)*X == I", {}, "refuted"),
        ("tr(pinv(X.T*X)) ~ n/(d - n)", {"assume": ["d > n"]}, "supported"),
        ("tr(pinv(X.T*X)) ~ d/(d - n)", {"assume": ["d > n"]}, "refuted"),
        ("V_R == s2*n/(d - n)", {"estimator": "pinv(X)*y", "assume": ["d > n"]}, "proved"),
        ("V_R == s2*d/(d - n)", {"estimator": "pinv(X)*y", "assume": ["d > n"]}, "refuted"),
    ],
)
def test_claims_with_a_pseudo_inverse(claim, setup, verdict):
    assert phicurve.check(claim, model="isotropic", **setup).verdict == verdict


def test_the_flow_written_as_an_estimator_is_the_model_flow():
    values = {"n": 6, "d": 9, "t": 2, "s2": 1}
    written = "(I - exp(-t*X.T*X/n))*pinv(X)*y"
    own = phicurve.evaluate("V_R", "N", digits=12, estimator=written, let=values, **SETUP)
    built_in = phicurve.evaluate("V_R", "N", digits=12, let=values, **{**SETUP, "model": "flow"})
    assert own.values == built_in.values


def test_a_ridge_of_unknown_sign_is_not_silently_nonnegative():
    with pytest.raises(phicurve.InputError, match="not evident that lam = -c is negative"):
        decided("kappa >= 0", model="isotropic", let={"lam": "-c"}, assume=["c >= 0"])
    found = phicurve.check("kappa >= 0", model="isotropic", let={"lam": "s2 - 1"})
    assert "where lam = s2 - 1 is at least 0" in " ".join(found.notes)


@pytest.mark.parametrize(("lam", "assume"), [("c", "c < 0"), ("c", "c <= 0"), ("1 - c", "c > 1")])
def test_a_ridge_that_only_assumptions_make_negative_is_refused(lam, assume):
    with pytest.raises(phicurve.InputError, match="not evident that lam"):
        decided("kappa >= 0", model="isotropic", let={"lam": lam}, assume=[assume])


@pytest.mark.parametrize(("assume", "shown"), [("lam >= 0", 0), ("-1 < lam < 1", 1)])
def test_a_range_wider_than_a_free_parameter_is_shown_narrowed(assume, shown):
    found = phicurve.check("kappa >= 0", model="isotropic", assume=[assume])
    assert found.verdict == "proved"
    assert [condition.text for condition in found.conditions][1:] == ["lam >= 0"] * shown
    assert sum("only about lam >= 0" in note for note in found.notes) == shown


@pytest.mark.parametrize(
    ("claim", "assume", "zeros"),
    [
        ("kappa > 0", ["lam >= 0"], {"lam"}),
        ("kappa > 0", ["lam >= 0", "d > n"], None),
        ("kappa > 0", ["lam >= 0", "lam*n > 1"], None),
        ("R > 0", ["b >= 0"], None),
        ("R > 0", ["b >= 0", "0 <= s2 <= 1"], {"b", "s2"}),
    ],
)
def test_a_parameter_that_is_assumed_down_to_zero_is_checked_there(claim, assume, zeros):
    found = phicurve.check(claim, model="isotropic", assume=assume)
    assert found.verdict == ("refuted" if zeros else "proved")
    assert {name for name, value in (found.witness or {}).items() if value == "0"} == (
        zeros or set()
    )


@pytest.mark.parametrize(("sign", "verdict"), [("<", "proved"), (">", "refuted")])
def test_there_are_derivatives_at_a_negative_ridge(sign, verdict):
    values = {"n": 100, "d": 10, "b": 1, "s2": 1, "lam": -1}
    assert decided(f"diff(R, lam) {sign} 0", model="isotropic", let=values).verdict == verdict


def test_the_pseudo_inverse_of_a_multiple_needs_a_factor_other_than_zero():
    claim, setup = "s*tr(pinv(s*X)*X) ~ min(n, d)", {"model": "isotropic", "searching": False}
    assert decided(claim, assume=["s > 0"], **setup).verdict is phicurve.Verdict.PROVED
    assert decided(claim, **setup).verdict is phicurve.Verdict.UNDECIDED


def test_an_eigenvalue_zero_does_not_move_a_negative_root():
    with_zero, without = (
        phicurve.evaluate("kappa", model="ridge", spectrum=s, let={"n": 7, "lam": "-1/20"}).values
        for s in ([1, 0, 2, 5], [1, 2, 5])
    )
    assert with_zero == without
