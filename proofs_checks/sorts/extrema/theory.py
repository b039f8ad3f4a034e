"""Extrema and hidden constants of a model's quantities, as a problem about their formulas."""

from collections.abc import Iterable
from dataclasses import dataclass

from proofs_checks.kernel.evidence import Sample
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget
from symbolic.core.statements import Problem
from symbolic.spectral.lowering import in_formulas


@dataclass(frozen=True)
class InFormulas:
    problem: Problem
    relies_on: tuple[str, ...]

    @staticmethod
    def of(problem: Problem, study: Study) -> "InFormulas":
        question = study.context.question(problem)
        return InFormulas(in_formulas(question), question.model.relies_on)

    def edges(self, budget: Budget) -> Iterable[Sample]:
        return ()


def stated(inquiry: Inquiry) -> Problem:
    return inquiry.theory.problem if inquiry.theory else inquiry.problem
