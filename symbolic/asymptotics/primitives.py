"""Asymptotic antiderivatives and antidifferences, built one leading term at a time.

Every monomial is eventually monotone, so an O-term may be summed or integrated like the monomial
itself. For sums this gives the Euler-Maclaurin expansion.
"""

from dataclasses import dataclass

import sympy as sp

from symbolic.asymptotics.cases import Case, NoValue
from symbolic.asymptotics.expansion import Expander, deepening
from symbolic.asymptotics.harmonics import drift
from symbolic.asymptotics.monomials import ONE, Monomial
from symbolic.asymptotics.paths import Path
from symbolic.asymptotics.series import Series, Shallow, Term
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Abs, Sign

_DEEPEST_LOGARITHM = 4


@dataclass(frozen=True)
class Accumulator:
    """Sums (if `discrete`) or integrates in the variable of `of`, up to a constant."""

    of: Expander
    discrete: bool

    def change(self, function: sp.Expr) -> sp.Expr:
        t = self.of.variable
        return function.xreplace({t: t + 1}) - function if self.discrete else function.diff(t)

    def primitive(self, body: sp.Expr, depth: int) -> Series:
        """An F whose change is `body`, to `depth` terms."""
        terms: list[Term] = []
        while True:
            rest = self.of(body - self.change(Series(tuple(terms)).at(self.of.variable)))
            if rest.size is None:
                return Series(tuple(terms))
            factor, monomial = self.leading(rest.size)
            steady = rest.terms and not rest.terms[0][0].has(*self.of.waves)
            if not steady or len(terms) == depth:
                return self.of.collect(terms, [monomial])
            terms.append((factor * rest.terms[0][0], monomial))

    def leading(self, monomial: Monomial) -> Term:
        """The leading term of the primitive of a monomial."""
        of, t = self.of, self.of.variable
        if not monomial.is_explicit:
            raise OutOfReach("a sum of o-terms")
        if self.discrete and any(isinstance(g, Monomial) for g, _ in monomial.powers):
            ratio = of.destination(of(monomial.at(t + 1) / monomial.at(t)))
            if ratio is sp.oo:
                return self._first(of(monomial.at(t - 1)))
            if not of.case.is_zero(ratio - 1):
                return 1 / (ratio - 1), monomial
        # With w = t log(t) ... up to the first level at which m w is not flat, m is about
        # (m w)' divided by the logarithmic derivative of m w, times w.
        weight = ONE
        for level in range(_DEEPEST_LOGARITHM):
            weight *= Monomial.level(level)
            logarithm = Series(tuple((monomial * weight).log())).at(t)
            slope = of.stripped(of(logarithm.diff(t)).times(sp.S.One, weight))
            if slope.terms and of.compare(slope.terms[0][1]) >= 0:
                return 1 / slope.terms[0][0], monomial * weight / slope.terms[0][1]
        raise OutOfReach("deeply nested logarithms")

    def _first(self, series: Series) -> Term:
        if not (terms := self.of.stripped(series).terms):
            raise Shallow
        return terms[0]


def divergence(body: sp.Expr, path: Path, case: Case, *, discrete: bool) -> int:
    """0 if the sum or integral converges at the end of `path`; else the sign of its infinity."""
    t = path.time
    if not discrete:
        return _divergence(path.along(body) * Abs(path.position.diff(t)), t, case, discrete=False)
    parts = [residue.along(body) for residue in path.residues(body, case)]
    if len(parts) == 1 or all(_vanishes(part, t, case) for part in parts):
        return _divergence(sp.Add(*parts), t, case, discrete=True)
    # The partial sums must go to one infinity wherever in a period they stop.
    later = [part.xreplace({t: t + 1}) for part in parts]
    periods = (sp.Add(*later[:start], *parts[start:]) for start in range(len(parts)))
    signs = {_divergence(period, t, case, discrete=True) for period in periods}
    if signs not in ({1}, {-1}):
        raise NoValue("a sum whose terms do not tend to zero")
    return signs.pop()


def _divergence(density: sp.Expr, time: sp.Symbol, case: Case, *, discrete: bool) -> int:
    def read(of: Expander) -> int:
        series = of(density)
        while series.size is not None:
            if of.compare(Accumulator(of, discrete).leading(series.size)[1]) < 0:
                break
            if not series.terms:
                raise Shallow
            if sign := drift(*series.terms[0], of, discrete=discrete):
                return sign
            series = Series(series.terms[1:], series.error)
        return 0

    return deepening(time, case, read)


def _vanishes(term: sp.Expr, index: sp.Symbol, case: Case) -> bool:
    return deepening(index, case, lambda of: of.case.is_zero(Sign(of.destination(of(term)))))


def integral_divergence(
    body: sp.Expr, variable: sp.Symbol, low: sp.Expr, high: sp.Expr, case: Case
) -> int:
    """The same for both ends of an integral with low < high."""
    ends = (Path.to(variable, low, 1), Path.to(variable, high, -1))
    signs = {divergence(body, path, case, discrete=False) for path in ends} - {0}
    if len(signs) > 1:
        raise NoValue("an integral that diverges in both directions")
    return signs.pop() if signs else 0
