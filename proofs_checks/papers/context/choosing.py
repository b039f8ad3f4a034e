"""From the facts in sight to the few that bear on a step, none of which is the step itself."""

from collections.abc import Container, Mapping
from dataclasses import replace

from proofs_checks.papers.canonical import key
from proofs_checks.papers.context.facts import Fact
from proofs_checks.papers.context.links import Link
from proofs_checks.papers.context.outline import Citable
from proofs_checks.papers.tasks import Given, Task
from symbolic.documents.cues import Role
from symbolic.documents.nodes import bound_by, free, has_mean, head, is_term, kind_of
from symbolic.documents.tidying import ORDERS_OF_MATRICES, typed
from symbolic.language.tree import APPLY, Chain, Negate, Node, children, transform, walk, whole

_DEFINITIONS, _RELATIONS, _RANGES, _DEPTH = 10, 6, 24, 3


def task_for(
    link: Link, tree: Chain, labels: Mapping[str, Citable], distrusted: Container[Fact]
) -> tuple[Task, list[Fact]]:
    """The task, and the facts that its givens come from."""
    cited = _cited(link, labels)
    usable = [
        fact
        for fact in dict.fromkeys((*cited, *reversed(link.facts)))
        if not (fact.is_withdrawn or fact in distrusted or _is_circular(fact, link))
    ]
    usable = [fact for fact in usable if not _is_too_narrow(fact, tree)]
    usable = [fact for fact in usable if fact.is_comment or "model" not in link.settings]
    is_whole = "model" in link.settings or "complete" in link.settings
    chosen, names = _bearing(usable, free(tree), set(cited), is_whole=is_whole)
    stems = {name.partition("_")[0] for name in names}
    hints = (
        item for item in link.hints.items() if item[0].strip("[]()").partition("_")[0] in stems
    )
    doubts = (*link.left.doubts, *link.right.doubts)
    if link.role is Role.DENIED or link.has_unread_reason:
        doubts = ("The text may not claim it.",)
    if link.inline and tree.operators != ("==",) and any(map(is_term, tree.operands)):
        doubts = ("It may recall a hypothesis.",)
    if any(_is_a_law(side) for side in tree.operands):
        doubts = ("It may give another law.",)
    if key(whole(0)) in link.chain_sides and whole(0) not in tree.operands and _is_negation(tree):
        doubts = ("Both sides may be 0.",)
    task = Task(
        tree=tree,
        givens=tuple(fact.given if fact in cited else _in_force(fact, link) for fact in chosen),
        hints=tuple(sorted(hints)),
        orders_matrices=link.sign.text in ORDERS_OF_MATRICES,
        doubt="".join(doubts[:1]),
        is_complete="complete" in link.settings,
        model=link.settings.get("model"),
        latex=typed((*link.left.tokens, link.sign, *link.right.tokens))
        * ("model" in link.settings),
    )
    return task, chosen


def _in_force(fact: Fact, link: Link) -> Given:
    """With a proviso if it belongs to a case that may have ended."""
    for case in (fact, *fact.under):
        if not any(
            f.given.tree == case.given.tree and link.number < f.lapses_at for f in link.facts
        ):
            return replace(fact.given, proviso=f"{case.read_as} still holds")
    return fact.given


def _is_a_law(side: Node) -> bool:
    return kind_of(side) == APPLY and head(side) in ("N", "N_cal") and len(children(side)) == 3


def _is_negation(tree: Chain) -> bool:
    """Whether its sides are the same but for signs."""
    bare = transform(tree, lambda part: part.operand if isinstance(part, Negate) else part)
    return len(set(map(key, children(bare)))) == 1


def _cited(link: Link, labels: Mapping[str, Citable]) -> list[Fact]:
    found = []
    for label in link.cited:
        named = labels.get(label)
        if named and not any(part in link.proving for part in (label, named, named.theorem)):
            # What comes later may rest on this very step.
            found += [
                f
                for f in named.facts
                if f.chain is None or f.chain < link.chain or named.is_statement
            ]
    return found


def _is_too_narrow(fact: Fact, tree: Chain) -> bool:
    """Whether it holds at one index or on one event, where the step runs over all."""
    if fact.is_trait or (fact.is_sure and not fact.particular):
        return False
    moved = fact.particular & fact.names & set().union(*map(bound_by, walk(tree)))
    return bool(moved) or (has_mean(tree) and not (fact.is_sure or fact.role.is_given))


def _is_circular(fact: Fact, link: Link) -> bool:
    """Whether it states the step, or the chain that the step is to prove."""
    if fact.is_trait:
        return False
    if fact.given.defines:
        return fact.step == link.number
    is_restated = len(fact.sides) == 2 and fact.sides <= set(link.chain_sides)
    return fact.chain == link.chain or (is_restated and not fact.role.is_given)


def _bearing(
    facts: list[Fact], start: set[str], cited: set[Fact], *, is_whole: bool
) -> tuple[list[Fact], set[str]]:
    """The nearest come first. With them, all the names that are involved."""
    names, definitions = {*start, *(name.removesuffix("_prime") for name in start)}, list[Fact]()

    def define() -> None:
        for _ in range(_DEPTH):
            for fact in (f for f in facts if f.given.defines and f not in definitions):
                if is_whole or (fact.subject in names and len(definitions) < _DEFINITIONS):
                    definitions.append(fact)
                    names.update(fact.names)

    define()
    names.update(*(fact.names for fact in facts if fact.is_trait and fact.subject in names))
    others = [f for f in facts if not (f.given.defines or f.is_trait)]
    relations: list[Fact] = []
    for position, fact in enumerate(f for f in others if len(f.names) > 1 or is_whole):
        most_new = 3 if position < 4 or fact in cited else 1
        is_near = fact.names & names and len(fact.names - names) <= most_new
        relations += [fact] if is_whole or (is_near and len(relations) < _RELATIONS) else []
    names.update(*(fact.names for fact in relations))
    define()
    ranges = [f for f in others if len(f.names) == 1 and f.names <= names][:_RANGES]
    traits = [f for f in facts if f.is_trait and f.subject in names][:_RANGES]
    return list(dict.fromkeys((*definitions, *relations, *ranges, *traits))), names
