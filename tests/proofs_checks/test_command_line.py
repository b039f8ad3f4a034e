"""The contract of the commands: JSON, exit statuses and messages."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from proofs_checks.cli.app import main
from proofs_checks.running.runner import run_claims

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
        (["check", "R > 0", "--model", "isotropic", "--let", "s2=-1"], "let s2: s2 = -1"),
        (["check", "R > 0", "--model", "isotropic", "--let", "lamb=0"], "Did you mean 'lam'"),
        (["check", "x > 0", "--let", "x"], "NAME=VALUE"),
        (["check", "x > 0", "--effort", "hard"], "quick, normal, thorough"),
        (["check", "x > 0", "--assume", "x > 1", "--assume", "x < 0"], "contradict"),
        (["eval", "R", "--model", "isotropic", "--let", "n=1"], "No value is given for b, d, lam"),
        (["eval", "R", *RIDGE, "--let", "d=5"], "needs a spectrum"),
        (["eval", "kappa", *RIDGE, "--let", "d=oo", "--spectrum", "1/k"], "diverges"),
        (["eval", "x/x", "--let", "x=0"], "division by zero"),
        (["eval", "R", "--model", "features", "--data", "digits", "--pool", "0"], "is empty"),
        (["check", "x > 0", "--macros", "missing.txt"], "missing.txt: Cannot read"),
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
        "flow",
        "descent",
        "entropy",
    ]


def test_help_loads_no_mathematics():
    script = (
        "import sys; from proofs_checks.cli.app import build_app; build_app();"
        "print(sorted({'sympy', 'numpy'} & set(sys.modules)))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.strip() == "[]"


def test_formulas_and_values_with_a_minus_sign_arrive_as_typed(run):
    _, out, _ = run("eval", "-v", "--let", "v=2", "-1/4", "--digits", "2", "--json")
    assert json.loads(out)["values"] == {"-v": "-2.0", "-1/4": "-0.25"}
    assert run("check", "-v", "== -v", "--assume", "-v > 0")[0] == 0
    assert "no effort '-1'" in run("check", "x > 0", "--effort", "-1")[2]
    assert "requires an argument" in run("check", "x > 0", "--let")[2]
    code, _, err = run("check", "x >= 0", "-v")
    assert code == 2
    assert "No such option" in err


def test_a_target_column_may_be_counted_from_the_end(run, tmp_path):
    (table := tmp_path / "t.csv").write_text("a,b,y\n1,2,7\n3,1,5\n0,4,1\n2,2,9\n")
    asked = ["eval", "R", *RIDGE, "--data", str(table), "--target-column"]
    assert run(*asked, "-1") == run(*asked, "y") != run(*asked, "b")


def test_running_out_of_memory_is_not_a_fault(run, monkeypatch):
    monkeypatch.setattr("proofs_checks.api.listing.catalogue", lambda: bytearray(2**62))
    code, _, err = run("list")
    assert (code, "Memory ran out" in err) == (2, True)


def test_no_output_replaces_an_input(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "pre.tex": r"\def\a{1}",
        "s.csv": "value\n3\n2\n1\n",
        "a.claims.toml": "[[claim]]\nclaim = '1 == 1'\nmacros = 'pre.tex'",
        "bad.claims.toml": "[[claim]]\nclam = '1 == 1'\nmacros = 'pre.tex'",
        "other.toml": "format = 1\n[[claim]]\nname = 'a'\nclaim = '2 == 2'",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    Path("hard.md").hardlink_to("a.claims.toml")
    Path("soft.csv").symlink_to("s.csv")
    sweep = ["curve", "kappa", "--model", "ridge", "--sweep", "lam=1:2:2", "--let", "n=2"]
    for arguments in [
        ["check", "1 == 1", "--macros", "pre.tex", "--report", str(tmp_path / "pre.tex")],
        ["verify", "a.claims.toml", "--report", "pre.tex"],
        ["verify", "bad.claims.toml", "--report", "pre.tex"],
        ["verify", ".", "--report", "hard.md"],
        [*sweep, "--spectrum", "s.csv:value", "--out", "soft.csv"],
        [*sweep, "--data", "s.csv", "--out", "s.csv"],
        ["snapshot", "a.claims.toml", "--update", "--path", "other.toml"],
        ["snapshot", "a.claims.toml", "--update", "--path", "hard.md"],
    ]:
        code, _, err = run(*arguments)
        assert (code, "would overwrite" in err) == (2, True), arguments
    assert {name: Path(name).read_text() for name in files} == files


def test_a_replaced_file_keeps_its_mode(run, tmp_path):
    path = tmp_path / "report.md"
    path.touch(0o600)
    assert run("check", "1 == 1", "--report", str(path))[0] == 0
    assert ("proved" in path.read_text(), path.stat().st_mode & 0o777) == (True, 0o600)


def test_an_interrupted_run_keeps_the_old_report(run, tmp_path, monkeypatch):
    def interrupted(claims, options):
        yield from run_claims(claims[:1], options)
        raise KeyboardInterrupt

    monkeypatch.setattr("proofs_checks.running.runner.run_claims", interrupted)
    (tmp_path / "a.claims.toml").write_text("[[claim]]\nclaim = '1 == 1'\n" * 2)
    (report := tmp_path / "report.md").write_text("complete")
    code, out, err = run("verify", str(tmp_path), "--report", str(report))
    assert (code, report.read_text()) == (130, "complete")
    assert "proved" in out and "All as expected" not in out
    assert "1 of 2" in err and "not written" in err


def test_recording_an_unexpected_verdict_fails(run, tmp_path):
    (path := tmp_path / "a.claims.toml").write_text("[[claim]]\nclaim = '1 == 2'")
    code, out, _ = run("snapshot", str(path), "--update")
    assert (code, out.split()[0], "not as expected" in out) == (1, "FAILED", True)
    path.write_text("[[claim]]\nclaim = '1 == 2'\nexpect = 'refuted'")
    assert run("snapshot", str(path), "--update")[0] == 0


def test_the_table_shows_the_notes_of_a_claim_that_passes(run, tmp_path):
    claims = "[[claim]]\nname = 'euler'\nclaim = 'e^2 >= 0'\n[[claim]]\nclaim = '1 == 1'"
    (tmp_path / "claims.toml").write_text(claims)
    notes = json.loads(run("verify", str(tmp_path), "--json")[1])["results"][0]["notes"]
    code, out, _ = run("verify", str(tmp_path))
    assert (code, f"note on euler: {notes[0]}" in out) == (0, True)
