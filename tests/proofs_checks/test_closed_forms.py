"""`derive` prints short forms that are equal to what was asked, in LaTeX that fits a column."""

import re
import shutil
import subprocess
from functools import cache

import pytest
import sympy as sp

from phicurve import check, derive, evaluate
from proofs_checks.formulas.presenting import _means_the_same
from proofs_checks.models.features.theory import features
from symbolic.algebra.domain import Domain
from symbolic.forms.search import shortest

SHAPES = {"declare": ["A: matrix", "w: vector", "y: vector"]}
POWER_LAW = {"model": "ridge", "spectrum": "k^-a", "let": {"d": "oo", "lam": 0}}
x, y, z = sp.symbols("x y z", real=True)


@cache
def cubic():
    return derive(relation=("R", "N"), eliminate="n", model="isotropic")


@pytest.mark.parametrize(
    ("asked", "options", "form"),
    [
        ("x^2 - 2*x*y + y^2 + 4*z", {}, "(x - y)^2 + 4*z"),
        ("log(a) - log(b)", {"assume": ["a > 0", "b > 0"]}, "log(a/b)"),
        ("R", {"model": "ridge"}, "(Q1*kappa^2*n + df2*s2)/(n - df2)"),
        ("diff(kappa, lam)", {"model": "ridge"}, "1/(n - df2)"),
        ("V_R", {"model": "features"}, "Upsilon*s2/(1 - Upsilon)"),
        ("limit(V_R, n, oo)", {**POWER_LAW, "assume": "a > 1"}, "s2*(a - 1)"),
        ("limit(V_R, n, oo)", POWER_LAW, "cases(s2*(a - 1), a > 1)"),
        ("grad(norm(A*w - y)^2, w)", SHAPES, "2*A.T*(A*w - y)"),
        (
            "inf(dot(w, A*w)/2 - dot(y, w), w)",
            {"declare": ["A: pd", "w: vector", "y: vector"]},
            "-dot(y, A^-1*y)/2",
        ),
    ],
)
def test_the_form(asked, options, form):
    assert derive(asked, **options).results[0].formula.partition(" == ")[2] == form


def test_the_best_risk_is_one_line_without_n():
    found = derive("R", model="isotropic", let={"d": "g*n", "lam": "d*s2/b"})
    form = found.results[0].formula.partition(" == ")[2]
    assert not found.where
    assert not re.search(r"\b(n|kappa)\b", form)
    values = {"g": "3", "n": "7", "b": "2", "s2": "1/5", "d": "g*n", "lam": "d*s2/b"}
    digits = evaluate("R", form, model="isotropic", let=values)
    assert digits["R"] == digits[form]


def test_the_cubic_is_in_squares_and_holds():
    general, *_, far = (line.formula for line in cubic().results)
    assert "(N - b + s2)^2 + 4*b*s2" in general
    assert far == "R == (sqrt(b) - sqrt(N))^2"
    assert check(general, model="isotropic", effort="quick").verdict == "proved"


@pytest.mark.parametrize(
    ("formula", "point"),
    [
        (sp.sqrt(x**2 - 2 * x * y + y**2), {x: 1, y: 3}),
        (sp.sqrt(x * y) * sp.sqrt(x * z), {x: -1, y: -2, z: -8}),
        (sp.log(x * y) - sp.log(y * z), {x: -1, y: -2, z: -3}),
        # Multiplying by the conjugate would divide by x, and partial fractions by y - z.
        (x / (sp.sqrt(x + 1) + 1), {x: 0}),
        (1 / (sp.sqrt(x + 1) + 1), {x: 0}),
        (1 / ((x + y) * (x + z)), {x: 1, y: 2, z: 2}),
    ],
)
def test_a_short_form_keeps_the_value_at_awkward_points(formula, point):
    assert sp.simplify(shortest(formula, Domain()).subs(point) - formula.subs(point)) == 0


def test_a_models_notation_is_used_only_if_equal():
    model = features()
    for name, form in model.notation.items():
        assert _means_the_same(form, name, model)
    assert not _means_the_same(model.notation["B_R"], "R", model)


@pytest.mark.parametrize(
    ("spectrum", "equation"),
    [([1, 2, 0], "df1 == min(2, n)"), ("max(0, 5 - k)", "df1 == min(n, rank)")],
)
def test_the_legend_counts_only_positive_eigenvalues(spectrum, equation):
    found = derive("V_R", model="ridge", spectrum=spectrum, let={"lam": 0})
    assert found.where[0].formula == equation


def test_code_keeps_a_parameter_that_cancels_in_print():
    code = str(derive("R", model="isotropic", let={"d": "g*n", "lam": "d*s2/b"}, to="numpy"))
    assert "def R(b, g, n, s2):" in code


def test_a_lone_expression_has_a_name_only_in_its_formula():
    (line,) = derive("x/2").results
    assert (line.formula, line.latex) == ("f == x/2", r"\frac{x}{2}")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_displays_fit_a_column(tmp_path):
    found = [cubic(), derive("R", "N", model="features"), derive("R", model="flow")]
    assert r"\langle \theta, (\Lambda + \nu_{2} I)^{-2} \theta" in found[1].latex
    body = "\n".join(rf"\[{each.latex}\]" for each in found)
    head = r"\documentclass[twocolumn]{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "page.tex").write_text(rf"{head}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "page.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert r"Overfull \hbox" not in log
