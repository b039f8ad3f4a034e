"""The three layers for a claim about a model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import sympy as sp

from numeric.spectra.spectrum import Setting
from proofs_checks.engine.formula_layers import formula_checks
from proofs_checks.engine.layers import guarded, relying
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.kernel.findings import open_obligation, undecided
from proofs_checks.methods.spectra.admissibility import scalar_gap, spectrum_gap
from proofs_checks.methods.spectra.settings import SettingSource, is_plain
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget
from symbolic.core.statements import Comparison, Equivalence
from symbolic.matrices.nodes import MatrixAtom, Mean
from symbolic.modelling.model import Quantity, is_random
from symbolic.modelling.question import Question
from symbolic.spectral.lowering import everything_in

_SIMULATED_SETTINGS = 3
_SHARE_OF_THEORY = 0.5
_SECONDS_FOR_SETTINGS = 2.0
_SECONDS_FOR_LEAST = 0.3


def settings_of(question: Question, study: Study) -> SettingSource:
    return SettingSource(
        question=question,
        spectrum=study.spectrum,
        open_parts=study.open_parts,
        complete=study.complete,
        rules=study.rules,
    )


def model_checks(question: Question, study: Study, budget: Budget) -> Iterator[Check]:
    settings = settings_of(question, study)
    theory = budget.at_most(budget.remaining * _SHARE_OF_THEORY)
    mild = cache(lambda: settings.mild(_SIMULATED_SETTINGS, budget.at_most(_SECONDS_FOR_SETTINGS)))
    parts = everything_in(question.problem)
    settings.refuse_contradiction(theory)
    if is_random(parts):
        yield from guarded(Layer.SYMBOLIC, _undefined_points(settings, theory))
        yield from guarded(Layer.SYMBOLIC, _exact_checks_of_draws(question, mild, theory))
    else:
        checks = guarded(Layer.SYMBOLIC, formula_checks(question, settings, theory))
        yield from relying(checks, question.model.relies_on)
    observed = {quantity.name for quantity in parts.atoms(Quantity)} & set(
        question.model.observables
    )
    if is_random(parts) or (observed and study.experiment is not None and not _may_jump(parts)):
        yield from guarded(Layer.SIMULATION, _simulation_checks(settings, study, mild, budget))


def _may_jump(parts: sp.Basic) -> bool:
    """Whether a quantity decides a step or a case, where a measured value near it says nothing."""
    tests = [case for cases in parts.atoms(sp.Piecewise) for _, case in cases.args]
    return bool(sp.Tuple(*parts.atoms(sp.floor, sp.ceiling, sp.sign), *tests).has(Quantity))


def _undefined_points(settings: SettingSource, budget: Budget) -> Iterator[Check]:
    """A point where a claim about draws has no value, which a few mild settings would miss."""
    if not all(map(is_plain, map(settings.question.theory, settings.question.problem.assumptions))):
        return
    for gap in (scalar_gap(settings, budget), spectrum_gap(sp.Tuple(), settings, budget)):
        if gap is not None and gap.point is not None:
            yield open_obligation(gap)


def _simulation_checks(
    settings: SettingSource, study: Study, mild: Callable[[], list[Setting]], budget: Budget
) -> Iterator[Check]:
    from proofs_checks.methods.simulation.layer import judge

    if not mild():
        detail = "No setting to simulate meets the assumptions. Fix some values with let."
        yield undecided(Layer.SIMULATION, "none", detail)
        return
    question, tried = settings.question, mild()
    statement = question.problem.statement
    if isinstance(statement, Comparison) and statement.has(MatrixAtom) and not statement.has(Mean):
        least = settings.least(budget.at_most(_SECONDS_FOR_LEAST))
        tried = list({str(setting.describe()): setting for setting in (*tried, *least)}.values())
    check = judge(question, study.experiment, tried, budget)
    if check is None:
        return
    if check.verdict is Verdict.REFUTED and isinstance(statement, Equivalence):
        check = replace(check, hints=(*check.hints, *_hints_on_growth(settings)))
    yield check


def _hints_on_growth(settings: SettingSource) -> Iterator[str]:
    """A let or a spectrum describes only the smallest problem, which may not be what was meant."""
    question = settings.question
    growing = [parameter.symbol for parameter in question.model.parameters if parameter.growth]
    held = [question.fixed[symbol] for symbol in growing if symbol in question.fixed]
    others = [value for symbol, value in question.fixed.items() if symbol not in growing]
    followers = sp.Tuple(*others, *(settings.spectrum.symbols if settings.spectrum else ()))
    if any(value not in (0, sp.oo) for value in held) or followers.has(*growing):
        yield (
            f"As the problem grows m-fold, {', '.join(map(str, growing))} are multiplied by m and"
            " each eigenvalue is repeated m times; a let or a spectrum describes only m = 1."
            " Write the formula in those names, not in their values."
        )


def _exact_checks_of_draws(
    question: Question, mild: Callable[[], list[Setting]], budget: Budget
) -> Iterator[Check]:
    if not (question.model.covariances and mild()):
        return
    from proofs_checks.methods.equivalents.layer import check_equivalence, proves_for_every_draw

    statement = question.problem.statement
    if isinstance(statement, Equivalence):
        yield check_equivalence(question, budget, mild())
    elif isinstance(statement, Comparison) and proves_for_every_draw(question):
        yield Check(layer=Layer.SYMBOLIC, verdict=Verdict.PROVED, method="resolvent algebra")
