"""Where parsers, printers and resultants of other libraries mislead."""

import pytest
import sympy as sp

from phicurve import InputError, check, derive
from symbolic.algebra.polynomials import Ring


@pytest.mark.parametrize(
    ("latex", "read_as"),
    [
        (r"$n - \frac{\lambda}{\lambda_*} > 0$", "n - lambda/lambda_star > 0"),
        (r"$d\sigma^2 > 0$", "d*sigma^2 > 0"),
    ],
)
def test_latex_is_read_whole(latex, read_as):
    assert check(latex, expect="refuted").read_as == read_as


@pytest.mark.parametrize("place", ["claim", "let", "assume", "spectrum"])
def test_text_is_never_run(tmp_path, place):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    texts = {"claim": "R > 0", "let": "1", "assume": "n > 1", "spectrum": "1/k"} | {place: code}
    with pytest.raises(InputError):
        check(texts.pop("claim"), model="ridge", let={"s2": texts.pop("let")}, **texts)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("text", [r"\text{<b>&}", r"\href{javascript:x}{y}"])
def test_markup_in_latex_does_not_reach_the_typesetter(text):
    with pytest.raises(InputError):
        derive(f"${text}$")


def test_the_resultant_has_the_right_sign():
    x = sp.Symbol("x")
    ring = Ring(x)
    first, second = ring.quotient(x)[0], ring.quotient(x**3 - 7 * x + 7)[0]
    assert ring.expression(first.resultant(second, first.context().names()[0])) == 7
