"""An expression's closed form under a study's lets and assumptions."""

from collections.abc import Sequence

import sympy as sp

from proofs_checks.engine.study import Study
from symbolic.analysis.alarm import attempt
from symbolic.budget import Budget
from symbolic.errors import InputError
from symbolic.language.meaning_matrices import is_random
from symbolic.matrices.nodes import EigenvalueBinder, MatrixAtom
from symbolic.matrices.spectral import EffectiveRidge, rewrite_nodes
from symbolic.models.limits import NoReduction, without_limits
from symbolic.models.lowering import closed_form, on_flat_spectrum
from symbolic.models.model import Quantity, Step
from symbolic.proving.domain import Domain
from symbolic.proving.exact import Algebra
from symbolic.proving.polynomials import Intractable, factored
from symbolic.statements import Comparison, Problem

_SECONDS = 30.0
_SECONDS_TO_TIDY = 2.0


def domain_of(study: Study) -> list[sp.Basic]:
    conditions = (at_lets(condition, study) for condition in study.context.conditions())
    return [condition for condition in conditions if condition is not sp.true]


def at_lets(expression: sp.Basic, study: Study) -> sp.Basic:
    if study.model is None:
        return expression
    formula = study.model.expand(expression).xreplace(study.context.fixed)
    eigenvalue = study.spectrum.eigenvalues if study.spectrum else None
    if isinstance(eigenvalue, sp.Expr) and eigenvalue.is_number and eigenvalue.is_positive:
        return on_flat_spectrum(formula, eigenvalue)
    return formula


def derive_closed_form(
    expression: sp.Expr, study: Study, *, guarded: bool = False
) -> tuple[sp.Expr, list[Step]]:
    """The formula and its steps. If `guarded`, it is undefined where its conditions fail."""
    model, steps, provisos = study.model, list[Step](), list[sp.Basic]()
    own_binders = expression.has(sp.Limit, sp.Sum, sp.Product, sp.Integral)
    if model is not None and is_random(expression):
        from symbolic.equivalents.equivalent import equivalent

        found = equivalent(expression, model)
        expression, provisos = found.expression, list(found.conditions)
        steps += found.steps
    elif model is not None and model.derivation is not None:
        for name in sorted({quantity.name for quantity in expression.atoms(Quantity)}):
            steps += model.derivation(name)
    formula, conditions = at_lets(expression, study), domain_of(study)
    if formula.has(sp.nan, sp.zoo):
        raise InputError("The formula has no value at these parameters.", "Change a let.")
    if formula.has(sp.Limit):
        formula = rewrite_nodes(formula, EffectiveRidge, closed_form)
    if formula.has(sp.Limit) and formula.has(EigenvalueBinder):
        formula = _spectral_limit(formula, steps, provisos)
    elif own_binders:
        from numeric.analysis.closed_forms import closed_form as without_binders

        closed = without_binders(formula, conditions, Budget.of(_SECONDS))
        formula, reasons = closed or (formula, ("No closed form was found and confirmed.",))
        steps += map(Step, reasons)
    if not (isinstance(expression, Quantity) and not any(expression.orders)) or study.context.fixed:
        formula = attempt(lambda: _tidied(formula, conditions), _SECONDS_TO_TIDY) or formula
    steps += (Step("It holds where", proviso) for proviso in provisos if proviso is not sp.true)
    return sp.Piecewise((formula, sp.And(*provisos))) if guarded else formula, steps


def _spectral_limit(formula: sp.Expr, steps: list[Step], provisos: list[sp.Basic]) -> sp.Expr:
    try:
        reduced = without_limits(Problem(statement=Comparison(formula, sp.S.Zero, "==")))
    except NoReduction:
        raise InputError(
            "This limit is beyond the methods for a general spectrum.", "Try model isotropic."
        ) from None
    steps += map(Step, reduced.steps)
    provisos += reduced.provisos
    return reduced.problem.statement.left


def _tidied(formula: sp.Expr, conditions: Sequence[sp.Basic]) -> sp.Expr:
    """The shortest of a few equal forms. A fixed point goes if the assumptions make it rational."""
    plain = [condition for condition in conditions if not condition.has(EigenvalueBinder)]
    algebra = Algebra(Domain.of(plain, formula.free_symbols))

    def if_rational(root: EffectiveRidge) -> sp.Expr:
        value = root if closed_form(root) is root else algebra.normal(closed_form(root))
        return factored(value) if value.is_rational_function() and value is not root else root

    try:
        formula = rewrite_nodes(formula, EffectiveRidge, if_rational)
        if formula.has(MatrixAtom):
            return formula
        simple = formula if formula.has(EigenvalueBinder, sp.Sum) else algebra.normal(formula)
        by_terms = sp.Add(*map(factored, sp.Add.make_args(simple)))
        return min(formula, simple, by_terms, factored(simple), key=sp.count_ops)
    except Intractable:
        return formula
