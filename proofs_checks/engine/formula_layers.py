"""The symbolic and precision layers for a claim about a model's formulas."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import sympy as sp

from numeric.models.proof import METHOD, prove_in_regimes
from numeric.models.search import search
from numeric.models.settings import Settings
from numeric.proving.findings import undecided
from numeric.spectra.spectrum import Spectrum
from proofs_checks.engine.layers import scalar_checks
from symbolic.budget import Budget
from symbolic.errors import InputError
from symbolic.evidence import Check, Layer, Verdict
from symbolic.matrices.nodes import EigenvalueBinder, MatrixTrace, OperatorNorm
from symbolic.matrices.spectral import TargetForm
from symbolic.models.limits import NoReduction, without_limits
from symbolic.models.lowering import everything_in, in_formulas, in_radicals, on_flat_spectrum
from symbolic.models.parameters import d
from symbolic.models.question import Question
from symbolic.statements import Problem

_SECONDS_ON_A_FLAT_SPECTRUM = 2.0


def formula_checks(question: Question, settings: Settings, budget: Budget) -> Iterator[Check]:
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
    elif len(settings.open_parts) == 2 and {Verdict.PROVED, Verdict.REFUTED}.isdisjoint(
        check.verdict for check in checks
    ):
        yield from _flat_refutations(problem, question, budget.at_most(_SECONDS_ON_A_FLAT_SPECTRUM))


def _flat_refutations(problem: Problem, question: Question, budget: Budget) -> Iterator[Check]:
    """Equal eigenvalues give closed forms, in which ties, slivers and limits can be decided."""
    length = question.fixed.get(d, d)
    eigenvalue, target = sp.symbols("spectrum target", positive=True)
    flat = problem.map(lambda part: on_flat_spectrum(part, eigenvalue, length * target**2))
    explicit = in_radicals(flat)
    if explicit is None or not (length == d or length.is_Integer) or d in question.integers:
        return
    if everything_in(explicit).has(MatrixTrace, OperatorNorm):
        return
    # Assumptions that exclude every flat spectrum contradict nothing.
    with suppress(InputError):
        for check in scalar_checks(explicit, budget):
            if check.verdict is Verdict.REFUTED and check.witness is not None:
                witness = {"spectrum": "1", "target": "1", **check.witness}
                yield replace(check, witness=witness)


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
