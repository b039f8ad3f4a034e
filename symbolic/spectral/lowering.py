"""From a question about a model to a problem about the model's formulas."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy as sp

from symbolic.core.definedness import obligations_of
from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.nodes import Abs
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Obligation, Problem, Rate
from symbolic.matrices.entries import Eigenvalue, SpectrumEntry
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.matrices.reduction import as_spectral_function
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum, TargetForm, at_eigenvalue
from symbolic.modelling.model import Model, Quantity
from symbolic.modelling.question import Question
from symbolic.spectral.threshold import without_removable_poles

# sympy would write out 2^d in full, so a larger value in an exponent stays behind a symbol.
_LARGEST_EXPONENT = 1000


def in_formulas(question: Question) -> Problem:
    """The problem with the theory's formulas and the fixed values put in."""
    model, problem = question.model, question.problem
    needed = (*problem.obligations, *_obligations_of_formulas(problem, model))
    problem = replace(problem, obligations=needed).map(model.expand)
    large = large_exponents(
        sp.Tuple(problem.statement.left, problem.statement.right), question.fixed
    )
    values = {symbol: value for symbol, value in question.fixed.items() if symbol not in large}
    kept = tuple(sp.Eq(symbol, value) for symbol, value in large.items())
    whole = whole_symbols(question)
    problem = problem.map(lambda part: part.xreplace(values).xreplace(whole))
    if isinstance(problem.statement, Rate):
        variable = problem.statement.variable.xreplace(whole)
        problem = replace(problem, statement=replace(problem.statement, variable=variable))
    return _without_idle_conditions(
        replace(problem, assumptions=(*problem.assumptions, *kept)), question
    )


def whole_symbols(question: Question) -> dict[sp.Symbol, sp.Symbol]:
    """The symbols that stand in `in_formulas` for the parameters that were declared integers."""
    return {s: sp.Symbol(s.name, positive=True, integer=True) for s in question.integers}


def large_exponents(
    formula: sp.Basic, fixed: Mapping[sp.Symbol, sp.Expr]
) -> dict[sp.Symbol, sp.Expr]:
    """The fixed values that are too large to be put into the formula's exponents."""
    in_exponents = sp.Tuple(*(power.exp for power in formula.atoms(sp.Pow))).free_symbols
    return {
        symbol: value
        for symbol, value in fixed.items()
        if symbol in in_exponents and value.is_Rational and value > _LARGEST_EXPONENT
    }


def _obligations_of_formulas(problem: Problem, model: Model) -> Iterator[Obligation]:
    """The formulas' own conditions, such as n != d at lam = 0, outside limits and cases."""
    statement = problem.statement
    sides = sp.Tuple(statement.left, statement.right)
    still = sides.free_symbols - ({statement.variable} if isinstance(statement, Rate) else set())
    in_cases = sp.Tuple(*sides.atoms(sp.Piecewise)).atoms(Quantity)
    for quantity in sides.atoms(Quantity) - in_cases:
        formula = model.expand(quantity)
        if any(root.args[0].is_negative for root in formula.atoms(EffectiveRidge)):
            continue  # within the edge, which is asked for, no divisor vanishes
        for o in obligations_of(without_removable_poles(formula, formula.atoms(EffectiveRidge))):
            if o.condition.free_symbols - set(o.bound) <= still:
                yield o


def _without_idle_conditions(problem: Problem, question: Question) -> Problem:
    """Drop the domain of each parameter that nothing else mentions, so no witness lists it."""
    own = {p.admits(p.symbol): p.symbol for p in question.model.parameters}
    others = tuple(a for a in problem.assumptions if a not in own)
    used = replace(problem, assumptions=others).symbols
    return replace(
        problem, assumptions=(*others, *(a for a in problem.assumptions if own.get(a) in used))
    )


def closed_form(root: EffectiveRidge) -> sp.Expr:
    """The fixed point in radicals, if all eigenvalues are equal and p is infinite.

    It is the larger root of a quadratic; the other is negative, or 0 at lam = 0 with d > n.

    >>> closed_form(EffectiveRidge(1, 1, sp.oo, 1, 1))
    1/2 + sqrt(5)/2
    """
    lam, n, p, d, eigenvalue = root.args
    if p is not sp.oo or EIGENVALUE in eigenvalue.free_symbols:
        return root
    excess = lam + eigenvalue * (d - n)
    return (excess + sp.sqrt(excess**2 + 4 * n * lam * eigenvalue)) / (2 * n)


def in_radicals(problem: Problem) -> Problem | None:
    """The problem with no spectral sum or fixed point left, if closed forms allow."""
    explicit = problem.map(lambda part: rewrite_nodes(part, EffectiveRidge, closed_form))
    return None if explicit.parts.has(EigenvalueBinder, MatrixTrace, OperatorNorm) else explicit


def on_flat_spectrum(
    formula: sp.Basic,
    eigenvalue: sp.Expr,
    target_norm: sp.Expr | None = None,
    *,
    coefficient: sp.Expr | None = None,
) -> sp.Basic:
    """The formula when all eigenvalues are equal.

    The target may be known by its squared norm, or by the `coefficient` that fills it.
    """

    def weight(node: SpectralSum) -> sp.Expr:
        if not isinstance(node, TargetForm):
            return node.dimension
        if coefficient is not None:
            return node.dimension * coefficient**2
        return TargetForm(1, node.dimension) if target_norm is None else target_norm

    def collapse(node: sp.Expr) -> sp.Expr:
        if isinstance(node, EffectiveRidge):
            return node.func(*node.args[:4], at_eigenvalue(node.args[4], eigenvalue))
        if isinstance(node, SpectrumEntry):
            value = eigenvalue if isinstance(node, Eigenvalue) else coefficient
            return node if value is None else value
        if isinstance(node, SpectralSum):
            return weight(node) * at_eigenvalue(node.summand, eigenvalue)
        return node

    def largest(norm: OperatorNorm) -> sp.Expr:
        function = as_spectral_function(norm.args[0])
        return norm if function is None else Abs(at_eigenvalue(function, eigenvalue))

    return rewrite_nodes(rewrite_nodes(formula, OperatorNorm, largest), EigenvalueBinder, collapse)
