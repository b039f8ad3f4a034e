"""Which sizes must be equal for the shapes of a claim to fit."""

from collections.abc import Mapping
from functools import reduce

from symbolic.inference.texts import Trees
from symbolic.language.clues import OPEN_END
from symbolic.language.notation import Notation
from symbolic.language.shapes import KEEPING_SHAPE, symbol_of
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Negate,
    Node,
    Power,
    Transpose,
    children,
    is_sum,
    whole,
)

# A size is a tree. One that is still unknown has a name that no user can write.
Shape = tuple[Node, Node]
ONE = whole(1)
_UNKNOWN = "size of "


def unknown(label: str) -> Name:
    return Name(_UNKNOWN + label)


def is_unknown(size: Node) -> bool:
    return isinstance(size, Name) and size.name.startswith((_UNKNOWN, OPEN_END))


class Sizes:
    """Sizes that cannot be equal are left apart, for the reader to say what does not fit.

    `entries` has the size over which each index of an entry runs.
    """

    def __init__(self, trees: Trees, notation: Notation, shapes: Mapping[str, Shape]) -> None:
        self._trees, self._notation = trees, notation
        self._shapes: dict[str, Shape | None] = dict(shapes)
        self._same_as: dict[Node, Node] = {}
        self._points: dict[Node, Shape] = {}
        self.entries: dict[str, Node] = {}
        for root in trees.roots:
            self._shape(root)

    def find(self, size: Node) -> Node:
        while size in self._same_as:
            size = self._same_as[size]
        return size

    def equate(self, first: Node, second: Node) -> None:
        known, other = sorted((self.find(first), self.find(second)), key=is_unknown)
        if known != other and is_unknown(other) and known != ONE:
            self._same_as[other] = known

    def _shape(self, node: Node) -> Shape | None:
        if name := symbol_of(node, self._notation):
            if name not in self._shapes:
                self._shapes[name] = None
                if name in self._trees.definitions:
                    self._shapes[name] = self._shape(self._trees.definitions[name])
            return self._shapes[name]
        parts = [self._shape(child) for child in children(node)]
        match node:
            case Negate():
                return parts[0]
            case Transpose():
                return parts[0] and parts[0][::-1]
            case Power():
                return self._square(parts[0])
            case Infix() if not is_sum(node):
                return reduce(self._times, parts)
            case Infix() | Chain():
                shape = reduce(self._alike, parts)
                has_number = any(
                    p is None and c != whole(0) for p, c in zip(parts, children(node), strict=True)
                )
                return self._square(shape) if has_number else shape
            case Call():
                return self._of_call(node, parts)
        return None

    def _of_call(self, node: Call, parts: list[Shape | None]) -> Shape | None:
        function, first = node.function, parts[0]
        if function in ("tr", "det", "eigmin", "eigmax", "sqrt", "exp", "log"):
            self._square(first)
        elif function == "dot":
            self._alike(*parts)
        elif function == INDEX and first:
            for index, size in zip(node.arguments[1:], first, strict=False):
                if isinstance(index, Name):
                    self.entries.setdefault(index.name, size)
        elif function in (APPLY, "grad") and len(parts) == 2 and parts[1]:
            self._alike(parts[1], self._points.setdefault(node.arguments[0], parts[1]))
        if function in ("sum", "product") and node.arguments[2] == ONE:
            self._over_entries(node)
        if function in ("grad", "argmin", "argmax"):
            return parts[1]
        if function == "pinv":
            return first and first[::-1]
        if function in ("var", "cov"):
            return self._times(first, parts[-1] and parts[-1][::-1])
        return first if function in KEEPING_SHAPE else None

    def _over_entries(self, total: Call) -> None:
        """A sum from 1 over entries runs over them all."""
        _, index, _, last = total.arguments
        if isinstance(index, Name) and index.name in self.entries:
            size = self.entries.pop(index.name)
            if isinstance(last, Name):
                self.equate(size, last)

    def _square(self, shape: Shape | None) -> Shape | None:
        if shape:
            self.equate(*shape)
        return shape

    def _alike(self, left: Shape | None, right: Shape | None) -> Shape | None:
        for pair in zip(left or (), right or (), strict=False):
            self.equate(*pair)
        return left or right

    def _times(self, left: Shape | None, right: Shape | None) -> Shape | None:
        if not (left and right):
            return left or right
        self.equate(left[1], right[0])
        return None if (left[0], right[1]) == (ONE, ONE) else (left[0], right[1])
