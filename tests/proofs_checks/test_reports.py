"""Reports in a real browser and a real TeX, with text that tries to be markup."""

import html
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from phicurve import InputError, derive, report, verify
from proofs_checks.claims.claim import Claim
from proofs_checks.kernel.checks import Measurement, Rung
from proofs_checks.reports.ladder_plot import ladder_figure

HOSTILE = r"<script>alert(1)</script> \input{nowhere} $x_1^2$ 50% & [a](b) `c` | # Erdős λ 数"
PRINTABLE = "§2 x² a₁ … 5° Ł ½ ℝ ∑ ≈ µ ﬁ"
CONTROLS = "\x00\x07\x1b\x85\u202e"
LONG = " + ".join(f"x^{k}" for k in range(2, 60, 2))
MEASURE = """<iframe src="report.html" width="%d" height="800" onload="
  const page = this.contentDocument;
  page.querySelectorAll('details').forEach(part => part.open = true);
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    scripts: page.scripts.length,
    plots: [...page.images].map(image => image.naturalWidth),
    formulas: [...page.querySelectorAll('.main math')].map(m => m.getBoundingClientRect().height),
    text: page.body.textContent})"></iframe>"""


def program(name):
    found = shutil.which(name)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@pytest.fixture(scope="module")
def results():
    own = [
        Claim(name=HOSTILE, steps=(f"{LONG} >= 0",), source=HOSTILE, note=HOSTILE),
        Claim(name="[unreadable]", steps=(HOSTILE,), note=PRINTABLE + CONTROLS),
        Claim(name="tiny gap", steps=("exp(x) >= 1 + x + 10^-30",), expect="refuted"),
    ]
    return verify(*own, "optimal-ridge-variant-no-dimension", "*sigma-squared", effort="quick")


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for ending in ("html", "md", "tex"):
        report(results, folder / f"report.{ending}")
    return folder


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_fits_and_text_stays_text(folder, tmp_path, width):
    (folder / f"{width}.html").write_text(MEASURE % width)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --allow-file-access-from-files"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [program("chromium"), *flags.split(), f"--user-data-dir={tmp_path}"]
    shown = subprocess.run(
        [*command, (folder / f"{width}.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    page = json.loads(html.unescape(re.search("<body>(.*)</body>", shown.stdout, re.DOTALL)[1]))
    assert (page["overflow"], page["scripts"]) == (0, 0)
    assert min(page["plots"]) > 0
    assert len(page["formulas"]) == 4
    assert min(page["formulas"]) > 8
    assert page["text"].count(HOSTILE) >= 4


def test_the_page_needs_no_other_file(folder):
    targets = re.findall('(?:src|href)="(.{5})', (folder / "report.html").read_text("utf-8"))
    assert set(targets) == {"data:", "#clai"}


def test_the_latex_compiles(folder):
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "report.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-800:]


def test_latex_has_the_common_symbols(folder):
    codes = set(
        re.findall(r"(?:U\+|\\character\{.\}\{)(\w{4})", (folder / "report.tex").read_text("utf-8"))
    )
    assert codes == {f"{ord(character):04X}" for character in CONTROLS + "数"}


@pytest.mark.parametrize("ending", ["html", "md", "tex"])
def test_no_control_character_reaches_a_report(results, tmp_path, ending):
    report(results[1], tmp_path / f"report.{ending}", title=CONTROLS)
    text = (tmp_path / f"report.{ending}").read_text("utf-8")
    assert set(CONTROLS).isdisjoint(text)
    assert "U+001B" in text


@pytest.mark.parametrize(("claimed", "gap", "shown"), [(2, 0.01, 1), (0, 0.5, 0.02), (-2, 0.01, 1)])
def test_a_ladders_plot_ends_at_the_extrapolated_gap(claimed, gap, shown):
    rungs = tuple(
        Rung(growth=m, trials=9, measured=claimed + 0.02 + 1 / m, stderr=0.001, predicted=claimed)
        for m in (1, 4, 16)
    )
    found = Measurement(setting="", seed=0, gap=gap, stderr=1e-3, resolution=0.01, rungs=rungs)
    (axes,) = ladder_figure(found, is_rate=False).axes
    assert axes.containers[-1][0].get_ydata()[0] == pytest.approx(shown)
    assert axes.get_xticklabels()[-1].get_text() == "∞"
    assert ("%" in axes.get_ylabel()) == (claimed != 0)


def test_markdown_shows_text_as_text(folder):
    tokens = MarkdownIt().enable("table").parse((folder / "report.md").read_text("utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {"html_inline", "link_open", "code_inline"}.isdisjoint(child.type for child in inline)
    assert sum(HOSTILE in child.content for child in inline) >= 4


def test_each_script_reproduces_its_refutation(folder):
    scripts = re.findall(
        "```python\n(.*?)```", (folder / "report.md").read_text("utf-8"), re.DOTALL
    )
    run = (
        subprocess.run([sys.executable, "-c", s], capture_output=True, text=True) for s in scripts
    )
    tiny_gap, isotropic, simulated = (done.stdout.split() for done in run)
    assert ["phicurve" in script for script in scripts] == [False, False, True]
    assert tiny_gap[1] != tiny_gap[3]
    assert abs(float(isotropic[1]) - float(isotropic[3])) > 0.01
    assert simulated[0] == "refuted"


def test_results_and_formulas_render_in_jupyter(results):
    assert "<math" in results[0]._repr_html_()
    assert "<script>" not in results[0]._repr_html_() + results._repr_html_()
    assert derive("x/2")._repr_latex_() == "$$\n\\frac{x}{2}\n$$"


def test_an_unknown_format_is_refused(results, tmp_path):
    with pytest.raises(InputError, match=r"\.html, \.md or \.tex"):
        report(results, tmp_path / "report.pdf")
