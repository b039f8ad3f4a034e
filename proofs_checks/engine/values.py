"""Expressions as formulas of the theory, and their certified digits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import sympy as sp

from numeric.precision.digits import digits, truth
from numeric.precision.errors import Undefined, Unsupported
from numeric.spectra.ridgeless import with_exact_freedom
from numeric.spectra.spectrum import Setting
from numeric.spectra.validation import threshold_error
from proofs_checks.claims.setup import Setup
from proofs_checks.engine.study import Study, open_study
from symbolic.errors import InputError
from symbolic.language.meaning_matrices import is_random
from symbolic.matrices.spectral import rewrite_nodes
from symbolic.models.model import Measured, Quantity
from symbolic.printing.from_sympy import expression_text
from symbolic.statements import Obligation


def open_expressions(
    texts: Sequence[str], setup: Setup, *, seed: int = 0
) -> tuple[list[str], Study]:
    """The study of some expressions; without any, of all the model's quantities."""
    if not texts:
        texts = list(open_study((), replace(setup, data=None)).require_model().quantities)
    study = open_study(texts, setup, place="expression", seed=seed)
    return list(texts), study


def in_theory(expression: sp.Expr, study: Study) -> sp.Expr:
    """The expression with formulas for named quantities, and equivalents for random ones."""
    if study.model is None:
        return expression
    expression = rewrite_nodes(expression, Measured, lambda node: Quantity(*node.args))
    expression = study.model.expand(expression)
    if not is_random(expression):
        return expression
    from symbolic.equivalents.equivalent import equivalent

    return equivalent(expression, study.model).guarded


def certify(
    texts: Sequence[str], setup: Setup, count: int, seed: int
) -> Iterator[tuple[dict[str, str], tuple[str, ...]]]:
    """The task behind `evaluate`: it yields the values and the notes."""
    texts, study = open_expressions(texts, setup, seed=seed)
    read = [study.context.expression(tree) for tree in study.trees]
    formulas = [_limits_taken(in_theory(expression, study), study) for expression, _ in read]
    setting = study.setting(formulas)
    for condition in study.context.conditions():
        if _fails(condition, study, setting):
            raise InputError(
                f"The values break the condition {expression_text(condition)}.", "Change a let."
            )
    rules = study.rules(setting)
    values = {}
    for text, formula, (_, obligations) in zip(texts, formulas, read, strict=True):
        with _explained(text, formula, setting):
            _require_defined(obligations, study, setting)
            exact = with_exact_freedom(_at_infinities(formula, setting), setting.values, rules)
            values[text] = digits(exact, setting.values, count, rules=rules)
    yield values, study.notes


def _limits_taken(formula: sp.Expr, study: Study) -> sp.Expr:
    if not formula.has(sp.Limit):
        return formula
    from proofs_checks.engine.closed_forms import derive_closed_form

    return derive_closed_form(formula, study, guarded=True)[0]


def _at_infinities(formula: sp.Basic, setting: Setting) -> sp.Basic:
    return formula.xreplace({s: value for s, value in setting.values.items() if value is sp.oo})


def _fails(condition: sp.Basic, study: Study, setting: Setting) -> bool:
    condition = _at_infinities(in_theory(condition, study), setting)
    if not condition.free_symbols <= set(setting.values):
        return False
    return truth(condition, setting.values, rules=study.rules(setting)) is False


def _require_defined(obligations: Sequence[Obligation], study: Study, setting: Setting) -> None:
    for obligation in obligations:
        unless = sp.Or(*(~given for given in obligation.given), obligation.condition)
        if not (obligation.bound or obligation.near) and _fails(unless, study, setting):
            raise Undefined(obligation.reason)


@contextmanager
def _explained(text: str, formula: sp.Expr, setting: Setting) -> Iterator[None]:
    try:
        yield
    except Undefined as error:
        general = InputError(f"This has no value here: {error}.", "Change the values.")
        raise (threshold_error(formula, setting) or general).inside(text) from None
    except Unsupported as error:
        fix = "Try `phicurve derive` for a closed form."
        raise InputError(f"This cannot be evaluated rigorously: {error}.", fix, text) from None
    except InputError as error:
        raise error.inside(text) from None
