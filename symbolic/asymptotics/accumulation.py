"""Expansions of sums, products and integrals whose terms or limits move.

The methods, in order: terms that separate (only the limits move); terms that are one profile at
a moving scale (Riemann sums); dominated convergence.
"""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symbolic.algebra.constraints import brief
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.expansion import Expander
from symbolic.asymptotics.jumps import is_locally_bounded, jumps
from symbolic.asymptotics.monomials import ONE, VANISHING, Monomial
from symbolic.asymptotics.moving_limits import DivergentPart, expand_limits
from symbolic.asymptotics.paths import Path, approaching
from symbolic.asymptotics.primitives import divergence
from symbolic.asymptotics.separation import (
    flattened,
    majorant,
    natural_scales,
    separate,
    separated_terms,
)
from symbolic.asymptotics.series import Series, Shallow, constant
from symbolic.core.errors import OutOfReach

_PEELED_TERMS = 2


def expand_binder(node: sp.Expr, of: Expander) -> Series:
    total = Total.of(node)
    near = approaching(of.case, of.variable, sp.oo)
    if not (total.low.is_infinite or total.high.is_infinite) and not near.holds(
        total.high >= total.low
    ):
        if total.discrete:
            return constant(sp.S(isinstance(node, sp.Product) * 1))
        return of(-replace(total, low=total.high, high=total.low).node)
    if total.low is sp.oo or total.high is -sp.oo:
        raise OutOfReach("a reversed range")
    if isinstance(node, sp.Product):
        if not total.inside(near).holds(total.body > 0):
            raise OutOfReach("a product whose factors are not all positive")
        return of.exp(of(replace(total, body=sp.log(total.body)).node))
    terms = separated_terms(total.body, of.variable, total.index, total.inside(near))
    if terms is not None:
        parts = (of.multiply(of(a), expand_limits(replace(total, body=g), of)) for a, g in terms)
        with suppress(DivergentPart):
            return of.add(*parts)
    for method in (_rescaled, _dominated):
        with suppress(DivergentPart):
            if (series := method(total, of)) is not None:
                return series
    raise OutOfReach(f"the growth of {brief(node)}")


def _rescaled(total: Total, of: Expander) -> Series | None:
    """A body that is A(x) g(index/s(x)), for a scale s."""
    x, u = of.variable, sp.Dummy("u", positive=True)
    near = approaching(of.case, x, sp.oo)
    if total.low.is_infinite or not near.holds(total.low >= 0):
        return None
    if total.discrete and jumps(total.body, total.index) and not near.holds(total.low > 0):
        return None  # The profile is only right for a positive index.
    limits = [end for end in (total.high, total.low) if of.moves(end)]
    for scale in dict.fromkeys((*natural_scales(total.body, x, total.index), *limits)):
        if near.signs(scale) != {1}:
            continue
        factors = separate(total.term(scale * u), x, u, near.within(u))
        if factors is None:
            continue
        high = sp.oo if total.high is sp.oo else flattened(total.high / scale)
        profile = Total(factors[1], u, flattened(total.low / scale), high, discrete=False)
        if not total.discrete:
            return of.multiply(of(factors[0] * scale), expand_limits(profile, of))
        if of.destination(of(scale)) is sp.oo:
            return of.multiply(of(factors[0]), _riemann_sum(total, profile, scale, of))
    return None


def _riemann_sum(total: Total, profile: Total, scale: sp.Expr, of: Expander) -> Series:
    """The sum of g(k/s): s times the integral of g, to within the variation of g.

    Near either end of its range g is monotone, as all functions without oscillation are.
    """
    g = profile.body
    if g.has(sp.floor, sp.ceiling) or (g.has(sp.sin, sp.cos, sp.tan) and not _tame(profile, of)):
        raise OutOfReach("a sum of oscillating terms")
    goals = [of.destination(of(e)) if of.moves(e) else e for e in (profile.low, profile.high)]
    ends = [profile.term(end) for end in (profile.low, profile.high) if end is not sp.oo]
    if any(end.has(sp.zoo, sp.nan) for end in ends):
        raise OutOfReach("a sum that is singular at an end")
    if (
        goals[0] == 0
        and goals[1] != 0
        and not of.moves(total.low)
        and (head := _first_terms(total, profile, scale, of))
    ):
        return head
    area = of.multiply(of(scale), expand_limits(profile, of))
    continuous = not jumps(g, profile.index)
    if goals[0] == goals[1]:
        return of.add(area, *(of(e).bound for e in ends), Series((), None if continuous else ONE))
    values = [of(end) for end in ends]
    if continuous and all(v.size is None or of.compare(v.size) <= 0 for v in values):
        # The trapezoid rule; its error tends to zero by the Riemann-Lebesgue lemma.
        return of.add(area, *(v.times(sp.S.Half) for v in values), Series((), VANISHING))
    return of.add(area, *(value.bound for value in values), Series((), ONE))


def _tame(profile: Total, of: Expander) -> bool:
    """Whether every sine has a polynomial argument, on a bounded range."""
    waves = profile.body.atoms(sp.sin, sp.cos, sp.tan)
    bounded = profile.high is not sp.oo and not of.moves(profile.high)
    return bounded and all(wave.args[0].is_polynomial(profile.index) for wave in waves)


def _first_terms(total: Total, profile: Total, scale: sp.Expr, of: Expander) -> Series | None:
    """If g is c u^p near 0 with p < -1, and integrable further out, small indices carry the sum."""
    path = Path.to(profile.index, sp.S.Zero)
    inner = Expander(path.time, of.case, of.depth)
    terms = inner.stripped(inner(path.along(profile.body))).terms
    if not terms or [generator for generator, _ in terms[0][1].powers] != [0]:
        return None
    ((_, power),) = terms[0][1].powers
    far = Path.to(profile.index, sp.oo)
    bounded = profile.high is not sp.oo and not of.moves(profile.high)
    if not of.case.holds(power > 1):
        return None
    reach = of.case.within(profile.index, profile.index <= (profile.high if bounded else sp.oo))
    if not is_locally_bounded(profile.body, profile.index, reach):
        return None
    if not bounded and divergence(profile.body, far, of.case, discrete=False):
        return None
    value = terms[0][0] * (sp.zeta(power) if total.low == 1 else sp.zeta(power, total.low))
    return of.multiply(of(scale**power), Series(((value, ONE),), VANISHING))


def _dominated(total: Total, of: Expander, peeled: int = 0) -> Series | None:
    """Dominated convergence, for fixed limits: the leading term is summed under the sign."""
    if of.moves(total.low) or of.moves(total.high):
        return None
    x, inside = of.variable, total.inside(of.case)
    bound = majorant(total.body, x, total.index, inside.within(x, x >= 1))
    if bound is None or (size := of(bound[0]).size) is None:
        return None
    if replace(total, body=bound[1]).divergence(of.case):
        return None
    try:
        limit = _termwise_limit(total.body, size, Expander(x, inside, of.depth))
    except Shallow:
        raise
    except OutOfReach:
        if not total.discrete or total.high is not sp.oo or peeled == _PEELED_TERMS:
            raise
        rest = _dominated(replace(total, low=total.low + 1), of, peeled + 1)
        return rest and of.add(of(total.term(total.low)), rest)
    value = replace(total, body=limit).node
    return of.collect([(value, size)], [size * VANISHING])


def _termwise_limit(body: sp.Expr, size: Monomial, inner: Expander) -> sp.Expr:
    return inner.destination(inner(body).times(sp.S.One, ONE / size))
