"""Expansions of sums, products and integrals whose terms or limits move.

The methods, in order: terms that separate (only the limits move); terms that are one profile at
a moving scale (Riemann sums); dominated convergence.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from symbolic.analysis.cases import Case, NoValue, Unknown
from symbolic.analysis.expansion import Expander
from symbolic.analysis.monomials import ONE, VANISHING, Monomial
from symbolic.analysis.paths import Path, approaching
from symbolic.analysis.primitives import Accumulator, divergence, integral_divergence
from symbolic.analysis.separation import (
    flattened,
    majorant,
    natural_scales,
    separate,
    separated_terms,
)
from symbolic.analysis.series import Series, Shallow, constant
from symbolic.proving.constraints import brief

_PEELED_TERMS = 2
# From here on log(log(t)) is positive, so that every monomial in use has a value.
_SAFE_START = 3


@dataclass(frozen=True)
class Total:
    """A sum or an integral, taken apart."""

    body: sp.Expr
    index: sp.Symbol
    low: sp.Expr
    high: sp.Expr
    discrete: bool

    @staticmethod
    def of(node: sp.Expr) -> "Total":
        *inner, (index, low, high) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        return Total(body, index, low, high, not isinstance(node, sp.Integral))

    @property
    def node(self) -> sp.Expr:
        if self.body == 0:
            return sp.S.Zero
        return (sp.Sum if self.discrete else sp.Integral)(
            self.body, (self.index, self.low, self.high)
        )

    def term(self, value: sp.Expr) -> sp.Expr:
        return self.body.xreplace({self.index: value})

    def inside(self, case: Case) -> Case:
        return case.inside(self.index, self.low, self.high, closed=self.discrete)

    def divergence(self, case: Case) -> int:
        """0 if it converges, else the sign of its infinity. An integral needs low < high."""
        if not self.discrete:
            closed = case.inside(self.index, self.low, self.high, closed=True)
            if not self.node.has(sp.oo, -sp.oo) and is_continuous(self.body, self.index, closed):
                return 0
            if not is_continuous(self.body, self.index, self.inside(case)):
                raise Unknown(f"whether {brief(self.body)} is bounded inside its range")
            return integral_divergence(self.body, self.index, self.low, self.high, case)
        ends = [end for end in (self.low, self.high) if end.is_infinite]
        signs = {divergence(self.body, Path.to(self.index, e), case, discrete=True) for e in ends}
        if {1, -1} <= signs:
            raise NoValue("a sum that diverges in both directions")
        return sum(signs)


def is_continuous(body: sp.Expr, variable: sp.Symbol, case: Case) -> bool:
    """Whether it is continuous, but for bounded jumps, on the range that `case` gives."""
    if any(b.has(variable) and b.has(sp.oo, sp.Integral) for b in body.atoms(sp.Sum, sp.Integral)):
        return False
    branches = (value for cases in body.atoms(sp.Piecewise) for value, _ in cases.args)
    return case.is_defined(body) and all(map(case.is_defined, branches))


def expand_binder(node: sp.Expr, of: Expander) -> Series:
    total = Total.of(node)
    near = approaching(of.case, of.variable, sp.oo)
    if not (total.low.is_infinite or total.high.is_infinite) and not near.holds(
        total.high >= total.low
    ):
        if total.discrete:
            return constant(sp.S(isinstance(node, sp.Product) * 1))
        return of(-replace(total, low=total.high, high=total.low).node)
    if isinstance(node, sp.Product):
        if not total.inside(near).holds(total.body > 0):
            raise Unknown("a product whose factors are not all positive")
        return of.exp(of(replace(total, body=sp.log(total.body)).node))
    terms = separated_terms(total.body, of.variable, total.index, total.inside(near))
    if terms is not None:
        parts = (of.multiply(of(a), _moving_limits(replace(total, body=g), of)) for a, g in terms)
        with suppress(_Diverges):
            return of.add(*parts)
    for method in (_rescaled, _dominated):
        with suppress(_Diverges):
            if (series := method(total, of)) is not None:
                return series
    raise Unknown(f"the growth of {brief(node)}")


class _Diverges(Unknown):
    """One way of taking the total apart has an infinite piece."""


def _moving_limits(total: Total, of: Expander) -> Series:
    """A total whose body does not move."""
    moves = [of.moves(end) for end in (total.low, total.high)]
    if not any(moves):
        return _fixed(total, of)
    goals = [of.destination(of(e)) if of.moves(e) else e for e in (total.low, total.high)]
    if total.discrete and any(
        m and goal is not sp.oo for m, goal in zip(moves, goals, strict=True)
    ):
        raise Unknown("a sum whose limit does not tend to oo")
    if not total.discrete and not is_continuous(total.body, total.index, _swept(total, goals, of)):
        raise Unknown(f"whether {brief(total.body)} is bounded inside its range")
    top = total.high + 1 if total.discrete else total.high
    if goals[0] == goals[1]:
        path = _path(total, total.low if moves[0] else total.high, goals[0], of)
        primitive = _primitive(total, path, of)
        if not all(moves) and primitive.size and of.compare(primitive.size) >= 0:
            raise _Diverges
        ends = ((top, 1, moves[1]), (total.low, -1, moves[0]))
        return of.add(*(_at(primitive, path, e, of).times(sp.S(s)) for e, s, m in ends if m))
    if all(moves):
        middle = _between(*goals)
        halves = replace(total, high=middle), replace(total, low=middle)
        return of.add(*(_moving_limits(half, of) for half in halves))
    end, anchor, side = (top, total.low, 1) if moves[1] else (total.low, total.high, -1)
    path = _path(total, end, goals[moves[1]], of)
    primitive = _primitive(total, path, of)
    whole = replace(total, low=goals[0], high=goals[1])
    rest = _regularised(whole, primitive, path, anchor, of)
    return of.add(_at(primitive, path, end, of).times(sp.S(side)), rest)


def _swept(total: Total, goals: list[sp.Expr], of: Expander) -> Case:
    """The case with the index anywhere that the range reaches, from some time on."""
    if goals[0] != goals[1]:
        return (
            of.case.inside(total.index, *goals, closed=False)
            if _inward(total, goals, of)
            else of.case.within(total.index)
        )
    return total.inside(approaching(of.case, of.variable, sp.oo))


def _inward(total: Total, goals: list[sp.Expr], of: Expander) -> bool:
    gaps = ((total.low, goals[0], 1), (total.high, goals[1], -1))
    return all(g.is_infinite or of.sign(of(end - g)) * side >= 0 for end, g, side in gaps)


def _between(low: sp.Expr, high: sp.Expr) -> sp.Expr:
    if low.is_infinite:
        return sp.S.Zero if high.is_infinite else high - 1
    return low + 1 if high.is_infinite else (low + high) / 2


def _fixed(total: Total, of: Expander) -> Series:
    if total.divergence(of.case):
        raise _Diverges
    return constant(total.node)


def _path(total: Total, end: sp.Expr, goal: sp.Expr, of: Expander) -> Path:
    side = 1 if goal.is_infinite else of.sign(of(end - goal))
    return Path.to(total.index, goal, side or 1)


def _density(total: Total, path: Path) -> sp.Expr:
    return path.along(total.body) * path.position.diff(path.time)


def _primitive(total: Total, path: Path, of: Expander) -> Series:
    inner = Expander(path.time, of.case, of.depth + 2)
    return Accumulator(inner, total.discrete).primitive(_density(total, path), of.depth)


def _at(primitive: Series, path: Path, end: sp.Expr, of: Expander) -> Series:
    time = path.time_at(end)
    error = Series() if primitive.error is None else of(primitive.error.at(time)).bound
    return of.add(of(primitive.at(time)), error)


def _regularised(
    whole: Total, primitive: Series, path: Path, anchor: sp.Expr, of: Expander
) -> Series:
    """The constant term: the whole total, less the part of the primitive that diverges."""
    large = Series(tuple(term for term in primitive.terms if of.compare(term[1]) > 0))
    if not large.terms and (primitive.error is None or of.compare(primitive.error) < 0):
        return _fixed(whole, of)
    if anchor.is_infinite or not whole.discrete:
        inner = _between(whole.low, whole.high)
        near_anchor = replace(whole, **{"high" if anchor == whole.low else "low": inner})
        if near_anchor.divergence(of.case):
            raise _Diverges
    if (
        not whole.discrete
        or anchor.is_infinite
        or (primitive.error and of.compare(primitive.error) >= 0)
    ):
        return Series((), ONE)
    scale, power = whole.body.as_coeff_exponent(whole.index)
    if power != 0 and not scale.has(whole.index) and of.case.knows(anchor > 0):
        hurwitz = sp.zeta(-power) if anchor == 1 else sp.zeta(-power, anchor)
        return constant(scale * (-sp.digamma(anchor) if power == -1 else hurwitz))
    if not anchor.is_Integer or anchor < -_SAFE_START:
        return Series((), ONE)
    start = max(anchor, sp.Integer(_SAFE_START))
    head = sp.Add(*(whole.term(sp.Integer(k)) for k in range(anchor, start)))
    change = large.at(whole.index + 1) - large.at(whole.index)
    rest = replace(whole, body=whole.body - change, low=start).node
    return constant(head + rest - large.at(start))


def _rescaled(total: Total, of: Expander) -> Series | None:
    """A body that is A(x) g(index/s(x)), for a scale s."""
    x, u = of.variable, sp.Dummy("u", positive=True)
    near = approaching(of.case, x, sp.oo)
    if total.low.is_infinite or not near.holds(total.low >= 0):
        return None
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
            return of.multiply(of(factors[0] * scale), _moving_limits(profile, of))
        if of.destination(of(scale)) is sp.oo:
            return of.multiply(of(factors[0]), _riemann_sum(total, profile, scale, of))
    return None


def _riemann_sum(total: Total, profile: Total, scale: sp.Expr, of: Expander) -> Series:
    """The sum of g(k/s): s times the integral of g, to within the variation of g.

    Near either end of its range g is monotone, as all functions without oscillation are.
    """
    g = profile.body
    if g.has(sp.floor, sp.ceiling) or (g.has(sp.sin, sp.cos, sp.tan) and not _tame(profile, of)):
        raise Unknown("a sum of oscillating terms")
    goals = [of.destination(of(e)) if of.moves(e) else e for e in (profile.low, profile.high)]
    ends = [profile.term(end) for end in (profile.low, profile.high) if end is not sp.oo]
    if any(end.has(sp.zoo, sp.nan) for end in ends):
        raise Unknown("a sum that is singular at an end")
    if (
        goals[0] == 0
        and goals[1] != 0
        and not of.moves(total.low)
        and (head := _first_terms(total, profile, scale, of))
    ):
        return head
    area = of.multiply(of(scale), _moving_limits(profile, of))
    if goals[0] == goals[1]:
        return of.add(area, *(of(end).bound for end in ends))
    continuous = not g.has(sp.Piecewise, sp.sign)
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
    except Unknown:
        if not total.discrete or total.high is not sp.oo or peeled == _PEELED_TERMS:
            raise
        rest = _dominated(replace(total, low=total.low + 1), of, peeled + 1)
        return rest and of.add(of(total.term(total.low)), rest)
    value = replace(total, body=limit).node
    return of.collect([(value, size)], [size * VANISHING])


def _termwise_limit(body: sp.Expr, size: Monomial, inner: Expander) -> sp.Expr:
    return inner.destination(inner(body).times(sp.S.One, ONE / size))
