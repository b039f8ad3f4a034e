"""The work behind `derive`: closed forms and relations, with their steps, ready to print."""

from collections.abc import Iterator, Sequence

import sympy as sp

from proofs_checks.claims.setup import Setup
from proofs_checks.formulas.closed_forms import (
    at_lets,
    derive_closed_form,
    domain_of,
    may_have_zeros,
)
from proofs_checks.formulas.derivation import Derivation, Line
from proofs_checks.formulas.values import open_expressions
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
from symbolic.matrices.nodes import MatrixAtom
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum
from symbolic.meaning.reader import Reader
from symbolic.modelling.model import DerivationStep
from symbolic.modelling.parameters import d, lam
from symbolic.printing.from_sympy import to_tree
from symbolic.printing.text import to_text
from symbolic.spectral.lowering import closed_form
from symbolic.spectral.signs import with_positive_factors

_SECONDS = 60.0


class _Writer:
    """Writes expressions in a model's own notation."""

    def __init__(self, study: Study) -> None:
        self.study, self.model = study, study.model

    def line(self, text: str, result: sp.Basic | None) -> Line:
        if result is None:
            return Line(text=text)
        names = {}
        if self.model and result.has(EigenvalueBinder):
            from symbolic.equivalents.naming import named

            roots = named(sp.Add(*result.atoms(EffectiveRidge)), self.model).names
            names = {node: name for node, name in roots.items() if isinstance(node, EffectiveRidge)}
        tree = to_tree(result, model=self.model, named=names, **self.study.matrix_names)
        return Line(text=text, formula=to_text(tree), latex=self.study.latex(tree))

    def lines(self, steps: Sequence[DerivationStep]) -> tuple[Line, ...]:
        return tuple(self.line(step.text, step.result) for step in dict.fromkeys(steps))

    def with_names(self, formulas: Sequence[sp.Expr]) -> tuple[list[sp.Expr], tuple[Line, ...]]:
        """The formulas in short names for their fixed points and traces, and what those mean."""
        if self.model is None or not sp.Tuple(*formulas).has(EigenvalueBinder, MatrixAtom):
            return list(formulas), ()
        from symbolic.equivalents.naming import named

        paper = named(sp.Tuple(*formulas), self.model)
        radicals = [
            sp.Eq(sp.Symbol(name), closed_form(node), evaluate=False)
            for node, name in paper.names.items()
            if isinstance(node, EffectiveRidge) and not closed_form(node).has(EigenvalueBinder)
        ]
        return list(paper.expression), tuple(
            self.line("", e) for e in (*paper.equations, *radicals)
        )


def derive_expressions(texts: Sequence[str], setup: Setup, target: str) -> Iterator[Derivation]:
    texts, study = open_expressions(texts, setup)
    writer = _Writer(study)
    formulas: dict[str, sp.Expr] = {}
    steps: list[DerivationStep] = []
    for number, tree in enumerate(study.trees, start=1):
        name = tree.name if isinstance(tree, Name) else "f" if len(texts) == 1 else f"f{number}"
        formulas[name], own = _derived(tree, study)
        steps += [
            *([] if isinstance(tree, Name) else [DerivationStep(f"{name} is {to_text(tree)}")]),
            *own,
        ]
    short, where = writer.with_names(list(formulas.values()))
    results = tuple(
        writer.line("", sp.Eq(sp.Symbol(name), formula, evaluate=False))
        for name, formula in zip(formulas, short, strict=True)
    )
    yield _finished(formulas, results, where, writer.lines(steps), target)


def _derived(tree: Node, study: Study) -> tuple[sp.Expr, list[DerivationStep]]:
    reader = Reader(study.context.scope)
    expression = reader.value(tree).expression
    if not any(name.is_chance for name in expression.atoms(Declared)):
        return derive_closed_form(study.context.expression(tree)[0], study)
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
    results: tuple[Line, ...],
    where: tuple[Line, ...],
    steps: tuple[Line, ...],
    target: str,
) -> Derivation:
    code = None if target in ("text", "latex") else _code(formulas, target)
    return Derivation(
        expressions=formulas, results=results, where=where, steps=steps, format=target, code=code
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
    yield _written(relations, names[0], legend, _Writer(study), target)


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
    subject: sp.Symbol,
    legend: Sequence[DerivationStep],
    writer: _Writer,
    target: str,
) -> Derivation:
    """Each relation solved for `subject` if its branch is known, and else as a polynomial."""
    solved = [
        r.polynomial if r.branch is None else with_positive_factors(r.branch, Domain.of(r.where))
        for r in relations
    ]
    short, where = writer.with_names(solved)
    results, formulas = [], {}
    for number, (relation, value, form) in enumerate(
        zip(relations, solved, short, strict=True), start=1
    ):
        sides = (form, 0) if relation.branch is None else (subject, form)
        regime = " and ".join(writer.line("", condition).formula for condition in relation.where)
        title = ", ".join(filter(None, (relation.title.rstrip(","), regime and f"for {regime}")))
        results.append(writer.line(title, sp.Eq(*sides, evaluate=False)))
        stem = "relation" if relation.branch is None else subject.name
        formulas[stem if stem not in formulas else f"{stem}_{number}"] = value
    steps = writer.lines([*legend, *(step for relation in relations for step in relation.steps)])
    return _finished(formulas, tuple(results), where, steps, target)
