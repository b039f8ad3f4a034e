"""What tactics may ask while a proof is sought. Numerical answers guide, and prove nothing."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import sympy as sp

from numeric.sampling.points import probes
from numeric.sampling.region import Region
from numeric.sampling.trial import Truth, try_at
from proofs_checks.methods.comparisons.goals import Goal
from symbolic.algebra.constraints import NONNEGATIVE, ZERO, Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.encodings import essential
from symbolic.algebra.exact import Algebra
from symbolic.algebra.polynomials import Intractable
from symbolic.algebra.regularity import regularity
from symbolic.core.budget import Budget
from symbolic.core.statements import Point

_POINTS, _MORE_POINTS_A_VARIABLE = 14, 8
_PROBES_A_POINT = 4
_BITS = (240,)


class Scout:
    """Remembers the algebra and some points of each domain, and which goals look true."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._algebras: dict[object, Algebra] = {}
        self._points: dict[object, list[Point]] = {}
        self._margins: dict[object, float] = {}

    def algebra(self, domain: Domain) -> Algebra:
        if domain.key not in self._algebras:
            self._algebras[domain.key] = Algebra(domain)
        return self._algebras[domain.key]

    def points(self, goal: Goal) -> list[Point]:
        symbols = frozenset((*goal.symbols, *goal.domain.symbols))
        key = goal.domain.key, symbols
        if key not in self._points:
            wanted = _POINTS + _MORE_POINTS_A_VARIABLE * min(len(symbols), 4) if symbols else 1
            stream = islice(
                probes(Region(goal.domain, symbols, hasty=True), 0), _PROBES_A_POINT * wanted
            )
            self._points[key] = list(islice((p for p in stream if p is not None), wanted))
        return self._points[key]

    def plausible(self, goal: Goal) -> bool:
        """False if the goal fails at one of a few points, so that no proof need be sought."""
        return self.margin(goal) >= 0

    def margin(self, goal: Goal) -> float:
        """The least relative margin of the goal at a few points; -1 if it fails at one."""
        if goal.key not in self._margins:
            self._margins[goal.key] = self._least_margin(self.simplified(goal))
        return self._margins[goal.key]

    def _least_margin(self, goal: Goal) -> float:
        comparison = goal.claim.comparison
        least = 1.0
        for point in self.points(goal):
            trial = try_at(comparison, point, _BITS)
            if trial.finding is Truth.FAILS:
                return -1.0
            if trial.finding in (Truth.HOLDS, Truth.TIE):
                least = min(least, float(trial.relative))
        return least

    def simplified(self, goal: Goal) -> Goal:
        """The goal without the variables that equations fix; u >= 0 and -u >= 0 make one."""
        closed = [c.expr for c in goal.domain.constraints if c.signs == NONNEGATIVE]
        if squeezed := [Constraint(expr, ZERO) for expr in closed if -expr in closed]:
            goal = goal.where(*squeezed)
        while (definition := self.algebra(goal.domain).definition) is not None:
            goal = goal.substitute(dict([definition]))
        return goal

    def tidied(self, domain: Domain) -> Domain:
        """The domain with factors of known sign taken out of its constraints."""
        simple = [
            c for c in domain.constraints if c.expr.as_coeff_Add()[1].as_coeff_Mul()[1].is_Symbol
        ]
        finder = self.algebra(Domain(simple)).finder
        with suppress(Intractable):
            pairs = ((c, essential(c, finder)) for c in domain.constraints if c not in simple)
            kept = (min(pair, key=lambda c: sp.count_ops(c.expr)) for pair in pairs)
            return Domain([*simple, *kept], domain.choices)
        return domain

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
