"""A model as the theory of one relation: its formulas, and the settings in which to try them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from numeric.sampling.points import edge_points
from numeric.spectra.ridgeless import with_exact_freedom
from numeric.spectra.spectrum import Setting
from proofs_checks.kernel.evidence import Sample
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.spectra.admissibility import with_convergence_stated
from proofs_checks.methods.spectra.settings import SettingSource
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.statements import Problem
from symbolic.modelling.model import is_random
from symbolic.modelling.question import Question
from symbolic.spectral.lowering import in_formulas

_SIMULATED_SETTINGS = 3
_SECONDS_FOR_SETTINGS = 2.0


@dataclass(frozen=True)
class ModelTheory:
    question: Question
    study: Study

    @staticmethod
    def of(problem: Problem, study: Study) -> "ModelTheory":
        as_read = ModelTheory(study.context.question(problem), study)
        return ModelTheory(with_convergence_stated(as_read.settings), study)

    @cached_property
    def problem(self) -> Problem:
        if self._is_random:
            return self.question.problem
        explicit = self.question.problem.map(self.study.with_entries)
        return in_formulas(replace(self.question, problem=explicit))

    @property
    def relies_on(self) -> tuple[str, ...]:
        return () if self._is_random else self.question.model.relies_on

    @cached_property
    def _is_random(self) -> bool:
        return is_random(self.question.problem.parts)

    @cached_property
    def settings(self) -> SettingSource:
        study = self.study
        return SettingSource(
            question=self.question,
            spectrum=study.spectrum,
            open_parts=study.open_parts,
            complete=study.complete,
            rules=study.rules,
        )

    def sample(self, setting: Setting) -> Sample:
        rules, spectrum = self.study.rules(setting), setting.spectrum

        def exactly(part: sp.Basic) -> sp.Basic:
            part = spectrum.at(setting.values).with_entries(part) if spectrum else part
            return with_exact_freedom(part, setting.values, rules)

        return Sample(
            setting.values,
            texts=setting.texts,
            rules=rules,
            objects={"spectrum": spectrum, "matrices": setting.matrices},
            exactly=exactly,
        )

    def edges(self, budget: Budget) -> Iterator[Sample]:
        if self._is_random:
            return
        if self.problem.parts.has(EigenvalueBinder):
            yield from map(self.sample, self.settings.least(budget))
        else:
            yield from map(Sample, edge_points(self.problem, budget))


def model_theory(inquiry: Inquiry) -> ModelTheory:
    if not isinstance(inquiry.theory, ModelTheory):
        raise TypeError("This method is for a claim about a model.")
    return inquiry.theory


def mild_settings(inquiry: Inquiry) -> list[Setting]:
    """Settings to simulate. Methods get them by `inquiry.shared`."""
    share = inquiry.budget.at_most(_SECONDS_FOR_SETTINGS)
    return model_theory(inquiry).settings.mild(_SIMULATED_SETTINGS, share)
