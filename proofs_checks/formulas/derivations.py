"""The work behind `derive`: closed forms and relations, with their steps, ready to print."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy as sp

from proofs_checks.claims.setup import Setup
from proofs_checks.formulas.closed_forms import (
    at_lets,
    derive_closed_form,
    domain_of,
    may_have_zeros,
)
from proofs_checks.formulas.derivation import Derivation
from proofs_checks.formulas.presenting import in_own_notation, presented, short
from proofs_checks.formulas.values import open_expressions
from proofs_checks.formulas.writing import Writer
from proofs_checks.studies.opening import open_study
from proofs_checks.studies.study import Study
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError, suggest
from symbolic.implicit_curves.curves import curves
from symbolic.implicit_curves.relations import Relation, is_family, relation_of, special_members
from symbolic.language.tree import Name, Node
from symbolic.matrices.declared import Declared, has_sorts
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum
from symbolic.meaning.reader import Reader
from symbolic.modelling.model import DerivationStep
from symbolic.modelling.parameters import d, lam
from symbolic.printing.from_sympy import expression_text
from symbolic.printing.text import to_text
from symbolic.spectral.signs import with_positive_factors

_SECONDS = 60.0


class _Result(NamedTuple):
    """The `title` says when the equation holds, and the `heading` says that in LaTeX."""

    equation: sp.Eq
    title: str = ""
    heading: str = ""


def derive_expressions(texts: Sequence[str], setup: Setup, target: str) -> Iterator[Derivation]:
    texts, study = open_expressions(texts, setup)
    formulas: dict[str, sp.Expr] = {}
    forms: dict[str, sp.Expr] = {}
    steps: list[DerivationStep] = []
    for number, tree in enumerate(study.trees, start=1):
        name = tree.name if isinstance(tree, Name) else "f" if len(texts) == 1 else f"f{number}"
        reader = Reader(study.context.scope)
        expression = _read(tree, reader)
        formulas[name], own = _derived(expression, reader, study)
        forms[name], renaming = in_own_notation(expression, formulas[name], study)
        steps += [] if isinstance(tree, Name) else [DerivationStep(f"{name} is {to_text(tree)}")]
        steps += [*own, *renaming]
    shown = presented(list(forms.values()), study)
    writer = Writer(study, shown, nameless="" if isinstance(study.trees[0], Name) else "f")
    results = [
        _Result(sp.Eq(sp.Symbol(name), form, evaluate=False))
        for name, form in zip(forms, shown.formulas, strict=True)
    ]
    yield _finished(formulas, results, [*steps, *shown.steps], writer, target)


def _read(tree: Node, reader: Reader) -> sp.Expr:
    """A number, or a vector or matrix that is made of declared names."""
    return reader.value(tree).expression if reader.scope.model is None else reader.scalar(tree)


def _derived(
    expression: sp.Expr, reader: Reader, study: Study
) -> tuple[sp.Expr, list[DerivationStep]]:
    if not any(name.is_chance for name in expression.atoms(Declared)):
        return derive_closed_form(expression, study)
    from proofs_checks.formulas.laws import without_means
    from proofs_checks.sorts.laws.reduction import NO_MEAN

    formula, needed = without_means(expression, study.context.conditions(), reader.obligations)
    steps = [DerivationStep("Each mean is taken under the declared laws.")]
    if not has_sorts(formula):
        formula, more = derive_closed_form(formula, study)
        steps += more
    provisos = dict.fromkeys(o.outright for o in needed if o.reason == NO_MEAN)
    return formula, [*steps, *(DerivationStep("The means exist where", each) for each in provisos)]


def _finished(
    formulas: dict[str, sp.Expr],
    results: Sequence[_Result],
    steps: Sequence[DerivationStep],
    writer: Writer,
    target: str,
) -> Derivation:
    return Derivation(
        expressions=formulas,
        results=tuple(writer.line(result.title, result.equation) for result in results),
        where=writer.legend(),
        steps=writer.lines(steps),
        latex=writer.display([r.equation for r in results], [r.heading for r in results]),
        format=target,
        code=None if target in ("text", "latex") else _code(formulas, target),
    )


def _code(formulas: dict[str, sp.Expr], target: str) -> str:
    from symbolic.printing.code import to_code

    lengths = {node.dimension for node in sp.Tuple(*formulas.values()).atoms(SpectralSum)}
    if len(lengths) > 1 or any(length.has(d) and length != d for length in lengths):
        raise InputError(
            "Generated code sums over the whole array of eigenvalues, so d cannot move in it.",
            "Derive the formula at d, and pass it a shorter or longer array.",
        )
    return to_code(formulas, target)


def derive_relation(
    texts: Sequence[str], eliminate: str, setup: Setup, target: str
) -> Iterator[Derivation]:
    study = open_study([*texts, eliminate], setup, place="expression", swept=[eliminate])
    *trees, moving_tree = study.trees
    coordinates = [at_lets(study.context.expression(tree)[0], study) for tree in trees]
    free = {symbol.name: symbol for symbol in sp.Tuple(*coordinates).free_symbols}
    if not isinstance(moving_tree, Name) or moving_tree.name not in free:
        rule = f"The quantities do not depend on a free '{eliminate}'."
        raise InputError(rule, suggest(eliminate, sorted(free)), "eliminate")
    labels = [
        t.name if isinstance(t, Name) and t.name not in free else spare
        for t, spare in zip(trees, ("u_1", "u_2"), strict=True)
    ]
    if labels[0] == labels[1]:
        raise InputError("The two quantities are the same.", "Name two, as in R N.", "relation")
    names = [sp.Symbol(label, real=True) for label in labels]
    relations = _relations(coordinates, free[moving_tree.name], names, study)
    legend = [
        DerivationStep(f"{label} is {to_text(tree)}")
        for label, tree in zip(labels, trees, strict=True)
        if tree != Name(label)
    ]
    yield _written(relations, names, legend, study, target)


def _relations(
    coordinates: Sequence[sp.Expr], moving: sp.Symbol, names: Sequence[sp.Symbol], study: Study
) -> list[Relation]:
    """The relation in each regime, and the special members if the curves are a family in lam."""
    roots = sp.Tuple(*coordinates).atoms(EffectiveRidge)
    if may_have_zeros(study) and any(root.has(moving) for root in roots):
        raise InputError(
            "The regimes of the fixed point are known only for positive eigenvalues.",
            "Leave the spectrum and the target open, or draw the relation with `phicurve curve`.",
        )
    conditions, budget = domain_of(study), Budget.of(_SECONDS)
    found = curves(coordinates, moving, conditions, budget)
    if not found:
        raise InputError("The assumptions leave no regime with a curve.", "Remove one of them.")
    # In one regime the curve may shrink to a point, which has no single equation.
    found = [curve for curve in found if sp.Tuple(*curve.coordinates).has(curve.variable)] or found
    relations = [relation_of(curve, names, budget) for curve in found]
    if is_family(coordinates, moving, lam):
        relations += special_members(
            relations[0], coordinates, moving, lam, conditions, names, budget
        )
    return relations


def _written(
    relations: Sequence[Relation],
    names: Sequence[sp.Symbol],
    legend: Sequence[DerivationStep],
    study: Study,
    target: str,
) -> Derivation:
    """Each relation solved for the first name if its branch is known, and else as a polynomial."""
    solved = [
        r.polynomial if r.branch is None else with_positive_factors(r.branch, Domain.of(r.where))
        for r in relations
    ]
    upright = [
        value if r.branch is not None else _with_fewer_minuses(value, study)
        for r, value in zip(relations, solved, strict=True)
    ]
    subject, shown = names[0], presented(upright, study)
    writer = Writer(study, shown)
    results, formulas = [], {}
    for number, (relation, value, form) in enumerate(
        zip(relations, solved, shown.formulas, strict=True), start=1
    ):
        sides = (form, 0) if relation.branch is None else (subject, form)
        regime = " and ".join(writer.line("", condition).formula for condition in relation.where)
        title = ", ".join(filter(None, (relation.title.rstrip(","), regime and f"for {regime}")))
        results.append(_Result(sp.Eq(*sides, evaluate=False), title, _heading(relation, writer)))
        stem = "relation" if relation.branch is None else subject.name
        formulas[stem if stem not in formulas else f"{stem}_{number}"] = value
    steps = [
        *legend,
        *(_shortened(s, names, study) for relation in relations for s in relation.steps),
    ]
    return _finished(formulas, results, steps, writer, target)


def _with_fewer_minuses(polynomial: sp.Expr, study: Study) -> sp.Expr:
    if polynomial.has(EigenvalueBinder):
        return polynomial
    return min(polynomial, -polynomial, key=lambda p: expression_text(short(p, study)).count("-"))


def _heading(relation: Relation, writer: Writer) -> str:
    conditions = r", \; ".join(map(writer.latex, (*relation.setting, *relation.where)))
    conditions = conditions.replace(r"= \infty", r"\to \infty")
    held = "" if relation.held is None else rf" \text{{ at fixed }} {writer.latex(relation.held)}"
    return conditions and rf"\text{{for }} {conditions}{held}\text{{:}}"


def _shortened(step: DerivationStep, names: Sequence[sp.Symbol], study: Study) -> DerivationStep:
    """The step with a short form for each side that holds the curve's coordinates."""

    def side(part: sp.Expr) -> sp.Expr:
        return short(part, study) if part.has(*names) and not part.has(EigenvalueBinder) else part

    if isinstance(step.result, sp.Eq):
        return DerivationStep(step.text, sp.Eq(*map(side, step.result.args), evaluate=False))
    return step if step.result is None else DerivationStep(step.text, side(step.result))
