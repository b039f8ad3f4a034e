"""What an argument about a limit may use, and what it has needed so far."""

from dataclasses import dataclass, field

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.core.definedness import obligations_of
from symbolic.core.errors import OutOfReach

# Every expansion is in this variable, which tends to 0 from above.
SMALL = sp.Dummy("small", positive=True)


@dataclass(frozen=True, kw_only=True)
class Argument:
    """Its conclusion holds wherever the `provisos` do. With `has_zeros`, eigenvalues may be 0."""

    domain: Domain
    has_zeros: bool
    provisos: list[sp.Basic] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)

    def defined(self, value: sp.Expr) -> sp.Expr:
        """The value, under the proviso that it exists."""
        if value.has(sp.nan, sp.zoo):
            raise OutOfReach
        self.provisos.extend(obligation.outright for obligation in obligations_of(value))
        return value
