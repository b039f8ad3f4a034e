"""The names that stand where only a number fits."""

from collections.abc import Iterator

from symbolic.inference.texts import Trees
from symbolic.language.clues import Clues
from symbolic.language.shapes import Sorts, symbol_of
from symbolic.language.tree import (
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    children,
    is_sum,
    walk,
)

_OF_NUMBERS = ("abs", "min", "max", "sin", "cos", "tanh", "floor", "ceil", "gamma", "factorial")
_OF_EIGENVALUES = ("sqrt", "exp", "log")


def is_capital(name: str) -> bool:
    return name[0].isupper()


def may_be_transposed(node: Node) -> bool:
    """Whether it is a power that is a transpose as soon as its base has a shape."""
    return isinstance(node, Power) and node.exponent in (Name("T"), Negate(Name("T")))


def numbers(trees: Trees, clues: Clues, sorts: Sorts) -> tuple[set[str], set[str]]:
    """Those that are sure to be numbers, and those that are unless more is shown."""
    sure: set[str] = set()
    likely: set[str] = set()
    for part in trees.parts():
        for node, may_be_matrix in _scalar_places(part):
            for name, is_alone in _symbols(node, sorts):
                if not (may_be_matrix and is_capital(name)):
                    (sure if is_alone else likely).add(name)
        if isinstance(part, Chain) and set(part.operators) & {"<", "<=", ">", ">="}:
            sides = (side for side in part.operands if side not in clues.symmetric)
            likely |= {name for side in sides for name, _ in _symbols(side, sorts)}
    return sure, likely


def _scalar_places(node: Node) -> Iterator[tuple[Node, bool]]:
    """Each child that is no vector, and whether it may be a square matrix."""
    match node:
        case Power(base, exponent) if not may_be_transposed(node):
            yield from ((base, True), (exponent, False))
        case Infix(operands, _) if is_sum(node):
            if any(isinstance(term, Number) and term.value for term in operands):
                yield node, True
        case Infix(operands, operators):
            yield from (
                (o, False) for o, s in zip(operands[1:], operators, strict=True) if s == "/"
            )
        case Call(function, (_, *rest)) if function in ("sum", "product", "norm", INDEX):
            yield from ((part, False) for part in rest)
        case Call(function, arguments) if function in (*_OF_NUMBERS, *_OF_EIGENVALUES):
            yield from ((part, function in _OF_EIGENVALUES) for part in arguments)


def _symbols(node: Node, sorts: Sorts, *, is_alone: bool = True) -> Iterator[tuple[str, bool]]:
    """The names that make up a value, and whether each is a whole term of it."""
    if name := symbol_of(node, sorts):
        yield name, is_alone
    elif isinstance(node, Negate) or is_sum(node):
        for part in children(node):
            yield from _symbols(part, sorts, is_alone=is_alone)
    elif isinstance(node, Infix) and not any(
        isinstance(part, Transpose) or may_be_transposed(part) for part in walk(node)
    ):
        for factor in node.operands:
            yield from _symbols(factor, sorts, is_alone=False)
