"""A sum or an integral taken apart, and whether it converges."""

from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.constraints import brief
from symbolic.asymptotics.cases import Case, NoValue
from symbolic.asymptotics.jumps import is_locally_bounded
from symbolic.asymptotics.paths import Path
from symbolic.asymptotics.primitives import divergence, integral_divergence
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Integral, Sum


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
        return (Sum if self.discrete else Integral)(self.body, (self.index, self.low, self.high))

    def term(self, value: sp.Expr) -> sp.Expr:
        return self.body.xreplace({self.index: value})

    def inside(self, case: Case) -> Case:
        return case.inside(self.index, self.low, self.high, closed=self.discrete)

    def divergence(self, case: Case) -> int:
        """0 if it converges, else the sign of its infinity. An integral needs low < high."""
        if not self.discrete:
            closed = case.inside(self.index, self.low, self.high, closed=True)
            if not self.node.has(sp.oo, -sp.oo) and is_locally_bounded(
                self.body, self.index, closed
            ):
                return 0
            if not is_locally_bounded(self.body, self.index, self.inside(case)):
                raise OutOfReach(f"whether {brief(self.body)} is bounded inside its range")
            return integral_divergence(self.body, self.index, self.low, self.high, case)
        ends = [end for end in (self.low, self.high) if end.is_infinite]
        signs = {divergence(self.body, Path.to(self.index, e), case, discrete=True) for e in ends}
        if {1, -1} <= signs:
            raise NoValue("a sum that diverges in both directions")
        return sum(signs)
