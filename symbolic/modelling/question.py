"""A problem about a model, before the values that `let` gives its parameters are put in."""

from collections.abc import Mapping
from dataclasses import dataclass

import sympy as sp

from symbolic.core.statements import Problem
from symbolic.modelling.model import Model


@dataclass(frozen=True, kw_only=True)
class Question:
    """`problem` still mentions the parameters in `fixed`, because a simulation must grow them.

    The values in `fixed` depend on free symbols only, and may be 0 or oo. The assumptions
    include the domain of the free parameters. Named quantities are `Quantity` nodes.
    `integers` are the parameters that even a proof may take to be whole.
    """

    model: Model
    problem: Problem
    fixed: Mapping[sp.Symbol, sp.Expr]
    integers: frozenset[sp.Symbol] = frozenset()

    def theory(self, expression: sp.Basic) -> sp.Basic:
        """The expression in the theory's formulas, at the fixed parameters."""
        return self.model.expand(expression).xreplace(dict(self.fixed))
