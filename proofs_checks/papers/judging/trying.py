"""One step's claims: the engine's answers to them, and the time that is left."""

import time
from dataclasses import replace

from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.judging.asking import Answer, answer, warm_up
from proofs_checks.papers.judging.stating import Stated
from symbolic.core.budget import Budget
from symbolic.documents.nodes import free

# Processor seconds at normal effort: for a step, for a claim, and for one with nothing opaque.
STEP_SECONDS, _SECONDS, _SECONDS_IF_PLAIN = 3.0, 0.5, 1.5
_SECONDS_TO_INSIST = 3.0
BRIEF = 0.3


class Trial:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._answers: dict[str, Answer] = {}
        self._has_insisted = False

    @property
    def count(self) -> int:
        return len(self._answers)

    @property
    def unsettled(self) -> int:
        """How many claims used up their time."""
        slow = (Verdict.SUPPORTED, Verdict.UNDECIDED)
        return sum(found.verdict in slow for found in self._answers.values())

    def has_asked(self, stated: Stated) -> bool:
        return repr(stated.table) in self._answers

    def renew(self) -> None:
        deadline = time.process_time() + STEP_SECONDS * self.budget.scale
        self.budget = replace(self.budget, deadline=deadline)

    def insist(self, stated: Stated) -> Answer:
        """Once in a step, a claim that met no witness and no proof gets time of its own."""
        found, own = self.ask(stated), self.budget
        if found.verdict is Verdict.SUPPORTED and not self._has_insisted:
            self._has_insisted = True
            budget = Budget.of(_SECONDS_TO_INSIST * own.scale, seed=own.seed, effort=own.effort)
            self._answers[repr(stated.table)] = found = answer(stated.table, budget)
        return found

    def ask(self, stated: Stated, share: float = 1.0) -> Answer:
        if not self.has_asked(stated):
            before = time.process_time()
            warm_up(bool(stated.declared))
            deadline = self.budget.deadline + time.process_time() - before
            self.budget = replace(self.budget, deadline=deadline)
            is_plain = not any(map(stated.is_opaque, free(stated.tree))) and len(stated.names) <= 4
            is_plain &= len(stated.joint) <= 1
            seconds = (_SECONDS_IF_PLAIN if is_plain else _SECONDS) * share * self.budget.scale
            self._answers[repr(stated.table)] = answer(stated.table, self.budget.at_most(seconds))
        return self._answers[repr(stated.table)]
