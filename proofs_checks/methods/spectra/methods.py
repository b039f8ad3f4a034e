"""The methods for a claim about a model's formulas."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import sympy as sp

from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.kernel.evidence import (
    Evidence,
    Hole,
    Proof,
    Stuck,
    Support,
    Witness,
    left_open,
    restated,
)
from proofs_checks.kernel.written import sides_at
from proofs_checks.methods.inquiry import Inquiry, Restated
from proofs_checks.methods.spectra.admissibility import scalar_gap, spectrum_gap
from proofs_checks.methods.spectra.proof import prove_in_regimes
from proofs_checks.methods.spectra.search import search
from proofs_checks.methods.spectra.settings import is_plain
from proofs_checks.methods.spectra.theory import model_theory
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Problem
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.modelling.parameters import d
from symbolic.printing.from_sympy import expression_text
from symbolic.spectral.limits.reduction import LimitFree, without_limits
from symbolic.spectral.lowering import in_radicals, on_flat_spectrum, whole_symbols

_SECONDS_FOR_A_QUICK_PROOF = 0.2
_SECONDS_FOR_A_FLAT_SETTING = 2.0
_BEYOND_METHODS = (
    "This limit is beyond the methods for a general spectrum. Try model isotropic, or a power law"
    " with d = oo."
)
_IN_CLOSED_FORM = Step(Rule.SUBSTITUTE, None)


class _Work:
    """`gap` is a doubt that the spectrum is admissible, which no proof survives."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.theory = inquiry, model_theory(inquiry)
        self.settings, question = self.theory.settings, self.theory.question
        self.problem, spectrum = self.theory.problem, self.settings.spectrum
        self.gap = None
        if question.model.has_spectrum:
            self.gap = spectrum_gap(self.problem.parts, self.settings, inquiry.budget)
        if spectrum is not None:
            fixed = spectrum.at(question.fixed).at(whole_symbols(question))
            self.problem = self.problem.map(fixed.simplified)
        self.has_zeros = spectrum is not None and spectrum.may_have_zeros
        self.searched: Evidence | None = None
        self.is_searched_in_full = False

    @cached_property
    def limit_free(self) -> LimitFree | None:
        seconds = self.inquiry.budget.remaining / 4
        with suppress(OutOfReach):
            return attempt(lambda: without_limits(self.problem, has_zeros=self.has_zeros), seconds)
        return None

    def in_own_symbols(self, reduced: LimitFree) -> tuple[Problem, list[sp.Basic]]:
        """Settings give parameters their values by the model's own symbols."""
        own = {whole: plain for plain, whole in whole_symbols(self.theory.question).items()}
        guards = [proviso.xreplace(own) for proviso in reduced.provisos]
        return reduced.problem.map(lambda part: part.xreplace(own)), guards

    @cached_property
    def is_listed(self) -> bool:
        """Where the settings can be listed, their enclosures usually decide sooner than algebra."""
        if self.limit_free is None:
            return False
        tried, guards = self.in_own_symbols(self.limit_free)
        return self.settings.listed(sp.Tuple(tried.parts, *guards)) is not None

    def search(self, budget: Budget, *, brief: bool) -> Iterator[Evidence]:
        if (reduced := self.limit_free) is not None and not self.is_searched_in_full:
            tried, guards = self.in_own_symbols(reduced)
            found = search(tried, self.theory, budget, provisos=guards, brief=brief)
            self.searched, self.is_searched_in_full = found, not brief
            yield self.guarded(_after(found, reduced, self.theory.problem))

    def prove(self, budget: Budget) -> Iterator[Evidence]:
        if (reduced := self.limit_free) is None:
            raise OutOfReach(_BEYOND_METHODS)
        step = prove_in_regimes(
            reduced.problem, budget, provisos=reduced.provisos, has_zeros=self.has_zeros
        )
        if step is None:
            raise OutOfReach(
                "No proof was found from the fixed-point equation and the signs of the sums."
            )
        # A proof on an empty domain proves nothing, so it counts only beside a setting that exists.
        if not isinstance(self.searched, Support):
            yield from self.search(self.inquiry.budget, brief=not budget.searching)
        if isinstance(self.searched, Stuck) and not self._has_flat_setting():
            raise OutOfReach(self.searched.detail)
        yield self.guarded(_after(Proof(step), reduced, self.theory.problem))

    def guarded(self, evidence: Evidence) -> Evidence:
        if self.gap is None or not isinstance(evidence, Proof):
            return evidence
        reason = self.gap.obligation.reason
        detail = f"It holds where it has a value, but {reason} was not ruled out."
        return Stuck(layer=evidence.layer, method=evidence.method, detail=detail)

    def _has_flat_setting(self) -> bool:
        """Whether a flat spectrum meets the assumptions, as one may where no other does."""
        absurd = replace(
            self.problem, statement=Comparison(sp.S.Zero, sp.S.One, "=="), obligations=()
        )
        share = self.inquiry.budget.at_most(_SECONDS_FOR_A_FLAT_SETTING)
        return any(isinstance(found, Witness) for found in self.flat_failures(absurd, share))

    def flat_failures(self, problem: Problem, budget: Budget) -> Iterator[Evidence]:
        """Equal eigenvalues give closed forms, in which ties, slivers and limits can be decided."""
        question = self.theory.question
        length = question.fixed.get(d, d)
        if len(self.settings.open_parts) < 2 or d in question.integers:
            return
        eigenvalue, target = sp.symbols("spectrum target", positive=True)
        flat = problem.map(lambda part: on_flat_spectrum(part, eigenvalue, coefficient=target))
        explicit = in_radicals(flat) if length == d or length.is_Integer else None
        # Assumptions that exclude every flat spectrum contradict nothing.
        with suppress(InputError):
            for found in self.inquiry.solve(explicit, budget) if explicit else ():
                if isinstance(found, Hole):
                    yield replace(found, place={"spectrum": "1", "target": "1", **found.place})
                elif isinstance(found, Witness):
                    point = dict(found.sample.point)
                    values = [point.pop(part, sp.S.One) for part in (eigenvalue, target)]
                    label = ", target ".join(map(expression_text, values))
                    spectrum = Spectrum(eigenvalues=values[0], target=values[1], label=label)
                    sample = self.theory.sample(Setting(values=point, spectrum=spectrum))
                    yield restated(replace(found, sample=sample), _IN_CLOSED_FORM)

    def from_closed_form(self, evidence: Evidence) -> Evidence:
        if isinstance(evidence, Witness):
            setting = Setting(values=evidence.sample.point, spectrum=self.settings.spectrum)
            sample = replace(self.theory.sample(setting), texts={})
            evidence = replace(evidence, sample=sample)
        return self.guarded(restated(evidence, _IN_CLOSED_FORM))


