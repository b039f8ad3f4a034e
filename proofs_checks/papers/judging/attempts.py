"""Each way to state a step, put to the engine until one is proved."""

from dataclasses import replace
from itertools import product

from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.judging.asking import Answer
from proofs_checks.papers.judging.hopes import unknown_in
from proofs_checks.papers.judging.routes import Form, Reach, Route
from proofs_checks.papers.judging.sizes import Misfit
from proofs_checks.papers.judging.special import misfit_outcome
from proofs_checks.papers.judging.stating import Stated
from proofs_checks.papers.judging.trying import BRIEF, Trial
from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Outcome, Task
from symbolic.documents.nodes import COMPLEX, free, kind_of
from symbolic.language.tree import walk

_MOST_FACTS_DROPPED, _MOST_UNSETTLED = 4, 2


class Attempts:
    """`made` has no answer for a claim not worth asking. `detail` says what was missing."""

    def __init__(self, task: Task, trial: Trial) -> None:
        self.task, self.trial = task, trial
        self.made: list[tuple[Route, Stated, Answer | None]] = []
        self.detail = "Its two sides are not related by anything that is known here."
        self._proved: list[Stated] = []  # each with a proviso

    def settled(self) -> Outcome | None:
        if any(kind_of(part) == COMPLEX for g in self.task.givens for part in walk(g.tree)):
            return Outcome(status=Status.OPEN, detail="Complex numbers are not judged.")
        for reach, form in product(Reach, Form):
            route = Route(self.task, reach, form)
            try:
                stated = route.stated(self.task.tree)
            except Misfit as misfit:
                if misfit.is_stated and (clash := misfit_outcome(route, misfit)):
                    return clash
                self.detail = "The shapes of its terms were not made out."
                continue
            if stated is None or any(stated.table == old.table for _, old, _ in self.made):
                continue
            if (unknown := unknown_in(stated)) is not None:
                self.made.append((route, stated, None))
                if form is Form.OPAQUE:
                    self.detail = f"Nothing that is known here settles {stated.meaning(unknown)}."
            elif not self.trial.budget.spent and self.trial.unsettled < _MOST_UNSETTLED:
                found = self.trial.ask(stated)
                if not (route.only_proves and found.verdict is Verdict.REFUTED):
                    self.made.append((route, stated, found))
                if found.is_proved:
                    self._proved.append(stated if stated.provisos else self.leanest(stated))
                    if not self.provisos(self._proved[-1]):
                        return self.holds(Status.PROVED, self._proved[-1])
        hopeful = [s for _, s, f in self.made if f and f.verdict is Verdict.SUPPORTED]
        for stated in hopeful[:1] if not self._proved else ():
            # A slow proof is not pared down afterwards, so idle facts and provisos go first.
            bare = self._without_provisos(stated)
            near = (entry for entry in bare.assumed if free(entry[1]) <= free(bare.tree))
            own = replace(bare, assumed=tuple(near))
            if self.trial.ask(own).verdict in (Verdict.PROVED, Verdict.SUPPORTED):
                stated = own
            elif self.trial.ask(bare).verdict is not Verdict.REFUTED:
                stated = bare
            self._proved += [stated] if self.trial.insist(stated).is_proved else []
        if self._proved:
            return self.holds(Status.PROVED, min(self._proved, key=lambda s: len(self.provisos(s))))
        return None

    def _without_provisos(self, stated: Stated) -> Stated:
        sure = (e for e in stated.assumed if e[0] is None or not self.task.givens[e[0]].proviso)
        return replace(stated, assumed=tuple(sure))

    def leanest(self, stated: Stated) -> Stated:
        """The claim without the facts that its proof does not need."""
        sure = self._without_provisos(stated)
        if sure != stated and not unknown_in(sure) and self.trial.ask(sure, BRIEF).is_proved:
            stated = sure
        joint = stated.joint
        bare = replace(stated, assumed=tuple(e for e in stated.assumed if e[0] not in joint))
        if len(joint) > 1 and not unknown_in(bare) and self.trial.ask(bare, BRIEF).is_proved:
            return bare
        for position in joint[::-1][:_MOST_FACTS_DROPPED]:
            fewer = [entry for entry in stated.assumed if entry[0] != position]
            leaner = replace(stated, assumed=tuple(fewer))
            if not unknown_in(leaner) and self.trial.ask(leaner, BRIEF).is_proved:
                stated = leaner
        return stated

    def provisos(self, stated: Stated) -> list[str]:
        of_facts = (self.task.givens[position].proviso for position in stated.givens)
        return list(dict.fromkeys(filter(None, (*stated.provisos, *of_facts))))

    def holds(self, status: Status, stated: Stated, condition: str = "") -> Outcome:
        unstated = self.provisos(stated) + [condition] * bool(condition)
        how = f", {stated.how}" * bool(stated.how)
        if unstated:
            status, detail = Status.CONDITIONAL, f"Proved if {' and '.join(unstated)}{how}."
            detail += " That was not found in the text."
        elif status is Status.SUPPORTED:
            detail = f"It held at every point that was tried{how}, but was not proved."
        else:
            detail = f"Proved wherever it is defined{how}."
        return Outcome(status=status, detail=detail, used=stated.givens, claim=claim_table(stated))


def claim_table(stated: Stated) -> dict[str, object]:
    meanings = (
        f"{n} is {stated.meaning(n)}" for n in sorted(stated.names) if stated.meaning(n) != n
    )
    note = "; ".join(meanings)
    return stated.table | ({"note": note} if note else {})
