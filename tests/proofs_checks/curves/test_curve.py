import csv
import json
import math

import numpy as np
import pytest
from matplotlib.figure import Figure

from numeric.figures import figure
from proofs_checks.api.curve import curve
from proofs_checks.cli.app import main
from symbolic.core.errors import InputError

ISOTROPIC = {"n": 50, "d": 100, "lam": 0, "b": 1, "s2": "1/4"}
POWER_LAWS = {"spectrum": "k^-1.5", "target": "k^-1.1"}
PHI = {"n": 100, "d": 800, "s2": "0.01", "lam": "0.001"}


def isotropic(*expressions, let=None, **options):
    return curve(*expressions, model="isotropic", let=ISOTROPIC | (let or {}), **options)


@pytest.fixture
def drawn(monkeypatch):
    figures, draw = [], figure.draw
    monkeypatch.setattr(figure, "draw", lambda *given: figures.append(draw(*given)) or figures[-1])
    return figures


def places(found, kind, name, symbol):
    return [m.at[symbol] for m in found.landmarks if m.kind == kind and name in m.values]


def test_the_phi_curve_turns_where_the_source_says():
    found = curve("R", "N", sweep="p=10:400:27", model="features", let=PHI, **POWER_LAWS)
    assert places(found, "minimum", "R", "p") == [50]
    assert places(found, "maximum", "R", "p") == [98]
    assert places(found, "maximum", "N", "p") == places(found, "transition", "R", "p") == [100]


def test_landmarks_do_not_depend_on_the_direction_of_the_sweep():
    rising, falling = (
        isotropic("R", sweep=sweep, each="lam=1,0.1").landmarks
        for sweep in ("n=10:250:9", "n=250:10:9")
    )
    assert rising == falling
    assert {mark.at["lam"] for mark in rising if mark.kind == "maximum"} == {1, 0.1}


def test_larger_ridges_lose_the_peaks():
    found = curve(
        "R", "N", sweep="p=10:400:27", each="lam=0.1,5", model="features", let=PHI, **POWER_LAWS
    )
    assert places(found, "maximum", "R", "lam") == []
    assert places(found, "maximum", "N", "lam") == [0.1]
    assert found["lam"].tolist() == [0.1] * 27 + [5] * 27


def test_the_best_ridge_is_found_outside_the_sweep_and_at_every_size():
    assert places(isotropic("R", sweep="lam=0:1:3"), "best lam", "R", "lam") == [25]
    assert places(
        isotropic("R", sweep="lam=0:1:3", let={"s2": 0, "n": 200}), "best lam", "R", "lam"
    ) == [0]
    assert isotropic("R", sweep="d=20:80:4", best_lam=True)["best_lam"].tolist() == [5, 10, 15, 20]


def test_the_ridge_for_a_norm_gives_that_norm():
    (ridge,) = places(isotropic("R", sweep="lam=1:9:3", norm=0.3), "wanted norm", "N", "lam")
    assert isotropic("N", sweep=f"lam={ridge}:{ridge}:1")["N"][0] == pytest.approx(0.3, rel=1e-10)
    out_of_reach = isotropic("R", sweep="lam=1:9:3", norm=5)
    assert not places(out_of_reach, "wanted norm", "N", "lam") and out_of_reach.warnings


def test_a_let_follows_the_sweep():
    found = isotropic("V_R", sweep="g=0.5:2:4", let={"d": "g*n"})
    assert found["V_R"].tolist() == pytest.approx([0.25, math.inf, 0.5, 0.25], rel=1e-11)
    assert places(found, "transition", "V_R", "g") == [1]


def test_a_formula_needs_no_model():
    found = curve("x*exp(-x/3)", sweep="x=0:10:8")
    assert places(found, "maximum", "x*exp(-x/3)", "x") == [3]


def test_a_parameter_that_the_expression_does_not_need_may_be_left_out():
    dimension = "tr(Sigma*(Sigma + lam)^-1)"
    found = curve(dimension, sweep="lam=0:1:2", model="ridge", spectrum=[1, 3])
    assert found[dimension].tolist() == pytest.approx([2, 1.25], rel=1e-11)


def test_simulation_rounds_sizes_and_lies_near_the_theory():
    found = isotropic("R", sweep="n=300.2:900:7", simulate=True, simulated_points=3)
    assert found["n"][0] == 300
    rows = ~np.isnan(found["R_sim"])
    assert rows.tolist() == [True, False, False, True, False, False, True]
    # The exact Gaussian mean is s2 d/(n - d - 1).
    exact = 25 / (found["n"][rows] - 101)
    assert (abs(found["R_sim"][rows] - exact) < 5 * found["R_stderr"][rows]).all()


def test_simulation_follows_a_swept_exponent_of_the_spectrum():
    values = {"n": 60, "d": 120, "lam": 1, "s2": 1}
    found = curve(
        "R",
        sweep="a=0.5:3:2",
        simulate=True,
        model="ridge",
        let=values,
        spectrum="k^-a",
        target="1/k",
    )
    assert found["R"][0] > 2 * found["R"][1]
    assert found["R_sim"] == pytest.approx(found["R"], rel=0.15)  # the gap at n = 60 is some 5%


