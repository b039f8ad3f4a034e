"""Comparisons in which a side may be infinite, as comparisons of real numbers."""

from itertools import permutations

import sympy as sp

from symbolic.core.evident import may_be_infinite
from symbolic.core.nodes import Cases, Sign
from symbolic.core.relations import INFINITE, relation
from symbolic.core.statements import Obligation


class InfiniteSign(sp.Function):
    """1 where its argument is oo, -1 where it is -oo, and 0 where it is finite."""

    is_integer = True

    @classmethod
    def eval(cls, value: sp.Expr) -> sp.Expr | None:
        if value in INFINITE or not may_be_infinite(value):
            return value if value is sp.nan else sp.Integer(INFINITE.get(value, 0))
        if isinstance(value, sp.Piecewise):
            return Cases(*((cls(branch), condition) for branch, condition in value.args))
        if isinstance(value, sp.Min | sp.Max | sp.Abs):
            return value.func(*map(cls, value.args))
        if value.is_Add or value.is_Mul:
            large, *others = sorted(value.args, key=may_be_infinite, reverse=True)
            if not any(map(may_be_infinite, others)):
                return cls(large) * (Sign(sp.Mul(*others)) if value.is_Mul else 1)
        return None

    def _eval_evalf(self, precision: int) -> None:
        return None

    def as_cases(self) -> sp.Expr:
        ends = ((sign, relation(self.args[0], "==", end)) for end, sign in INFINITE.items())
        return Cases(*ends, (0, True))


def takes_infinity(value: sp.Expr) -> bool:
    """Whether oo stands in it as a value, and not only as an end, a point or a length."""
    if isinstance(value, sp.Piecewise):
        return any(takes_infinity(branch) for branch, _ in value.args)
    is_operation = value.is_Add or value.is_Mul or value.is_Pow
    if is_operation or isinstance(value, sp.Abs | sp.Min | sp.Max | sp.exp | sp.log):
        return any(map(takes_infinity, value.args))
    return value in INFINITE


def gap(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    """A real expression with the sign of `left - right`, which is 0 for equal infinities.

    >>> x = sp.Symbol("x", real=True)
    >>> gap(x, sp.oo), gap(x * sp.oo, sp.oo)
    (-1, sign(x) - 1)
    """
    if not (takes_infinity(left) or takes_infinity(right)):
        return left - right
    first, second = InfiniteSign(left), InfiniteSign(right)
    if left in INFINITE or right in INFINITE:
        return first - second
    finite = relation(first, "==", 0) & relation(second, "==", 0)
    return Cases((left - right, finite), (first - second, True))


def of_infinities(parts: list[sp.Expr], *, is_sum: bool) -> Obligation:
    """Neither oo - oo nor 0*oo has a value."""
    needed = []
    for large, other in permutations(parts, 2):
        if takes_infinity(large):
            sign = InfiniteSign(large)
            if is_sum:
                needed.append(relation(sign * InfiniteSign(other), ">=", 0))
            else:
                needed.append(relation(sign, "==", 0) | relation(other, "!=", 0))
    return Obligation(condition=sp.And(*needed), reason="oo - oo" if is_sum else "0 times oo")
