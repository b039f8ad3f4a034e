"""A syntax tree as plain text that reads back as the same tree."""

from decimal import Decimal
from enum import IntEnum
from fractions import Fraction

from symbolic.language import tree
from symbolic.language.tree import (
    Asymptotic,
    Call,
    Chain,
    Infix,
    Logic,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    is_sum,
)

_MOST_ZEROS = 6  # a number with more leading or trailing zeros is written with an exponent


class Level(IntEnum):
    """How tightly a node holds together."""

    STATEMENT = 0
    OR = 1
    AND = 2
    CHAIN = 3
    SUM = 4
    SIGNED = 5
    PRODUCT = 6
    POWER = 7
    ATOM = 8


def level(node: Node) -> Level:
    match node:
        case Asymptotic() | Call(tree.FOR_ALL | tree.IMPLIES):
            return Level.STATEMENT
        case Logic():
            return Level.OR if node.operator == "or" else Level.AND
        case Chain():
            return Level.CHAIN
        case Infix():
            return Level.SUM if is_sum(node) else Level.PRODUCT
        case Negate():
            return Level.SIGNED
        case Power():
            return Level.POWER
    return Level.ATOM


def decimal_parts(value: Fraction) -> tuple[str, int]:
    """A terminating decimal as digits and a power of ten, which is 0 for everyday numbers.

    >>> decimal_parts(Fraction(1, 8)), decimal_parts(Fraction(15, 10**31))
    (('0.125', 0), ('1.5', -30))
    """
    places = value.denominator.bit_length()
    written = Decimal(value.numerator * 10**places // value.denominator).as_tuple().digits
    digits = "".join(map(str, written)).rstrip("0")
    if not digits:
        return "0", 0
    last = len(written) - len(digits) - places
    first = last + len(digits) - 1
    if last > _MOST_ZEROS or first < -_MOST_ZEROS:
        return f"{digits[0]}.{digits[1:]}".rstrip("."), first
    return format(Decimal(f"{digits}e{last}"), "f"), 0


def to_text(node: Node) -> str:
    """The tree in the claim language, with only the brackets it needs.

    >>> from symbolic.language.parser import parse
    >>> to_text(parse("((a+b))**-2*ln(x)≤.50"))
    '(a + b)^-2*log(x) <= 0.5'
    """
    match node:
        case Number():
            digits, exponent = decimal_parts(node.value)
            return f"{digits}e{exponent}" if exponent else digits
        case Name():
            return node.name
        case Call(tree.INDEX, (base, *indices)):
            return f"{_at_least(Level.ATOM, base)}[{', '.join(map(to_text, indices))}]"
        case Call(tree.APPLY, (function, *arguments)):
            return f"{to_text(function)}({', '.join(map(to_text, arguments))})"
        case Call(tree.FOR_ALL):
            statement, ranges = tree.quantified(node)
            return f"{to_text(statement)} for all {', '.join(map(to_text, ranges))}"
        case Call(tree.IMPLIES, (premise, conclusion)):
            return f"{to_text(premise)} => {to_text(conclusion)}"
        case Call():
            return f"{node.function}({', '.join(map(to_text, node.arguments))})"
        case Negate():
            return "-" + _at_least(Level.PRODUCT, node.operand)
        case Transpose(Number()):
            return f"({to_text(node.operand)}).T"
        case Transpose():
            return _at_least(Level.ATOM, node.operand) + ".T"
        case Power(base, Negate(Number() as size)):
            return f"{_at_least(Level.ATOM, base)}^-{to_text(size)}"
        case Power():
            return f"{_at_least(Level.ATOM, node.base)}^{_at_least(Level.ATOM, node.exponent)}"
        case Infix() | Chain():
            return _joined(node)
        case Logic():
            return f" {node.operator} ".join(_at_least(Level.CHAIN, o) for o in node.operands)
        case Asymptotic():
            return f"{to_text(node.relation)} as {node.variable} -> {to_text(node.point)}"


def _at_least(least: int, node: Node) -> str:
    return to_text(node) if level(node) >= least else f"({to_text(node)})"


def _joined(node: Infix | Chain) -> str:
    own = level(node)
    space = "" if own is Level.PRODUCT else " "
    later = Level.PRODUCT if own is Level.SUM else own + 1
    first, *rest = node.operands
    return _at_least(own, first) + "".join(
        f"{space}{operator}{space}{_at_least(later, operand)}"
        for operator, operand in zip(node.operators, rest, strict=True)
    )
