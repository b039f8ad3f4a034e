import json

import pytest

from proofs_checks.cli.app import main

ISOTROPIC = "--model isotropic --let n=200 --let b=1 --let s2=1 --let lam=0"
RIDGE = "--model ridge --spectrum k^-1.5 --let n=30 --let d=60 --let lam=0.1 --let s2=1"


@pytest.fixture
def simulate(capsys):
    def run(arguments):
        with pytest.raises(SystemExit) as stop:
            main(["simulate", *arguments.split()])
        return stop.value.code, *capsys.readouterr()

    return run


def test_json_holds_means_and_standard_errors(simulate):
    status, output, _ = simulate(f"{ISOTROPIC} --let d=100 --json")
    estimates = json.loads(output)["estimates"]
    assert status == 0 and list(estimates) == ["R", "N", "B_R", "V_R", "B_N", "V_N"]
    assert abs(estimates["R"]["mean"] - 100 / 99) < 4 * estimates["R"]["stderr"] < 0.05
    assert estimates["R"]["theory"] == 1


def test_the_threshold_has_a_warning_and_no_error_bar(simulate):
    status, output, errors = simulate(f"{ISOTROPIC} --let d=200 --json")
    assert status == 0 and json.loads(output)["estimates"]["R"]["stderr"] is None
    assert "heavy tails" in errors


def test_worker_processes_make_the_same_draws(simulate):
    runs = [simulate(f"V_R tr(X.T*X) {RIDGE} --json --jobs {jobs}")[1] for jobs in (1, 2)]
    alone, shared = (json.loads(run)["estimates"] for run in runs)
    for name in ("V_R", "tr(X.T*X)"):
        assert shared[name]["mean"] == pytest.approx(alone[name]["mean"], rel=1e-12)


def test_the_table_names_each_quantity(simulate):
    status, output, _ = simulate(f"{RIDGE} --target 1/k --trials 3")
    assert status == 0 and "B_N" in output and "3 trials, seed 0" in output


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (ISOTROPIC, "No value is given for d"),
        (RIDGE, "target"),
        (f"kappa {RIDGE}", "not a value of one random draw"),
        (f"{ISOTROPIC} --let d=10^9 --design uniform", "GB of memory"),
        (f"{ISOTROPIC} --let d=100 --trials 1000000 --jobs 1 --timeout 0.1", "finished within"),
        ("--model entropy", "no simulator"),
    ],
)
def test_bad_input(simulate, arguments, complaint):
    status, output, errors = simulate(arguments)
    assert (status, output) == (2, "") and complaint in errors
