"""The symbolic and precision layers for a claim about a model's formulas."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from proofs_checks.engine.layers import scalar_checks
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.kernel.findings import open_obligation, undecided
from proofs_checks.methods.spectra.admissibility import spectrum_gap
from proofs_checks.methods.spectra.proof import METHOD, prove_in_regimes
from proofs_checks.methods.spectra.search import search
from proofs_checks.methods.spectra.settings import SettingSource, is_plain
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.statements import Comparison, Problem
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.matrices.spectral import TargetForm
from symbolic.modelling.parameters import d
from symbolic.modelling.question import Question
from symbolic.spectral.limits.reduction import LimitFree, without_limits
from symbolic.spectral.lowering import (
    everything_in,
    in_formulas,
    in_radicals,
    on_flat_spectrum,
    whole_symbols,
)

_SECONDS_ON_A_FLAT_SPECTRUM = 2.0
_SECONDS_FOR_A_QUICK_PROOF = 0.2
_DECISIVE = (Verdict.PROVED, Verdict.REFUTED)
_BEYOND_METHODS = (
    "This limit is beyond the methods for a general spectrum. Try model isotropic, or a power law"
    " with d = oo."
)


def formula_checks(question: Question, settings: SettingSource, budget: Budget) -> Iterator[Check]:
    problem = in_formulas(question)
    parts = everything_in(problem)
    if not parts.has(EigenvalueBinder, MatrixTrace, OperatorNorm):
        yield from scalar_checks(problem, budget)
        return
    needed = {"spectrum", *(["target"] if parts.has(TargetForm) else [])}
    if settings.spectrum is not None and needed.isdisjoint(settings.open_parts):
        from proofs_checks.methods.power_laws import rates

        if rates.handles(question, settings.spectrum):
            yield from rates.decide(question, settings.spectrum, budget)
            return
    gap = spectrum_gap(parts, settings, budget) if question.model.has_spectrum else None
    # A point found without regard to assumptions on quantities may lie outside the domain.
    if gap is not None and gap.point is not None and all(map(is_plain, problem.assumptions)):
        yield open_obligation(gap)
    for check in _checks(problem, settings, budget):
        if gap is not None and check.verdict is Verdict.PROVED:
            detail = (
                f"It holds where it has a value, but {gap.obligation.reason} was not ruled out."
            )
            yield replace(check, verdict=Verdict.UNDECIDED, detail=detail)
        else:
            yield check


def _checks(problem: Problem, settings: SettingSource, budget: Budget) -> Iterator[Check]:
    """The methods for a general spectrum, and then those for closed forms."""
    if settings.spectrum is not None:
        spectrum = settings.spectrum.at(settings.question.fixed).at(
            whole_symbols(settings.question)
        )
        problem = problem.map(spectrum.simplified)
    explicit = in_radicals(problem)
    share = budget.at_most(budget.remaining / 2) if explicit else budget
    checks = _spectral_checks(problem, settings, share)
    yield from checks
    verdicts = {check.verdict for check in checks}
    if explicit is not None and Verdict.PROVED not in verdicts:
        yield from scalar_checks(explicit, budget)
    elif verdicts.isdisjoint(_DECISIVE):
        yield from _flat_failures(problem, settings, budget)


def _spectral_checks(problem: Problem, settings: SettingSource, budget: Budget) -> list[Check]:
    has_zeros = settings.spectrum is not None and settings.spectrum.may_have_zeros
    try:
        reduced = attempt(
            lambda: without_limits(problem, has_zeros=has_zeros), budget.remaining / 2
        )
    except OutOfReach:
        reduced = None
    if reduced is None:
        return [undecided(Layer.SYMBOLIC, METHOD, _BEYOND_METHODS)]
    proof, precision = _proof_and_search(reduced, settings, budget, has_zeros=has_zeros)
    # A proof on an empty domain proves nothing, so it counts only beside a setting that exists.
    is_alone = proof.verdict is Verdict.PROVED and precision.verdict is Verdict.UNDECIDED
    if is_alone and not _has_flat_setting(problem, settings, budget):
        proof = replace(proof, verdict=Verdict.UNDECIDED, detail=precision.detail, steps=())
    return [
        replace(proof, steps=(*reduced.steps, *proof.steps)),
        replace(precision, steps=reduced.steps),
    ]


def _proof_and_search(
    reduced: LimitFree, settings: SettingSource, budget: Budget, *, has_zeros: bool
) -> tuple[Check, Check]:
    # Witnesses give parameters their values by the model's own symbols.
    plain = {whole: own for own, whole in whole_symbols(settings.question).items()}
    tried = reduced.problem.map(lambda part: part.xreplace(plain))
    guards = [proviso.xreplace(plain) for proviso in reduced.provisos]

    def prove(seconds: float) -> Check:
        share = budget.at_most(seconds)
        return prove_in_regimes(
            reduced.problem, share, provisos=reduced.provisos, has_zeros=has_zeros
        )

    def try_settings(*, brief: bool) -> Check:
        return search(tried, settings, budget, provisos=guards, brief=brief)

    precision = try_settings(brief=True)
    if precision.verdict is Verdict.REFUTED:
        detail = "No proof was sought, as the claim has a witness."
        return undecided(Layer.SYMBOLIC, METHOD, detail), precision
    # Where the settings can be listed, their enclosures usually decide sooner than algebra.
    is_listed = settings.listed(sp.Tuple(everything_in(tried), *guards)) is not None
    proof = prove(_SECONDS_FOR_A_QUICK_PROOF if is_listed else budget.remaining / 2)
    is_proved = proof.verdict is Verdict.PROVED
    if precision.verdict is not Verdict.PROVED and not (is_proved and precision.points):
        precision = try_settings(brief=False)
    if is_listed and not is_proved and precision.verdict not in _DECISIVE:
        proof = prove(budget.remaining / 2)
    return proof, precision


def _has_flat_setting(problem: Problem, settings: SettingSource, budget: Budget) -> bool:
    """Whether a flat spectrum meets the assumptions, as one may where no random setting does."""
    absurd = Problem(
        statement=Comparison(sp.S.Zero, sp.S.One, "=="),
        assumptions=problem.assumptions,
        sizes=problem.sizes,
    )
    return any(check.witness is not None for check in _flat_failures(absurd, settings, budget))


def _flat_failures(problem: Problem, settings: SettingSource, budget: Budget) -> Iterator[Check]:
    """Equal eigenvalues give closed forms, in which ties, slivers and limits can be decided."""
    question = settings.question
    length = question.fixed.get(d, d)
    if len(settings.open_parts) < 2 or d in question.integers:
        return
    eigenvalue, target = sp.symbols("spectrum target", positive=True)
    flat = problem.map(lambda part: on_flat_spectrum(part, eigenvalue, coefficient=target))
    explicit = in_radicals(flat) if length == d or length.is_Integer else None
    if explicit is None:
        return
    unused = {"spectrum": "1", "target": "1"}
    # Assumptions that exclude every flat spectrum contradict nothing.
    with suppress(InputError):
        for check in scalar_checks(explicit, budget.at_most(_SECONDS_ON_A_FLAT_SPECTRUM)):
            if check.verdict is Verdict.REFUTED and check.witness is not None:
                yield replace(check, witness={**unused, **check.witness})
            elif check.undefined_at is not None:
                yield replace(check, undefined_at={**unused, **check.undefined_at})
