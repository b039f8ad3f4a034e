"""Declarations, and the notation that comes with them."""

import pytest

from phicurve import InputError
from symbolic.language.notation import Notation
from symbolic.language.parser import parse
from symbolic.meaning.reading import read_problem
from symbolic.printing.from_sympy import expression_text
from symbolic.printing.text import to_text


@pytest.mark.parametrize(
    "text",
    [
        "a[t + 1] <= a[t] for all t >= 0",
        "a[i] > 0 for all i",
        "f(x) <= f(y) for all x, y",
        "A[i, j]*(B*C)[j, i] >= x[t][1] for all 1 <= t <= T",
        "inf(f(x), x, x > 0) <= prob(X >= t)",
    ],
)
def test_the_new_notation_prints_as_it_is_written(text):
    assert to_text(parse(text, notation=Notation(functions=frozenset("f")))) == text


def test_traits_bring_their_ranges():
    problem = read_problem("f(X) >= 0", declare=["f: smooth(L)", "X: binomial(n, p)"])
    assert {"L > 0", "p >= 0", "p <= 1", "n >= 0"} == set(map(expression_text, problem.assumptions))


@pytest.mark.parametrize(
    ("declare", "claim", "message"),
    [
        ("u vector", "1 < 2", "not a declaration"),
        ("u: vectr", "1 < 2", "Did you mean 'vector'"),
        ("u: vector, psd", "1 < 2", "cannot be all of"),
        ("Z: normal(0)", "1 < 2", r"normal\(mean, variance\)"),
        ("Z: bernoulli(2)", "1 < 2", "outside its range"),
        ("u, v: vector", "u <= v", "plainly symmetric"),
        ("A, B: matrix", "A <= B", "plainly symmetric"),
        ("X: matrix(n, d)", "X*X == X", "a n x d matrix by a n x d matrix"),
        ("a: sequence", "a > 0", "is a sequence"),
        ("f: convex", "f > 0", "is a function"),
    ],
)
def test_what_does_not_fit_is_refused(declare, claim, message):
    with pytest.raises(InputError, match=message):
        read_problem(claim, declare=[declare])
