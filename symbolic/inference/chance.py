"""Which names are random: the capitals under a mean or a probability."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from symbolic.core.errors import InputError
from symbolic.inference.numbers import is_capital
from symbolic.inference.texts import Trees
from symbolic.language.clues import Clues
from symbolic.language.tree import (
    FOR_ALL,
    INDEX,
    MEAN_WORDS,
    Call,
    Chain,
    Name,
    Node,
    children,
    free_names,
    is_product,
    names,
)

_NOISES = ("epsilon", "xi")


def random_names(trees: Trees, clues: Clues, random: set[str], fixed: set[str]) -> set[str]:
    r"""`random` are known to be. A capital that the claim also has outside every mean, as M in
    \Pr(X \ge M) \le \mathbb{E} X/M, is a constant."""
    outside = _reached(
        {n for tree in trees.subjects for n in _outside(tree)}, trees.definitions, is_outside=True
    )
    counts = (a for c in trees.calls("sum", "product", INDEX) for a in c.arguments[1:])
    fixed = fixed.union(*map(names, counts))
    for (one, law), (other, again) in combinations(sorted(clues.drawn), 2):
        if one == other or (law and law == again):
            raise InputError(
                f"A law with no formula is not read, so it would say nothing of {other}.",
                "Give each law's variable its own name, and declare copies as in 'x: iid'.",
            )
    subscripts = dict(clues.means)
    inside = {m: _reached(free_names(m), trees.definitions) for m in trees.calls(*MEAN_WORDS)}
    found = set(random)
    for mean, used in inside.items():
        is_alone = len(used - fixed) == 1
        capitals = {n for n in used - fixed if is_capital(n) and (is_alone or n not in outside)}
        found |= subscripts[mean] & used - fixed if mean in subscripts else capitals
    for mean, used in inside.items():
        if mean in subscripts and subscripts[mean] != used & found:
            raise InputError(
                f"The mean over {', '.join(sorted(subscripts[mean]))} may be a conditional one.",
                "A mean is over all that is random in it: drop the subscript, and declare those"
                " names, as in 'X: random'.",
            )
        if not used & found and (name := min(used - fixed, default="")):
            raise InputError(
                "It is unclear what is random in a mean or a probability.",
                f"Declare it, as in '{name}: random'.",
            )
    _require_fixed(trees, found | fixed | trees.definitions.keys(), found)
    return found - random


def _require_fixed(trees: Trees, known: set[str], random: set[str]) -> None:
    """Noise, and the whole side of a covariance, are hardly meant to be constants."""
    outside = {name for root in trees.roots for name in _outside(root)}
    for mean in trees.calls("mean", "var", "cov"):
        for side in (_reached(free_names(part), trees.definitions) for part in mean.arguments):
            is_idle = mean.function == "cov" and not side & random
            for name in sorted(side - known - outside):
                if is_idle or name.partition("_")[0] in _NOISES:
                    raise InputError(
                        f"{name} may be random, or a constant.",
                        f"Declare '{name}: random', or assume a range for a constant.",
                    )
    for product in (p for tree in trees.subjects for p in _around_means(tree) if is_product(p)):
        for first, second in combinations(children(product), 2):
            if getattr(first, "function", "") == "mean" and random.intersection(_outside(second)):
                raise InputError(
                    "A random factor follows a mean, and may be meant to be inside it.",
                    "Bracket all that the mean is of, or put the factor in front.",
                )


def require_random_effects(trees: Trees, random: set[str]) -> None:
    """What an equation gives in terms of a random name, and is then averaged, must be random."""
    means = (_reached(free_names(mean), trees.definitions) for mean in trees.calls(*MEAN_WORDS))
    averaged = set().union(*means) - random - trees.definitions.keys()
    for name, value in (pair for tree in trees.assumed for pair in _equations(tree)):
        sources = _reached(set(_outside(value)), trees.definitions, is_outside=True) & random
        if name in averaged and sources:
            raise InputError(
                f"{name} is not random, so its equation would make {min(sources)} a constant.",
                f"Add 'random' to the declaration of {name}.",
            )


def _equations(node: Node) -> Iterator[tuple[str, Node]]:
    """A name or its term on the left, with the right side."""
    match node:
        case Call(function, (statement, *_)) if function == FOR_ALL:
            yield from _equations(statement)
        case Chain((Name(name), value), ("==",)):
            yield name, value
        case Chain((Call(function, (Name(name), *_)), value), ("==",)) if function == INDEX:
            yield name, value


def _outside(node: Node) -> Iterator[str]:
    return (part.name for part in _around_means(node) if isinstance(part, Name))


def _around_means(node: Node) -> Iterator[Node]:
    if not (isinstance(node, Call) and node.function in MEAN_WORDS):
        yield node
        for child in children(node):
            yield from _around_means(child)


def _reached(
    start: set[str], definitions: Mapping[str, Node], *, is_outside: bool = False
) -> set[str]:
    reached, pending = set(), set(start)
    while pending:
        reached.add(name := pending.pop())
        if name in definitions:
            pending |= set((_outside if is_outside else free_names)(definitions[name])) - reached
    return reached
