"""The methods for a comparison of real numbers. Search and prover each go on where they stopped."""

from collections.abc import Callable, Iterator

import sympy as sp

from numeric.sampling.search import Search
from numeric.sampling.trial import Truth
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Evidence, Proof, Sample, Stuck, Witness, left_open
from proofs_checks.methods.comparisons.far_out import fails_far_out
from proofs_checks.methods.comparisons.goals import Goal
from proofs_checks.methods.comparisons.obligations import first_gap
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.comparisons.searching import NO_POINT, searched
from proofs_checks.methods.inquiry import Inquiry
from symbolic.algebra.constraints import NONZERO, Constraint
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import contradiction
from symbolic.core.proofs import Step
from symbolic.core.statements import OpenObligation

_FIRST_POINTS, _FURTHER_POINTS = 24, 150
_DESCENTS = 4
_WHOLE_POINTS_A_SECOND = 1000
_LIMIT_SECONDS = 0.5


class _Work:
    """`proof` shows that the comparison holds wherever it is defined."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.problem, self.budget = inquiry.problem, inquiry.budget
        self.search, self.prover = Search(self.problem, self.budget), Prover()
        self.goal = Goal(Constraint.of(self.search.comparison), self.search.region.domain)
        self.proof: Step | None = None

    def refuse_contradiction(self, prove: Callable[[Goal, Budget], Step | None]) -> None:
        if self.search.inside is None:
            absurd = Goal(Constraint(sp.S.Zero, NONZERO), self.goal.domain)
            if prove(absurd, self.budget.at_most(self.budget.remaining / 6)) is not None:
                raise contradiction()
            self.follow_leads()

    def follow_leads(self) -> None:
        while self.prover.leads:
            self.search.follow(self.prover.leads.pop())

    def gap(self) -> OpenObligation | None:
        obligations, sizes = self.problem.obligations, self.problem.sizes
        return first_gap(obligations, self.goal.domain, self.prover, self.budget, sizes=sizes)

    def attempt(
        self, prove: Callable[[Goal, Budget], Step | None], budget: Budget
    ) -> Iterator[Evidence]:
        if self.proof is not None:
            return
        self.proof = prove(self.goal, budget)
        self.follow_leads()
        if self.proof is not None and self.search.inside is None:
            self.search.sample(1, self.budget)
        if budget.searching:
            yield searched(self.search, self.budget, has_proof=self.proof is not None)
        if self.proof is None:
            detail = "No proof was found. Try splitting the claim into steps, or more effort."
            yield Stuck(detail=detail)
        elif self.search.inside is None:
            yield Stuck(method="assumptions", detail=NO_POINT)
        elif gap := self.gap():
            yield left_open(gap)
        else:
            yield Proof(self.proof, method=self.proof.method)


def first_points(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    work.search.sample(1, work.budget)
    work.refuse_contradiction(work.prover.quickly)
    work.search.sample(_FIRST_POINTS, budget)
    work.refuse_contradiction(work.prover.prove)
    if work.search.witness is not None:
        yield searched(work.search, work.budget)


def further_points(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    if work.proof is None:
        search, whole_points = work.search, int(_WHOLE_POINTS_A_SECOND * budget.remaining)
        search.sample(int(_FURTHER_POINTS * budget.scale), budget.at_most(budget.remaining / 3))
        search.visit_landmarks(budget)
        search.refine(max(2, int(_DESCENTS * budget.scale)), budget)
        search.count_up(whole_points, budget)
        yield searched(search, work.budget)


def by_algebra(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    return work.attempt(work.prover.quickly, budget)


def by_tactics(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    work = inquiry.shared(_Work)
    return work.attempt(work.prover.prove, budget)


def the_opposite(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    """A gap too small for any precision, as in log(1 + exp(x)) == x far out, can be proved."""
    work = inquiry.shared(_Work)
    if work.proof is None and {trial.finding for trial in work.search.passed} == {Truth.TIE}:
        argument = work.prover.prove(Goal(work.goal.claim.negated(), work.goal.domain), budget)
        if argument is not None and (point := work.search.tie()) is not None:
            detail = "The opposite relation is proved on the whole domain."
            yield Witness(Sample(point), argument, detail=detail)
            yield Stuck(layer=Layer.PRECISION, detail="The gap is too small for an enclosure.")


def doubts(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    """Points cannot support a claim that has no value between them, or is false beyond them."""
    work = inquiry.shared(_Work)
    if not work.search.passed:
        return
    # Points say nothing of a part that was cancelled inside a limit.
    if (gap := work.gap()) is not None and (gap.point is not None or gap.obligation.near):
        yield left_open(gap, Layer.PRECISION)
        return
    if work.proof is not None:
        return
    share, start = budget.at_most(_LIMIT_SECONDS), work.search.passed[0].point
    if (x := attempt(lambda: fails_far_out(work.goal, start, share), share.remaining)) is not None:
        detail = f"It fails in the limit {x.name} -> oo, beyond any witness. Bound {x.name} above."
        yield Stuck(method="limit", detail=detail)