def test_the_csv_has_every_quantity_and_no_spreadsheet_formula(tmp_path):
    out = tmp_path / "curve.csv"
    isotropic(sweep="n=50:150:3", out=out)
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert {"n", "R", "N", "kappa", "df2"} <= set(rows[0])
    assert [float(row["R"]) for row in rows] == [0.75, math.inf, 0.5]
    isotropic("-R", sweep="n=50:150:3", out=out)
    assert out.read_text().splitlines()[0] == "n,(-R)"
    assert list(tmp_path.iterdir()) == [out]


def test_the_command_prints_strict_json(capsys):
    lets = [f"--let={name}={value}" for name, value in ISOTROPIC.items()]
    with pytest.raises(SystemExit) as stop:
        main(["curve", "R", "--model", "isotropic", *lets, "--sweep", "n=50:150:3", "--json"])
    assert stop.value.code == 0
    assert json.loads(capsys.readouterr().out)["columns"]["R"] == [0.75, "inf", 0.5]


@pytest.mark.parametrize(
    ("name", "start", "options", "panels"),
    [
        ("a.png", b"\x89PNG", {"sweep": "d=10:200:20", "simulate": True, "trials": 3}, 3),
        ("a.pdf", b"%PDF", {"sweep": "lam=1e-3:1e3:20:log", "figure": "l-curve,parts"}, 3),
        ("a.svg", b"<?xml", {"sweep": "n=1:1e4:20:log", "each": "lam=1,9", "figure": "cubics"}, 1),
    ],
)
def test_figures_are_drawn_in_each_format(tmp_path, drawn, name, start, options, panels):
    isotropic(plot=tmp_path / name, **options)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert len(drawn[0].axes) == panels
    assert all(axes.lines and axes.get_xlabel() and axes.get_ylabel() for axes in drawn[0].axes)


@pytest.mark.parametrize("ridges", ["0.001,0.1,1,5", "1,2,3,4,5,6,7,8,9"])
def test_a_familys_legend_fits_and_repeats_no_colour(tmp_path, drawn, ridges):
    isotropic("R", sweep="d=10:200:5", each=f"lam={ridges}", plot=tmp_path / "a.png")
    (legend,), count = drawn[0].legends, ridges.count(",") + 1
    drawn[0].draw_without_rendering()
    assert 0 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= drawn[0].bbox.x1
    assert len({key.get_color() for key in legend.legend_handles[:count]}) == count


def test_the_command_plots_against_a_let_with_labels_and_scales(tmp_path, drawn):
    lets = [f"--let={name}={value}" for name, value in (ISOTROPIC | {"gamma": "n/d"}).items()]
    options = ["--against=gamma", "--ylabel=Test error", "--xscale=log", f"--plot={tmp_path}/a.png"]
    with pytest.raises(SystemExit) as stop:
        main(["curve", "R", "--model=isotropic", *lets, "--sweep=n=20:80:3", *options])
    assert stop.value.code == 0
    (axes,) = drawn[0].axes
    assert axes.lines[0].get_xdata().tolist() == [0.2, 0.5, 0.8]
    assert (axes.get_xlabel(), axes.get_ylabel()) == (r"$\gamma$", "Test error")
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "linear")


def test_a_curve_in_a_notebook():
    options = {"let": {"gamma": "d/n"}, "against": "gamma", "xlabel": "ratio", "xscale": "log"}
    found = isotropic("R", sweep="n=20:80:1000", each="lam=0,5", **options)
    assert repr(found).startswith("<Curve of 2,000 rows: n, lam, gamma, R")
    assert len(repr(found)) < 80
    assert found.to_pandas().iloc[0].tolist() == pytest.approx([20, 0, 5, 0.8 + 0.25 / 4])
    axes = Figure().add_subplot()
    assert found.plot(ax=axes, xscale="linear") is axes
    assert (axes.get_xlabel(), axes.get_xscale()) == ("ratio", "linear")
    assert axes.lines[1].get_xydata().tolist() == np.c_[found["gamma"], found["R"]][1000:].tolist()
    assert "_view" not in found.as_dict()
    with pytest.raises(InputError, match="no column 'N'"):
        found.plot("N", ax=axes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sweep": "lam=1:2"}, "not a sweep"),
        ({"sweep": "lam=0:1:5:log"}, "positive ends"),
        ({"sweep": "lam=1:nan:5"}, "finite number"),
        ({"sweep": "lam=1:2:1e12"}, "count"),
        ({"sweep": "s2=-1:1:5"}, "outside the model"),
        ({"sweep": "lamb=1:2:3"}, "Did you mean 'lam'"),
        ({"sweep": "R=1:2:3"}, "not a parameter"),
        ({"each": "n=1,2"}, "already swept"),
        ({"plot": "a.gif"}, "image format"),
        ({"out": "no/such/folder.csv"}, "does not exist"),
        ({"plot": "a.png", "figure": "l-curve"}, "follows lam"),
        ({"plot": "a.png", "figure": "phy"}, "Did you mean 'phi'"),
        ({"norm": -1.0}, "positive"),
        ({"out": "a.xlsx"}, "written as CSV"),
        ({"against": "gama"}, "does not depend on n"),
        ({"plot": "a.png", "xscale": "logarithm"}, "linear, log|'log'"),
        ({"plot": "a.png", "xlabel": r"$\nosuch$"}, "cannot typeset"),
        ({"plot": "a.png", "ylabel": "risk"}, "several panels"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        isotropic(**{"sweep": "n=1:9:3"} | options)
    assert not list(tmp_path.iterdir())
