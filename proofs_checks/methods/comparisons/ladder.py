"""Decide a scalar comparison, alternating cheap and dear attempts to prove it and to break it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import sympy as sp

from numeric.sampling.search import Search
from numeric.sampling.shrinking import shrink
from numeric.sampling.trial import Truth, has_binders
from proofs_checks.kernel import findings
from proofs_checks.kernel.checks import Check, Layer
from proofs_checks.methods.comparisons.far_out import fails_far_out
from proofs_checks.methods.comparisons.goals import Goal, goals_of
from proofs_checks.methods.comparisons.obligations import first_gap
from proofs_checks.methods.comparisons.prover import Prover
from symbolic.algebra.constraints import NONZERO, Constraint
from symbolic.algebra.domain import Domain
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget, Effort
from symbolic.core.definedness import obligations_of
from symbolic.core.errors import InputError
from symbolic.core.proofs import Step
from symbolic.core.statements import Comparison, Problem

Prove = Callable[[Goal, Budget], Step | None]

# How much each effort multiplies the points tried and the seconds spent.
_SCALE = {Effort.QUICK: 0.3, Effort.NORMAL: 1.0, Effort.THOROUGH: 6.0}
_FIRST_POINTS = 24
_FURTHER_POINTS = 150
_DESCENTS = 4
_WHOLE_POINTS_A_SECOND = 1000
_SEARCH_SECONDS = 1.5
_PROOF_SECONDS = 5.0
# Seconds for the search, then for the prover, in each round.
_ROUNDS = ((0.3, 1.5), (1.5, _PROOF_SECONDS), (1.0, 0.0))
_SHRINK_SECONDS = 0.6
_LIMIT_SECONDS = 0.5


def decide(problem: Problem, budget: Budget) -> Iterator[Check]:
    """The symbolic and the precision layer's checks; a later check replaces an earlier one.

    >>> from symbolic.meaning.reading import read_problem
    >>> checks = decide(read_problem("x^2 + 1 > 2*x"), Budget.of(10))
    >>> {check.layer: check for check in checks}[Layer.PRECISION].witness
    {'x': '1'}
    """
    yield from _Ladder(problem, budget).checks()


def proves(
    condition: sp.Basic | Comparison, assumptions: Iterable[sp.Basic], budget: Budget
) -> bool:
    """Whether the condition is proved to be defined and true wherever the assumptions hold.

    As befits a side condition, it is proved when the assumptions cannot be met.

    >>> x = sp.Symbol("x", real=True)
    >>> proves(sp.log(x) < x, [x > 0], Budget.of(5)), proves(sp.log(x) < x, [], Budget.of(5))
    (True, False)
    """
    if isinstance(condition, Comparison):
        condition = sp.Rel(condition.left, condition.right, condition.operator, evaluate=False)
    domain, prover = Domain.of(assumptions, condition.free_symbols), Prover()
    return (
        all(prover.prove(goal, budget) is not None for goal in goals_of(condition, domain))
        and first_gap(obligations_of(condition), domain, prover, budget) is None
    )


class _Ladder:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.search, self.prover = Search(problem, budget), Prover()
        self.domain = self.search.region.domain
        self.goal = Goal(Constraint.of(self.search.comparison), self.domain)
        self.scale = _SCALE[budget.effort]

    def checks(self) -> Iterator[Check]:
        self._refuse_contradiction(self.prover.quickly)
        self.search.sample(_FIRST_POINTS, self._share(_SEARCH_SECONDS, 0.25))
        if self.search.inside is None:
            self._refuse_contradiction(self.prover.prove)
        proof = None if self._refuted else self._attempt(self.prover.quickly, _PROOF_SECONDS)
        for search_seconds, proof_seconds in _ROUNDS:
            if proof is None and not self._refuted:
                self._search_further(search_seconds)
            if proof is None and not self._refuted and proof_seconds:
                yield findings.survived(self.search)
                proof = self._attempt(self.prover.prove, proof_seconds)
        if proof is None and not self._refuted:
            self._prove_the_opposite()
        yield from self._conclusions(proof)

    @property
    def _refuted(self) -> bool:
        return self.search.witness is not None

    def _share(self, seconds: float, fraction: float) -> Budget:
        return self.budget.at_most(min(seconds * self.scale, self.budget.remaining * fraction))

    def _refuse_contradiction(self, prove: Prove) -> None:
        if self.search.sample(1, self.budget) is not None or self.search.inside is not None:
            return
        absurd = Goal(Constraint(sp.S.Zero, NONZERO), self.domain)
        if prove(absurd, self._share(_PROOF_SECONDS, 0.5)) is not None:
            raise InputError(
                "The assumptions contradict each other: no point meets them all.",
                "Correct or remove one of them.",
            )
        self._follow_leads()

    def _attempt(self, prove: Prove, seconds: float) -> Step | None:
        proof = prove(self.goal, self._share(seconds, 0.65))
        self._follow_leads()
        return proof

    def _prove_the_opposite(self) -> None:
        """A gap too small for any precision, as in log(1 + exp(x)) == x far out, can be proved."""
        if self.search.passed and all(t.finding is Truth.TIE for t in self.search.passed):
            opposite = Goal(self.goal.claim.negated(), self.domain)
            if self.prover.prove(opposite, self._share(_SEARCH_SECONDS, 0.5)) is not None:
                self.search.accept_tie()

    def _unless_it_fails_far_out(self, precision: Check) -> Check:
        """Points cannot support a claim that is false beyond all of them."""
        if not self.search.passed or has_binders(self.search.comparison):
            return precision
        share, start = self.budget.at_most(_LIMIT_SECONDS), self.search.passed[0].point
        x = attempt(lambda: fails_far_out(self.goal, start, share), share.remaining)
        if x is None:
            return precision
        detail = f"It fails in the limit {x.name} -> oo, beyond any witness. Bound {x.name} above."
        return findings.undecided(Layer.PRECISION, "limit", detail)

    def _follow_leads(self) -> None:
        while self.prover.leads:
            self.search.follow(self.prover.leads.pop())

    def _search_further(self, seconds: float) -> None:
        share = self._share(seconds, 0.4)
        self.search.sample(int(_FURTHER_POINTS * self.scale), share.at_most(share.remaining / 3))
        self.search.visit_landmarks(share)
        self.search.refine(max(2, int(_DESCENTS * self.scale)), share)
        self.search.count_up(int(_WHOLE_POINTS_A_SECOND * seconds * self.scale), share)

    def _conclusions(self, proof: Step | None) -> Iterator[Check]:
        if self.search.witness is not None:
            witness = shrink(self.search, self.search.witness, self.budget.at_most(_SHRINK_SECONDS))
            symbolic, precision = findings.refuted(self.search.comparison, witness)
            if not self.search.fails_at(witness):
                symbolic, precision = findings.refuted_by_proof(precision)
            yield precision
            # A proof beside a witness is a fault that the user must hear of.
            yield symbolic if proof is None else findings.proved(proof, Layer.SYMBOLIC)
            return
        if self.search.inside is None:
            detail = "No point that meets the assumptions was found. Check that one exists."
            yield findings.undecided(Layer.SYMBOLIC, "assumptions", detail)
            yield findings.undecided(Layer.PRECISION, findings.SEARCH, detail)
            return
        obligations, sizes = self.problem.obligations, self.problem.sizes
        gap = first_gap(obligations, self.domain, self.prover, self.budget, sizes=sizes)
        if gap is not None and gap.point is not None:
            yield findings.open_obligation(gap)
            yield findings.undefined(Layer.PRECISION, gap.point, gap.obligation.reason)
            return
        precision = findings.survived(self.search, has_proof=proof is not None)
        if self.search.undefined_at is not None:
            yield replace(precision, layer=Layer.SYMBOLIC)
        elif proof is None:
            precision = self._unless_it_fails_far_out(precision)
            detail = "No proof was found. Try splitting the claim into steps, or more effort."
            yield findings.undecided(Layer.SYMBOLIC, "algebra, Z3, calculus and enclosures", detail)
        else:
            yield findings.open_obligation(gap) if gap else findings.proved(proof, Layer.SYMBOLIC)
        yield precision
