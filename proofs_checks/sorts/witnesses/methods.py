"""The search as two methods: a brief one before the provers, and a longer one after them."""

from collections.abc import Iterator

import sympy as sp

from numeric.candidates.layout import Subject
from proofs_checks.kernel.evidence import Evidence, Stuck, Support, Witness, hole_at
from proofs_checks.methods.comparisons.searching import NO_POINT
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import lemma
from proofs_checks.sorts.witnesses.search import InstanceSearch
from proofs_checks.sorts.witnesses.theory import DeclaredTheory
from symbolic.core.budget import Budget
from symbolic.core.errors import contradiction

_FIRST_SECONDS = 0.2
# A proof under assumptions needs one instance that meets them.
_SECONDS_FOR_AN_INSTANCE = 1.5


def _search(inquiry: Inquiry) -> InstanceSearch:
    theory = inquiry.theory
    subject = theory.subject if isinstance(theory, DeclaredTheory) else Subject(inquiry.problem)
    return InstanceSearch(subject, inquiry.budget)


def first_instances(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    search = inquiry.shared(_search)
    search.step()  # The clock starts after what has to be loaded.
    brief, patient = budget.at_most(_FIRST_SECONDS), budget.at_most(_SECONDS_FOR_AN_INSTANCE)
    while not (search.is_finished or (brief if search.passed else patient).spent):
        search.step()
    yield _found(search)


def further_instances(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    search = inquiry.shared(_search)
    if not (search.passed or search.hole) and inquiry.problem.assumptions:
        share = budget.at_most(budget.remaining / 2)
        if lemma(inquiry, sp.false, inquiry.problem.assumptions, share) is not None:
            raise contradiction()
    while not (search.is_finished or budget.spent):
        search.step()
    found = _found(search)
    is_unequal = getattr(inquiry.problem.statement, "operator", None) == "!="
    if isinstance(found, Support) and is_unequal and len(search.signs) > 1:
        found = Stuck(detail="Each side is the larger somewhere, so they may meet.")
    if isinstance(found, Support) and search.has_doubts:
        found = Stuck(detail="It fails at an instance in floats, which could not be made exact.")
    # What another method has said of this layer is worth more than that nothing could be tried.
    if search.screened or not search.stages.obstacle or not isinstance(found, Stuck):
        yield found


def _found(search: InstanceSearch) -> Evidence:
    if search.witness is not None:
        return Witness(search.witness, method="enclosure at a witness")
    if search.hole is not None:
        return hole_at(search.hole, "a part of it, such as an inverse, does not exist")
    if not search.passed:
        obstacle = not search.screened and search.stages.obstacle
        return Stuck(detail=f"No instance could be tried: {obstacle}." if obstacle else NO_POINT)
    sizes = ", ".join(f"{x.name} = {size}" for x, size in search.largest.items())
    points = len(search.passed)
    detail = (
        f"It held at {points} exact instance{'s' * (points > 1)}, and {search.screened:,} more"
        f" in floats gave no witness{f', up to {sizes}' if sizes else ''}."
    )
    return Support(detail=detail, points=points)
