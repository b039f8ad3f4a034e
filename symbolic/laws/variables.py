"""The random variables of an expression, their laws, and how fast it can grow with them."""

import math
from itertools import count
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from symbolic.core.evident import evident_signs
from symbolic.language.declarations import LAWS
from symbolic.matrices.declared import (
    Declared,
    DeclaredNumber,
    Entry,
    Expectation,
    MatrixExpectation,
    PowerNorm,
    traits_node,
)
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm, transpose

MEANS = (Expectation, MatrixExpectation)
DISCRETE = ("bernoulli", "rademacher", "binomial", "poisson")
_NONNEGATIVE_LAWS = ("bernoulli", "binomial", "poisson", "exponential", "chi2")
_BOUNDED_LAWS = ("bernoulli", "rademacher", "binomial", "uniform")
# Those under which exp(c |x|) has a mean for every c.
_LIGHT_LAWS = (*_BOUNDED_LAWS, "normal", "poisson")
_BOUNDED = (sp.sign, sp.sin, sp.cos, sp.tanh, sp.erf, sp.erfc, sp.atan)
_LIKE_THEIR_PARTS = (
    *(sp.Add, sp.Max, sp.Min, sp.Abs, sp.floor, sp.ceiling),
    *(MatrixTrace, OperatorNorm, Entry, PowerNorm),
)
_SERIAL = count(1)


def variables(part: sp.Basic) -> set[Any]:
    """The random numbers and matrices that stand outside every mean, none transposed."""
    if isinstance(part, MEANS):
        return set()
    if isinstance(part, Declared) and part.is_chance:
        return {transpose(part) if getattr(part, "transposed", False) else part}
    return set().union(*map(variables, part.args))


def law_of(variable: Declared) -> tuple[str, tuple[sp.Expr, ...]]:
    return next((name, given) for name, given in variable.traits.items() if name in LAWS)


def has_named_laws(part: sp.Basic) -> bool:
    """Whether each variable has a law, and neither its parameters nor its index are random."""
    return all(v.is_any(*LAWS) and not variables(sp.Tuple(*v.args[-2:])) for v in variables(part))


def new_variable(law: str, *parameters: sp.Expr) -> sp.Expr:
    """One that is independent of all others. No declaration can give its name."""
    return DeclaredNumber(Str(f"#{next(_SERIAL)}"), traits_node([(law, parameters)]), sp.Tuple())


def is_probability(node: sp.Basic) -> bool:
    """Whether it is the mean of an indicator, as `prob` is read."""
    body = node.args[0]
    return isinstance(body, sp.Piecewise) and [value for value, _ in body.args] == [1, 0]


def signs(part: sp.Expr) -> frozenset[int]:
    """Those that are evident, given that some laws have no negative values."""
    numbers = (v for v in variables(part) if v.is_commutative and v.is_any(*_NONNEGATIVE_LAWS))
    return evident_signs(part.xreplace({v: sp.Dummy(nonnegative=True) for v in numbers}))


def is_tame(part: sp.Basic) -> bool:
    """Whether its form shows that all its moments exist, if it has a value almost surely."""
    return growth(part) is not None


def growth(part: sp.Basic) -> float | None:
    """A degree p with |part| <= C (1 + |x|)^p in its variables x. None if no bound is evident.

    It is infinite for a bound C exp(c |x|) in variables whose tails are lighter than that.

    >>> z, x = new_variable("normal", 0, 1), new_variable("exponential", 1)
    >>> growth(z**2 * sp.sin(x)), growth(sp.exp(z)), growth(sp.exp(x)), growth(1 / z)
    (2.0, inf, None, None)
    """
    if not variables(part) or isinstance(part, _BOUNDED):
        return 0.0
    if isinstance(part, Declared):
        return float(not part.is_any(*_BOUNDED_LAWS)) if part.is_chance else None
    if isinstance(part, sp.exp) and 1 not in signs(part.args[0]):
        return 0.0
    if isinstance(part, sp.exp | sp.cosh | sp.sinh):
        return _of_exponential(part.args[0])
    if isinstance(part, sp.log):
        inner = growth(part.args[0]) if _is_away_from_zero(part.args[0]) else None
        return inner and 1.0
    if part.is_Pow:
        return _of_power(*part.args)
    if isinstance(part, sp.Piecewise):
        inside = [value for value, _ in part.args]
    elif isinstance(part, sp.Sum) and not (part.has(sp.oo, -sp.oo) or variables(part.args[1])):
        inside = [part.function]
    elif part.is_Mul or isinstance(part, _LIKE_THEIR_PARTS):
        inside = list(part.args)
    else:
        return None
    degrees = [degree for degree in map(growth, inside) if degree is not None]
    return None if len(degrees) < len(inside) else sum(degrees) if part.is_Mul else max(degrees)


def _of_exponential(exponent: sp.Expr) -> float | None:
    if not (degree := growth(exponent)):
        return degree
    is_light = all(variable.is_any(*_LIGHT_LAWS) for variable in variables(exponent))
    return math.inf if is_light and degree <= 1 else None


def _of_power(base: sp.Expr, exponent: sp.Expr) -> float | None:
    if variables(exponent):
        is_plain = not variables(base) and evident_signs(base) == {1}
        return _of_exponential(exponent) if is_plain else None
    if not exponent.is_Rational:
        return None
    if exponent < 0:
        return 0.0 if _is_away_from_zero(base) else None
    degree = growth(base)
    return degree and degree * float(exponent)


def _is_away_from_zero(value: sp.Expr) -> bool:
    number, rest = value.as_coeff_Add()
    return bool(value.is_commutative and number > 0 and -1 not in signs(rest))
