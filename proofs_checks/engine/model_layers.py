"""The three layers for a claim about a model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import sympy as sp

from numeric.models.proof import METHOD, prove_in_regimes
from numeric.models.search import search
from numeric.models.settings import Settings
from numeric.proving.findings import undecided
from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.engine.layers import guarded, relying, scalar_checks
from proofs_checks.engine.study import Study
from symbolic.budget import Budget
from symbolic.evidence import Check, Layer, Verdict
from symbolic.language.meaning_matrices import is_random
from symbolic.matrices.nodes import EigenvalueBinder, MatrixTrace, OperatorNorm
from symbolic.matrices.spectral import TargetForm
from symbolic.models.limits import NoReduction, without_limits
from symbolic.models.lowering import everything_in, in_formulas, in_radicals, on_flat_spectrum
from symbolic.models.model import Quantity
from symbolic.models.question import Question
from symbolic.statements import Comparison, Equivalence, Problem

_SIMULATED_SETTINGS = 3
_SHARE_OF_THEORY = 0.5
_SECONDS_FOR_SETTINGS = 2.0


def model_checks(question: Question, study: Study, budget: Budget) -> Iterator[Check]:
    settings = Settings(
        question=question,
        spectrum=study.spectrum,
        open_parts=study.open_parts,
        complete=study.complete,
        rules=study.rules,
    )
    theory = budget.at_most(budget.remaining * _SHARE_OF_THEORY)
    mild = cache(lambda: settings.mild(_SIMULATED_SETTINGS, budget.at_most(_SECONDS_FOR_SETTINGS)))
    parts = everything_in(question.problem)
    if is_random(parts):
        yield from guarded(Layer.SYMBOLIC, _exact_checks_of_draws(question, mild, theory))
    else:
        checks = guarded(Layer.SYMBOLIC, _formula_checks(question, settings, theory))
        yield from relying(checks, question.model.relies_on)
    observed = {quantity.name for quantity in parts.atoms(Quantity)} & set(
        question.model.observables
    )
    if is_random(parts) or (observed and study.experiment is not None):
        yield from guarded(Layer.SIMULATION, _simulation_checks(question, study, mild, budget))


def _simulation_checks(
    question: Question, study: Study, mild: Callable[[], list[Setting]], budget: Budget
) -> Iterator[Check]:
    from numeric.simulation.layer import judge

    if not mild():
        detail = "No setting to simulate meets the assumptions. Fix some values with let."
        yield undecided(Layer.SIMULATION, "none", detail)
    elif (check := judge(question, study.experiment, mild(), budget)) is not None:
        yield check


def _exact_checks_of_draws(
    question: Question, mild: Callable[[], list[Setting]], budget: Budget
) -> Iterator[Check]:
    if not (question.model.covariances and mild()):
        return
    from proofs_checks.equivalents.layer import check_equivalence, proves_for_every_draw

    statement = question.problem.statement
    if isinstance(statement, Equivalence):
        yield check_equivalence(question, budget, mild())
    elif isinstance(statement, Comparison) and proves_for_every_draw(question):
        yield Check(layer=Layer.SYMBOLIC, verdict=Verdict.PROVED, method="resolvent algebra")


def _formula_checks(question: Question, settings: Settings, budget: Budget) -> Iterator[Check]:
    problem = in_formulas(question)
    if not everything_in(problem).has(EigenvalueBinder, MatrixTrace, OperatorNorm):
        yield from scalar_checks(problem, budget)
        return
    needed = {"spectrum", *(["target"] if everything_in(problem).has(TargetForm) else [])}
    if settings.spectrum is not None and needed.isdisjoint(settings.open_parts):
        from numeric.scaling import rates

        if rates.handles(question, settings.spectrum):
            yield from rates.decide(question, settings.spectrum, budget)
            return
    eigenvalue = settings.spectrum.eigenvalues if settings.spectrum else None
    if isinstance(eigenvalue, sp.Expr) and eigenvalue.is_number and eigenvalue.is_positive:
        problem = problem.map(lambda part: on_flat_spectrum(part, eigenvalue))
    explicit = in_radicals(problem)
    checks = list(
        _spectral_checks(
            problem, settings, budget.at_most(budget.remaining / (2 if explicit else 1))
        )
    )
    yield from checks
    if explicit is not None and all(check.verdict is not Verdict.PROVED for check in checks):
        yield from scalar_checks(explicit, budget)


def _spectral_checks(problem: Problem, settings: Settings, budget: Budget) -> Iterator[Check]:
    has_zeros = _may_have_zeros(settings.spectrum)
    try:
        reduced = without_limits(problem, has_zeros=has_zeros)
    except NoReduction:
        detail = (
            "This limit is beyond the methods for a general spectrum. Try model isotropic, or a"
            " power law with d = oo."
        )
        yield undecided(Layer.SYMBOLIC, METHOD, detail)
        return
    problem, provisos = reduced.problem, reduced.provisos
    # Witnesses give parameters their values by the model's own symbols.
    plain = {sp.Symbol(s.name, positive=True, integer=True): s for s in settings.question.integers}
    tried = problem.map(lambda part: part.xreplace(plain))
    guards = [proviso.xreplace(plain) for proviso in provisos]
    precision = search(tried, settings, budget, provisos=guards, brief=True)
    if precision.verdict is Verdict.REFUTED:
        proof = undecided(
            Layer.SYMBOLIC, METHOD, "No proof was sought, as the claim has a witness."
        )
    else:
        share = budget.at_most(budget.remaining / 2)
        proof = prove_in_regimes(problem, share, provisos=provisos, has_zeros=has_zeros)
        if proof.verdict is not Verdict.PROVED or not precision.points:
            precision = search(tried, settings, budget, provisos=guards)
    # A proof on an empty domain proves nothing, so it counts only beside a setting that was tried.
    if proof.verdict is Verdict.PROVED and precision.verdict is Verdict.UNDECIDED:
        proof = replace(proof, verdict=Verdict.UNDECIDED, detail=precision.detail, steps=())
    yield replace(proof, steps=(*reduced.steps, *proof.steps))
    yield replace(precision, steps=reduced.steps)


def _may_have_zeros(spectrum: Spectrum | None) -> bool:
    """Whether an eigenvalue, or the whole target, may be 0."""
    if spectrum is None:
        return False
    eigenvalues, target = spectrum.eigenvalues, spectrum.target
    positive = (
        eigenvalues.min() > 0 if isinstance(eigenvalues, np.ndarray) else eigenvalues.is_positive
    )
    nonzero = target[0] != 0 if isinstance(target, np.ndarray) else target.is_nonzero
    return not (positive and nonzero)
