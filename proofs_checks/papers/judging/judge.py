"""From a step and its facts to its status. This runs in a worker."""

from collections.abc import Iterator
from dataclasses import replace

from proofs_checks.papers.judging.attempts import Attempts
from proofs_checks.papers.judging.covering import within_reach
from proofs_checks.papers.judging.explaining import Explaining
from proofs_checks.papers.judging.hidden import CONSTANT, has_rate, with_constant
from proofs_checks.papers.judging.implied import implied
from proofs_checks.papers.judging.special import in_model
from proofs_checks.papers.judging.trying import STEP_SECONDS, Trial
from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Outcome, Task
from symbolic.core.budget import Budget, Effort


def judge(task: Task, seed: int, effort: Effort) -> Iterator[Outcome]:
    scale = Budget.of(0, effort=effort).scale
    budget = Budget.of(STEP_SECONDS * scale, seed=seed, effort=effort)
    if task.model:
        yield in_model(task, budget)
    elif has_rate(task.tree):
        yield _up_to_a_constant(task, budget)
    else:
        yield _with_implied_facts(task, budget)


def _with_implied_facts(task: Task, budget: Budget) -> Outcome:
    reaching = ((within_reach(given, task.tree), i) for i, given in enumerate(task.givens))
    known = [*((given, i) for given, i in reaching if given), *implied(task)]
    sources = [source for _, source in known]
    wider = replace(task, givens=tuple(given for given, _ in known))
    tried = Attempts(wider, Trial(budget))
    outcome = tried.settled() or Explaining(tried).outcome()
    used = {source for position in outcome.used if (source := sources[position]) is not None}
    return replace(outcome, used=tuple(sorted(used)))


def _up_to_a_constant(task: Task, budget: Budget) -> Outcome:
    """Only a proof counts, since the text may let the constant depend on anything."""
    detail = "It hides a constant, and what that may depend on is not known."
    if plain := with_constant(task.tree):
        found = _with_implied_facts(replace(task, tree=plain, doubt=detail), budget)
        if found.status in (Status.PROVED, Status.CONDITIONAL):
            return replace(found, detail=f"{found.detail} {CONSTANT} serves as the constant.")
    return Outcome(status=Status.OPEN, detail=detail)
