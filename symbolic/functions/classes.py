"""What the values and gradients of a function of a class meet at any two points.

The tight inequalities are those of Taylor, Hendrickx and Glineur (2017).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import sympy as sp

from symbolic.core.nodes import Abs
from symbolic.core.relations import AtLeast
from symbolic.matrices.declared import GRADIENT, DeclaredMatrix, DeclaredNumber, traits_node
from symbolic.matrices.nodes import MatrixTrace, transpose
from symbolic.vectors.combinations import shape


@dataclass(frozen=True)
class Sampled:
    """A function's value and one of its subgradients, at a number or at a vector."""

    point: sp.Expr
    value: sp.Expr
    gradient: sp.Expr


def sampled(value: DeclaredNumber) -> Sampled:
    """For the node f(x), with grad(f, x) as the reader makes it."""
    (point,), traits = value.arguments, traits_node([*value.traits.items(), (GRADIENT, ())])
    if size := shape(point):
        return Sampled(point, value, DeclaredMatrix.of(value.name, size, traits, point))
    return Sampled(point, value, value.func(value.args[0], traits, value.args[-1]))


def inner(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    return MatrixTrace(transpose(left) * right, sp.S.One)


def length(vector: sp.Expr) -> sp.Expr:
    return Abs(vector) if vector.is_commutative else sp.sqrt(inner(vector, vector))


def class_facts(
    traits: Mapping[str, Sequence[sp.Expr]], table: Sequence[Sampled], *, tight: bool
) -> Iterator[sp.Basic]:
    """Without `tight`, only the inequalities that define the class."""
    gaps = _tight_gaps if tight and "smooth" in traits else _defining_gaps
    for here, there in permutations(table, 2):
        yield from (AtLeast(gap, 0, evaluate=False) for gap in gaps(traits, here, there))
    for bound in traits.get("lipschitz", ()):
        yield from (AtLeast(bound, length(row.gradient), evaluate=False) for row in table)
        for here, there in () if is_convex(traits) else combinations(table, 2):
            most, rise = bound * length(here.point - there.point), here.value - there.value
            yield from (AtLeast(most, side * rise, evaluate=False) for side in (1, -1))


def is_convex(traits: Mapping[str, object]) -> bool:
    return "convex" in traits or "strongly_convex" in traits


def _above_tangent(here: Sampled, there: Sampled) -> sp.Expr:
    return here.value - there.value - inner(there.gradient, here.point - there.point)


def _defining_gaps(
    traits: Mapping[str, Sequence[sp.Expr]], here: Sampled, there: Sampled
) -> Iterator[sp.Expr]:
    step, above = here.point - there.point, _above_tangent(here, there)
    for most in traits.get("smooth", ()):
        yield most * inner(step, step) / 2 - above
        if not is_convex(traits):
            yield most * inner(step, step) / 2 + above
    if is_convex(traits):
        yield above - traits.get("strongly_convex", (0,))[0] * inner(step, step) / 2


def _tight_gaps(
    traits: Mapping[str, Sequence[sp.Expr]], here: Sampled, there: Sampled
) -> Iterator[sp.Expr]:
    """f - least*|x|^2/2 is convex, and its gradient is (most - least)-Lipschitz."""
    (most,) = traits["smooth"]
    (least,) = traits.get("strongly_convex", (0 if is_convex(traits) else -most,))
    step, turn = here.point - there.point, here.gradient - there.gradient
    squares = inner(turn, turn) - 2 * least * inner(turn, step) + least * most * inner(step, step)
    yield (most - least) * _above_tangent(here, there) - squares / 2
    if ("strongly_convex" in traits and not (most / least).is_Rational) or most == least:
        # Where the two constants are equal, the tight one says nothing of the values.
        yield _above_tangent(here, there) - least * inner(step, step) / 2
