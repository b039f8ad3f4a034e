"""A normal form for sums over a spectrum.

Summands are put over one common denominator D(x), so that every sum is a combination of the
sums of x^a / D(x). These are independent for a general spectrum, and positive when D is.
For one fixed point they are the traces tr(Sigma^a (Sigma + kappa)^-j) that papers print.
"""

from collections import defaultdict

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.spectral import SpectralSum


def in_common_basis(sums: set[SpectralSum]) -> dict[SpectralSum, sp.Expr]:
    """Each sum as a combination of basis sums. Summands must hold no further sum or fixed point.

    >>> from symbolic.matrices.spectral import SpectralTrace
    >>> x, k, d = EIGENVALUE, *sp.symbols("k d", positive=True)
    >>> df1, df2 = SpectralTrace(x / (x + k), d), SpectralTrace(x**2 / (x + k) ** 2, d)
    >>> basis = in_common_basis({df1, df2})
    >>> basis[df1] - basis[df2]
    k*SpectralTrace(_x/(_x + k)**2, d)
    """
    families: dict[tuple[type, sp.Expr, sp.Expr], list[tuple[SpectralSum, sp.Expr]]]
    families = defaultdict(list)
    for node in sums:
        for term in sp.Add.make_args(node.summand):
            rational, irrational = _split(term)
            families[type(node), node.dimension, irrational].append((node, rational))
    combination = dict.fromkeys(sums, sp.S.Zero)
    for (kind, dimension, irrational), members in families.items():
        fractions = [_as_fraction(rational) for _, rational in members]
        common: dict[sp.Expr, int] = defaultdict(int)
        for _, poles in fractions:
            for pole, order in poles.items():
                common[pole] = max(common[pole], order)
        denominator = sp.Mul(*(pole**order for pole, order in common.items()))
        for (node, _), (numerator, poles) in zip(members, fractions, strict=True):
            missing = sp.Mul(
                *(pole ** (order - poles.get(pole, 0)) for pole, order in common.items())
            )
            for (power,), coefficient in sp.Poly(numerator * missing, EIGENVALUE).terms():
                element = kind(irrational * EIGENVALUE**power / denominator, dimension)
                combination[node] += coefficient * element
    return combination


def _split(term: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A product as its part that is rational in the eigenvalue, and the rest."""
    rational, irrational = sp.S.One, sp.S.One
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if factor.is_rational_function(EIGENVALUE):
            rational *= factor
        elif base == EIGENVALUE:
            shift = exponent.as_coeff_Add()[0] // 1
            rational, irrational = rational * base**shift, irrational * base ** (exponent - shift)
        else:
            irrational *= factor
    return rational, irrational


def _as_fraction(rational: sp.Expr) -> tuple[sp.Expr, dict[sp.Expr, int]]:
    """The numerator, and the denominator's factors that hold the eigenvalue, with their orders."""
    numerator, denominator = sp.together(rational).as_numer_denom()
    poles: dict[sp.Expr, int] = defaultdict(int)
    for factor in sp.Mul.make_args(denominator):
        base, order = factor.as_base_exp()
        if factor.has(EIGENVALUE):
            poles[base] += int(order)
        else:
            numerator /= factor
    return numerator, poles
