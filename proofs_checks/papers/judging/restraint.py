"""When a proved repair is better explained by a fact that was not read than by a slip."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from proofs_checks.papers.canonical import summands, total, without_common
from proofs_checks.papers.judging.hopes import unrelated
from proofs_checks.papers.judging.repairs import Repair
from proofs_checks.papers.judging.routes import Route
from proofs_checks.papers.judging.sizes import Misfit
from proofs_checks.papers.judging.stating import Stated, occurrences
from proofs_checks.papers.judging.trying import BRIEF, Trial
from symbolic.documents.nodes import (
    MEANS,
    TRAIT,
    bound_by,
    free,
    head,
    is_labelled,
    kind_of,
    operands,
    replaced,
    substituted,
)
from symbolic.language.tree import (
    APPLY,
    Chain,
    Name,
    Negate,
    Node,
    Number,
    Power,
    children,
    walk,
    whole,
    with_children,
)

_SPECIAL = ("projection", "orthogonal")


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
        # With the right facts, some other letter often makes an equation true.
        traits = {trait for traits in repair.stated.declared.values() for trait in traits}
        is_special = bool(facts) or not traits.isdisjoint(_SPECIAL)
        return is_special and occurrences(tree) != occurrences(repair.tree)
    if route.task.orders_matrices and any(
        traits[-1] == "symmetric" for traits in step.declared.values()
    ):
        return True  # no sign was tried for a matrix
    has_unknown = not all(map(step.is_number, unrelated(step)))
    is_slack = has_unknown and _is_separated(repair.stated, trial)
    return is_slack or (bool(facts) and _has_room(route, repair, trial))


def may_be_a_symmetry(route: Route, trial: Trial) -> bool:
    """Whether the step holds after a change of variable that may keep a set or a law as it is.

    An argmin also stays as it is when its operand is scaled.
    """
    tree = route.task.tree
    traits = (children(given.tree) for given in route.task.givens if kind_of(given.tree) == TRAIT)
    noises = {head(term) for term, trait in traits if kind_of(trait) in ("normal", "rademacher")}
    for binder in (part for part in walk(tree) if is_labelled(part)):
        if kind_of(binder).startswith("arg") and route.form.is_termwise:
            return True
        variables = bound_by(binder) | (
            noises & free(binder) if kind_of(binder) in MEANS else set()
        )
        for body in _mirrored(children(binder)[0], sorted(variables)):
            changed = _put_in(tree, binder, with_children(binder, (body, *children(binder)[1:])))
            with suppress(Misfit):
                stated = route.stated(changed) if isinstance(changed, Chain) else None
                if stated and trial.ask(stated, BRIEF).is_proved:
                    return True
    return False


def _mirrored(body: Node, variables: list[str]) -> Iterator[Node]:
    """With -x for x, or with i and j exchanged."""
    for term in dict.fromkeys(operands(body)):
        if head(term) in variables and kind_of(term) != APPLY:
            yield replaced(body, term, Negate(term))
    if len(variables) == 2:
        yield substituted(body, dict(zip(variables, map(Name, variables[::-1]), strict=True)))


def _is_separated(bound: Stated, trial: Trial) -> bool:
    """Whether 0 or 1 lies between its sides, so that neither says anything of the other."""
    (sign,), (left, right) = bound.tree.operators, bound.tree.operands
    sides = [total(terms) for terms in without_common(summands(left), summands(right))]
    for middle in (whole(0), whole(1)) if all(map(free, sides)) else ():
        halves = (Chain(pair, (sign,)) for pair in ((sides[0], middle), (middle, sides[1])))
        if all(trial.ask(replace(bound, tree=half), BRIEF).is_proved for half in halves):
            return True
    return False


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
