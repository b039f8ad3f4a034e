"""Expressions in a target language."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.language.tree import Call, Chain, Infix, Logic, Name, Negate, Node, Number, Power
from symbolic.printing.from_sympy import to_tree
from symbolic.printing.programs.dialect import Dialect
from symbolic.printing.programs.statements import (
    ARRAYS,
    EPSILON,
    NOT_A_NUMBER,
    Invocation,
    Template,
)
from symbolic.printing.programs.targets import DIALECTS
from symbolic.printing.text import Level, level, to_text

_SMALL_WHOLE = 100  # an exponent up to here stays an integer, which any base can be raised to


@dataclass(frozen=True)
class ExpressionWriter:
    """Writes expressions whose symbols have these `identifiers`."""

    dialect: Dialect
    identifiers: Mapping[sp.Basic, str]
    _parts: Mapping[str, str] = field(default_factory=dict)

    def code(self, expression: sp.Basic | int) -> str:
        """Symbols, calls and templates are written first, and stand in the tree as names."""
        expression = sp.S(expression)
        known = {*self.identifiers, EPSILON, NOT_A_NUMBER}
        parts = (part for part in _leaves(expression) if part in known or not part.is_Symbol)
        keys = {part: f"part{index}" for index, part in enumerate(parts)}
        written = {key: self._part(part) for part, key in keys.items()}
        return replace(self, _parts=written)._exact(to_tree(expression, named=keys))

    def _part(self, part: sp.Basic) -> str:
        if part in (EPSILON, NOT_A_NUMBER):
            return self._fill(part.name)
        if part.is_Symbol:
            return self.identifiers[part]
        head, *arguments = part.args
        if isinstance(part, Template):
            return self._fill(str(head), *map(self._argument, arguments))
        written = [self.code(argument) for argument in arguments]
        if self.dialect.length_parameter and (count := sum(a in ARRAYS for a in arguments)):
            written.insert(count, self.dialect.length_parameter[1])
        return f"{self.identifiers[head]}({', '.join(written)})"

    def _argument(self, argument: sp.Basic) -> str:
        # An order of differentiation has to be an integer.
        is_order = argument.is_Integer and not self.dialect.is_symbolic and argument < _SMALL_WHOLE
        return str(argument) if is_order else self.code(argument)

    def _fill(self, name: str, *arguments: str) -> str:
        if name not in self.dialect.templates:
            able = [t for t, dialect in DIALECTS.items() if name in dialect.templates]
            raise InputError(
                f"Code for {self.dialect.name} cannot compute '{name.replace('_', ' ')}'.",
                f"Generate code for {' or '.join(able)}." if able else "Put its closed form in.",
            )
        return self.dialect.templates[name].format(*arguments)

    def _write(self, node: Node) -> str:
        match node:
            case Number():
                return self._number(node)
            case Name("pi" | "oo"):
                return self._fill(node.name)
            case Name():
                return self._parts.get(node.name, node.name)
            case Negate():
                return "-" + self._at_least(Level.PRODUCT, node.operand)
            case Power():
                return self._power(node)
            case Call():
                return self._call(node.function, [self._exact(a) for a in node.arguments])
            case Logic():
                operators = (node.operator,) * (len(node.operands) - 1)
                return self._joined(node.operands, operators, Level.CHAIN)
            case Infix() | Chain():
                return self._joined(node.operands, node.operators, level(node) + 1)
        raise InputError("Code is generated for numbers, not matrices.", "Take a trace.")

    def _number(self, number: Number) -> str:
        text = to_text(number)
        if "number" in self.dialect.templates:
            return text if text.isdigit() else self._fill("number", text)
        if math.isinf(float(text)):
            raise InputError(
                f"A constant is too large for {self.dialect.name}.", "Generate code for mpmath."
            )
        return repr(float(text))

    def _exact(self, node: Node) -> str:
        """Where Python's own integers would divide into floats, a literal is made exact."""
        if "number" in self.dialect.templates:
            match node:
                case Number():
                    text = to_text(node)
                    return self._fill("whole" if text.isdigit() else "number", text)
                case Negate(Number() as size):
                    return "-" + self._exact(size)
        return self._write(node)

    def _at_least(self, least: int, node: Node) -> str:
        return self._write(node) if level(node) >= least else f"({self._write(node)})"

    def _power(self, node: Power) -> str:
        if "^" in self.dialect.templates:
            return self._fill("^", self._write(node.base), self._write(node.exponent))
        is_literal = isinstance(node.base, Number)
        base = self._exact(node.base) if is_literal else self._at_least(Level.ATOM, node.base)
        exponent = self._at_least(Level.ATOM, node.exponent)
        if isinstance(node.exponent, Number) and node.exponent.value in range(_SMALL_WHOLE):
            exponent = to_text(node.exponent)
        return f"{base}{self.dialect.operators.get('^', '^')}{exponent}"

    def _joined(self, operands: tuple[Node, ...], operators: tuple[str, ...], least: int) -> str:
        text = self._at_least(least, operands[0])
        for operator, operand in zip(operators, operands[1:], strict=True):
            is_divisor = operator == "/" and isinstance(operand, Number)
            right = self._exact(operand) if is_divisor else self._at_least(least, operand)
            if operator in self.dialect.templates:
                text = self._fill(operator, text, right)
            else:
                text += f" {self.dialect.operators.get(operator, operator)} {right}"
        return text

    def _call(self, function: str, arguments: list[str]) -> str:
        if function in ("min", "max"):
            return reduce(lambda left, right: self._fill(function, left, right), arguments)
        if function == "cases":
            text = arguments.pop() if len(arguments) % 2 else self._fill("nan")
            while arguments:
                *arguments, value, condition = arguments
                text = self._fill("cases", value, condition, text)
            return text
        is_hurwitz = function == "zeta" and len(arguments) == 2
        return self._fill("hurwitz_zeta" if is_hurwitz else function, *arguments)


def _leaves(expression: sp.Basic) -> list[sp.Basic]:
    if expression.is_Symbol or isinstance(expression, Template | Invocation):
        return [expression]
    return [leaf for part in expression.args for leaf in _leaves(part)]
