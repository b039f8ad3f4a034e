"""A sum over a range and a mean are one kind of thing: a positive linear functional."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import sympy as sp
from sympy.logic.boolalg import BooleanFunction

from symbolic.core.nodes import Product, Sum
from symbolic.core.relations import relation
from symbolic.matrices.declared import (
    Declared,
    Determinant,
    Entry,
    Expectation,
    ForAll,
    LeastEigenvalue,
    MatrixExpectation,
    MatrixSum,
    PowerNorm,
    PseudoInverse,
)
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, MatrixTrace, OperatorNorm
from symbolic.meaning.chance import depends_on_chance

MEANS = (Expectation, MatrixExpectation)
SUMS = (Sum, MatrixSum)
FUNCTIONALS = (*SUMS, *MEANS)
RANGED = (*SUMS, Product)
_NO_INDEX = sp.Dummy("outcome")
_BINDING_NOTHING = (
    *(sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Min, sp.Max, sp.Rel, sp.Tuple, BooleanFunction),
    *(Declared, MatrixTrace, MatrixInverse, MatrixFunction, OperatorNorm, PseudoInverse),
    *(Determinant, Entry, LeastEigenvalue, PowerNorm),
)


@dataclass(frozen=True)
class Functional:
    """The sum as `index` runs over `ends`. Without them, the mean."""

    index: sp.Symbol = _NO_INDEX
    ends: tuple[sp.Expr, ...] = ()

    @staticmethod
    def apart(node: sp.Expr) -> tuple["Functional", sp.Expr]:
        """A node's functional, over an index that occurs nowhere else, and its body."""
        if isinstance(node, MEANS):
            return Functional(), node.args[0]
        body, (index, *ends) = node.args
        fresh = sp.Dummy(index.name, integer=True)
        return Functional(fresh, tuple(ends)), body.xreplace({index: fresh})

    @property
    def inside(self) -> tuple[sp.Basic, ...]:
        return tuple(map(relation, [self.index] * 2, (">=", "<="), self.ends))

    @property
    def mass(self) -> sp.Expr:
        """Its value at 1, unless the range is reversed."""
        return self.ends[1] - self.ends[0] + 1 if self.ends else sp.S.One

    def moves(self, part: sp.Basic) -> bool:
        return self.index in part.free_symbols if self.ends else depends_on_chance(part)

    def own(self, other: "Functional", body: sp.Expr) -> sp.Expr:
        """The body of an equal functional, in this one's index."""
        return body.xreplace({other.index: self.index}) if self.ends else body

    def __call__(self, body: sp.Expr) -> sp.Expr:
        if not self.ends:
            kind = Expectation if body.is_commutative else MatrixExpectation
            return kind(body) if self.moves(body) else body
        return self.ranged(Sum if body.is_commutative else MatrixSum, body)

    def ranged(self, kind: type, body: sp.Expr) -> sp.Expr:
        """The index is named after the depth of nesting, so that equal totals are equal nodes."""
        index = _index(_depth(body))
        return kind(body.xreplace({self.index: index}), sp.Tuple(index, *self.ends))


@cache
def _index(depth: int) -> sp.Symbol:
    return sp.Dummy("ijkl"[depth % 4], integer=True)


def _depth(part: sp.Basic) -> int:
    return isinstance(part, RANGED) + max(map(_depth, part.args), default=0)


def is_transparent(node: sp.Basic) -> bool:
    """Whether it is known to bind no variable, so that its parts mean the same outside it."""
    return isinstance(node, _BINDING_NOTHING) and not isinstance(node, ForAll)


def outermost(part: sp.Basic, kinds: tuple[type, ...]) -> Iterator[sp.Expr]:
    """The nodes of these kinds that have a value whenever the whole has one."""
    if isinstance(part, kinds):
        yield part
    elif is_transparent(part) and not isinstance(part, sp.Piecewise | sp.Or):
        for inner in part.args:
            yield from outermost(inner, kinds)


def is_term(node: sp.Basic) -> bool:
    return isinstance(node, Declared) and node.is_any("sequence", "iid")


def outside_means(part: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """The expression with other values for random variables, but not inside a mean."""
    return part.xreplace({**{mean: mean for mean in part.atoms(*MEANS)}, **values})


def pulled_out(term: sp.Expr, node: sp.Expr, body: sp.Expr) -> sp.Expr | None:
    """A product with `body` in place of one factor `node`, which may stand inside a trace."""
    factors = list(sp.Mul.make_args(term))
    for place, factor in enumerate(factors):
        base, power = factor.as_base_exp()
        if power.is_Integer and power > 0:
            changed = body if base == node else None
            if isinstance(base, MatrixTrace) and changed is None:
                word = pulled_out(base.args[0], node, body)
                changed = None if word is None else MatrixTrace(word, base.args[1])
            if changed is not None:
                return sp.Mul(*factors[:place], changed, base ** (power - 1), *factors[place + 1 :])
    return None


def gathered(expression: sp.Expr, node: sp.Expr) -> tuple[Functional, sp.Expr, sp.Expr]:
    """The functional F of `node`, a body and a rest, with `expression == F(body) + rest`."""
    functional, _ = Functional.apart(node)
    bodies, rest = [], []
    for term in sp.Add.make_args(expression):
        for candidate in outermost(term, FUNCTIONALS):
            other, body = Functional.apart(candidate)
            is_alike = other.ends == functional.ends and not functional.moves(term)
            whole = pulled_out(term, candidate, functional.own(other, body)) if is_alike else None
            if whole is not None:
                bodies.append(whole)
                break
        else:
            rest.append(term)
    return functional, sp.Add(*bodies), sp.Add(*rest)


def distributed(expression: sp.Expr) -> sp.Expr:
    """Products of sums multiplied out, in order. Powers and functions stay as they are."""
    if expression.is_Add:
        return sp.Add(*map(distributed, expression.args))
    terms = [sp.S.One]
    for factor in sp.Mul.make_args(expression):
        parts = sp.Add.make_args(distributed(factor)) if factor.is_Add else (factor,)
        terms = [term * part for term in terms for part in parts]
    return sp.Add(*terms)
