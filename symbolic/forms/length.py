"""How long a formula is on the page: its names, numbers and operators, and a little for brackets.

Signs in front are free, as most can be turned away.
"""

from functools import lru_cache

import sympy as sp

_BRACKETS = 0.6


@lru_cache(maxsize=50_000)
def length(formula: sp.Basic) -> float:
    """
    >>> x, y = sp.symbols("x y")
    >>> length((x - y) ** 2) < length(x**2 - 2 * x * y + y**2)
    True
    """
    if formula.is_Add:
        return min(_terms(formula), with_content_out(formula))
    if formula.is_Mul or formula.is_Pow or formula.is_Rational:
        return _product(formula)
    return 1 + sum(map(length, formula.args))


def is_shorter_without_content(total: sp.Expr) -> bool:
    return with_content_out(total) < _terms(total)


def with_content_out(total: sp.Expr) -> float:
    """The length of a/2 + b/2 as (a + b)/2, which sympy would multiply out again."""
    content, rest = total.primitive()
    return _terms(rest) + _BRACKETS + 2 * ((content.p != 1) + (content.q != 1))


def _terms(total: sp.Expr) -> float:
    return sum(length(term) + 1 for term in sp.Add.make_args(total)) - 1


def _product(product: sp.Expr) -> float:
    number, rest = product.as_coeff_Mul(rational=True)
    above, below = [1.0] * (abs(number.p) != 1), [1.0] * (number.q != 1)
    for factor in sp.Mul.make_args(rest) if rest != 1 else ():
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        size = length(base) + _BRACKETS * base.is_Add
        if exponent not in (1, -1):
            size += 1 if exponent in (sp.S.Half, -sp.S.Half) else 1 + length(exponent)
        (below if exponent.is_Rational and exponent.p < 0 else above).append(size)
    return sum(size + 1 for size in (*(above or [1]), *below)) - 1
