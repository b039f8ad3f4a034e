"""Declared names at an instance: terms, functions, outcomes, and statements about every index."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial, reduce
from itertools import combinations
from typing import Any, TypeVar

import sympy as sp

from numeric.direct.arithmetic import ONE, ZERO, Valueless
from numeric.direct.frame import DRAWN, Composite, Frame, Given, Unchosen, Value
from numeric.direct.laws import averaged
from numeric.direct.matrices import Entries, matrix_value
from numeric.direct.rounded import Finite, finite
from numeric.instances.values import TERM_INDEX, Concrete, Draws, Random, Separable, Table, Terms
from symbolic.core.errors import OutOfReach
from symbolic.language.tree import APPLY, FOR_ALL, INDEX, Call, Node, names
from symbolic.printing.from_sympy import to_tree

T = TypeVar("T")

_INDICES_BEYOND = 2
_PROBES = (*map(Fraction, (0, 1, -1, 3)), Fraction(-1, 2))


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _read(frame: Frame, value: Any) -> Value:
    if isinstance(value, Random):
        if (chosen := frame.bound.get(DRAWN + value.source)) is None:
            raise Unchosen(value)
        value = value.values[_whole(frame, chosen)]
    if hasattr(value, "tolist"):
        return matrix_value([list(map(_fraction, row)) for row in value.tolist()])
    return _fraction(value)


def _whole(frame: Frame, value: Value) -> int:
    if (whole := frame.arithmetic.whole(finite(value))) is None:
        raise Valueless("a fractional index")
    return whole


def _flat(value: Value) -> list[Finite]:
    return value.flat if isinstance(value, Entries) else [finite(value)]


@lru_cache(maxsize=256)
def _tree(formula: sp.Expr, *variables: sp.Symbol) -> Node:
    return to_tree(formula, named={x: f"_{k}" for k, x in enumerate(variables)})


def _at(frame: Frame, tree: Node, values: Sequence[Value]) -> Value:
    """A formula sees the outcome, but not the names that are bound where it is used."""
    chosen = {name: k for name, k in frame.bound.items() if name.startswith(DRAWN)}
    return Frame(frame.world, chosen | {f"_{k}": x for k, x in enumerate(values)}).value(tree)


@dataclass(frozen=True)
class Named(Given, Composite):
    """A concrete value. A sequence or a function is itself a value, which can only be applied."""

    concrete: Concrete

    def value(self, frame: Frame) -> Value:
        is_applied = isinstance(self.concrete, Terms | Draws | Table | Separable)
        return self if is_applied else _read(frame, self.concrete)

    def apply(self, frame: Frame, operation: str, operands: Sequence[Value]) -> Value:
        concrete = self.concrete
        if isinstance(concrete, Terms | Draws) and operation == INDEX:
            return self._term(frame, concrete, _whole(frame, operands[1]))
        if isinstance(concrete, Table | Separable) and operation in (APPLY, "grad"):
            point = [entry for operand in operands[1:] for entry in _flat(operand)]
            value, *gradient = _value_and_gradient(frame, concrete, point)
            return value if operation == APPLY else matrix_value([[x] for x in gradient])
        raise OutOfReach(f"{operation} of a sequence or a function")

    def _term(self, frame: Frame, sequence: Terms | Draws, index: int) -> Value:
        if not isinstance(term := sequence.term(index), sp.Expr):
            return _read(frame, term)
        assert isinstance(sequence, Terms)
        chosen = frozenset(item for item in frame.bound.items() if item[0].startswith(DRAWN))
        known = frame.world.memory.setdefault((id(self), chosen), {})
        for k in range(min(index, sequence.last + 1), index + 1):
            frame.arithmetic.spend(0.1)
            if k not in known:
                value = _at(frame, _tree(term, TERM_INDEX), [Fraction(k)])
                known[k] = frame.operate("+", self._zero, value)
        found: Value = known[index]
        return found

    @cached_property
    def _zero(self) -> Value:
        """Of the shape of the terms, which a formula such as 0 does not show."""
        term: Any = self.concrete.listed[0]  # type: ignore[union-attr]
        term = term.values[0] if isinstance(term, Random) else term
        rows = term.tolist() if hasattr(term, "tolist") else [[term]]
        return matrix_value([[ZERO] * len(row) for row in rows])


def _value_and_gradient(
    frame: Frame, function: Table | Separable, point: list[Finite]
) -> list[Finite]:
    def is_at(place: list[Finite]) -> bool:
        return place == point or (point == [ZERO] and not any(place))

    if isinstance(function, Separable):
        point = point * len(function.variables) if point == [ZERO] else point
        trees = (_tree(formula, *function.variables) for formula in function.formulas)
        return [finite(_at(frame, tree, point)) for tree in trees]
    for place, value, gradient in function.rows:
        if is_at(_flat(_read(frame, place))):
            return [_fraction(value), *_flat(_read(frame, gradient))]
    raise OutOfReach("a point that is not in the table")


def _outcomes(frame: Frame, compute: Callable[[Frame], T]) -> Iterator[tuple[Fraction, Frame, T]]:
    free = {name: value for name, value in frame.bound.items() if not name.startswith(DRAWN)}

    def below(mass: Fraction, at: Frame) -> Iterator[tuple[Fraction, Frame, T]]:
        at.arithmetic.spend()
        try:
            result = compute(at)
        except Unchosen as unchosen:
            law = unchosen.law
        else:
            yield mass, at, result
            return
        for k, share in enumerate(law.probabilities):
            yield from below(mass * _fraction(share), at.binding(DRAWN + law.source, Fraction(k)))

    return below(ONE, Frame(frame.world, free))


def almost_surely(frame: Frame, condition: Node) -> bool | None:
    found = {truth for _, _, truth in _outcomes(frame, lambda at: at.truth(condition))}
    return False if False in found else None if None in found else True


def _mean(frame: Frame, compute: Callable[[Frame], Value]) -> Value:
    with frame.arithmetic.unwatched():
        found = list(_outcomes(frame, partial(averaged, compute=compute)))
    return reduce(partial(frame.operate, "+"), (frame.operate("*", p, x) for p, _, x in found))


def _covariance(frame: Frame, first: Node, second: Node) -> Value:
    def outer(left: Value, right: Value) -> Value:
        return frame.operate("*", left, frame.operate("transpose", right))

    means = (_mean(frame, partial(Frame.value, node=node)) for node in (first, second))
    moment = _mean(frame, lambda at: outer(at.value(first), at.value(second)))
    return frame.operate("-", moment, outer(*means))


def _indicator(event: Node, frame: Frame) -> Value:
    if (holds := frame.truth(event)) is None:
        raise OutOfReach("a tie in an event")
    return Fraction(holds)


def _sum(frame: Frame, body: Node, variable: Node, *ends: Node) -> Value:
    (name,), (first, last) = names(variable), (_whole(frame, frame.value(end)) for end in ends)
    total: Value = ZERO
    for index in range(first, last + 1):
        total = frame.operate("+", total, frame.binding(name, Fraction(index)).value(body))
    if last < first:  # a zero of the shape of the terms
        with suppress(Valueless):
            return frame.operate("*", ZERO, frame.binding(name, Fraction(first)).value(body))
    return total


class _NoEntry(Valueless):
    """An index of entries runs only over those that there are."""


def _indexed(frame: Frame, base: Node, *nodes: Node) -> Value:
    value, indices = frame.value(base), list(map(frame.value, nodes))
    if isinstance(value, Composite) and not isinstance(value, Entries):
        return value.apply(frame, INDEX, [value, *indices])
    rows = value.rows if isinstance(value, Entries) else [[finite(value)]]
    rows = rows if indices[1:] else [_flat(value)]
    row, column = [1, *(_whole(frame, index) for index in indices)][-2:]
    if not (1 <= row <= len(rows) and 1 <= column <= len(rows[0])):
        raise _NoEntry("an entry outside the matrix")
    return rows[row - 1][column - 1]


def _for_all(frame: Frame, statement: Node, variable: Node, *guard: Node) -> bool:
    """A cross-check at some indices or points. Arb's rule answers for all of them."""
    (name,) = names(variable)
    for value in _probes(frame, name):
        at = frame.binding(name, value)
        try:
            if all(at.truth(part) for part in guard) and almost_surely(at, statement) is False:
                return False
        except (OutOfReach, _NoEntry):
            frame.arithmetic.spend()
    return True


