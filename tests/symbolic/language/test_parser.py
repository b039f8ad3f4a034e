from fractions import Fraction

import pytest

from symbolic.core.errors import InputError
from symbolic.language.limits import MAX_BRACKETS, MAX_DEPTH, MAX_LATEX_DEPTH, MAX_LENGTH
from symbolic.language.parser import parse
from symbolic.language.tree import Asymptotic, Chain, Name, Number, depth, free_names
from symbolic.printing.latex import to_latex
from symbolic.printing.text import to_text


@pytest.mark.parametrize(
    ("text", "explicit"),
    [
        ("-x^2", "-(x^2)"),
        ("a^b**c", "a^(b^c)"),
        ("2^-x*y", "(2^(-x))*y"),
        ("A^-1*B.T^2", "(A^(-1))*((B.T)^2)"),
        ("a - b + c/d*e", "(a - b) + ((c/d)*e)"),
        ("a < b or c < d and e < f", "a < b or (c < d and e < f)"),
        ("x = 1", "x == 1"),
        ("n! != [k]!", "factorial(n) != factorial(k)"),
        ("ln(x) + Abs(x) + trace(A @ B) + arctan(x)", "log(x) + abs(x) + tr(A*B) + atan(x)"),
        ("log2(x) + log(x, b) + Gamma(inf)", "log(x)/log(2) + log(x)/log(b) + gamma(oo)"),
        ("f ~ g, as x -> 0+", "f ~ g as x -> 0"),
        ("λ₁² − 2·π ≤ √x×y⁻¹", "lambda_1^2 - 2*pi <= sqrt(x)*y^-1"),
        ("𝑥\u00a0≠ ½*β\u0302 + Xᵀ", "x != (1/2)*beta_hat + X.T"),
        ("f ∼ g as n→∞", "f ~ g as n -> oo"),
    ],
)
def test_precedence_and_other_spellings(text, explicit):
    assert parse(text) == parse(explicit)


def test_brackets_that_matter_give_another_tree():
    assert parse("a - (b + c)") != parse("a - b + c")
    assert parse("(-x)^2") != parse("-x^2")


@pytest.mark.parametrize("name", ["lambda", "E", "I", "N", "S", "gamma", "ask", "order", "sum"])
def test_any_name_is_a_symbol(name):
    assert parse(name) == Name(name)


def test_decimals_are_exact():
    assert parse("0.1") == parse("1e-1") == parse(".10") == Number(Fraction(1, 10))


def test_an_asymptotic_statement():
    relation = Chain((Name("f"), Name("g")), ("~",))
    assert parse("f ~ g as x -> a") == Asymptotic(relation, "x", Name("a"))


def test_bound_names_are_not_free():
    assert free_names(parse("sum(k*x, k, 1, n) + diff(y, t)")) == {"x", "n", "y", "t"}


@pytest.mark.parametrize(
    ("text", "column", "fix"),
    [
        ("1 + 2x", 6, "*"),
        ("λ² + 2λ", 7, "*"),
        ("(a + b", 1, "closing"),
        ("a + b)", 6, "open"),
        ("a + * b", 5, "operand"),
        ("a +", 4, "Complete"),
        ("1 + sqr(x)", 5, "'sqrt'"),
        ("n(n + 1)", 1, "n*(...)"),
        ("sum(k, k, 1)", 1, "sum(f, k, lo, hi)"),
        ("diff(x, 2)", 1, "x or k"),
        ("(a < b) + 1", 9, "cases"),
        ("cases(1, 2)", 1, "relation"),
        ("x as x -> 0", 3, "limit"),
        ("_x", 1, "letter"),
        ("x.real", 2, ".T"),
        ("__import__('os')", 12, "transpose"),
        (r"\frac12", 1, "$"),
        ("1 + $x", 5, "$"),
        ("|x|", 1, "abs"),
    ],
)
def test_a_fault_has_a_place_and_a_fix(text, column, fix):
    with pytest.raises(InputError) as refusal:
        parse(text)
    assert refusal.value.where.startswith(f"column {column} ")
    assert fix in refusal.value.fix


PAST_A_LIMIT = {
    "empty": " ",
    "length": "x+" * MAX_LENGTH + "x",
    "exponent": "1e999999999",
    "digits": "9" * 5000,
    "brackets": "(" * 5000 + "x" + ")" * 5000,
    "signs": "-" * 5000 + "x",
    "powers": "x^" * 5000 + "x",
    "transposes": "x" + ".T" * 5000,
    "braces": "$" + "{" * 5000 + "x" + "}" * 5000 + "$",
    "bars": "$" + "|" * 5000 + "x" + "|" * 5000 + "$",
    "latex signs": "$" + "-" * 5000 + "x$",
    "functions": "$" + r"\log" * 5000 + " x$",
    "roots": "$" + r"\sqrt" * 5000 + " x$",
    "subscripts": "$x_{" + r"\hat y_" * 5000 + "z}$",
    "indices": r"$\sum_{" + "i," * 5000 + "i=1}^n 1$",
    "power of ten": r"$1 \times 10^{999999999}$",
    "macro": r"$\def\a#1{\a{#1#1}} \a x$",
}


@pytest.mark.parametrize("text", PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(InputError):
        parse(text)


def test_input_at_the_limits_is_read_and_printed():
    assert parse("(" * MAX_BRACKETS + "x" + ")" * MAX_BRACKETS) == Name("x")
    assert depth(parse("+".join(["x"] * 2000))) == 2
    tower = parse("x^" * (MAX_DEPTH - 1) + "x")
    assert parse(to_text(tower)) == tower
    assert to_latex(tower).count("^") == MAX_DEPTH - 1
    levels = MAX_LATEX_DEPTH - 1
    assert depth(parse("$" + r"\sum_{k=1}^n" * levels + " x$")) == MAX_LATEX_DEPTH
    assert depth(parse("$" + r"\log(" * levels + "x" + ")" * levels + "$")) == MAX_LATEX_DEPTH
