"""What a method is, and what it is given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, cast

from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Evidence, Sample, decides, strongest
from symbolic.core.budget import Budget
from symbolic.core.statements import Problem

T = TypeVar("T")


class Solve(Protocol):
    def __call__(
        self, problem: Problem, budget: Budget, theory: "Theory | None" = None, /
    ) -> Iterator[Evidence]: ...


class Theory(Protocol):
    """What a model or a sort brings to one relation. Its methods know more of it."""

    @property
    def problem(self) -> Problem:
        """The relation in nodes that the rules of this theory's samples enclose."""

    @property
    def relies_on(self) -> tuple[str, ...]:
        """The written arguments behind those nodes."""

    def edges(self, budget: Budget) -> Iterable[Sample]:
        """Samples of the domain at which a true claim is most nearly false."""


@dataclass(kw_only=True)
class Inquiry:
    """One problem on its way through the methods. Without a `theory` it is about real numbers.

    `budget` is that of all methods together. `solve` puts a smaller problem about real numbers
    through the same methods.
    """

    problem: Problem
    budget: Budget
    solve: Solve
    theory: Theory | None = None
    found: list[Evidence] = field(default_factory=list)
    _shared: dict[Any, Any] = field(default_factory=dict)

    @property
    def is_decided(self) -> bool:
        return any(map(decides, self.found))

    @property
    def best(self) -> Evidence:
        return strongest(self.found)

    def shared(self, make: Callable[["Inquiry"], T]) -> T:
        """`make(self)`, made once, so that a method can go on where another stopped."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(T, self._shared[make])


@dataclass(frozen=True)
class Restated:
    """An equivalent problem about real numbers, which takes the place of the inquiry's own.

    `back` turns evidence about it into evidence about the original.
    """

    problem: Problem
    back: Callable[[Evidence], Evidence] = lambda evidence: evidence


@dataclass(frozen=True)
class Cost:
    """A `fraction` of the time that is left, and at most `seconds` at normal effort."""

    fraction: float
    seconds: float = float("inf")


@dataclass(frozen=True)
class Method:
    """`run` is the path of a generator function of the inquiry and the method's budget.

    It yields evidence or a `Restated` problem, and may give up by raising `OutOfReach`. Within
    a layer, later evidence replaces earlier. A method that only `searches` can never prove.
    A `cross_check` runs even after another method has decided. No method runs after one that
    has the `last_word`, as the others would misread its kind of problem.
    """

    name: str
    layer: Layer
    cost: Cost
    applies: Callable[[Inquiry], bool]
    run: str
    searches: bool = False
    cross_check: bool = False
    last_word: bool = False
