"""Which subscripted names are the terms of one sequence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from symbolic.core.errors import InputError
from symbolic.inference.texts import Trees, indices_in
from symbolic.language.clues import Clues, Subscript
from symbolic.language.notation import Notation
from symbolic.language.terms import model_entry, plain_subscript
from symbolic.language.tree import (
    EXTREMA,
    FOR_ALL,
    FORMULAS,
    INDEX,
    Asymptotic,
    Call,
    Infix,
    Name,
    Node,
    children,
    names,
)

_INDEX_LETTERS = frozenset("ijklmnstT")


def _letters(subscript: Subscript) -> set[str]:
    return set().union(*map(names, subscript.indices))


def formulas(trees: Trees, clues: Clues) -> dict[str, str]:
    """The lets such as eta_t whose formula uses t, by their family."""
    found = {}
    for name, body in trees.definitions.items():
        below = plain_subscript(name)
        if below and len(below.indices) == 1 and _letters(below) & used_by([body], trees, clues):
            found[below.family] = name
    return found


def used_by(roots: Iterable[Node], trees: Trees, clues: Clues) -> set[str]:
    """The names in them, in the lets that they use, and in subscripts."""
    used, pending = set(), set().union(*map(names, roots))
    while pending:
        used.add(name := pending.pop())
        pending |= names(trees.definitions.get(name, Name(name))) - used
    return used.union(*(_letters(clues.subscripts[n]) for n in used & clues.subscripts.keys()))


def varying(trees: Trees, clues: Clues) -> Iterator[tuple[str, str]]:
    """Each name whose subscript holds the variable of a sum, say, around it, and that variable."""
    start = frozenset(trees.general & _INDEX_LETTERS)
    pending = [(root, start if root in trees.subjects else frozenset()) for root in trees.roots]
    followed = set()
    while pending:
        part, bound = pending.pop()
        if isinstance(part, Name) and part.name in trees.definitions:
            if bound and (part, bound) not in followed:
                followed.add((part, bound))
                pending.append((trees.definitions[part.name], bound))
        elif isinstance(part, Name) and part.name in clues.subscripts:
            yield from ((part.name, i) for i in bound & _letters(clues.subscripts[part.name]))
        else:
            pending += [(child, bound | _indices_bound_by(part)) for child in children(part)]


def _indices_bound_by(node: Node) -> set[str]:
    match node:
        case Call("sum" | "product", (_, Name(index), *_)):
            return {index}
        case Call(function, (_, Name(index), *_)) | Asymptotic(function, index, _) if isinstance(
            node, Asymptotic
        ) or function in (*EXTREMA, FOR_ALL, "at", "limit", FORMULAS[INDEX]):
            return {index} & _INDEX_LETTERS
    return set()


def of_the_model(trees: Trees, clues: Clues, notation: Notation) -> set[str]:
    """The families of eigenvalues and coefficients. Alone, lambda_1 and lambda_2 are two ridges."""
    below = {name: s for name, s in clues.subscripts.items() if name not in trees.definitions}
    moving = {name for name, _ in varying(trees, clues)}
    return (
        {
            subscript.family
            for name, subscript in below.items()
            if (name in moving or "k" in _letters(subscript)) and model_entry(subscript, notation)
        }
        - notation.model_entries
        - notation.sequences
        - notation.formulas.keys()
    )


def families(trees: Trees, clues: Clues, notation: Notation) -> set[str]:
    """The families whose members must be terms, or entries."""
    members: dict[str, dict[str, Subscript]] = defaultdict(dict)
    present = set().union(*map(names, (*trees.roots, *trees.sorts)))
    for name in present & clues.subscripts.keys() - trees.definitions.keys():
        members[clues.subscripts[name].family][name] = clues.subscripts[name]
    found = set()
    for name, index in varying(trees, clues):
        family = clues.subscripts[name].family
        if notation.model_names or name in notation.abbreviations:
            raise InputError(
                f"{name} is one name, so it would not vary with {index}.",
                f"Write it out in terms of {index}, or declare '{family}: sequence'.",
            )
        found.add(family)
    if not notation.model_names:
        claimed = trees.in_claim()
        # Beside x_t as a term, g_t moves with t as well.
        running = set().union(*map(indices_in, trees.roots))
        for family, terms in members.items():
            is_free = terms.keys().isdisjoint(notation.abbreviations)
            is_moving = any(running & _letters(below) for below in terms.values())
            if is_free and (is_moving or (len(terms) > 1 and _are_related(terms, clues, claimed))):
                found.add(family)
    return found


def _are_related(terms: dict[str, Subscript], clues: Clues, claimed: set[str]) -> bool:
    """As a_t and a_{t+1} are, or x^{(0)} and x^{(1)}, or a_1 and an assumption on a_i."""
    steps = terms.keys() & clues.steps
    if steps and steps != terms.keys():
        raise InputError(
            f"{min(terms.values(), key=str).family} has indices both above and below.",
            "Write a term as x[t], and its entry as x[t][i].",
        )
    if steps or any(isinstance(i, Infix) for below in terms.values() for i in below.indices):
        return bool(steps) or any(map(_letters, terms.values()))
    claimed = claimed.union(
        *(_letters(clues.subscripts[n]) for n in claimed & clues.subscripts.keys())
    )
    general = (_letters(below) & set("ijkt") - claimed for below in terms.values())
    return any(general) and not claimed.isdisjoint(terms)


def standing_alone(trees: Trees) -> set[str]:
    """The names that occur with no index."""
    found, pending = set(), list(trees.roots)
    while pending:
        match part := pending.pop():
            case Name(name):
                found.add(name)
            case Call(function, (Name(), *indices)) if function == INDEX:
                pending += indices
            case _:
                pending += children(part)
    return found
