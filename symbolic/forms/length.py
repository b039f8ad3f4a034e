"""How long a formula is on the page: its names, numbers and operators, and a little for brackets.

Signs in front are free, as most can be turned away.
"""

from functools import lru_cache

import sympy as sp

# A number is read faster than a name, so s*(a - 1) is shorter than a*s - s.
_BRACKETS, _NUMBER = 0.3, 0.6
# For a fraction in a fraction, and for one that holds a sum.
_NESTING, _TALL_NESTING = 0.8, 3.0
# Capitals tend to be the quantities, so of two equal forms the one that repeats them less wins.
_CAPITAL = 0.001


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
    if formula.is_Symbol:
        return 1 + _CAPITAL * str(formula.name)[0].isupper()
    return 1 + sum(map(length, formula.args))


def is_shorter_without_content(total: sp.Expr) -> bool:
    return with_content_out(total) < _terms(total)


def with_content_out(total: sp.Expr) -> float:
    """The length of a/2 + b/2 as (a + b)/2, which sympy would multiply out again."""
    content, rest = total.primitive()
    numbers = (1 + _NUMBER) * (sum(part != 1 for part in (content.p, content.q)))
    return _terms(rest) + _BRACKETS + numbers + (_nesting(rest) if content.q != 1 else 0)


def _nesting(total: sp.Expr) -> float:
    """What it costs to put this sum in a fraction, if it holds fractions itself."""
    costs = [0.0]
    for term in total.args if total.is_Add else ():
        factors = [f.as_base_exp() for f in sp.Mul.make_args(term)]
        if any(exponent.is_Rational and exponent.p < 0 for _, exponent in factors):
            costs.append(_TALL_NESTING if any(base.is_Add for base, _ in factors) else _NESTING)
    return max(costs)


def _terms(total: sp.Expr) -> float:
    return sum(length(term) + 1 for term in sp.Add.make_args(total)) - 1


def _product(product: sp.Expr) -> float:
    number, rest = product.as_coeff_Mul(rational=True)
    above, below = [_NUMBER] * (abs(number.p) != 1), [_NUMBER] * (number.q != 1)
    for factor in sp.Mul.make_args(rest) if rest != 1 else ():
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        size = length(base) + _BRACKETS * (base.is_Add and exponent != 2)
        if exponent not in (1, -1):
            size += 1 if exponent in (sp.S.Half, -sp.S.Half) else 1 + length(exponent)
        (below if exponent.is_Rational and exponent.p < 0 else above).append(size)
    nesting = sum(_nesting(f.as_base_exp()[0]) for f in sp.Mul.make_args(rest)) if below else 0
    return sum(size + 1 for size in (*(above or [_NUMBER]), *below)) - 1 + nesting
