"""Why a step was not proved: a condition that the text left out, a slip, or neither."""

from collections.abc import Sequence
from dataclasses import replace

from proofs_checks.kernel.checks import Verdict
from proofs_checks.papers.judging.asking import Answer
from proofs_checks.papers.judging.attempts import Attempts, claim_table
from proofs_checks.papers.judging.conditions import Conditions
from proofs_checks.papers.judging.hopes import lone_names, strangers, unrelated
from proofs_checks.papers.judging.repairs import repair_of
from proofs_checks.papers.judging.restraint import may_be_a_symmetry, may_lack_a_fact
from proofs_checks.papers.judging.routes import Route
from proofs_checks.papers.judging.special import holds_in_base, is_rounded
from proofs_checks.papers.judging.stating import Stated
from proofs_checks.papers.judging.trying import BRIEF
from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Outcome, Task
from symbolic.documents.nodes import DIRECTIONS, bound_by, free, kind_of, shown
from symbolic.language.tree import Name, Node, walk


class Explaining:
    def __init__(self, tried: Attempts) -> None:
        self._tried, self._task, self._trial = tried, tried.task, tried.trial

    def outcome(self) -> Outcome:
        asked = [(route, stated, found) for route, stated, found in self._tried.made if found]
        for route, stated, found in asked:
            # Among many facts a search finds too few points for its silence to mean much.
            is_searchable = not self._tried.provisos(stated) and len(stated.joint) <= 1
            others = (f for r, _, f in asked if r.form is route.form)
            is_opposed = (_may_refute(other, stated) for other in others)
            if found.verdict is Verdict.SUPPORTED and is_searchable and not any(is_opposed):
                return self._tried.holds(Status.SUPPORTED, stated)
        # For each form, the claim that knows the most. An equation that is an identity but for
        # one slip is suspect even where the search for a witness is lost among the facts.
        fullest = {route.form: (route, stated, found) for route, stated, found in self._tried.made}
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
                return self._tried.holds(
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
            detail = f"The engine did not decide it. {asked[-1][2].detail}"
            return Outcome(status=Status.OPEN, detail=detail)
        return Outcome(status=Status.OPEN, detail=self._tried.detail)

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
            held = self._tried.holds(
                Status.CONDITIONAL, claim.assuming(*found), conditions.text(found)
            )
            return replace(held, is_shaky=_is_closed(stated))
        return None

    def _refuted_with_fewer_facts(self, route: Route) -> list[tuple[Route, Stated, Answer]]:
        refuted = ((r, s, f) for r, s, f in self._tried.made if f and f.verdict is Verdict.REFUTED)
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
        leanest = self._tried.leanest(repair.stated)
        if may_lack_a_fact(own, stated, replace(repair, stated=leanest), self._trial):
            return None
        alarm = self._alarm(stated, failures[-1] if len(failures) == 2 else failures[0])
        detail = f"{alarm.detail} It is proved with {repair.description}."
        used = tuple(sorted({*leanest.givens, *stated.used}))  # the witness is in their terms
        return replace(alarm, repair=shown(repair.tree), detail=detail, used=used)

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
            claim=claim_table(stated),
        )


def _may_refute(other: Answer, stated: Stated) -> bool:
    """Whether the witness against another claim is not seen to spare this one."""
    if other.verdict is not Verdict.REFUTED or other.truth(stated.tree):
        return False
    return all(other.truth(fact) is not False for _, fact in stated.assumed)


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
