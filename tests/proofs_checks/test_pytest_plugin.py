"""The plugin as another project meets it."""

import subprocess
import sys

CLAIMS = """
[[claim]]
name = "true"
claim = "x^2 >= 0"

[[claim]]
name = "false"
claim = "x^2 + 1 > 2*x"

[[claim]]
name = "undefined"
claim = "x/x == 1"

[[claim]]
name = "mistyped"
claim = "x > 0"
asume = ["x > 1"]
"""


def run_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:cacheprovider"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_each_claim_is_a_test_and_only_one_that_holds_passes(tmp_path):
    (tmp_path / "paper.claims.toml").write_text(CLAIMS)
    (tmp_path / "claims.toml").write_text("[[claim]]\nclaim = '1 == 1'")
    out = run_pytest(tmp_path)
    assert "3 failed, 2 passed" in out
    assert "PASSED paper.claims.toml::true" in out
    for shown in ("witness     x = 1", "left        2", "right       2", "Did you mean 'assume'"):
        assert shown in out


def test_an_unrelated_run_loads_nothing_of_ours(tmp_path):
    (tmp_path / "settings.toml").write_text("not toml at all")
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_modules():\n"
        "    ours = {m for m in sys.modules if m.split('.')[0] in\n"
        "            ('proofs_checks', 'numeric', 'symbolic', 'phicurve', 'sympy')}\n"
        "    assert ours == {'proofs_checks', 'proofs_checks.pytest_plugin'}\n"
    )
    assert "1 passed" in run_pytest(tmp_path)


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "paper.claims.toml").write_text(CLAIMS)
    (tmp_path / "numeric.py").touch()
    assert "numeric.py is in the way" in run_pytest(tmp_path)
