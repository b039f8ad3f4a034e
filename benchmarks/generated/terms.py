"""The oracle: expressions whose text and exact value are built together."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import mpmath

Point = Mapping[str, Fraction]
Value = Fraction | float  # The only floats are the two infinities.

RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_FUNCTIONS = {
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "floor": math.floor,
    "ceil": math.ceil,
    "max": max,
    "min": min,
}
_CONSTANT_DIGITS = 80


class Unfit(Exception):
    """This draw makes no fair test, and another takes its place."""


@dataclass(frozen=True)
class Term:
    """`text` can stand as any operand. `at` raises `ZeroDivisionError` where there is no value."""

    text: str
    at: Callable[[Point], Value]

    def value(self, point: Point) -> Value | None:
        try:
            return self.at(point)
        except ZeroDivisionError:
            return None


@dataclass(frozen=True)
class Condition:
    text: str
    at: Callable[[Point], bool]


def number(value: Value) -> Term:
    if value in (math.inf, -math.inf):
        return Term("oo" if value > 0 else "(-oo)", lambda _: value)
    assert not isinstance(value, float), "The oracle has rounded."
    exact = Fraction(value)
    is_bare = exact >= 0 and exact.denominator == 1
    return Term(str(exact) if is_bare else f"({exact})", lambda _: exact)


def constant(text: str, compute: Callable[[], mpmath.mpf]) -> Term:
    """An irrational closed form. Its value is good for digits, not for testing equality."""
    with mpmath.workdps(_CONSTANT_DIGITS + 10):
        value = Fraction(mpmath.nstr(compute(), _CONSTANT_DIGITS))
    return Term(f"({text})", lambda _: value)


def symbol(name: str) -> Term:
    return Term(name, lambda point: point[name])


def combine(left: Term, operation: str, right: Term) -> Term:
    apply = _OPERATIONS[operation]
    return Term(f"({left.text} {operation} {right.text})", lambda p: apply(left.at(p), right.at(p)))


def shifted(term: Term, offset: Value) -> Term:
    return combine(term, "+" if offset > 0 else "-", number(abs(offset))) if offset else term


def power(base: Term, exponent: Term) -> Term:
    """The exponent must be whole."""
    return Term(f"({base.text}^{exponent.text})", lambda p: base.at(p) ** int(exponent.at(p)))


def call(name: str, *arguments: Term) -> Term:
    return Term(
        f"{name}({', '.join(argument.text for argument in arguments)})",
        lambda p: Fraction(_FUNCTIONS[name](*(argument.at(p) for argument in arguments))),
    )


def binomial(top: Term, bottom: Term) -> Term:
    def at(point: Point) -> Fraction:
        n, k = top.at(point), int(bottom.at(point))
        if n < 0 and k < 0:
            raise Unfit("Conventions differ on a binomial of two negative numbers.")
        if k < 0:
            return Fraction(0)
        return Fraction(math.prod(n - i for i in range(k)), math.factorial(k))

    return Term(f"binomial({top.text}, {bottom.text})", at)


def compare(left: Term, relation: str, right: Term) -> Condition:
    holds = RELATIONS[relation]
    return Condition(
        f"{left.text} {relation} {right.text}", lambda p: holds(left.at(p), right.at(p))
    )


def join(left: Condition, word: str, right: Condition) -> Condition:
    gather = {"and": all, "or": any}[word]
    return Condition(
        f"{left.text} {word} {right.text}", lambda p: gather([left.at(p), right.at(p)])
    )


def cases(value: Term, condition: Condition, otherwise: Term) -> Term:
    return Term(
        f"cases({value.text}, {condition.text}, {otherwise.text})",
        lambda p: (value if condition.at(p) else otherwise).at(p),
    )


def total(kind: str, body: Term, index: str, low: Term, high: Term) -> Term:
    """A finite `sum` or `product`, which is empty if `high < low`."""
    apply, empty = {"sum": (operator.add, 0), "product": (operator.mul, 1)}[kind]

    def at(point: Point) -> Value:
        indices = range(int(low.at(point)), int(high.at(point)) + 1)
        values = (body.at({**point, index: Fraction(i)}) for i in indices)
        return reduce(apply, values, Fraction(empty))

    return Term(f"{kind}({body.text}, {index}, {low.text}, {high.text})", at)


def substituted(term: Term, point: Point) -> Term:
    text = term.text
    for name, value in point.items():
        text = f"at({text}, {name}, {value})"
    return Term(text, lambda p: term.at({**p, **point}))
