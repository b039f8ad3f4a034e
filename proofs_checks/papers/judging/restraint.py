"""When a proved repair is better explained by a fact that was not read than by a slip."""

from contextlib import suppress

from proofs_checks.papers.judging.hopes import unrelated
from proofs_checks.papers.judging.repairs import Repair
from proofs_checks.papers.judging.routes import Route
from proofs_checks.papers.judging.sizes import Misfit
from proofs_checks.papers.judging.stating import Stated, occurrences
from proofs_checks.papers.judging.trying import Trial
from symbolic.documents.nodes import free, head, kind_of
from symbolic.language.tree import APPLY, Chain, Node, Number, Power, children, walk, with_children


def may_lack_a_fact(route: Route, step: Stated, repair: Repair, trial: Trial) -> bool:
    """The repair's claim holds only the facts that its proof needs."""
    tree, facts = route.task.tree, [route.task.givens[i] for i in repair.stated.joint]
    if repair.tree.operands == tree.operands:
        # The opposite of one earlier statement is most often another case.
        is_bare = any(map(step.is_opaque, repair.stated.names))
        is_bare |= not all(map(free, step.tree.operands))
        is_case = any(
            fact.is_passing or (_is_equation(fact.tree) and free(fact.tree) == free(tree))
            for fact in facts
        )
        return len(facts) == 1 and (is_bare or is_case)
    if _is_equation(tree):
        return bool(facts) and occurrences(tree) != occurrences(repair.tree)
    functions = {head(children(p)[0]) for p in walk(step.tree) if kind_of(p) in (APPLY, "grad")}
    has_unknown = not all(map(step.is_number, unrelated(step) - functions))
    return has_unknown or (bool(facts) and _has_room(route, repair, trial))


def _is_equation(tree: Node) -> bool:
    return getattr(tree, "operators", ()) == ("==",)


def _has_room(route: Route, repair: Repair, trial: Trial) -> bool:
    """Whether the new literal is better than need be, as a weaker fact would make any."""
    pairs = zip(walk(route.task.tree), walk(repair.tree), strict=False)
    changed = [
        (a, b) for a, b in pairs if isinstance(a, Number) and isinstance(b, Number) and a != b
    ]
    if len(changed) != 1:
        return False
    ((old, new),) = changed
    nearer = _put_in(repair.tree, new, Number((old.value + 9 * new.value) / 10))
    is_exponent = any(isinstance(p, Power) and p.exponent is new for p in walk(repair.tree))
    with suppress(Misfit):
        stated = route.stated(nearer) if isinstance(nearer, Chain) and not is_exponent else None
        return stated is not None and trial.ask(stated).is_proved
    return False


def _put_in(tree: Node, old: Node, new: Node) -> Node:
    if tree is old:
        return new
    return with_children(tree, tuple(_put_in(part, old, new) for part in children(tree)))
