"""A problem with limits or a rate, as a comparison with provisos."""

from dataclasses import dataclass, replace

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Sign
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import TRENDS_OF, Comparison, Obligation, Problem, Rate
from symbolic.matrices.filters import Filtered
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.spectral.limits.argument import Argument
from symbolic.spectral.limits.continuity import by_continuity
from symbolic.spectral.limits.leading import SmallTerm, leading_term
from symbolic.spectral.limits.substitution import in_small_variable

_ZERO, _ONE = sp.S.Zero, sp.S.One


@dataclass(frozen=True)
class LimitFree:
    """A problem that says the same as the original wherever the `provisos` hold."""

    problem: Problem
    provisos: tuple[sp.Basic, ...] = ()
    steps: tuple[str, ...] = ()


def without_limits(problem: Problem, *, has_zeros: bool = False) -> LimitFree:
    """Raises `OutOfReach` if neither an expansion nor continuity gives a limit."""
    statement = problem.statement
    if not (isinstance(statement, Rate) or statement.has(sp.Limit)):
        return LimitFree(problem)
    roots = sp.Tuple(statement.left, statement.right).atoms(EffectiveRidge)
    if statement.has(Filtered) or any(root.args[0].is_negative for root in roots):
        raise OutOfReach
    plain = (a for a in problem.assumptions if not a.has(EigenvalueBinder))
    argument = Argument(domain=Domain.of(plain), has_zeros=has_zeros)
    statement = statement.map(
        lambda side: rewrite_nodes(side, sp.Limit, lambda limit: _value(limit, argument))
    )
    if isinstance(statement, Rate):
        # Outside the domain a rate says nothing, so the assumptions must last until the limit.
        for assumption in (a for a in problem.assumptions if a.has(statement.variable)):
            _eventually(assumption, statement.variable, statement.point, argument)
        statement = _as_comparison(statement, argument)
    obligations = [kept for o in problem.obligations if (kept := _without_near(o, argument))]
    if sp.false in argument.provisos:
        raise OutOfReach
    return LimitFree(
        replace(problem, statement=statement, obligations=tuple(obligations)),
        tuple(p for p in dict.fromkeys(argument.provisos) if p is not sp.true),
        tuple(dict.fromkeys(argument.steps)),
    )


def _leading(body: sp.Expr, variable: sp.Symbol, point: sp.Expr, argument: Argument) -> SmallTerm:
    trial = replace(argument, provisos=[], steps=[])
    try:
        term = leading_term(in_small_variable(body, variable, point, trial), trial)
    except OutOfReach:
        return SmallTerm(by_continuity(body, variable, point, argument), _ZERO)
    argument.provisos.extend(trial.provisos)
    argument.steps.extend(trial.steps)
    return term


def _value(limit: sp.Limit, argument: Argument) -> sp.Expr:
    body, variable, point = limit.args[:3]
    coefficient, order = _leading(body, variable, point, argument)
    if order >= 0:
        return _ZERO if order > 0 else coefficient
    sign = -1 if coefficient.is_negative else 1
    argument.provisos.append(sign * coefficient > 0)
    return sign * sp.oo


def _as_comparison(rate: Rate, argument: Argument) -> Comparison:
    # The ratio of the sides speaks for the rate only where the right side is not 0.
    for factor in sp.Mul.make_args(rate.right):
        _eventually(sp.Ne(factor.as_base_exp()[0], 0), rate.variable, rate.point, argument)
    coefficient, order = _leading(rate.left / rate.right, rate.variable, rate.point, argument)
    argument.steps.append(f"The ratio of the two sides has order {order} in the small variable.")
    if order == 0 and rate.kind != "O":
        limit = _ONE if rate.kind == "~" else _ZERO
        return Comparison(coefficient, limit, "==" if rate.kind in ("~", "o") else "!=")
    if order < 0:
        argument.provisos.append(sp.Ne(coefficient, 0))
    holds = -int(Sign(order)) in TRENDS_OF[rate.kind]
    return Comparison(_ONE if holds else _ZERO, _ONE, "==")


def _without_near(obligation: Obligation, argument: Argument) -> Obligation | None:
    """An obligation that implies this one, or None if provisos were added that do."""
    if not obligation.near:
        return obligation
    if obligation.condition is sp.false or obligation.condition.has(EigenvalueBinder):
        _eventually(obligation.condition, *obligation.near[0], argument)
        return None
    return replace(obligation, near=(), bound=(*obligation.bound, *dict(obligation.near)))


def _eventually(
    condition: sp.Basic, variable: sp.Symbol, point: sp.Expr, argument: Argument
) -> None:
    """Require a condition near the limit, through the sign of its leading term."""
    if condition is sp.true:
        return
    if not condition.is_Relational or condition.rel_op == "==":
        raise OutOfReach
    difference = condition.lhs - condition.rhs
    if EIGENVALUE in difference.free_symbols:
        raise OutOfReach
    coefficient = _leading(difference, variable, point, argument).coefficient
    strict = {">=": ">", "<=": "<"}.get(condition.rel_op, condition.rel_op)
    argument.provisos.append(sp.Rel(coefficient, 0, strict))
