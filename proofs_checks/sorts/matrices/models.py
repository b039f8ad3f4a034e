"""A model's matrices, as matrices like any others: what holds of all holds on every draw."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.kernel.evidence import Evidence, Proof
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.spectra.settings import is_plain
from proofs_checks.methods.spectra.theory import mild_settings, model_theory
from proofs_checks.sorts.matrices.methods import proof_of
from symbolic.algebra.constraints import conjuncts
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Comparison
from symbolic.matrices.needs import needs_in
from symbolic.matrices.nodes import MatrixTrace, Mean, transpose
from symbolic.matrices.reduction import in_traces
from symbolic.matrix_algebra.normal_form import MatrixAlgebra
from symbolic.modelling.question import Question
from symbolic.spectral.lowering import in_formulas, whole_symbols


def by_matrices(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    step = proof_for_every_draw(model_theory(inquiry).question, budget)
    if step is not None and inquiry.shared(mild_settings):
        yield Proof(step)


def proof_for_every_draw(question: Question, budget: Budget) -> Step | None:
    """That the claim has a value and holds, whatever the draw, the spectrum and the target are."""
    model, sizes = question.model, (p.symbol for p in question.model.parameters if p.is_size)
    is_infinite = any(question.fixed.get(size) is sp.oo for size in sizes)
    if is_infinite or not isinstance(question.problem.statement, Comparison):
        return None
    problem = in_formulas(question)
    assumed = list(filter(is_plain, problem.assumptions))
    if model.target_norm is not None:
        beta = model.matrices["beta"]
        known = relation(MatrixTrace(transpose(beta) * beta, sp.S.One), "==", model.target_norm)
        assumed.append(question.theory(known).xreplace(whole_symbols(question)))
    problem, steps = in_traces(problem), list[Step]()
    if not isinstance(statement := problem.statement, Comparison):
        return None
    wanted = [(o.condition, o.given) for o in (*problem.obligations, *needs_in(problem.parts))]
    for condition, given in dict.fromkeys(wanted):
        for part in conjuncts([condition]):
            if (step := proof_of(part, [*assumed, *given], budget)) is None:
                return None
            steps.append(step)
    algebra = MatrixAlgebra()
    claim = rewrite_nodes(
        relation(statement.left, statement.operator, statement.right),
        Mean,
        lambda mean: Mean(algebra.normal(mean.args[0])),
    )
    step = proof_of(claim, assumed, budget)
    return step and Step(Rule.SPLIT, None, "", (step, *steps))
