"""Values and truths of trees as they were written, with an estimate of every error."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NamedTuple

from numeric.direct.arithmetic import Arithmetic, Valueless, Work
from numeric.direct.frame import Frame, Unchosen, Value, World
from numeric.direct.rounded import BIT, NOTHING, Real, Rounded
from symbolic.core.errors import OutOfReach
from symbolic.language.tree import Node
from symbolic.meaning.scope import Scope

__all__ = ["Estimate", "Interpreter", "Valueless"]

_GUARD_BITS = 10
_ATTEMPTS = 4


class Estimate(NamedTuple):
    """`value` is a `Fraction` if it is exact, and else an mpmath number, which may be infinite."""

    value: Any
    error: Any


def _theory(frame: Frame, name: str) -> Value:
    from numeric.direct.models import model_value

    return model_value(frame, name)


class Interpreter:
    """Evaluates trees where the free names have `values`, and the other sorts are `objects`.

    One question takes about `seconds` at the most. A value whose terms cancel may have fewer
    than `digits` right digits; its error says so.

    >>> from symbolic.language.parser import parse
    >>> Interpreter(Scope(), {"n": Fraction(3)}).value(parse("sum(1/k, k, 1, n)"))
    Estimate(value=Fraction(11, 6), error=0)
    >>> Interpreter(Scope(), {"x": parse("sqrt(2)")}).holds(parse("x^2 <= 2")) is None
    True
    """

    def __init__(
        self,
        scope: Scope,
        values: Mapping[str, Node | Fraction],
        *,
        digits: int = 30,
        objects: Mapping[str, object] = MappingProxyType({}),
        seconds: float = 0.2,
    ) -> None:
        self._scope, self._values, self._objects = scope, values, objects
        self._wanted, self._seconds = digits * 10 // 3 + 1, seconds
        self._worlds: dict[int, World] = {}
        self._work = Work(seconds)

    def value(self, tree: Node) -> Estimate:
        """Raises `Valueless` if there is certainly no value, and `OutOfReach` to abstain."""
        try:
            return self.estimate(lambda frame: frame.number(tree))
        except Unchosen:
            raise OutOfReach("a value that is random") from None

    def holds(self, tree: Node) -> bool | None:
        """None if it cannot tell. Raises `Valueless` if a side certainly has no value."""
        self._work.refill(self._seconds)
        try:
            frame = self._frame(self._wanted + _GUARD_BITS)
            if any(declared.is_random for declared in self._scope.declarations.values()):
                from numeric.direct.declared import almost_surely

                return almost_surely(frame, tree)
            return frame.truth(tree)
        except OutOfReach:
            return None

    def estimate(self, compute: Callable[[Frame], Real]) -> Estimate:
        """What `compute` finds in a frame, at a precision that grows until it is enough."""
        self._work.refill(self._seconds)
        goal, best = self._wanted + _GUARD_BITS, None
        for _ in range(_ATTEMPTS):
            frame = self._frame(goal)
            mp = frame.arithmetic.mp
            try:
                found = compute(frame)
            except OutOfReach:
                if best is None:
                    raise
                break
            if not isinstance(found, Rounded):
                return Estimate(found if isinstance(found, Fraction) else mp.mpf(found), 0)
            error = 0 if found.slack == NOTHING else mp.ldexp(1, int(found.slack // BIT) + 1)
            is_second_zero = best is not None and found.sign is None
            best = Estimate(mp.make_mpf(found.raw), error)
            right = int((found.size - found.slack) // BIT) if found.sign else 0
            if right >= self._wanted or not error or is_second_zero:
                break
            goal = goal * (self._wanted + _GUARD_BITS) // max(right, self._wanted // 3, 1)
        assert best is not None
        return best

    def _frame(self, goal: int) -> Frame:
        if goal not in self._worlds:
            arithmetic = Arithmetic(goal, self._work)
            self._worlds[goal] = World(
                self._scope, self._values, self._objects, arithmetic, _theory
            )
        return Frame(self._worlds[goal])
