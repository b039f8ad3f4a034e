"""`phicurve paper`: its output, its files, its cache and Ctrl-C."""

import json

import pytest

from phicurve import InputError, check_paper, verify
from proofs_checks.cli.app import main
from proofs_checks.papers import rounds

TEXT = r"""Let $m = 2x$. Then
\[ m^2 + m = 4x^2 + 2x \]
\[ (y+1)^2 = y^2 - 2y + 1 \]
\[ z = \text{<script>alert(1)</script>} \href{javascript:alert(1)}{z} \]
"""


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/main.tex").write_text(TEXT)
    return tmp_path / "paper/main.tex"


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["paper", *map(str, arguments), "--jobs", "1"])
    return stopped.value.code, capsys.readouterr().out


def test_the_terminal_names_the_line_and_json_lists_every_step(path, capsys):
    code, out = run(capsys, path)
    assert code == 1 and out.startswith("main.tex:3: suspect.")
    steps = json.loads(run(capsys, path.parent, "--json")[1])["steps"]
    assert [step["status"] for step in steps[:3]] == ["definition", "proved", "suspect"]
    assert steps[1]["uses"] == [{"file": "main.tex", "line": 1, "read_as": "m == 2*x"}]
    keys = "file line inline latex status read_as uses witness repair detail"
    assert list(steps[0]) == keys.split()


def test_the_report_keeps_text_as_text_and_the_claims_run(path, tmp_path):
    page, claims = tmp_path / "report.html", tmp_path / "main.claims.toml"
    check_paper(path, report=page, to_claims=claims, jobs=1)
    assert "<script" not in page.read_text() and 'href="' not in page.read_text()
    assert [result.verdict for result in verify(claims, jobs=1)] == ["proved", "refuted"]
    with pytest.raises(InputError):
        check_paper(path, to_claims=path)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == TEXT


def test_after_an_edit_only_that_step_is_judged(path, monkeypatch):
    check_paper(path, jobs=1)
    asked, outcome = [], rounds._outcome
    monkeypatch.setattr(rounds, "_outcome", lambda *task: asked.append(task) or outcome(*task))
    path.write_text("\n" + TEXT.replace("- 2y", "+ 2y"))
    paper = check_paper(path, jobs=1)
    assert (len(asked), paper.exit_status, paper.steps[1].uses[0].line) == (1, 0, 2)


def test_ctrl_c_prints_what_is_known(path, capsys, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rounds.Cache, "put", lambda *_: setattr(rounds.Cache, "put", interrupted))
    code, out = run(capsys, path, "--json")
    found = json.loads(out)
    assert (code, found["interrupted"]) == (130, True)
    assert [step["status"] for step in found["steps"][:3]] == ["definition", "proved", "open"]