def _after(evidence: Evidence, reduced: LimitFree, original: Problem) -> Evidence:
    """Evidence about the problem without limits, as evidence about the `original`."""
    if isinstance(original.statement, Comparison) and not original.statement.has(sp.Limit):
        return evidence
    how = " ".join(reduced.steps)
    oracle = "that the fixed point is unique on its branch, and continuous in lam, n and 1/p"
    if isinstance(evidence, Witness):
        evidence = replace(evidence, sides=sides_at(reduced.problem.statement, evidence.sample))
    return restated(evidence, Step(Rule.ORACLE, None, how, oracle=oracle))


def without_a_spectrum(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence | Restated]:
    theory = model_theory(inquiry)
    theory.settings.refuse_contradiction(budget)
    if not _has_spectrum(theory.problem):
        yield Restated(theory.problem)


def _has_spectrum(problem: Problem) -> bool:
    return bool(problem.parts.has(EigenvalueBinder, MatrixTrace, OperatorNorm))


def first_settings(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    # A point found without regard to assumptions on quantities may lie outside the domain.
    if work.gap and work.gap.point is not None and all(map(is_plain, work.problem.assumptions)):
        yield left_open(work.gap)
    yield from work.search(budget, brief=True)


def further_settings(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    return inquiry.shared(_Work).search(budget, brief=False)


def by_algebra(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    return work.prove(budget.at_most(_SECONDS_FOR_A_QUICK_PROOF) if work.is_listed else budget)


def by_algebra_at_length(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    return work.prove(budget) if work.is_listed else iter(())


def in_closed_form(inquiry: Inquiry, budget: Budget) -> Iterator[Restated]:
    """In radicals, the provers of real numbers apply, and a witness may be exact."""
    if _has_spectrum(model_theory(inquiry).problem) and not isinstance(inquiry.best, Proof):
        work = inquiry.shared(_Work)
        if (explicit := in_radicals(work.problem)) is not None:
            yield Restated(explicit, work.from_closed_form)


def on_equal_eigenvalues(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    return work.flat_failures(work.problem, budget)


def undefined_points(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    """A point where a claim about draws has no value, which a few mild settings would miss."""
    theory = model_theory(inquiry)
    settings, question = theory.settings, theory.question
    settings.refuse_contradiction(budget)
    if all(map(is_plain, map(question.theory, question.problem.assumptions))):
        for gap in (scalar_gap(settings, budget), spectrum_gap(sp.Tuple(), settings, budget)):
            if gap is not None and gap.point is not None:
                yield left_open(gap)
