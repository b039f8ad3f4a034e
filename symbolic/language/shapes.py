"""Whether a tree is a number, a vector or a matrix, as far as the sorts of its names tell."""

from collections.abc import Container, Iterable
from enum import Enum, auto
from typing import Protocol

from symbolic.language.tree import (
    INDEX,
    Call,
    Infix,
    Name,
    Negate,
    Node,
    Power,
    Transpose,
    is_sum,
)

# Functions whose value has the shape of their first argument.
KEEPING_SHAPE = ("sqrt", "exp", "log", "pinv", "mean", "sum", "at")


class Form(Enum):
    NUMBER = auto()
    COLUMN = auto()
    ROW = auto()
    MATRIX = auto()


class Sorts(Protocol):
    @property
    def vectors(self) -> Container[str]: ...
    @property
    def matrices(self) -> Container[str]: ...
    @property
    def sequences(self) -> Container[str]: ...


_TRANSPOSED = {Form.COLUMN: Form.ROW, Form.ROW: Form.COLUMN}
# Two columns side by side are an inner product that is written with a dot.
_PRODUCTS = {
    (Form.ROW, Form.COLUMN): Form.NUMBER,
    (Form.COLUMN, Form.COLUMN): Form.NUMBER,
    (Form.COLUMN, Form.ROW): Form.MATRIX,
    (Form.ROW, Form.MATRIX): Form.ROW,
}


def symbol_of(node: Node, sorts: Sorts) -> str:
    """The name whose sort the node has: its own, or that of the sequence whose term it is."""
    match node:
        case Name(name):
            return name
        case Call(function, (Name(name), *_)) if function == INDEX and name in sorts.sequences:
            return name
    return ""


def form(node: Node, sorts: Sorts) -> Form:
    """Shapes are not checked here. Whatever is not known to have one is a number."""
    if name := symbol_of(node, sorts):
        if name in sorts.vectors:
            return Form.COLUMN
        return Form.MATRIX if name in sorts.matrices else Form.NUMBER
    match node:
        case Negate(operand) | Power(operand, _):
            return form(operand, sorts)
        case Transpose(operand):
            inner = form(operand, sorts)
            return _TRANSPOSED.get(inner, inner)
        case Infix(operands, _) if is_sum(node):
            forms = (form(operand, sorts) for operand in operands)
            return next((found for found in forms if found is not Form.NUMBER), Form.NUMBER)
        case Infix(operands, _):
            return form_of_product(operands, sorts)
        case Call("grad" | "argmin" | "argmax", (_, point, *_)):
            return form(point, sorts)
        case Call("var" | "cov", (first, *_)) if form(first, sorts) is Form.COLUMN:
            return Form.MATRIX
        case Call(function, (first, *_)) if function in KEEPING_SHAPE:
            return form(first, sorts)
    return Form.NUMBER


def form_of_product(factors: Iterable[Node], sorts: Sorts) -> Form:
    product = Form.NUMBER
    for factor in factors:
        if (found := form(factor, sorts)) is not Form.NUMBER:
            product = _PRODUCTS.get((product, found), found)
    return product
