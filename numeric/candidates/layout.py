"""What the candidates at one choice of sizes and lengths share: which coordinate means what."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from numeric.balls.enclosure import Unsupported
from numeric.candidates.arrays import Array, at_wholes
from numeric.candidates.fences import Fence, fences_of
from symbolic.core.statements import Problem
from symbolic.language.declarations import FUNCTION_CLASSES
from symbolic.matrices.declared import Declared, ForAll, Independent

_FURTHEST_GUARD = 24
_MOST_COORDINATES, _MOST_OUTCOMES = 1300, 1100


@dataclass(frozen=True)
class Subject:
    """A problem, with any `further` declared nodes that its text has but sympy has cancelled."""

    problem: Problem
    further: tuple[Any, ...] = ()

    @cached_property
    def nodes(self) -> dict[str, Any]:
        """One node of each name, but none of a variable under `for all`."""
        parts = sp.Tuple(self.problem.parts, *self.further)
        bound = {
            getattr(every.args[0], "name", None)
            for every in parts.atoms(ForAll)
            if not every.args[0].is_Symbol
        }
        nodes = sorted(parts.atoms(Declared), key=lambda n: ("gradient" in n.traits, str(n.args)))
        named = {n.name: n for n in nodes if n.name not in bound}
        return dict(sorted(named.items()))

    @cached_property
    def symbols(self) -> list[sp.Symbol]:
        return list(sp.ordered({*self.problem.symbols, *sp.Tuple(*self.further).free_symbols}))

    @cached_property
    def whole_symbols(self) -> list[sp.Symbol]:
        return [x for x in self.symbols if x.is_integer or x in self.problem.sizes]

    @cached_property
    def real_symbols(self) -> list[sp.Symbol]:
        return [x for x in self.symbols if x not in self.whole_symbols]

    @cached_property
    def fences(self) -> list[Fence]:
        return list(fences_of(self.problem.assumptions))

    @cached_property
    def quantified(self) -> list[ForAll]:
        return [each for each in self.problem.assumptions if isinstance(each, ForAll)]

    @cached_property
    def _independent_groups(self) -> list[set[str]]:
        stated = sp.ordered(self.problem.parts.atoms(Independent))
        return [{node.name for node in part.atoms(Declared)} for s in stated for part in s.args]

    def source_of(self, name: str) -> str:
        """Random names share one source of chance, unless they are assumed to be independent."""
        group = next((k for k, names in enumerate(self._independent_groups) if name in names), 0)
        return f"omega{group + 1}" if self._independent_groups else "omega"

    @cached_property
    def coin(self) -> Any:
        """A name with two outcomes, on which the random names may depend."""
        nodes = (n for n in self.nodes.values() if n.is_commutative and not n.arguments)
        coins = (node for node in nodes if node.is_any("rademacher", "bernoulli"))
        return None if self._independent_groups else next(coins, None)

    def is_drawn(self, node: Any) -> bool:
        """Whether the terms of a random sequence are to be independent copies."""
        is_told_apart = sum(node.name in names for names in self._independent_groups) > 1
        return bool(node.is_any("iid") or (node.is_any("sequence") and is_told_apart))


@dataclass
class Layout:
    """It grows while `is_open`, as a first evaluation asks for coordinates, indices and sources.

    A random name takes `points` values. Sequences are listed from `first` to `last`.
    """

    subject: Subject
    wholes: Mapping[sp.Symbol, int]
    points: int
    is_open: bool = True
    columns: dict[tuple[str, Any], slice] = field(default_factory=dict)
    sources: dict[Any, int] = field(default_factory=dict)
    indices: set[int] = field(default_factory=set)
    window: range | None = None
    is_endless_before: bool = False

    @property
    def width(self) -> int:
        return max((part.stop for part in self.columns.values()), default=0)

    def place(self, key: tuple[str, Any], count: int) -> slice:
        if key not in self.columns:
            if not self.is_open or (start := self.width) + count > _MOST_COORDINATES:
                raise Unsupported("too many entries")
            self.columns[key] = slice(start, start + count)
        return self.columns[key]

    def picks(self, source: Any, count: int) -> Array:
        """The value that a source takes at each outcome."""
        if self.is_open:
            self.sources[source] = count
            if np.prod(list(self.sources.values()), dtype=float) > _MOST_OUTCOMES:
                raise Unsupported("too many outcomes")
            return np.zeros(1, dtype=int)
        return self._picks[source]

    @cached_property
    def _picks(self) -> dict[Any, Array]:
        grid = np.unravel_index(np.arange(self.outcomes), list(self.sources.values()) or [1])
        return dict(zip(self.sources, grid, strict=False))

    @property
    def outcomes(self) -> int:
        return int(np.prod(list(self.sources.values())))

    def source_of(self, name: str) -> Any:
        coin = self.subject.coin
        is_tossed = coin is not None and self.points == 2
        return (coin.name, None, 0) if is_tossed else self.subject.source_of(name)

    def covers(self, guard: sp.Basic, bound: Mapping[Any, int]) -> bool:
        return at_wholes(guard, {**self.wholes, **bound}) is not sp.false

    def fix_window(self) -> None:
        """From the indices seen, to the ends of each `for all` that has them, and one more."""
        ends = self.indices or {1}
        for every in (each for each in self.subject.quantified if each.args[0].is_integer):
            variable, guard, _ = every.args
            near = range(min(self.indices or ends) - _FURTHEST_GUARD, max(ends) + _FURTHEST_GUARD)
            inside = [k for k in near if self.covers(guard, {variable: k})]
            self.is_endless_before |= near[0] in inside
            for end in {*inside[:1], *inside[-1:]} - {near[0], near[-1]}:
                ends = ends | set(self.indices_in(every, {variable: end}))
        has_recursion = any(fence.is_recursion for fence in self.subject.fences)
        self.window = range(min(ends), max(ends) + 1 + has_recursion)

    def indices_in(self, part: sp.Basic, bound: Mapping[Any, int]) -> Iterator[int]:
        for term in part.atoms(Declared):
            if term.arguments and not term.is_any(*FUNCTION_CLASSES):
                index = at_wholes(term.arguments[0], {**self.wholes, **bound})
                yield from [int(index)] if index.is_Integer else []

    def fits(self, part: sp.Basic, bound: Mapping[Any, int]) -> bool:
        return all(index in (self.window or ()) for index in self.indices_in(part, bound))
