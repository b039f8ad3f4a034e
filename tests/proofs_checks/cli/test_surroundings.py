"""The program among pipes, full disks, and files that have its packages' names."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")


def shell(line, folder):
    environment = {**os.environ, "PYTHON": sys.executable}
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
    return subprocess.run(["bash", "-o", "pipefail", "-c", f'"$PYTHON" {line}'], **options)


@pytest.mark.parametrize(("output", "status"), [("| true", 0), (">&- 2>&-", 0), (">/dev/full", 2)])
def test_the_report_is_written_whatever_becomes_of_the_output(tmp_path, output, status):
    ran = shell(f"-m phicurve check '1 == 1' --report r.md {output}", tmp_path)
    assert ran.returncode == status
    assert ("No space left" in ran.stderr) == bool(status)
    assert "proved" in (tmp_path / "r.md").read_text()


@pytest.mark.parametrize("name", ["symbolic", "numeric", "proofs_checks"])
def test_a_file_in_the_way_is_named(tmp_path, name):
    (tmp_path / f"{name}.py").write_text("raise SystemExit('it was run')")
    message = f"{tmp_path / name}.py is in the way"
    ran = shell("-m phicurve list", tmp_path)
    assert (ran.returncode, ran.stderr.startswith(f"error: {message}")) == (2, True)
    assert message in shell("-c 'from phicurve import check'", tmp_path).stderr


def test_ctrl_c_while_the_program_loads(tmp_path):
    (tmp_path / "typer.py").write_text("raise KeyboardInterrupt")
    ran = shell("-m phicurve list", tmp_path)
    assert (ran.returncode, ran.stderr) == (130, "")


def test_assert_matches_leaves_nothing_in_the_folder(tmp_path):
    call = 'phicurve.assert_matches(lambda x: x, "x", domain={"x": (1, 2)}, examples=20)'
    assert shell(f"-c 'import phicurve; {call}'", tmp_path).returncode == 0
    assert list(tmp_path.iterdir()) == []
