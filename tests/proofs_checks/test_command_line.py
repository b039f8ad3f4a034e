"""The contract of the commands: JSON, exit statuses and messages."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from proofs_checks.cli.app import main

ROWS = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/values.jsonl").open()]
RIDGE = ["--model", "ridge", "--let", "n=10", "--let", "lam=1", "--let", "s2=1"]


@pytest.fixture
def run(capsys):
    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(list(arguments))
        return stopped.value.code, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("claim", "status", "verdict"),
    [("-x^2 <= 0", 0, "proved"), ("x^2 > 0", 1, "refuted"), ("x/x == 1", 3, "undecided")],
)
def test_check_prints_only_json_and_sets_the_status(run, claim, status, verdict):
    code, out, _ = run("check", claim, "--json")
    (result,) = json.loads(out)["results"]
    assert (code, result["verdict"], result["read_as"]) == (status, verdict, claim)
    assert result["witness"] == ({"x": "0"} if verdict == "refuted" else None)
    assert all({"layer", "verdict", "method"} <= set(check) for check in result["checks"])


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['model']}-{row['let']}")
def test_eval_meets_the_reference_values(run, row):
    options = [f"--{key}={row[key]}" for key in ("model", "spectrum", "target")]
    options += [f"--let={name}={value}" for name, value in row["let"].items()]
    _, out, _ = run("eval", *row["values"], *options, "--digits", "50", "--json")
    assert json.loads(out)["routes"] == {name: ["mpmath", "arb"] for name in row["values"]}
    for name, text in json.loads(out)["values"].items():
        expected = Decimal(row["values"][name])
        assert abs(Decimal(text) - expected) <= abs(expected) * Decimal("1e-45"), name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "x + * 2 > 0"], "column 5"),
        (["check", "R > 0", "--model", "ridg"], "Did you mean 'ridge'"),
        (["check", "R > 0", "--model", "isotropic", "--let", "lam=-1"], "let lam: lam = -1"),
        (["check", "R > 0", "--model", "isotropic", "--let", "lamb=0"], "Did you mean 'lam'"),
        (["check", "x > 0", "--let", "x"], "NAME=VALUE"),
        (["check", "x > 0", "--effort", "hard"], "quick, normal, thorough"),
        (["check", "x > 0", "--assume", "x > 1", "--assume", "x < 0"], "contradict"),
        (["eval", "R", "--model", "isotropic", "--let", "n=1"], "No value is given for b, d, lam"),
        (["eval", "R", *RIDGE, "--let", "d=5"], "needs a spectrum"),
        (["eval", "kappa", *RIDGE, "--let", "d=oo", "--spectrum", "1/k"], "diverges"),
        (["eval", "x/x", "--let", "x=0"], "division by zero"),
        (["derive", "x", "--to", "nmpy"], "Did you mean 'numpy'"),
        (["derive", "--relation", "R", "N", "--eliminate", "n", "--model", "ridge"], "general"),
        (["verify", "optimal-ridge-lin"], "Did you mean 'optimal-ridge-line'"),
        (["verify", "missing.claims.toml"], "no such file"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, arguments, message):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert err.startswith("error: ")
    assert message in err


def test_derived_code_runs_on_its_own(run):
    _, code, _ = run("derive", "R", "--model", "isotropic", "--to", "numpy")
    script = f"{code}\nprint(R(b=1, d=2, lam=1, n=2, s2=1))"
    printed = subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, check=True)
    assert float(printed.stdout) == pytest.approx(2 / 3, rel=1e-14)


def test_list_names_the_catalogue_and_the_models(run):
    listing = json.loads(run("list", "--json")[1])
    names = [claim["name"] for claim in listing["claims"]]
    assert len(set(names)) == len(names) >= 70
    assert [model["name"] for model in listing["models"]] == [
        "isotropic",
        "ridge",
        "features",
        "entropy",
    ]


def test_help_loads_no_mathematics():
    script = (
        "import sys; from proofs_checks.cli.app import build_app; build_app();"
        "print(sorted({'sympy', 'numpy'} & set(sys.modules)))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.strip() == "[]"
