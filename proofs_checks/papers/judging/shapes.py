"""Which names of a claim are numbers, vectors and matrices: a guess from their places."""

from collections.abc import Callable, Iterable, Mapping

from proofs_checks.papers.canonical import factors, summands
from proofs_checks.papers.tasks import Shape
from symbolic.documents.nodes import head, kind_of
from symbolic.language.tree import (
    APPLY,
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
    whole,
)

NUMBER, VECTOR, ROW, MATRIX = Shape
SPECTRAL = "spectral"  # a norm that is the Euclidean one of a vector, and the operator norm else
TO_NUMBERS = ("dot", "norm", SPECTRAL, "opnorm", "tr", "det", APPLY)
LINEAR = ("sum", "mean", "integrate")
OF_EIGENVALUES = ("exp", "log", "sqrt")
_PRODUCTS = {
    (VECTOR, VECTOR): NUMBER,
    (ROW, VECTOR): NUMBER,
    (VECTOR, ROW): MATRIX,
    (MATRIX, VECTOR): VECTOR,
}
_COEFFICIENTS = ("eta", "alpha", "gamma", "lambda", "epsilon", "rho", "kappa", "tau", "n", "t")


def is_leaf(node: Node) -> bool:
    return isinstance(node, Name) or kind_of(node) == INDEX


def shape_of(node: Node, of_leaf: Callable[[Node], Shape | None]) -> Shape | None:
    """As far as its parts are known."""
    parts = children(node)
    if isinstance(node, Number) or (kind_of(node) in TO_NUMBERS and not of_leaf(node)):
        return None if node == whole(0) else NUMBER
    if isinstance(node, Transpose):
        inner = shape_of(node.operand, of_leaf)
        return {VECTOR: ROW, ROW: VECTOR}.get(inner, inner) if inner else None
    if isinstance(node, Negate | Power) or kind_of(node) in (*LINEAR, *OF_EIGENVALUES, "pinv"):
        return shape_of(parts[0], of_leaf)
    if not isinstance(node, Infix):
        return of_leaf(node)
    shapes = [shape_of(part, of_leaf) for part in parts]
    wide = [shape for shape in shapes if shape not in (None, NUMBER)]
    if is_sum(node):
        return wide[0] if wide else NUMBER if NUMBER in shapes else None
    found: Shape | None = NUMBER
    for shape in wide:
        found = shape if found is NUMBER else _PRODUCTS.get((found, shape), found)  # type: ignore[arg-type]
    return None if not wide and None in shapes else found


