"""The most general sizes under which a claim's vectors and matrices fit together."""

from collections.abc import Container, Mapping
from itertools import count

from proofs_checks.papers.canonical import factors
from proofs_checks.papers.judging.shapes import (
    LINEAR,
    MATRIX,
    NUMBER,
    OF_EIGENVALUES,
    SPECTRAL,
    TO_NUMBERS,
    is_leaf,
)
from proofs_checks.papers.tasks import Shape
from symbolic.documents.nodes import head, kind_of
from symbolic.language.tree import (
    APPLY,
    FOR_ALL,
    Chain,
    Infix,
    Negate,
    Node,
    Power,
    Transpose,
    call,
    children,
    infix,
    is_product,
    is_sum,
    walk,
    whole,
    with_children,
)

ONE = "1"
Size = tuple[str, str] | None  # None for a number


class Misfit(Exception):
    """The shapes do not fit. It `is_stated` if the sizes that clash are the paper's own."""

    def __init__(self, text: str = "", *, is_stated: bool = False) -> None:
        super().__init__(text)
        self.is_stated = is_stated


class Sizes:
    """An unknown size starts with '?'. `identities` are the names that may be the identity."""

    def __init__(
        self,
        shapes: Mapping[str, Shape],
        stated: Mapping[str, tuple[str, ...]],
        identities: Container[str],
    ) -> None:
        self._shapes, self._stated, self._identities = shapes, stated, identities
        self._same: dict[str, str] = {}
        self._fresh = (f"?{number}" for number in count())
        self._names: dict[str, Size] = {}
        self.symmetric: set[str] = set()
        self.invertible: list[Node] = []

    def of_name(self, name: str) -> Size:
        shape = self._shapes.get(name, NUMBER)
        if name not in self._names and shape is not NUMBER:
            stated = self._stated.get(name, ())
            sizes = stated if len(stated) == 1 + (shape is MATRIX) else ()
            rows, columns = (*sizes, next(self._fresh), next(self._fresh))[:2]
            self._names[name] = (rows, columns if shape is MATRIX else ONE)
        size = self._names.get(name)
        return size and (self._root(size[0]), self._root(size[1]))

    def _root(self, size: str) -> str:
        while size in self._same:
            size = self._same[size]
        return size

    def equate(self, first: str, second: str) -> None:
        low, high = sorted(map(self._root, (first, second)), key=lambda size: size[0] != "?")
        if low != high and (low[0] != "?" or high == ONE):
            raise Misfit(f"A size {low} meets a size {high}.", is_stated=low[0] != "?")
        if low != high:
            self._same[low] = high

    def _square(self, size: Size) -> Size:
        if size:
            self.equate(*size)
        return size

    def fitted(self, node: Node) -> tuple[Node, Size]:
        """The node in the claim language, and its size. Raises `Misfit`."""
        if is_leaf(node):
            if head(node) in self._identities and self._shapes.get(head(node)) is MATRIX:
                return whole(1), (size := next(self._fresh), size)
            return node, self.of_name(head(node))
        kind, skipped = kind_of(node), int(kind_of(node) in (APPLY, "grad"))
        done = [self.fitted(part) for part in children(node)[skipped:]]
        new = with_children(node, (*children(node)[:skipped], *(part for part, _ in done)))
        sizes = [size for _, size in done]
        if _is_zero(new):
            return whole(0), None
        if kind == FOR_ALL or (kind in ("sup", "inf") and not sizes[0]):
            return new, None
        if isinstance(node, Chain) or is_sum(node):
            return new, self._alike([s for part, s in done if s or part != whole(0)])
        if isinstance(new, Infix) and (inner := self._inner_product(new, sizes)):
            return inner, None
        if isinstance(node, Infix):
            return new, self._product(node, sizes)
        if kind == "diff" and sizes[0] is None and len(sizes) == 2 and sizes[1]:
            return call("grad", *children(new)), sizes[1]
        if skipped:
            point = self._names.setdefault(f"{head(children(node)[0])}()", sizes[0])
            return new, self._alike([point, sizes[0]]) if kind == "grad" else None
        if not any(sizes):
            return _of_numbers(new), None
        if not isinstance(node, Negate) and not any(map(self._is_wide, walk(new))):
            raise Misfit  # the size of the identity would be lost
        return self._of_wide(new, sizes)

    def _is_wide(self, node: Node) -> bool:
        return is_leaf(node) and self.of_name(head(node)) is not None

    def _of_wide(self, node: Node, sizes: list[Size]) -> tuple[Node, Size]:
        kind, first, inner = kind_of(node), sizes[0], children(node)[0]
        if first is None or (any(sizes[1:]) and kind != "dot"):
            raise Misfit
        if isinstance(node, Negate) or kind in LINEAR:
            return node, first
        if isinstance(node, Transpose) or kind == "pinv":
            return node, first[::-1]
        if isinstance(node, Power) or kind in OF_EIGENVALUES:
            exponent = node.exponent if isinstance(node, Power) else None
            self.invertible += [inner] if isinstance(exponent, Negate) else []
            if not (exponent and len(list(walk(exponent))) <= 1 + isinstance(exponent, Negate)):
                self.symmetric |= {head(inner)}
            return node, self._square(first)
        if kind == SPECTRAL:
            return call("norm" if ONE in first else "opnorm", inner), None
        if kind in ("tr", "det"):
            self._square(first)
        elif kind == "dot":
            self._alike(sizes)
        elif kind != "opnorm" and (kind != "norm" or (len(sizes) > 1 and ONE not in first)):
            raise Misfit
        return node, None

    def _alike(self, sizes: list[Size]) -> Size:
        wide = [size for size in sizes if size]
        if wide and len(wide) < len(sizes):
            raise Misfit("A number meets a vector or a matrix.")
        for size in wide[1:]:
            self.equate(size[0], wide[0][0])
            self.equate(size[1], wide[0][1])
        return wide[0] if wide else None

    def _inner_product(self, node: Infix, sizes: list[Size]) -> Node | None:
        r"""Two columns side by side, as in w \cdot x."""
        wide = [index for index, size in enumerate(sizes) if size]
        if (
            len(wide) != 2
            or wide[0] + 1 != wide[1]
            or "/" in node.operators[max(wide[0] - 1, 0) : wide[1]]
        ):
            return None
        first, second = wide
        if any(size[1] != ONE for size in sizes if size):
            return None
        self._alike(sizes[first : second + 1])
        parts, signs = node.operands, node.operators
        dot = call("dot", *parts[first : second + 1])
        return infix([*parts[:first], dot, *parts[second + 1 :]], signs[:first] + signs[second:])

    def _product(self, node: Infix, sizes: list[Size]) -> Size:
        found: Size = None
        for operator, size in zip(("*", *node.operators), sizes, strict=True):
            if size and operator == "/":
                raise Misfit
            if size and found:
                self.equate(found[1], size[0])
                size = (found[0], size[1])
            found = None if size == (ONE, ONE) else size or found
        return found


def _is_zero(node: Node) -> bool:
    """Whether it is linear in a 0, which may then stand for a vector or a matrix."""
    if is_product(node):
        return (1, whole(0)) in factors(node)
    is_linear = isinstance(node, Transpose) or kind_of(node) in ("dot", "norm", SPECTRAL, "opnorm")
    return is_linear and whole(0) in children(node)[: 1 + (kind_of(node) == "dot")]


def _of_numbers(node: Node) -> Node:
    """The node, unless it is an operation of vectors."""
    if isinstance(node, Transpose) or (kind_of(node) in TO_NUMBERS and kind_of(node) != APPLY):
        raise Misfit
    return node
