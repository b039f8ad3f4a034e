"""Discharge the conditions without which a claim would be undefined."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp

from numeric.balls.enclosure import Unsupported
from numeric.series.certificate import FIRST_START, Certifier, Holds
from numeric.series.ranges import floors_of
from numeric.series.signs import Floors, evident_sign
from symbolic.algebra.constraints import SIGNS_OF
from symbolic.core.budget import Budget
from symbolic.core.statements import Obligation

_SECONDS_FOR_THE_PROVER = 1


def require_defined(
    obligations: Sequence[Obligation], assumptions: Sequence[sp.Basic], budget: Budget
) -> None:
    """Raise `Unsupported` unless every obligation certainly holds."""
    for obligation in dict.fromkeys(obligations):
        # What holds from some start on holds eventually.
        far = [variable >= FIRST_START for variable, point in obligation.near if point is sp.oo]
        facts = [*assumptions, *obligation.given, *far]
        floors = floors_of(obligation.condition.free_symbols, facts)
        with suppress(Unsupported):
            if _holds(obligation.condition, facts, floors, budget):
                continue

        from proofs_checks.methods.comparisons.side_conditions import proves  # slow to import

        if not proves(obligation.condition, facts, budget.at_most(_SECONDS_FOR_THE_PROVER)):
            raise Unsupported(f"cannot rule out {obligation.reason}")


def _holds(condition: sp.Basic, facts: Sequence[sp.Basic], floors: Floors, budget: Budget) -> bool:
    if isinstance(condition, sp.And | sp.Or):
        combine = all if isinstance(condition, sp.And) else any
        return combine(_holds(part, facts, floors, budget) for part in condition.args)
    if not condition.is_Relational:
        return condition is sp.true
    gap, signs = (
        condition.lhs - condition.rhs,
        sorted(SIGNS_OF[condition.rel_op] - {0}, reverse=True),
    )
    if (sign := evident_sign(gap, floors)) is not None:
        return sign in signs
    if len(gap.free_symbols) != 1:
        return False
    (variable,) = gap.free_symbols
    certifier = Certifier(variable, [f for f in facts if f.free_symbols == {variable}], budget)
    strict = condition.rel_op not in (">=", "<=")
    return any(isinstance(certifier.certify(s * gap, strict=strict), Holds) for s in signs)
