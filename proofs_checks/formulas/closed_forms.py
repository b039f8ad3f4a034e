"""An expression's closed form under a study's lets and assumptions."""

import sympy as sp

from proofs_checks.studies.study import Study
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import Algebra
from symbolic.algebra.polynomials import Intractable, factored
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.nodes import Cases
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Comparison, Problem
from symbolic.extrema.nodes import Extremum
from symbolic.matrices.declared import has_sorts
from symbolic.matrices.nodes import MatrixAtom
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace
from symbolic.modelling.model import DerivationStep, Quantity, is_random
from symbolic.spectral.limits.reduction import without_limits
from symbolic.spectral.lowering import closed_form, large_exponents
from symbolic.spectral.signs import with_positive_factors
from symbolic.spectral.threshold import has_room, without_removable_poles

_SECONDS = 30.0
_SECONDS_TO_TIDY = 2.0


def domain_of(study: Study) -> list[sp.Basic]:
    conditions = (at_lets(condition, study) for condition in study.context.conditions())
    return [condition for condition in conditions if condition is not sp.true]


def plain_conditions(study: Study) -> list[sp.Basic]:
    """The domain, less the conditions on sums over the spectrum."""
    return [condition for condition in domain_of(study) if not condition.has(EigenvalueBinder)]


def may_have_zeros(study: Study) -> bool:
    return study.spectrum is not None and study.spectrum.may_have_zeros


def at_lets(expression: sp.Basic, study: Study) -> sp.Basic:
    if study.model is None:
        return expression
    formula, fixed = study.model.expand(expression), study.context.fixed
    if study.spectrum is not None:
        formula = study.spectrum.simplified(study.with_entries(formula))
    large = large_exponents(formula, fixed)
    return formula.xreplace({s: value for s, value in fixed.items() if s not in large})


def derive_closed_form(
    expression: sp.Expr, study: Study, *, guarded: bool = False
) -> tuple[sp.Expr, list[DerivationStep]]:
    """The formula and its steps. If `guarded`, it is undefined where its conditions fail."""
    model, steps, provisos = study.model, list[DerivationStep](), list[sp.Basic]()
    own_binders = expression.has(sp.Limit, sp.Sum, sp.Product, sp.Integral)
    if (exact := study.with_exact_means(expression)) != expression:
        expression = exact
        steps.append(DerivationStep("Isserlis' theorem gives the exact mean of a polynomial."))
    if model is not None and is_random(expression):
        from symbolic.equivalents.equivalent import equivalent

        found = equivalent(expression, model)
        expression, provisos = found.expression, list(found.conditions)
        steps += found.steps
    elif model is not None and model.derivation is not None:
        for name in sorted({quantity.name for quantity in expression.atoms(Quantity)}):
            steps += model.derivation(name)
    formula, conditions = at_lets(expression, study), domain_of(study)
    _require_value(formula)
    if model is not None and expression.has(Quantity):
        fixed = study.context.fixed
        values = (sp.Eq(s, fixed[s], evaluate=False) for s in model.symbols if s in fixed)
        steps += (DerivationStep("Put in", value) for value in values)
    if formula.has(Extremum):
        from proofs_checks.formulas.extrema import in_closed_form

        formula, lines = in_closed_form(formula, conditions)
        steps += map(DerivationStep, lines)
        if formula.has(Extremum):
            steps.append(DerivationStep("No closed form was found and proved for an extremum."))
        if has_sorts(formula) or formula.has(sp.Piecewise, sp.oo, -sp.oo):
            return formula, steps
    if not formula.is_commutative:
        return formula, steps
    for symbol, value in large_exponents(formula, study.context.fixed).items():
        steps.append(
            DerivationStep(
                f"{symbol} = {value} stays a symbol, as its powers are too long to write."
            )
        )
    if formula.has(sp.Limit):
        formula = rewrite_nodes(formula, EffectiveRidge, closed_form)
    if formula.has(sp.Limit) and formula.has(EigenvalueBinder):
        formula = _spectral_limit(formula, study, steps, provisos)
    elif own_binders:
        from proofs_checks.methods.totals.closed_forms import closed_form as without_binders
        from symbolic.totals.reduction import with_totals_shared

        closed = without_binders(formula, conditions, Budget.of(_SECONDS))
        unchanged = with_totals_shared(formula), ("No closed form was found and confirmed.",)
        formula, reasons = closed or unchanged
        steps += map(DerivationStep, reasons)
    if not (isinstance(expression, Quantity) and not any(expression.orders)) or study.context.fixed:
        tidy = attempt(lambda: _tidied(formula, study), _SECONDS_TO_TIDY)
        formula = formula if tidy is None else tidy
    steps += (
        DerivationStep("It holds where", proviso) for proviso in provisos if proviso is not sp.true
    )
    return Cases((formula, sp.And(*provisos))) if guarded else formula, steps


def _require_value(formula: sp.Expr) -> None:
    if formula.has(sp.nan, sp.zoo):
        raise InputError("The formula divides by zero at these parameters.", "Change a let.")


def _spectral_limit(
    formula: sp.Expr, study: Study, steps: list[DerivationStep], provisos: list[sp.Basic]
) -> sp.Expr:
    statement = Comparison(formula, sp.S.Zero, "==")
    problem = Problem(statement=statement, assumptions=tuple(domain_of(study)))
    if study.spectrum is not None:
        from proofs_checks.formulas.power_laws import power_law_limit

        if found := power_law_limit(problem, study):
            steps.append(found[1])
            return found[0]
    try:
        reduced = without_limits(problem, has_zeros=may_have_zeros(study))
    except OutOfReach:
        raise InputError(
            "This limit is beyond the methods for a general spectrum.",
            "Try model isotropic, or a spectrum without zeros; for lam -> 0, let lam be 0.",
        ) from None
    steps += map(DerivationStep, reduced.steps)
    provisos += reduced.provisos
    return reduced.problem.statement.left


def _tidied(formula: sp.Expr, study: Study) -> sp.Expr:
    """The shortest of a few equal forms. A fixed point goes if the assumptions make it rational."""
    domain = Domain.of(plain_conditions(study), formula.free_symbols)
    algebra = Algebra(domain)

    def if_rational(root: EffectiveRidge) -> sp.Expr:
        if root.args[0] == 0 and has_room(root, domain) and not may_have_zeros(study):
            return sp.S.Zero
        value = root if closed_form(root) is root else algebra.normal(closed_form(root))
        return factored(value) if value.is_rational_function() and value is not root else root

    try:
        vanished = [root for root in formula.atoms(EffectiveRidge) if if_rational(root) == 0]
        formula = without_removable_poles(formula, vanished)
        formula = rewrite_nodes(formula, EffectiveRidge, if_rational)
        formula = rewrite_nodes(formula, SpectralTrace, _counted)
        _require_value(formula)
        if formula.has(MatrixAtom):
            return formula
        simple = formula if formula.has(EigenvalueBinder, sp.Sum) else algebra.normal(formula)
        by_terms = sp.Add(*map(factored, sp.Add.make_args(simple)))
        forms = (formula, simple, by_terms, factored(simple))
        return min((with_positive_factors(form, domain) for form in forms), key=sp.count_ops)
    except Intractable:
        return formula


def _counted(trace: SpectralTrace) -> sp.Expr:
    return trace.dimension if trace.summand == 1 else trace
