"""A spectrum and a target stand outside the formulas, so nothing in a claim can move them."""

from collections.abc import Iterable, Iterator

from symbolic.core.errors import InputError
from symbolic.language.tree import BINDERS, Asymptotic, Call, Node, names, walk
from symbolic.meaning.reading import Context


def refuse_moving_spectrum(trees: Iterable[Node], context: Context, used: Iterable[str]) -> None:
    """Refuse to move one of the names `used` in the spectrum or the target, or what it rests on."""
    held = context.scope.reached_from(set(used) - {"k"})
    for tree in (*trees, *context.assumed, *context.scope.definitions.values()):
        for name in held.intersection(_moved_in(tree)):
            raise InputError(
                f"The spectrum or the target depends on {name}, so {name} cannot move in a"
                " derivative, a limit, a rate, a sum or at(...).",
                f"Compare values of {name} with `phicurve eval` or `phicurve curve`.",
            )


def _moved_in(tree: Node) -> Iterator[str]:
    for node in walk(tree):
        if isinstance(node, Asymptotic):
            yield node.variable
        elif isinstance(node, Call) and node.function in BINDERS:
            yield from names(node.arguments[1])
