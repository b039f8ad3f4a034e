"""Obligations inside limits and totals, in one case of the parameters."""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from proofs_checks.methods.comparisons.obligations import first_gap
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.comparisons.side_conditions import proves
from proofs_checks.methods.totals.confirmation import points_in
from symbolic.algebra.domain import Domain
from symbolic.algebra.regularity import regularity
from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.paths import approaching
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Obligation, OpenObligation, Problem
from symbolic.totals.elimination import BINDERS, Eliminator
from symbolic.totals.reduction import settled_assumptions

_SECONDS_EACH = 1.0


def open_gap(problem: Problem, case: Case, eliminator: Eliminator) -> OpenObligation | None:
    """An obligation that is broken or unproved in this case, if there is one. It may split."""
    plain = []
    for obligation in problem.obligations:
        if obligation.outright.has(sp.oo) and obligation.outright.has(*BINDERS):
            with suppress(OutOfReach):
                settled = settled_assumptions([case.specialise(obligation.outright)], case)
                if settled is None:
                    point = next(iter(points_in(case, 1, problem.sizes)), None)
                    return OpenObligation(obligation, point)
                if all(map(case.knows, settled)):
                    continue
        with suppress(OutOfReach):
            if case.knows(obligation.condition):
                continue
            if obligation.near or obligation.bound or obligation.condition.has(*BINDERS):
                if _holds(obligation.map(case.specialise), case, eliminator):
                    continue
                if obligation.near:
                    return OpenObligation(
                        obligation, next(iter(points_in(case, 1, problem.sizes)), None)
                    )
        if obligation.near:
            return OpenObligation(obligation)
        plain.append(obligation)
    domain = Domain.of(case.conditions, case.parameters)
    return first_gap(plain, domain, Prover(), case.budget, sizes=problem.sizes)


def _holds(obligation: Obligation, case: Case, eliminator: Eliminator) -> bool:
    for variable, point in obligation.near:
        case = approaching(case, variable, point)
    for symbol in obligation.bound:
        case = case.within(symbol)
    condition = obligation.condition
    if not obligation.bound:
        condition = sp.Or(condition, *(~given for given in obligation.given))
    elif obligation.given:
        case = replace(case, conditions=(*case.conditions, *obligation.given))
    if case.knows(condition):
        return True
    for bound in condition.atoms(sp.Lt):
        if bound.rhs is sp.oo and bound.free_symbols <= condition.free_symbols:
            condition = condition.xreplace({bound: sp.S(_is_finite(bound.lhs, case))})
    condition = eliminator.finite(condition, case)
    if obligation.almost_everywhere:
        condition = _but_for_points(condition, obligation.bound, case)
    with suppress(OutOfReach):
        return case.holds(condition)
    if proves(condition, case.conditions, case.budget.at_most(_SECONDS_EACH)):
        return True
    raise OutOfReach(obligation.reason)


def _is_finite(size: sp.Expr, case: Case) -> bool:
    record = Eliminator(confirm=None)
    is_infinite = record.side(size, case).is_infinite
    if record.unsettled:
        raise OutOfReach("whether a total converges")
    return not is_infinite


def _but_for_points(condition: sp.Basic, bound: tuple[sp.Symbol, ...], case: Case) -> sp.Basic:
    """The condition, but for the isolated roots of an entire function of an integral's variable."""

    def rarely_zero(quantity: sp.Expr) -> bool:
        if quantity.is_Mul or isinstance(quantity, sp.Abs):
            return all(part.is_number or rarely_zero(part) for part in quantity.args)
        if quantity.is_Pow:
            return rarely_zero(quantity.base)
        return any(isolated(quantity, x) for x in bound if not x.is_integer and quantity.has(x))

    def isolated(quantity: sp.Expr, x: sp.Symbol) -> bool:
        if (polynomial := quantity.as_poly(x)) is not None:
            return bool(polynomial.LC().is_number)
        is_entire = regularity(quantity, {x}, smooth=True) == []
        return is_entire and any(0 not in case.signs(quantity.subs(x, at)) for at in (0, 1))

    def weaken(relation: sp.Rel) -> sp.Basic:
        if not rarely_zero(relation.lhs - relation.rhs):
            return relation
        return sp.true if relation.rel_op == "!=" else relation.weak

    return condition.replace(lambda node: node.is_Relational, weaken)
