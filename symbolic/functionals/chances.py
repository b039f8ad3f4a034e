"""Which random quantities are independent, and which means are sure to exist."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import sympy as sp

from symbolic.core.relations import relation
from symbolic.functionals.expansion import Knows
from symbolic.functionals.functional import MEANS, SUMS, is_transparent
from symbolic.language.declarations import LAWS
from symbolic.matrices.declared import (
    Declared,
    DeclaredNumber,
    Entry,
    Independent,
    LeastEigenvalue,
    PowerNorm,
)
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm, transpose
from symbolic.meaning.chance import depends_on_chance

_FINITE_LAWS = ("rademacher", "bernoulli", "binomial")
_LIGHT_TAILED = (*_FINITE_LAWS, "uniform", "normal", "poisson")
_BOUNDED = (sp.sin, sp.cos, sp.tanh, sp.atan, sp.erf, sp.erfc, sp.sign)
_SUBLINEAR = (sp.Add, sp.Abs, sp.Min, sp.Max, sp.floor, sp.ceiling, *SUMS)
_NORMS = (MatrixTrace, OperatorNorm, PowerNorm, Entry, LeastEigenvalue)


def variables(part: sp.Basic) -> set[sp.Expr]:
    """The random variables that stand outside every mean, none of them transposed.

    A term at a bound index stands for many, so it gets an index of which nothing is known.
    """
    if isinstance(part, Declared) and part.is_chance:
        own = transpose(part) if getattr(part, "transposed", False) else part
        return {own, *variables(part.args[-1]), *variables(part.args[-2])}
    found = set() if isinstance(part, MEANS) else set().union(*map(variables, part.args))
    if not found or is_transparent(part):
        return found
    bound = sp.Tuple(*found).free_symbols - part.free_symbols
    unknown = {index: sp.Dummy(index.name, integer=True) for index in sp.ordered(bound)}
    return {variable.xreplace(unknown) for variable in found}


def has_law(variable: Declared) -> bool:
    return variable.is_any(*LAWS) and not depends_on_chance(variable.args[-2])


def are_independent(groups: list[set[sp.Expr]], knows: Knows, assumed: Iterable[sp.Basic]) -> bool:
    """Whether groups of variables are mutually independent, by their traits or by an assumption."""
    everyone = set[sp.Expr]().union(*groups)
    if len(everyone) < sum(map(len, groups)):
        return False
    for assumption in assumed:
        if isinstance(assumption, Independent) and everyone <= set(assumption.args):
            return True
    pairs = [(a, b) for g, h in combinations(groups, 2) for a in g for b in h if a.name == b.name]
    return is_one_family(everyone) and all(
        a.arguments and knows(relation(a.arguments[0], "!=", b.arguments[0])) for a, b in pairs
    )


def is_one_family(members: set[sp.Expr]) -> bool:
    """Whether all have laws, or all are terms of one iid sequence."""
    if any(depends_on_chance(sp.Tuple(*member.args[-2:])) for member in members):
        return False
    is_iid = len({m.name for m in members}) == 1 and all(m.is_any("iid") for m in members)
    return is_iid or all(map(has_law, members))


def two_points(variable: sp.Expr) -> dict[int, sp.Expr]:
    """The probability of each value of a sign or a coin; nothing for any other variable."""
    if isinstance(variable, DeclaredNumber) and has_law(variable):
        if variable.is_any("rademacher"):
            return {-1: sp.S.Half, 1: sp.S.Half}
        if variable.is_any("bernoulli"):
            (chance,) = variable.traits["bernoulli"]
            return {0: 1 - chance, 1: chance}
    return {}


def support(variable: sp.Expr) -> Iterator[sp.Basic]:
    """What a number's law says of its values."""
    if values := two_points(variable):
        yield sp.Or(*(relation(variable, "==", value) for value in values))
        yield relation(variable, ">=", min(values)) & relation(variable, "<=", max(values))
    elif isinstance(variable, DeclaredNumber) and variable.is_any("uniform"):
        yield from map(relation, [variable] * 2, (">=", "<="), variable.traits["uniform"])
    elif isinstance(variable, DeclaredNumber) and variable.is_any(
        "binomial", "poisson", "exponential", "chi2"
    ):
        yield relation(variable, ">=", 0)


def has_mean(body: sp.Basic) -> bool:
    """Whether it grows slowly enough in the variables with laws. That of others is assumed."""
    return _growth(body) < _WILD


# Bounded, at most linear, with all moments, and anything else.
_STILL, _LINEAR, _MODERATE, _WILD = range(4)


def _growth(part: sp.Basic) -> int:
    named = [v for v in variables(part) if v.is_any(*LAWS) and not v.is_any(*_FINITE_LAWS)]
    if not named or isinstance(part, (*_BOUNDED, sp.Rel, sp.And, sp.Or)):
        return _STILL
    if not all(map(has_law, named)):
        return _WILD
    if isinstance(part, Declared):
        return _LINEAR if part.is_chance else _WILD
    if isinstance(part, sp.Piecewise):
        return max(_growth(value) for value, _ in part.args)
    inner = sorted(map(_growth, part.args))
    if isinstance(part, (*_SUBLINEAR, *_NORMS)):
        return inner[-1]
    if part.is_Mul:
        return max(inner[-1], _MODERATE if inner[-2] else _STILL)
    if part.is_Pow and part.exp.is_positive and not depends_on_chance(part.exp):
        return max(inner[-1], _MODERATE)
    is_light = all(v.is_any(*_LIGHT_TAILED) for v in named) and inner[-1] <= _LINEAR
    return _MODERATE if isinstance(part, sp.exp | sp.cosh | sp.sinh) and is_light else _WILD