def _probes(frame: Frame, name: str) -> Iterator[Value]:
    world = frame.world
    if name in world.scope.declarations:
        like = frame.named(name)
        size = len(_flat(like))
        yield like
        yield from (matrix_value([[x + k] for k in range(size)]) for x in _PROBES)
    elif name in world.scope.integers:
        given = (each.concrete for each in world.objects.values() if isinstance(each, Named))
        ends = [end for c in given if isinstance(c, Terms) for end in (c.first, c.last)] or [1]
        yield from map(
            Fraction, range(min(ends) - _INDICES_BEYOND, max(ends) + _INDICES_BEYOND + 1)
        )
    else:
        yield from _PROBES


def _independent(frame: Frame, *parts: Node) -> bool | None:
    def sources(part: Node) -> set[str]:
        found = _outcomes(frame, lambda at: at.value(part))
        return {name for _, at, _ in found for name in at.bound if name.startswith(DRAWN)}

    return not any(a & b for a, b in combinations(map(sources, parts), 2)) or None


_FORMS: dict[str, Callable[..., Any]] = {
    "mean": lambda frame, body: _mean(frame, lambda at: at.value(body)),
    "var": lambda frame, body: _covariance(frame, body, body),
    "std": lambda frame, body: frame.operate("sqrt", _covariance(frame, body, body)),
    "cov": _covariance,
    "prob": lambda frame, event: _mean(frame, partial(_indicator, event)),
    "sum": _sum,
    "independent": _independent,
    INDEX: _indexed,
    FOR_ALL: _for_all,
}
_OF_ALL_OUTCOMES = ("mean", "var", "std", "cov", "prob")


def interpret(frame: Frame, node: Call) -> Any:
    """The value or the truth of a call that takes its arguments as trees."""
    if node.function not in _FORMS:
        raise OutOfReach("a value, where a statement is needed")
    if node.function not in _OF_ALL_OUTCOMES:
        return _FORMS[node.function](frame, *node.arguments)
    bound = (item for item in frame.bound.items() if not item[0].startswith(DRAWN))
    key = node, *((name, x if isinstance(x, Fraction) else object()) for name, x in bound)
    if key not in frame.world.memory:
        frame.world.memory[key] = _FORMS[node.function](frame, *node.arguments)
    return frame.world.memory[key]
