"""A claim about means of polynomials in a model's Gaussian design is one about its formulas."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import sympy as sp

from proofs_checks.kernel.evidence import Evidence, Witness, restated
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.spectra.theory import ModelTheory, model_theory
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.matrices.nodes import Mean
from symbolic.modelling.model import is_random
from symbolic.printing.from_sympy import expression_text


def by_isserlis(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    theory = model_theory(inquiry)
    study, written = theory.study, theory.question.problem
    problem = attempt(lambda: written.map(study.with_exact_means), budget.remaining / 2)
    if problem is None or is_random(problem.parts):
        return
    values = {mean: study.with_exact_means(mean) for mean in written.parts.atoms(Mean)}
    text = partial(expression_text, model=study.model)
    facts = tuple(f"{text(mean)} is {text(values[mean])}" for mean in sp.ordered(values))
    step = Step(Rule.ORACLE, None, "; ".join(facts), oracle="Isserlis' theorem")
    for found in inquiry.solve(problem, budget, ModelTheory.of(problem, study)):
        if isinstance(found, Witness):
            inner = found.sample.exactly
            exactly = lambda part, inner=inner: inner(part.xreplace(values))  # noqa: E731
            sample = replace(found.sample, exactly=exactly)
            found = replace(found, sample=sample, hints=(*found.hints, *(f"{f}." for f in facts)))
        yield restated(found, step)
