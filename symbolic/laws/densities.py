"""The mean over one variable, as an integral or a sum against its density."""

from collections.abc import Iterator

import sympy as sp

from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Abs, Binomial, Integral, Sum, own
from symbolic.laws.variables import DISCRETE, law_of
from symbolic.matrices.declared import DeclaredNumber

TWO_POINTS = ("bernoulli", "rademacher")


def at_two_points(body: sp.Expr, variable: DeclaredNumber) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """Each probability of a law on two points, with the body there."""
    name, parameters = law_of(variable)
    low, chance = (sp.S.Zero, parameters[0]) if name == "bernoulli" else (-sp.S.One, sp.S.Half)
    for weight, value in ((chance, sp.S.One), (1 - chance, low)):
        try:
            there = own(body.xreplace({variable: value}))
        except TypeError:  # sympy refuses to compare what is not a real number
            there = sp.nan
        if there.has(sp.nan, sp.zoo, sp.I):
            raise OutOfReach(f"A mean has no value if a variable in it can be {value}.")
        yield weight, there


def against_density(body: sp.Expr, variable: DeclaredNumber) -> sp.Expr:
    """The variance of a normal law may be 0 here.

    >>> from symbolic.laws.variables import new_variable
    >>> x = new_variable("exponential", sp.S(2))
    >>> against_density(x**2, x)
    2*Integral(_outcome**2*exp(-2*_outcome), (_outcome, 0, oo))
    """
    name, parameters = law_of(variable)
    if name in TWO_POINTS:
        return sp.Add(*(weight * there for weight, there in at_two_points(body, variable)))
    is_discrete = name in DISCRETE
    label = variable.name if variable.name.isidentifier() else "outcome"
    x = sp.Dummy(label, integer=True) if is_discrete else sp.Dummy(label, real=True)
    value, scale, weight, low, high = _standard_form(name, parameters, x)
    inside = own(body.xreplace({variable: value})) * weight
    return scale * (Sum if is_discrete else Integral)(inside, (x, low, high))


def _standard_form(name: str, parameters: tuple[sp.Expr, ...], x: sp.Symbol) -> tuple[sp.Expr, ...]:
    """The variable in terms of x; the density of x as a constant and a weight; and its range."""
    a, b = parameters[0], parameters[-1]
    match name:
        case "normal":
            return (
                a + own(sp.sqrt(b)) * x,
                1 / sp.sqrt(2 * sp.pi),
                sp.exp(-(x**2) / 2),
                -sp.oo,
                sp.oo,
            )
        case "laplace":
            return a + b * x, sp.S.Half, sp.exp(-Abs(x)), -sp.oo, sp.oo
        case "uniform":
            return x, 1 / (b - a), sp.S.One, a, b
        case "exponential":
            return x, a, sp.exp(-a * x), sp.S.Zero, sp.oo
        case "chi2":
            scale = 2 ** (-a / 2) / sp.gamma(a / 2)
            return x, scale, x ** (a / 2 - 1) * sp.exp(-x / 2), sp.S.Zero, sp.oo
        case "poisson":
            return x, sp.exp(-a), a**x / sp.factorial(x), sp.S.Zero, sp.oo
    return x, sp.S.One, Binomial(a, x) * b**x * (1 - b) ** (a - x), sp.S.Zero, a
