"""Judging all steps side by side, and again those that used a fact that turned out suspect."""

import os
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import replace
from itertools import pairwise

from numeric.progress import Progress
from proofs_checks.claims.claim import Run
from proofs_checks.papers.cache import Cache
from proofs_checks.papers.canonical import key
from proofs_checks.papers.context.choosing import task_for
from proofs_checks.papers.context.facts import Fact
from proofs_checks.papers.context.gathering import Gathering
from proofs_checks.papers.context.links import Link
from proofs_checks.papers.results import Status
from proofs_checks.papers.smells import smell_of
from proofs_checks.papers.tasks import Outcome, Task
from proofs_checks.running import pool, spreading
from symbolic.core.errors import RAISE_FAULTS, fault_text
from symbolic.documents.nodes import free, shown
from symbolic.language.tree import Chain

_JUDGE = "proofs_checks.papers.judging.judge:judge"
_ROUNDS = 8
_BYPASSED = "It fails, and so does its neighbour. Without the side between them, it is proved."
Judged = tuple[Outcome, list[Fact]]  # with the facts that it used


class Rounds:
    """`judged` holds what is known so far, also when Ctrl-C ends `run`."""

    def __init__(self, paper: Gathering, run: Run, cache: Cache, progress: Progress | None) -> None:
        self._paper, self._run, self._cache, self._progress = paper, run, cache, progress
        self.judged: dict[Link, Judged] = {}
        self._offered: dict[Link, list[Fact]] = {}
        self._failed: set[Link] = set()
        self._done = self._total = 0

    def run(self) -> None:
        links = self._paper.links
        smelt = {
            link: smell_of(link.tree)
            for link in links
            if link.tree and "ignore" not in link.settings
        }
        self.judged = {
            link: (Outcome(status=Status.SUSPECT, detail=s), []) for link, s in smelt.items() if s
        }
        pending = [link for link in links if link.status is None and link not in self.judged]
        for _ in range(_ROUNDS):
            self._judge([(link, link.tree) for link in pending if link.tree], self.judged)
            self._bypass()
            if not (pending := self._misled()):
                break

    def tainted(self) -> list[Link]:
        """The steps whose outcome rests on a step that is not to be trusted."""
        distrusted = self._distrusted()
        return [link for link, (_, used) in self.judged.items() if distrusted.has_any(used)]

    def _misled(self) -> list[Link]:
        """Those, and the open steps that were given such a fact."""
        distrusted = self._distrusted()
        left_open = (link for link, (o, _) in self.judged.items() if o.status is Status.OPEN)
        hindered = [link for link in left_open if distrusted.has_any(self._offered[link])]
        return [*self.tainted(), *hindered]

    def _distrusted(self) -> "_Distrust":
        self._failed.update(
            k for k, (o, _) in self.judged.items() if o.status.is_alarm or o.is_shaky
        )
        return _Distrust(self._failed)

    def _judge(self, steps: Sequence[tuple[Link, Chain]], into: dict[Link, Judged]) -> None:
        distrusted, waiting = self._distrusted(), dict[Task, list[tuple[Link, list[Fact]]]]()
        for link, tree in steps:
            task, facts = task_for(link, tree, self._paper.labels, distrusted)
            self._offered[link] = facts
            waiting.setdefault(task, []).append((link, facts))
        self._total += len(steps)
        for task, outcome in self._outcomes(list(waiting)):
            for link, facts in waiting[task]:
                into[link] = outcome, [facts[position] for position in outcome.used]
                self._done += 1
            if self._progress:
                self._progress(self._done, self._total)

    def _outcomes(self, tasks: list[Task]) -> Iterator[tuple[Task, Outcome]]:
        run, new = self._run, []
        for task in tasks:
            if known := self._cache.get((task, run.seed, run.effort)):
                yield task, known
            else:
                new.append(task)
        with spreading.threads(run.jobs or (1 if len(new) < 8 else -1)) as threads:
            futures = {threads.submit(_outcome, task, run): task for task in new}
            for future in as_completed(futures):
                outcome, is_lasting = future.result()
                if is_lasting:
                    self._cache.put((futures[future], run.seed, run.effort), outcome)
                yield futures[future], outcome

    def _bypass(self) -> None:
        """Where A = B and B = C both fail but A = C is proved, the slip is in B."""
        links, steps = self._paper.links, []
        for first, second in pairwise(links):
            failing = [link.tree for link in (first, second) if self._fails(link) and link.tree]
            if first.right is second.left and len(failing) == 2:
                (start, middle), (_, end) = (tree.operands for tree in failing)
                is_equation = failing[0].operators == failing[1].operators == ("==",)
                if (
                    is_equation
                    and key(start) != key(end)
                    and free(middle) <= free(start) | free(end)
                ):
                    steps.append((first, Chain((start, end), ("==",))))
        found: dict[Link, Judged] = {}
        self._judge(steps, found)
        for first, tree in steps:
            for link in (
                (first, links[first.number + 1]) if found[first][0].status is Status.PROVED else ()
            ):
                outcome, used = self.judged[link]
                detail = _BYPASSED
                alarm = replace(
                    outcome,
                    status=Status.SUSPECT,
                    detail=detail,
                    repair=shown(tree),
                    witness=outcome.fails_at,
                )
                self.judged[link] = alarm, used

    def _fails(self, link: Link) -> bool:
        outcome = self.judged[link][0] if link in self.judged else None
        return (
            outcome is not None and outcome.status is Status.OPEN and outcome.fails_at is not None
        )


class _Distrust:
    """The facts that a failing step states, alone or as part of its chain."""

    def __init__(self, alarms: Collection[Link]) -> None:
        self._steps, self._chains = {a.number for a in alarms}, {a.chain for a in alarms}

    def has_any(self, facts: list[Fact]) -> bool:
        return any(fact in self for fact in facts)

    def __contains__(self, fact: object) -> bool:
        if not isinstance(fact, Fact):
            return False
        return fact.chain in self._chains if fact.step is None else fact.step in self._steps


def _outcome(task: Task, run: Run) -> tuple[Outcome, bool]:
    """With whether another run would give the same."""
    try:
        (outcome,) = pool.stream(_JUDGE, task, run.seed, run.effort, seconds=run.timeout)
    except pool.OutOfTime:
        detail = f"The time limit of {run.timeout:g} s ran out."
    except pool.WorkerDied:
        detail = spreading.DIED
    except Exception as error:  # One step that breaks a library must not stop the paper.
        if os.environ.get(RAISE_FAULTS):
            raise
        detail = fault_text(error)
    else:
        return outcome, True
    return Outcome(status=Status.OPEN, detail=detail), False
