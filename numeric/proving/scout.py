"""What tactics may ask while a proof is sought. Numerical answers guide, and prove nothing."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import sympy as sp

from numeric.proving.goals import Goal
from numeric.proving.region import Region
from numeric.proving.sampling import probes
from numeric.proving.trial import Finding, try_at
from symbolic.budget import Budget
from symbolic.proving.constraints import OPERATOR_OF, Constraint
from symbolic.proving.domain import Domain
from symbolic.proving.encodings import essential
from symbolic.proving.exact import Algebra
from symbolic.proving.polynomials import Intractable
from symbolic.proving.regularity import regularity
from symbolic.statements import Comparison, Point

_POINTS, _MORE_POINTS_A_VARIABLE = 14, 8
_PROBES_A_POINT = 4
_BITS = (256,)


class Scout:
    """Remembers the algebra and some points of each domain, and which goals look true."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._algebras: dict[object, Algebra] = {}
        self._points: dict[object, list[Point]] = {}
        self._plausible: dict[object, bool] = {}

    def algebra(self, domain: Domain) -> Algebra:
        if domain.key not in self._algebras:
            self._algebras[domain.key] = Algebra(domain)
        return self._algebras[domain.key]

    def points(self, goal: Goal) -> list[Point]:
        symbols = frozenset((*goal.symbols, *goal.domain.symbols))
        key = goal.domain.key, symbols
        if key not in self._points:
            wanted = _POINTS + _MORE_POINTS_A_VARIABLE * min(len(symbols), 4) if symbols else 1
            stream = islice(probes(Region(goal.domain, symbols), 0), _PROBES_A_POINT * wanted)
            self._points[key] = list(islice((p for p in stream if p is not None), wanted))
        return self._points[key]

    def plausible(self, goal: Goal) -> bool:
        """False if the goal fails at one of a few points, so that no proof need be sought."""
        if goal.key not in self._plausible:
            comparison = Comparison(goal.expr, sp.S.Zero, OPERATOR_OF[goal.claim.signs])
            trials = (try_at(comparison, point, _BITS) for point in self.points(goal))
            self._plausible[goal.key] = all(t.finding is not Finding.FAILS for t in trials)
        return self._plausible[goal.key]

    def unproved(self, conditions: list[Constraint], domain: Domain) -> list[Goal]:
        """The conditions that signs alone do not give, as goals."""
        signs = self.algebra(domain).signs
        return [Goal(c, domain) for c in conditions if not signs(c.expr) <= c.signs]

    def defined(self, expr: sp.Expr, domain: Domain) -> bool:
        """Whether signs alone show that `expr` has a value on the whole domain."""
        conditions = regularity(expr, expr.free_symbols, smooth=False)
        real = not expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I)
        constants = (part for part in sp.preorder_traversal(expr) if part.is_number)
        return (
            real
            and conditions is not None
            and not self.unproved(conditions, domain)
            and all(domain.interval(part).bounded and part.is_real for part in constants)
        )

    def view(self, goal: Goal) -> "View":
        algebra = self.algebra(goal.domain)
        normal = Constraint(algebra.normal(goal.expr), goal.claim.signs)
        core = normal
        with suppress(Intractable):
            core = essential(normal, algebra.finder)
        return View(Goal(normal, goal.domain), core.expr, algebra, self)


@dataclass(frozen=True)
class View:
    """A goal in normal form. `core` has the same sign: its factors whose signs are not known."""

    goal: Goal
    core: sp.Expr
    algebra: Algebra
    scout: Scout
