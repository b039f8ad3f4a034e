"""The meaning of each node of the tree, where some names are bound."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any

from numeric.direct.arithmetic import Arithmetic, Valueless
from numeric.direct.calculus import Function, derivative, integral
from numeric.direct.extrema import extremum
from numeric.direct.functions import apply
from numeric.direct.rounded import Real, Rounded, finite
from numeric.direct.series import product, total
from numeric.direct.watching import Kind
from symbolic.core.errors import OutOfReach
from symbolic.language.tree import (
    EXTREMA,
    INDEX,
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
    free_names,
    names,
    walk,
)
from symbolic.meaning.scope import Scope

SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
DRAWN = "outcome of "  # before a random name, it makes one that no user can write
_ALWAYS_DEFINED = [
    "exp",
    "abs",
    "sign",
    "floor",
    "ceil",
    "sin",
    "cos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "erf",
    "erfc",
    "min",
    "max",
]


class Unchosen(Exception):
    """A random value was asked for before its outcome was chosen."""

    def __init__(self, law: Any) -> None:
        self.law = law


class NoValueGiven(OutOfReach):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name}, which has no value")
        self.name = name


class Composite(ABC):
    """A value that is not a number. Each further sort is a subclass."""

    @abstractmethod
    def apply(self, frame: "Frame", operation: str, operands: Sequence["Value"]) -> "Value":
        """The result of an operation, of whose operands this is the first that is no number.

        The operation is a function's name, one of `+ - * / ^`, `negate` or `transpose`.
        """

    def relation(self, frame: "Frame", operator: str, left: "Value", right: "Value") -> bool | None:
        raise OutOfReach("a relation between things that are not numbers")


Value = Real | Composite


class Given(ABC):
    """What a declared name stands for. Its value may depend on the frame, as on an outcome."""

    @abstractmethod
    def value(self, frame: "Frame") -> Value: ...


@dataclass(frozen=True)
class World:
    """What all frames of one evaluation share.

    `theory(frame, name)` is the value of a model's quantity or matrix. `memory` holds results
    that are dear, under keys that say all on which they depend.
    """

    scope: Scope
    values: Mapping[str, Node | Fraction]
    objects: Mapping[str, object]
    arithmetic: Arithmetic
    theory: "Callable[[Frame, str], Value]"
    memory: dict[object, Any] = field(default_factory=dict)


class Frame:
    """A let is read anew in each frame, so that a binder acts through it."""

    def __init__(self, world: World, bound: Mapping[str, Value] | None = None) -> None:
        self.world, self.bound, self.arithmetic = world, bound or {}, world.arithmetic
        self._known: dict[str, Value] = {}

    def binding(self, name: str, value: Value) -> "Frame":
        return Frame(self.world, {**self.bound, name: value})

    def function(self, body: Node, variable: Node) -> Function:
        (name,) = names(variable)
        return lambda x: self.binding(name, x).number(body)

    def number(self, node: Node) -> Real:
        if isinstance(value := self.value(node), Composite):
            raise OutOfReach("something other than a number")
        return value

    def value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self.named(name)
            case Number(number):
                return number
            case Infix(operands, operators):
                value = self.value(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    value = self.operate(operator, value, self.value(operand))
                return value if operators[0] in "+-" else self._peak(value)
            case Power(base, exponent):
                return self._peak(self.operate("^", self.value(base), self.value(exponent)))
            case Negate(operand):
                return self.operate("negate", self.value(operand))
            case Transpose(operand):
                return self.operate("transpose", self.value(operand))
            case Call(function, arguments):
                if applied := self.world.scope.applied(node):
                    given = {name: self.value(part) for name, part in applied[1].items()}
                    return Frame(self.world, {**self.bound, **given}).value(applied[0])
                if function in FORMS:
                    return FORMS[function](self, node)
                return self.operate(function, *map(self.value, arguments))
        raise OutOfReach("a statement, where a value is needed")

    def operate(self, operation: str, *operands: Any) -> Value:
        self.arithmetic.spend()
        for operand in operands:
            if type(operand) not in (Rounded, Fraction, float):
                result: Value = operand.apply(self, operation, operands)
                return result
        return apply(self.arithmetic, operation, *operands)

    def named(self, name: str) -> Value:
        if name in self.bound:
            return self.bound[name]
        if name not in self._known:
            self._known[name] = self._look_up(name)
        return self._known[name]

    def truth(self, node: Node) -> bool | None:
        """None at a tie of rounded numbers, where at least every part has a value."""
        if isinstance(node, Logic) and node.operator == "or":
            return self._any(node.operands)
        if isinstance(node, Logic):
            found = [self.truth(operand) for operand in node.operands]
        elif isinstance(node, Chain) and "~" not in node.operators:
            links = zip(node.operators, pairwise(map(self.value, node.operands)), strict=True)
            found = [self._relation(operator, *sides) for operator, sides in links]
        elif isinstance(node, Call):
            found = [_of_declared(self, node)]
        else:
            raise OutOfReach("a rate")
        return False if False in found else None if None in found else True

    def _peak(self, value: Value) -> Value:
        """Marks a product or a power, unless it holds a wave, whose every crest would count."""
        marks = self.arithmetic.marks
        is_watched = marks is not None and all(m.kind is not Kind.WAVE for m in marks[-8:])
        if is_watched and not isinstance(value, Composite):
            self.arithmetic.mark(Kind.PEAK, value)
        return value

    def _look_up(self, name: str) -> Value:
        world, scope = self.world, self.world.scope
        if name == "oo":
            return math.inf
        if name == "pi":
            self.arithmetic.spend(self.arithmetic.bits / 10_000)
            return Rounded((+self.arithmetic.mp.pi)._mpf_, self.arithmetic.bits)
        if name in scope.definitions:
            # The let of a parameter does not move with another parameter.
            moving = {bound for bound in self.bound if scope.parameter(bound) is None}
            stays = scope.parameter(name) and not moving & scope.reached_from([name])
            return (Frame(world) if stays else self).value(scope.definitions[name])
        if isinstance(given := world.objects.get(name), Given):
            return given.value(self)
        if isinstance(given, Composite):
            return given
        if scope.model and (name in scope.model.quantities or name in scope.model.matrices):
            return world.theory(self, name)
        if name not in world.values:
            if DRAWN + name in self.bound:
                return self.bound[DRAWN + name]
            raise NoValueGiven(name)
        given = world.values[name]
        return given if isinstance(given, Fraction) else Frame(world).value(given)

    def _relation(self, operator: str, left: Value, right: Value) -> bool | None:
        if isinstance(left, Composite):
            return left.relation(self, operator, left, right)
        if isinstance(right, Composite):
            return right.relation(self, operator, left, right)
        order = self.arithmetic.order(left, right)
        return None if order is None else order in SIGNS[operator]

    def _any(self, operands: tuple[Node, ...]) -> bool | None:
        """An alternative needs no value where one holds that always has a value."""
        found, failures = [], list[Exception]()
        for operand in operands:
            try:
                found.append((self.truth(operand), operand))
            except (Valueless, OutOfReach) as failure:
                failures.append(failure)
        truths = [truth for truth, _ in found]
        if not failures:
            return True if True in truths else None if None in truths else False
        if any(truth and self._always_has_value(operand) for truth, operand in found):
            return True
        if all(t is False for t in truths) and all(isinstance(f, Valueless) for f in failures):
            raise failures[0]
        raise OutOfReach("an alternative that may have no value")

    def _always_has_value(self, node: Node) -> bool:
        scope = self.world.scope
        reached = scope.reached_from(names(node))
        trees = [node, *(scope.definitions[name] for name in reached & scope.definitions.keys())]
        if scope.model and reached & scope.model.quantities.keys():
            return False
        return all(_is_total(part) for tree in trees for part in walk(tree))


def _is_total(node: Node) -> bool:
    match node:
        case Call(function):
            return function in _ALWAYS_DEFINED
        case Power(_, exponent):
            return isinstance(exponent, Number) and exponent.value.denominator == 1
        case Infix(operands, operators):
            pairs = zip(operators, operands[1:], strict=True)
            return all(isinstance(part, Number) for operator, part in pairs if operator == "/")
    return True


def _cases(frame: Frame, node: Call) -> Value:
    parts = node.arguments
    for place in range(0, len(parts), 2):
        holds = place + 1 == len(parts) or frame.truth(parts[place + 1])
        if holds is None:
            raise OutOfReach("a tie between two cases")
        if holds:
            return frame.value(parts[place])
    raise Valueless("a point that no case covers")


def _at(frame: Frame, node: Call) -> Value:
    body, variable, point = node.arguments
    (name,) = names(variable)
    return frame.binding(name, frame.value(point)).value(body)


def _diff(frame: Frame, node: Call) -> Value:
    body, variable, *rest = node.arguments
    order = frame.arithmetic.whole(finite(frame.number(rest[0]))) if rest else 1
    if order is None or not 0 <= order <= 8:
        raise OutOfReach("a derivative of this order")
    function, point = frame.function(body, variable), finite(frame.number(variable))
    return derivative(frame.arithmetic, function, point, order) if order else function(point)


def _over_range(frame: Frame, node: Call) -> Value:
    world, (body, variable, *ends) = frame.world, node.arguments
    rule: Any = {"sum": total, "product": product, "integrate": integral}[node.function]
    if (needs := world.memory.get(("needs", id(node)))) is None:
        needs = world.memory["needs", id(node)] = node, world.scope.reached_from(free_names(node))
    is_declared = not needs[1].isdisjoint(world.scope.declarations)
    if is_declared and node.function == "sum":
        summed: Value = _of_declared(frame, node)
        return summed

    def compute() -> Value:
        value: Value = rule(
            frame.arithmetic, frame.function(body, variable), *map(frame.number, ends)
        )
        return value

    if needs[1] & frame.bound.keys() or world.scope.model or is_declared:
        return compute()
    if id(node) not in world.memory:
        with frame.arithmetic.unwatched():
            world.memory[id(node)] = compute()
    constant: Value = world.memory[id(node)]
    return constant


def _abstain(frame: Frame, node: Call) -> Value:
    raise OutOfReach(f"a {node.function}")


def _of_declared(frame: Frame, node: Call) -> Any:
    from numeric.direct.declared import interpret

    return interpret(frame, node)


# The functions that take their arguments as trees. Any other is applied to their values.
FORMS: dict[str, Callable[[Frame, Call], Value]] = {
    "cases": _cases,
    "at": _at,
    "diff": _diff,
    **dict.fromkeys(("limit", "real_root"), _abstain),
    **dict.fromkeys(EXTREMA, extremum),
    **dict.fromkeys(("sum", "product", "integrate"), _over_range),
    **dict.fromkeys(("mean", "var", "std", "cov", "prob", INDEX), _of_declared),
}
