"""Where an extremum may be: stationary points, kinks, ends and poles. All are only leads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, product

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.core.alarm import attempt
from symbolic.core.definedness import obligations_of
from symbolic.core.nodes import Ceiling, Floor, for_sympy, own
from symbolic.extrema.nodes import Extremum

_SECONDS_TO_SOLVE, _SECONDS_TO_TIDY = 0.8, 0.4
_MOST_BRANCHES, _LONGEST_ROOT = 8, 80
_KINKED = (sp.Abs, sp.Min, sp.Max, sp.Piecewise)
_SYMPY_REFUSALS = (NotImplementedError, TypeError, ValueError, sp.BasePolynomialError)
_UNWANTED = (sp.I, sp.LambertW, sp.CRootOf, sp.zoo, sp.nan, sp.oo, -sp.oo, sp.re, sp.im)


def _signed(expression: sp.Expr, domain: Domain) -> dict[sp.Symbol, sp.Symbol]:
    """Stand-ins that tell sympy which symbols are positive."""
    positive = (x for x in sp.ordered(expression.free_symbols) if -1 not in domain.signs(x))
    return {x: sp.Dummy(x.name, positive=True) for x in positive if not x.is_positive}


def tidied(expression: sp.Expr, domain: Domain) -> sp.Expr:
    """A shorter form that is probably equal on the domain."""
    signed = _signed(expression, domain)
    with suppress(*_SYMPY_REFUSALS):
        theirs = for_sympy(expression).xreplace(signed)
        short = attempt(lambda: sp.simplify(theirs), _SECONDS_TO_TIDY)
        if short is not None and not short.has(*_UNWANTED, sp.Piecewise):
            short = own(short.xreplace({new: old for old, new in signed.items()}))
            return min(short, expression, key=sp.count_ops)
    return expression


def _options(kink: sp.Expr) -> Sequence[sp.Expr]:
    if isinstance(kink, sp.Piecewise):
        return [value for value, _ in kink.args]
    return (kink.args[0], -kink.args[0]) if isinstance(kink, sp.Abs) else kink.args


def _kinks(expression: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    return [kink for kink in sp.ordered(expression.atoms(*_KINKED)) if kink.has(x)]


def _branches(expression: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Smooth expressions, of which it equals one at each point."""
    if not (kinks := _kinks(expression, x)):
        return [expression]
    choices = islice(product(*map(_options, kinks)), _MOST_BRANCHES)
    chosen = (expression.xreplace(dict(zip(kinks, choice, strict=True))) for choice in choices)
    return list(dict.fromkeys(branch for each in chosen for branch in _branches(each, x)))


def zeros(expression: sp.Expr, x: sp.Symbol, domain: Domain) -> Iterator[sp.Expr]:
    for branch in _branches(expression, x):
        signed = {x: sp.Dummy(real=True)} | _signed(branch, domain)
        back = {new: old for old, new in signed.items()}
        for root in _solved(for_sympy(branch).xreplace(signed), signed[x]):
            if not root.has(*_UNWANTED) and sp.count_ops(root) < _LONGEST_ROOT:
                yield tidied(own(root.xreplace(back)), domain)


def _solved(expression: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    def solve() -> list[sp.Expr]:
        top = sp.factor(sp.together(sp.expand_log(expression)).as_numer_denom()[0])
        factors = (f.base if f.is_Pow and not f.exp.has(x) else f for f in sp.Mul.make_args(top))
        options = {"check": False, "simplify": False, "cubics": False, "quartics": False}
        return [root for f in factors if f.has(x) for root in sp.solve(f, x, **options)]

    with suppress(*_SYMPY_REFUSALS):
        return attempt(solve, _SECONDS_TO_SOLVE) or []
    return []


def _boundaries(conditions: sp.Basic, x: sp.Symbol, domain: Domain) -> Iterator[sp.Expr]:
    for part in sp.ordered(conditions.atoms(sp.Rel)):
        if part.has(x):
            yield from zeros(part.lhs - part.rhs, x, domain)


def edges(node: Extremum, domain: Domain) -> list[sp.Expr]:
    """The ends of the range, and the points at which the body has a pole or a jump."""
    needs = (needed.condition for needed in obligations_of(node.body))
    conditions = sp.Tuple(node.guard, node.body, *needs)
    return list(dict.fromkeys(_boundaries(conditions, node.variable, domain)))


def points(node: Extremum, ends: Sequence[sp.Expr], domain: Domain) -> list[sp.Expr]:
    x, found = node.variable, list[sp.Expr]()
    inside = domain.assuming(node.guard)
    for branch in _branches(node.body, x):
        found += zeros(branch.diff(x), x, inside)
    for kink in _kinks(node.body, x):
        for first, second in combinations(_options(kink), 2):
            found += zeros(first - second, x, inside)
    if x.is_integer:
        found = [way(point) for point in found for way in (Floor, Ceiling)]
        ends = [p for e in ends for p in (Floor(e), Ceiling(e), Floor(e) + 1, Ceiling(e) - 1)]
    middles = [] if x.is_integer else [(a + b) / 2 for a, b in combinations(ends[:3], 2)]
    return list(dict.fromkeys((*found, *ends, sp.S.Zero, sp.S.One, *middles)))


def paths(x: sp.Symbol, ends: Sequence[sp.Expr], t: sp.Symbol) -> Iterator[sp.Expr]:
    """Ways to an edge or to infinity, as t grows from 2."""
    for start in ends or [sp.S.Zero]:
        yield from ((Floor(start) if x.is_integer else start) + way * t for way in (1, -1))
    for end in () if x.is_integer else ends:
        widths = (*(other - end for other in ends if other != end), 1, -1)
        yield from (end + width / t for width in widths)
