"""Extrema as nodes. A supremum may be infinite: that of an empty range is -oo."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.evident import Unbounded
from symbolic.matrices.declared import (
    Declared,
    DeclaredMatrix,
    Expectation,
    MatrixExpectation,
    MatrixNode,
    SortNode,
)
from symbolic.matrices.nodes import transpose


class Extremum(Unbounded):
    """`Extremum(body, variable, guard)`. The variable is a symbol or a vector of its own."""

    word: str
    side: int  # 1 seeks the largest value
    is_point = False

    def __new__(cls, body: sp.Expr, variable: sp.Expr, guard: sp.Basic) -> Any:
        return sp.Expr.__new__(cls, sp.S(body), variable, sp.S(guard))

    @property
    def body(self) -> sp.Expr:
        return self.args[0]

    @property
    def variable(self) -> sp.Expr:
        return self.args[1]

    @property
    def guard(self) -> sp.Basic:
        return self.args[2]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(sp.Tuple(*self.args).free_symbols) - {self.variable}

    def moved(self, part: sp.Basic, point: sp.Expr) -> sp.Basic:
        """The body or the guard at a point."""
        means = (Expectation, MatrixExpectation)
        outside = sp.S(point).xreplace(dict.fromkeys(sp.S(point).atoms(*means), sp.Dummy()))
        if any(name.is_chance for name in outside.atoms(Declared)) and any(
            mean.has(self.variable) for mean in part.atoms(*means)
        ):
            raise OutOfReach("A mean would take in a random point, which it must hold fixed.")
        values = {self.variable: point}
        if isinstance(self.variable, DeclaredMatrix):
            values = {transpose(self.variable): transpose(point), **values}
        return part.xreplace(values)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        if symbol in self.free_symbols:
            raise InputError(
                f"Cannot differentiate {self.word}(...).",
                "Put its closed form in, and claim that form separately.",
            )
        return sp.S.Zero


class _OfNumbers(Extremum, SortNode):
    is_real = None  # type: ignore[assignment]
    is_extended_real = True


class Supremum(_OfNumbers):
    word, side = "sup", 1


class Infimum(_OfNumbers):
    word, side = "inf", -1


class Maximiser(_OfNumbers):
    """Where there is not exactly one it counts as oo, which an obligation rules out."""

    word, side, is_point = "argmax", 1, True


class Minimiser(Maximiser):
    word, side = "argmin", -1


class VectorMaximiser(Extremum, MatrixNode):
    word, side, is_point = "argmax", 1, True

    def transposed_node(self) -> sp.Expr:
        return Transposed(self)


class VectorMinimiser(VectorMaximiser):
    word, side = "argmin", -1


class Transposed(MatrixNode):
    """The transpose of an extremum's point, which is taken once that is known."""

    def __new__(cls, vector: sp.Expr) -> Any:
        return super().__new__(cls, vector) if isinstance(vector, Extremum) else transpose(vector)

    def transposed_node(self) -> sp.Expr:
        return self.args[0]


class HasConstant(SortNode):
    """`HasConstant(f, g)`: 1 if one C gives |f| <= C |g| on the whole domain, and else 0."""


def outermost(expression: sp.Basic) -> Iterator[Extremum]:
    if isinstance(expression, Extremum):
        yield expression
    else:
        yield from dict.fromkeys(node for part in expression.args for node in outermost(part))
