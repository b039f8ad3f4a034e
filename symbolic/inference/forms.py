"""Which names are vectors and matrices: from where they stand, and from their neighbours."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from symbolic.inference.numbers import is_capital, may_be_transposed, numbers
from symbolic.inference.texts import Trees
from symbolic.language.clues import Clues
from symbolic.language.notation import Notation
from symbolic.language.shapes import KEEPING_SHAPE, Form, form, form_of_product, symbol_of
from symbolic.language.tree import (
    APPLY,
    FORMULAS,
    INDEX,
    Call,
    Chain,
    Infix,
    Negate,
    Node,
    Power,
    Transpose,
    children,
    is_product,
    is_sum,
)
from symbolic.language.usual import IDENTITIES

# What is wanted of a node: one of the forms, any shape (None), or nothing (NUMBER).
Wanted = Form | None
_COEFFICIENTS = ("alpha", "gamma", "eta", "kappa", "lambda", "lam", "rho", "sigma", "tau", "t", "c")


class Forms:
    """`vectors` and `matrices` grow from those of the notation. No name in `fixed` is added."""

    def __init__(self, trees: Trees, clues: Clues, notation: Notation, fixed: set[str]) -> None:
        self.vectors, self.matrices = set(notation.vectors), set(notation.matrices)
        self.sequences, self._trees, self._clues = notation.sequences, trees, clues
        sure, self._likely = numbers(trees, clues, self)
        self._fixed = fixed | sure
        self._followed: set[tuple[str, Wanted]] = set()
        self._open_in_let: dict[str, set[str]] = {}
        # What a name's own place shows comes before a guess at which factor is the vector.
        for self._may_guess in (False, True):
            known = -1
            while known < (known := len(self.vectors) + len(self.matrices)):
                self._round()

    def _round(self) -> None:
        self._followed.clear()
        self._open_in_let.clear()
        for name, body in self._trees.definitions.items():
            is_formula = isinstance(body, Call) and body.function in FORMULAS.values()
            self._add(name, form(children(body)[0] if is_formula else body, self))
        for node in self._clues.shaped:
            name = symbol_of(node, self)
            if name not in self._likely or is_capital(name):
                self._want(node, None)
        for node in (*self._clues.symmetric, *self._clues.weights):
            self._want(node, Form.MATRIX)
        points = defaultdict[Node, list[Node]](list)
        for part in reversed(list(self._trees.parts())):
            self._from_place(part)
            if isinstance(part, Call) and part.function in (APPLY, "grad"):
                points[part.arguments[0]] += part.arguments[1:] if len(part.arguments) == 2 else []
        for function, arguments in points.items():
            if symbol_of(function, self) not in self._trees.definitions:
                self._alike(arguments, Form.NUMBER)
        for root in self._trees.roots:
            self._want(root, Form.NUMBER)

    def _add(self, name: str, found: Form) -> None:
        if name not in self.vectors | self.matrices and found in (Form.COLUMN, Form.MATRIX):
            (self.vectors if found is Form.COLUMN else self.matrices).add(name)

    def _from_place(self, node: Node) -> None:
        match node:
            case Transpose(operand):
                self._want(operand, None)
            case Infix(operands, _) if is_product(node):
                if form_of_product(operands, self) is Form.ROW:
                    self._want(node, Form.NUMBER)

    def _want(self, node: Node, wanted: Wanted) -> None:
        if name := symbol_of(node, self):
            self._symbol(name, wanted)
        elif isinstance(node, Transpose):
            self._want(node.operand, wanted if wanted is Form.MATRIX else None)
        elif isinstance(node, Negate) or may_be_transposed(node):
            self._want(children(node)[0], wanted)
        elif isinstance(node, Power):
            self._want(node.base, Form.NUMBER if wanted is Form.NUMBER else Form.MATRIX)
            self._want(node.exponent, Form.NUMBER)
        elif is_sum(node) or (isinstance(node, Chain) and set(node.operators) <= {"==", "!="}):
            self._alike(children(node), wanted)
        elif isinstance(node, Infix):
            self._product(node, wanted)
        else:
            for part, needed in self._arguments(node, wanted):
                self._want(part, needed)

    def _arguments(self, node: Node, wanted: Wanted) -> Iterator[tuple[Node, Wanted]]:
        parts: Sequence[Node] = children(node)
        first: list[Wanted] = []
        match node:
            case Call("dot", (left, right)):
                first = [self._shape_of([right], None), self._shape_of([left], None)]
            case Call("norm" | "opnorm" as function, arguments):
                first = [
                    Form.COLUMN if arguments[1:] else None if function == "norm" else Form.MATRIX
                ]
            case Call("tr" | "det" | "eigmin" | "eigmax" | "pinv"):
                first = [Form.MATRIX]
            case Call(function, (_, *indices)) if function == INDEX:
                first = [Form.MATRIX if indices[1:] else Form.COLUMN]
            case Call("grad" | "argmin" | "argmax"):
                first = [Form.NUMBER, wanted]
            case Call("sqrt" | "exp" | "log") if wanted is not Form.NUMBER:
                first = [Form.MATRIX]
            case Call(function) if function in KEEPING_SHAPE:
                first = [wanted]
        return zip(parts, (*first, *[Form.NUMBER] * len(parts)), strict=False)

    def _symbol(self, name: str, wanted: Wanted) -> None:
        if wanted in (Form.NUMBER, Form.ROW):
            return
        if name in self._trees.definitions:
            if (name, wanted) not in self._followed:
                self._followed.add((name, wanted))
                self._want(self._trees.definitions[name], wanted)
        elif name not in self._fixed:
            if wanted is Form.COLUMN or (wanted is None and not is_capital(name)):
                self._add(name, Form.COLUMN)
            elif is_capital(name):
                self._add(name, Form.MATRIX)

    def _shape_of(self, nodes: Sequence[Node], otherwise: Wanted) -> Wanted:
        """A product that still lacks its last vector looks like a row, or like a matrix."""
        found = {form(node, self) for node in nodes}
        if Form.COLUMN in found:
            return Form.COLUMN
        is_complete = any(
            form(n, self) is Form.MATRIX and not self._may_end_in_vector(n) for n in nodes
        )
        return Form.MATRIX if is_complete and otherwise is not Form.COLUMN else otherwise

    def _alike(self, terms: Sequence[Node], wanted: Wanted) -> None:
        """Terms of a sum have one shape, but a number may stand beside a matrix."""
        for term in sorted(terms, key=lambda term: not is_product(term)):
            self._want(term, self._shape_of(terms, wanted))

    def _product(self, node: Infix, wanted: Wanted) -> None:
        signed = list(zip(("*", *node.operators), node.operands, strict=True))
        factors = [factor for sign, factor in signed if sign == "*"]
        for index, factor in enumerate(factors):
            if self._is_matrix_here(factors, index, wanted):
                self._want(factor, Form.MATRIX)
        state, tail = form_of_product(factors, self), self._tail(node)
        is_plain = all(form(factor, self) is Form.NUMBER for factor in factors)
        needs_vector = wanted in (None, Form.COLUMN)
        preferred = [factor for factor in tail if not self._is_coefficient(factor)]
        if state is Form.ROW and not tail:
            row = next(i for i, f in enumerate(factors) if form(f, self) is not Form.NUMBER)
            before = [f for f in factors[:row] if self._is_open(f) and not self._is_coefficient(f)]
            chosen = before[-1:]
        elif state is Form.ROW or (state is Form.MATRIX and wanted is Form.COLUMN):
            chosen = (preferred or tail)[:1]
        elif state is Form.MATRIX and wanted is not Form.MATRIX:
            chosen = preferred[-1:]
        else:
            is_clear = self._may_guess or len(tail) == 1
            chosen = (preferred or tail)[-1:] if is_plain and needs_vector and is_clear else []
        for _, factor in signed:
            own = form(factor, self)
            if factor is factors[-1] and own is Form.MATRIX and self._may_end_in_vector(factor):
                own = wanted if wanted is Form.MATRIX else Form.NUMBER
            self._want(factor, Form.COLUMN if any(factor is c for c in chosen) else own)

    def _is_matrix_here(self, factors: list[Node], index: int, wanted: Wanted) -> bool:
        """A capital is a matrix beside one or before a vector, but not in L I or L x^T y."""
        if not any(map(is_capital, self._open_names(factors[index]))):
            return False
        before = form_of_product(factors[:index], self)
        later = [f for f in factors[index + 1 :] if form(f, self) is not Form.NUMBER]
        if before is not Form.NUMBER:
            return before is not Form.COLUMN
        if later or any(symbol_of(f, self) in IDENTITIES for f in factors[index + 1 :]):
            is_identity = not later or symbol_of(later[0], self) in IDENTITIES
            return not is_identity and form(later[0], self) is not Form.ROW
        return wanted is not Form.NUMBER and all(form(f, self) is Form.NUMBER for f in factors)

    def _tail(self, node: Node) -> list[Node]:
        """The factors after the last with a shape, as far as they could be vectors."""
        tail: list[Node] = []
        if isinstance(node, Infix) and is_product(node):
            for sign, factor in zip(("*", *node.operators), node.operands, strict=True):
                if form(factor, self) is not Form.NUMBER:
                    tail = []
                elif sign == "*" and self._is_open(factor):
                    tail.append(factor)
        return tail

    def _may_end_in_vector(self, node: Node) -> bool:
        """As X w - y may, and X^T (X w - y)."""
        if is_sum(node):
            terms = [term for term in children(node) if form(term, self) is Form.MATRIX]
            return bool(terms) and all(map(self._may_end_in_vector, terms))
        is_nested = is_product(node) and self._may_end_in_vector(children(node)[-1])
        return is_nested or bool(self._tail(node))

    def _is_open(self, node: Node) -> bool:
        return any(not is_capital(name) for name in self._open_names(node))

    def _is_coefficient(self, node: Node) -> bool:
        return all(name.partition("_")[0] in _COEFFICIENTS for name in self._open_names(node))

    def _open_names(self, node: Node) -> Iterator[str]:
        """The names that could still give a shape to a node that has none."""
        if form(node, self) is not Form.NUMBER:
            return
        if name := symbol_of(node, self):
            if name in self._trees.definitions:
                if name not in self._open_in_let:
                    self._open_in_let[name] = set()  # against a circle of lets
                    self._open_in_let[name] = set(self._open_names(self._trees.definitions[name]))
                yield from self._open_in_let[name]
            elif name not in self._fixed | self._likely:
                yield name
        elif isinstance(node, Infix | Negate):
            if all(form(part, self) is Form.NUMBER for part in children(node)):
                yield from (name for part in children(node) for name in self._open_names(part))
        elif isinstance(node, Call) and node.function == "grad":
            yield from self._open_names(node.arguments[1])
        elif isinstance(node, Power) or (isinstance(node, Call) and node.function in KEEPING_SHAPE):
            yield from self._open_names(children(node)[0])


def symmetric_names(node: Node, forms: Notation) -> Iterator[str]:
    """The matrices that must be symmetric for the node to be."""
    if name := symbol_of(node, forms):
        yield from [name] if name in forms.matrices else []
    elif is_sum(node):
        terms = children(node)
        for term in (t for t in terms if Transpose(t) not in terms):
            yield from symmetric_names(term, forms)
    elif is_product(node):
        factors = [f for f in children(node) if form(f, forms) is not Form.NUMBER]
        while len(factors) > 2 and _are_mirrored(factors[0], factors[-1]):
            yield from symmetric_names(factors[0], forms) if factors[0] == factors[-1] else ()
            factors = factors[1:-1]
        yield from symmetric_names(factors[0], forms) if len(factors) == 1 else ()
    elif isinstance(node, Negate | Power) or (
        isinstance(node, Call) and node.function in KEEPING_SHAPE
    ):
        yield from symmetric_names(children(node)[0], forms)


def _are_mirrored(first: Node, last: Node) -> bool:
    return first in (last, Transpose(last)) or last == Transpose(first)
