import json

import pytest

from phicurve import curve, fit
from proofs_checks.cli.app import main
from symbolic.core.errors import InputError


def test_n_and_capital_n_are_different_columns(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("N;n;Loss\n1;10;4\n9;10;12\n1;40;2\n9;40;6\n4;160;2\n")
    found = fit(path)
    assert found.columns == {"loss": "Loss", "samples": "n", "norm": "N"}
    assert found["norm"].parameters["b"].value == pytest.approx(-0.5)


def test_a_curve_along_one_schedule_cannot_separate_the_exponents():
    let = {"d": "oo", "lam": "n^(-1/4)", "s2": 1}
    found = curve(
        sweep="n=1000:1000000:8:log", model="ridge", spectrum="k^-2", target="1/k", let=let
    )
    assert not fit(found, law="norm")["norm"].separable


def test_a_named_column_plays_no_other_role():
    runs = {"N": [1, 2, 4, 8, 16], "L": [5, 3, 2, 1.5, 1.25]}
    found = fit(runs, loss="L", width="N")
    assert set(found.laws) == {"classical"}
    assert found["classical"].parameters["C"].value == pytest.approx(1)


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        ({"n": [1, 2, 3], "R": [1, 0, 1]}, "row 2, column 'R'"),
        ({"n": [1, 2, 3], "R": [1, 1]}, "one length"),
        ({"n": [1, 2, 3], "y": [1, 1, 1]}, "the loss"),
    ],
)
def test_unusable_tables_are_refused(runs, cause):
    with pytest.raises(InputError, match=cause):
        fit(runs)


def test_json_has_null_for_what_one_schedule_leaves_open(tmp_path, capsys):
    path = tmp_path / "curve.csv"
    path.write_text("n,R,N\n" + "".join(f"{n},{1 / n},{n * n}\n" for n in (1, 2, 4, 8, 16)))
    with pytest.raises(SystemExit) as stop:
        main(["fit", str(path), "--json"])
    law = json.loads(capsys.readouterr().out)["laws"]["norm"]
    assert stop.value.code == 0
    assert law["separable"] is False
    assert law["parameters"]["a"] == {"value": None, "low": None, "high": None}
