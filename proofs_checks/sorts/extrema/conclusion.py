"""From a proof of the statement to a proof of the claim, whose obligations may hold extrema."""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from proofs_checks.kernel.evidence import Evidence, left_open
from proofs_checks.sorts.extrema.bounds import prove
from proofs_checks.sorts.extrema.premises import Premises, quiet
from proofs_checks.sorts.lemmas import completed
from symbolic.core.errors import InputError
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, OpenObligation, Problem
from symbolic.matrices.declared import Declared

_SECONDS_FOR_AN_INSTANCE = 1.5


def defined(problem: Problem, premises: Premises) -> Step | Evidence:
    proofs = []
    for needed in problem.obligations:
        if (proof := quiet(prove(needed.condition, premises.where(*needed.given)))) is None:
            return left_open(OpenObligation(needed))
        proofs.append(proof)
    return Step(Rule.SPLIT, None, "", tuple(proofs))


def concluded(problem: Problem, step: Step, premises: Premises) -> Evidence:
    if not isinstance(has_value := defined(problem, premises), Step):
        return has_value
    inquiry, found = premises.inquiry, list[Evidence]()
    domain = replace(problem, statement=Comparison(sp.S.Zero, sp.S.Zero, "=="), obligations=())
    # The search for an instance of the assumptions cannot evaluate the statement itself.
    if domain.parts.atoms(Declared) and not problem.is_lemma:
        with suppress(InputError):
            found += inquiry.solve(domain, inquiry.budget.at_most(_SECONDS_FOR_AN_INSTANCE))
    rest = replace(inquiry, problem=domain, found=found)
    return completed(rest, Step(Rule.SPLIT, None, "", (step, has_value)))
