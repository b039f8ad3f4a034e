"""Extrema in `derive` and `eval`: a proved closed form, or else an enclosure to any precision."""

from collections.abc import Iterable, Sequence

import sympy as sp
from flint import arb

from numeric.balls.enclosure import Encloser, Rules, Unsupported
from proofs_checks.engine.driver import solve
from proofs_checks.formulas.closed_forms import at_lets, domain_of
from proofs_checks.kernel.evidence import is_rigorous
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.extrema.enclosures import core_of
from proofs_checks.sorts.extrema.premises import Premises
from proofs_checks.sorts.extrema.values import Values
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.nodes import Cases
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Comparison, Obligation, Problem
from symbolic.extrema.nodes import Extremum, outermost

_SECONDS, _MOST_BITS = 20.0, 2000
_NO_VALUE = InputError("This has no value: infinities meet in it.", "Restrict a range.")


def _premises(conditions: Iterable[sp.Basic]) -> Premises:
    budget, nothing = Budget.of(_SECONDS), Comparison(sp.S.Zero, sp.S.Zero, "==")
    inquiry = Inquiry(problem=Problem(statement=nothing), budget=budget, solve=solve)
    return Premises(inquiry, (), budget).where(*conditions)


def in_closed_form(formula: sp.Expr, conditions: Iterable[sp.Basic]) -> tuple[sp.Expr, list[str]]:
    """The formula with each extremum that has a proved closed form replaced, and the steps."""
    values = Values()
    values.of(formula, _premises(conditions))
    if not all(map(is_rigorous, values.steps)):
        return formula, []
    known = {node: _where_attained(node, value) for node, value in values.known.items()}
    closed = formula.xreplace(known)
    if closed.has(sp.nan):
        raise _NO_VALUE
    return closed, [step.data for step in values.steps]


def _where_attained(node: Extremum, value: sp.Expr) -> sp.Expr:
    if not (node.is_point and value.has(sp.oo)) or value.has(Extremum):
        return value
    if value is sp.oo:
        raise InputError(
            f"This {node.word} has no value: it is not attained at exactly one point.",
            "Restrict its range, or ask for the sup or the inf.",
        )

    def attained(cases: sp.Expr) -> sp.Expr:
        kept, allowed = [], sp.true
        for branch, where in cases.args:
            if branch is sp.oo:
                allowed &= ~where
            else:
                kept.append((branch, allowed & where))
        return Cases(*kept)

    return rewrite_nodes(value, sp.Piecewise, attained)


def _is_finiteness(needed: Obligation) -> bool:
    return bool(needed.condition.has(Extremum) and needed.condition.has(sp.oo, -sp.oo))


def ready_to_enclose(
    expression: sp.Expr, obligations: Sequence[Obligation], study: Study
) -> tuple[sp.Expr, tuple[Obligation, ...], Rules]:
    """The expression at the lets, its obligations, and how to enclose the extrema that are left."""
    premises, values = _premises(domain_of(study)), Values()
    expression = at_lets(expression, study)
    values.of(expression, premises.within(0.3))
    known = {node: _where_attained(node, value) for node, value in values.known.items()}
    needs = [o.map(lambda part: at_lets(part, study).xreplace(known)) for o in obligations]
    # A body needs a value on its whole range, and no evaluation meets all of that.
    for needed in (o for o in needs if o.bound and not (o.near or o.almost_everywhere)):
        if not premises.where(*needed.given).prove(needed.condition):
            raise InputError(
                f"This may have no value: {needed.reason} was not ruled out.",
                "Restrict the range of the extremum.",
            )
    if isinstance(expression, Extremum):  # on its own it may be infinite
        needs = [
            new for old, new in zip(obligations, needs, strict=True) if not _is_finiteness(old)
        ]
    expression = expression.xreplace(known)
    if expression.has(sp.nan):
        raise _NO_VALUE
    # An enclosure shows that an extremum is finite, and that its point is the only one.
    needs = [o for o in needs if not _is_finiteness(o)]
    parts = sp.Tuple(expression, *(o.condition for o in needs))
    cores = {node: core_of(node, premises) for node in outermost(parts)}

    def enclose(node: Extremum, encloser: Encloser) -> arb:
        if (core := cores.get(node)) is None or encloser.bits > _MOST_BITS:
            raise Unsupported(f"no enclosure of this {node.word} was found to these digits")
        return core.enclose(encloser.bits)

    return expression, tuple(needs), {Extremum: enclose}
