"""What is evident about an expression without any domain, and without sympy's floats.

sympy takes the sign of a constant from a few uncertified digits, and believes that the square of
an irrational number is irrational. So it is asked only about expressions in which every
irrational constant has been replaced by a symbol with the sign that an enclosure shows.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import sympy as sp
from flint import ctx

from symbolic.core.eigenvalues import EigenvalueSum
from symbolic.core.intervals import Interval, interval_of

T = TypeVar("T")

BINDERS = (sp.Sum, sp.Product, sp.Integral, sp.Limit)
_BITS = (64, 512, 4096)
_ANY = frozenset({-1, 0, 1})
_REMEMBERED = 20_000


class Unbounded(sp.Expr):
    """A node of another sort whose value may be infinite."""


def _settled(constant: sp.Expr, read: Callable[[Interval], T | None]) -> T | None:
    """What `read` finds in the first enclosure that is narrow enough."""
    for bits in _BITS:
        with ctx.workprec(bits):
            if (found := read(interval_of(constant, {}))) is not None:
                return found
    return None


def constant_sign(constant: sp.Expr) -> int | None:
    """1 or -1, if an enclosure shows it.

    >>> constant_sign(sp.tanh(1000) - 1)
    -1
    """
    return _settled(constant, lambda x: 1 if x.low > 0 else -1 if x.high < 0 else None)


def whole_below(constant: sp.Expr) -> int | None:
    """The floor of a constant that certainly lies between two whole numbers."""

    def read(x: Interval) -> int | None:
        if not x.bounded or abs(x).high > 2**ctx.prec:
            return None
        whole = x.low.floor().unique_fmpz()
        return int(whole) if whole is not None and whole < x.low and x.high < whole + 1 else None

    return _settled(constant, read)


def misjudged(value: sp.Expr) -> bool:
    """Whether sympy's floats give a constant a sign that an enclosure does not confirm."""
    if not (value.is_number and value.has(sp.Function)) or value.has(*BINDERS):
        return False
    sign = constant_sign(value)
    if sign is None and not _settled(value, lambda x: x.bounded or None):
        return False
    truth = (sign == 1, sign == -1) if sign else (None, None)
    beliefs = (value.is_extended_positive, value.is_extended_negative)
    return any(belief not in (None, fact) for belief, fact in zip(beliefs, truth, strict=True))


@lru_cache(_REMEMBERED)
def is_plain(expr: sp.Basic) -> bool:
    """Whether it is free of irrational constants, infinities, totals and limits."""
    if expr.is_Rational or expr.is_Symbol:
        return True
    if isinstance(expr, BINDERS) or (isinstance(expr, sp.Expr) and expr.is_number):
        return False
    return all(map(is_plain, expr.args))


@lru_cache(_REMEMBERED)
def masked(expr: sp.Expr) -> sp.Expr:
    """The expression with a symbol for each irrational constant, fit for sympy's assumptions."""
    if is_plain(expr) or expr in (sp.oo, -sp.oo):
        return expr
    if expr.is_number and not expr.has(sp.oo, -sp.oo, *BINDERS):
        sign = constant_sign(expr)
        return sign * sp.Dummy(positive=True) if sign else sp.Dummy(real=True)
    if expr.is_Add or expr.is_Mul:
        constants = [a for a in expr.args if a.is_number and not a.has(sp.oo, -sp.oo, *BINDERS)]
        others = (masked(a) for a in expr.args if a not in constants)
        return expr.func(masked(expr.func(*constants)), *others)
    if expr.is_Pow or (expr.is_Function and not hasattr(expr, "possible_signs")):
        return expr.func(*map(masked, expr.args))
    return expr


@lru_cache(_REMEMBERED)
def evident_signs(expr: sp.Expr) -> frozenset[int]:
    """The signs that an expression may have where it has a value.

    >>> n = sp.Symbol("n", integer=True)
    >>> sorted(evident_signs(((n + sp.sqrt(2)) ** 2 - 2) ** 2))
    [0, 1]
    """
    if expr.is_Rational:
        return frozenset({(expr.p > 0) - (expr.p < 0)})
    safe = masked(expr)
    if not safe.is_extended_real:
        return _ANY
    beliefs = {1: safe.is_extended_positive, 0: safe.is_zero, -1: safe.is_extended_negative}
    return frozenset(sign for sign, belief in beliefs.items() if belief is not False)


@lru_cache(_REMEMBERED)
def may_be_infinite(expr: sp.Basic) -> bool:
    """Whether an infinity, or something that may diverge, is among its parts."""
    return bool(expr.has(sp.oo, -sp.oo, sp.Limit, sp.Integral, EigenvalueSum, Unbounded))
