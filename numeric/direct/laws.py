"""Means under named laws, by quadrature or summation over each number that turns out to occur."""

from collections.abc import Callable
from functools import cache

from numeric.direct.arithmetic import ZERO
from numeric.direct.calculus import integral
from numeric.direct.frame import DRAWN, Composite, Frame, NoValueGiven, Value
from numeric.direct.rounded import Finite, Real, finite
from numeric.direct.series import total
from symbolic.core.errors import OutOfReach
from symbolic.language.declarations import LAWS
from symbolic.language.parser import parse
from symbolic.language.tree import Node

# The ends of each law's range, and its density at x, where a and b are its parameters.
_DENSITIES = {
    "normal": ("-oo", "oo", "exp(-(x - a)^2/(2*b))/sqrt(2*pi*b)"),
    "laplace": ("-oo", "oo", "exp(-abs(x - a)/b)/(2*b)"),
    "uniform": ("a", "b", "1/(b - a)"),
    "exponential": ("0", "oo", "a*exp(-a*x)"),
    "chi2": ("0", "oo", "(x/2)^(a/2 - 1)*exp(-x/2)/(2*gamma(a/2))"),
    "poisson": ("0", "oo", "a^x*exp(-a)/gamma(x + 1)"),
    "binomial": ("0", "a", "binomial(a, x)*b^x*(1 - b)^(a - x)"),
    "bernoulli": ("0", "1", "a*x + (1 - a)*(1 - x)"),
    "rademacher": ("-1", "1", "abs(x)/2"),
}
_COUNTED = ("poisson", "binomial", "bernoulli", "rademacher")
_PLACES = {
    "normal": ("a", "sqrt(b)"),
    "laplace": ("a", "b"),
    "uniform": ("0", "1"),
    "exponential": ("0", "1/a"),
    "chi2": ("0", "a"),
}


def averaged(frame: Frame, compute: Callable[[Frame], Value]) -> Value:
    """The mean over the names with laws that have no value."""
    try:
        return compute(frame)
    except NoValueGiven as missing:
        name = missing.name
    declared = frame.world.scope.declarations.get(name)
    law = declared.trait(*LAWS) if declared and len(declared.traits) == 1 else None
    if law is None:
        raise OutOfReach(f"{name}, which has no value")
    given = [frame.number(parameter) for parameter in law.parameters]
    own = Frame(frame.world, dict(zip("ab", given, strict=False)))
    low, high, density = map(_tree, _DENSITIES[law.name])

    def weighted(x: Finite) -> Real:
        weight = finite(own.binding("x", x).number(density))
        if weight == ZERO:
            return ZERO
        value = averaged(frame.binding(DRAWN + name, x), compute)
        if isinstance(value, Composite):
            raise OutOfReach("the mean of a matrix")
        return weight * finite(value)

    ends = own.number(low), own.number(high)
    if law.name in _COUNTED:
        return total(frame.arithmetic, weighted, *ends)
    # From the middle of the law, and in units of its width, so that the nodes do not miss it.
    middle, width = (finite(own.number(_tree(text))) for text in _PLACES[law.name])
    sides = (end if isinstance(end, float) else (finite(end) - middle) / width for end in ends)
    return integral(
        frame.arithmetic, lambda u: width * finite(weighted(middle + width * u)), *sides
    )


@cache
def _tree(text: str) -> Node:
    return parse(text)