class Guess:
    """`capital` is the shape of a capital letter that multiplies a vector or a matrix."""

    def __init__(
        self, known: Mapping[str, Shape], is_capital: Callable[[str], bool], capital: Shape
    ) -> None:
        self.shapes, self._is_capital, self._capital = dict(known), is_capital, capital

    def of(self, node: Node) -> Shape | None:
        return shape_of(node, self._of_leaf)

    def _of_leaf(self, node: Node) -> Shape | None:
        if kind_of(node) in ("grad", "diff"):
            return self.of(children(node)[1])
        return (
            self.shapes.get(head(node))
            if is_leaf(node)
            else None
            if kind_of(node) == APPLY
            else NUMBER
        )

    def settle(self, trees: Iterable[Node]) -> dict[str, Shape]:
        for tree in (*trees, *trees, *trees):
            self.expect(tree, None)
        return self.shapes

    def _wide(self, node: Node) -> Shape:
        """The shape of something that is no number."""
        if (shape := self.of(node)) not in (None, NUMBER):
            return shape or VECTOR
        last = [part for power, part in factors(summands(node)[-1][1]) if power > 0][-1]
        last = last.base if isinstance(last, Power) else last
        is_matrix = is_leaf(last) and self._is_capital(head(last)) and self._capital is not VECTOR
        return MATRIX if is_matrix else VECTOR

    def expect(self, node: Node, wanted: Shape | None) -> None:
        parts, kind = children(node), kind_of(node)
        wanted = None if wanted is NUMBER else wanted
        if is_leaf(node):
            if wanted:
                self.shapes.setdefault(head(node), VECTOR if wanted is ROW else wanted)
        elif isinstance(node, Transpose):
            self.expect(node.operand, self._wide(node.operand))
        elif is_sum(node) or isinstance(node, Chain | Negate):
            shapes = (shape for shape in map(self.of, parts) if shape not in (None, NUMBER))
            wanted = wanted or next(shapes, None)
            for part in parts:
                self.expect(part, wanted)
        elif isinstance(node, Infix):
            self._product(node, wanted)
        elif isinstance(node, Power) or kind in (*LINEAR, *OF_EIGENVALUES):
            self.expect(parts[0], wanted if wanted is MATRIX or kind in LINEAR else None)
            for part in parts[1:]:
                self.expect(part, None)
        elif kind in ("dot", "norm", SPECTRAL):
            inside = parts[: 1 + (kind == "dot")]
            known = [shape for shape in map(self.of, inside) if shape not in (None, NUMBER)]
            for part in inside:
                self.expect(part, known[0] if known else self._wide(part))
        elif kind in (APPLY, "grad"):
            self.expect(parts[1], wanted if kind == "grad" else None)
        else:
            for part in parts:
                self.expect(part, MATRIX if kind in ("tr", "det", "opnorm", "pinv") else None)

    def _product(self, node: Infix, wanted: Shape | None) -> None:
        above = [part for power, part in factors(node) if power > 0]
        for _, part in factors(node):
            self.expect(part, None)
        shapes = [self.of(part) for part in above]
        unknown = [index for index, shape in enumerate(shapes) if shape is None]
        capitals = [i for i in unknown if self._is_capital(head(_base(above[i])))]
        small = [i for i in unknown if i not in capitals and head(above[i]) not in _COEFFICIENTS]
        wide = [index for index, shape in enumerate(shapes) if shape not in (None, NUMBER)]
        is_open = bool(wide) and shapes[wide[-1]] is not VECTOR and wanted not in (ROW, MATRIX)
        if is_open and self.of(node) in (ROW, MATRIX) and (ROW in shapes or wanted or small):
            later = [i for i in small if i > wide[-1]] or [i for i in capitals if i > wide[-1]]
            if later and (later[-1] in small or wanted is VECTOR or self.of(node) is ROW):
                self.expect(above[later[-1]], VECTOR)
        elif wanted and unknown and self.of(node) in (None, NUMBER):
            carriers = (capitals if wanted is MATRIX else small) or unknown
            self.expect(above[carriers[-1]], wanted)
        if self._capital is MATRIX and (wide or wanted):
            for index in capitals:
                self.expect(above[index], MATRIX)


def _base(node: Node) -> Node:
    return node.base if isinstance(node, Power) else node


def plainly_numbers(trees: Iterable[Node], *, orders_matrices: bool) -> set[str]:
    """The names that stand where only a number can: below a line, in an exponent, beside <."""
    places: list[Node] = []
    for part in (part for tree in trees for part in walk(tree)):
        if isinstance(part, Infix) and not is_sum(part):
            places += (factor for power, factor in factors(part) if power < 0)
        elif isinstance(part, Power):
            places.append(part.exponent)
        elif isinstance(part, Chain) and part.operators[0] not in "==!=" and not orders_matrices:
            places += (t for side in part.operands for _, t in summands(side) if is_leaf(t))
        elif kind_of(part) == "diff" and any(isinstance(p, Transpose) for p in walk(part)):
            places += (term for _, term in summands(children(part)[0]) if is_leaf(term))
        elif kind_of(part) == "sum":
            places += children(part)[2:]
        elif isinstance(part, Call) and part.function in ("min", "max", "binomial", "factorial"):
            places += part.arguments
    found = set()
    while places:
        place = places.pop()
        if is_leaf(place):
            found.add(head(place))
        elif (
            isinstance(place, Negate | Power)
            or is_sum(place)
            or kind_of(place) in OF_EIGENVALUES
            or (isinstance(place, Infix) and not any(isinstance(p, Transpose) for p in walk(place)))
        ):
            places += children(place)
    return found
