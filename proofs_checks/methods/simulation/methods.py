"""The simulation layer's method: choose the settings, and judge the claim in them."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from proofs_checks.kernel.evidence import Evidence, Exclusion
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.spectra.settings import SettingSource
from proofs_checks.methods.spectra.theory import mild_settings, model_theory
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Comparison, Equivalence
from symbolic.matrices.nodes import MatrixAtom, Mean
from symbolic.modelling.model import Quantity, is_random

_SECONDS_FOR_LEAST = 0.3


def by_simulation(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    theory = model_theory(inquiry)
    question, experiment = theory.question, theory.study.experiment
    parts, statement = question.problem.parts, question.problem.statement
    is_observed = any(q.name in question.model.observables for q in parts.atoms(Quantity))
    if not (is_random(parts) or (is_observed and experiment and not _may_jump(parts))):
        return
    from proofs_checks.methods.simulation.judging import judge  # loads SciPy

    if not (tried := inquiry.shared(mild_settings)):
        raise OutOfReach("No setting to simulate meets the assumptions. Fix some values with let.")
    if isinstance(statement, Comparison) and statement.has(MatrixAtom) and not statement.has(Mean):
        least = theory.settings.least(budget.at_most(_SECONDS_FOR_LEAST))
        tried = list({str(setting.describe()): setting for setting in (*tried, *least)}.values())
    found = judge(question, experiment, tried, budget)
    if isinstance(found, Exclusion) and isinstance(statement, Equivalence):
        found = replace(found, hints=(*found.hints, *_hints_on_growth(theory.settings)))
    if found is not None:
        yield found


def _may_jump(parts: sp.Basic) -> bool:
    """Whether a quantity decides a step or a case, where a measured value near it says nothing."""
    tests = [case for cases in parts.atoms(sp.Piecewise) for _, case in cases.args]
    return bool(sp.Tuple(*parts.atoms(sp.floor, sp.ceiling, sp.sign), *tests).has(Quantity))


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
