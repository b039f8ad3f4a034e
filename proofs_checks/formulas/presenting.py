"""Formulas as an author would print them: in short names and a short form, with their legend."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from proofs_checks.claims.setup import PER_SAMPLE
from proofs_checks.formulas.closed_forms import at_lets, may_have_zeros, plain_conditions
from proofs_checks.studies.conventions import RATIO
from proofs_checks.studies.study import Study
from symbolic.algebra.domain import Domain
from symbolic.algebra.polynomials import is_zero
from symbolic.core.alarm import attempt
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.nodes import Cases
from symbolic.core.rewriting import rewrite_nodes
from symbolic.forms.length import length
from symbolic.forms.matrices import with_scalars_out
from symbolic.forms.search import shortest
from symbolic.matrices.declared import has_sorts
from symbolic.matrices.nodes import MatrixAtom
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum
from symbolic.modelling.model import DerivationStep, Model, Quantity
from symbolic.modelling.parameters import d, n
from symbolic.spectral.basis import in_common_basis
from symbolic.spectral.lowering import closed_form

_ROOT = sp.Dummy(nonnegative=True)
# With every parameter free, a longer formula in the fixed point is not tried in radicals.
_LONGEST_SOLVED = 12
_LONGEST_REDUCED, _SECONDS_TO_REDUCE = 60, 2.0
RANK = sp.Symbol("rank", nonnegative=True)


@dataclass(frozen=True)
class Presented:
    """`traces` are those of the legend's names that only abbreviate a trace or a form."""

    formulas: tuple[sp.Expr, ...]
    legend: tuple[sp.Eq, ...] = ()
    traces: frozenset[sp.Symbol] = frozenset()
    steps: tuple[DerivationStep, ...] = ()


def presented(formulas: Sequence[sp.Expr], study: Study) -> Presented:
    model, everything = study.model, sp.Tuple(*formulas)
    if model is None or not everything.has(EigenvalueBinder, MatrixAtom):
        plain = (with_scalars_out(f) if has_sorts(f) else f for f in formulas)
        return Presented(tuple(short(formula, study) for formula in plain))
    from symbolic.equivalents.naming import named

    ratio = _ratio(everything, study)
    formulas = [formula.xreplace(ratio) for formula in formulas]
    everything = sp.Tuple(*formulas)
    formulas = [_in_radicals_if_shorter(_in_fewer_traces(f, model, study), study) for f in formulas]
    steps = list(_notes(everything, sp.Tuple(*formulas), study))
    own = _own_names(sp.Tuple(*formulas), model)
    paper = named(
        sp.Tuple(*formulas, *(at_lets(model.notation[s.name], study) for s in own)),
        model,
        at_lets=lambda quantity: at_lets(quantity, study).xreplace(ratio),
        rank=_rank(study),
    )
    bodies, meanings = paper.expression[: len(formulas)], paper.expression[len(formulas) :]
    legend = [
        *(sp.Eq(*pair, evaluate=False) for pair in zip(own, meanings, strict=True)),
        *(_without_scale(equation) for equation in paper.equations),
        *(
            sp.Eq(sp.Symbol(name), short(closed_form(node), study), evaluate=False)
            for node, name in paper.names.items()
            if isinstance(node, EffectiveRidge) and not closed_form(node).has(EigenvalueBinder)
        ),
    ]
    legend += (sp.Eq(value / n, d / n, evaluate=False) for value in ratio.values())
    return Presented(
        tuple(short(f, study) for f in bodies), tuple(legend), paper.abbreviations, tuple(steps)
    )


def short(formula: sp.Expr, study: Study) -> sp.Expr:
    return _short_where(formula, tuple(plain_conditions(study)))


@lru_cache(maxsize=256)
def _short_where(formula: sp.Expr, conditions: tuple[sp.Basic, ...]) -> sp.Expr:
    return shortest(formula, Domain.of(conditions, formula.free_symbols))


def _ratio(formulas: sp.Basic, study: Study) -> dict[sp.Expr, sp.Expr]:
    """In the per-sample convention, a formula with no spectrum is written in d/n."""
    if study.setup.convention != PER_SAMPLE or formulas.has(SpectralSum, MatrixAtom):
        return {}
    is_flat = not any(closed_form(root) is root for root in formulas.atoms(EffectiveRidge))
    is_free = {n, d} <= formulas.free_symbols and RATIO not in map(str, formulas.free_symbols)
    is_usual = RATIO not in study.setup.let or study.setup.let[RATIO] == "d/n"
    return {d: sp.Symbol(RATIO, positive=True) * n} if is_flat and is_free and is_usual else {}


def _notes(derived: sp.Basic, chosen: sp.Basic, study: Study) -> Iterator[DerivationStep]:
    for root in sp.ordered(derived.atoms(EffectiveRidge)):
        if not chosen.has(root):
            text = (
                "All eigenvalues are equal, so the fixed point is the larger root of a quadratic:"
            )
            yield DerivationStep(text, short(closed_form(root), study))
        elif root.args[0] == 0 and _rank(study) is not None:
            yield DerivationStep("Where the fixed point is 0, each term is its limit from above.")


