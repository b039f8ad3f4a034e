"""The entropy model and the commands `entropy`, `capacity` and `experiment`, as users run them."""

import json

import numpy as np
import pytest

from proofs_checks.cli.app import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("net.npz", W1=[[1, -2], [0, 3], [1, 1]], b1=[0, 0, 1], W2=[[1, 1, -1]])
    np.savez("data.npz", X=[[1, 0]], y=[1])

    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, *capsys.readouterr()

    return run


def test_calculator(run):
    status, out, _ = run("entropy --d 6 --eps 1/4 --constant 30*d --json")
    assert (status, json.loads(out)["by_constant"]["30*d"]["entropy"]) == (0, "1440.00")
    assert "1440.00" in run("entropy --d 6 --eps 1/4 --constant 30*d")[1]


def test_capacity(run, tmp_path):
    (tmp_path / "data.csv").write_text("a,b,label\n1,0,1\n")
    for data in ("data.npz", "data.csv --target-column label"):
        status, out, _ = run(f"capacity net.npz --initial net.npz --data {data} --json")
        measures = json.loads(out)["measures"]
        # f = -1, so the loss has slope -2, and scaling both layers changes f at the rate -2.
        assert (status, measures["squared_fisher_rao"]) == (0, 16)
        assert (measures["l1_path_norm"], measures["squared_distance"]) == (9, 0)
    assert "needs --data" in run("capacity net.npz")[1]


@pytest.mark.parametrize("arguments", ["width --widths 2,4", "neuron --dimensions 2,3"])
def test_an_experiment_writes_its_figure_and_its_caveat(run, tmp_path, arguments):
    status, out, _ = run(f"experiment {arguments} --samples 20 --repeats 1 --steps 5")
    figure = tmp_path / f"{arguments.split()[0]}.png"
    assert (status, figure.read_bytes()[1:4]) == (0, b"PNG")
    assert "not a verdict" in out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("entropy --d 5 --eps 0.1", "from 6"),
        ("capacity net.npz --layout in-uot", "'in-out'"),
        ("capacity net.npz --data net.npz", "X and y"),
        ("capacity net.npz --initial data.npz", "widths"),
        ("capacity net.npz --loss squared", "--data"),
        ("experiment width --noise 20", "0.2"),
        ("experiment width --widths 4,x", "whole numbers"),
        ("experiment width --plot figure.jpg", ".png"),
        ("experiment neuron --noise 0.1", "--noise"),
    ],
)
def test_bad_input(run, line, cause):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert cause in err


def test_the_entropy_model_from_the_command_line(run):
    status, out, _ = run("check C_B<=30*d --model entropy --json")
    (result,) = json.loads(out)["results"]
    assert (status, result["verdict"]) == (0, "proved")
    assert "29.5743*d" in result["hints"][0]
    assert any("own" in text for text in result["checks"][0]["relies_on"])
    status, out, _ = run("eval C_B/d --model entropy --let d=10^9 --digits 9 --timeout 60 --json")
    assert (status, json.loads(out)["values"]) == (0, {"C_B/d": "29.5742797"})
