from pathlib import Path

import pytest

from proofs_checks.models.features.theory import features
from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.theory import ridge
from symbolic.core.errors import InputError
from symbolic.language.parser import Notation, parse
from symbolic.printing.latex import to_latex
from symbolic.printing.text import to_text

MODELS = {"[isotropic]": isotropic, "[ridge]": ridge, "[features]": features}


def notation_of(model, **options):
    names = {*model.quantities, *model.matrices, *(p.name for p in model.parameters)}
    return Notation(frozenset(names), **options)


def table(*, refused):
    notation = Notation()
    for line in Path(__file__).with_name("formulas.txt").read_text(encoding="utf-8").splitlines():
        if line in MODELS:
            notation = notation_of(MODELS[line]())
        elif not line.startswith("#"):
            latex, reading = line.split(" ⇒ ")
            if reading.startswith("refused at ") == refused:
                yield pytest.param(latex, reading.removeprefix("refused at "), notation, id=latex)


@pytest.mark.parametrize(("latex", "reading", "notation"), list(table(refused=False)))
def test_formulas_are_read_as_their_authors_mean_them(latex, reading, notation):
    tree = parse(f"${latex}$", notation=notation)
    assert to_text(tree) == to_text(parse(reading))
    assert parse(f"${to_latex(tree, notation=notation)}$", notation=notation) == tree


@pytest.mark.parametrize(("latex", "fault", "notation"), list(table(refused=True)))
def test_unclear_formulas_are_refused_with_their_place(latex, fault, notation):
    with pytest.raises(InputError) as refusal:
        parse(f"${latex}$", notation=notation)
    column = int(refusal.value.where.split()[1])
    assert f"${latex}$"[column - 1 :].startswith(fault)
    assert refusal.value.fix


@pytest.mark.parametrize(
    ("mixed", "plain"),
    [
        (r"$a+b$*c == $$\frac12$$", "(a + b)*c == 1/2"),
        (r"sqrt(\(x\)) < \[ y \]", "sqrt(x) < y"),
        (r"$a \le b$ and cases(1, $x>0$, 2) > 0", "a <= b and cases(1, x > 0, 2) > 0"),
        (r"$n+1 \sim n$ as $n \to \infty$", "n + 1 ~ n as n -> oo"),
        (r"$\alpha+1$ ~ alpha as $\alpha$ -> $\infty$", "alpha + 1 ~ alpha as alpha -> oo"),
        ("\\begin{align}\n a &= b % why\n \\\\ &< c\n\\end{align}", "a == b < c"),
        (r"$\def\h{\frac12} \h$ + $\h$", "1/2 + 1/2"),
        (r"$\varepsilon$ + varepsilon + ε", "epsilon + epsilon + epsilon"),
    ],
)
def test_latex_stands_wherever_plain_text_may(mixed, plain):
    assert parse(mixed) == parse(plain)


def test_macros_come_from_a_preamble():
    preamble = "\\usepackage{bm} % \\def\\x{0}\n\\newcommand\\x{y}\\renewcommand*{\\abs}[1]{(#1)}"
    assert parse(r"$\abs{\x+1}^2$", notation=Notation(macros=preamble)) == parse("(y + 1)^2")


def test_a_broken_preamble_is_placed_in_the_macros():
    with pytest.raises(InputError) as refusal:
        parse("$x$", notation=Notation(macros=r"\newcommand{\a}{"))
    assert refusal.value.where.startswith("macros")


def test_the_users_own_names_are_left_alone():
    notation = notation_of(ridge(), abbreviations=frozenset({"sigma", "N_0", "a_k"}))
    tree = parse(r"$\sigma^2 + N_0 + \sum_{k=1}^n a_k$", notation=notation)
    assert tree == parse("sigma^2 + N_0 + sum(a_k, k, 1, n)")


def test_pasted_text_follows_the_usual_notation_and_typed_text_does_not():
    tree = parse("σ²/λ_* + sigma + N_0", notation=notation_of(ridge()))
    assert tree == parse("s2/kappa + sigma + N_0")
