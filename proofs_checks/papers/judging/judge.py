"""From a step and its facts to its status. This runs in a worker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.judging.asking import Answer
from proofs_checks.papers.judging.conditions import Conditions
from proofs_checks.papers.judging.covering import within_reach
from proofs_checks.papers.judging.hidden import CONSTANT, has_rate, with_constant
from proofs_checks.papers.judging.hopes import lone_names, strangers, unknown_in, unrelated
from proofs_checks.papers.judging.implied import implied
from proofs_checks.papers.judging.repairs import repair_of
from proofs_checks.papers.judging.restraint import may_be_a_symmetry, may_lack_a_fact
from proofs_checks.papers.judging.routes import Form, Reach, Route
from proofs_checks.papers.judging.sizes import Misfit
from proofs_checks.papers.judging.special import holds_in_base, in_model, is_rounded, misfit_outcome
from proofs_checks.papers.judging.stating import Stated
from proofs_checks.papers.judging.trying import BRIEF, STEP_SECONDS, Trial
from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Outcome, Task
from symbolic.core.budget import Budget, Effort
from symbolic.documents.nodes import COMPLEX, DIRECTIONS, bound_by, free, kind_of, shown
from symbolic.language.tree import Name, Node, walk

_MOST_FACTS_DROPPED, _MOST_UNSETTLED = 4, 2
Attempt = tuple[Route, Stated, Answer | None]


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
    outcome = _Judging(wider, Trial(budget)).outcome()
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


class _Judging:
    def __init__(self, task: Task, trial: Trial) -> None:
        self._task, self._trial = task, trial
        self._attempts: list[Attempt] = []
        self._proved: list[Stated] = []  # each with a proviso
        self._detail = "Its two sides are not related by anything that is known here."

    def outcome(self) -> Outcome:
        if any(kind_of(part) == COMPLEX for g in self._task.givens for part in walk(g.tree)):
            return Outcome(status=Status.OPEN, detail="Complex numbers are not judged.")
        for reach, form in product(Reach, Form):
            route = Route(self._task, reach, form)
            try:
                stated = route.stated(self._task.tree)
            except Misfit as misfit:
                if misfit.is_stated and (clash := misfit_outcome(route, misfit)):
                    return clash
                self._detail = "The shapes of its terms were not made out."
                continue
            if stated is None or any(stated.table == old.table for _, old, _ in self._attempts):
                continue
            if (unknown := unknown_in(stated)) is not None:
                self._attempts.append((route, stated, None))
                if form is Form.OPAQUE:
                    self._detail = f"Nothing that is known here settles {stated.meaning(unknown)}."
            elif not self._trial.budget.spent and self._trial.unsettled < _MOST_UNSETTLED:
                found = self._trial.ask(stated)
                if not (route.only_proves and found.verdict is Verdict.REFUTED):
                    self._attempts.append((route, stated, found))
                if found.is_proved:
                    self._proved.append(stated if stated.provisos else self._leanest(stated))
                    if not self._provisos(self._proved[-1]):
                        return self._holds(Status.PROVED, self._proved[-1])
        hopeful = [s for _, s, f in self._attempts if f and f.verdict is Verdict.SUPPORTED]
        for stated in hopeful[:1] if not self._proved else ():
            self._proved += [stated] if self._trial.insist(stated).is_proved else []
        if self._proved:
            return self._holds(
                Status.PROVED, min(self._proved, key=lambda s: len(self._provisos(s)))
            )
        return self._unproved()

    def _leanest(self, stated: Stated) -> Stated:
        """The claim without the facts that its proof does not need."""
        joint = stated.joint
        bare = replace(stated, assumed=tuple(e for e in stated.assumed if e[0] not in joint))
        if len(joint) > 1 and not unknown_in(bare) and self._trial.ask(bare, BRIEF).is_proved:
            return bare
        for position in joint[::-1][:_MOST_FACTS_DROPPED]:
            fewer = [entry for entry in stated.assumed if entry[0] != position]
            leaner = replace(stated, assumed=tuple(fewer))
            if not unknown_in(leaner) and self._trial.ask(leaner, BRIEF).is_proved:
                stated = leaner
        return stated

    def _provisos(self, stated: Stated) -> list[str]:
        of_facts = (self._task.givens[position].proviso for position in stated.givens)
        return list(dict.fromkeys(filter(None, (*stated.provisos, *of_facts))))

    def _holds(self, status: Status, stated: Stated, condition: str = "") -> Outcome:
        unstated = self._provisos(stated) + [condition] * bool(condition)
        how = f", {stated.how}" * bool(stated.how)
        if unstated:
            status, detail = Status.CONDITIONAL, f"Proved if {' and '.join(unstated)}{how}."
            detail += " That was not found in the text."
        elif status is Status.SUPPORTED:
            detail = f"It held at every point that was tried{how}, but was not proved."
        else:
            detail = f"Proved wherever it is defined{how}."
        return Outcome(status=status, detail=detail, used=stated.givens, claim=_table(stated))

    def _unproved(self) -> Outcome:
        asked = [(route, stated, found) for route, stated, found in self._attempts if found]
        for _, stated, found in asked:
            # Among many facts a search finds too few points for its silence to mean much.
            is_searchable = not self._provisos(stated) and len(stated.joint) <= 1
            if found.verdict is Verdict.SUPPORTED and is_searchable:
                return self._holds(Status.SUPPORTED, stated)
        # For each form, the claim that knows the most. An equation that is an identity but for
        # one slip is suspect even where the search for a witness is lost among the facts.
        fullest = {route.form: (route, stated, found) for route, stated, found in self._attempts}
        is_equation = self._task.tree.operators == ("==",)
        telling = (Verdict.REFUTED,) if is_equation else (Verdict.REFUTED, Verdict.SUPPORTED)
        last = {r.form: (r, s, f) for r, s, f in asked if f.verdict in telling}
        failing = [(r, s, f) for r, s, f in last.values() if f.verdict is Verdict.REFUTED]
        failing.sort(key=lambda each: any(map(each[1].is_opaque, lone_names(each[1]))))
        if any(not unrelated(stated) for _, stated, _ in failing):
            self._trial.renew()  # both sides have the same names, so a slip is likely
        for route, stated, failure in failing:
            if found_outcome := self._explained(route, stated, failure):
                return found_outcome
        for route, stated, unasked in fullest.values():
            if unasked is None and not route.only_proves and self._may_hide_a_slip(stated):
                failure = self._trial.ask(stated, BRIEF)
                if failure.verdict is Verdict.REFUTED and (
                    alarm := self._suspect(route, stated, [failure])
                ):
                    return alarm
        for _, stated, unsettled in asked[-1:]:  # signs often make a proof easy
            is_stuck = unsettled.verdict in (Verdict.SUPPORTED, Verdict.UNDECIDED)
            conditions = Conditions(stated, unsettled, self._trial)
            if is_stuck and (signs := conditions.signs()) and not self._narrows(stated, signs):
                return self._holds(
                    Status.CONDITIONAL, stated.assuming(*signs), conditions.text(signs)
                )
        if failing and asked[-1][2].verdict is not Verdict.SUPPORTED:
            _, stated, failure = failing[0]
            detail = (
                "It does not follow from what is known here, and no small repair was found:"
                " it may rest on a lemma or on something said in words."
            )
            fails_at = (
                None if self._task.doubt or lone_names(stated)[1:] else _witness(stated, failure)
            )
            return Outcome(
                status=Status.OPEN, detail=detail, fails_at=fails_at, is_shaky=_is_closed(stated)
            )
        if asked and asked[-1][2].verdict is not Verdict.REFUTED:
            self._detail = f"The engine did not decide it. {asked[-1][2].detail}"
        return Outcome(status=Status.OPEN, detail=self._detail)

    def _may_hide_a_slip(self, stated: Stated) -> bool:
        """Whether two atoms are made of the same letters, so that a slip may be inside one."""
        lone = [stated.atoms[n].term for n in lone_names(stated) if n in stated.atoms]
        letters = [frozenset(free(term)) for term in lone]
        is_paired = len(lone) == 2 and letters[0] == letters[1]
        return is_paired and stated.tree.operators == ("==",) and not self._trial.budget.spent

    def _explained(self, route: Route, stated: Stated, failure: Answer) -> Outcome | None:
        """A plain sign or range comes before a repair, and a repair before any other condition."""
        task = self._task
        for base in (base for base in (2, 10) if holds_in_base(stated.tree, failure, base)):
            return Outcome(status=Status.OPEN, detail=f"It may hold if log has the base {base}.")
        if not task.doubt and (not free(task.tree) or task.is_complete) and not stated.how:
            if is_rounded(task.tree, failure):
                return Outcome(status=Status.OPEN, detail="It holds only to the digits shown.")
            if not any(map(stated.is_opaque, stated.names)) and _is_calculation(task):
                failed = self._suspect(route, stated, [failure]) or self._alarm(stated, failure)
                return replace(failed, status=Status.REFUTED)
        # An equation that a sign would save is saved among few facts too, and sooner.
        lean = self._refuted_with_fewer_facts(route) if stated.tree.operators == ("==",) else []
        if lean and lean[0][1].tree == stated.tree:
            claim, own = lean[0][1:]
        else:
            claim, own = stated, failure
        conditions = Conditions(claim, own, self._trial)
        found = conditions.signs() or conditions.ranges() or conditions.reciprocals()
        if not found and not conditions.is_settled:
            return None
        if not found and (
            alarm := self._suspect(
                route, stated, conditions.failures if claim is stated else [failure]
            )
        ):
            return alarm
        if (found := found or conditions.comparisons()) and not self._narrows(claim, found):
            held = self._holds(Status.CONDITIONAL, claim.assuming(*found), conditions.text(found))
            return replace(held, is_shaky=_is_closed(stated))
        return None

    def _refuted_with_fewer_facts(self, route: Route) -> list[tuple[Route, Stated, Answer]]:
        refuted = ((r, s, f) for r, s, f in self._attempts if f and f.verdict is Verdict.REFUTED)
        return [each for each in refuted if each[0].form is route.form and each[0] is not route]

    def _narrows(self, stated: Stated, conditions: Sequence[Node]) -> bool:
        """Whether they bound the variable of an extremum, whose range the step itself gives."""
        parts = (part for part in walk(self._task.tree) if kind_of(part) in DIRECTIONS)
        names = {stated.meaning(name) for condition in conditions for name in free(condition)}
        return not names.isdisjoint(set().union(*map(bound_by, parts)) - free(self._task.tree))

    def _suspect(self, route: Route, stated: Stated, failures: list[Answer]) -> Outcome | None:
        is_equation = stated.tree.operators == ("==",)
        if self._task.doubt or (not is_equation and strangers(stated)):
            return None
        # With few facts a repair is quickly proved, and a wrong one quickly refuted.
        lean = [(r, s, [f]) for r, s, f in self._refuted_with_fewer_facts(route)]
        for own, claim, witnesses in (*lean[:1], (route, stated, list(failures))):
            if repair := repair_of(own, claim, witnesses, self._trial):
                break
        else:
            return None
        if may_be_a_symmetry(own, self._trial):
            return None
        leanest = self._leanest(repair.stated)
        if may_lack_a_fact(own, stated, replace(repair, stated=leanest), self._trial):
            return None
        alarm = self._alarm(stated, failures[-1] if len(failures) == 2 else failures[0])
        detail = f"{alarm.detail} It is proved with {repair.description}."
        return replace(alarm, repair=shown(repair.tree), detail=detail, used=leanest.givens)

    def _alarm(self, stated: Stated, failure: Answer) -> Outcome:
        left, right = failure.sides
        values = (
            f": the sides are {left} and {right}" if left and right and not stated.declared else ""
        )
        place = " at the witness" * bool(failure.witness)
        return Outcome(
            status=Status.SUSPECT,
            detail=f"It fails{place}{f', {stated.how}' * bool(stated.how)}{values}.",
            used=stated.givens,
            witness=_witness(stated, failure),
            claim=_table(stated),
        )


def _is_closed(stated: Stated) -> bool:
    """Whether it is offered as a rule of algebra: nothing is opaque, and both sides have all."""
    left, right = map(free, stated.tree.operands)
    return left == right and not any(map(stated.is_opaque, left))


def _is_calculation(task: Task) -> bool:
    """A bare 0 = 1 ends a proof by contradiction, and in pi <= 1 or e^2 = 0 the letter varies."""
    parts = list(walk(task.tree))
    has_letter = any(part == Name("pi") or kind_of(part) == "exp" for part in parts)
    return bool(free(task.tree)) or len(parts) > (5 if has_letter else 3)


def _witness(stated: Stated, failure: Answer) -> dict[str, str]:
    return {stated.meaning(name): value for name, value in (failure.witness or {}).items()}


def _table(stated: Stated) -> dict[str, object]:
    meanings = (
        f"{n} is {stated.meaning(n)}" for n in sorted(stated.names) if stated.meaning(n) != n
    )
    note = "; ".join(meanings)
    return stated.table | ({"note": note} if note else {})
