"""Printing a tree and reading it again gives the same tree."""

import shutil
import subprocess
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from symbolic.language import tree
from symbolic.language.parser import Notation, parse
from symbolic.printing.latex import to_latex
from symbolic.printing.text import to_text

# Names that look like functions, constants, differentials or commands are the hard ones.
NAMES = (
    "x y k d e E f o O T I lambda lam s2 pi oo gamma Gamma zeta Omega log sum ask x_1 x_hat "
    "beta_hat_star x_prime L_cal psi Phi lambda_max P det B_R x__y x_ é 中"
)
SEEDED = settings(
    max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)

names = st.sampled_from(NAMES.split()).map(tree.Name)
variables = st.sampled_from(["x", "k", "d", "e", "lam", "lambda", "t_1"])
numbers = st.builds(
    lambda digits, shift: tree.Number(digits * Fraction(10) ** shift),
    st.integers(0, 120),
    st.sampled_from([0, 0, 0, -1, -3, -30, 3, 7, 30]),
)


@st.composite
def joined(draw, values, signs, build):
    operands = draw(st.lists(values, min_size=2, max_size=3))
    return build(tuple(operands), tuple(draw(st.sampled_from(signs)) for _ in operands[1:]))


def chains(values):
    return joined(values, ["==", "!=", "<", "<=", ">", ">=", "~"], tree.Chain)


def conditions(values):
    def logic(parts):
        return st.builds(tree.Logic, st.sampled_from(["and", "or"]), st.tuples(parts, parts))

    return st.recursive(chains(values), logic, max_leaves=2)


OF_VALUES = [name for name in tree.FUNCTIONS if not tree.is_condition(tree.call(name))]


@st.composite
def calls(draw, values):
    function = draw(st.sampled_from([*OF_VALUES, *3 * tree.BINDERS]))
    least, most = tree.FUNCTIONS[function]
    arguments = [draw(values) for _ in range(draw(st.integers(least, most or least + 1)))]
    if function in (*tree.BINDERS, *tree.EXTREMA):
        arguments[1] = tree.Name(draw(variables))
    if function == "cases":
        arguments[1] = draw(chains(values))
    if function == "prob" or (function in tree.EXTREMA and arguments[2:]):
        arguments[-1] = draw(chains(values))
    return tree.call(function, *arguments)


@st.composite
def nested(draw, depth):
    return draw(choices(depth))


@cache
def choices(depth):
    if depth == 0:
        return names | numbers
    inner = nested(depth - 1)
    return st.one_of(
        names | numbers,
        joined(inner, "+-", tree.infix),
        joined(inner, "**/", tree.infix),
        st.builds(tree.Power, inner, inner),
        st.builds(tree.Negate, inner) | st.builds(tree.Transpose, inner),
        calls(inner),
    )


values = nested(3)
trees = values | conditions(values) | st.builds(tree.Asymptotic, chains(values), variables, values)


@SEEDED
@given(trees)
def test_text_and_latex_read_back(node):
    assert parse(to_text(node)) == node
    assert parse(f"${to_latex(node)}$") == node


def test_printed_latex_compiles_with_amsmath_alone(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    formulas = []

    @settings(SEEDED, max_examples=60)
    @given(trees)
    def collect(node):
        formulas.append(f"${to_latex(node)}$\n\n")

    collect()
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "all.tex").write_text(start + "".join(formulas) + r"\end{document}")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout


def test_a_name_is_never_printed_as_a_command():
    latex = to_latex(parse(r"input + write18_x + $\operatorname{def}$"))
    assert latex == r"\mathit{input} + \mathit{write18}_{x} + \mathit{def}"


def test_a_models_names_are_set_in_the_usual_notation():
    notation = Notation(frozenset({"lam", "s2", "df2"}))
    node = parse("s2^2*df2/lam")
    latex = to_latex(node, notation=notation)
    assert latex == r"\frac{(\sigma^{2})^{2} \mathrm{df}_{2}}{\lambda}"
    assert parse(f"${latex}$", notation=notation) == node


def test_what_would_have_two_readings_in_latex_is_bracketed():
    for formula in map(parse, ("tr(A + B)^2", "tr(A*B)^-1", "argmin(x^2, x) + 1")):
        assert parse(f"${to_latex(formula)}$") == formula