def _rank(study: Study) -> sp.Expr | None:
    """The number of positive eigenvalues, if it may be less than d."""
    if study.spectrum is None or not may_have_zeros(study):
        return None
    values, size = study.spectrum.eigenvalues, at_lets(d, study)
    if isinstance(values, sp.Expr):
        return None if values.is_positive else RANK
    return sp.Integer((values[: study.spectrum.distinct(size)] > 0).sum() * study.spectrum.copies)


def _without_scale(equation: sp.Eq) -> sp.Eq:
    """A fixed point's equation, divided by n if its ridge is a multiple of that."""
    if n not in sp.Mul.make_args(equation.lhs) or equation.lhs == n:
        return equation
    first, *others = sorted(sp.Mul.make_args(equation.rhs), key=lambda f: n not in f.args)
    share = sp.Add(*(term / n for term in sp.Add.make_args(first)))
    return sp.Eq(equation.lhs / n, sp.Mul(share, *others), evaluate=False)


def _in_fewer_traces(formula: sp.Expr, model: Model, study: Study) -> sp.Expr:
    """n - df2 for n - df1 + kappa tr(Sigma g^2), by the relations between the traces."""
    from symbolic.equivalents.simplifying import Simplifier

    def size(form: sp.Expr) -> float:
        return length(form.xreplace({node: sp.Dummy() for node in form.atoms(EigenvalueBinder)}))

    count = len(formula.atoms(SpectralSum))
    if count < 2 or size(formula) > _LONGEST_REDUCED or may_have_zeros(study):
        return formula
    reduced = attempt(lambda: Simplifier(model)(formula), _SECONDS_TO_REDUCE)
    if reduced is None or len(reduced.atoms(SpectralSum)) >= count:
        return formula
    return min(formula, reduced, key=size)


def _in_radicals_if_shorter(formula: sp.Expr, study: Study) -> sp.Expr:
    """The formula with its fixed point solved, unless the name and the radical are shorter."""
    roots = formula.atoms(EffectiveRidge)
    if len(roots) != 1 or formula.has(MatrixAtom, sp.Limit):
        return formula
    (root,) = roots
    if (radical := closed_form(root)).has(EigenvalueBinder):
        return formula
    solved, (ridge, size, _, dimension, _) = formula.xreplace({root: radical}), root.args
    if ridge == 0 and formula.xreplace({root: 0}).subs(dimension, size).has(sp.nan, sp.zoo):
        return Cases((solved, dimension > size), (solved, dimension < size))
    by_name = short(formula.xreplace({root: _ROOT}), study)
    if not study.context.fixed and length(by_name) > _LONGEST_SOLVED:
        return formula
    is_shorter = length(short(solved, study)) <= length(by_name) + length(short(radical, study))
    return solved if is_shorter else formula


def _own_names(formulas: sp.Basic, model: Model) -> list[sp.Symbol]:
    """The model's own quantities that the formulas use, directly or through each other."""
    used = sp.Tuple(*model.notation.values()).free_symbols
    found = {s for s in formulas.free_symbols & used if s.name in model.notation}
    for symbol in list(found):
        found.update(_own_names(model.notation[symbol.name], model))
    return sorted(found, key=str)


def in_own_notation(
    expression: sp.Expr, formula: sp.Expr, study: Study
) -> tuple[sp.Expr, list[DerivationStep]]:
    """The `formula` of a model's expression in the model's notation, if that is proved equal."""
    model, quantities = study.model, expression.atoms(Quantity)
    if model is None or not model.notation or not quantities or may_have_zeros(study):
        return formula, []
    fixed = dict(study.context.fixed)
    is_plain = all(q.xreplace(fixed) == model.quantity(q.name).xreplace(fixed) for q in quantities)
    if not (is_plain and formula.has(SpectralSum) and formula.has(EffectiveRidge)):
        return formula, []
    if expression.has(sp.Limit, sp.Sum, sp.Product, sp.Integral, MatrixAtom):
        return formula, []
    # An infinite size may meet a vanishing name, as in p*chi.
    if any(root.args[2] is sp.oo or root.args[4] == 1 for root in formula.atoms(EffectiveRidge)):
        return formula, []

    def written(quantity: Quantity) -> sp.Expr:
        form = model.notation.get(quantity.name)
        return (
            form if form is not None and _means_the_same(form, quantity.name, model) else quantity
        )

    step = DerivationStep(
        "Write the result in the model's own names; exact algebra shows that it is the same."
    )
    return at_lets(rewrite_nodes(expression, Quantity, written), study), [step]


def _means_the_same(form: sp.Expr, name: str, model: Model) -> bool:
    meanings = {s: model.notation[s.name] for s in _own_names(form, model)}
    gap = form.xreplace(meanings) - model.quantities[name]
    gap = gap.xreplace({root: sp.Dummy(positive=True) for root in gap.atoms(EffectiveRidge)})
    return is_zero(gap.xreplace(in_common_basis(gap.atoms(SpectralSum))))
