"""Expressions as formulas of the theory, and their digits by two routes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp

from numeric.balls.digits import digits, truth
from numeric.balls.enclosure import Rules
from numeric.balls.errors import Undefined, Unsupported
from numeric.spectra.ridgeless import with_exact_freedom
from numeric.spectra.spectrum import Setting
from numeric.spectra.validation import threshold_error
from proofs_checks.claims.setup import Setup
from proofs_checks.formulas.direct_route import DirectRoute
from proofs_checks.studies.opening import open_study
from proofs_checks.studies.study import Study
from symbolic.core.errors import InputError, located
from symbolic.core.rewriting import rewrite_nodes
from symbolic.extrema.nodes import Extremum
from symbolic.language.tree import Node
from symbolic.matrices.declared import Declared
from symbolic.modelling.model import Measured, Quantity, is_random
from symbolic.printing.from_sympy import expression_text

_BROKEN = "they break"


def open_expressions(
    texts: Sequence[str],
    setup: Setup,
    *,
    swept: Sequence[str] = (),
    any_size: bool = False,
    seed: int = 0,
) -> tuple[list[str], Study]:
    """The study of some expressions; without any, of all the model's quantities."""
    if not texts:
        bare = open_study((), replace(setup, data=None), swept=swept)
        model = bare.require_model()
        unset = {p.symbol for p in model.parameters if p.is_optional} - set(bare.context.fixed)
        texts = [
            name for name, formula in model.quantities.items() if not formula.free_symbols & unset
        ]
    return list(texts), open_study(
        texts, setup, place="expression", swept=swept, any_size=any_size, seed=seed
    )


def in_theory(expression: sp.Expr, study: Study) -> sp.Expr:
    """The expression with formulas for named quantities, and equivalents for random ones."""
    if study.model is None:
        return expression
    expression = study.with_exact_means(expression)
    expression = rewrite_nodes(expression, Measured, lambda node: Quantity(*node.args))
    expression = study.with_entries(study.model.expand(expression))
    if not is_random(expression):
        return expression
    from symbolic.equivalents.equivalent import equivalent

    return equivalent(expression, study.model).guarded


class NoValue(InputError):
    """Arb finds that the expression itself has no value, whatever is assumed."""


@dataclass(frozen=True)
class Formula:
    """An expression ready to evaluate, with each condition on its values and what breaks it."""

    expression: sp.Expr
    conditions: tuple[tuple[sp.Basic, str], ...]
    study: Study
    own_rules: Rules = field(default_factory=dict)

    @staticmethod
    def read(tree: Node, study: Study) -> "Formula":
        expression, obligations = study.context.expression(tree)
        expression = in_theory(expression, study)
        if any(name.is_chance for name in expression.atoms(Declared)):
            from proofs_checks.formulas.laws import without_means

            conditions_of_laws = study.context.conditions()
            expression, obligations = without_means(expression, conditions_of_laws, obligations)
        own_rules: Rules = {}
        if expression.has(Extremum):
            from proofs_checks.formulas.extrema import ready_to_enclose

            expression, obligations, own_rules = ready_to_enclose(expression, obligations, study)
        if (
            unknown := sorted({node.name for node in expression.atoms(Declared)})
            if not own_rules
            else []
        ):
            raise InputError(
                f"This has no single value: it depends on the declared {', '.join(unknown)}.",
                "State a claim about it with `phicurve check`.",
            )
        if expression.has(sp.Limit):
            from proofs_checks.formulas.closed_forms import derive_closed_form

            expression = derive_closed_form(expression, study, guarded=True)[0]
        conditions = [
            (condition, f"{_BROKEN} {expression_text(condition, model=study.model)}")
            for condition in study.context.conditions()
        ]
        conditions += [(o.outright, o.reason) for o in obligations]
        testable = ((in_theory(c, study), why) for c, why in conditions if not is_random(c))
        return Formula(expression, tuple(testable), study, own_rules)

    def digits(self, setting: Setting, count: int, rules: Rules | None = None) -> str:
        point, rules = setting.values, {**(rules or self.study.rules(setting)), **self.own_rules}
        infinite = {symbol: value for symbol, value in point.items() if value is sp.oo}
        try:
            for condition, why in self.conditions:
                known = condition.free_symbols <= set(point)
                if known and truth(condition.xreplace(infinite), point, rules=rules) is False:
                    raise Undefined(why)
            exact = with_exact_freedom(self.expression.xreplace(infinite), point, rules)
            return digits(exact, point, count, rules=rules)
        except Undefined as error:
            kind = InputError if str(error).startswith(_BROKEN) else NoValue
            general = kind(f"There is no value at these values: {error}.", "Change a let.")
            raise threshold_error(self.expression, setting) or general from None
        except Unsupported as error:
            fix = "Try `phicurve derive` for a closed form."
            raise InputError(f"This cannot be evaluated rigorously: {error}.", fix) from None


def certify(
    texts: Sequence[str], setup: Setup, count: int, seed: int
) -> Iterator[tuple[dict[str, str], dict[str, tuple[str, ...]], tuple[str, ...]]]:
    """The task behind `evaluate`: it yields the values, the routes to each, and the notes."""
    asked, study = open_expressions(texts, setup, any_size=True, seed=seed)
    trees = dict(zip(asked, study.trees, strict=True))
    formulas = {text: Formula.read(tree, study) for text, tree in trees.items()}
    notes = (*study.notes, *study.idle_lets())
    setting = study.setting([formula.expression for formula in formulas.values()])
    rules, direct = study.rules(setting), DirectRoute(study, setting, count)
    values, routes = {}, dict[str, tuple[str, ...]]()
    for (text, formula), tree in zip(formulas.items(), trees.values(), strict=True):
        with located(text):
            try:
                values[text] = formula.digits(setting, count, rules)
            except NoValue:
                direct.confirms(tree, formula.expression, None)
                raise
            is_confirmed = direct.confirms(tree, formula.expression, values[text])
            routes[text] = ("mpmath", "arb") if is_confirmed else ("arb",)
    yield values, routes, notes
