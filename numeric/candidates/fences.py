"""Assumptions that bound or define one declared name, so that they can be met by construction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbolic.core.evident import evident_signs
from symbolic.language.declarations import FUNCTION_CLASSES, LAWS
from symbolic.matrices.declared import (
    Declared,
    DeclaredMatrix,
    DeclaredNumber,
    ForAll,
    LeastEigenvalue,
    has_sorts,
)
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm, transpose
from symbolic.meaning.chance import depends_on_chance

_SIDES = {"==": 0, ">=": 1, ">": 1, "<=": -1, "<": -1}


@dataclass(frozen=True, kw_only=True)
class Fence:
    """`atom` is at least (`side` 1), at most (-1) or equal to (0) the `limit`, or its norm is.

    Under `for all`, the `variable` runs wherever the `guard` holds.
    """

    atom: Any
    side: int
    limit: sp.Expr
    is_strict: bool = False
    of_norm: bool = False
    variable: sp.Symbol | None = None
    guard: sp.Basic = sp.true

    @property
    def is_recursion(self) -> bool:
        return any(term.name == self.atom.name for term in self.limit.atoms(Declared))


def fences_of(assumptions: Iterable[sp.Basic]) -> Iterator[Fence]:
    for assumption in assumptions:
        variable, guard, body = None, sp.true, assumption
        if isinstance(assumption, ForAll):
            variable, guard, body = assumption.args
        for part in sp.And.make_args(body):
            if part.is_Relational and part.rel_op in _SIDES:
                options = [
                    [Fence(**fields, variable=variable, guard=guard) for fields in option]
                    for option in _options(part)
                ]
                usable = [fences for fences in options if _is_usable(fences[0])]
                yield from max(usable, key=lambda fences: _rank(fences[0]), default=())


def _options(relation: Any) -> Iterator[list[dict[str, Any]]]:
    """For each atom that can be isolated, the fields of its fences."""
    gap, side = relation.lhs - relation.rhs, _SIDES[relation.rel_op]
    is_of_matrices = isinstance(gap, LeastEigenvalue) and side == 1
    if is_of_matrices or (isinstance(gap, OperatorNorm) and side == 0):
        gap = gap.args[0]
    gap = sp.Add(*_summands(gap))
    for term in sp.Add.make_args(gap):
        cores, factors = sp.sift(sp.Mul.make_args(term), has_sorts, binary=True)
        signs = evident_signs(weight := sp.Mul(*factors))
        if len(cores) != 1 or (side and signs not in ({1}, {-1})):
            continue
        (core,), limit = cores, sp.Add(*_summands((term - gap) / weight))
        fields = {"side": side * max(signs), "is_strict": "=" not in relation.rel_op}
        if isinstance(core, Declared):
            yield [{**fields, "atom": core, "limit": limit}]
        elif isinstance(core, sp.Abs | OperatorNorm) and fields["side"] == -1:
            if isinstance(atom := core.args[0], DeclaredNumber | DeclaredMatrix) and (
                atom.is_commutative or atom.is_symmetric
            ):
                ends = ((-1, limit), (1, -limit))
                yield [{**fields, "atom": atom, "side": s, "limit": end} for s, end in ends]
        elif fields["side"] <= 0:
            square, power = core.as_base_exp()
            for atom in square.atoms(Declared) if isinstance(square, MatrixTrace) else ():
                if square.args[0] == transpose(atom) * atom and not atom.is_symmetric:
                    radius = limit ** (1 / (2 * power))
                    yield [{**fields, "atom": atom, "limit": radius, "of_norm": True}]


def _summands(expression: sp.Expr) -> Iterator[sp.Expr]:
    """With plain factors multiplied into a bracket."""
    for term in sp.Add.make_args(expression):
        cores, factors = sp.sift(sp.Mul.make_args(term), has_sorts, binary=True)
        if len(cores) == 1 and cores[0].is_Add:
            yield from (sp.Mul(*factors, part) for part in _summands(cores[0]))
        else:
            yield term


def _is_usable(fence: Fence) -> bool:
    atom, limit = fence.atom, fence.limit
    if atom.is_any(*FUNCTION_CLASSES, *LAWS) or getattr(atom, "transposed", False):
        return False
    if limit.has(atom) or (depends_on_chance(limit) and not atom.is_chance):
        return False
    return fence.variable is None or _shift(fence).is_Integer


def _shift(fence: Fence) -> sp.Expr:
    is_moving = fence.variable is not None and fence.variable.is_integer and fence.atom.arguments
    return fence.atom.arguments[0] - fence.variable if is_moving else sp.S.Half


def _rank(fence: Fence) -> tuple[Any, ...]:
    """The latest term, and a floor rather than a ceiling, which a psd matrix may not fit under."""
    return _shift(fence), fence.is_recursion, fence.side, fence.atom.name
